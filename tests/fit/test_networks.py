from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import sparse, stats

from sktopics._counts.rows import SparseRows
from sktopics._fit.batch import Batch
from sktopics._fit.networks.layers import SparseLinear, UnitRows, dropout, truncated_normal
from sktopics._fit.networks.likelihood import choose_candidates, cross_entropy
from sktopics._fit.networks.priors import Prior
from sktopics._fit.networks.sinkhorn_targets import (
    append_background_words,
    exact_softmax_target,
    sampled_softmax_target,
)
from tests.planted import blocks

COUNTS = sparse.vstack([blocks(7, length=5)[0], sparse.csr_array((1, 100))], format="csr")
DENSE = torch.tensor(COUNTS.toarray(), dtype=torch.float32)


def seeded(seed=0):
    return torch.Generator().manual_seed(seed)


def batch(seed=0, sparse_gradients=False):
    return Batch(SparseRows.from_csr(COUNTS), None, seeded(seed), sparse_gradients)


def assert_same_with_gradients(ours, expected, inputs):
    torch.testing.assert_close(ours, expected)
    for pair in zip(*(torch.autograd.grad(2 * v, inputs) for v in (ours, expected)), strict=True):
        torch.testing.assert_close(pair[0].to_dense(), pair[1], atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("sparse_gradients", [False, True])
def test_sparse_layer_equals_a_dense_one(sparse_gradients):
    layer, step = SparseLinear(100, 5, seeded()), batch(0, sparse_gradients)
    ours, expected = layer(step.words, step), DENSE @ layer.word_weight + layer.bias
    assert_same_with_gradients(ours.sin().sum(), expected.sin().sum(), list(layer.parameters()))


def decoder():
    shapes = [(8, 3), (100, 3), (100,)]
    return [(0.5 * torch.randn(s, generator=seeded(len(s)))).requires_grad_() for s in shapes]


def test_fused_likelihood_equals_the_formula():
    hidden, table, bias = inputs = decoder()
    expected = -(DENSE * (hidden @ table.T + bias).log_softmax(dim=1)).sum()
    assert_same_with_gradients(
        cross_entropy(*inputs, choose_candidates(batch(), torch.zeros(100), None)), expected, inputs
    )


def test_unit_rows_equal_the_formula():
    words, blank = decoder()[1], torch.zeros(1, 3, requires_grad=True)
    ours, expected = UnitRows.apply(words), torch.nn.functional.normalize(words)
    assert_same_with_gradients(ours.sin().sum(), expected.sin().sum(), [words])
    assert not torch.autograd.grad(UnitRows.apply(blank).sum(), blank)[0].any()


@pytest.mark.parametrize("seed", range(3))
def test_transposing_and_products_equal_scipys(seed):
    matrix = sparse.random_array((30, 20), density=0.1, dtype="f4", random_state=seed).tocsr()
    x, (left, table) = SparseRows.from_csr(matrix), torch.randn(2, 30, 7, generator=seeded(seed))
    for ours, theirs in zip(
        vars(x.transposed(20)).values(),
        vars(SparseRows.from_csr(matrix.T.tocsr())).values(),
        strict=True,
    ):
        assert torch.equal(ours, theirs)
    torch.testing.assert_close(x.products(left, table), (left @ table.T)[x.rows, x.columns])


def test_a_crowded_batch_shares_only_an_unbiased_sample():
    hidden, table, bias = inputs = decoder()
    logits, sums = hidden @ table.T + bias, []
    for seed in range(200):
        among = choose_candidates(batch(seed), bias.detach(), 5)
        weights = torch.zeros(100).index_copy(0, among.words[among.shared], among.log_weights.exp())
        sums.append((torch.where(DENSE > 0, 1, weights) * logits.exp()).sum(dim=1, keepdim=True))
    ours = cross_entropy(hidden, among.take(table), among.take(bias), among)
    assert_same_with_gradients(ours, -(DENSE * (logits - sums[-1].log())).sum(), inputs)
    exact = logits.exp().sum(dim=1, keepdim=True)
    torch.testing.assert_close(torch.stack(sums).mean(dim=0), exact, rtol=0.1, atol=0)


def test_sampled_likelihood_is_right_on_average():
    hidden, table, bias = inputs = decoder()
    exact = cross_entropy(*inputs, choose_candidates(batch(), torch.zeros(100), None))
    losses = []
    for seed in range(300):
        among = choose_candidates(batch(seed), torch.zeros(100), 30)
        assert len(among.words) < 70
        losses.append(cross_entropy(hidden, among.take(table), among.take(bias), among))
    mean = torch.stack(losses).mean()
    # The softmax's denominator is unbiased, so its logarithm is a little low.
    assert 0.99 * exact.item() < mean.item() < exact.item()
    ours, expected = (torch.autograd.grad(value, table)[0] for value in (mean, exact))
    assert (ours - expected).norm() < 0.05 * expected.norm()


def test_dropout_keeps_the_mean():
    kept = dropout(torch.ones(301, 333), 0.3, batch())
    assert (kept == 0).float().mean().item() == pytest.approx(0.3, abs=0.005)
    assert kept.mean().item() == pytest.approx(1, abs=0.01)


def test_truncated_normal():
    draws = truncated_normal((5000,), 0.1, seeded())
    assert stats.kstest(draws, stats.truncnorm(-2, 2, scale=0.1).cdf).pvalue > 1e-3


@pytest.mark.parametrize(("d", "kappa"), [(2, 10), (3, 0.1), (20, 10), (100, 5000)])
def test_vmf_equals_scipys(d, kappa):
    ours = Prior("vmf", d, kappa).sample(4000, seeded()).numpy()
    theirs = stats.vonmises_fisher(np.eye(d)[0], kappa).rvs(4000, random_state=0)
    np.testing.assert_allclose(np.linalg.norm(ours, axis=1), 1, atol=1e-5)
    assert min(stats.ks_2samp(ours[:, i], theirs[:, i]).pvalue for i in (0, 1)) > 1e-3


def test_mixture_has_a_bump_at_both_ends_of_each_axis():
    points = Prior("mixture", 3, 200).sample(6000, seeded())
    nearness, poles = torch.cat([points, -points], dim=1).max(dim=1)
    assert nearness.min() > 0.9 and stats.chisquare(poles.bincount()).pvalue > 1e-3


@pytest.mark.parametrize("alpha", [0.1, 3])
def test_dirichlet_has_beta_marginals(alpha):
    points = Prior("dirichlet", 5, alpha).sample(4000, seeded())
    assert stats.kstest(points[:, 0], stats.beta(alpha, 4 * alpha).cdf).pvalue > 1e-3


def test_sampled_softmax_target_averages_to_the_exact_one():
    x, total = batch().words, torch.zeros(8, 100)
    for seed in range(400):
        target = sampled_softmax_target(append_background_words(x, 40, 100, seeded(seed)), 40, 100)
        total.index_put_((target.rows, target.columns), target.values, accumulate=True)
    torch.testing.assert_close(exact_softmax_target(x, 100), DENSE.softmax(dim=1))
    torch.testing.assert_close(total / 400, DENSE.softmax(dim=1), atol=4e-3, rtol=0)


def test_an_empty_batch_has_no_loss(make):
    network = make().fit(blocks()[0]).net_.module_
    assert network(replace(batch(), words=SparseRows.from_csr(COUNTS[7:]))) == 0
