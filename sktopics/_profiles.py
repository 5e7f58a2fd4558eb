"""What each topic's documents look like, and how well another document fits them.

Proportions always sum to 1, so they cannot say that a document is about none of the topics.
doc/models.md gives the formula that can.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from sktopics._statistics import Total, WordStatistics
from sktopics._utils.matrix import SHARE_POWER, row_blocks, sharpened, with_data

MEMBER_POWER = 4  # of the proportions: a document speaks mostly for its largest topic
# A word's worth is the cube root of its share of the topic, and is linear below this part of a
# typical share. A steeper rule, or more weight on purity, lets a few rare words of one topic carry
# an unrelated text. A flatter one tells a related subject from the topic less well.
_SLIGHT, _PURITY_POWER = 0.2, 0.2
_EVENING = 0.75  # how far broad topics' words are raised to the worth of narrow topics'
_BEST_WORD = 1.8  # times a typical word, so that one telling word cannot outweigh unknown ones
_TWO_TOPICS = 0.75  # what words are worth if it takes two topics to explain them
_GOOD_FIT = 0.6  # of the median training document's fit: always enough for a topic
_TAIL = 0.8  # real vocabularies have about this much of the tail that Zipf's law gives them
_BINS = 600
_PASSAGE = 300  # tokens


@dataclass(frozen=True)
class Profiles:
    """Running sums over the training documents."""

    centroids: np.ndarray  # words x topics: log-tf-idf
    sizes: np.ndarray  # documents in each topic, as `inspection.prevalence` counts them
    fits: np.ndarray  # two histograms: from counts alone, and with a text's unknown words

    @classmethod
    def empty(cls, n_words: int, n_topics: int) -> Self:
        centroids = np.zeros((n_words, n_topics), np.float32)
        return cls(centroids, np.zeros(n_topics), np.zeros((2, _BINS)))

    def including(self, tfidf: csr_array, theta: np.ndarray, keep: float, total: Total) -> Self:
        """Add documents, after multiplying the old sums by `keep`."""
        centroids = total(tfidf.T @ sharpened(theta, MEMBER_POWER)) + keep * self.centroids
        sizes = total(sharpened(theta, SHARE_POWER).sum(axis=0, dtype=float)) + keep * self.sizes
        return type(self)(centroids, sizes, keep * self.fits)

    def including_fits(
        self, X: csr_array, n_unknown: np.ndarray | None, statistics: WordStatistics, total: Total
    ) -> Self:
        """Note how documents that are in the sums would fit if they were not, as new ones do."""
        evidence, fits = self._evidence(X, statistics, (), leave_out=True), np.zeros_like(self.fits)
        for row, unknown in enumerate([None] if n_unknown is None else [None, n_unknown]):
            scores = (evidence / _weights(X, unknown, statistics))[np.diff(X.indptr) > 0]
            fits[row] = np.histogram(scores.clip(0, _BEST_WORD), _BINS, (0, _BEST_WORD))[0]
        return replace(self, fits=self.fits + total(fits))

    def scores(
        self,
        X: csr_array,
        n_unknown: np.ndarray | None,
        statistics: WordStatistics,
        ignored: Sequence[int] = (),
    ) -> np.ndarray:
        """Each document's fit: 0 without a known word, and about 1 for a topic's own documents."""
        weights = _weights(X, n_unknown, statistics)
        return self._evidence(X, statistics, ignored, leave_out=False) / weights

    def threshold(self, outlier_share: float, statistics: WordStatistics, cut: int | None) -> float:
        """The least fit that earns a topic.

        `cut` is None for counts. For texts it is the fewest documents that a word needed to get a
        column. If the fit was shown only counts, that tells how many unknown words are usual.
        """
        has_texts = cut is not None and self.fits[1].any()
        below = np.cumsum(self.fits[int(has_texts)])
        if not (outlier_share and below[-1]):
            return 0.0
        least, median = np.searchsorted(below, below[-1] * np.array([outlier_share, 0.5]), "right")
        threshold = min(least, _GOOD_FIT * median) * _BEST_WORD / _BINS
        return threshold if cut is None or has_texts else threshold * _known_share(statistics, cut)

    def _evidence(
        self, X: csr_array, statistics: WordStatistics, ignored: Sequence[int], *, leave_out: bool
    ) -> np.ndarray:
        """The sum, over a document's words, of their weights times their worth where it is best."""
        totals = np.maximum(self.centroids.sum(axis=0), 1e-30)
        shares = self.centroids / totals
        purity = np.square(shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-30))
        purity = purity.sum(axis=1) ** _PURITY_POWER
        slight = _SLIGHT * np.median(np.einsum("vk,vk->k", shares, shares))
        worth = (np.cbrt(shares + slight) - np.cbrt(slight)) * purity[:, None]
        typical = np.maximum(np.einsum("vk,vk->k", shares, worth), 1e-12)
        scale = typical**-_EVENING * np.median(typical) ** (_EVENING - 1)
        scale[list(ignored)] = 0
        worth = np.minimum(worth * scale, _BEST_WORD)
        evidence = np.zeros(X.shape[0])
        for rows, block in row_blocks(X):
            logs, words = np.log1p(per_passage(block)[0]), block.indices
            weights = with_data(block, logs * statistics.idf[words])
            sums, alone = weights @ worth, []
            parts: list[np.ndarray] = []
            own = statistics.weigh(block, "log-tfidf").data if leave_out else None
            for _ in range(min(2, worth.shape[1])):  # the best topic, and the next
                best = sums.argmax(axis=1)
                sums[np.arange(len(best)), best] = -1
                topics = best.repeat(np.diff(block.indptr))
                entries = worth[words, topics]
                if own is not None and not parts:
                    others = (self.centroids[words, topics] - own).clip(0) / totals[topics]
                    left = (np.cbrt(others + slight) - np.cbrt(slight)) * purity[words]
                    entries = np.minimum(left * scale[topics], _BEST_WORD)
                parts.append(weights.data * entries)
                alone.append(with_data(block, parts[-1]).sum(axis=1))
            together = with_data(block, np.max(parts, axis=0)).sum(axis=1)
            evidence[rows] = np.max([*alone, _TWO_TOPICS * together], axis=0)
        return evidence


def per_passage(X: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The entries that a passage of each document would have, and each row's factor for that.

    A long text uses nearly any word once, and is about those that it uses often.
    """
    rates = np.minimum(_PASSAGE / np.maximum(X.sum(axis=1), 1), 1)
    return X.data * rates.repeat(np.diff(X.indptr)), rates


def _weights(X: csr_array, n_unknown: np.ndarray | None, statistics: WordStatistics) -> np.ndarray:
    """Each document's total weight, with each unknown word as one use of the rarest known one."""
    rarest = statistics.idf.max()
    counts, rates = per_passage(X)
    logs = with_data(X, np.log1p(counts))
    weights = (logs @ np.where(statistics.seen, statistics.idf, rarest)).astype(float)
    if n_unknown is not None:  # a count of 1, or the usual entry of a row of small weights
        one_use = np.minimum(logs.sum(axis=1) / np.maximum(np.diff(X.indptr), 1), np.log1p(rates))
        weights += n_unknown * one_use * rarest
    return np.maximum(weights, 1e-30)


def _known_share(statistics: WordStatistics, cut: int) -> float:
    """Estimate how much of a training text's weight lay in words that got a column.

    By Zipf's law, the words of f documents are used about 1 / f as often in all as those of one.
    The words just above the cut give the scale.
    """
    documents = statistics.documents
    just_above = documents[documents < 2 * cut].sum()
    missing = just_above * (1 / np.arange(1, cut)).sum() / (1 / np.arange(cut, 2 * cut)).sum()
    known = documents @ statistics.idf
    return float(known / (known + _TAIL * missing * statistics.idf.max()))
