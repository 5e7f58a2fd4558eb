"""Tables, plots and the report of a corpus whose rows are passages of the user's texts."""

import html
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from sktopics._analysis.corpus import read_corpus
from sktopics._estimators.splitting import Pieces
from sktopics.inspection import (
    document_table,
    explain_document,
    prevalence,
    top_documents,
    words_by_group,
)
from sktopics.report import TopicReport
from tests.inspection.planted import Given, exact_model, make_texts, planted_model
from tests.report.test_report import data_of

MODEL = planted_model()
PASSAGES = make_texts(12)[0]
SOURCES = np.arange(12).repeat([1, 2, 6] * 4)
GROUPS = np.array(list("abc") * 4)
DATES = pd.date_range("2024-01-01", periods=12, freq="MS")
WRITERS = np.arange(12) // 2


def as_passages(model, passages, sources):
    texts = pd.Series(passages).groupby(sources).agg(" ".join).tolist()
    pieces = Pieces(passages, sources, passages, texts, texts)
    return replace(read_corpus(model, passages), pieces=pieces, origins=sources)


CORPUS = as_passages(MODEL, PASSAGES, SOURCES)


@pytest.mark.parametrize("by", [None, GROUPS, DATES], ids=["all", "groups", "dates"])
def test_shares_are_of_passages_and_intervals_count_each_text_or_writer_once(by):
    spread = None if by is None else by[SOURCES]
    for cluster, expected in [(None, SOURCES), (WRITERS, WRITERS[SOURCES])]:
        assert_frame_equal(
            prevalence(MODEL, CORPUS, by, cluster=cluster),
            prevalence(MODEL, PASSAGES, spread, cluster=expected).assign(
                share_of="passages mainly about the topic"
            ),
        )


def test_refits_get_each_passage_with_its_texts_label():
    seen = []

    class Labelled(Given):
        def fit(self, X=None, y=None):
            if y is not None:
                seen.append(list(y))
            return super().fit()

    model = make_pipeline(clone(MODEL[0]), Labelled(MODEL[1].topics)).fit(PASSAGES)
    prevalence(model, as_passages(model, PASSAGES, SOURCES), n_refits=2, y=list(GROUPS))
    prevalence(model, PASSAGES, n_refits=2, y=list(GROUPS[SOURCES]))
    assert len(seen) == 4 and seen[:2] == seen[2:]


def test_words_and_top_documents_are_those_of_passages():
    expected = words_by_group(MODEL, PASSAGES, GROUPS[SOURCES])
    assert_frame_equal(words_by_group(MODEL, CORPUS, GROUPS), expected)
    corpus = as_passages(exact_model(), ["cat", "cat the", "ship"], np.array([0, 1, 1]))
    table = top_documents(None, corpus, n_documents=1, ids=["x", "y"])
    assert table[["id", "text"]].to_numpy().tolist() == [
        ["x, passage 1", "cat"],
        ["y, passage 2", "ship"],
    ]


def test_a_documents_row_and_its_explanation_are_those_of_the_whole_text():
    texts = [" ".join(np.array(PASSAGES)[source == SOURCES]) for source in range(12)]
    ids = list("abcdefghijkl")
    expected = document_table(MODEL, texts, ids=ids)
    assert_frame_equal(document_table(MODEL, CORPUS, ids=ids), expected)

    model, passages = exact_model(), ["the the cat cat", "cat", "purr ship ship"]
    expected = explain_document(model, " ".join(passages))
    corpus = as_passages(model, passages, np.zeros(3, int))
    assert_frame_equal(explain_document(model, corpus), expected)
    with pytest.raises(ValueError, match="one document, not 12"):
        explain_document(MODEL, CORPUS)


def test_the_report_quotes_passages_and_says_so_after_the_users_note():
    options = {"groups": GROUPS, "dates": DATES, "cluster": WRITERS}
    report = TopicReport(MODEL, CORPUS, texts=["whole"] * 12, note="Mine.", **options)
    ids = [
        f"{text}, passage {row - np.argmax(text == SOURCES) + 1}"
        for row, text in enumerate(SOURCES)
    ]
    spread = {name: values[SOURCES] for name, values in options.items()}
    plain = TopicReport(MODEL, PASSAGES, ids=ids, **spread)
    assert data_of(report) == data_of(plain)
    note = 'Each "document" here is a passage of one of 12 text(s)'
    assert f"<p>Mine.</p><p>{note}" in html.unescape(report.html())
    assert note not in html.unescape(plain.html())


@pytest.mark.parametrize(
    ("function", "name"),
    [
        *((TopicReport, name) for name in ("texts", "ids", "groups", "dates", "cluster")),
        (prevalence, "by"),
        (words_by_group, "by"),
        (top_documents, "ids"),
        (document_table, "ids"),
        (lambda *args, y: prevalence(*args, n_refits=2, y=y), "y"),
    ],
)
def test_a_value_for_each_passage_is_refused(function, name):
    with pytest.raises(ValueError, match=f"{name} has 36 values but there are 12"):
        function(MODEL, CORPUS, **{name: PASSAGES})
