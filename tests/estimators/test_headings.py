"""The default readout, and the words that only echo others."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from sktopics._counts.redundancy import redundancy_in_corpus
from tests.editing.models import nstm, s2wtm
from tests.planted import assert_proportions, blocks, nmi

X, y = blocks(800, width=200, length=30, noise=0.3)
ROWS = np.arange(800)


def with_words(uses, n_words):
    """Add columns from 800 on, which each document uses so many times."""
    return sparse.hstack([X, np.outer(uses, np.ones(n_words, int))], format="csr")


def top(model, n=10):
    return np.argsort(-model.components_, axis=1)[:, :n]


def test_headings_are_the_planted_topics_commonest_words():
    model = s2wtm().fit(X)
    assert_proportions(model.components_, (4, 800))
    assert sorted(top(model, 1).ravel() // 200) == [0, 1, 2, 3]
    assert (top(model) // 200 == top(model, 1) // 200).all() and (top(model) % 200 < 20).all()


def test_the_readout_changes_no_proportion():
    expected = nstm().fit_transform(X)
    for readout in ("documents", "decoder"):
        assert_array_equal(nstm(readout=readout).fit_transform(X), expected)


@pytest.mark.parametrize("streamed", [False, True])
def test_a_signature_heads_no_topic(streamed):
    signed = with_words((y == 0) & (ROWS % 3 == 0), 12)

    def n_signed(**params):
        model = s2wtm(**params)
        for rows in np.array_split(ROWS, 2) if streamed else ():
            model.partial_fit(signed[rows])
        return (top(model if streamed else model.fit(signed)) >= 800).sum()

    assert n_signed() == 0 and n_signed(readout="documents") > 3


def test_a_few_long_tables_head_no_topic():
    tables = with_words(500 * ((y == 0) & (ROWS < 24)), 30)
    assert top(nstm().fit(tables)).max() < 800


def test_words_that_a_topic_dwells_on_head_it_though_they_come_together():
    best = top(s2wtm().fit(with_words(5 * ((y == 0) & (ROWS % 3 > 0)), 4)))
    assert (best >= 800).sum(axis=1).max() == 4


def test_a_word_of_every_topic_heads_none():
    assert top(s2wtm().fit(with_words(3 * (ROWS % 7 > 0), 1))).max() < 800


def test_books_that_use_every_word_are_headed_by_their_frequent_ones():
    books = blocks(60, width=50, length=50_000, noise=0.5)[0]
    best = top(nstm().fit(books), 5)
    assert (best % 50 < 12).all() and sorted(best[:, 0] // 50) == [0, 1, 2, 3]


@pytest.mark.filterwarnings("ignore:Some topics repeat")
def test_a_signature_makes_no_topic():
    signed = with_words(ROWS % 21 == 0, 60)

    def writer_keeps_subjects(**params):
        return nmi(s2wtm(6, **params).fit(signed), signed[::21], y[::21])

    assert writer_keeps_subjects() > 0.8 > 0.3 > writer_keeps_subjects(discount_echoes=False)


@pytest.mark.parametrize("seed", range(3))
def test_echoes_are_the_sum_of_cubed_jaccard_similarities(seed):
    rng = np.random.default_rng(seed)
    sources = rng.random((2000, 30)) < 0.03
    sources = sources.repeat(rng.integers(1, 20, 30), axis=1)
    present = sources & (rng.random(sources.shape) < rng.uniform(0.7, 1, sources.shape[1]))
    both = present.T.astype(float) @ present
    expected = ((both / (both.diagonal() + both.diagonal()[:, None] - both)) ** 3).sum(axis=1)
    found = redundancy_in_corpus(sparse.csr_array(present.astype(np.float32)))
    assert np.corrcoef(found, expected)[0, 1] > 0.85
    assert_allclose(found.mean(), expected.mean(), rtol=0.1)
