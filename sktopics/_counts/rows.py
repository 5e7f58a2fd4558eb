"""Sparse rows and dense tables as tensors, which a fit's steps and the solvers pass around."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import embedding_bag

from sktopics._base.jit import PREFETCH_DISTANCE, fetch_row, kernel, spread

CPU = torch.device("cpu")

# A function that sums a tensor over the training processes, in place, and returns it.
AllReduce = Callable[[Tensor], Tensor]

# A further thread pays for its start only if it gets this many multiplications.
_WORK_PER_THREAD = 2_000_000

# The boundary, in bytes, on which torch starts a tensor.
_ALIGNMENT = 64

_FLOAT32_BYTES = 4


@dataclass(frozen=True)
class SparseRows:
    """A sparse matrix as flat tensors on one device, with its entries sorted by row.

    It has both the `offsets` of the CSR format and the `rows` of the COO format, and no padding.
    """

    offsets: Tensor  # row i holds the entries from offsets[i] up to offsets[i + 1]
    rows: Tensor  # each entry's row
    columns: Tensor  # each entry's column
    values: Tensor  # each entry's value

    @classmethod
    def from_csr(cls, X: csr_array, device: torch.device = CPU) -> Self:
        """Copy a SciPy matrix to a device, with its values as float32."""
        rows = np.repeat(np.arange(X.shape[0], dtype=np.int64), np.diff(X.indptr))
        on_cpu = cls(
            offsets=torch.from_numpy(X.indptr.astype(np.int64)),
            rows=torch.from_numpy(rows),
            columns=torch.from_numpy(X.indices.astype(np.int64)),
            values=torch.from_numpy(X.data.astype(np.float32)),
        )
        return on_cpu.to(device)

    @classmethod
    def from_entries(cls, n_rows: int, rows: Tensor, columns: Tensor, values: Tensor) -> Self:
        """Build a matrix from entries that are sorted by row."""
        offsets = torch.searchsorted(rows, torch.arange(n_rows + 1, device=rows.device))
        return cls(offsets, rows, columns, values)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __matmul__(self, table: Tensor) -> Tensor:
        """Return the product with a dense table that has a row for each column."""
        return embedding_bag(
            self.columns, table, self.offsets[:-1], mode="sum", per_sample_weights=self.values
        )

    def to(self, device: torch.device) -> Self:
        """Return the matrix on that device."""
        return type(self)(
            offsets=self.offsets.to(device),
            rows=self.rows.to(device),
            columns=self.columns.to(device),
            values=self.values.to(device),
        )

    def with_values(self, values: Tensor) -> Self:
        """Return a matrix with the same pattern of entries and these values."""
        return replace(self, values=values)

    def sum_rows(self, entries: Tensor) -> Tensor:
        """Return each row's sum of `entries`, a tensor with one item for each entry."""
        sums = entries.new_zeros(len(self), *entries.shape[1:])
        return sums.index_add_(0, self.rows, entries)

    def max_rows(self, entries: Tensor) -> Tensor:
        """Return each row's largest of `entries`, a tensor with one item for each entry.

        An empty row gives 0.
        """
        further_axes = [1] * (entries.ndim - 1)
        index = self.rows.view(-1, *further_axes).expand_as(entries)
        maxima = entries.new_zeros(len(self), *entries.shape[1:])
        return maxima.scatter_reduce_(0, index, entries, "amax", include_self=False)

    def transposed(self, n_columns: int) -> Self:
        """Return the transpose: a row for each column, with its entries sorted by old row."""
        if not self.values.is_cpu:
            new_rows, order = self.columns.sort(stable=True)
            return self.from_entries(n_columns, new_rows, self.rows[order], self.values[order])

        rows = self.rows.numpy()
        columns = self.columns.numpy()
        values = self.values.numpy()
        offsets = np.zeros(n_columns + 1, np.int64)
        sorted_columns = np.empty_like(rows)
        sorted_rows = np.empty_like(columns)
        sorted_values = np.empty_like(values)
        _sort_by_column(rows, columns, values, offsets, sorted_columns, sorted_rows, sorted_values)
        return type(self)(
            offsets=torch.from_numpy(offsets),
            rows=torch.from_numpy(sorted_columns),
            columns=torch.from_numpy(sorted_rows),
            values=torch.from_numpy(sorted_values),
        )

    def products(self, left: Tensor, table: Tensor) -> Tensor:
        """Return ``left[row] @ table[column]`` for each entry, on the CPU and with no gradient."""
        result = left.new_empty(len(self.rows))
        rows = _as_array(self.rows)
        columns = _as_array(self.columns)
        left_array = _as_array(left)
        table_array = _as_array(table)

        def multiply(start: int, stop: int) -> None:
            _multiply_rows(rows, columns, left_array, table_array, result.numpy(), start, stop)

        work = len(result) * left.shape[1]
        n_threads = min(torch.get_num_threads(), work // _WORK_PER_THREAD)
        spread(multiply, len(result), n_threads)
        return result


def empty_table(*shape: int, device: torch.device = CPU) -> Tensor:
    """Return an uninitialised float32 tensor, in which scattered rows are quick to read.

    On the CPU the memory is NumPy's, since NumPy asks for huge pages and torch does not. It is
    aligned as torch would align it, or vectorised sums would vary between runs.
    """
    if device != CPU:
        return torch.empty(shape, dtype=torch.float32, device=device)
    size = math.prod(shape)
    buffer = np.empty(size + _ALIGNMENT // _FLOAT32_BYTES, np.float32)
    bytes_to_boundary = -buffer.ctypes.data % _ALIGNMENT
    first = bytes_to_boundary // _FLOAT32_BYTES
    return torch.from_numpy(buffer[first : first + size].reshape(shape))


def copy_table(table: Tensor, device: torch.device, rows: Tensor | None = None) -> Tensor:
    """Return a copy of the table, or of these rows of it, on that device and with no gradient.

    A float32 table that stays on its device is copied into an `empty_table`.
    """
    table = table.detach()
    if table.dtype != torch.float32 or table.device != device:
        selected = table if rows is None else table[rows]
        return selected.to(device, copy=True)
    if rows is None:
        return empty_table(*table.shape, device=device).copy_(table)
    copy = empty_table(len(rows), *table.shape[1:], device=device)
    return torch.index_select(table, 0, rows, out=copy)


def _as_array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()


@kernel
def _sort_by_column(
    rows: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    offsets: np.ndarray,
    sorted_columns: np.ndarray,
    sorted_rows: np.ndarray,
    sorted_values: np.ndarray,
) -> None:
    """Fill the last four arrays by a stable counting sort. `offsets` must begin as zeros."""
    for column in columns:
        offsets[column + 1] += 1

    next_places = np.empty_like(offsets)
    for column in range(len(offsets) - 1):
        next_places[column] = offsets[column]
        offsets[column + 1] += offsets[column]
        for j in range(offsets[column], offsets[column + 1]):
            sorted_columns[j] = column

    for j in range(len(rows)):
        place = next_places[columns[j]]
        next_places[columns[j]] += 1
        sorted_rows[place] = rows[j]
        sorted_values[place] = values[j]


@kernel
def _multiply_rows(
    rows: np.ndarray,
    columns: np.ndarray,
    left: np.ndarray,
    table: np.ndarray,
    result: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Set ``result[j] = left[rows[j]] @ table[columns[j]]`` for j from `start` up to `stop`."""
    for j in range(start, stop):
        fetch_row(table, columns[min(j + PREFETCH_DISTANCE, stop - 1)])
        left_row = left[rows[j]]
        table_row = table[columns[j]]
        total = left.dtype.type(0)
        for h in range(len(left_row)):
            total += left_row[h] * table_row[h]
        result[j] = total
