"""The first documents of a stream that began with too few to place its topics.

They are kept for a while, and the topics are placed afresh each time that they have doubled.
All those starts together cost about twice the last one.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

# Documents for each topic: below which a first chunk opens a stream so, at which that ends, and
# below which a model that has kept no documents gives up what it learned to a larger chunk.
_TOO_FEW, _ENOUGH, _NEXT_TO_NONE = 10, 40, 3
_ENOUGH_ENTRIES, _MOST = 2000, 400  # for each topic. Short texts take more documents, up to a limit


def is_young(n_before: int, n_new: int, n_topics: int) -> bool:
    return n_before < _NEXT_TO_NONE * n_topics if n_before else n_new < _TOO_FEW * n_topics


@dataclass(frozen=True)
class Opening:
    X: sparse.csr_array
    labels: np.ndarray  # class numbers, or -1
    n_placed: int  # the documents that the last start saw

    @classmethod
    def empty(cls, n_words: int, n_placed: int) -> Self:
        return cls(sparse.csr_array((0, n_words), dtype=np.float32), np.empty(0, int), n_placed)

    @staticmethod
    def is_over(n_documents: int, n_entries: int, n_topics: int) -> bool:
        has_words = n_entries >= _ENOUGH_ENTRIES * n_topics or n_documents >= _MOST * n_topics
        return n_documents >= _ENOUGH * n_topics and has_words

    def has_doubled(self, n_new: int) -> bool:
        return len(self.labels) + n_new >= 2 * self.n_placed

    def including(self, X: sparse.csr_array, labels: np.ndarray) -> Self:
        X = sparse.vstack([self.X, X], format="csr")
        return type(self)(X, np.concatenate([self.labels, labels]), self.n_placed)

    def spread_over(self, sources: np.ndarray) -> Self:
        """With more columns. Each names the old one that it is, or else 0, which is empty."""
        places = np.append(0, np.flatnonzero(sources)).astype(self.X.indices.dtype)
        parts = self.X.data, places[self.X.indices], self.X.indptr
        return replace(self, X=sparse.csr_array(parts, shape=(len(self.labels), len(sources))))

    def pack(self) -> dict[str, np.ndarray]:
        X, n_placed = self.X, np.array([self.n_placed])
        parts = {"data": X.data, "indices": X.indices, "indptr": X.indptr, "labels": self.labels}
        return {f"opening.{name}": part for name, part in (parts | {"n_placed": n_placed}).items()}

    @classmethod
    def unpack(cls, arrays: dict[str, np.ndarray], n_words: int, n_classes: int) -> Self | None:
        if "opening.labels" not in arrays:
            return None
        labels = arrays["opening.labels"].astype(int)
        parts = tuple(arrays[f"opening.{name}"] for name in ("data", "indices", "indptr"))
        X = sparse.csr_array(parts, shape=(len(labels), n_words), dtype=np.float32)
        X.check_format()  # compiled kernels trust these indices
        if labels.ndim != 1 or (labels >= n_classes).any() or (X.data <= 0).any():
            raise ValueError("The documents that its stream has kept are malformed.")
        return cls(X, labels, int(arrays["opening.n_placed"][0]))
