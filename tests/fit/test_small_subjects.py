"""A few short texts on subjects of their own, beside many longer ones on a single subject."""

import numpy as np
import pytest
from scipy import sparse

from sktopics._fit import strays
from sktopics._fit.start import merging
from tests.conftest import only_s2wtm
from tests.planted import blocks


def corpus(seed):
    """Return 1,500 articles in 25 stories and 5 x 25 complaints, with -1 as the articles' label."""
    rng = np.random.default_rng(seed)
    articles = blocks(1500, k=25, width=40, length=18, noise=0.6, seed=seed)[0]
    complaints, subjects = blocks(125, k=5, width=6, length=4, noise=0.1, seed=seed)
    counts = sparse.block_diag([articles, complaints]).toarray()
    counts[np.arange(1500), 1000 + rng.integers(30, size=1500)] += rng.random(1500) < 0.3
    counts[1500 + np.arange(125), rng.integers(3, size=125)] += 1  # "my", "please" and the like
    return sparse.csr_array(counts), np.append(np.full(1500, -1), subjects)


def count_found(model, seed=0):
    """Count the subjects that have most of their texts in a topic, and make up most of it."""
    counts, subjects = corpus(seed)
    topics = model.set_params(max_iter="auto", batch_size="auto").fit_transform(counts).argmax(1)
    found = 0
    for subject in range(5):
        is_in_topic = topics == np.bincount(topics[subjects == subject]).argmax()
        n_shared = np.sum(is_in_topic & (subjects == subject))
        found += 2 * n_shared > max(25, is_in_topic.sum())
    return found


@pytest.mark.parametrize("seed", range(2))
def test_each_gets_its_own_topic(make, seed):
    assert count_found(make(12), seed) == 5


@only_s2wtm
@pytest.mark.parametrize(
    ("module", "name"), [(merging, "_ISLAND_WEIGHT"), (strays, "_THRESHOLD_SHARE")]
)
def test_that_takes_both_the_islands_and_the_thresholds(make, monkeypatch, module, name):
    monkeypatch.setattr(module, name, 0)
    assert count_found(make(12)) < 5


@only_s2wtm
@pytest.mark.parametrize("n_odd", [25, 40, 80])
def test_a_few_odd_texts_take_no_topic_from_a_large_subject(make, n_odd):
    articles, labels = blocks(1200, length=18)
    counts = sparse.block_diag([articles, blocks(n_odd, k=1, width=6, length=4)[0]], format="csr")
    topics = make(4).fit_transform(counts).argmax(axis=1)[:1200]
    assert len({np.bincount(topics[labels == label]).argmax() for label in range(4)}) == 4
