"""The multinomial likelihood of sparse counts, over all words or a sample of them."""

import math
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from sktopics._nn.layers import TakeRows
from sktopics._rows import Batch, SparseRows


@dataclass(frozen=True)
class Candidates:
    """The words that a step's softmax runs over."""

    targets: SparseRows  # the batch, with columns that count within the candidates
    words: Tensor | None = None  # None is the whole vocabulary
    log_weights: Tensor | None = None  # how many words each candidate stands for
    sparse_gradients: bool = False

    def take(self, table: Tensor) -> Tensor:
        if self.words is None:
            return table
        return TakeRows.apply(table, self.words, self.sparse_gradients)


def candidates(batch: Batch, n_words: int, n_sampled: int | None) -> Candidates:
    """The batch's own words, and about `n_sampled` random ones that stand for all the others.

    The softmax's denominator stays unbiased. A GPU takes the whole vocabulary, which costs it
    less than waiting for the host to learn how many distinct words a batch has.
    """
    x = batch.words
    if n_sampled is None or n_words <= 2 * n_sampled or x.values.device.type != "cpu":
        return Candidates(x)
    weights = x.values.new_full((n_words,), -1.0)
    chance = -math.expm1(n_sampled * math.log1p(-1 / n_words))
    sample = torch.randint(n_words, (n_sampled,), generator=batch.generator)
    weights.index_fill_(0, sample, -math.log(chance)).index_fill_(0, x.columns, 0.0)
    words = torch.from_numpy((weights.numpy() >= 0).nonzero()[0])
    slots = words.new_empty(n_words).index_copy_(0, words, torch.arange(len(words)))
    targets = replace(x, columns=slots.index_select(0, x.columns))
    return Candidates(targets, words, weights.index_select(0, words), batch.sparse_gradients)


def cross_entropy(hidden: Tensor, table: Tensor, bias: Tensor, among: Candidates) -> Tensor:
    """Minus the sum of x * log softmax(hidden @ table.T + bias), over a batch's entries x."""
    if among.log_weights is not None:
        bias = bias + among.log_weights
    return _CrossEntropy.apply(hidden, table, bias, among.targets)


class _CrossEntropy(torch.autograd.Function):
    """One documents x words buffer holds the logits, then the softmax, then its gradient."""

    @staticmethod
    def forward(ctx: Any, hidden: Tensor, table: Tensor, bias: Tensor, x: SparseRows) -> Tensor:
        buffer = torch.addmm(bias, hidden, table.T)
        flat, places = buffer.view(-1), x.rows * len(table) + x.columns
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
