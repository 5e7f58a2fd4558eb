"""``readout="documents"``: the telling words of each topic's most typical documents."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._counts.rows import CPU, AllReduce, SparseRows, empty_table
from sktopics._topics.readout.cosines import centroid_cosines

# A document's weight in a topic grows by this power of its proportion of the topic.
_PROPORTION_POWER = 4

# It also grows by this power of its cosine with the topic's centroid.
_COSINE_POWER = 5

# Cosines count up to this multiple of the topic's mean cosine. Otherwise copies of one document
# would name the topic by their rare words.
_MAX_RELATIVE_COSINE = 1.6

# A document's weight grows with its number of distinct words up to this, and then falls. Otherwise
# a few long documents would name the topic by their rare words, and S2WTM's words for
# `biomedical` would be less coherent.
_BEST_LENGTH = 30

# The weight grows and falls by this power of the length.
_LENGTH_POWER = 0.5

# Counts are raised to this power, so that a document's repeats of a word add little.
_COUNT_POWER = 0.25

# The power of a word's lift: its use in the topic, over its use in the corpus.
_LIFT_POWER = 0.6

# The power of a word's use in the topic, over its use in the topic that uses it most.
_RUNNER_UP_POWER = 2

# The least divisor for a topic's use of words, near the smallest normal float32. The high powers
# above can make that use very small.
_LEAST_USE = 1e-37

# The least divisor for a word's use in the corpus.
_TINY = 1e-30


@dataclass(frozen=True)
class TopicSums:
    """Running sums from which `components_` follows. Model files hold them under these names."""

    centroids: Tensor  # words x topics: log-tf-idf, weighted by the topic proportions
    usage: Tensor  # words x topics: damped counts, weighted by how typical a document is
    overall: Tensor  # for each word, the damped counts of all documents

    @classmethod
    def empty(cls, n_words: int, n_topics: int, device: torch.device = CPU) -> Self:
        """Return the sums of no documents."""
        centroids, usage = empty_table(2, n_words, n_topics, device=device).zero_()
        return cls(centroids, usage, overall=usage.new_zeros(n_words))

    def add_documents(
        self,
        counts: csr_array,
        tfidf: SparseRows,
        theta: Tensor,
        seeds: Tensor,
        keep: float,
        all_reduce: AllReduce,
    ) -> Self:
        """Return these sums times `keep`, plus those of documents with the proportions `theta`.

        A document counts in a topic as far as it has that topic, resembles the topic's centroid,
        and is of middling length. `tfidf` has the same entries as `counts`. `seeds` has two rows:
        the seed words' columns, and their topics.
        """
        n_words = len(self.usage)
        weights = theta**_PROPORTION_POWER
        new_centroids = tfidf.transposed(n_words) @ weights
        centroids = all_reduce(new_centroids).add_(self.centroids, alpha=keep)

        cosines, mean_cosines = centroid_cosines(tfidf, weights, centroids, seeds, all_reduce)
        weights *= cosines.minimum(_MAX_RELATIVE_COSINE * mean_cosines) ** _COSINE_POWER
        relative_lengths = tfidf.offsets.diff().to(theta)[:, None] / _BEST_LENGTH
        weights *= relative_lengths.minimum(1 / relative_lengths.clamp_min(1)) ** _LENGTH_POWER

        damped_counts = torch.from_numpy(counts.data**_COUNT_POWER).to(theta)
        by_word = tfidf.with_values(damped_counts).transposed(n_words)
        usage = all_reduce(by_word @ weights).add_(self.usage, alpha=keep)
        overall = all_reduce(by_word.sum_rows(by_word.values)).add_(self.overall, alpha=keep)
        return type(self)(centroids, usage, overall)

    def topics(self) -> np.ndarray:
        """Return the weights of topics x words, whose rows do not yet sum to 1.

        With ``use`` a word's share of the topic's usage::

            weight = use * (use / use in the corpus)^0.6 * (use / largest use in any topic)^2
        """
        usage = self.usage.numpy()
        weights = usage / np.maximum(usage.sum(axis=0), _LEAST_USE)
        relative_use = weights / np.maximum(weights.max(axis=1, keepdims=True), _LEAST_USE)
        weights **= 1 + _LIFT_POWER
        weights *= relative_use**_RUNNER_UP_POWER
        weights /= np.maximum(self.overall.numpy(), _TINY)[:, None] ** _LIFT_POWER
        return weights.T
