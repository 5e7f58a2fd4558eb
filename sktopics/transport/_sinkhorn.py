"""The entropic transport objective, which is trained on, and its plan's cost."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from sktopics._base.torch_modes import without_autocast
from sktopics._counts.rows import SparseRows
from sktopics.transport._plans import DensePlan, SparsePlan, solve


@without_autocast()
def sinkhorn_objective(
    a: Tensor,
    b: Tensor,
    cost: Tensor,
    *,
    alpha: float = 20.0,
    max_iter: int = 1000,
    tol: float = 0.005,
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

    Returns
    -------
    Tensor of shape (n,), or a scalar for one-dimensional input

    See Also
    --------
    sinkhorn_cost : The cost of the same plan, without the entropy.
    """
    plan = _checked_plan(a, b, cost, alpha, max_iter, tol)
    return EntropicObjective.apply(torch.atleast_2d(a), cost.T, plan, alpha).reshape(a.shape[:-1])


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

    The arguments are those of :func:`sinkhorn_objective`. The result carries no gradient.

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
    return _checked_plan(a, b, cost, alpha, max_iter, tol).costs().to(a.dtype).reshape(a.shape[:-1])


class EntropicObjective(torch.autograd.Function):
    """The objective's value and gradients, read off a solved plan. `cost` is words x topics."""

    @staticmethod
    def forward(
        ctx: Any, a: Tensor, cost: Tensor, plan: SparsePlan | DensePlan, alpha: float
    ) -> Tensor:
        ctx.plan, ctx.alpha = plan, alpha
        return (((a * plan.log_u).sum(dim=1) + plan.word_term()) / alpha).to(a.dtype)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        log_u = ctx.plan.log_u
        for_a = (log_u - log_u.mean(dim=1, keepdim=True)) * (upstream[:, None] / ctx.alpha)
        for_cost = ctx.plan.pooled(upstream) if ctx.needs_input_grad[1] else None
        return for_a, for_cost, None, None


@torch.no_grad()
def _checked_plan(
    a: Tensor, b: Tensor, cost: Tensor, alpha: float, max_iter: int, tol: float
) -> SparsePlan | DensePlan:
    if not all(isinstance(t, Tensor) for t in (a, b, cost)) or a.dtype not in (
        torch.float32,
        torch.float64,
    ):
        raise TypeError("a, b and cost must be float tensors. Convert with torch.as_tensor.")
    if (
        a.ndim not in (1, 2)
        or a.shape[:-1] != b.shape[:-1]
        or cost.shape != (a.shape[-1], b.shape[-1])
    ):
        shapes = ", ".join(str(tuple(t.shape)) for t in (a, b, cost))
        raise ValueError(f"a, b and cost must have shapes (n, K), (n, V) and (K, V), got {shapes}.")
    if not (0 < alpha < float("inf") and max_iter >= 1 and tol >= 0):
        raise ValueError(
            f"Use a finite alpha > 0, max_iter >= 1 and tol >= 0, got {alpha}, {max_iter}, {tol}."
        )
    if b.requires_grad:
        raise ValueError("No gradient is computed for b. Pass b.detach().")
    if not cost.isfinite().all():
        raise ValueError("cost holds NaN or infinity. Use a large finite cost instead.")

    a = torch.atleast_2d(a.detach())
    target: Tensor | SparseRows
    if b.layout == torch.strided or b.ndim == 1:
        target = masses = torch.atleast_2d(b.to_dense())
        totals = masses.sum(dim=1)
    else:
        b = b.to_sparse_coo().coalesce()
        rows, columns = b.indices()
        masses = b.values()
        target = SparseRows.from_entries(len(a), rows, columns, masses)
        totals = target.sum_rows(masses)
    for name, entries, sums in (("a", a, a.sum(dim=1)), ("b", masses, totals)):
        if not ((entries >= 0).all() and ((sums - 1).abs() < 1e-3).all()):
            raise ValueError(
                f"Each row of {name} must be non-negative and sum to 1. Divide it by its sum."
            )
    span = float(cost.max() - cost.min())
    on_cpu = a.device.type == "cpu"
    return solve(a, target, cost.detach().T, alpha, max_iter, tol, span=span, compiled=on_cpu)
