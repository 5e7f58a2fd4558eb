"""Running word totals, and the weighting of counts that follows from them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

from sktopics._counts.matrix import column_sums, with_data

# A function that returns the sum of an array over the training processes.
Total = Callable[[np.ndarray], np.ndarray]

# A word that is in every document keeps a little weight, so that it can still be predicted.
_MIN_IDF = 0.05

# In `shares`, a lone unseen word gets this fraction of the weight of the rarest seen one.
_UNSEEN_WEIGHT = 0.1


@dataclass(frozen=True)
class WordStatistics:
    """Totals over the training documents so far. Model files hold the fields under their names."""

    n_documents: np.ndarray  # of shape (1,). The other fields have an item for each word
    documents: np.ndarray  # how many documents use the word
    counts: np.ndarray  # how often it is used
    weights: np.ndarray  # the sum of its entries after `weigh`
    discounts: np.ndarray  # a factor on its idf, below 1 if it is redundant. Set at a fit's start

    @classmethod
    def empty(cls, n_words: int) -> Self:
        """Return the totals of no documents."""
        return cls(
            n_documents=np.zeros(1),
            documents=np.zeros(n_words),
            counts=np.zeros(n_words),
            weights=np.zeros(n_words),
            discounts=np.ones(n_words, np.float32),
        )

    def add_documents(self, X: csr_array, weighting: str, total: Total) -> tuple[Self, csr_array]:
        """Return the totals with the documents `X` added, and `X` weighted by those new totals."""
        counted = replace(
            self,
            n_documents=self.n_documents + total(np.array([float(X.shape[0])])),
            documents=self.documents + total(column_sums(X, presence=True)),
            counts=self.counts + total(column_sums(X)),
        )
        weighted = counted.weigh(X, weighting)
        weights = self.weights + total(column_sums(weighted))
        return replace(counted, weights=weights), weighted

    def select_words(self, rows: np.ndarray) -> Self:
        """Return the totals of these words, in this order."""
        return replace(
            self,
            documents=self.documents[rows],
            counts=self.counts[rows],
            weights=self.weights[rows],
            discounts=self.discounts[rows],
        )

    @cached_property
    def seen(self) -> np.ndarray:
        """Whether each word is in any training document."""
        return self.documents > 0

    @cached_property
    def idf(self) -> np.ndarray:
        """Each word's inverse document frequency, times its discount, or 0 if it is unseen."""
        idf = np.log2(self.n_documents / np.maximum(self.documents, 1))
        idf = np.where(self.seen, np.maximum(idf, _MIN_IDF), 0)
        return (idf * self.discounts).astype(np.float32)

    def weigh(self, X: csr_array, weighting: str) -> csr_array:
        """Return `X` weighted as "counts", "tfidf" or "log-tfidf". Unseen words get no weight.

        With either tf-idf, the rows have unit length. The result keeps every entry of `X`.
        """
        if weighting == "counts":
            return with_data(X, np.where(self.seen[X.indices], X.data, 0))
        data = self.idf[X.indices]
        if weighting == "log-tfidf":
            data *= np.log1p(X.data)
        else:
            data *= X.data
        weighted = with_data(X, data)
        inplace_csr_row_normalize_l2(weighted)
        return weighted

    def shares(self) -> np.ndarray:
        """Return each word's share of the weighted corpus.

        An unseen word gets a positive share below any other's, and the less the more there are.
        """
        least_weight = self.weights[self.weights > 0].min()
        n_unseen = np.sum(~self.seen)
        floor = _UNSEEN_WEIGHT * least_weight / max(1, n_unseen**0.5)
        weights = np.maximum(self.weights, floor)
        return weights / weights.sum()
