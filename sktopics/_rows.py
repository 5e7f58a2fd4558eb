"""The sparse batch that layers and transport solvers share."""

from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor


@dataclass(frozen=True)
class SparseRows:
    """Rows of a sparse matrix as flat tensors on one device, with no padding."""

    offsets: Tensor  # row i holds the entries from offsets[i] up to offsets[i + 1]
    rows: Tensor
    columns: Tensor
    values: Tensor

    def __len__(self) -> int:
        return len(self.offsets) - 1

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
    def from_entries(cls, n_rows: int, rows: Tensor, columns: Tensor, values: Tensor) -> Self:
        """Build from entries that are sorted by row."""
        offsets = torch.searchsorted(rows, torch.arange(n_rows + 1, device=rows.device))
        return cls(offsets, rows, columns, values)
