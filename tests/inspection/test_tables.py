import datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import sktopics
from sktopics._analysis import corpus as corpus_module
from sktopics.inspection import (
    document_table,
    explain_document,
    prevalence,
    relevant_words,
    top_documents,
    topic_table,
    words_by_group,
)
from tests.inspection.planted import SUBJECTS, Given, exact_model, make_texts

TEXTS = ["cat purr", "cat cat cat ship", "", "ship sail the the", "purr"]
# Their proportions of topic 0 are 1, 3/4, nothing, 1/4 and 1.

MODELS = {
    "lda": lambda: make_pipeline(CountVectorizer(), LatentDirichletAllocation(3, random_state=1)),
    "nmf": lambda: make_pipeline(TfidfVectorizer(), NMF(3, random_state=0), LinearSVC()),
    "s2wtm": lambda: make_pipeline(
        CountVectorizer(), sktopics.S2WTMTransformer(3, max_iter=10, random_state=0)
    ),
    "nstm": lambda: sktopics.TopicVectorizer(
        sktopics.NSTMTransformer(3, max_iter=10, random_state=0), CountVectorizer()
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_topic_numbers_agree_in_every_table(name):
    texts, subjects = make_texts()
    model = MODELS[name]().fit(texts, subjects)
    shares = prevalence(model, texts, subjects).pivot(index="topic", columns="group")["share"]
    table, words = topic_table(model, texts), relevant_words(model, texts, n_words=2)
    documents = top_documents(model, texts, ids=subjects)
    assert sorted(shares.idxmax(axis=1)) == sorted(SUBJECTS)
    for topic, subject in shares.idxmax(axis=1).items():
        own = SUBJECTS[subject].split()
        assert len(set(table["words"][topic].split(", ")) & set(own)) >= 8
        assert set(words.query("topic == @topic")["word"]) <= set(own)
        assert set(documents.query("topic == @topic")["id"]) == {subject}
        first = explain_document(model, " ".join(own)).iloc[0]
        assert (first["topic"], first["word"] in own) == (topic, True)


def test_topic_table_leaves_empty_documents_out_of_the_shares():
    shown = {"names": ["Pets", None], "stability": [0.9, 0.1]}
    table = topic_table(exact_model(), TEXTS, n_words=2, method="mean", **shown)
    assert table["words"].tolist() == ["the, cat", "the, ship"]
    assert table["name"].tolist() == ["Pets", "the, ship, sail"]
    assert_allclose(table["share"], [0.75, 0.25])
    assert table["documents"].tolist() == [3, 1]
    assert table["stability"].tolist() == [0.9, 0.1]


@pytest.mark.parametrize(
    "names",
    [
        {1: "B", 0: "A"},
        {"1": "B", "0": "A"},
        pd.Series(["B", "A"], index=[1, 0]),
        pd.Series(["A", "B"], index=["y", "x"]),
    ],
)
def test_names_and_scores_are_placed_by_key(names):
    table = topic_table(exact_model(), TEXTS, names=names, stability=pd.Series({1: 0.1, 0: 0.9}))
    assert table["name"].tolist() == ["A", "B"] and table["stability"].tolist() == [0.9, 0.1]


@pytest.mark.parametrize("names", [{1: "B"}, pd.Series([np.nan, "B"]), pd.Series({1: "B"})])
def test_a_topic_without_a_name_goes_by_its_words(names):
    assert topic_table(exact_model(), TEXTS, names=names)["name"].tolist() == [
        "the, cat, purr",
        "B",
    ]


@pytest.mark.parametrize(
    "names",
    [{2: "C"}, {-1: "B"}, {"A": 0}, pd.Series(["A", "B"], [1, 2]), pd.Series(["A", "B"], [0, 0])],
)
def test_keys_that_are_no_topics_are_refused(names):
    with pytest.raises(ValueError, match="distinct topic numbers, from 0 to 1"):
        topic_table(exact_model(), TEXTS, names=names)


def test_coherence_is_npmi_over_documents():
    X = np.array([[1, 1], [1, 1], [1, 0], [0, 0]])
    table = topic_table(Given([[2, 1]]).fit(), X, vocabulary=["a", "b"])
    assert_allclose(table["coherence"], np.log(0.5 / (0.75 * 0.5)) / -np.log(0.5))


def test_every_form_of_input_and_any_chunk_size_give_one_table(monkeypatch):
    model = exact_model()
    expected, X = topic_table(model, TEXTS), model[0].transform(TEXTS)
    monkeypatch.setattr(corpus_module, "_CHUNK", 2)
    for texts in (iter(TEXTS), np.array(TEXTS), pd.Series(TEXTS, index=[9, 7, 5, 3, 1]), X):
        pd.testing.assert_frame_equal(topic_table(model, texts), expected)
    for counts in (sparse.coo_array(X), X.toarray(), pd.DataFrame(X.toarray())):
        table = topic_table(model[1], counts, vocabulary=model[0].vocabulary_)
        pd.testing.assert_frame_equal(table, expected)


@pytest.mark.parametrize(
    ("weight", "words"),
    [(1, ["the", "ship", "sail"]), (0.6, ["ship", "the", "sail"]), (0, ["ship", "sail", "the"])],
)
def test_relevance(weight, words):
    table = relevant_words(exact_model(), TEXTS, weight=weight).query("topic == 1")
    assert table["word"].tolist() == words
    ship, lift = table.set_index("word").loc["ship"], 11 / 4  # Topic 1 holds 4 of 11 tokens.
    expected = [0.4, lift, weight * np.log(0.4) + (1 - weight) * np.log(lift)]
    assert_allclose(ship[["probability", "lift", "relevance"]], expected)


def test_top_documents():
    model, texts = exact_model(), pd.Series(TEXTS[::-1], index=list("edcba"))
    table = top_documents(model, texts, n_documents=99, topics=0)
    assert table["id"].tolist() == ["a", "e", "b", "d"]
    assert table["text"].tolist() == texts[table["id"]].tolist()
    assert_allclose(table["proportion"], [1, 1, 0.75, 0.25])
    assert top_documents(model, TEXTS, n_documents=1)["id"].tolist() == [0, 3]
    assert top_documents(model, TEXTS, topics=[0], min_words=2)["id"].tolist() == [0, 1, 3]


def test_top_documents_list_a_copied_text_once():
    texts = ["cat purr cat"] * 150 + ["purr the the", "cat ship", "sail"]
    table = top_documents(exact_model(), texts, n_documents=3, topics=0)
    assert table["text"].tolist() == ["cat purr cat", "purr the the", "cat ship"]


def test_document_table_of_a_model_with_no_measure_of_fit():
    texts = pd.Series(TEXTS, index=list("edcba"))
    table = document_table(exact_model(), texts, names={0: "Pets"})
    assert table.columns.tolist() == ["topic", "name", "proportion", "fit"]
    assert table.index.equals(texts.index) and table["fit"].isna().all()
    assert table["topic"].tolist() == [0, 0, pd.NA, 1, 0]
    assert table["name"].dropna().tolist() == ["Pets", "Pets", "the, ship, sail", "Pets"]
    assert_allclose(table["proportion"], [1, 0.75, np.nan, 0.75, 1])
    assert document_table(exact_model(), texts, ids=range(5, 10)).index[0] == 5


def test_explanation_of_a_text_or_a_row():
    model, text = exact_model(), "the the cat cat cat purr ship ship"
    table = explain_document(model, text)
    assert table[["topic", "word", "count"]].to_numpy().tolist() == [
        [0, "cat", 3],
        [0, "purr", 1],
        [1, "ship", 2],
    ]
    assert_allclose(table["evidence"], np.log(2) * table["count"])
    assert_allclose(table["effect"], [5 / 8 - 2 / 5, 5 / 8 - 4 / 7, 3 / 8 - 1 / 6])
    X = model[0].transform([text])
    for row in (X, X.toarray()[0], X.toarray()[0].tolist(), sparse.coo_array(X.toarray()[0])):
        other = explain_document(model[1], row, vocabulary=model[0].vocabulary_)
        pd.testing.assert_frame_equal(other, table)


def test_prevalence_by_group():
    groups = pd.Series(["b", "b", "b", "a", None], index=[4, 3, 2, 1, 0])
    table = prevalence(exact_model(), TEXTS, groups, method="mean").query("topic == 0")
    assert table[["group", "documents"]].to_numpy().tolist() == [["a", 1], ["b", 2]]
    assert_allclose(table["share"], [0.25, 0.875])
    assert table["low"].isna().tolist() == [True, False]
    ordered = pd.Categorical(groups, categories=["z", "b", "a"])
    assert prevalence(exact_model(), TEXTS, ordered)["group"].unique().tolist() == ["b", "a"]


@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_intervals_cover_the_true_mean_as_often_as_they_claim(confidence):
    X = np.random.default_rng(0).dirichlet([0.2, 1.8], 2000 * 50)
    model, groups = Given(np.eye(2)).fit(), np.arange(len(X)) // 50
    table = prevalence(model, X, groups, confidence=confidence, method="mean")
    rare = table.query("topic == 0")
    assert abs(((rare["low"] < 0.1) & (rare["high"] > 0.1)).mean() - confidence) < 0.025


@pytest.mark.parametrize(
    ("first", "last", "starts"),
    [
        ("2024-01-03 10:00", "2024-01-20", ["2024-01-03", "2024-01-20"]),
        ("2024-01-03", "2024-04-03", ["2024-01-01", "2024-04-01"]),
        ("2022-02-03", "2024-05-03", ["2022-02-01", "2024-05-01"]),
        ("1999-02-03", "2024-05-03", ["1999-01-01", "2024-01-01"]),
        ("1705-02-03", "2024-05-03", ["1700-01-01", "2020-01-01"]),
    ],
)
def test_periods_suit_the_span_of_the_dates(first, last, starts):
    dates = [
        pd.Timestamp(first),
        pd.Timestamp(first),
        pd.Timestamp(first),
        pd.Timestamp(last),
        None,
    ]
    table = prevalence(exact_model(), TEXTS, dates, method="mean").query("topic == 0")
    assert table["group"].tolist() == [pd.Timestamp(start) for start in starts]
    assert_allclose(table["share"], [0.875, 0.25])


def test_iso_text_is_dates_only_with_freq():
    days = ["2024-01-05", " 2024-01-20T10:00:00Z", "2024-01-20", "2024-03-01", ""]
    table = prevalence(exact_model(), TEXTS, days, freq="M").query("topic == 0")
    assert table["group"].tolist() == [pd.Timestamp("2024-01-01"), pd.Timestamp("2024-03-01")]
    assert table["documents"].tolist() == [2, 1]
    assert set(prevalence(exact_model(), TEXTS, days)["group"]) == set(days)


@pytest.mark.parametrize(
    ("freq", "days", "starts"),
    [
        ("2M", "2024-01-31 2024-02-29 2024-03-01", "2024-01-01 2024-01-01 2024-03-01"),
        ("6M", "1969-06-30 1969-07-01 1969-12-31", "1969-01-01 1969-07-01 1969-07-01"),
        ("2Q", "2024-03-31 2024-06-30 2024-07-01", "2024-01-01 2024-01-01 2024-07-01"),
        ("25Y", "1999-12-31 2000-01-01 2024-12-31", "1975-01-01 2000-01-01 2000-01-01"),
        ("2W", "2024-01-08 2024-01-21 2024-01-22", "2024-01-08 2024-01-08 2024-01-22"),
        (
            "6h",
            "2024-01-01T05 2024-01-01T06 2024-01-01T11",
            "2024-01-01T00 " + "2024-01-01T06 " * 2,
        ),
    ],
)
def test_a_period_may_be_several_units_long(freq, days, starts):
    table = prevalence(Given(np.eye(2)).fit(), np.ones((4, 2)), [*days.split(), None], freq=freq)
    rows = table.query("topic == 0")
    assert rows["group"].repeat(rows["documents"]).tolist() == [*map(pd.Timestamp, starts.split())]


@pytest.mark.parametrize("method", ["adjusted", "mean"])
def test_a_group_with_no_topic_is_listed_with_its_count(method):
    counts = np.array([[1, 0], [0, 1], [0, 0], [0, 0], [0, 0]])
    table = prevalence(Given(np.eye(2)).fit(), counts, list("aaabb"), method=method)
    rows = table.query("topic == 0")
    assert rows[["group", "documents", "no_topic"]].to_numpy().tolist() == [
        ["a", 2, 1],
        ["b", 0, 2],
    ]
    assert rows["share"].isna().tolist() == [False, True]


def test_plain_and_zoned_dates():
    days = [datetime.date(2024, month, 5) for month in (1, 2, 3, 4, 5)]
    for dates in (days, pd.DatetimeIndex(days, tz="Asia/Tokyo")):
        table = prevalence(exact_model(), TEXTS, dates, freq="Q")
        assert table["group"].dt.month.unique().tolist() == [1, 4]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: topic_table(m, "cat"), "one string"),
        (lambda m: topic_table(m, []), "no documents"),
        (lambda m: topic_table(m, ["zebra"]), "No document holds a word"),
        (lambda m: topic_table(m[1], TEXTS), "takes word counts"),
        (lambda m: topic_table(m, TEXTS, names=["a"]), "names has 1 values but there are 2"),
        (lambda m: topic_table(m, TEXTS, stability=[1]), "stability has 1 values"),
        (lambda m: relevant_words(m, TEXTS, weight=2), "from 0 to 1"),
        (lambda m: top_documents(m, TEXTS, topics=[2]), "from 0 to 1"),
        (lambda m: top_documents(m, TEXTS, ids=[1]), "ids has 1 values but there are 5"),
        (lambda m: top_documents(m, TEXTS, n_documents=0), "from 1 up"),
        (lambda m: explain_document(m, TEXTS), "one document, not 5"),
        (lambda m: topic_table(m, TEXTS, method="median"), "'main' or 'mean'"),
        (lambda m: document_table(m, TEXTS, ids=[1]), "ids has 1 values but there are 5"),
        (lambda m: words_by_group(m, TEXTS, [1] * 5, contrast=2), "from 0 to 1"),
        (lambda m: words_by_group(m, TEXTS, [None] * 5), "missing for every"),
        (lambda m: prevalence(m, TEXTS, method="median"), "'main' or 'mean'"),
        (lambda m: prevalence(m, TEXTS, n_refits=1), "from 2 up"),
        (lambda m: prevalence(m, TEXTS, freq="M"), "needs dates"),
        (lambda m: prevalence(m, TEXTS, ["01/02/2024"] * 5, freq="M"), "'01/02/2024' is not a"),
        (lambda m: prevalence(m, TEXTS, [1, 2]), "by has 2 values"),
        (lambda m: prevalence(m, TEXTS, [None] * 5), "missing for every"),
        (lambda m: prevalence(m, TEXTS, list("abcde"), confidence=95), "between 0 and 1"),
    ],
)
def test_errors_name_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call(exact_model())
