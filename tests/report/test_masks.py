import re

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sktopics.report import TopicReport
from sktopics.text import TextAnalyzer
from tests.inspection.planted import Given, make_texts, planted_model
from tests.report.test_report import data_of

TEXTS = make_texts()[0]
DETAILS = "ann.lee@example.org, +44 20 7946 0958, GB29 NWBK 6016 1331 9268 19"
PIECES = ["ann.lee", "7946", "NWBK", "9268"]


def pieces_in(report):
    page = report.html()
    return [piece for piece in PIECES if re.search(rf"(?<![\d.]){piece}(?!\d)", page)]


@pytest.mark.parametrize(
    "options",
    [
        {"texts": [f"{DETAILS} {text}" for text in TEXTS]},
        {"ids": [f"{DETAILS}, {n}" for n in range(90)]},
        {"settings": {"source": DETAILS}},
    ],
    ids=lambda options: next(iter(options)),
)
def test_details_are_masked_unless_asked_for(options):
    assert pieces_in(TopicReport(planted_model(), TEXTS, **options)) == []
    assert pieces_in(TopicReport(planted_model(), TEXTS, **options, mask=False)) == PIECES


def test_documents_with_no_topic_are_masked_and_keep_their_figures():
    report = TopicReport(planted_model(), [*TEXTS, f"Paid $1,250.00 on 2024-01-15: {DETAILS}"])
    assert "Paid $1,250.00 on 2024-01-15: •••@•••, ••••••, ••••••<" in report.html()


def test_boilerplate_and_stop_words_are_masked():
    analyzer = TextAnalyzer(stop_words=["ann.lee@example.org"], boilerplate=[f"Ann, {DETAILS}"])
    vectorizer = CountVectorizer(analyzer=analyzer, vocabulary=["cat", "ship"])
    report = TopicReport(make_pipeline(vectorizer, Given([[9, 1], [1, 9]])).fit(TEXTS), TEXTS)
    assert "Ann, •••@•••" in report.html() and pieces_in(report) == []


@pytest.mark.parametrize("start", [*range(392, 420, 6), *range(29_972, 30_000, 6)])
def test_a_cut_or_a_line_end_leaves_no_part_of_a_number(start):
    text = " cat".rjust(start, "x") if start > 1000 else "cat ".ljust(start, "x")
    texts = [f"{text} 4111 2222\n> 3333 4444 and more text", "ship"]
    model = Given([[9, 1], [1, 9]]).fit()
    report = TopicReport(model, np.eye(2), texts=texts, vocabulary=["cat", "ship"])
    example = data_of(report)["topics"][0]["examples"][0]
    assert example["id"] == "0" and not re.search(r"\d", "".join(example["pieces"]))


def test_masked_groups_stay_apart():
    groups = ["ann@example.org", "bob@example.org", "2024"] * 30
    labels = data_of(TopicReport(planted_model(), TEXTS, groups=groups))["groups"]["labels"]
    assert sorted(labels) == ["2024", "•••@••• (1)", "•••@••• (2)"]


def test_words_that_are_details_or_parts_of_them_are_masked():
    texts = ["cat 2024, call 020 7946 0958", "ship 31926819"] * 5
    vectorizer = CountVectorizer(vocabulary=["7946", "2024", "cat", "31926819", "ship"])
    model = make_pipeline(vectorizer, Given([[9, 8, 7, 0, 0], [0, 0, 0, 9, 8]])).fit(texts)
    report = TopicReport(model, texts)
    topics = data_of(report)["topics"]
    assert topics[0]["name"] == "••••••, 2024, cat"
    assert topics[1]["words"] == ["••••••", "ship"]
    assert "7946" not in str(topics) and "31926819" not in report.html()


def test_the_search_holds_no_number_that_was_joined_to_a_word():
    texts = ["cat_7946_0958", "ships"]
    vectorizer = CountVectorizer(analyzer=TextAnalyzer(), vocabulary=["cat", "ship"])
    model = make_pipeline(vectorizer, Given([[9, 1], [1, 9]])).fit(texts)
    assert pieces_in(TopicReport(model, texts)) == []
