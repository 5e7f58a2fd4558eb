"""Shares and their intervals, against planted groups whose true mix is known."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn.decomposition import NMF, LatentDirichletAllocation

from sktopics import NSTMTransformer, S2WTMTransformer
from sktopics._analysis.intervals import effective_sizes
from sktopics.datasets import make_topics
from sktopics.editing import merge_topics
from sktopics.inspection import prevalence, topic_table
from tests.inspection.planted import Given
from tests.planted import blocks, words

X, y = blocks(6000, length=15, noise=0.3)
WIDE, _ = blocks(6000, width=100, length=15, noise=0.3)
CERTAIN = Given(np.eye(3)).fit()


def fit(kind, n_topics=4):
    return kind(n_topics, max_iter=5, random_state=0, device="cpu").fit(X[:400], vocabulary=words())


@pytest.fixture(scope="module", params=[S2WTMTransformer, NSTMTransformer], ids=["s2wtm", "nstm"])
def fitted(request):
    return fit(request.param)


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


def test_small_and_absent_topics_are_not_inflated(fitted):
    assert_quotable(fitted)


@pytest.mark.parametrize(
    "model",
    [
        NMF(4, max_iter=500, random_state=0),
        LatentDirichletAllocation(4, max_iter=15, random_state=1),
    ],
    ids=["nmf", "lda"],
)
def test_the_same_holds_for_scikit_learns_models(model):
    assert_quotable(model.fit(X[:400]))


def test_intervals_cover_planted_mixes(fitted):
    model = fitted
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
def test_the_whole_corpus_is_as_in_the_topic_table(fitted, method):
    model = fitted
    rows, _ = drawn([[0.7, 0.2, 0.1, 0]], 200)
    expected = topic_table(model, X[rows], method=method)["share"]
    assert_allclose(prevalence(model, X[rows], method=method)["share"], expected)


@pytest.mark.filterwarnings("ignore::sktopics.exceptions.RepeatedTopicsWarning")  # 7 topics of 4
def test_refits_widen_the_intervals_of_topics_that_do_not_come_back():
    def widening(n_topics):
        model = fit(S2WTMTransformer, n_topics)
        plain, wide = (prevalence(model, X[:400], n_refits=n) for n in (0, 4))
        assert wide["share"].equals(plain["share"])
        assert (wide["low"] <= plain["low"]).all() and (wide["high"] >= plain["high"]).all()
        assert (plain["interval"][0], wide["interval"][0]) == ("sampling", "sampling and refits")
        return ((wide["high"] - wide["low"]) / (plain["high"] - plain["low"])).mean()

    assert widening(4) < 1.15 < 1.5 < widening(7)


def joined(mixes, rng, n_pieces=10):
    """Long texts made of short ones, and each one's main block."""
    sizes = rng.multinomial(n_pieces, mixes)
    labels = np.tile(np.arange(4), len(mixes)).repeat(sizes.ravel())
    rows = 4 * rng.integers(1500, size=len(labels)) + labels
    counts = WIDE[rows].toarray().reshape(len(mixes), n_pieces, -1).sum(axis=1)
    return sparse.csr_array(counts), (sizes + rng.random(sizes.shape) / 2).argmax(axis=1)


def test_a_gap_between_groups_of_long_mixed_texts_has_its_true_size(make):
    rng = np.random.default_rng(0)
    centres = np.array([[0.15, 0.2, 0.3, 0.35], [0.35, 0.3, 0.2, 0.15]])
    counts, main = joined(np.vstack([rng.dirichlet(3 * centre, 1500) for centre in centres]), rng)
    groups = np.arange(3000) // 1500
    model = make().fit(counts)
    order = model.components_.argmax(axis=1) // 100
    true = pd.crosstab(groups, main, normalize="index")[order].to_numpy()
    found = prevalence(model, counts, groups)["share"].to_numpy().reshape(2, 4)
    slope = np.polyfit(np.log(true[0] / true[1]), np.log(found[0] / found[1]), 1)[0]
    assert 0.9 < slope < 1.1


def test_intervals_hold_for_large_groups_of_short_noisy_texts(make):
    corpus = make_topics(
        24_000, 2000, 8, document_length=6, doc_topic_prior=0.05, noise=0.4, random_state=0
    )
    counts, labels = corpus.counts[4000:], corpus.target[4000:]
    rng = np.random.default_rng(0)
    mixes = rng.dirichlet(np.ones(8), 25)
    members = [np.flatnonzero(labels == label) for label in range(8)] * 25
    sizes = rng.multinomial(1000, mixes).ravel()
    rows = np.concatenate([rng.choice(*pair, False) for pair in zip(members, sizes, strict=True)])
    coverages = []
    for seed in range(4):  # A fit's misses go together, so one fit's coverage varies by 0.05.
        model = make(8, max_iter="auto", random_state=seed).fit(corpus.counts[:4000])
        order = pd.crosstab(model.transform(counts).argmax(axis=1), labels).idxmax(axis=1)
        true = mixes[:, order].ravel()
        table = prevalence(model, counts[rows], np.arange(25).repeat(1000))
        coverages.append(((table["low"] <= true) & (true <= table["high"])).mean())
    assert np.mean(coverages) >= 0.88


def widths(table):
    return (table["high"] - table["low"]).to_numpy()


@pytest.fixture(scope="module")
def fitted_on_wide():
    return S2WTMTransformer(4, max_iter=5, random_state=0, device="cpu").fit(WIDE[:400])


@pytest.mark.parametrize("method", ["adjusted", "mean"])
@pytest.mark.parametrize("is_exact", [True, False])
def test_copies_do_not_narrow_an_interval(fitted_on_wide, method, is_exact):
    model = fitted_on_wide
    counts = WIDE[400:600]
    copies = sparse.vstack([counts] * 10).toarray()
    if not is_exact:
        copies[np.arange(2000), np.random.default_rng(0).integers(400, size=2000)] += 1
    once, often = (prevalence(model, rows, method=method) for rows in (counts, copies))
    assert_allclose(widths(often), widths(once), rtol=0.12)


@pytest.mark.parametrize("method", ["adjusted", "mean"])
def test_intervals_of_clustered_documents_hold_the_truth(method):
    """Each text's passages lean to one topic, and texts differ much in length."""
    rng = np.random.default_rng(0)
    texts = np.arange(200 * 30).repeat(rng.geometric(1 / 15, 200 * 30))
    leanings = rng.dirichlet(np.full(3, 0.3), 200 * 30)
    counts = rng.multinomial(1, leanings[texts])

    def coverage(cluster):
        table = prevalence(CERTAIN, counts, texts // 30, method=method, cluster=cluster)
        return ((table["low"] <= 1 / 3) & (table["high"] >= 1 / 3)).mean()

    assert coverage(None) < 0.6 and 0.93 < coverage(texts) < 0.98


def test_the_error_for_clusters_is_the_jackknifes():
    rng = np.random.default_rng(0)
    clusters = rng.integers(12, size=300)
    values = rng.normal(size=(12, 2))[clusters] + rng.normal(size=(300, 2))
    left_out = np.array([values[clusters != c].mean(axis=0) for c in range(12)])
    variance = 11 * np.square(left_out - values.mean(axis=0)).mean(axis=0)
    sizes = effective_sizes(values, np.ones(300), clusters, 0.95)
    reach = stats.t.ppf(0.975, 299) * values.std(axis=0, ddof=1) / np.sqrt(sizes)
    assert_allclose(reach, stats.t.ppf(0.975, 11) * np.sqrt(variance))


def test_one_cluster_has_no_interval_and_missing_clusters_stand_alone():
    counts = np.eye(3).repeat(10, axis=0)
    assert prevalence(CERTAIN, counts, cluster=["a"] * 30)["low"].isna().all()
    assert prevalence(CERTAIN, counts, cluster=[None] * 30).equals(prevalence(CERTAIN, counts))
    with pytest.raises(ValueError, match="cluster has 2 values but there are 30"):
        prevalence(CERTAIN, counts, cluster=[1, 2])


def test_refits_repeat_the_merge_of_an_edited_model():
    merged = merge_topics(fit(S2WTMTransformer), [[0, 1], [2, 3]])
    plain, wide = (prevalence(merged, X[:400], n_refits=n) for n in (0, 4))
    assert_allclose(widths(wide), widths(plain), rtol=0.15)
