"""Slice whole batches out of a sparse corpus. skorch's own loader would densify it row by row."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._counts.rows import SparseRows
from sktopics._fit.devices import memory_of


class Slice(NamedTuple):
    words: SparseRows
    labels: Tensor | None
    documents: Tensor  # each row's place in the corpus
    tfidf: SparseRows


class DeviceCorpus:
    """A matrix and its labels, copied to the device once if they take under a third of it.

    `tfidf` holds other values for the same entries, if the teacher does not read those of `X`.
    """

    def __init__(
        self,
        X: csr_array,
        labels: np.ndarray | None,
        device: torch.device,
        tfidf: np.ndarray | None = None,
    ) -> None:
        self.device = device
        self.lengths = np.diff(X.indptr).astype(np.int64)
        size = X.data.nbytes * (1 if tfidf is None else 2) + X.indices.nbytes
        self._home = device if 3 * size < memory_of(device) else torch.device("cpu")
        self._starts, self._lengths = self._put(X.indptr.astype(np.int64)), self._put(self.lengths)
        self._columns, self._values = self._put(X.indices), self._put(X.data)
        self._labels, self._tfidf = (None if a is None else self._put(a) for a in (labels, tfidf))

    def __len__(self) -> int:
        return len(self.lengths)

    def _put(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(np.require(array, requirements=["C", "W"])).to(self._home)

    def batches(self, order: np.ndarray, n_batches: int, first: int = 0) -> Iterator[Slice]:
        """Cut `order` into batches whose sizes differ by at most one, and yield from `first` on.

        The host knows each batch's number of entries, so it never waits for the device.
        """
        edges = np.arange(n_batches + 1) * len(order) // n_batches
        sizes = np.diff(np.concatenate([[0], np.cumsum(self.lengths[order])])[edges])
        documents = self._put(order)
        for i in range(first, n_batches):
            yield self._slice(documents[edges[i] : edges[i + 1]], int(sizes[i]))

    def _slice(self, chosen: Tensor, n_entries: int) -> Slice:
        lengths = self._lengths.index_select(0, chosen)
        # A rank whose shard has run out still takes its step, on one empty document.
        offsets = lengths.new_zeros(max(len(chosen), 1) + 1)
        offsets[1 : len(chosen) + 1] = lengths.cumsum(0)
        rows = torch.repeat_interleave(lengths, output_size=n_entries)
        jumps = self._starts.index_select(0, chosen) - offsets[: len(chosen)]
        entries = jumps.index_select(0, rows) + torch.arange(n_entries, device=self._home)
        columns, values = (part.index_select(0, entries) for part in (self._columns, self._values))
        words = tfidf = SparseRows(offsets, rows, columns.long(), values).to(self.device)
        if self._tfidf is not None:
            tfidf = words.with_values(self._tfidf.index_select(0, entries).to(self.device))
        if not len(chosen):
            return Slice(words, None, words.offsets[:1] + len(self), tfidf)
        labels = None if self._labels is None else self._labels[chosen].to(self.device)
        return Slice(words, labels, chosen.to(self.device), tfidf)
