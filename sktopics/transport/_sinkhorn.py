"""Compute the entropic transport objective, which can be trained on, and its plan's cost."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from sktopics._base.checks import COUNT, NONE, POSITIVE, WEIGHT
from sktopics._base.torch_modes import without_autocast
from sktopics._counts.rows import SparseRows
from sktopics.transport._plans import DensePlan, SparsePlan, solve

# How far the sum of a distribution may be from 1.
_SUM_TOLERANCE = 1e-3


@without_autocast()
def sinkhorn_objective(
    a: Tensor,
    b: Tensor | SparseRows,
    cost: Tensor,
    *,
    alpha: float = 20.0,
    max_iter: int = 1000,
    tol: float = 0.005,
    cost_range: float | None = None,
    check_input: bool = True,
) -> Tensor:
    r"""Entropic transport objective between each row of `a` and the same row of `b`.

    .. math:: \min_P \langle P, M \rangle + \frac{1}{\alpha} \sum_{kv} P_{kv} \log P_{kv}
        \quad \text{where} \quad P 1 = a, \; P^\top 1 = b

    The rounds are not unrolled. At the solution :math:`P = \mathrm{diag}(u) e^{-\alpha M}
    \mathrm{diag}(v)`, the gradient is :math:`P` for the cost and the centred
    :math:`\log(u) / \alpha` for `a`. `b` is data, and has no gradient.

    Parameters
    ----------
    a : Tensor of shape (n, K) or (K,)
        Distributions over topics, in float32 or float64. Each row sums to 1.
    b : Tensor of shape (n, V) or (V,)
        Distributions over words. Each row sums to 1. With a sparse tensor (COO or CSR), a
        round costs only each row's own words.
    cost : Tensor of shape (K, V)
        The cost :math:`M`, shared by all rows.
    alpha : float, default=20.0
        Inverse of the entropic regularisation. Large values are solved in logarithms.
    max_iter : int, default=1000
        Largest number of rounds.
    tol : float, default=0.005
        A row stops when the L1 error of its marginals is below this.
    cost_range : float, optional
        An upper bound on ``cost.max() - cost.min()``, such as 2 for one minus a cosine. It decides
        which arithmetic is safe. By default it is measured.
    check_input : bool, default=True
        False skips all checks of the arguments, for a training loop whose input is known to be
        sound.

    Returns
    -------
    Tensor of shape (n,), or a scalar for one-dimensional input

    See Also
    --------
    sinkhorn_cost : The cost of the same plan, without the entropy.

    Notes
    -----
    Checking the input and measuring the costs make the host wait for a GPU. With
    ``check_input=False``, a `cost_range`, a dense `b`, `max_iter` up to 20 and
    ``alpha * cost_range`` up to 500, it never waits.
    """
    if check_input:
        _check_arguments(a, b, cost, alpha, max_iter, tol)
        (WEIGHT | NONE).check(cost_range, "cost_range")
    rows = _as_rows(b)
    if check_input:
        _check_distributions(rows, "b")
    plan = _solve_plans(a, rows, cost, alpha, max_iter, tol, cost_range)
    objectives = _EntropicObjective.apply(torch.atleast_2d(a), cost.T, plan, alpha)
    return objectives.reshape(a.shape[:-1])


@without_autocast()
def sinkhorn_cost(
    a: Tensor,
    b: Tensor,
    cost: Tensor,
    *,
    alpha: float = 20.0,
    max_iter: int = 1000,
    tol: float = 0.005,
) -> Tensor:
    r"""Cost :math:`\langle P, M \rangle` of the entropic plan: the Sinkhorn distance.

    The arguments mean what they do in :func:`sinkhorn_objective`. The result carries no gradient.

    Returns
    -------
    Tensor of shape (n,), or a scalar for one-dimensional input

    Examples
    --------
    >>> import torch
    >>> here, there = torch.eye(2)
    >>> sinkhorn_cost(here, there, 2 - 2 * torch.eye(2), alpha=1000)
    tensor(2.)
    """
    _check_arguments(a, b, cost, alpha, max_iter, tol)
    rows = _as_rows(b)
    _check_distributions(rows, "b")
    plan = _solve_plans(a, rows, cost, alpha, max_iter, tol, cost_range=None)
    return plan.costs().to(a.dtype).reshape(a.shape[:-1])


class _EntropicObjective(torch.autograd.Function):
    """Read the objective's value and gradients off a solved plan. `cost` is words x topics.

    At the solution, the objective is ``(a @ log(u) + b @ log(v)) / alpha``.
    """

    @staticmethod
    def forward(
        ctx: Any, a: Tensor, cost: Tensor, plan: SparsePlan | DensePlan, alpha: float
    ) -> Tensor:
        ctx.plan = plan
        ctx.alpha = alpha
        topic_term = (a * plan.log_u).sum(dim=1)
        return ((topic_term + plan.word_term()) / alpha).to(a.dtype)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        log_u = ctx.plan.log_u
        for_a = (log_u - log_u.mean(dim=1, keepdim=True)) * (upstream[:, None] / ctx.alpha)
        for_cost = ctx.plan.weighted_sum(upstream) if ctx.needs_input_grad[1] else None
        return for_a, for_cost, None, None


def _solve_plans(
    a: Tensor,
    b: Tensor | SparseRows,
    cost: Tensor,
    alpha: float,
    max_iter: int,
    tol: float,
    cost_range: float | None,
) -> SparsePlan | DensePlan:
    """Return the plans for the public functions' arguments, outside of autograd."""
    a = torch.atleast_2d(a.detach())
    cost = cost.detach()
    if cost_range is None:
        cost_range = float(cost.max() - cost.min())
    return solve(a, b, cost.T, alpha, max_iter, tol, cost_range=cost_range, compiled=a.is_cpu)


def _as_rows(b: Tensor | SparseRows) -> Tensor | SparseRows:
    """Return a sparse matrix as `SparseRows`, and any other tensor as a dense matrix.

    Converting a sparse tensor makes the host wait for a GPU, so NSTM's network passes `SparseRows`.
    """
    if isinstance(b, SparseRows):
        return b
    b = b.detach()
    if b.layout == torch.strided or b.ndim == 1:
        return torch.atleast_2d(b.to_dense())
    coo = b.to_sparse_coo().coalesce()
    rows, columns = coo.indices()
    return SparseRows.from_entries(len(coo), rows, columns, coo.values())


def _check_arguments(a: Any, b: Any, cost: Any, alpha: float, max_iter: int, tol: float) -> None:
    """Raise an error that says what to change, unless all but the values in `b` are sound."""
    are_tensors = all(isinstance(tensor, Tensor) for tensor in (a, b, cost))
    if not are_tensors or a.dtype not in (torch.float32, torch.float64):
        raise TypeError("a, b and cost must be float tensors. Convert with torch.as_tensor.")
    rows_match = a.ndim in (1, 2) and a.shape[:-1] == b.shape[:-1]
    if not rows_match or cost.shape != (a.shape[-1], b.shape[-1]):
        shapes = ", ".join(str(tuple(tensor.shape)) for tensor in (a, b, cost))
        raise ValueError(f"a, b and cost must have shapes (n, K), (n, V) and (K, V), got {shapes}.")
    POSITIVE.check(alpha, "alpha")
    COUNT.check(max_iter, "max_iter")
    WEIGHT.check(tol, "tol")
    if b.requires_grad:
        raise ValueError("No gradient is computed for b. Pass b.detach().")
    if not cost.isfinite().all():
        raise ValueError("cost holds NaN or infinity. Use a large finite cost instead.")
    _check_distributions(_as_rows(a), "a")


def _check_distributions(rows: Tensor | SparseRows, name: str) -> None:
    """Raise an error unless each row is non-negative and sums to 1."""
    if isinstance(rows, SparseRows):
        masses = rows.values
        sums = rows.sum_rows(masses)
    else:
        masses = rows
        sums = rows.sum(dim=1)
    if not ((masses >= 0).all() and ((sums - 1).abs() < _SUM_TOLERANCE).all()):
        raise ValueError(
            f"Each row of {name} must be non-negative and sum to 1. Divide it by its sum."
        )
