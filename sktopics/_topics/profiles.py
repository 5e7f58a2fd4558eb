"""What each topic's documents look like, and how well another document fits them.

Proportions always sum to 1, so they cannot say that a document is about none of the topics.
doc/models.md gives the formula that can.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.linalg import vector_norm

from sktopics._counts.matrix import MEMBER_POWER, SHARE_POWER, row_blocks, sharpened, with_data
from sktopics._counts.rows import CPU, AllReduce, SparseRows, empty_table
from sktopics._counts.statistics import Total, WordStatistics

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

    centroids: Tensor  # words x topics: log-tf-idf
    sizes: np.ndarray  # documents in each topic, which `inspection.prevalence` starts from
    fits: np.ndarray  # two histograms: from counts alone, and with a text's unknown words

    @classmethod
    def empty(cls, n_words: int, n_topics: int, device: torch.device = CPU) -> Self:
        centroids = empty_table(n_words, n_topics, device=device).zero_()
        return cls(centroids, np.zeros(n_topics), np.zeros((2, _BINS)))

    def including(self, tfidf: SparseRows, theta: Tensor, keep: float, add: AllReduce) -> Self:
        """Add documents, after multiplying the old sums by `keep`."""
        new = tfidf.transposed(len(self.centroids)) @ sharpened(theta, MEMBER_POWER)
        sizes = add(sharpened(theta, SHARE_POWER).sum(dim=0, dtype=torch.float64))
        centroids = add(new).add_(self.centroids, alpha=keep)
        return type(self)(centroids, sizes.numpy(force=True) + keep * self.sizes, keep * self.fits)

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
        device, n_topics = self.centroids.device, self.centroids.shape[1]
        totals = self.centroids.sum(dim=0).clamp_min(1e-30)
        shares, worth = empty_table(2, *self.centroids.shape, device=device)
        torch.div(self.centroids, totals, out=shares)
        purity = vector_norm(shares, dim=1) / shares.sum(dim=1).clamp_min(1e-30)
        purity **= 2 * _PURITY_POWER
        slight = _SLIGHT * float(torch.square(shares, out=worth).sum(dim=0).quantile(0.5))

        def raw_worth(shares: Tensor, purity: Tensor) -> Tensor:
            return (
                shares.add_(slight).pow_(1 / 3).sub_(slight ** (1 / 3)).clamp_min_(0).mul_(purity)
            )

        raw_worth(worth.copy_(shares), purity[:, None])
        typical = shares.mul_(worth).sum(dim=0).clamp_min(1e-12)
        scale = typical**-_EVENING * typical.quantile(0.5) ** (_EVENING - 1)
        for topic in ignored:
            scale[topic] = 0
        worth.mul_(scale).clamp_max_(_BEST_WORD)
        evidence = np.zeros(X.shape[0])
        for rows, block in row_blocks(X):
            weights = np.log1p(per_passage(block)[0]) * statistics.idf[block.indices]
            x = SparseRows.from_csr(with_data(block, weights), device)
            parts: list[Tensor] = []
            for best in (x @ worth).topk(min(2, n_topics)).indices.T:  # the best, and the next
                topics = best.index_select(0, x.rows)
                places = x.columns * n_topics + topics
                if leave_out and not parts:
                    own = torch.from_numpy(statistics.weigh(block, "log-tfidf").data).to(device)
                    others = (self.centroids.take(places) - own).clamp_min_(0) / totals.take(topics)
                    entries = raw_worth(others, purity.take(x.columns)).mul_(scale.take(topics))
                else:
                    entries = worth.take(places)
                parts.append(entries.clamp_max_(_BEST_WORD).mul_(x.values))
            parts.append(_TWO_TOPICS * parts[0].maximum(parts[-1]))
            sums = torch.stack([x.sum_rows(part) for part in parts])
            evidence[rows] = sums.amax(dim=0).numpy(force=True)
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
