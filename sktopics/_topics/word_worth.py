"""The two sides of a document's fit: the worth of its words to a topic, and their total weight.

    weight[v] = log(1 + count[v]) * idf[v], with a long text's counts scaled down to a passage's
    fit       = sum_v weight[v] * worth[v, best topic] / sum_v weight[v]

A word that the model does not know has a weight and no worth.
"""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.linalg import vector_norm

from sktopics._counts.matrix import row_blocks, with_data
from sktopics._counts.rows import SparseRows, empty_table
from sktopics._counts.statistics import WordStatistics

# A topic's typical word is worth about 1, and no word more than this, so that one telling word
# cannot outweigh several unknown ones.
MAX_WORTH = 1.8

# A word's worth grows as this power of its share of the topic. A steeper rule lets a few rare words
# of one topic carry an unrelated text. A flatter one tells a related subject from the topic less
# well.
_SHARE_POWER = 1 / 3

# Below this fraction of a typical word's share, worth falls to 0 about linearly instead.
_LINEAR_RANGE = 0.2

# Words that few topics share are worth more, by this power of the chance that two uses are in the
# same topic. More would let a few rare words carry an unrelated text.
_PURITY_POWER = 0.2

# A broad topic's words have small shares. Their worth is raised this far, from 0 to 1, towards that
# of a narrow topic's words.
_EQUALISATION = 0.75

# The factor on a document's worth if it takes two topics to explain its words.
_TWO_TOPICS_FACTOR = 0.75

# A longer text is scaled down to this many tokens.
_PASSAGE_TOKENS = 300

# The least divisor.
_TINY = 1e-30

# The least typical worth of a topic's words, which an empty topic gets.
_LEAST_TYPICAL_WORTH = 1e-12


class WordWorth:
    """How strongly each word suggests each topic, from 0 to `MAX_WORTH`.

    `centroids` is words x topics. No word has any worth to the `ignored` topics.
    """

    def __init__(self, centroids: Tensor, ignored: Sequence[int] = ()) -> None:
        self.centroids = centroids
        self.topic_totals = centroids.sum(dim=0).clamp_min(_TINY)

        # Tables of words x topics can be large, so all steps work in place in these two.
        shares, worth = empty_table(2, *centroids.shape, device=centroids.device)
        torch.div(centroids, self.topic_totals, out=shares)
        self.purity = vector_norm(shares, dim=1) / shares.sum(dim=1).clamp_min(_TINY)
        self.purity **= 2 * _PURITY_POWER

        # A typical word is that of a random use, so its expected share is the sum of the squares.
        typical_shares = torch.square(shares, out=worth).sum(dim=0)
        self.share_offset = _LINEAR_RANGE * float(typical_shares.quantile(0.5))

        self._turn_into_worth(worth.copy_(shares), self.purity[:, None])
        typical_worth = shares.mul_(worth).sum(dim=0).clamp_min(_LEAST_TYPICAL_WORTH)
        median_worth = typical_worth.quantile(0.5)
        self.topic_scales = typical_worth**-_EQUALISATION * median_worth ** (_EQUALISATION - 1)
        for topic in ignored:
            self.topic_scales[topic] = 0
        self.table = worth.mul_(self.topic_scales).clamp_max_(MAX_WORTH)

    def sum_by_document(
        self, X: csr_array, statistics: WordStatistics, *, leave_out: bool
    ) -> np.ndarray:
        """Return each document's sum of its words' weights times their worth to its best topic.

        If it gives more, each word counts at its better worth of the two best topics, times a
        penalty. With `leave_out`, the documents are among those in the centroids, and each is taken
        out of its best topic's before its words are valued.
        """
        sums = np.zeros(X.shape[0])
        for rows, block in row_blocks(X):
            sums[rows] = self._sum_block(block, statistics, leave_out).numpy(force=True)
        return sums

    def _sum_block(self, X: csr_array, statistics: WordStatistics, leave_out: bool) -> Tensor:
        """Return `sum_by_document` for a block of rows that is small enough for the device."""
        device = self.table.device
        n_topics = self.table.shape[1]
        counts, _ = scale_to_passage(X)
        weights = np.log1p(counts) * statistics.idf[X.indices]
        words = SparseRows.from_csr(with_data(X, weights), device)
        best_topics = (words @ self.table).topk(min(2, n_topics)).indices

        # For the best topic and then the second best: each entry's weight times its worth there.
        terms = []
        for rank, document_topics in enumerate(best_topics.T):
            topics = document_topics.index_select(0, words.rows)
            places = words.columns * n_topics + topics
            if leave_out and rank == 0:
                own_values = torch.from_numpy(statistics.weigh(X, "log-tfidf").data).to(device)
                others_values = (self.centroids.take(places) - own_values).clamp_min_(0)
                worth = self._worth_of_entries(others_values, words.columns, topics)
            else:
                worth = self.table.take(places)
            terms.append(worth.mul_(words.values))

        terms.append(_TWO_TOPICS_FACTOR * terms[0].maximum(terms[-1]))
        return torch.stack([words.sum_rows(term) for term in terms]).amax(dim=0)

    def _worth_of_entries(self, values: Tensor, words: Tensor, topics: Tensor) -> Tensor:
        """Return the worth of each word to its topic, were the centroid to hold this value."""
        shares = values / self.topic_totals.take(topics)
        worth = self._turn_into_worth(shares, self.purity.take(words))
        return worth.mul_(self.topic_scales.take(topics)).clamp_max_(MAX_WORTH)

    def _turn_into_worth(self, shares: Tensor, purity: Tensor) -> Tensor:
        """Turn words' shares of a topic, in place, into their worth before the topic's scale."""
        roots = shares.add_(self.share_offset).pow_(_SHARE_POWER)
        return roots.sub_(self.share_offset**_SHARE_POWER).clamp_min_(0).mul_(purity)


def total_weights(
    X: csr_array, n_unknown: np.ndarray | None, statistics: WordStatistics
) -> np.ndarray:
    """Return the total weight of each document's words, which is above 0.

    A word that has a column but was not in training weighs as the rarest known word. Each of the
    `n_unknown` words that have no column weighs as one use of that word.
    """
    highest_idf = statistics.idf.max()
    counts, factors = scale_to_passage(X)
    log_counts = with_data(X, np.log1p(counts))
    weights = (log_counts @ np.where(statistics.seen, statistics.idf, highest_idf)).astype(float)
    if n_unknown is not None:
        # One use is a count of 1. But if `X` holds smaller values, such as tf-idf, it is the mean.
        mean_entries = log_counts.sum(axis=1) / np.maximum(np.diff(X.indptr), 1)
        one_use = np.minimum(mean_entries, np.log1p(factors))
        weights += n_unknown * one_use * highest_idf
    return np.maximum(weights, _TINY)


def scale_to_passage(X: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Return the `data` of `X` with long rows scaled down to a passage, and each row's factor.

    A long text uses nearly any word once. It is about the words that it uses often.
    """
    factors = np.minimum(_PASSAGE_TOKENS / np.maximum(X.sum(axis=1), 1), 1)
    return X.data * factors.repeat(np.diff(X.indptr)), factors
