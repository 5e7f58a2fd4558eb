"""Corpora of awkward shapes: floods of copies, small subjects, and too many topics."""

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.preprocessing import normalize

from sktopics._counts.copies import drop_surplus_copies
from sktopics._counts.rows import SparseRows
from sktopics._fit.start.merging import find_leftovers, merge_clusters
from tests.conftest import only_nstm, only_s2wtm
from tests.planted import blocks, nmi

X, y = blocks(300, k=5, width=200, length=40, noise=0.3)

# Copies are dropped, and clusters are merged, before any network takes part.


def copies(n, n_added=0, row=0):
    """Copies of one document, each with some random words added."""
    columns = np.random.default_rng(row).integers(X.shape[1], size=n * n_added)
    entries = (np.ones(n * n_added), (np.repeat(np.arange(n), n_added), columns))
    return X[[row] * n] + sparse.csr_array(entries, shape=(n, X.shape[1]))


@pytest.mark.parametrize("n_added", [0, 2])
@only_nstm
def test_floods_of_copies_do_not_take_the_topics(make, n_added):
    flooded = sparse.vstack([X, copies(2000, n_added), copies(1000, n_added, row=1)])
    flooded = flooded.tocsr()[np.random.default_rng(0).permutation(3300)]
    assert nmi(make(5, max_iter=2).fit(flooded), X, y) > 0.95
    assert nmi(make(5).partial_fit(flooded), X, y) > 0.95
    assert make(5, max_iter=0, max_copies=None).fit(flooded)._state.statistics.n_documents == 3300


@pytest.mark.parametrize("n_words", [1, 2, 6])
@pytest.mark.parametrize("n_copies", [100, 5000])
@only_nstm
def test_a_short_message_that_many_sent_gets_one_topic(make, n_words, n_copies):
    others, labels = blocks(900, k=12, length=6, noise=0.2)
    counts = sparse.block_diag([others, np.ones((n_copies, n_words))], format="csr")
    model = make(12, max_iter="auto").fit(counts)
    topics = model.transform(counts).argmax(axis=1)
    assert np.mean(topics[:900] == topics[-1]) < 0.02
    assert nmi(model, counts[:900], labels) > 0.8


@pytest.mark.parametrize(("n_copies", "n_kept"), [(15, 5), (40, 40), (400, 100)])
def test_a_short_message_keeps_its_copies_only_if_they_could_fill_a_topic(n_copies, n_kept):
    others = sparse.eye_array(995)
    counts = sparse.csr_array(sparse.block_diag([others, np.ones((n_copies, 3))]), dtype=np.float32)
    assert len(drop_surplus_copies(counts, None, 5, n_topics=10)) == 995 + n_kept


@pytest.mark.parametrize("seed", range(3))
def test_just_the_surplus_copies_go(seed):
    rng = np.random.default_rng(seed)
    sources = rng.permutation(np.repeat(np.arange(300), rng.integers(1, 9, 300)))
    kept = drop_surplus_copies(X[sources].astype(np.float32), None, 3, 5)
    assert (np.diff(kept) > 0).all()
    np.testing.assert_array_equal(np.bincount(sources[kept]), np.minimum(np.bincount(sources), 3))


def test_what_is_not_a_copy():
    dense = sparse.csr_array(np.random.default_rng(0).poisson(200, (50, 30)).astype(np.float32))
    for counts in (dense, sparse.csr_array((50, 30), dtype=np.float32)):
        assert len(drop_surplus_copies(counts, None, 1, 5)) == 50
    labels = np.arange(50) % 10
    kept = drop_surplus_copies(copies(50).astype(np.float32), labels, 2, 5)
    assert np.bincount(labels[kept]).tolist() == [2] * 10


def threads_and_small_subjects():
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(5), [950, 30, 30, 30, 30])

    def draw(first, width, n):
        chances = 1 / np.arange(3, width + 3)
        return first + rng.choice(width, n, p=chances / chances.sum())

    rows = []
    for i, label in enumerate(labels):
        own = [draw(1300 + 300 * label, 300, 40)]
        if not label:
            own = [draw(500, 300, 20), draw(800 + 60 * (i % 12), 60, 20)]
        rows.append(np.bincount(np.concatenate([draw(0, 500, 20), *own]), minlength=2800))
    return sparse.csr_array(np.array(rows)), labels


@only_s2wtm
def test_small_subjects_get_topics_beside_a_large_ones_threads(make):
    counts, labels = threads_and_small_subjects()

    def n_found(**params):
        topics = make(10, max_iter="auto", **params).fit_transform(counts).argmax(axis=1)
        table = np.zeros((5, 10))
        np.add.at(table, (labels, topics), 1)
        return ((table >= 27) & (table > 0.9 * table.sum(axis=0)))[1:].sum()

    assert n_found() == 4 and n_found(clusters_per_topic=1) < 4


def test_stray_threads_are_leftovers_and_a_small_subject_is_not():
    large = blocks(400, width=100, length=20, noise=0)[0]
    small = blocks(24, k=1, width=100, length=20, noise=0)[0]
    threads = blocks(24, k=8, width=100, length=20, noise=0)[0]
    tfidf = normalize(sparse.block_diag([large, small, threads], format="csr").astype(np.float32))
    members = np.r_[np.arange(400) % 4, [4] * 24, [5] * 24]
    arrays = torch.from_numpy(members), torch.from_numpy(tfidf.T @ np.eye(6, dtype="f4")[members])
    assert find_leftovers(SparseRows.from_csr(tfidf), *arrays).tolist() == [False] * 5 + [True]
    for is_weak in (False, True):
        weak = torch.tensor([False] * 3 + [is_weak] + [False] * 2)
        groups = merge_clusters(SparseRows.from_csr(tfidf), *arrays, 5, weak)
        assert (groups == groups[3]).sum() == 1 + is_weak


@only_s2wtm
@pytest.mark.filterwarnings("ignore::sktopics.exceptions.RepeatedTopicsWarning")
def test_most_of_a_thousand_topics_lead_a_document(make):
    """With a constant rate, S2WTM keeps about 200 of them. NSTM does not collapse either way."""
    counts = blocks(3000, k=50, width=20, length=5)[0]
    assert len(set(make(1000, max_iter=2).fit_transform(counts).argmax(axis=1))) > 700


@pytest.mark.filterwarnings("ignore::sktopics.exceptions.RepeatedTopicsWarning")
def test_more_topics_than_documents_is_named(make):
    books = sparse.vstack([blocks(5, length=5000)[0], sparse.csr_array((20, 100))])
    with pytest.warns(UserWarning, match=r"topics \(10\) than documents.*\(5\).*Split long") as got:
        make(10).fit(books)
    assert got[0].filename == __file__
