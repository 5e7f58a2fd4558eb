"""The default readout: words that many of a topic's documents use, and few of the others."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._counts.matrix import MEMBER_POWER, sharpened
from sktopics._counts.redundancy import discounts_in_topic
from sktopics._counts.rows import CPU, AllReduce, SparseRows, empty_table
from sktopics._counts.statistics import WordStatistics
from sktopics._topics.profiles import Profiles, per_passage
from sktopics._topics.readout.documents import resemblance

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

    usage: Tensor  # words x topics: the documents that use the word
    mass: Tensor  # each topic's documents

    @classmethod
    def empty(cls, n_words: int, n_topics: int, device: torch.device = CPU) -> Self:
        usage = empty_table(n_words, n_topics, device=device).zero_()
        return cls(usage, usage.new_zeros(n_topics))

    def including(
        self,
        counts: csr_array,
        tfidf: SparseRows,
        theta: Tensor,
        profiles: Profiles,
        statistics: WordStatistics,
        seeds: Tensor,
        keep: float,
        add: AllReduce,
    ) -> Self:
        """Add documents, after multiplying the old sums by `keep`."""
        weights = sharpened(theta, MEMBER_POWER)
        cosines, typical = resemblance(tfidf, weights, profiles.centroids, seeds, add)
        weights *= (cosines / typical.clamp_min(1e-30)).clamp_max(_COSINE_CAP) ** _COSINE_POWER
        # The chance of meeting each word in a passage: a short text can give a word only one
        # vote, and a book's votes follow its frequencies.
        chances = torch.from_numpy(-np.expm1(-per_passage(counts)[0])).to(theta)
        usage = tfidf.with_values(chances).transposed(len(self.usage)) @ weights
        new = type(self)(usage, weights.sum(dim=0))
        new._damp_signatures(counts, theta.argmax(dim=1).numpy(force=True), statistics, seeds)
        usage = add(usage).add_(self.usage, alpha=keep)
        return type(self)(usage, add(new.mass).add_(self.mass, alpha=keep))

    def regrouped(self, members: np.ndarray) -> Self:
        """The sums of these groups of topics, which are the columns of `members`."""
        groups = torch.from_numpy(members)
        return type(self)(self.usage @ groups, self.mass @ groups)

    def topics(self, statistics: WordStatistics) -> Tensor:
        """Topics x words, unnormalised."""
        rates = empty_table(*self.usage.shape, device=self.usage.device)
        torch.div(self.usage, self.mass.clamp_min(1e-30), out=rates).clamp_max_(1)
        # The rate of use that would put a word in that many documents, if uses were independent.
        rates.mul_(-_SATURATION).log1p_().neg_()
        lead, idf = rates.amax(dim=1), torch.from_numpy(statistics.idf).to(rates)
        best = lead * (lead / (rates.sum(dim=1) + _RARE)) ** _OWN_POWER * idf
        rates.div_(lead.clamp_min(1e-30)[:, None]).pow_(1 + _OWN_POWER + _RIVAL_POWER)
        return rates.mul_(best[:, None]).T

    def _damp_signatures(
        self, counts: csr_array, largest: np.ndarray, statistics: WordStatistics, seeds: Tensor
    ) -> None:
        """Lower, in place, the use of words that only come with others of their topic's best."""
        if not len(topics := np.flatnonzero(np.bincount(largest) > 1)):
            return
        best = self.topics(statistics).topk(min(_CANDIDATES, len(self.usage))).indices
        factors, columns = np.ones(best.shape, np.float32), best.numpy(force=True)
        for topic in topics:
            documents = counts[np.flatnonzero(largest == topic)]
            factors[topic] = discounts_in_topic(documents[:, columns[topic]])
        damped = self.usage.gather(0, best.T) * torch.from_numpy(factors.T).to(self.usage)
        seeded = self.usage[seeds[0], seeds[1]]
        # The others get the median, or words that were not looked at would overtake.
        self.usage.mul_(torch.from_numpy(np.median(factors, axis=1)).to(self.usage))
        self.usage.scatter_(0, best.T, damped)[seeds[0], seeds[1]] = seeded
