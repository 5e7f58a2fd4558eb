"""A `TopicVectorizer` that is fed a stream learns the words that come after its first chunk."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import adjusted_rand_score

import sktopics
from sktopics import NSTMTransformer, TopicVectorizer
from sktopics.editing import merge_topics
from sktopics.embeddings import WordVectors
from tests.conftest import only_nstm
from tests.planted import blocks, texts, words

X, y = blocks(400, k=4, noise=0)
TEXTS = np.array(texts(X, words(4)))
BY_SUBJECT = [TEXTS[y == subject] for subject in (2, 0, 3, 1)]


@pytest.mark.parametrize(
    ("make", "readout"),
    [
        ("S2WTMTransformer", "headings"),
        ("NSTMTransformer", "documents"),
        ("NSTMTransformer", "decoder"),
    ],
    indirect=["make"],
)
def test_a_stream_sorted_by_subject_finds_every_subject(make, readout, tmp_path):
    model = TopicVectorizer(make(4, readout=readout)).partial_fit(BY_SUBJECT[0])
    first = model.vocabulary_
    sktopics.save(model.partial_fit(iter(BY_SUBJECT[1])), tmp_path / "model")
    loaded = sktopics.load(tmp_path / "model")
    for chunk in BY_SUBJECT[2:]:
        model.partial_fit(chunk)
        loaded.partial_fit(chunk)
    assert_array_equal(model.vocabulary_[: len(first)], first)
    assert sorted(model.vocabulary_) == list(CountVectorizer().fit(TEXTS).get_feature_names_out())
    assert adjusted_rand_score(y, model.predict(TEXTS)) > 0.95
    assert sorted(top[0][:2] for top in model.top_words(1)) == ["b0", "b1", "b2", "b3"]
    assert_array_equal(loaded.transform(TEXTS), model.transform(TEXTS))


@only_nstm
def test_a_stream_may_begin_with_one_text(make):
    model = TopicVectorizer(make(4))
    for chunk in np.split(TEXTS, [1, 2, 3, 10, 50, 100]):
        model.partial_fit(chunk).partial_fit([""])
    assert adjusted_rand_score(y, model.predict(TEXTS)) > 0.95


def test_given_word_vectors_serve_later_words():
    vectors = WordVectors(words(4), np.random.default_rng(0).normal(size=(100, 6)))
    model = TopicVectorizer(NSTMTransformer(4, embeddings=vectors, random_state=0))
    for chunk in BY_SUBJECT:
        model.partial_fit(chunk)
    assert_array_equal(model.model_.word_embeddings_, vectors.lookup(model.vocabulary_)[0])


@only_nstm
def test_a_new_word_must_be_within_the_vectorizers_limits(make):
    model = TopicVectorizer(make(4), CountVectorizer(min_df=2, stop_words=["the"]))
    model.partial_fit(TEXTS).partial_fit(["the parcel is lost", "the parcel came"])
    assert list(model.partial_fit(["one refund"]).vocabulary_[100:]) == ["parcel"]


@only_nstm
@pytest.mark.parametrize(
    "begin",
    [
        lambda model, chunk: TopicVectorizer(model).fit(chunk),
        lambda model, chunk: merge_topics(TopicVectorizer(model).partial_fit(chunk), [0, 1]),
        lambda model, chunk: TopicVectorizer(model, TfidfVectorizer()).partial_fit(chunk),
        lambda model, chunk: TopicVectorizer(model, CountVectorizer(max_features=99)).partial_fit(
            chunk
        ),
    ],
)
def test_other_vocabularies_stay(make, begin):
    model = begin(make(3), TEXTS[y < 3])
    assert len(model.partial_fit(TEXTS).vocabulary_) == 75


@only_nstm
def test_a_failed_call_adds_no_word(make):
    model = TopicVectorizer(make(4)).partial_fit(BY_SUBJECT[0])
    before = model.transform(TEXTS)
    with pytest.raises(ValueError, match="document_embeddings"):
        model.partial_fit(BY_SUBJECT[1], document_embeddings=np.ones((3, 2)))
    assert_array_equal(model.transform(TEXTS), before)
