"""The documents that one call of `fit` or `partial_fit` learns from."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from sktopics._counts.copies import drop_surplus_copies
from sktopics._counts.matrix import sample_rows
from sktopics._fit.process_group import ProcessGroup
from sktopics._fit.spec import Spec


@dataclass(frozen=True)
class Documents:
    """This rank's documents to learn from, of which none has more copies than `max_copies` allows.

    Making one sums its sizes over the ranks, so every rank must make the same calls in turn.
    """

    spec: Spec
    process_group: ProcessGroup
    X: sparse.csr_array
    labels: np.ndarray | None  # class numbers, with -1 for an unlabelled document
    origins: np.ndarray  # each document's row in the caller's `X`, or -1 if it is not from there
    n_documents: int  # on all ranks
    n_entries: int  # on all ranks
    representative: np.ndarray | None  # the rows that are a fair sample of the corpus, if not all

    @classmethod
    def select(
        cls,
        spec: Spec,
        process_group: ProcessGroup,
        X: sparse.csr_array,
        labels: np.ndarray | None,
        origins: np.ndarray,
        is_representative: np.ndarray | None = None,
    ) -> Self:
        """Return these documents, less the copies that are too many."""
        if spec.max_copies:
            kept = drop_surplus_copies(X, labels, spec.max_copies, spec.n_components)
            if len(kept) < X.shape[0]:
                X = X[kept]
                labels = None if labels is None else labels[kept]
                origins = origins[kept]
                is_representative = None if is_representative is None else is_representative[kept]
        n_documents, n_entries = process_group.total(np.array([X.shape[0], X.nnz])).tolist()
        representative = None if is_representative is None else np.flatnonzero(is_representative)
        return cls(spec, process_group, X, labels, origins, n_documents, n_entries, representative)

    def __len__(self) -> int:
        return self.X.shape[0]

    def subset(self, rows: np.ndarray) -> Self:
        """Return only these of the documents."""
        labels = None if self.labels is None else self.labels[rows]
        return self.select(self.spec, self.process_group, self.X[rows], labels, self.origins[rows])

    def prepend(
        self, X: sparse.csr_array, labels: np.ndarray | None, is_representative: np.ndarray
    ) -> Self:
        """Return the documents of `X`, which the caller did not pass, followed by these.

        `labels` are those of `X`, or None for a model without classes. `is_representative` has an
        item for each document of both.
        """
        if labels is not None:
            labels = np.concatenate([labels, self._labels_of(np.arange(len(self)))])
        origins = np.append(np.full(X.shape[0], -1), self.origins)
        X = sparse.vstack([X, self.X], format="csr")
        return self.select(self.spec, self.process_group, X, labels, origins, is_representative)

    def sample(
        self, rng: np.random.Generator, max_rows: int, max_entries: int, min_rows: int = 0
    ) -> np.ndarray:
        """Return this rank's rows in a random sample of the representative documents.

        The limits are those of `sample_rows`, for all ranks together. Each rank gets a part of
        them in proportion to its entries, and takes at least one document if it has any.
        """
        share = self.X.nnz / max(self.n_entries, 1)
        max_rows = math.ceil(share * max_rows)
        max_entries = math.ceil(share * max_entries)
        min_rows = max(math.ceil(share * min_rows), 1)
        if self.representative is None:
            return sample_rows(self.X, rng, max_rows, max_entries, min_rows)
        chosen = sample_rows(self.X[self.representative], rng, max_rows, max_entries, min_rows)
        return self.representative[chosen]

    def gather(self, rows: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
        """Return the counts of the rows that each rank names, and their class numbers or -1."""
        X = sparse.vstack(self.process_group.gather(self.X[rows]), format="csr")
        labels = np.concatenate(self.process_group.gather(self._labels_of(rows)))
        return X, labels

    def _labels_of(self, rows: np.ndarray) -> np.ndarray:
        return np.full(len(rows), -1) if self.labels is None else self.labels[rows]
