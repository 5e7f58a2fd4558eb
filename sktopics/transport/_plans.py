"""Solve a batch of entropic transport problems that share one cost matrix.

Costs are held as words x topics here, so that a word's costs lie side by side. Every solver
starts from u = a, fits the words' marginal exactly, and stops a document on its own once the
L1 error of its topics' marginal is under `tol`. A GPU looks at that only every twenty rounds.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor

from sktopics._counts.rows import SparseRows
from sktopics.transport._sinkhorn_kernels import scalings

MIN_MASS = 1e-12
# The largest alpha x (range of the costs) at which the scalings stay inside each type's range.
_FLOAT32_LIMIT, _FLOAT64_LIMIT = 50, 500
_ROUNDS_PER_CHECK = 20  # asking whether all have converged makes the host wait for a GPU


@dataclass
class SparsePlan:
    """The plans exp(log_u + log_v - alpha * cost), over each document's own words."""

    b: SparseRows
    cost: Tensor
    alpha: float
    log_u: Tensor
    log_v: Tensor
    factors: tuple[Tensor, Tensor, Tensor] | None = None  # u, v and gibbs, unless solved in logs

    def _entries(self) -> Tensor:
        logs = self.log_u.index_select(0, self.b.rows).add_(self.log_v[:, None])
        return logs.sub_(self.cost.index_select(0, self.b.columns), alpha=self.alpha).exp_()

    def word_term(self) -> Tensor:
        return self.b.sum_rows(self.b.values * self.log_v)

    def costs(self) -> Tensor:
        return self.b.sum_rows((self._entries() * self.cost[self.b.columns]).sum(dim=1))

    def pooled(self, weights: Tensor) -> Tensor:
        """The weighted sum of all documents' plans."""
        if self.factors is not None:
            u, v, gibbs = self.factors
            return (self.b.with_values(v).transposed(len(gibbs)) @ (u * weights[:, None])).mul_(
                gibbs
            )
        entries = self._entries().mul_(weights[self.b.rows, None])
        return torch.zeros_like(self.cost).index_add_(0, self.b.columns, entries)


@dataclass
class DensePlan:
    """The plans u * gibbs * v, over the whole vocabulary. The methods match `SparsePlan`'s."""

    b: Tensor
    cost: Tensor
    gibbs: Tensor
    log_shift: Tensor
    u: Tensor
    v: Tensor

    @property
    def log_u(self) -> Tensor:
        return self.u.log()

    def word_term(self) -> Tensor:
        return torch.xlogy(self.b, self.v).sum(dim=1) + self.b @ self.log_shift

    def costs(self) -> Tensor:
        return (self.v @ (self.gibbs * self.cost) * self.u).sum(dim=1)

    def pooled(self, weights: Tensor) -> Tensor:
        return self.v.T @ (self.u * weights[:, None]) * self.gibbs


def solve(
    a: Tensor,
    b: Tensor | SparseRows,
    cost: Tensor,
    alpha: float,
    max_iter: int,
    tol: float,
    *,
    span: float,
    compiled: bool,
) -> SparsePlan | DensePlan:
    """Solve with the cheapest arithmetic that is safe for costs whose range is `span`."""
    wide = alpha * span > _FLOAT32_LIMIT
    dtype = torch.float64 if wide and a.device.type != "mps" else a.dtype
    a, cost = a.to(dtype).clamp_min(MIN_MASS).contiguous(), cost.to(dtype).contiguous()
    b = b.to(dtype) if isinstance(b, Tensor) else b.with_values(b.values.to(dtype))
    if alpha * span > (_FLOAT64_LIMIT if dtype == torch.float64 else _FLOAT32_LIMIT):
        if isinstance(b, Tensor):
            rows, columns = b.nonzero().T.contiguous()
            b = SparseRows.from_entries(len(b), rows, columns, b[rows, columns])
        return _solve_in_logs(a, b, cost, alpha, max_iter, tol, span)

    log_shift = alpha * cost.amin(dim=1)
    gibbs = torch.sub(log_shift[:, None], cost, alpha=alpha).exp_()
    if isinstance(b, Tensor):
        u, v = _iterate(a, a, partial(_dense_round, b, gibbs), max_iter, tol, in_logs=False)
        return DensePlan(b, cost, gibbs, log_shift, u, v)
    if compiled:
        arrays = [t.contiguous().numpy() for t in (a, b.offsets, b.columns, b.values, gibbs)]
        solved = scalings(*arrays, max_iter, float(tol), torch.get_num_threads())  # type: ignore[call-arg,arg-type]
        u, v = map(torch.from_numpy, solved)
    else:
        one_round = partial(_sparse_round, b, gibbs, gibbs[b.columns])
        u, v = _iterate(a, a, one_round, max_iter, tol, in_logs=False)
    log_v = v.clamp_min(torch.finfo(dtype).tiny).log_() + log_shift[b.columns]
    return SparsePlan(b, cost, alpha, u.log(), log_v, (u, v, gibbs))


def _solve_in_logs(
    a: Tensor, b: SparseRows, cost: Tensor, alpha: float, max_iter: int, tol: float, span: float
) -> SparsePlan:
    # From a cold start a large alpha needs very many rounds, so approach it by doubling.
    stages = [alpha]
    while stages[0] * span > _FLOAT32_LIMIT:
        stages.insert(0, stages[0] / 2)
    log_a = log_u = a.log()
    for stage in stages:
        one_round = partial(_log_round, b, -stage * cost[b.columns])
        start = log_a + 2 * (log_u - log_a)
        log_u, log_v = _iterate(a, start, one_round, max_iter, tol, in_logs=True)
    return SparsePlan(b, cost, alpha, log_u, log_v)


def _iterate(
    a: Tensor,
    u: Tensor,
    one_round: Callable[[Tensor], tuple[Tensor, Tensor]],
    max_iter: int,
    tol: float,
    *,
    in_logs: bool,
) -> tuple[Tensor, Tensor]:
    """Alternate the two updates. `one_round(u)` gives v and the mass that each topic reaches."""
    every = 1 if a.device.type == "cpu" else _ROUNDS_PER_CHECK
    for done in range(1, max_iter + 1):
        v, reach = one_round(u)
        if done == max_iter:
            break
        following = a.log() - reach if in_logs else a / reach
        if done % every == 0:
            marginal = (u + reach).exp() if in_logs else u * reach
            error = (marginal - a).abs().sum(dim=1, keepdim=True)
            moving = (error >= tol) & (marginal.sum(dim=1, keepdim=True) > 0)
            if not moving.any():
                break
            following = torch.where(moving, following, u)
        u = following
    return u.nan_to_num(nan=torch.nan, posinf=1), v  # an empty document reaches nothing


def _dense_round(b: Tensor, gibbs: Tensor, u: Tensor) -> tuple[Tensor, Tensor]:
    v = u @ gibbs.T
    torch.div(b, v, out=v)
    return v, v @ gibbs


def _sparse_round(
    b: SparseRows, gibbs: Tensor, by_entry: Tensor, u: Tensor
) -> tuple[Tensor, Tensor]:
    v = b.values / u.index_select(0, b.rows).mul_(by_entry).sum(dim=1)
    return v, b.with_values(v) @ gibbs


def _log_round(b: SparseRows, log_gibbs: Tensor, log_u: Tensor) -> tuple[Tensor, Tensor]:
    log_b = b.values.clamp_min(torch.finfo(log_u.dtype).tiny).log()
    log_v = log_b - (log_gibbs + log_u[b.rows]).logsumexp(dim=1)
    terms = log_gibbs + log_v[:, None]
    peak = b.max_rows(terms)
    return log_v, peak + b.sum_rows((terms - peak[b.rows]).exp()).log()
