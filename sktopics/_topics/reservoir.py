"""A bounded sample of a stream's documents, from which its topics can be placed afresh.

Each document has a key, a hash of its counts, and the sample holds those with the lowest keys. It
is thus a uniform sample whatever the stream's order, and a second pass adds nothing to it.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from sktopics._counts.matrix import with_data

_MOST_DOCUMENTS = 20_000  # this bounds the memory, the model file and the time of a placing
_MOST_DOCUMENTS_A_TOPIC = 100  # the limit instead, for a model of very many topics
_FEWEST_DOCUMENTS_A_TOPIC = 10  # that are kept however long they are
_ENTRIES_A_DOCUMENT = 50  # on average, in a full sample. Of longer documents, fewer are kept
# The sample is saved with the model. A word that fewer documents have used is left out of it, as
# it may be a name or a number that tells whose document this was.
_LEAST_USERS = 3
# In a sample smaller than both of these, most words of a subject are still rare too.
_DOCUMENTS_TO_TELL_RARE = 2000
_ENTRIES_TO_TELL_RARE = 500_000


@dataclass(frozen=True)
class Reservoir:
    """The sampled documents. Each field but `n_placed` has a row for each of them."""

    X: sparse.csr_array
    labels: np.ndarray  # class numbers, or -1
    keys: np.ndarray  # hashes of the counts
    is_new: np.ndarray  # whether the document came after the topics were last placed
    n_placed: int  # the documents that they were placed from

    @classmethod
    def empty(cls, n_words: int, n_placed: int = 0) -> Self:
        """Return the sample of no documents, for topics that were placed from `n_placed`."""
        return cls(
            X=sparse.csr_array((0, n_words), dtype=np.float32),
            labels=np.empty(0, np.int64),
            keys=np.empty(0, np.int64),
            is_new=np.empty(0, bool),
            n_placed=n_placed,
        )

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def has_turned_over(self) -> bool:
        """Whether new documents have pushed out half of those that the topics were placed from."""
        n_old = int(np.count_nonzero(~self.is_new))
        return 2 * n_old < min(self.n_placed, len(self))

    def make_room(
        self, keys: np.ndarray, lengths: np.ndarray, n_topics: int
    ) -> tuple[Self, np.ndarray]:
        """Choose the documents with the lowest keys, among the sample's and a chunk's.

        `keys` are the chunk's, and `lengths` its documents' numbers of entries. Returns the sample
        without the documents that must go, and a mask of the chunk's that enter.
        """
        most_documents = max(_MOST_DOCUMENTS, _MOST_DOCUMENTS_A_TOPIC * n_topics)
        all_keys = np.concatenate([self.keys, keys])
        all_lengths = np.concatenate([np.diff(self.X.indptr), lengths])
        # Of equal keys this takes the first, which is the one that the sample already has.
        _, lowest = np.unique(all_keys, return_index=True)
        lowest = lowest[:most_documents]
        entries = np.cumsum(all_lengths[lowest])
        n_fitting = np.count_nonzero(entries <= most_documents * _ENTRIES_A_DOCUMENT)
        is_chosen = np.zeros(len(all_keys), bool)
        is_chosen[lowest[: max(n_fitting, _FEWEST_DOCUMENTS_A_TOPIC * n_topics)]] = True
        stays, enters = np.split(is_chosen, [len(self)])
        if stays.all():
            return self, enters
        remaining = replace(
            self,
            X=self.X[stays],
            labels=self.labels[stays],
            keys=self.keys[stays],
            is_new=self.is_new[stays],
        )
        return remaining, enters

    def add_documents(
        self, X: sparse.csr_array, labels: np.ndarray, keys: np.ndarray, n_users: np.ndarray
    ) -> Self:
        """Return the sample with these documents added, and without its rare words.

        `n_users` is how many of the stream's documents have used each word so far.
        """
        if not len(keys):
            return self
        X = sparse.vstack([self.X, X], format="csr")
        if X.shape[0] >= _DOCUMENTS_TO_TELL_RARE or X.nnz >= _ENTRIES_TO_TELL_RARE:
            is_common = n_users >= _LEAST_USERS
            X = with_data(X, np.where(is_common[X.indices], X.data, 0))
            X.eliminate_zeros()
        return replace(
            self,
            X=X,
            labels=np.concatenate([self.labels, labels]),
            keys=np.concatenate([self.keys, keys]),
            is_new=np.concatenate([self.is_new, np.ones(len(keys), bool)]),
        )

    def placed(self, n_documents: int) -> Self:
        """Return the sample with none new, as the topics were just placed from `n_documents`."""
        return replace(self, is_new=np.zeros(len(self), bool), n_placed=n_documents)

    def spread_over(self, sources: np.ndarray) -> Self:
        """Return a narrow model's sample with more columns.

        `sources` gives each new column's old number, or 0, the spare, if it is to be empty.
        """
        places = np.append(0, np.flatnonzero(sources)).astype(self.X.indices.dtype)
        parts = (self.X.data, places[self.X.indices], self.X.indptr)
        return replace(self, X=sparse.csr_array(parts, shape=(len(self), len(sources))))

    def pack(self) -> dict[str, np.ndarray]:
        """Return the arrays that stand for the sample in a model file."""
        return {
            "reservoir.data": self.X.data,
            "reservoir.indices": self.X.indices,
            "reservoir.indptr": self.X.indptr,
            "reservoir.labels": self.labels,
            "reservoir.keys": self.keys,
            "reservoir.is_new": self.is_new,
            "reservoir.n_placed": np.array([self.n_placed]),
        }

    @classmethod
    def unpack(cls, arrays: dict[str, np.ndarray], n_words: int, n_classes: int) -> Self | None:
        """Return the checked sample from a model file's arrays, or None if they hold none."""
        if "reservoir.keys" not in arrays:
            return None
        keys = arrays["reservoir.keys"].astype(np.int64)
        labels = arrays["reservoir.labels"].astype(np.int64)
        is_new = arrays["reservoir.is_new"].astype(bool)
        parts = tuple(arrays[f"reservoir.{name}"] for name in ("data", "indices", "indptr"))
        X = sparse.csr_array(parts, shape=(len(keys), n_words), dtype=np.float32)
        X.check_format()  # compiled kernels trust these indices
        has_rows = keys.shape == labels.shape == is_new.shape == X.shape[:1]
        if not has_rows or (labels >= n_classes).any() or (X.data <= 0).any():
            raise ValueError("The documents that its stream has kept are malformed.")
        return cls(X, labels, keys, is_new, int(arrays["reservoir.n_placed"][0]))
