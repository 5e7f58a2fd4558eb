"""``readout="headings"``: words that many of a topic's documents use, and few others."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._counts.redundancy import discounts_in_group
from sktopics._counts.rows import CPU, AllReduce, SparseRows, empty_table
from sktopics._counts.statistics import WordStatistics
from sktopics._topics.readout.cosines import centroid_cosines
from sktopics._topics.sharpening import MEMBER_POWER, sharpen
from sktopics._topics.word_worth import scale_to_passage

# A document's weight in a topic grows by this power of its cosine with the topic's centroid, so
# that stray documents count for little. That raises the top words' held-out NPMI.
_COSINE_POWER = 3

# Cosines count up to this multiple of the topic's mean cosine. It is low, or the documents of one
# thread would have most of the weight.
_MAX_RELATIVE_COSINE = 1.2

# A factor on the share of documents that use a word. A word that all use thus counts as about five
# uses in each, and not as infinitely many.
_SATURATION = 0.99

# The power of a word's rate in the topic, over the sum of its rates in all topics.
_EXCLUSIVITY_POWER = 0.6

# Added to that sum. A word that fewer of a topic's documents use gets no full credit for being
# that topic's alone.
_RARE_RATE = 0.06

# The power of a word's rate in the topic, over its rate in the topic that uses it most.
_RUNNER_UP_POWER = 0.8

# This many of each topic's best words are searched for signatures.
_N_CANDIDATES = 100

# The least divisor.
_TINY = 1e-30


@dataclass(frozen=True)
class Headings:
    """Running sums from which `components_` follows. Model files hold them under these names."""

    usage: Tensor  # words x topics: the weighted number of documents that use the word
    mass: Tensor  # each topic's weighted number of documents

    @classmethod
    def empty(cls, n_words: int, n_topics: int, device: torch.device = CPU) -> Self:
        """Return the sums of no documents."""
        usage = empty_table(n_words, n_topics, device=device).zero_()
        return cls(usage, mass=usage.new_zeros(n_topics))

    def add_documents(
        self,
        counts: csr_array,
        tfidf: SparseRows,
        theta: Tensor,
        centroids: Tensor,
        statistics: WordStatistics,
        seeds: Tensor,
        keep: float,
        all_reduce: AllReduce,
    ) -> Self:
        """Return these sums times `keep`, plus those of documents with the proportions `theta`.

        A document counts in a topic as far as it has that topic and resembles the topic's column of
        `centroids`. `tfidf` has the same entries as `counts`. `seeds` has two rows: the seed words'
        columns, and their topics.
        """
        weights = sharpen(theta, MEMBER_POWER)
        cosines, mean_cosines = centroid_cosines(tfidf, weights, centroids, seeds, all_reduce)
        relative_cosines = cosines / mean_cosines.clamp_min(_TINY)
        weights *= relative_cosines.clamp_max(_MAX_RELATIVE_COSINE) ** _COSINE_POWER

        # A document adds the Poisson chance of meeting the word in a passage of it. So a short text
        # adds at most 1, however often it repeats the word, and a book adds by its frequencies.
        passage_counts, _ = scale_to_passage(counts)
        chances = torch.from_numpy(-np.expm1(-passage_counts)).to(theta)
        new_usage = tfidf.with_values(chances).transposed(len(self.usage)) @ weights
        new = type(self)(new_usage, mass=weights.sum(dim=0))

        document_topics = theta.argmax(dim=1).numpy(force=True)
        new._discount_signatures(counts, document_topics, statistics, seeds)
        return type(self)(
            usage=all_reduce(new.usage).add_(self.usage, alpha=keep),
            mass=all_reduce(new.mass).add_(self.mass, alpha=keep),
        )

    def sum_groups(self, members: np.ndarray) -> Self:
        """Return the sums of groups of topics. `members` is topics x groups, and holds 0 and 1."""
        groups = torch.from_numpy(members)
        return type(self)(usage=self.usage @ groups, mass=self.mass @ groups)

    def topics(self, statistics: WordStatistics) -> Tensor:
        """Return the weights of topics x words, whose rows do not yet sum to 1.

        With ``share`` the share of a topic's documents that use the word::

            rate   = -log(1 - 0.99 share)
            weight = rate * (rate / (sum of all topics' rates + 0.06))^0.6
                          * (rate / largest rate of any topic)^0.8 * idf

        The rate is the mean number of uses that would give that share, if uses were independent.
        """
        rates = empty_table(*self.usage.shape, device=self.usage.device)
        torch.div(self.usage, self.mass.clamp_min(_TINY), out=rates).clamp_max_(1)
        rates.mul_(-_SATURATION).log1p_().neg_()

        # The formula is applied to each word's largest rate. Its weights in the other topics follow
        # by one power of their relative rates, which can be taken in place.
        largest_rates = rates.amax(dim=1)
        idf = torch.from_numpy(statistics.idf).to(rates)
        exclusivity = largest_rates / (rates.sum(dim=1) + _RARE_RATE)
        largest_weights = largest_rates * exclusivity**_EXCLUSIVITY_POWER * idf
        relative_rates = rates.div_(largest_rates.clamp_min(_TINY)[:, None])
        relative_weights = relative_rates.pow_(1 + _EXCLUSIVITY_POWER + _RUNNER_UP_POWER)
        return relative_weights.mul_(largest_weights[:, None]).T

    def _discount_signatures(
        self,
        counts: csr_array,
        document_topics: np.ndarray,
        statistics: WordStatistics,
        seeds: Tensor,
    ) -> None:
        """Lower `usage`, in place, for those of a topic's best words that only come together.

        Seed words keep their usage. A topic needs two documents for its words to be compared.
        """
        topics = np.flatnonzero(np.bincount(document_topics) > 1)
        if not len(topics):
            return
        n_candidates = min(_N_CANDIDATES, len(self.usage))
        candidates = self.topics(statistics).topk(n_candidates).indices
        columns = candidates.numpy(force=True)
        discounts = np.ones(columns.shape, np.float32)
        for topic in topics:
            documents = counts[np.flatnonzero(document_topics == topic)]
            discounts[topic] = discounts_in_group(documents[:, columns[topic]])

        usage = self.usage
        seed_words, seed_topics = seeds
        seeds_usage = usage[seed_words, seed_topics]
        candidates_usage = usage.gather(0, candidates.T) * torch.from_numpy(discounts.T).to(usage)
        # All other words get the median discount, or they would overtake the candidates.
        usage.mul_(torch.from_numpy(np.median(discounts, axis=1)).to(usage))
        usage.scatter_(0, candidates.T, candidates_usage)
        usage[seed_words, seed_topics] = seeds_usage
