"""The page's first sentences, its account of edits, and its themes."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from sktopics._analysis.themes import find_themes
from sktopics._estimators.wrappers import split_model
from sktopics.editing import drop_topics, merge_topics, split_topic
from sktopics.report import TopicReport
from tests.inspection.planted import Given
from tests.reviews import SUBJECTS, make_reviews, text_model, write_reviews

TEXTS, _ = make_reviews()


@pytest.fixture(scope="module")
def model():
    return text_model().fit(TEXTS)


def test_the_summary_says_what_was_planted(model):
    subjects = [[0, 3]] * 40 + [[0]] * 20 + [[2]] * 20 + [[0, 1]] * 70 + [[1]] * 10
    texts, truth = write_reviews(subjects, seed=1)
    stars = pd.Series(4 - 2 * truth[:, 1] + np.arange(160) % 2, name="stars")
    dates = pd.date_range("2024-01-01", periods=160)
    options = {"names": list(SUBJECTS), "dates": dates, "outcome": stars}
    largest, rising, drivers = TopicReport(model, texts, **options).summary
    assert largest == "The texts most often mention “food” (81%), “wifi” (50%) and “shower” (25%)."
    assert re.search(r"rising for “wifi” \(\+[\d.]+ points\)\. It is falling for “shower”", rising)
    assert drivers == "“stars” is lower in texts that mention “wifi” (\N{MINUS SIGN}2.0)."

    changed, new, *_ = TopicReport(model, texts, before=TEXTS, **options).summary
    assert re.match(r"Compared with the 120 earlier texts, there is more about “food”", changed)
    assert "less about “staff” (from" in changed and "No new subject" in new


def test_nothing_is_claimed_where_nothing_changed(model):
    changed, *_ = TopicReport(model, make_reviews(seed=5)[0], before=TEXTS).summary
    assert changed.startswith("No topic is clearly more or less common")


def test_edits_are_told_by_the_words_of_the_fit(model):
    words = [f"“{', '.join(top)}”" for top in model.top_words(3)]
    edited = split_topic(drop_topics(merge_topics(model, [1, 3]), [0]), 1, TEXTS)
    card = re.search(r'id="edits">(.*?)</section>', TopicReport(edited, TEXTS).html(), re.DOTALL)[1]
    items = [
        (*re.match(r"(\w+) <bdi>(.*?)</bdi>", item).groups(), re.findall(r'topic="(\d)', item))
        for item in card.split("<li>")[1:]
    ]
    assert items == [
        ("Merged", f"{words[1]} and {words[3]}", ["0"]),
        ("Dropped", words[0], []),
        ("Split", words[2], ["1", "2"]),
    ]
    assert 'id="edits"' not in TopicReport(model, TEXTS).html()


def topics_in_families(sizes):
    """Each topic has words of its own, and shares others with its family."""
    families = np.repeat(range(len(sizes)), sizes)
    noise = np.random.default_rng(0).random((len(families), 30)) / 30
    topics = np.hstack([np.eye(len(families)), np.eye(len(sizes))[families], noise])
    return split_model(Given(topics).fit()), families


def test_themes_are_the_planted_families_where_those_are_of_comparable_size():
    parts, families = topics_in_families([6, 7, 10, 11, 8, 8, 9, 7, 10, 6, 9, 9])
    found = np.empty(100, int)
    for number, members in enumerate(find_themes(parts)):
        found[members] = number
    assert adjusted_rand_score(families, found) > 0.9


@pytest.mark.parametrize("sizes", [[70, 20] + [1] * 10, [8, 1, 1], [1] * 37])
def test_themes_are_of_comparable_size_whatever_the_families(sizes):
    themes = find_themes(topics_in_families(sizes)[0])
    assert sorted(np.concatenate(themes)) == list(range(sum(sizes)))
    assert max(map(len, themes)) <= 2.5 * min(map(len, themes))


def test_a_space_follows_a_sentence_that_is_only_sometimes_there(model):
    page = TopicReport(merge_topics(model, [1, 3]), [*TEXTS, "Thanks."]).html()
    assert re.search(r"mentions none\.\s+After the fit", page)
