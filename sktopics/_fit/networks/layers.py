"""Layers that read sparse rows and draw from a private generator, never from torch's own."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sktopics._counts.rows import Batch, SparseRows, empty_table


def uniform(shape: tuple[int, ...], fan_in: int, generator: torch.Generator) -> nn.Parameter:
    """torch's default initialisation for a linear layer."""
    bound = fan_in**-0.5
    return nn.Parameter(empty_table(*shape).uniform_(-bound, bound, generator=generator))


def truncated_normal(shape: tuple[int, ...], std: float, generator: torch.Generator) -> Tensor:
    """Normal draws within two standard deviations, by inverting the distribution function."""
    edge = 0.9544997  # erf(2 / sqrt(2))
    draws = empty_table(*shape).uniform_(-edge, edge, generator=generator)
    return draws.erfinv_().mul_(std * 2**0.5)


class Linear(nn.Module):
    def __init__(self, n_in: int, n_out: int, generator: torch.Generator) -> None:
        super().__init__()
        self.weight = uniform((n_out, n_in), n_in, generator)
        self.bias = uniform((n_out,), n_in, generator)

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(x, self.weight, self.bias)


class SparseLinear(nn.Module):
    """A linear layer on sparse rows, whose cost follows the entries and not the vocabulary."""

    def __init__(self, n_words: int, n_out: int, generator: torch.Generator) -> None:
        super().__init__()
        self.word_weight = uniform((n_words, n_out), n_words, generator)
        self.bias = uniform((n_out,), n_words, generator)

    def forward(self, x: SparseRows, batch: Batch | None = None) -> Tensor:
        if batch is not None and x.values.is_cpu:
            return _UsedRowsBag.apply(self.word_weight, x, batch.sparse_gradients) + self.bias
        return x @ self.word_weight + self.bias


class _UsedRowsBag(torch.autograd.Function):
    """`x @ table`, with a backward pass that visits only the rows in use."""

    @staticmethod
    def forward(ctx: Any, table: Tensor, x: SparseRows, sparse: bool) -> Tensor:
        ctx.x, ctx.shape, ctx.sparse = x, table.shape, sparse
        return x @ table.detach()

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, None, None]:
        x, kept = ctx.x, ctx.x.values.numpy() != 0
        words, slots = numbered(x.columns.numpy()[kept], ctx.shape[0])
        # Words that dropout hid throughout share a last slot, and get no gradient.
        by_word = replace(x, columns=slots.index_select(0, x.columns)).transposed(len(words) + 1)
        sums = (by_word @ upstream.contiguous())[:-1]
        gradient = torch.sparse_coo_tensor(words[None], sums, ctx.shape, check_invariants=False)
        return gradient if ctx.sparse else gradient.to_dense(), None, None


def numbered(columns: np.ndarray, n_words: int) -> tuple[Tensor, Tensor]:
    """The distinct columns in order, and each word's place among them, or else their number."""
    used = np.zeros(n_words, bool)
    used[columns] = True
    words = np.flatnonzero(used)
    slots = np.full(n_words, len(words))
    slots[words] = np.arange(len(words))
    return torch.from_numpy(words), torch.from_numpy(slots)


class UnitRows(torch.autograd.Function):
    """Rows scaled to length 1. A row of zeros stays, and gets no gradient.

    Left to autograd, this would pass over the rows a dozen times.
    """

    @staticmethod
    def forward(ctx: Any, rows: Tensor) -> Tensor:
        scale = torch.linalg.vector_norm(rows, dim=1, keepdim=True).reciprocal_()
        unit = rows * scale.nan_to_num_(nan=torch.nan, posinf=0)
        ctx.save_for_backward(unit, scale)
        return unit

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> Tensor:
        unit, scale = ctx.saved_tensors
        along = (upstream * unit).sum(dim=1, keepdim=True)
        return upstream.addcmul(unit, along, value=-1).mul_(scale)


def dropout(x: Tensor, rate: float, batch: Batch | None) -> Tensor:
    """Dropout during a training step."""
    if batch is None or rate == 0:
        return x
    if x.is_cpu:  # draws are dear here, so each one serves four units
        draws = torch.empty((x.numel() + 3) // 4, dtype=torch.int64)
        draws = draws.random_(-(2**63), None, generator=batch.generator).view(torch.int16)
        keep = draws[: x.numel()].view(x.shape).to(x.dtype).ge_(int(rate * 2**16) - 2**15)
    else:
        keep = torch.empty_like(x).bernoulli_(1 - rate, generator=batch.generator)
    return x * keep.mul_(1 / (1 - rate))
