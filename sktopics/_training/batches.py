"""Slice whole batches out of a sparse corpus. skorch's own loader would densify it row by row."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._rows import SparseRows
from sktopics._training.devices import memory_of


class DeviceCorpus:
    """A matrix and its labels, copied to the device once if they take under a third of it."""

    def __init__(self, X: csr_array, labels: np.ndarray | None, device: torch.device) -> None:
        self.device = device
        self.lengths = np.diff(X.indptr).astype(np.int64)
        size = X.data.nbytes + X.indices.nbytes
        self._home = device if 3 * size < memory_of(device) else torch.device("cpu")
        self._starts, self._lengths = self._put(X.indptr.astype(np.int64)), self._put(self.lengths)
        self._columns, self._values = self._put(X.indices), self._put(X.data)
        self._labels = None if labels is None else self._put(labels)

    def __len__(self) -> int:
        return len(self.lengths)

    def _put(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(np.require(array, requirements=["C", "W"])).to(self._home)

    def batches(
        self, order: np.ndarray, n_batches: int, first: int = 0
    ) -> Iterator[tuple[SparseRows, Tensor | None]]:
        """Cut `order` into batches whose sizes differ by at most one, and yield from `first` on.

        The host knows each batch's number of entries, so it never waits for the device.
        """
        edges = np.arange(n_batches + 1) * len(order) // n_batches
        sizes = np.diff(np.concatenate([[0], np.cumsum(self.lengths[order])])[edges])
        documents = self._put(order)
        for i in range(first, n_batches):
            chosen = documents[edges[i] : edges[i + 1]]
            labels = None
            if self._labels is not None and len(chosen):
                labels = self._labels[chosen].to(self.device)
            yield self._rows(chosen, int(sizes[i])).to(self.device), labels

    def _rows(self, chosen: Tensor, n_entries: int) -> SparseRows:
        lengths = self._lengths.index_select(0, chosen)
        # A rank whose shard has run out still takes its step, on one empty document.
        offsets = lengths.new_zeros(max(len(chosen), 1) + 1)
        offsets[1 : len(chosen) + 1] = lengths.cumsum(0)
        rows = torch.repeat_interleave(lengths, output_size=n_entries)
        jumps = self._starts.index_select(0, chosen) - offsets[: len(chosen)]
        entries = jumps.index_select(0, rows) + torch.arange(n_entries, device=self._home)
        columns = self._columns.index_select(0, entries).long()
        return SparseRows(offsets, rows, columns, self._values.index_select(0, entries))
