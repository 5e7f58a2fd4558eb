"""The report as a reader meets it, in headless Chromium."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sktopics import S2WTMTransformer, TopicVectorizer
from sktopics.datasets import LemmaAnalyzer
from sktopics.report import TopicReport
from tests.inspection.planted import SUBJECTS, Given, make_texts, planted_model, random_model
from tests.reviews import make_reviews, text_model
from tests.text.conversations import with_inserts

playwright = pytest.importorskip("playwright.sync_api")
TEXTS, GROUPS = make_texts()
CUT_OFF = """selector => [...document.querySelectorAll(selector)]
    .filter(e => e.scrollWidth > e.clientWidth + 2
        || (e.tagName != "HTML" && e.scrollHeight > e.clientHeight + 3))
    .map(e => e.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def report():
    return TopicReport(
        planted_model(),
        [f"{text} Zoë" if n >= 60 else text for n, text in enumerate(TEXTS)],
        groups=GROUPS,
        dates=pd.date_range("2024-01-01", periods=90, freq="4D"),
        names=["Pets", "Ships", "Food"],
        stability=[0.5, 0.7, 0.9],
    )


def words(page):
    return page.locator("#words li > :first-child").all_inner_texts()


def listed(page):
    return page.locator(".row:visible b").all_inner_texts()


def test_every_way_to_choose_a_topic(show, report):
    page = show(report)
    for control, topic in [(".row", 1), ("#map g", 2), ("#by-group button", 0), ("#nearest *", 1)]:
        page.click(f'{control}[data-topic="{topic}"]')
        subject, own = list(SUBJECTS.items())[topic]
        assert subject.title() in page.inner_text("#name")
        assert set(words(page)) == {"today", *own.split()}
        assert set(page.locator("mark").all_inner_texts()) <= {"today", *own.split()}
        assert page.locator("article:has(mark)").count() == 6
        assert page.inner_text("#groups li > :first-child") == subject
        assert page.locator("#trend circle").count() == 12
    page.select_option("#order", "stability")
    assert listed(page) == ["Food", "Ships", "Pets"]
    page.click("#next")
    assert "stability 0.50" in page.inner_text("#facts")
    page.press('#map g[data-topic="2"]', "Enter")
    page.click("#previous")
    assert "Pets" in page.inner_text("#name")
    page.click("summary:has-text('Settings')")
    assert "CountVectorizer" in page.inner_text(".settings")


def test_the_slider_runs_from_the_commonest_words_to_the_most_distinctive(show):
    texts = [f"{text} weather" if n % 6 else text for n, text in enumerate(TEXTS)]
    model = make_pipeline(CountVectorizer(), S2WTMTransformer(3, random_state=0)).fit(texts)
    page = show(TopicReport(model, texts))
    page.click(f'.row[data-topic="{model.predict(["ship sail"])[0]}"]')
    page.fill("#relevance", "10")
    shares = [sum(word in text.split() for text in texts[30:60]) / 30 for word in words(page)]
    assert words(page)[0] == "today" and shares == sorted(shares, reverse=True)
    shown = page.locator("#words li > :last-child").all_inner_texts()
    assert [float(text[:-1]) / 100 for text in shown] == pytest.approx(shares, abs=0.006)
    page.fill("#relevance", "0")
    assert set(words(page)[:12]) == set(SUBJECTS["ships"].split())


def test_search(show, report):
    page = show(report)
    for query, names in [("ANCH", ["Ships"]), ("zoe", ["Food"]), ("today purr", ["Pets"])]:
        page.fill("#search", query)
        assert listed(page) == names
        assert names[0] in page.inner_text("#name")
        assert page.locator("#map .dim").count() == 2
    page.fill("#search", "zebra (")
    assert (listed(page), "Nothing found" in page.inner_text("#found")) == ([], True)
    page.fill("#search", "")
    assert len(listed(page)) == 3


def test_search_finds_whole_words_in_any_form_and_marks_them(show):
    texts = ["Firearms and the war in Israel", "Stewart's software warranty", "Mice; 北京大学"]
    vocabulary = ["firearm", "war", "software", "mouse"]
    vectorizer = CountVectorizer(analyzer=LemmaAnalyzer(), vocabulary=vocabulary)
    model = make_pipeline(vectorizer, Given([[1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])).fit(texts)
    page = show(TopicReport(model, texts, names=["Arms", "Programs", "Pets"]))
    for query, name, marks in [
        ("firearms", "Arms", {"firearm", "Firearms"}),
        ("Israel?", "Arms", {"Israel"}),
        ("war", "Arms", {"war"}),
        ("“Wars”", "Arms", {"war"}),
        ("warranties", "Programs", {"warranty"}),
        ("stewart's program", "Programs", {"Stewart", "Programs"}),
        ("mice", "Pets", {"mouse", "Mice"}),
        ("大学", "Pets", {"北京大学"}),
    ]:
        page.fill("#search", query)
        assert listed(page) == [name]
        assert set(page.locator("mark.found:visible").all_inner_texts()) == marks
        assert page.locator("#examples mark.found").count() == 1
    page.fill("#search", "")
    assert page.locator("mark.found").count() == 0


def test_search_finds_phrases_compounds_and_emoji(show):
    texts = with_inserts(["credit card|credit cards", "Wi-Fi|Wi-Fi|wifi", "😡 check-in"])
    seeds = [["credit card"], ["wifi"], ["😡"]]
    model = TopicVectorizer(S2WTMTransformer(3, seed_words=seeds, random_state=0))
    page = show(TopicReport(model.fit(texts), texts, names=["Cards", "Network", "Anger"]))
    for query, name, marks in [
        ("credit cards", "Cards", {"credit", "card"}),
        ("wifi", "Network", {"Wi-Fi"}),
        ("wi-fi", "Network", {"Wi-Fi"}),
        ("checkin", "Anger", {"check-in"}),
        ("😡", "Anger", {"😡"}),
    ]:
        page.fill("#search", query)
        assert listed(page) == [name]
        assert set(page.locator("mark.found:visible").all_inner_texts()) >= marks


def test_a_topic_has_an_address_and_back_goes_to_the_last_one(show, report):
    page = show(report)
    opening, address = page.inner_text("#name"), page.url

    def expect(name):
        playwright.expect(page.locator("#name")).to_contain_text(name)

    for topic in (2, 1):
        page.click(f'.row[data-topic="{topic}"]')
    assert page.url == f"{address}#topic-1"
    page.reload()
    expect("Ships")
    page.locator("#search").press_sequentially("soup")
    page.locator("#search").fill("kitten")
    for name in ("Ships", "Food", opening[-4:]):
        page.go_back()
        expect(name)
    page.go_forward()
    expect("Food")
    for link, name in (("topic-1", "Ships"), ("topic-99", opening[-4:])):
        page.goto("about:blank")
        page.goto(f"{address}#{link}")
        expect(name)


def test_the_keyboards_focus_follows_a_choice(show, report):
    page = show(report, 360)

    def focused():
        box = page.locator(":focus").bounding_box()
        assert 0 <= box["y"] < 800
        return page.inner_text(":focus")

    page.press('#by-group button[data-topic="1"]', "Enter")
    assert "Ships" in focused()
    page.keyboard.press("Tab")
    assert focused() == "Read its 30 documents"
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert focused().startswith("1\nShips")
    page.set_viewport_size({"width": 1280, "height": 800})
    page.evaluate("scrollTo(0, 0)")
    page.press('.row[data-topic="2"]', "Enter")  # the topic is in view, so the list keeps the focus
    assert page.get_attribute(":focus", "data-topic") == "2"


@pytest.fixture(scope="module")
def crowded():
    model, X, vocabulary = random_model(100, 300)
    groups = [f"The department of long names, in its office number {n % 30}" for n in range(300)]
    months = pd.date_range("2021-01-01", periods=39, freq="MS").delete([4, 5])
    options = {"groups": groups, "dates": np.resize(months, 300), "texts": ["a text"] * 300}
    return TopicReport(model, X, vocabulary=vocabulary, **options)


def test_intervals_groups_and_gaps_can_be_read_on_a_phone(show, crowded):
    page = show(crowded, 360)
    rows = page.locator("#groups li").all_inner_texts()
    assert all(re.search(r"% \(.*% to .*%\)$", row) for row in rows)
    assert {row.split("\n")[0].split()[-1] for row in rows} == set(map(str, range(30)))
    assert not page.evaluate(CUT_OFF, "#groups li > *, .heat thead span")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("#trend polyline").count() == 2
    assert page.locator("#periods li").all_inner_texts()[4] == "2021-05\nno documents"
    assert page.locator(".sideways:visible").count() == 2
    page.set_viewport_size({"width": 1400, "height": 800})
    playwright.expect(page.locator(".sideways:visible")).to_have_count(0)


def test_a_hundred_topics_are_a_dozen_themes_and_a_long_table_keeps_its_headings(show, crowded):
    page = show(crowded)
    page.evaluate("document.querySelector('#by-group tfoot').scrollIntoView()")
    page.evaluate("document.querySelector('.scroller').scrollIntoView({block: 'end'})")
    for part in ("thead", "tfoot"):
        assert 0 <= page.locator(f"#by-group {part}").bounding_box()["y"] < 800
    topics = page.locator("#themes button").evaluate_all("all => all.map(b => +b.dataset.topic)")
    assert page.locator("#themes h3").count() == 12 and sorted(topics) == list(range(100))
    page.click('#themes button[data-topic="7"]')
    assert page.url.endswith("#topic-7") and page.locator("#name:focus").count() == 1


def test_on_paper_everything_shows_and_nothing_overlaps(show, crowded):
    page = show(crowded, 703)  # A4, less the margins
    page.fill("#search", "zebra")
    page.emulate_media(media="print")
    playwright.expect(page.locator("#all-topics h3")).to_have_count(100)
    assert page.locator(".row:visible").count() == 100
    assert page.locator(".settings td").first.is_visible()
    assert not page.evaluate(CUT_OFF, "html, .card, #rows, .scroller, .heat td")
    boxes = [card.bounding_box() for card in page.locator(".card:visible").all()]
    for a, b in combinations(boxes, 2):
        apart = (
            max(a[start], b[start]) >= min(a[start] + a[size], b[start] + b[size]) - 1
            for start, size in (("x", "width"), ("y", "height"))
        )
        assert any(apart)
    assert 8 < len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) < 100


@pytest.mark.parametrize(("n_topics", "widths"), [(1, [360]), (35, [360, 800, 1280])])
def test_page_fits_the_screen_and_a_choice_comes_into_view(show, n_topics, widths):
    model, X, vocabulary = random_model(n_topics)
    options = {"texts": ["x" * 900] * 150, "groups": [f"{n % 40}{'g' * 99}" for n in range(150)]}
    dates = [pd.Timestamp("2024-01-01")] * 150
    page = show(TopicReport(model, X, vocabulary=vocabulary, dates=dates, **options), widths[0])
    page.click("summary")
    for width in widths:
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.click(".row:last-child")
        assert 0 <= page.locator("#name").bounding_box()["y"] < 400


def test_markup_in_the_data_stays_text(show):
    markup = "</script><img src=x><!--\"'{{7*7}}"
    model, X = Given([[2, 1]]).fit(), [[1, 1], [1, 0]]
    each = dict.fromkeys(["texts", "ids", "groups"], [markup] * 2)
    options = {"title": markup, "names": [markup], "settings": {markup: markup}, **each}
    page = show(TopicReport(model, X, vocabulary=[markup, "=1+1"], **options))
    assert page.locator("img").count() == 0
    for place in ("h1", ".row", "#name", "#words", "#groups", "#by-group", ".settings", "[dir]"):
        assert markup in page.text_content(place)


def test_two_reports_in_one_notebook_are_independent(tab, report):
    page = tab
    page.set_content(report._repr_html_() * 2)
    first, second = page.frames[1:]
    first.click('.row[data-topic="1"]')
    second.click('.row[data-topic="2"]')
    assert ("Ships" in first.inner_text("#name"), "Food" in second.inner_text("#name")) == (1, 1)


def test_topics_can_be_read_without_javascript(browser, report):
    page = browser.new_page(offline=True, java_script_enabled=False)
    page.set_content(report.html())
    assert sorted(listed(page)) == ["Food", "Pets", "Ships"]


@pytest.mark.parametrize("width", [375, 1280])
def test_a_sentence_is_marked_within_its_text(show, width):
    texts, truth = make_reviews()
    texts = [f"{text} So <i> 1 < 2 </script" for text in texts]
    page = show(TopicReport(text_model().fit(texts), texts), width)
    page.locator("#together button[data-topic='1']").first.click()
    assert f"{truth[:, 1].mean():.1%} of the texts mention it" in page.inner_text("#facts")
    example = page.locator("#examples article").first
    assert example.locator("mark.sentence").inner_text() == example.locator("p").last.inner_text()
    assert example.locator("blockquote").inner_text().endswith("1 < 2 </script")
    assert page.evaluate(CUT_OFF, "html, #together") == []
