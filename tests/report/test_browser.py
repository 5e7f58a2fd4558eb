"""The report as a reader meets it, in headless Chromium."""

import shutil

import pandas as pd
import pytest

from sktopics.inspection import relevant_words
from sktopics.report import TopicReport
from tests.inspection.planted import SUBJECTS, Given, make_texts, planted_model, random_model

playwright = pytest.importorskip("playwright.sync_api")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
TEXTS, GROUPS = make_texts()


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


@pytest.fixture
def show(browser, tmp_path):
    """Open a report offline. Any script error or request fails the test."""
    path, faults = tmp_path / "report.html", []

    def show(report, width=1280, **options):
        report.write_html(path)
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, **options)
        page.on("pageerror", faults.append)
        page.on("console", faults.append)
        page.on("request", lambda r: r.url == path.as_uri() or faults.append(r.url))
        page.goto(path.as_uri())
        return page

    yield show
    for context in browser.contexts:
        context.close()
    assert faults == []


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
        assert words(page) == ["today", *own.split()]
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
    page.click("summary")
    assert "CountVectorizer" in page.inner_text(".settings")


def test_slider_ranks_as_relevant_words_does(show):
    model, X, vocabulary = random_model(5)
    page = show(TopicReport(model, X, vocabulary=vocabulary))
    page.click('.row[data-topic="3"]')
    for step in (0, 6, 10):
        page.fill("#relevance", str(step))
        table = relevant_words(model, X, weight=step / 10, n_words=15, vocabulary=vocabulary)
        assert words(page) == table.query("topic == 3")["word"].tolist()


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


@pytest.mark.parametrize(("n_topics", "width"), [(1, 360), (100, 360), (100, 800), (5, 1280)])
def test_page_fits_the_screen_and_a_choice_comes_into_view(show, n_topics, width):
    model, X, vocabulary = random_model(n_topics)
    options = {"texts": ["x" * 900] * 150, "groups": [f"{n % 40}{'g' * 99}" for n in range(150)]}
    dates = [pd.Timestamp("2024-01-01")] * 150
    page = show(TopicReport(model, X, vocabulary=vocabulary, dates=dates, **options), width)
    page.click("summary")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.click(".row:last-child")
    assert 0 <= page.locator("#name").bounding_box()["y"] < 400


def test_a_long_table_keeps_its_headings_in_view(show):
    model, X, vocabulary = random_model(100)
    page = show(TopicReport(model, X, vocabulary=vocabulary, groups=["a", "b", "c"] * 50))
    page.locator("#by-group tfoot").scroll_into_view_if_needed()
    page.evaluate("document.querySelector('.scroller').scrollIntoView({block: 'end'})")
    for part in ("thead", "tfoot"):
        assert 0 <= page.locator(f"#by-group {part}").bounding_box()["y"] < 800


def test_markup_in_the_data_stays_text(show):
    markup = "</script><img src=x><!--\"'{{7*7}}"
    model, X = Given([[2, 1]]).fit(), [[1, 1], [1, 0]]
    each = dict.fromkeys(["texts", "ids", "groups"], [markup] * 2)
    options = {"title": markup, "names": [markup], "settings": {markup: markup}, **each}
    page = show(TopicReport(model, X, vocabulary=[markup, "=1+1"], **options))
    assert page.locator("img").count() == 0
    for place in ("h1", ".row", "#name", "#words", "#groups", "#by-group", ".settings", "[dir]"):
        assert markup in page.text_content(place)


def test_two_reports_in_one_notebook_are_independent(show, report):
    page = show(report).context.browser.new_page()
    page.set_content(report._repr_html_() * 2)
    first, second = page.frames[1:]
    first.click('.row[data-topic="1"]')
    second.click('.row[data-topic="2"]')
    assert ("Ships" in first.inner_text("#name"), "Food" in second.inner_text("#name")) == (1, 1)


def test_topics_can_be_read_without_javascript(show, report):
    assert sorted(listed(show(report, java_script_enabled=False))) == ["Food", "Pets", "Ships"]
