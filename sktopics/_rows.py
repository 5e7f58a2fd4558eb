"""The tensors that pass between the start, the training loop, the networks and the solvers."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import embedding_bag

from sktopics._utils.jit import kernel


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

    def to(self, device: torch.device) -> Self:
        parts = (self.offsets, self.rows, self.columns, self.values)
        return type(self)(*(part.to(device) for part in parts))

    @classmethod
    def from_csr(cls, X: csr_array) -> Self:
        rows = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
        indices = (torch.from_numpy(a.astype(np.int64)) for a in (X.indptr, rows, X.indices))
        return cls(*indices, torch.from_numpy(X.data.astype(np.float32)))  # type: ignore[call-arg]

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


@kernel
def add_entries(
    rows: np.ndarray, columns: np.ndarray, values: np.ndarray, source: np.ndarray, sums: np.ndarray
) -> None:
    """`sums += X.T @ source` on the CPU, for the sparse X with these entries. Zeros are skipped."""
    for j in range(len(rows)):
        if values[j] != 0:
            total, row, value = sums[columns[j]], source[rows[j]], values[j]
            for h in range(len(row)):
                total[h] += value * row[h]
