"""``readout="documents"``: the telling words of each topic's most typical documents."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._counts.rows import CPU, AllReduce, SparseRows, empty_table
from sktopics._topics.scores import SEED_BONUS

# A document's say in a topic grows with its proportion, its cosine and its length. The last two
# have a limit, or a few long documents, or copies of one, would name the topic by their rare words.
_THETA_POWER, _COSINE_POWER, _LENGTH_POWER = 4, 5, 0.5
_COSINE_CAP, _BEST_LENGTH = 1.6, 30  # times the topic's mean cosine; distinct words
_COUNT_POWER, _LIFT_POWER, _RIVAL_POWER = 0.25, 0.6, 2


@dataclass(frozen=True)
class TopicSums:
    """Running sums, words x topics, from which `components_` follows."""

    centroids: Tensor  # tf-idf, weighted by the topic proportions
    usage: Tensor  # damped counts, weighted by how typical of the topic a document is
    overall: Tensor  # damped counts of all documents, of shape (words,)

    @classmethod
    def empty(cls, n_words: int, n_topics: int, device: torch.device = CPU) -> Self:
        centroids, usage = empty_table(2, n_words, n_topics, device=device).zero_()
        return cls(centroids, usage, usage.new_zeros(n_words))

    def including(
        self,
        counts: csr_array,
        tfidf: SparseRows,
        theta: Tensor,
        seeds: Tensor,
        keep: float,
        add: AllReduce,
    ) -> Self:
        """Add documents, after multiplying the old sums by `keep`.

        A document speaks for a topic as far as the network gives it to that topic and it
        resembles the topic's centroid.
        """
        weights, n_words = theta**_THETA_POWER, len(self.usage)
        centroids = add(tfidf.transposed(n_words) @ weights).add_(self.centroids, alpha=keep)
        cosines, typical = resemblance(tfidf, weights, centroids, seeds, add)
        weights *= cosines.minimum(_COSINE_CAP * typical) ** _COSINE_POWER
        lengths = tfidf.offsets.diff().to(theta)[:, None] / _BEST_LENGTH
        weights *= lengths.minimum(1 / lengths.clamp_min(1)) ** _LENGTH_POWER
        damped = tfidf.with_values(torch.from_numpy(counts.data**_COUNT_POWER).to(theta))
        damped = damped.transposed(n_words)
        usage = add(damped @ weights).add_(self.usage, alpha=keep)
        overall = add(damped.sum_rows(damped.values)).add_(self.overall, alpha=keep)
        return type(self)(centroids, usage, overall)

    def topics(self) -> np.ndarray:
        """Topics x words, unnormalised: a word's use in the topic, tilted by its lift.

        A word that another topic uses more is marked down.
        """
        usage = self.usage.numpy()
        usage = usage / np.maximum(usage.sum(axis=0), 1e-37)
        rivalry = usage / np.maximum(usage.max(axis=1, keepdims=True), 1e-37)
        usage **= 1 + _LIFT_POWER
        usage *= rivalry**_RIVAL_POWER
        usage /= np.maximum(self.overall.numpy(), 1e-30)[:, None] ** _LIFT_POWER
        return usage.T


def resemblance(
    tfidf: SparseRows, weights: Tensor, centroids: Tensor, seeds: Tensor, add: AllReduce
) -> tuple[Tensor, Tensor]:
    """The documents' cosines with the centroids' roots, and each topic's weighted mean of them.

    `seeds` holds the columns of the seed words above their topics.
    """
    profiles = empty_table(*centroids.shape, device=centroids.device)
    torch.div(centroids, centroids.sum(dim=0).clamp_min(1e-30), out=profiles).sqrt_()
    profiles[seeds[0], seeds[1]] += SEED_BONUS
    cosines = tfidf @ profiles
    mass, weighted = add(torch.stack([weights.sum(dim=0), (weights * cosines).sum(dim=0)]))
    return cosines, weighted / mass.clamp_min(1e-30)
