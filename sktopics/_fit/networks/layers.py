"""Define layers that read sparse rows, and draw from a given generator, never torch's own."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sktopics._counts.rows import SparseRows, empty_table
from sktopics._fit.batch import Batch

_ERF_AT_TWO_DEVIATIONS = 0.9544997  # erf(2 / sqrt(2))


def uniform(shape: tuple[int, ...], fan_in: int, generator: torch.Generator) -> nn.Parameter:
    """Return weights with torch's default initialisation for a layer of `fan_in` inputs."""
    bound = fan_in**-0.5
    return nn.Parameter(empty_table(*shape).uniform_(-bound, bound, generator=generator))


def truncated_normal(shape: tuple[int, ...], std: float, generator: torch.Generator) -> Tensor:
    """Return normal draws within two standard deviations, by the inverse error function."""
    bound = _ERF_AT_TWO_DEVIATIONS
    draws = empty_table(*shape).uniform_(-bound, bound, generator=generator)
    return draws.erfinv_().mul_(std * 2**0.5)


class Linear(nn.Module):
    """Apply a linear layer, whose first weights are drawn from the given generator."""

    def __init__(self, n_in: int, n_out: int, generator: torch.Generator) -> None:
        super().__init__()
        self.weight = uniform((n_out, n_in), n_in, generator)
        self.bias = uniform((n_out,), n_in, generator)

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(x, self.weight, self.bias)


class SparseLinear(nn.Module):
    """Apply a linear layer to sparse rows, at a cost that follows their entries, not the words."""

    def __init__(self, n_words: int, n_out: int, generator: torch.Generator) -> None:
        super().__init__()
        self.word_weight = uniform((n_words, n_out), n_words, generator)
        self.bias = uniform((n_out,), n_words, generator)

    def forward(self, x: SparseRows, batch: Batch | None = None) -> Tensor:
        """Return ``x @ word_weight + bias``. In a training step, pass its `batch`."""
        if batch is not None and x.values.is_cpu:
            return _SparseProduct.apply(self.word_weight, x, batch.sparse_gradients) + self.bias
        return x @ self.word_weight + self.bias


class _SparseProduct(torch.autograd.Function):
    """Compute ``x @ table`` on the CPU, with a backward pass that visits only the rows in use."""

    @staticmethod
    def forward(ctx: Any, table: Tensor, x: SparseRows, sparse_gradient: bool) -> Tensor:
        ctx.x = x
        ctx.shape = table.shape
        ctx.sparse_gradient = sparse_gradient
        return x @ table.detach()

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, None, None]:
        x = ctx.x
        used_columns = x.columns.numpy()[x.values.numpy() != 0]
        words, positions = number_words(used_columns, n_words=ctx.shape[0])
        # Words that dropout hid in the whole batch share one last row, which is thrown away.
        renumbered = replace(x, columns=positions.index_select(0, x.columns))
        rows = (renumbered.transposed(len(words) + 1) @ upstream.contiguous())[:-1]
        gradient = torch.sparse_coo_tensor(words[None], rows, ctx.shape, check_invariants=False)
        if not ctx.sparse_gradient:
            gradient = gradient.to_dense()
        return gradient, None, None


def number_words(columns: np.ndarray, n_words: int) -> tuple[Tensor, Tensor]:
    """Return the distinct columns in rising order, and each of `n_words` words' position in them.

    A word that is not among them gets the position after the last.
    """
    is_used = np.zeros(n_words, bool)
    is_used[columns] = True
    words = np.flatnonzero(is_used)
    positions = np.full(n_words, len(words))
    positions[words] = np.arange(len(words))
    return torch.from_numpy(words), torch.from_numpy(positions)


class UnitRows(torch.autograd.Function):
    """Scale rows to length 1. A row of zeros stays as it is, and gets no gradient.

    Left to autograd, this would pass over the rows a dozen times.
    """

    @staticmethod
    def forward(ctx: Any, rows: Tensor) -> Tensor:
        scales = torch.linalg.vector_norm(rows, dim=1, keepdim=True).reciprocal_()
        scales.nan_to_num_(nan=torch.nan, posinf=0)
        unit_rows = rows * scales
        ctx.save_for_backward(unit_rows, scales)
        return unit_rows

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> Tensor:
        """Return the part of `upstream` at right angles to each row, over that row's length."""
        unit_rows, scales = ctx.saved_tensors
        along_rows = (upstream * unit_rows).sum(dim=1, keepdim=True)
        return upstream.addcmul(unit_rows, along_rows, value=-1).mul_(scales)


def dropout(x: Tensor, rate: float, batch: Batch | None) -> Tensor:
    """Return `x` after dropout in a training step, or unchanged if there is no `batch`."""
    if batch is None or rate == 0:
        return x
    if x.is_cpu:
        kept = _draw_mask_on_cpu(x, rate, batch.generator)
    else:
        kept = torch.empty_like(x).bernoulli_(1 - rate, generator=batch.generator)
    return x * kept.mul_(1 / (1 - rate))


def _draw_mask_on_cpu(x: Tensor, rate: float, generator: torch.Generator | None) -> Tensor:
    """Return a tensor like `x`, with zeros at the chance `rate` and ones elsewhere.

    Draws are slow on the CPU, so each one of 64 bits is cut into four numbers of 16 bits.
    """
    draws = torch.empty((x.numel() + 3) // 4, dtype=torch.int64)
    draws.random_(-(2**63), None, generator=generator)
    numbers = draws.view(torch.int16)[: x.numel()].view(x.shape)  # from -2**15 up to 2**15
    return numbers.to(x.dtype).ge_(int(rate * 2**16) - 2**15)
