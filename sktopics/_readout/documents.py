"""``readout="documents"``: the telling words of each topic's most typical documents."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from sktopics._start.clusters import SEED_BONUS
from sktopics._statistics import Total
from sktopics._utils.matrix import column_sums, with_data

# A document's say in a topic grows with its proportion, its cosine and its length. The last two
# have a limit, or a few long documents, or copies of one, would name the topic by their rare words.
_THETA_POWER, _COSINE_POWER, _LENGTH_POWER = 4, 5, 0.5
_COSINE_CAP, _BEST_LENGTH = 1.6, 30  # times the topic's mean cosine; distinct words
_COUNT_POWER, _LIFT_POWER, _RIVAL_POWER = 0.25, 0.6, 2


@dataclass(frozen=True)
class TopicSums:
    """Running sums, words x topics, from which `components_` follows."""

    centroids: np.ndarray  # tf-idf, weighted by the topic proportions
    usage: np.ndarray  # damped counts, weighted by how typical of the topic a document is
    overall: np.ndarray  # damped counts of all documents, of shape (words,)

    @classmethod
    def empty(cls, n_words: int, n_topics: int) -> Self:
        centroids, usage = np.zeros((2, n_words, n_topics), np.float32)
        return cls(centroids, usage, np.zeros(n_words, np.float32))

    def including(
        self,
        counts: csr_array,
        tfidf: csr_array,
        theta: np.ndarray,
        seeds: np.ndarray,
        keep: float,
        total: Total,
    ) -> Self:
        """Add documents, after multiplying the old sums by `keep`.

        A document speaks for a topic as far as the network gives it to that topic and it
        resembles the topic's centroid.
        """
        weights = theta**_THETA_POWER
        centroids = total(tfidf.T @ weights) + keep * self.centroids
        cosines, typical = resemblance(tfidf, weights, centroids, seeds, total)
        weights *= np.minimum(cosines, _COSINE_CAP * typical) ** _COSINE_POWER
        lengths = np.diff(counts.indptr).astype(np.float32)[:, None] / _BEST_LENGTH
        weights *= np.minimum(lengths, 1 / np.maximum(lengths, 1)) ** _LENGTH_POWER
        damped = with_data(counts, counts.data**_COUNT_POWER)
        usage = total(damped.T @ weights) + keep * self.usage
        overall = total(column_sums(damped).astype(np.float32)) + keep * self.overall
        return type(self)(centroids, usage, overall)

    def topics(self) -> np.ndarray:
        """Topics x words, unnormalised: a word's use in the topic, tilted by its lift.

        A word that another topic uses more is marked down.
        """
        usage = self.usage / np.maximum(self.usage.sum(axis=0), 1e-37)
        rivalry = usage / np.maximum(usage.max(axis=1, keepdims=True), 1e-37)
        usage **= 1 + _LIFT_POWER
        usage *= rivalry**_RIVAL_POWER
        usage /= np.maximum(self.overall, 1e-30)[:, None] ** _LIFT_POWER
        return usage.T


def resemblance(
    tfidf: csr_array, weights: np.ndarray, centroids: np.ndarray, seeds: np.ndarray, total: Total
) -> tuple[np.ndarray, np.ndarray]:
    """The documents' cosines with the centroids' roots, and each topic's weighted mean of them."""
    profiles = np.sqrt(centroids / np.maximum(centroids.sum(axis=0), 1e-30))
    profiles[seeds[0], seeds[1]] += SEED_BONUS
    cosines = tfidf @ profiles
    mass, weighted = total(np.stack([weights.sum(axis=0), (weights * cosines).sum(axis=0)]))
    return cosines, weighted / np.maximum(mass, 1e-30)
