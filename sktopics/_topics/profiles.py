"""Running sums that describe each topic's documents, and the fit scores that follow from them.

Proportions always sum to 1, so they cannot say that a document is about none of the topics. Its
*fit* can: the weighted mean worth of its words to the topic that suits it best. `word_worth.py`
computes that, and doc/models.md gives the formula.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._counts.rows import CPU, AllReduce, SparseRows, empty_table
from sktopics._counts.statistics import Total, WordStatistics
from sktopics._topics.sharpening import MEMBER_POWER, SHARE_POWER, sharpen
from sktopics._topics.word_worth import MAX_WORTH, WordWorth, total_weights

# A fit of this share of the median training document's is always enough for a topic.
_SUFFICIENT_FIT = 0.6

# Real vocabularies have about this share of the rare words' uses that Zipf's law gives them.
_ZIPF_TAIL_SHARE = 0.8

# The histograms of fits have this many bins, from 0 to MAX_WORTH. Model files depend on it.
_N_BINS = 600

# The row of `Profiles.fits` for fits from counts alone.
_FROM_COUNTS = 0

# The row for fits in which a text's unknown words count against it. Only texts add to it.
_FROM_TEXTS = 1


@dataclass(frozen=True)
class Profiles:
    """Running sums over the training documents. Model files hold the fields under their names."""

    centroids: Tensor  # words x topics: the summed log-tf-idf of each topic's documents
    sizes: np.ndarray  # documents in each topic, which `inspection.prevalence` starts from
    fits: np.ndarray  # two histograms of the documents' fits: _FROM_COUNTS and _FROM_TEXTS

    @classmethod
    def empty(cls, n_words: int, n_topics: int, device: torch.device = CPU) -> Self:
        """Return the sums of no documents."""
        return cls(
            centroids=empty_table(n_words, n_topics, device=device).zero_(),
            sizes=np.zeros(n_topics),
            fits=np.zeros((2, _N_BINS)),
        )

    def add_documents(
        self, tfidf: SparseRows, theta: Tensor, keep: float, all_reduce: AllReduce
    ) -> Self:
        """Return these sums times `keep`, plus those of documents with the proportions `theta`.

        The documents' fits are added later, by `add_fits`, for they need the new centroids.
        """
        n_words = len(self.centroids)
        new_centroids = tfidf.transposed(n_words) @ sharpen(theta, MEMBER_POWER)
        new_sizes = all_reduce(sharpen(theta, SHARE_POWER).sum(dim=0, dtype=torch.float64))
        return type(self)(
            centroids=all_reduce(new_centroids).add_(self.centroids, alpha=keep),
            sizes=new_sizes.numpy(force=True) + keep * self.sizes,
            fits=keep * self.fits,
        )

    def add_fits(
        self, X: csr_array, n_unknown: np.ndarray | None, statistics: WordStatistics, total: Total
    ) -> Self:
        """Return these sums with the fits of the training documents `X` added to the histograms.

        Each document is scored with its own words taken out of the centroid, so that it fits as a
        new document would. Empty documents are left out.
        """
        summed_worth = WordWorth(self.centroids).sum_by_document(X, statistics, leave_out=True)
        has_words = np.diff(X.indptr) > 0
        histograms = np.zeros_like(self.fits)
        fits = summed_worth / total_weights(X, None, statistics)
        histograms[_FROM_COUNTS] = _histogram(fits[has_words])
        if n_unknown is not None:
            fits = summed_worth / total_weights(X, n_unknown, statistics)
            histograms[_FROM_TEXTS] = _histogram(fits[has_words])
        return replace(self, fits=self.fits + total(histograms))

    def scores(
        self,
        X: csr_array,
        n_unknown: np.ndarray | None,
        statistics: WordStatistics,
        ignored: Sequence[int] = (),
    ) -> np.ndarray:
        """Return each document's fit: 0 with no known word, and about 1 for a typical document.

        `n_unknown` counts each text's words that have no column, if that is known. No word has any
        worth to the `ignored` topics.
        """
        worth = WordWorth(self.centroids, ignored)
        summed_worth = worth.sum_by_document(X, statistics, leave_out=False)
        return summed_worth / total_weights(X, n_unknown, statistics)

    def threshold(self, outlier_share: float, statistics: WordStatistics, cut: int | None) -> float:
        """Return the least fit that earns a topic.

        At most `outlier_share` of the training documents lie below it, and fewer if they fit well.

        `cut` is None when counts are judged. For texts it is the fewest documents that a word
        needed to get a column. If the model was fitted on counts alone, that tells how many unknown
        words are usual, and the threshold is lowered to allow for them.
        """
        if cut is None:
            return _threshold_of(self.fits[_FROM_COUNTS], outlier_share)
        if self.fits[_FROM_TEXTS].any():
            return _threshold_of(self.fits[_FROM_TEXTS], outlier_share)
        threshold = _threshold_of(self.fits[_FROM_COUNTS], outlier_share)
        if not threshold:
            return 0.0
        return threshold * _estimate_known_share(statistics, cut)


def _histogram(fits: np.ndarray) -> np.ndarray:
    counts, _ = np.histogram(fits.clip(0, MAX_WORTH), _N_BINS, range=(0, MAX_WORTH))
    return counts


def _threshold_of(histogram: np.ndarray, outlier_share: float) -> float:
    """Return the `outlier_share` quantile of a histogram of fits, or a sufficient fit if less."""
    cumulative = np.cumsum(histogram)
    n_documents = cumulative[-1]
    if not outlier_share or not n_documents:
        return 0.0
    ranks = n_documents * np.array([outlier_share, 0.5])
    quantile_bin, median_bin = np.searchsorted(cumulative, ranks, side="right")
    return min(quantile_bin, _SUFFICIENT_FIT * median_bin) * MAX_WORTH / _N_BINS


def _estimate_known_share(statistics: WordStatistics, min_df: int) -> float:
    """Estimate the share of the training texts' weight that lay in words which got a column.

    Words in fewer than `min_df` documents got none. By Zipf's law, the words that are in f
    documents have, together, about 1 / f times the uses of the words that are in one. The words
    from `min_df` up to twice that give the scale.
    """
    documents = statistics.documents
    uses_just_above = documents[documents < 2 * min_df].sum()
    zipf_below = (1 / np.arange(1, min_df)).sum()
    zipf_just_above = (1 / np.arange(min_df, 2 * min_df)).sum()
    missing_uses = uses_just_above * zipf_below / zipf_just_above

    known_weight = documents @ statistics.idf
    missing_weight = _ZIPF_TAIL_SHARE * missing_uses * statistics.idf.max()
    return float(known_weight / (known_weight + missing_weight))
