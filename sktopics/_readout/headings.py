"""The default readout: words that many of a topic's documents use, and few of the others."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from sktopics._profiles import MEMBER_POWER, Profiles, per_passage
from sktopics._readout.documents import resemblance
from sktopics._statistics import Total, WordStatistics
from sktopics._utils.echoes import worth_in_topic
from sktopics._utils.matrix import sharpened, with_data

# Strays have less say. The cap is low, or the documents of one thread would have most of it.
_COSINE_POWER, _COSINE_CAP = 3, 1.2
_SATURATION = 0.99  # a word that every document uses counts as about five uses in each
# A word counts for less by its use in all other topics, and again if one of them uses it more.
_OWN_POWER, _RIVAL_POWER = 0.6, 0.8
_RARE = 0.06  # words that fewer of a topic's documents use get no full credit for being its own
_CANDIDATES = 100  # of each topic's words, which are searched for signatures


@dataclass(frozen=True)
class Headings:
    """Running sums, from which `components_` follows."""

    usage: np.ndarray  # words x topics: the documents that use the word
    mass: np.ndarray  # each topic's documents

    @classmethod
    def empty(cls, n_words: int, n_topics: int) -> Self:
        return cls(np.zeros((n_words, n_topics), np.float32), np.zeros(n_topics, np.float32))

    def including(
        self,
        counts: csr_array,
        tfidf: csr_array,
        theta: np.ndarray,
        profiles: Profiles,
        statistics: WordStatistics,
        seeds: np.ndarray,
        keep: float,
        total: Total,
    ) -> Self:
        """Add documents, after multiplying the old sums by `keep`."""
        weights = sharpened(theta, MEMBER_POWER)
        cosines, typical = resemblance(tfidf, weights, profiles.centroids, seeds, total)
        weights *= np.minimum(cosines / np.maximum(typical, 1e-30), _COSINE_CAP) ** _COSINE_POWER
        new = type(self)(_chances(counts).T @ weights, weights.sum(axis=0))
        damping = _damping(counts, theta.argmax(axis=1), new.topics(statistics))
        damping[seeds[1], seeds[0]] = 1
        usage = total(new.usage * damping.T) + keep * self.usage
        return type(self)(usage, total(new.mass) + keep * self.mass)

    def regrouped(self, members: np.ndarray) -> Self:
        """The sums of these groups of topics, which are the columns of `members`."""
        return type(self)(self.usage @ members, self.mass @ members)

    def topics(self, statistics: WordStatistics) -> np.ndarray:
        """Topics x words, unnormalised."""
        # The rate of use that would put a word in that many documents, if uses were independent.
        rates = -np.log1p(-_SATURATION * np.minimum(self.usage / np.maximum(self.mass, 1e-30), 1))
        own = rates / (rates.sum(axis=1, keepdims=True) + _RARE)
        lead = rates / np.maximum(rates.max(axis=1, keepdims=True), 1e-30)
        return (rates * own**_OWN_POWER * lead**_RIVAL_POWER * statistics.idf[:, None]).T


def _chances(counts: csr_array) -> csr_array:
    """The chance of meeting each word in a passage of the document.

    A short text can give a word only one vote, and a book's votes follow its frequencies.
    """
    return with_data(counts, -np.expm1(-per_passage(counts)[0]))


def _damping(counts: csr_array, largest: np.ndarray, topics: np.ndarray) -> np.ndarray:
    """Topics x words: less than 1 for a word that only comes with others of the topic's best."""
    damping, n = np.ones(topics.shape, np.float32), min(_CANDIDATES, topics.shape[1])
    for topic in np.flatnonzero(np.bincount(largest) > 1):
        best = np.argpartition(topics[topic], -n)[-n:]
        factors = worth_in_topic(counts[np.flatnonzero(largest == topic)][:, best])
        damping[topic] = np.median(factors)  # or words that were not looked at would overtake
        damping[topic, best] = factors
    return damping
