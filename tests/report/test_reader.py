"""From a figure to its texts and back, by mouse, by keyboard and on paper, in headless Chromium."""

import re

import numpy as np
import pandas as pd
import pytest

from sktopics.editing import drop_topics
from sktopics.inspection import changes
from sktopics.report import TopicReport
from tests.inspection.planted import certain_model, make_texts, planted_model, random_model
from tests.inspection.test_changes import PARKING, with_counts
from tests.reviews import SUBJECTS, make_reviews, text_model

expect = pytest.importorskip("playwright.sync_api").expect

OLD, _ = make_reviews()
TEXTS, TRUTH = make_reviews(200, seed=1)
TEXTS = [f"{text} {PARKING[n % 3]}" if n < 24 else text for n, text in enumerate(TEXTS)]
SHOPS = np.array(["North", "South", "West"])[np.arange(200) % 3]
DATES = pd.date_range("2024-01-01", periods=200, freq="2D")
STARS = pd.Series(4 - 2 * TRUTH[:, 1] + np.arange(200) % 2, name="stars")


@pytest.fixture(scope="module")
def report():
    options = {"groups": SHOPS, "dates": DATES, "outcome": STARS, "names": list(SUBJECTS)}
    return TopicReport(text_model().fit(OLD), TEXTS, before=OLD, **options)


def read_all(page):
    """The texts of every page of the open reader."""
    texts = page.locator("#texts p[dir]").all_inner_texts()
    while page.is_enabled("#later-page"):
        page.click("#later-page")
        texts += page.locator("#texts p[dir]").all_inner_texts()
    return texts


def close(page):
    page.keyboard.press("Escape")
    page.wait_for_function("() => !location.hash.startsWith('#read')")


def test_each_kind_of_figure_leads_to_exactly_its_texts(show, report):
    page = show(report)
    page.click('.row[data-topic="1"]')
    wifi = TRUTH[:, 1]
    holds_word = np.array([page.inner_text("#words li > *") in text.lower() for text in TEXTS])
    for link, is_behind in [
        ("header a.figure", np.ones(200, bool)),
        ("#read-topic", wifi),
        ("#words a", wifi & holds_word),
        ("#groups a[href$='group=2']", wifi & (SHOPS == "West")),
        ("#periods a[href$='period=1']", wifi & (DATES.month == 2) & (DATES.year == 2024)),
        ("#by-group a[href='#read?topic=3&group=0']", TRUTH[:, 3] & (SHOPS == "North")),
        ("#changes a[href='#read?topic=2']", TRUTH[:, 2]),
        ("#drivers a[href^='#read?topic=1']", wifi),
        ("#together a[href='#read?topic=0&with=1']", TRUTH[:, 0] & wifi),
        ("#compare a[href='#read?topic=1&group=1']", wifi & (SHOPS == "South")),
        ("#news li a", np.arange(200) < 24),
        ("#no-topic a", np.arange(200) < 24),
    ]:
        page.locator(link).first.click()
        assert sorted(read_all(page)) == sorted(np.compress(is_behind, TEXTS)), link
        close(page)


def test_the_share_that_fits_no_topic_leads_to_no_text_of_a_dropped_one(show):
    page = show(TopicReport(drop_topics(text_model().fit(OLD), [3]), TEXTS, before=OLD))
    page.locator("#news a").first.click()
    assert set(page.locator("#texts mark.sentence").all_inner_texts()) == set(PARKING)
    assert read_all(page) == TEXTS[:24]
    close(page)
    page.locator("#no-topic a").first.click()
    assert read_all(page) == np.compress(TRUTH[:, 3] | (np.arange(200) < 24), TEXTS).tolist()


def test_the_reader_filters_sorts_and_marks(show, report):
    page = show(report, 360)
    page.click("header a.figure")
    page.select_option("[name=topic]", "1: wifi")
    page.select_option("[name=group]", "South")
    page.fill("[name=search]", "Routers")
    page.select_option("[name=order]", "Newest first")
    is_chosen = (SHOPS == "South") & ["router" in text.lower() for text in TEXTS]
    assert page.inner_text("#reader-count") == f"{is_chosen.sum()} texts."
    for sentence in page.locator("#texts mark.sentence").all_inner_texts():
        assert set(sentence[:-1].lower().split()) <= set(SUBJECTS["wifi"])
    assert page.evaluate("(d => d.scrollWidth <= d.clientWidth)(document.querySelector('dialog'))")
    page.reload()
    assert read_all(page) == np.compress(is_chosen, TEXTS)[::-1].tolist()


def test_going_back_finds_the_same_place_search_and_focus(show, report):
    page = show(report)

    def place():
        rows = page.locator(".row:visible b").all_inner_texts()
        return page.evaluate("scrollY"), page.input_value("#search"), rows, page.inner_text("#name")

    page.fill("#search", "soup")
    for control in ("#by-period button[data-topic='3']", "#by-group tbody a"):
        page.locator(control).first.scroll_into_view_if_needed()
        before = place()
        page.locator(control).first.click()
        page.go_back()
        page.wait_for_function(
            f"() => scrollY == {before[0]} && !document.querySelector('dialog').open"
        )
        assert place() == before and before[0] > 1000
        expect(page.locator(control).first).to_be_focused()
    page.click(".row:visible")
    page.fill("#search", "towel")
    page.go_back()
    expect(page.locator("#search")).to_have_value("soup")
    assert place()[2] == ["food"]


def test_a_word_that_heads_no_topic_finds_the_topics_whose_documents_hold_it(show):
    texts, _ = make_texts()
    texts = [f"{text} Islam" if n in (5, 70, 71, 72) else text for n, text in enumerate(texts)]
    page = show(TopicReport(planted_model(), texts, n_documents=1, names=["Pets", "Ships", "Food"]))
    page.fill("#search", "islam")
    rows = page.locator(".row:visible").all_inner_texts()
    assert [re.search(r"(\w+)\n.*\nFound in (\d)", row).groups() for row in rows] == [
        ("Food", "3"),
        ("Pets", "1"),
    ]
    page.click("#found a")
    assert read_all(page) == [text for text in texts if "Islam" in text]


def test_two_groups_differ_by_what_python_gives(show):
    first, second = with_counts(60, 30, 10), with_counts(30, 35, 35)
    X, groups = np.vstack([first, second, np.eye(3)[:1]]), ["a"] * 100 + ["b"] * 100 + ["c"]
    options = {"groups": groups, "vocabulary": ["x", "y", "z"], "method": "main"}
    page = show(TopicReport(certain_model(), X, **options))
    expected = changes(certain_model(), second, first)[["change", "low", "high"]]
    for topic, figures in expected.iterrows():
        shown = page.inner_text(f"#differences tr:has([data-topic='{topic}']) td:nth-child(3)")
        numbers = re.findall(r"[-+][\d.]+", shown.replace("\N{MINUS SIGN}", "-"))
        assert list(map(float, numbers)) == pytest.approx(100 * figures.to_numpy(), abs=0.07)
    assert "clearly differ in 2 topics" in page.inner_text("#verdict")
    page.select_option("#second-group", "c")
    assert "too small" in page.inner_text("#verdict")


def test_topics_can_be_ordered_by_their_rise(show):
    X = with_counts(40, 40, 40)[np.r_[40:80, 0:40, 80:120]]
    options = {"dates": pd.date_range("2024-01-01", periods=120), "vocabulary": ["x", "y", "z"]}
    page = show(TopicReport(certain_model(), X, **options))
    page.select_option("#order", "trend")
    assert page.locator(".row .badge").all_inner_texts() == ["2", "0", "1"]
    assert re.fullmatch(r"\+[\d.]+ points", page.inner_text(".row em"))


def test_a_hundred_topics_take_few_presses_of_tab(show):
    model, X, vocabulary = random_model(100, 300)
    options = {"groups": np.arange(300) % 5, "texts": ["a text"] * 300}
    page = show(TopicReport(model, X, vocabulary=vocabulary, **options))
    assert (
        page.evaluate("""[...document.querySelectorAll('a, button, input, select, summary, g')]
        .filter(e => e.tabIndex >= 0 && e.checkVisibility()).length""")
        < 30
    )
    for key in ("Tab", "Enter", "Tab", "Tab", "Tab", "Home", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert page.get_attribute(".row:nth-child(3)", "aria-current") == "true"
    page.focus("#by-group tbody button")
    for key in ("ArrowRight", "ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator("#by-group tbody tr:nth-child(2) td:nth-of-type(2) a")).to_be_focused()


def test_paper_has_every_topics_examples_once(show, report):
    page = show(report)
    page.click("#read-topic")
    page.emulate_media(media="print")
    expect(page.locator("#all-topics article")).to_have_count(24)
    assert page.locator("article:has(blockquote, mark):visible").count() == 24
    assert page.locator("#drivers tbody tr:visible").count() == 4
    page.emulate_media(media="screen")
    expect(page.locator("#drivers tbody tr:visible")).to_have_count(1)


def test_markup_stays_text_in_the_reader_and_a_notebook_can_open_it(tab):
    markup = "cat </script><img src=x onerror=alert(1)><!-- &amp; {{7*7}}"
    options = {"ids": [markup], "groups": [markup]}
    tab.set_content(TopicReport(planted_model(), [markup], **options)._repr_html_())
    frame = tab.frames[1]
    frame.click("header a.figure")
    assert frame.inner_text("#texts").count("<img src=x") == 3 and frame.locator("img").count() == 0
    assert frame.inner_text("#texts p[dir]") == markup
    frame.click("#close-reader")
    expect(frame.locator("#reader")).to_be_hidden()
