"""Score documents against topics' word sums, with each document's own part taken out of the sums.

For document d, topic k and the document's words v::

    fit[d, k] = sum_v x[d, v] * weights[v] * sqrt(sums[v, k] - x[d, v] * votes[d, k])

`x` is documents x words, `votes` documents x topics, and `sums` has a row for each word. The CPU
has a compiled kernel, and other devices use torch.
"""

import math

import numpy as np
import torch
from torch import Tensor

from sktopics._base.jit import PREFETCH_DISTANCE, fetch_row, kernel, spread
from sktopics._counts.rows import SparseRows

# Sums are multiplied by this, so that rounding leaves nothing of a word that one document uses.
_ROUNDING_MARGIN = 1 - 1e-6

# Entries x topics that the torch path holds at a time, which bounds its memory.
_BLOCK_SIZE = 2**24

# Entries x topics that make it worth starting another thread.
_WORK_PER_THREAD = 2_000_000


def leave_out_fits(x: SparseRows, votes: Tensor, sums: Tensor, weights: Tensor) -> Tensor:
    """Return each document's fit to each topic's other documents, on the tensors' device."""
    if votes.is_cpu:
        return compiled_leave_out(x, votes, sums, weights)
    return torch_leave_out(x, votes, sums, weights)


def torch_leave_out(x: SparseRows, votes: Tensor, sums: Tensor, weights: Tensor) -> Tensor:
    """Return the fits, documents x topics, by torch's operations on blocks of entries."""
    fits = torch.zeros_like(votes)
    n_entries = math.ceil(_BLOCK_SIZE / votes.shape[1])
    for rows, columns, values in zip(
        x.rows.split(n_entries),
        x.columns.split(n_entries),
        x.values[:, None].split(n_entries),
        strict=True,
    ):
        others = sums[columns].mul_(_ROUNDING_MARGIN).addcmul_(votes[rows], values, value=-1)
        terms = others.clamp_min_(0).sqrt_().mul_(values * weights[columns, None])
        fits.index_add_(0, rows, terms)
    return fits


def compiled_leave_out(x: SparseRows, votes: Tensor, sums: Tensor, weights: Tensor) -> Tensor:
    """Return the fits, documents x topics, by the CPU's kernel on torch's number of threads."""
    fits = torch.zeros_like(votes)
    tensors = (x.offsets, x.columns, x.values, votes, sums, weights, fits)
    arrays = [tensor.contiguous().numpy() for tensor in tensors]
    n_threads = min(torch.get_num_threads(), len(x.values) * votes.shape[1] // _WORK_PER_THREAD)
    spread(lambda start, stop: _add_fits(*arrays, start, stop), len(x), n_threads)
    return fits


@kernel
def _add_fits(
    offsets: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    votes: np.ndarray,
    sums: np.ndarray,
    weights: np.ndarray,
    fits: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Add the fits of the documents from `start` up to `stop` to their rows of `fits`."""
    zero = np.float32(0)
    margin = np.float32(_ROUNDING_MARGIN)
    for document in range(start, stop):
        fit = fits[document]
        vote = votes[document]
        for entry in range(offsets[document], offsets[document + 1]):
            fetch_row(sums, columns[min(entry + PREFETCH_DISTANCE, len(columns) - 1)])
            word_sums = sums[columns[entry]]
            value = values[entry]
            weight = value * weights[columns[entry]]
            for k in range(len(fit)):
                fit[k] += weight * np.sqrt(max(word_sums[k] * margin - value * vote[k], zero))
