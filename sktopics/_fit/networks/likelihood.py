"""Compute the multinomial likelihood of sparse counts, over all words or a sample of them.

A step first chooses its candidates, takes their rows from each table of words, and passes those
to `cross_entropy`.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding

from sktopics._counts.rows import SparseRows
from sktopics._fit.batch import Batch
from sktopics._fit.networks.layers import number_words

# Beyond this many distinct words in a batch for each sampled word, a softmax over all the batch's
# words costs too much. Each document's then runs over only its own words and the sample.
_MAX_BATCH_WORDS_PER_SAMPLED = 4

# Near the least normal float32. It keeps the logarithm of a chance finite.
_MIN_CHANCE = 1e-37


@dataclass(frozen=True)
class Candidates:
    """The words that a step's softmax runs over.

    Attributes
    ----------
    targets : SparseRows
        The batch, with each column replaced by its position among the candidates.
    words : Tensor or None
        The candidates' columns in the vocabulary. None means all of them.
    log_weights : Tensor or None
        The logarithm of how many words a candidate stands for: for each of `shared` if that is set,
        and otherwise for each candidate.
    sparse_gradients : bool
        Whether tables get sparse gradients through `take`.
    shared : Tensor or None
        Positions among the candidates. If set, a document's softmax runs over only these and its
        own words.
    """

    targets: SparseRows
    words: Tensor | None = None
    log_weights: Tensor | None = None
    sparse_gradients: bool = False
    shared: Tensor | None = None

    def take(self, table: Tensor) -> Tensor:
        """Return the candidates' rows of a table that has a row for each word."""
        if self.words is None:
            return table
        if table.ndim == 1:
            return table.gather(0, self.words, sparse_grad=self.sparse_gradients)
        return embedding(self.words, table, sparse=self.sparse_gradients)


def choose_candidates(batch: Batch, log_shares: Tensor, n_sampled: int | None) -> Candidates:
    """Return the batch's own words, and about `n_sampled` random ones that stand for all others.

    A sampled word counts by one over its chance of being drawn, so the softmax's denominator stays
    unbiased. `log_shares` holds the logarithm of each word's share of the corpus, up to a constant.

    A GPU takes the whole vocabulary. That costs it less than waiting for the host to learn how many
    distinct words a batch has.
    """
    x = batch.words
    n_words = len(log_shares)
    if n_sampled is None or n_words <= 2 * n_sampled or not x.values.is_cpu:
        return Candidates(x)
    is_in_batch = torch.zeros(n_words, dtype=torch.bool).index_fill_(0, x.columns, True)
    if np.count_nonzero(is_in_batch.numpy()) > _MAX_BATCH_WORDS_PER_SAMPLED * n_sampled:
        return _sample_by_frequency(batch, log_shares, n_sampled)
    return _sample_uniformly(batch, is_in_batch, n_sampled)


def _sample_uniformly(batch: Batch, is_in_batch: Tensor, n_sampled: int) -> Candidates:
    """Return candidates that all documents share: the batch's words, and uniform draws."""
    n_words = len(is_in_batch)
    sample = torch.randint(n_words, (n_sampled,), generator=batch.generator)
    targets, words, _ = _renumber(batch.words, sample, n_words)
    chance = -math.expm1(n_sampled * math.log1p(-1 / n_words))  # of being drawn at least once
    log_weights = torch.full(words.shape, -math.log(chance), dtype=targets.values.dtype)
    log_weights.masked_fill_(is_in_batch[words], 0)  # The batch's words stand only for themselves.
    return Candidates(targets, words, log_weights, batch.sparse_gradients)


def _sample_by_frequency(batch: Batch, log_shares: Tensor, n_sampled: int) -> Candidates:
    """Return candidates of which the documents share only the sampled ones.

    The sample must then stand for common words too, so a word's chance follows its frequency.
    """
    n_words = len(log_shares)
    chances = log_shares.softmax(dim=0).mul_(n_sampled).clamp_max_(1)
    draws = torch.rand(n_words, generator=batch.generator, dtype=chances.dtype)
    sample = torch.from_numpy(np.flatnonzero(draws.numpy() < chances.numpy()))
    targets, words, positions = _renumber(batch.words, sample, n_words)
    log_weights = -chances[sample].log()
    return Candidates(targets, words, log_weights, batch.sparse_gradients, positions[sample])


def _renumber(x: SparseRows, sample: Tensor, n_words: int) -> tuple[SparseRows, Tensor, Tensor]:
    """Return `x` over only its own and the sampled words, those words, and each word's position."""
    words, positions = number_words(np.concatenate([x.columns.numpy(), sample.numpy()]), n_words)
    return replace(x, columns=positions.index_select(0, x.columns)), words, positions


def cross_entropy(hidden: Tensor, table: Tensor, bias: Tensor, among: Candidates) -> Tensor:
    """Return minus the sum of ``x * log softmax(hidden @ table.T + bias)`` over a batch's entries.

    `hidden` has a row for each document. `table` and `bias` have one for each candidate.
    """
    if among.shared is not None:
        return _OwnAndSharedCrossEntropy.apply(hidden, table, bias, among)
    if among.log_weights is not None:
        bias = bias + among.log_weights
    return _CrossEntropy.apply(hidden, table, bias, among.targets)


class _CrossEntropy(torch.autograd.Function):
    """Compute the cross-entropy over all candidates, in a single documents x candidates buffer.

    The gradient of a document's logits is ``total * (softmax - x / total)``, where `total` is the
    sum of its row x. The buffer holds the logits, then the softmax, then the term in brackets.
    """

    @staticmethod
    def forward(ctx: Any, hidden: Tensor, table: Tensor, bias: Tensor, x: SparseRows) -> Tensor:
        buffer = torch.addmm(bias, hidden, table.T)
        torch.softmax(buffer, dim=1, out=buffer)
        cells = buffer.view(-1)
        entry_cells = x.columns.add(x.rows, alpha=len(table))
        log_chances = cells.index_select(0, entry_cells).clamp_min_(_MIN_CHANCE).log_()
        loss = -(x.values * log_chances).sum()

        totals = x.sum_rows(x.values).clamp_min_(1e-30)
        cells.index_add_(0, entry_cells, x.values / totals.index_select(0, x.rows), alpha=-1)
        ctx.save_for_backward(hidden, table, buffer, totals)
        return loss

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        hidden, table, errors, totals = ctx.saved_tensors
        _, table_needs_gradient, bias_needs_gradient, _ = ctx.needs_input_grad
        scales = totals * upstream
        for_hidden = errors @ table * scales[:, None]
        for_table = errors.T @ (hidden * scales[:, None]) if table_needs_gradient else None
        for_bias = scales @ errors if bias_needs_gradient else None
        return for_hidden, for_table, for_bias, None


class _OwnAndSharedCrossEntropy(torch.autograd.Function):
    """Compute the cross-entropy with each softmax over a document's own words and a shared sample.

    The dense softmax has a column for each shared word, and a last column that stands for all the
    document's own words together. Their logits are computed only at the batch's entries. The cost
    is therefore entries + documents x sample, however many distinct words the batch has.
    """

    @staticmethod
    def forward(ctx: Any, hidden: Tensor, table: Tensor, bias: Tensor, among: Any) -> Tensor:
        x = among.targets
        shared = among.shared
        shared_table = torch.cat(
            [table.index_select(0, shared), table.new_zeros(1, table.shape[1])]
        )
        shared_bias = torch.cat([bias[shared] + among.log_weights, bias.new_zeros(1)])
        logits = torch.addmm(shared_bias, hidden, shared_table.T)

        # A shared word that the document itself uses must not count twice. The entries of all other
        # words land in the last column, which is filled next.
        dense_columns = torch.full((len(table),), len(shared))
        dense_columns.index_copy_(0, shared, torch.arange(len(shared)))
        logits[x.rows, dense_columns.index_select(0, x.columns)] = -torch.inf

        # The last column is the log-sum-exp of the document's own words' logits.
        own_logits = x.products(hidden, table)
        own_logits += bias.index_select(0, x.columns)
        peaks = x.max_rows(own_logits)
        own_logits -= peaks.index_select(0, x.rows)
        log_sums = x.sum_rows(own_logits.exp()).clamp_min_(1).log_()
        logits[:, -1] = peaks + log_sums

        # An own word's chance is that of the last column, times the word's share of that column.
        chances = torch.softmax(logits, dim=1, out=logits)
        shifts = chances[:, -1].clamp_min(_MIN_CHANCE).log() - log_sums
        log_chances = own_logits.add_(shifts.index_select(0, x.rows))

        totals = x.sum_rows(x.values)
        expected_values = log_chances.exp() * totals.index_select(0, x.rows)
        ctx.own_errors = x.with_values(expected_values - x.values)
        ctx.save_for_backward(hidden, table, shared_table, chances, totals, shared)
        return -(x.values * log_chances).sum()

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        """Return the gradients, each the sum of a part from own words and one from shared words."""
        hidden, table, shared_table, chances, totals, shared = ctx.saved_tensors
        own_errors = ctx.own_errors.with_values(ctx.own_errors.values * upstream)
        scales = totals * upstream

        for_hidden = chances @ shared_table * scales[:, None] + own_errors @ table.detach()
        for_table = own_errors.transposed(len(table)) @ hidden.detach()
        for_table.index_add_(0, shared, (chances.T @ (hidden * scales[:, None]))[:-1])
        for_bias = table.new_zeros(len(table)).index_copy_(0, shared, (scales @ chances)[:-1])
        for_bias.index_add_(0, own_errors.columns, own_errors.values)
        return for_hidden, for_table, for_bias, None
