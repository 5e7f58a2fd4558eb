"""Running word totals, and the weighting of counts that follows from them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

from sktopics._counts.matrix import column_sums, with_data

Total = Callable[[np.ndarray], np.ndarray]  # adds an array up over the training processes

# A word that is in every document keeps a little weight, so that it can still be predicted.
_MIN_IDF = 0.05


@dataclass(frozen=True)
class WordStatistics:
    n_documents: np.ndarray  # of shape (1,); the others have one item a word
    documents: np.ndarray
    counts: np.ndarray
    weights: np.ndarray
    discounts: np.ndarray  # factors of the idf, set when the topics are placed

    @classmethod
    def empty(cls, n_words: int) -> Self:
        documents, counts, weights = np.zeros((3, n_words))
        return cls(np.zeros(1), documents, counts, weights, np.ones(n_words, np.float32))

    def including(self, X: csr_array, weighting: str, total: Total) -> tuple[Self, csr_array]:
        """Return the totals with `X` added, and `X` weighted by them."""
        new = replace(
            self,
            n_documents=self.n_documents + total(np.array([float(X.shape[0])])),
            documents=self.documents + total(column_sums(X, presence=True)),
            counts=self.counts + total(column_sums(X)),
        )
        weighted = new.weigh(X, weighting)
        return replace(new, weights=self.weights + total(column_sums(weighted))), weighted

    def taking(self, rows: np.ndarray) -> Self:
        """The totals of these words, in this order."""
        by_word = (self.documents, self.counts, self.weights, self.discounts)
        return type(self)(self.n_documents, *(totals[rows] for totals in by_word))

    @cached_property
    def seen(self) -> np.ndarray:
        return self.documents > 0

    @cached_property
    def idf(self) -> np.ndarray:
        idf = np.log2(self.n_documents / np.maximum(self.documents, 1))
        return (np.maximum(idf, _MIN_IDF) * self.seen * self.discounts).astype(np.float32)

    def weigh(self, X: csr_array, weighting: str) -> csr_array:
        """The network's view of `X`. Words that training never met get no weight."""
        if weighting == "counts":
            return with_data(X, X.data * self.seen[X.indices])
        data = self.idf[X.indices]
        data *= np.log1p(X.data) if weighting == "log-tfidf" else X.data
        weighted = with_data(X, data)
        inplace_csr_row_normalize_l2(weighted)
        return weighted

    def shares(self) -> np.ndarray:
        """Each word's share of the weighted corpus. An unseen word gets less than any other."""
        floor = 0.1 * self.weights[self.weights > 0].min() / max(1, np.sum(~self.seen) ** 0.5)
        weights = np.maximum(self.weights, floor)
        return weights / weights.sum()
