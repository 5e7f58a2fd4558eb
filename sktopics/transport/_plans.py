"""Solve a batch of entropic transport problems that share one cost matrix.

Each document carries its distribution `a` over topics to its distribution `b` over words. The
optimal plan is ``u[k] * gibbs[w, k] * v[w]``, with ``gibbs = exp(-alpha * cost)``. Sinkhorn's
rounds find the scalings by alternating ``v = b / (gibbs @ u)`` and ``u = a / (v @ gibbs)``.

Costs are held as words x topics here, so that a word's costs lie side by side. Every solver starts
from u = a, fits the words' marginal exactly, and stops a document on its own once the L1 error of
its topics' marginal is under `tol`. A GPU looks at that only every twenty rounds.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from sktopics._counts.rows import SparseRows
from sktopics.transport._sinkhorn_kernels import compiled_scalings

# A topic has at least this mass, so that the logarithm of its scaling is finite.
_MIN_MASS = 1e-12

# The largest alpha x (range of the costs) at which the scalings stay inside each type's range.
_FLOAT32_LIMIT = 50
_FLOAT64_LIMIT = 500

# Asking whether all documents have converged makes the host wait for a GPU.
_ROUNDS_PER_CHECK_ON_GPU = 20


class Factors(NamedTuple):
    """The factors of sparse plans that were not solved in logarithms."""

    u: Tensor  # documents x topics
    v: Tensor  # one for each entry of b
    gibbs: Tensor  # words x topics


@dataclass
class SparsePlan:
    """The plans ``exp(log_u + log_v - alpha * cost)``, over each document's own words."""

    b: SparseRows
    cost: Tensor
    alpha: float
    log_u: Tensor  # documents x topics
    log_v: Tensor  # one for each entry of b
    factors: Factors | None = None

    def word_term(self) -> Tensor:
        """Return each document's sum of ``b * log_v``, the words' part of the dual objective."""
        return self.b.sum_rows(self.b.values * self.log_v)

    def costs(self) -> Tensor:
        """Return each document's sum of its plan times the cost."""
        return self.b.sum_rows((self._entries() * self.cost[self.b.columns]).sum(dim=1))

    def weighted_sum(self, weights: Tensor) -> Tensor:
        """Return the sum of all documents' plans times their `weights`, as words x topics."""
        if self.factors is not None:
            u, v, gibbs = self.factors
            v_by_word = self.b.with_values(v).transposed(len(gibbs))
            return (v_by_word @ (u * weights[:, None])).mul_(gibbs)
        entries = self._entries().mul_(weights[self.b.rows, None])
        return torch.zeros_like(self.cost).index_add_(0, self.b.columns, entries)

    def _entries(self) -> Tensor:
        """Return the mass that each entry of b receives from each topic."""
        logs = self.log_u.index_select(0, self.b.rows).add_(self.log_v[:, None])
        return logs.sub_(self.cost.index_select(0, self.b.columns), alpha=self.alpha).exp_()


@dataclass
class DensePlan:
    """The plans ``u * gibbs * v``, over the whole vocabulary."""

    b: Tensor
    cost: Tensor
    gibbs: Tensor  # exp(log_shift - alpha * cost)
    log_shift: Tensor  # for each word, what makes its largest entry of `gibbs` 1
    u: Tensor  # documents x topics
    v: Tensor  # documents x words

    @property
    def log_u(self) -> Tensor:
        return self.u.log()

    def word_term(self) -> Tensor:
        """Return each document's sum of ``b * log(v)``, for the v of the unshifted kernel."""
        return torch.xlogy(self.b, self.v).sum(dim=1) + self.b @ self.log_shift

    def costs(self) -> Tensor:
        """Return each document's sum of its plan times the cost."""
        return (self.v @ (self.gibbs * self.cost) * self.u).sum(dim=1)

    def weighted_sum(self, weights: Tensor) -> Tensor:
        """Return the sum of all documents' plans times their `weights`, as words x topics."""
        return self.v.T @ (self.u * weights[:, None]) * self.gibbs


def solve(
    a: Tensor,
    b: Tensor | SparseRows,
    cost: Tensor,
    alpha: float,
    max_iter: int,
    tol: float,
    *,
    cost_range: float,
    compiled: bool,
) -> SparsePlan | DensePlan:
    """Return the plans, found with the cheapest arithmetic that is safe for this range of costs.

    That is float32, then float64, then logarithms. `compiled` selects the CPU's kernel for a
    sparse `b`.
    """
    exponent_range = alpha * cost_range
    has_float64 = a.device.type != "mps"
    dtype = torch.float64 if exponent_range > _FLOAT32_LIMIT and has_float64 else a.dtype
    a = a.to(dtype).clamp_min(_MIN_MASS).contiguous()
    b = b.to(dtype) if isinstance(b, Tensor) else b.with_values(b.values.to(dtype))
    cost = cost.to(dtype).contiguous()

    limit = _FLOAT64_LIMIT if dtype == torch.float64 else _FLOAT32_LIMIT
    if exponent_range > limit:
        return _solve_in_logs(a, _as_sparse(b), cost, alpha, max_iter, tol, cost_range)

    log_shift = alpha * cost.amin(dim=1)
    gibbs = torch.sub(log_shift[:, None], cost, alpha=alpha).exp_()
    if isinstance(b, Tensor):
        u, v = _iterate(a, a, partial(_dense_round, b, gibbs), max_iter, tol, in_logs=False)
        return DensePlan(b, cost, gibbs, log_shift, u, v)
    if compiled:
        u, v = compiled_scalings(a, b, gibbs, max_iter, tol)
    else:
        one_round = partial(_sparse_round, b, gibbs, gibbs[b.columns])
        u, v = _iterate(a, a, one_round, max_iter, tol, in_logs=False)
    log_v = v.clamp_min(torch.finfo(dtype).tiny).log_() + log_shift[b.columns]
    return SparsePlan(b, cost, alpha, u.log(), log_v, Factors(u, v, gibbs))


def _as_sparse(b: Tensor | SparseRows) -> SparseRows:
    if isinstance(b, SparseRows):
        return b
    rows, columns = b.nonzero().T.contiguous()
    return SparseRows.from_entries(len(b), rows, columns, b[rows, columns])


def _solve_in_logs(
    a: Tensor,
    b: SparseRows,
    cost: Tensor,
    alpha: float,
    max_iter: int,
    tol: float,
    cost_range: float,
) -> SparsePlan:
    """Return the plans for a large alpha, which is approached by doubling.

    From a cold start it would need very many rounds. ``log(u / a)`` is about proportional to alpha,
    so each stage starts from twice the last one's.
    """
    stage_alphas = [alpha]
    while stage_alphas[0] * cost_range > _FLOAT32_LIMIT:
        stage_alphas.insert(0, stage_alphas[0] / 2)
    log_a = a.log()
    log_u = log_a
    for stage_alpha in stage_alphas:
        one_round = partial(_log_round, b, -stage_alpha * cost[b.columns])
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
    """Return the scalings u and v after Sinkhorn's rounds from this `u`.

    ``one_round(u)`` returns v and ``v @ gibbs``. With `in_logs`, all of these are logarithms.
    """
    rounds_per_check = 1 if a.is_cpu else _ROUNDS_PER_CHECK_ON_GPU
    for n_rounds in range(1, max_iter + 1):
        v, v_gibbs = one_round(u)
        if n_rounds == max_iter:
            break
        next_u = a.log() - v_gibbs if in_logs else a / v_gibbs
        if n_rounds % rounds_per_check == 0:
            marginal = (u + v_gibbs).exp() if in_logs else u * v_gibbs
            error = (marginal - a).abs().sum(dim=1, keepdim=True)
            has_words = marginal.sum(dim=1, keepdim=True) > 0
            goes_on = (error >= tol) & has_words
            if not goes_on.any():
                break
            next_u = torch.where(goes_on, next_u, u)
        u = next_u
    # An empty document's `v @ gibbs` is zero, so its u may have become infinite.
    return u.nan_to_num(nan=torch.nan, posinf=1), v


def _dense_round(b: Tensor, gibbs: Tensor, u: Tensor) -> tuple[Tensor, Tensor]:
    """Return ``v = b / (gibbs @ u)`` and ``v @ gibbs``, over the whole vocabulary."""
    v = u @ gibbs.T
    torch.div(b, v, out=v)
    return v, v @ gibbs


def _sparse_round(
    b: SparseRows, gibbs: Tensor, gibbs_by_entry: Tensor, u: Tensor
) -> tuple[Tensor, Tensor]:
    """Return ``v = b / (gibbs @ u)`` at the entries of `b`, and ``v @ gibbs``."""
    v = b.values / u.index_select(0, b.rows).mul_(gibbs_by_entry).sum(dim=1)
    return v, b.with_values(v) @ gibbs


def _log_round(b: SparseRows, log_gibbs_by_entry: Tensor, log_u: Tensor) -> tuple[Tensor, Tensor]:
    """Return the logarithms of ``v = b / (gibbs @ u)`` at the entries of `b`, and ``v @ gibbs``."""
    log_b = b.values.clamp_min(torch.finfo(log_u.dtype).tiny).log()
    log_v = log_b - (log_gibbs_by_entry + log_u[b.rows]).logsumexp(dim=1)
    terms = log_gibbs_by_entry + log_v[:, None]
    peaks = b.max_rows(terms)
    return log_v, peaks + b.sum_rows((terms - peaks[b.rows]).exp()).log()
