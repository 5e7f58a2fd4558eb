"""Shares and their intervals, against planted groups whose true mix is known."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.decomposition import NMF, LatentDirichletAllocation

from sktopics.inspection import prevalence, topic_table
from tests.inspection.planted import Given
from tests.planted import blocks, words

X, y = blocks(6000, length=15, noise=0.3)
CERTAIN = Given(np.eye(3)).fit()


def drawn(mixes, size, seed=0):
    """Rows that no fit here sees, and their groups, each of which has its own mix of blocks."""
    rng = np.random.default_rng(seed)
    labels = np.concatenate([rng.choice(4, size, p=mix) for mix in mixes])
    return 4 * rng.integers(100, 1500, len(labels)) + labels, np.arange(len(labels)) // size


def blocks_of(model):
    return model.components_.argmax(axis=1) // 25


def assert_quotable(model):
    rows, groups = drawn([[0.9, 0.07, 0.03, 0], [0, 0.2, 0.3, 0.5]], 600)
    true = pd.crosstab(groups, y[rows], normalize="index")[blocks_of(model)].to_numpy().ravel()
    table = prevalence(model, X[rows], groups)
    assert_allclose(table["share"], true, atol=0.02)
    assert (table["share"][true == 0] < 0.003).all() and not table["low"][true == 0].any()
    assert_allclose(table.groupby("group")["share"].sum(), 1)
    assert prevalence(model, X[rows], groups, method="mean")["share"][true == 0].min() > 0.02


def test_small_and_absent_topics_are_not_inflated(make):
    assert_quotable(make().fit(X[:400]))


@pytest.mark.parametrize(
    "model",
    [
        NMF(4, max_iter=500, random_state=0),
        LatentDirichletAllocation(4, max_iter=30, random_state=1),
    ],
    ids=["nmf", "lda"],
)
def test_the_same_holds_for_scikit_learns_models(model):
    assert_quotable(model.fit(X[:400]))


def test_intervals_cover_planted_mixes(make):
    model = make().fit(X[:400])
    mixes = np.random.default_rng(1).dirichlet(np.full(4, 0.7), 150)
    rows, groups = drawn(mixes, 60)
    true = mixes[:, blocks_of(model)].ravel()
    for confidence in (0.8, 0.95):
        table = prevalence(model, X[rows], groups, confidence=confidence)
        covered = ((table["low"] <= true) & (true <= table["high"])).mean()
        assert abs(covered - confidence) < 0.05


@pytest.mark.parametrize("sizes", [(5, 15, 30), (3, 3, 194)])
def test_certain_documents_give_their_count_and_wilsons_interval(sizes):
    table = prevalence(CERTAIN, np.eye(3).repeat(sizes, axis=0))
    assert table["group"].tolist() == ["all"] * 3
    for size, row in zip(sizes, table.itertuples(), strict=True):
        interval = stats.binomtest(size, sum(sizes)).proportion_ci(method="wilson")
        assert_allclose([row.share, row.low, row.high], [size / sum(sizes), *interval], atol=1e-6)


@pytest.mark.parametrize("method", ["adjusted", "mean"])
@pytest.mark.parametrize("seed", range(5))
def test_any_groups_give_ordered_shares_that_sum_to_one(method, seed):
    rng = np.random.default_rng(seed)
    counts = rng.dirichlet(np.full(3, 10.0 ** rng.uniform(-2, 1)), 80)
    table = prevalence(CERTAIN, counts, rng.geometric(0.2, 80), method=method)
    assert_allclose(table.groupby("group")["share"].sum(), 1, atol=1e-6)
    assert table["low"].isna().equals(table["documents"] == 1)
    ends = table.dropna().assign(zero=0, one=1)[["zero", "low", "share", "high", "one"]]
    assert (np.diff(ends) >= 0).all() and set(table["method"]) == {method}


@pytest.mark.parametrize("method", ["adjusted", "mean"])
def test_the_whole_corpus_is_as_in_the_topic_table(make, method):
    model = make().fit(X[:400], vocabulary=words())
    rows, _ = drawn([[0.7, 0.2, 0.1, 0]], 200)
    expected = topic_table(model, X[rows], method=method)["share"]
    assert_allclose(prevalence(model, X[rows], method=method)["share"], expected)


def test_refits_widen_the_intervals_of_topics_that_do_not_come_back(make):
    def widening(n_topics):
        model = make(n_topics).fit(X[:400])
        plain, wide = (prevalence(model, X[:400], n_refits=n) for n in (0, 4))
        assert wide["share"].equals(plain["share"])
        assert (wide["low"] <= plain["low"]).all() and (wide["high"] >= plain["high"]).all()
        assert (plain["interval"][0], wide["interval"][0]) == ("sampling", "sampling and refits")
        return ((wide["high"] - wide["low"]) / (plain["high"] - plain["low"])).mean()

    assert widening(4) < 1.15 < 1.5 < widening(7)
