"""Layers that read sparse rows and draw from a private generator, never from torch's own."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sktopics._rows import Batch, SparseRows, add_entries
from sktopics._utils.jit import kernel


def uniform(shape: tuple[int, ...], fan_in: int, generator: torch.Generator) -> nn.Parameter:
    """torch's default initialisation for a linear layer."""
    bound = fan_in**-0.5
    empty = torch.empty(shape, dtype=torch.float32)
    return nn.Parameter(empty.uniform_(-bound, bound, generator=generator))


def truncated_normal(shape: tuple[int, ...], std: float, generator: torch.Generator) -> Tensor:
    """Normal draws within two standard deviations, by inverting the distribution function."""
    edge = 0.9544997  # erf(2 / sqrt(2))
    draws = torch.empty(shape, dtype=torch.float32).uniform_(-edge, edge, generator=generator)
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
        if batch is not None and x.values.device.type == "cpu":
            return _CompiledBag.apply(self.word_weight, x, batch.sparse_gradients) + self.bias
        return x @ self.word_weight + self.bias


class _CompiledBag(torch.autograd.Function):
    """`x @ table`, with a backward pass that visits only the rows in use."""

    @staticmethod
    def forward(ctx: Any, table: Tensor, x: SparseRows, sparse: bool) -> Tensor:
        ctx.x, ctx.shape, ctx.sparse = x, table.shape, sparse
        return x @ table.detach()

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, None, None]:
        x, upstream = ctx.x, upstream.contiguous()
        words, places = _number_words(x.columns.numpy(), x.values.numpy(), ctx.shape[0])
        sums = upstream.new_zeros(len(words), upstream.shape[1])
        add_entries(x.rows.numpy(), places, x.values.numpy(), upstream.numpy(), sums.numpy())
        rows = torch.from_numpy(words)[None]
        gradient = torch.sparse_coo_tensor(rows, sums, ctx.shape, check_invariants=False)
        return gradient if ctx.sparse else gradient.to_dense(), None, None


@kernel
def _number_words(
    columns: np.ndarray, values: np.ndarray, n_words: int
) -> tuple[np.ndarray, np.ndarray]:
    """The distinct columns of the non-zero entries, and each such entry's place among them."""
    slots = np.zeros(n_words, np.int32)
    words, places = np.empty(len(columns), np.int64), np.empty(len(columns), np.int64)
    count = 0
    for j in range(len(columns)):
        if values[j] != 0 and slots[columns[j]] == 0:
            words[count] = columns[j]
            count += 1
            slots[columns[j]] = count
        places[j] = slots[columns[j]] - 1
    return words[:count], places


class Cosines(torch.autograd.Function):
    """Words x topics, for unit topic vectors. A word with no vector scores 0, with no gradient.

    Left to autograd, this would pass over the words a dozen times.
    """

    @staticmethod
    def forward(ctx: Any, words: Tensor, topics: Tensor) -> Tensor:
        lengths = torch.linalg.vector_norm(words, dim=1, keepdim=True)
        scale = (lengths > 0) / lengths.clamp_min(1e-12)
        unit = words * scale
        ctx.save_for_backward(unit, topics, scale)
        return unit @ topics.T

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, Tensor]:
        unit, topics, scale = ctx.saved_tensors
        for_words = None
        if ctx.needs_input_grad[0]:
            for_words = upstream @ topics
            along = (for_words * unit).sum(dim=1, keepdim=True)
            for_words.addcmul_(unit, along, value=-1).mul_(scale)
        return for_words, upstream.T @ unit


def dropout(x: Tensor, rate: float, batch: Batch | None) -> Tensor:
    """Dropout during a training step. Each 64-bit draw serves four units."""
    if batch is None or rate == 0:
        return x
    draws = torch.empty((x.numel() + 3) // 4, dtype=torch.int64, device=x.device)
    draws = draws.random_(-(2**63), None, generator=batch.generator).view(torch.int16)
    keep = draws[: x.numel()].view(x.shape).to(x.dtype).ge_(int(rate * 2**16) - 2**15)
    return x * keep.mul_(1 / (1 - rate))
