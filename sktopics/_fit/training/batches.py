"""Slice whole batches out of a sparse corpus. skorch's own loader would densify it row by row."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._counts.rows import CPU, SparseRows
from sktopics._fit.devices import memory_of

_MOST_DEVICE_SHARE = 1 / 3  # of its memory that the corpus may take. The model needs the rest


class Slice(NamedTuple):
    """The documents of one batch, on the training device."""

    words: SparseRows  # as the network reads them
    labels: Tensor | None
    documents: Tensor  # each row's place in the corpus
    tfidf: SparseRows  # as the teacher reads them


class DeviceCorpus:
    """A weighted matrix and its labels, from which batches are cut.

    They are copied to the device once if there is room, and otherwise a batch at a time. `tfidf`
    holds other values for the same entries, if the teacher does not read those of `X`.
    """

    def __init__(
        self,
        X: csr_array,
        labels: np.ndarray | None,
        device: torch.device,
        tfidf: np.ndarray | None = None,
    ) -> None:
        self.device = device
        self.lengths = np.diff(X.indptr).astype(np.int64)  # each document's entries, on the host
        n_bytes = X.data.nbytes + X.indices.nbytes
        if tfidf is not None:
            n_bytes += tfidf.nbytes
        has_room = n_bytes < _MOST_DEVICE_SHARE * memory_of(device)
        self._storage = device if has_room else CPU
        self._starts = self._store(X.indptr.astype(np.int64))
        self._lengths = self._store(self.lengths)
        self._columns = self._store(X.indices)
        self._values = self._store(X.data)
        self._labels = None if labels is None else self._store(labels)
        self._tfidf = None if tfidf is None else self._store(tfidf)

    def __len__(self) -> int:
        return len(self.lengths)

    def batches(self, order: np.ndarray, n_batches: int, first: int = 0) -> Iterator[Slice]:
        """Cut `order` into batches whose sizes differ by at most one, and yield from `first` on.

        The host knows each batch's number of entries, so it never waits for the device.
        """
        edges = np.arange(n_batches + 1) * len(order) // n_batches
        entries_before = np.concatenate([[0], np.cumsum(self.lengths[order])])
        n_entries = np.diff(entries_before[edges])
        documents = self._store(order)
        for i in range(first, n_batches):
            yield self._slice(documents[edges[i] : edges[i + 1]], int(n_entries[i]))

    def _store(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(np.require(array, requirements=["C", "W"])).to(self._storage)

    def _slice(self, documents: Tensor, n_entries: int) -> Slice:
        """Return these documents, which have `n_entries` in all.

        A rank whose shard has run out must still take its step. It gets one empty document, whose
        place is just past the corpus's end.
        """
        n_documents = len(documents)
        lengths = self._lengths.index_select(0, documents)
        offsets = lengths.new_zeros(max(n_documents, 1) + 1)
        offsets[1 : n_documents + 1] = lengths.cumsum(0)
        rows = torch.repeat_interleave(lengths, output_size=n_entries)
        # An entry's place in the corpus is its place in the batch plus its document's shift.
        shifts = self._starts.index_select(0, documents) - offsets[:n_documents]
        entries = shifts.index_select(0, rows) + torch.arange(n_entries, device=self._storage)
        columns = self._columns.index_select(0, entries)
        values = self._values.index_select(0, entries)
        words = SparseRows(offsets, rows, columns.long(), values).to(self.device)
        tfidf = words
        if self._tfidf is not None:
            tfidf = words.with_values(self._tfidf.index_select(0, entries).to(self.device))
        if n_documents == 0:
            return Slice(words, None, words.offsets[:1] + len(self), tfidf)
        labels = None if self._labels is None else self._labels[documents].to(self.device)
        return Slice(words, labels, documents.to(self.device), tfidf)
