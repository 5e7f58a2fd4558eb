import re

import numpy as np
import pandas as pd
import pytest

import sktopics
from sktopics.report import TopicReport
from sktopics.text import TextVectorizer
from tests.inspection.planted import make_texts, planted_model, random_model
from tests.reviews import text_model, write_reviews


@pytest.fixture(scope="module")
def reviews():
    """Wifi, subject 1, jumps in December, and goes with two stars less."""
    rng = np.random.default_rng(0)
    dates = pd.date_range("2024-01-01", "2024-12-31")
    has_subject = rng.random((366, 4)) < 0.5
    has_subject[:, 1] = rng.random(366) < np.where(dates.month == 12, 0.9, 0.15)
    texts, _ = write_reviews([np.flatnonzero(row) for row in has_subject])
    ratings = pd.Series(rng.integers(3, 6, 366) - 2 * has_subject[:, 1], name="<b>stars</b>")
    model = text_model(vectorizer=TextVectorizer(min_df=3)).fit(texts)
    return model, texts, ratings, dates


def card(report, name):
    """The words of one card, up to the topics that are folded away."""
    html = re.search(f'id="{name}">(.*?)</section>', report.html(), re.DOTALL)[1]
    html = re.sub("<details>.*</details>", "", html, flags=re.DOTALL)
    return " ".join(re.sub("<[^>]*>", " ", html).split()).replace("\N{MINUS SIGN}", "-")


def test_the_page_shows_the_clear_drivers_and_jumps(reviews):
    model, texts, ratings, dates = reviews
    names = ["Food", "Wifi", "Staff", "Shower"]
    report = TopicReport(model, texts, outcome=ratings, dates=dates, names=names)
    wifi = report.tables["drivers"].iloc[1]
    shown = card(report, "drivers")
    assert f"Wifi {wifi['effect']:.1f} ({wifi['low']:.1f} to {wifi['high']:.1f})" in shown
    assert "Shower" not in shown and "&lt;b&gt;stars" in shown and "<b>stars" not in report.html()
    wifi = report.tables["trends"].set_index("topic").loc[1]
    assert f"Wifi jumped from {wifi['before']:.1%} to {wifi['last']:.1%}" in card(report, "trends")


def test_yes_or_no_is_shown_in_points(reviews):
    model, texts, ratings, _ = reviews
    report = TopicReport(model, texts, outcome=np.where(ratings > 2, "yes", "no"))
    effect = report.tables["drivers"]["effect"][1]
    assert f"{100 * effect:.0f} (" in card(report, "drivers")
    assert "percentage points" in card(report, "drivers") and 'id="trends"' not in report.html()


def test_the_methods_say_what_was_done_and_cite_only_that(reviews):
    model, texts, ratings, dates = reviews
    report = TopicReport(model, texts, outcome=ratings, dates=dates, settings={"source": "a.csv"})
    for part in (
        "366 texts from a.csv, dated from 2024-01-01 to 2024-12-31",
        "lemmas (language: en)",
        "TextVectorizer (min_df=3)",
        "the seed 0 by S2WTMTransformer (",
        "max_iter=3",
        "There are 4 topics",
        "but not the variation between fits",
        f"sktopics {sktopics.__version__}",
        "arXiv:2507.12451",
        "Benjamini, Y.",
    ):
        assert part in report.methods
    assert "Zhao" not in report.methods and "Saerens" not in report.methods
    assert report.html().rindex("<section") == report.html().index('<section class="card" id="met')

    plain = TopicReport(planted_model(), make_texts()[0]).methods
    assert "CountVectorizer (vocabulary=37 items)" in plain and "no fixed seed" in plain
    assert "Saerens, M." in plain and not re.search("Benjamini|Adhya|lemma|PyTorch", plain)
    bare, counts, words = random_model(3)
    assert "prepared beforehand" in TopicReport(bare, counts, vocabulary=words).methods


def test_the_methods_mask_personal_details(reviews):
    model, texts, ratings, _ = reviews
    column = ratings.rename("ann@example.org")
    settings = {"source": "bob@example.org.csv"}
    report = TopicReport(
        model, texts, outcome=column, weights=column, cluster=column, settings=settings
    )
    assert "example.org" not in report.html()
