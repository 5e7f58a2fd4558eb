"""The tensors that pass between the start, the training loop, the networks and the solvers."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import embedding_bag

from sktopics._base.jit import AHEAD, fetch_row, kernel, spread

CPU = torch.device("cpu")
AllReduce = Callable[[Tensor], Tensor]  # adds a tensor up over the training processes, in place

_WORK_PER_THREAD = 2_000_000


@dataclass(frozen=True)
class SparseRows:
    """Rows of a sparse matrix as flat tensors on one device, with no padding."""

    offsets: Tensor  # row i holds the entries from offsets[i] up to offsets[i + 1]
    rows: Tensor
    columns: Tensor
    values: Tensor

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __matmul__(self, table: Tensor) -> Tensor:
        return embedding_bag(
            self.columns, table, self.offsets[:-1], mode="sum", per_sample_weights=self.values
        )

    def with_values(self, values: Tensor) -> Self:
        return replace(self, values=values)

    def sum_rows(self, entries: Tensor) -> Tensor:
        """Add up, row by row, a tensor that has one item for each entry."""
        return entries.new_zeros(len(self), *entries.shape[1:]).index_add_(0, self.rows, entries)

    def max_rows(self, entries: Tensor) -> Tensor:
        """Like `sum_rows`, for the largest item. An empty row gives 0."""
        index = self.rows.view(-1, *[1] * (entries.ndim - 1)).expand_as(entries)
        result = entries.new_zeros(len(self), *entries.shape[1:])
        return result.scatter_reduce_(0, index, entries, "amax", include_self=False)

    def transposed(self, n_columns: int) -> Self:
        """A row for each column, with its entries in the order of the rows."""
        if self.values.is_cpu:
            parts = (self.rows.numpy(), self.columns.numpy(), self.values.numpy())
            result = (np.zeros(n_columns + 1, np.int64), *map(np.empty_like, parts))
            _transpose(*parts, *result)
            return type(self)(*map(torch.from_numpy, result))
        rows, order = self.columns.sort(stable=True)
        return self.from_entries(n_columns, rows, self.rows[order], self.values[order])

    def products(self, left: Tensor, table: Tensor) -> Tensor:
        """On the CPU: for each entry, its row of `left` times its column's row of `table`."""
        result = left.new_empty(len(self.rows))
        arrays = [t.detach().contiguous().numpy() for t in (self.rows, self.columns, left, table)]
        n_threads = min(torch.get_num_threads(), len(result) * left.shape[1] // _WORK_PER_THREAD)
        spread(lambda *span: _products(*arrays, result.numpy(), *span), len(result), n_threads)
        return result

    def to(self, device: torch.device) -> Self:
        parts = (self.offsets, self.rows, self.columns, self.values)
        return type(self)(*(part.to(device) for part in parts))

    @classmethod
    def from_csr(cls, X: csr_array, device: torch.device = CPU) -> Self:
        rows = np.repeat(np.arange(X.shape[0], dtype=np.int64), np.diff(X.indptr))
        parts = X.indptr.astype(np.int64), rows, X.indices.astype(np.int64), X.data.astype("f4")
        return cls(*map(torch.from_numpy, parts)).to(device)

    @classmethod
    def from_entries(cls, n_rows: int, rows: Tensor, columns: Tensor, values: Tensor) -> Self:
        """Build from entries that are sorted by row."""
        offsets = torch.searchsorted(rows, torch.arange(n_rows + 1, device=rows.device))
        return cls(offsets, rows, columns, values)


@dataclass(frozen=True)
class Batch:
    """What a network needs for one training step."""

    words: SparseRows
    labels: Tensor | None  # class numbers, with -1 for an unlabelled document
    generator: torch.Generator | None  # the step's only source of randomness
    sparse_gradients: bool = False  # whether word tables may get sparse gradients
    scores: Tensor | None = None  # the teacher's, documents x topics. Zeros mean no opinion

    def __len__(self) -> int:
        return len(self.words)


def is_word_table(name: str) -> bool:
    """Whether the parameter of this name has one row a word."""
    return name.rpartition(".")[2].startswith("word_")


def empty_table(*shape: int, device: torch.device = CPU) -> Tensor:
    """Room for float32 values. NumPy asks for large pages, in which rows are found far sooner."""
    if device != CPU:
        return torch.empty(shape, dtype=torch.float32, device=device)
    size = math.prod(shape)
    room = np.empty(size + 16, np.float32)
    first = -room.ctypes.data % 64 // 4  # as torch aligns them, or sums would vary between runs
    return torch.from_numpy(room[first : first + size].reshape(shape))


def moved(table: Tensor, device: torch.device, rows: Tensor | None = None) -> Tensor:
    """A copy on that device: of the whole, or of these rows."""
    if table.dtype != torch.float32 or table.device != device:
        return table.detach()[... if rows is None else rows].to(device, copy=True)
    if rows is None:
        return empty_table(*table.shape, device=device).copy_(table.detach())
    room = empty_table(len(rows), *table.shape[1:], device=device)
    return torch.index_select(table.detach(), 0, rows, out=room)


@kernel
def _transpose(
    rows: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    offsets: np.ndarray,
    new_rows: np.ndarray,
    new_columns: np.ndarray,
    new_values: np.ndarray,
) -> None:
    for column in columns:
        offsets[column + 1] += 1
    places = np.empty_like(offsets)
    for column in range(len(offsets) - 1):
        places[column] = offsets[column]
        offsets[column + 1] += offsets[column]
        for j in range(offsets[column], offsets[column + 1]):
            new_rows[j] = column
    for j in range(len(rows)):
        place = places[columns[j]]
        places[columns[j]] += 1
        new_columns[place], new_values[place] = rows[j], values[j]


@kernel
def _products(
    rows: np.ndarray,
    columns: np.ndarray,
    left: np.ndarray,
    table: np.ndarray,
    result: np.ndarray,
    start: int,
    stop: int,
) -> None:
    for j in range(start, stop):
        fetch_row(table, columns[min(j + AHEAD, stop - 1)])
        a, b, total = left[rows[j]], table[columns[j]], left.dtype.type(0)
        for h in range(len(a)):
            total += a[h] * b[h]
        result[j] = total
