"""Splitting and adding, against planted subjects."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import adjusted_rand_score

from sktopics import TopicVectorizer
from sktopics.editing import add_topics, drop_topics, merge_topics, rename_topics, split_topic
from sktopics.inspection import prevalence
from tests.editing.models import nstm, s2wtm
from tests.planted import assert_proportions, blocks, texts, words

X, y = blocks(600, k=6)
NEW, NEW_Y = blocks(300, k=6, seed=1)


@pytest.fixture(scope="module")
def model():
    """A topic for each subject. No test may change it."""
    return s2wtm(6).fit(X)


def blocks_of(model):
    return (model.components_.argmax(axis=1) // 25).tolist()


@pytest.mark.parametrize(
    ("make", "readout"),
    [(s2wtm, "headings"), (nstm, "documents"), (s2wtm, "decoder"), (nstm, "decoder")],
)
def test_a_split_finds_the_subjects_and_leaves_the_rest_alone(make, readout):
    broad = merge_topics(make(6, readout=readout).fit(X), [[1, 2, 4]])
    broad = rename_topics(broad, list("abcd"))
    own = X[broad.predict(X) == 1][:200]  # only some of that topic's documents
    split, before = split_topic(broad, 1, own, 3), broad.transform(NEW)
    Z = split.transform(NEW)
    assert_allclose(Z[:, [0, 2, 3]], before[:, [0, 2, 3]], atol=1e-6)
    assert_allclose(Z[:, [1, 4, 5]].sum(axis=1), before[:, 1], atol=1e-6)
    assert np.mean(np.array(blocks_of(split))[split.predict(NEW)] == NEW_Y) > 0.98
    assert_allclose(split.topic_prior_, 1 / 6, atol=0.03)
    assert split.topic_names_ == [*"abcd", None, None]
    assert split.edits_[-1] == {"edit": "split", "became": [[0], [1, 4, 5], [2], [3]]}
    assert split.topic_origins_[5] == [1, 2, 4] and split.score(NEW) > broad.score(NEW) + 0.2


def test_the_largest_part_keeps_the_number():
    rows = (y == 0) | ((y == 1) & (np.arange(600) < 200))
    assert blocks_of(split_topic(s2wtm(1).fit(X[rows]), 0, X[rows])) == [0, 1]


@pytest.mark.parametrize(
    ("make", "readout", "were_seen"),
    [
        (s2wtm, "headings", True),
        (nstm, "headings", False),
        (nstm, "documents", True),
        (s2wtm, "documents", False),
        (s2wtm, "decoder", True),
        (nstm, "decoder", False),
    ],
)
def test_a_new_subject_gets_the_added_topic(make, readout, were_seen):
    model = make(5, readout=readout)
    model.fit(X[y < 5].multiply(np.arange(150) < (150 if were_seen else 125)))
    added = add_topics(model, X[:300])
    assert np.mean(added.predict(NEW)[NEW_Y == 5] == 5) > 0.95 and blocks_of(added)[5] == 5
    assert np.mean(added.predict(NEW)[NEW_Y < 5] == model.predict(NEW)[NEW_Y < 5]) > 0.98
    assert_proportions(added.transform(NEW), (300, 6))
    assert added.topic_origins_ == [[0], [1], [2], [3], [4], []]
    assert added.score(NEW[NEW_Y == 5]) > model.score(NEW[NEW_Y == 5]) + 0.5


@pytest.mark.parametrize("rows", [y >= 0, y >= 4], ids=["mixed", "only new"])
def test_several_subjects_are_added_at_once(rows):
    added = add_topics(nstm(4).fit(X[y < 4]), X[rows], 2)
    assert adjusted_rand_score(NEW_Y, added.predict(NEW)) > 0.97


def test_a_subject_of_few_among_many_noisy_documents_is_found():
    counts, labels = blocks(9000, k=6, width=200, length=15, noise=0.4)
    rows = np.arange(9000)
    model = nstm(5).fit(counts[(rows < 3000) & (labels < 5)])
    added = add_topics(model, counts[(rows // 3000 == 1) & ((labels < 5) | (rows < 3450))])
    before, after = (each.transform(counts[6000:]).argmax(axis=1) for each in (model, added))
    is_new = labels[6000:] == 5
    assert np.mean(after[is_new] == 5) > 0.75 and np.mean((after == before)[~is_new]) > 0.95


def test_a_topic_added_from_a_few_documents_gets_its_true_share():
    counts, labels = blocks(9000, k=6, length=8, noise=0.3)
    model = add_topics(s2wtm(5, max_iter=2).fit(counts[:6000][labels[:6000] < 5]), counts[:180])
    rows = 6000 + np.flatnonzero(labels[6000:] < 5)
    assert prevalence(model, counts[6000:])["share"][5] == pytest.approx(1 / 6, abs=0.015)
    assert prevalence(model, counts[rows])["share"][5] < 0.005


def test_a_stream_of_an_added_subject_takes_no_old_topic(make):
    model = add_topics(make(5).fit(X[y < 5]), X)
    before, size = model.predict(NEW), model.topic_prior_[5]
    for seed in range(2, 14):
        counts, labels = blocks(1200, k=6, seed=seed)
        model.partial_fit(counts[(labels == 5) | (np.arange(1200) < seed % 2 * 30)])
    assert np.mean(model.predict(NEW) == before) > 0.98 and model.topic_prior_[5] > 2 * size


def test_what_was_dropped_or_is_known_is_no_new_subject(model):
    model = drop_topics(model, 0)
    with pytest.warns(UserWarning, match="no new subject"):
        added = add_topics(model, NEW)
    assert np.mean(added.predict(NEW) == model.predict(NEW)) > 0.9


def test_a_vocabulary_that_lacks_the_new_words_is_named():
    model = TopicVectorizer(s2wtm(5), CountVectorizer()).fit(texts(X[y < 5], words(6)))
    new = texts(X[y == 5], words(6))
    add_topics(model, iter(new))
    wordy = [f"{text} {text.replace('w', 'x')} {text.replace('w', 'y')}" for text in new]
    with pytest.warns(UserWarning, match="lacks 67% of the words") as got:
        added = add_topics(model, wordy)
    assert got[0].filename == __file__
    assert_array_equal(added.vocabulary_, model.vocabulary_)


def test_copies_of_one_document_split_without_nan(model):
    assert_proportions(split_topic(model, model.predict(X)[0], X[[0] * 9]).transform(X), (600, 7))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: split_topic(m, 6, X), "no topic 6"),
        (lambda m: split_topic(m, [0, 1], X), r"no topic \[0, 1\]"),
        (lambda m: split_topic(m, 0, X, 1), "from 2 up"),
        (lambda m: split_topic(m, 0, X[:6]), "leads 1 of these documents"),
        (lambda m: split_topic(m, 0, sparse.csr_array((3, 150))), "leads 0 of these"),
        (lambda m: split_topic(m, 0, X[:, :9]), "9 features"),
        (lambda m: add_topics(m, X, 0), "from 1 up"),
        (lambda m: add_topics(m, ["a text"]), "takes word counts"),
        (lambda m: add_topics(m, np.zeros((9, 150))), "0 of these documents hold a word"),
    ],
)
def test_errors_name_the_cause(model, call, message):
    with pytest.raises(ValueError, match=message):
        call(model)


def test_a_new_subject_is_found_beside_the_pieces_of_a_split():
    split = split_topic(merge_topics(s2wtm(5).fit(X[y < 5]), [0, 1, 2, 3]), 0, X)
    assert np.mean((add_topics(split, X).predict(NEW) == 3) == (NEW_Y == 5)) > 0.98
