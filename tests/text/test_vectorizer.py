"""`TextVectorizer` against scikit-learn's vectorizer with the same analyzer and limits."""

import gc
import pickle
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer

from sktopics.text import TextAnalyzer, TextVectorizer, find_boilerplate

FOOTER = "Sent from my shiny telephone"


def zipf_texts(n_texts):
    rng = np.random.default_rng(0)
    words = [f"w{a}{b}rd" for a in "bcdfghklmnprstvz" for b in "bcdfghklmnprstvz"]
    chances = 1 / np.arange(1, len(words) + 1) ** 1.5
    return [" ".join(rng.choice(words, 6, p=chances / chances.sum())) for _ in range(n_texts)]


@pytest.mark.parametrize(
    ("n_texts", "min_df", "max_df"),
    [(49, 1, 1.0), (50, 2, 1.0), (199, 2, 1.0), (200, 2, 0.5), (999, 2, 0.5), (1000, 5, 0.5)],
)
def test_the_limits_suit_the_size_of_the_corpus(n_texts, min_df, max_df):
    texts = [f"{text}\n{FOOTER}" for text in zipf_texts(n_texts)]
    analyzer = TextAnalyzer(boilerplate=find_boilerplate(texts))
    expected = CountVectorizer(analyzer=analyzer, min_df=min_df, max_df=max_df).fit(texts)
    vectorizer = TextVectorizer()
    for counts in (vectorizer.fit_transform(iter(texts)), vectorizer.transform(iter(texts))):
        assert (counts != expected.transform(texts)).nnz == 0
    assert_array_equal(vectorizer.get_feature_names_out(), expected.get_feature_names_out())
    assert "telephone" not in vectorizer.vocabulary_


@pytest.mark.parametrize(
    "limits",
    [{"min_df": 0.05}, {"max_df": 9}, {"max_features": 7}, {"ngram_range": (1, 3), "min_df": 3}],
)
def test_given_limits_mean_what_they_do_in_scikit_learn(limits):
    texts = zipf_texts(40)
    expected = CountVectorizer(**limits).fit(texts)
    vectorizer = TextVectorizer(None, **limits).fit(texts)
    assert vectorizer.vocabulary_ == expected.vocabulary_
    assert (vectorizer.transform(texts) != expected.transform(texts)).nnz == 0


def test_unknown_words_are_counted_once_each_and_without_pairs():
    vectorizer = TextVectorizer(ngram_range=(1, 2)).fit(["cats chase mice", "ships sail"])
    counts, n_unknown = vectorizer.count(["a cat eats cheese, cheese!", "ships chase cats", ""])
    assert n_unknown.tolist() == [2, 0, 0]
    assert counts.sum(axis=1).A1.tolist() == [1, 3, 0]
    fitted = TextVectorizer(min_df=2).fit_count(["cats chase mice", "cats purr"])
    assert fitted.n_unknown.tolist() == [2, 1]


def test_each_setting_for_words_has_its_effect():
    texts = [f"{text} parcels\n{FOOTER}" for text in zipf_texts(20)] + ["Keine Angabe"]

    def words(**settings):
        return set(TextVectorizer(**settings).fit(texts).vocabulary_)

    assert words() - words(stop_words=["Parcel"]) == {"parcels"}
    assert words() - words(empty_answers=["keine angabe"]) == {"keine", "angabe"}
    assert words(drop_boilerplate=False, phrases=False) - words() == {"sent", "shiny", "telephone"}
    assert len(TextVectorizer(None).fit(["parcel parcels"]).vocabulary_) == 2
    assert len(TextVectorizer().fit(["parcel parcels"]).vocabulary_) == 1
    assert "the" in TextVectorizer(None).fit(["the cat"]).vocabulary_
    assert list(TextVectorizer(None, stop_words="english").fit(["the cat"]).vocabulary_) == ["cat"]


def test_words_are_put_in_the_vocabularys_forms():
    vectorizer = TextVectorizer().fit(["The WHO says AIDS is on ships", "first aid for cats"])
    typed = ["Ships", "ship", "WHO", "AIDS", "aids", "zebras", "the", "first aid"]
    forms = ["ships", "who", "aids", "zebras", "the", "first aid"]
    assert vectorizer.vocabulary_forms(typed) == forms


def test_a_stream_adds_words_at_the_end_and_keeps_a_chunks_main_subject():
    vectorizer = TextVectorizer().partial_fit(["hockey goal"] * 200 + ["hockey puck"])
    assert vectorizer.get_feature_names_out().tolist() == ["goal", "hockey"]
    vectorizer.partial_fit([""]).partial_fit(["a bank goal"])
    assert vectorizer.get_feature_names_out().tolist() == ["goal", "hockey", "bank"]
    vectorizer.set_params(max_features=4).partial_fit(["loan rate"])
    assert len(vectorizer.vocabulary_) == 4


def test_a_pickle_and_the_parameters_hold_no_line_of_a_document():
    texts = [f"{text}\n{FOOTER}" for text in zipf_texts(20)]
    vectorizer = TextVectorizer().fit(texts)
    kept = pickle.dumps((vectorizer, vectorizer.get_params(), vectorizer.build_analyzer()))
    assert b"shiny" not in kept
    assert (pickle.loads(kept)[0].transform(texts) != vectorizer.transform(texts)).nnz == 0
    assert not hasattr(clone(vectorizer), "analyzer_")


def test_another_language_is_named():
    texts = ["El barco que sale para los puertos con las velas"] * 9
    with pytest.warns(UserWarning, match=r'100% .* TextVectorizer\("es"\)'):
        TextVectorizer().fit(texts)
    assert "que" not in TextVectorizer("es").fit(texts).vocabulary_


@pytest.mark.parametrize(
    ("settings", "X", "message"),
    [
        ({}, "one text", r"Pass \[text\]"),
        ({}, ["cat", None], "Document 1 is None"),
        ({}, pd.DataFrame({"a": ["cat"], "b": ["dog"]}), "one column"),
        ({}, [b"cat"], "must be a string"),
        ({}, ["the", "of"], "No word is left"),
        ({}, [], "No word is left"),
        ({"min_df": 1.5}, ["cat"], "'min_df' parameter"),
        ({"ngram_range": (2, 1)}, ["cat"], "'ngram_range' parameter"),
        ({"stop_words": "german"}, ["cat"], "stop_words must be a list"),
        ({"language": "klingon"}, ["cat"], "klingon"),
    ],
)
def test_bad_input_is_refused_and_leaves_it_unfitted(settings, X, message):
    vectorizer = TextVectorizer(**settings)
    with pytest.raises((ValueError, TypeError), match=message):
        vectorizer.fit(X)
    with pytest.raises(NotFittedError):
        vectorizer.transform(["cat"])


def test_a_common_word_stays_if_it_is_all_that_many_say_or_is_a_seed_word():
    answers = ["delivery"] * 110 + ["price", "staff", "parking"] * 30
    assert TextVectorizer().fit_transform(answers).getnnz(axis=1).all()
    assert "delivery" not in TextVectorizer(max_df=0.5).fit(answers).vocabulary_
    reviews = [f"lounge {word}" for word in ["food", "seat", "wifi", "staff"] * 50]
    assert "lounge" not in TextVectorizer().fit(reviews).vocabulary_
    assert TextVectorizer().fit_count(reviews, seed_words=["Lounges"]).counts.shape[1] == 5


@pytest.mark.parametrize("is_enabled", [True, False])
def test_counting_leaves_garbage_collection_as_it_was(is_enabled, monkeypatch):
    vectorizer = TextVectorizer().fit(["late parcel", "wrong invoice"])
    (gc.enable if is_enabled else gc.disable)()
    try:
        vectorizer.transform(["late invoice"])
        assert gc.isenabled() == is_enabled
        monkeypatch.setattr("sktopics.text._tokens._settle", mock.Mock(side_effect=MemoryError))
        with pytest.raises(MemoryError):
            vectorizer.transform(["late invoice"])
        assert gc.isenabled() == is_enabled
    finally:
        gc.enable()
