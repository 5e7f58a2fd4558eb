"""The multinomial likelihood of sparse counts, over all words or a sample of them."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding

from sktopics._counts.rows import Batch, SparseRows
from sktopics._fit.networks.layers import numbered

_CROWDED = 4  # a batch with this many distinct words for each sampled one does not share them


@dataclass(frozen=True)
class Candidates:
    """The words that a step's softmax runs over."""

    targets: SparseRows  # the batch, with columns that count within the candidates
    words: Tensor | None = None  # None is the whole vocabulary
    log_weights: Tensor | None = None  # how many words each candidate stands for
    sparse_gradients: bool = False
    # If set, a document meets only these candidates beside its own words. `log_weights` is theirs.
    shared: Tensor | None = None

    def take(self, table: Tensor) -> Tensor:
        if self.words is None:
            return table
        if table.ndim == 1:
            return table.gather(0, self.words, sparse_grad=self.sparse_gradients)
        return embedding(self.words, table, sparse=self.sparse_gradients)


def candidates(batch: Batch, log_shares: Tensor, n_sampled: int | None) -> Candidates:
    """The batch's own words, and about `n_sampled` random ones that stand for all the others.

    The softmax's denominator stays unbiased. A GPU takes the whole vocabulary, which costs it
    less than waiting for the host to learn how many distinct words a batch has.
    """
    x, n_words = batch.words, len(log_shares)
    if n_sampled is None or n_words <= 2 * n_sampled or not x.values.is_cpu:
        return Candidates(x)
    used = torch.zeros(n_words, dtype=torch.bool).index_fill_(0, x.columns, True)
    crowded = np.count_nonzero(used.numpy()) > _CROWDED * n_sampled
    if crowded:  # the sample must stand for common words too, so it favours them
        chances = log_shares.softmax(dim=0).mul_(n_sampled).clamp_max_(1)
        draws = torch.rand(n_words, generator=batch.generator, dtype=chances.dtype)
        sample = torch.from_numpy(np.flatnonzero(draws.numpy() < chances.numpy()))
    else:
        sample = torch.randint(n_words, (n_sampled,), generator=batch.generator)
    words, slots = numbered(np.concatenate([x.columns.numpy(), sample.numpy()]), n_words)
    targets = replace(x, columns=slots.index_select(0, x.columns))
    if crowded:
        log_weights = -chances[sample].log()
        return Candidates(targets, words, log_weights, batch.sparse_gradients, slots[sample])
    chance = -math.expm1(n_sampled * math.log1p(-1 / n_words))
    log_weights = (~used[words]).to(x.values.dtype).mul_(-math.log(chance))
    return Candidates(targets, words, log_weights, batch.sparse_gradients)


def cross_entropy(hidden: Tensor, table: Tensor, bias: Tensor, among: Candidates) -> Tensor:
    """Minus the sum of x * log softmax(hidden @ table.T + bias), over a batch's entries x."""
    if among.shared is not None:
        return _OwnAndSharedCrossEntropy.apply(hidden, table, bias, among)
    if among.log_weights is not None:
        bias = bias + among.log_weights
    return _CrossEntropy.apply(hidden, table, bias, among.targets)


class _CrossEntropy(torch.autograd.Function):
    """One documents x words buffer holds the logits, then the softmax, then its gradient."""

    @staticmethod
    def forward(ctx: Any, hidden: Tensor, table: Tensor, bias: Tensor, x: SparseRows) -> Tensor:
        buffer = torch.addmm(bias, hidden, table.T)
        flat, places = buffer.view(-1), x.columns.add(x.rows, alpha=len(table))
        torch.softmax(buffer, dim=1, out=buffer)
        loss = -(x.values * flat.index_select(0, places).clamp_min_(1e-37).log_()).sum()
        totals = x.sum_rows(x.values).clamp_min_(1e-30)
        flat.index_add_(0, places, x.values / totals.index_select(0, x.rows), alpha=-1)
        ctx.save_for_backward(hidden, table, buffer, totals)
        return loss

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        hidden, table, errors, totals = ctx.saved_tensors
        scale = totals * upstream
        return (
            errors @ table * scale[:, None],
            errors.T @ (hidden * scale[:, None]) if ctx.needs_input_grad[1] else None,
            scale @ errors if ctx.needs_input_grad[2] else None,
            None,
        )


class _OwnAndSharedCrossEntropy(torch.autograd.Function):
    """Each document's softmax runs over its own words and the shared sample.

    The cost is entries + documents x sample, however many distinct words the batch has.
    """

    @staticmethod
    def forward(ctx: Any, hidden: Tensor, table: Tensor, bias: Tensor, among: Any) -> Tensor:
        x, shared = among.targets, among.shared
        own = x.products(hidden, table)
        own += bias.index_select(0, x.columns)
        # The last column stands for the document's own words together.
        rows = torch.cat([table.index_select(0, shared), table.new_zeros(1, table.shape[1])])
        shifts = torch.cat([bias[shared] + among.log_weights, bias.new_zeros(1)])
        buffer = torch.addmm(shifts, hidden, rows.T)
        places = torch.full((len(table),), len(shared))
        places.index_copy_(0, shared, torch.arange(len(shared)))
        buffer[x.rows, places.index_select(0, x.columns)] = -torch.inf  # count no word twice
        peak = x.max_rows(own)
        own -= peak.index_select(0, x.rows)
        log_sums = x.sum_rows(own.exp()).clamp_min_(1).log_()
        buffer[:, -1] = peak + log_sums
        torch.softmax(buffer, dim=1, out=buffer)
        own += (buffer[:, -1].clamp_min(1e-37).log() - log_sums).index_select(0, x.rows)
        totals = x.sum_rows(x.values)
        ctx.errors = x.with_values(own.exp() * totals.index_select(0, x.rows) - x.values)
        ctx.save_for_backward(hidden, table, rows, buffer, totals, shared)
        return -(x.values * own).sum()

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        hidden, table, rows, chances, totals, shared = ctx.saved_tensors
        errors, scale = ctx.errors.with_values(ctx.errors.values * upstream), totals * upstream
        for_table = errors.transposed(len(table)) @ hidden.detach()
        for_table.index_add_(0, shared, (chances.T @ (hidden * scale[:, None]))[:-1])
        for_bias = table.new_zeros(len(table)).index_copy_(0, shared, (scale @ chances)[:-1])
        for_bias.index_add_(0, errors.columns, errors.values)
        return chances @ rows * scale[:, None] + errors @ table.detach(), for_table, for_bias, None
