import numpy as np
import ot
import pytest
import torch

from sktopics._counts.rows import SparseRows
from sktopics.transport import sinkhorn_cost, sinkhorn_objective
from sktopics.transport._plans import solve

layouts = pytest.mark.parametrize("layout", [torch.Tensor.to_dense, torch.Tensor.to_sparse_coo])


def case(seed, n=4, k=3, v=9, dtype=torch.float64):
    rng = np.random.default_rng(seed)
    b = rng.random((n, v)) * (rng.random((n, v)) < 0.5)
    b[:, 0] += 0.1
    parts = rng.dirichlet(np.ones(k), n), b / b.sum(1, keepdims=True), 2 * rng.random((k, v))
    return [torch.tensor(part, dtype=dtype) for part in parts]


@layouts
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("alpha", [1, 20, 60])
def test_values_equal_pot(layout, dtype, alpha):
    a, b, cost = case(alpha, dtype=dtype)
    settings = {"alpha": alpha, "tol": 1e-6, "max_iter": 5000}
    costs = sinkhorn_cost(a, layout(b), cost, **settings)
    objectives = sinkhorn_objective(a, layout(b), cost, **settings)
    assert costs.dtype == objectives.dtype == dtype
    a, b, cost = (t.numpy() for t in case(alpha))
    for i, used in enumerate(b > 0):
        plan = ot.sinkhorn(a[i], b[i, used], cost[:, used], 1 / alpha, numItermax=50_000)
        expected = (plan * cost[:, used]).sum()
        assert costs[i] == pytest.approx(expected, abs=1e-4)
        entropy = -(plan * np.log(plan)).sum()
        assert objectives[i] == pytest.approx(expected - entropy / alpha, abs=1e-4)


@layouts
def test_large_alpha_approaches_the_linear_program(layout):
    a, b, cost = case(0, dtype=torch.float32)
    values = sinkhorn_cost(a, layout(b), cost, alpha=1000, tol=1e-4)
    expected = [ot.emd2(p, q, cost) for p, q in zip(a, b, strict=True)]
    np.testing.assert_allclose(values, expected, atol=2e-3)


@layouts
@pytest.mark.parametrize("alpha", [20, 100, 1000])
def test_opposite_corners_cost_two(layout, alpha):
    a, b = torch.eye(2)[:, None]
    cost = (2 - 2 * torch.eye(2)).requires_grad_()
    assert sinkhorn_cost(a, layout(b), cost, alpha=alpha).item() == pytest.approx(2, abs=1e-4)
    value = sinkhorn_objective(a.requires_grad_(), layout(b), cost, alpha=alpha)
    assert value.item() == pytest.approx(2, abs=1e-4)
    assert all(g.isfinite().all() for g in torch.autograd.grad(value, (a, cost)))


@layouts
def test_gradients_equal_finite_differences(layout):
    a, b, cost = case(1, n=3)

    def objective(logits, cost):
        return sinkhorn_objective(logits.softmax(1), layout(b), cost, alpha=5, tol=1e-12)

    assert torch.autograd.gradcheck(objective, (a.log().requires_grad_(), cost.requires_grad_()))


@pytest.mark.parametrize("max_iter", [1, 3, 1000])
def test_all_solvers_agree(max_iter):
    a, b, cost = case(2, n=300, k=20, v=80)
    rows, columns = b.nonzero().T.contiguous()
    sparse = SparseRows.from_entries(len(b), rows, columns, b[rows, columns])
    compiled, *others = (
        solve(a, target, cost.T, 20, max_iter, 0.005, cost_range=2, compiled=fast)
        for target, fast in [(sparse, True), (sparse, False), (b, False)]
    )
    for other in others:
        torch.testing.assert_close(other.costs(), compiled.costs())
        torch.testing.assert_close(other.word_term(), compiled.word_term())
        torch.testing.assert_close(other.weighted_sum(a[:, 0]), compiled.weighted_sum(a[:, 0]))


@layouts
def test_each_row_stops_on_its_own(layout):
    a, b, cost = case(3, n=6)
    alone = [sinkhorn_cost(p, layout(q), cost) for p, q in zip(a, b, strict=True)]
    torch.testing.assert_close(sinkhorn_cost(a, layout(b), cost), torch.stack(alone))


@layouts
def test_unchecked_input_and_a_given_range_change_nothing(layout):
    a, b, cost = case(4)
    unchecked = sinkhorn_objective(a, layout(b), cost, cost_range=2, check_input=False)
    assert torch.equal(unchecked, sinkhorn_objective(a, layout(b), cost))


def test_unchecked_input_is_never_read_by_the_host():
    """The meta device raises on any attempt to read a value."""
    a, b, cost = (tensor.to("meta") for tensor in case(0))
    settings = {"max_iter": 20, "cost_range": 2, "check_input": False}
    sinkhorn_objective(a, b, cost.requires_grad_(), **settings).sum().backward()
    assert cost.grad.is_meta


def test_bad_input_is_named():
    a, b, cost = case(0)
    with pytest.raises(ValueError, match="shapes"):
        sinkhorn_cost(a, b, cost.T)
    with pytest.raises(ValueError, match="row of b"):
        sinkhorn_cost(a, 2 * b, cost)
    with pytest.raises(ValueError, match="alpha"):
        sinkhorn_cost(a, b, cost, alpha=0)
    with pytest.raises(ValueError, match="cost_range"):
        sinkhorn_objective(a, b, cost, cost_range=-1)
    with pytest.raises(ValueError, match="detach"):
        sinkhorn_objective(a, b.requires_grad_(), cost)
