"""Merge many small clusters into a few, so that a small subject can keep one to itself.

k-means with as many clusters as topics would rather cut a large subject in two.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from sktopics._counts.rows import SparseRows

# The cost of a merge grows with the pair's size to this power. At 1 the sizes would be evened out,
# as by Ward's rule. Near 0, a few documents of one discussion would survive as a topic.
_SIZE_POWER = 0.42

# A cluster is weak evidence of a subject, and so is cheap to merge, if it has fewer documents than
# this number, or than this share of a mean topic's.
_FEW_DOCUMENTS = 10
_FEW_SHARE_OF_TOPIC = 0.2

# The size of a cluster that is marked as weak is multiplied by this, so it costs next to nothing.
_WEAK_SIZE_FACTOR = 1e-6

# An island is a small subject that is unlike the rest of the corpus, such as a kind of complaint
# among articles. Its few short texts weigh next to nothing, so it would be the first to be merged.
# Instead, each of them counts as this many documents of the corpus's mean length.
_ISLAND_WEIGHT = 20
# That ends before two large subjects would be merged: clusters with this share of a mean topic's
# documents, whose cosine is below the next constant.
_LARGE_SHARE_OF_TOPIC = 0.5
_SAME_SUBJECT_COSINE = 0.2
# An island has at least this mean cosine of two of its documents,
_ISLAND_MIN_COHESION = 0.12
# at least this share of a mean topic's documents,
_ISLAND_MIN_SHARE_OF_TOPIC = 0.1
# and at most this many distinct words in each. Longer texts that are so alike quote each other.
_ISLAND_MAX_WORDS = 12
# Its median cosine with the other clusters is below this share of the usual one,
_ISLAND_MAX_LIKENESS = 0.3
# or else its documents' length is below this share of the corpus's mean.
_ISLAND_MAX_RELATIVE_LENGTH = 0.6

# This quantile of the cosines of all pairs is taken for what common words alone explain. Unless
# that is subtracted, small subjects merge with each other before a large subject's threads do.
_UNRELATED_QUANTILE = 0.1

# Added to each cosine, so that unrelated clusters are at a finite distance.
_MIN_COSINE = 1e-3

# A leftover cluster has less than this share of the mean cluster's documents,
_LEFTOVER_MAX_SIZE = 0.5
# less than this share of the median cluster's cohesion,
_LEFTOVER_MAX_COHESION = 0.9
# and uses this many of its most distinctive words less than the median cluster uses its own.
_N_DISTINCTIVE_WORDS = 10

_ALL = slice(None)


def merge_clusters(
    tfidf: SparseRows, assignments: Tensor, sums: Tensor, n_groups: int, is_weak: Tensor
) -> Tensor:
    """Return the group, numbered below `n_groups`, that each cluster ends in.

    The pair that costs least is merged, again and again. The cost is minus the logarithm of the
    pair's cosine, times a power of its size.

    Parameters
    ----------
    tfidf : SparseRows
        The documents.
    assignments : Tensor of shape (n_documents,)
        Each document's cluster.
    sums : Tensor of shape (n_words, n_clusters)
        The sum of each cluster's rows of `tfidf`.
    n_groups : int
        Number of clusters to be left.
    is_weak : Tensor of shape (n_clusters,)
        True for the clusters that should be merged into others first.
    """
    agglomeration = _Agglomeration(tfidf, assignments, sums, n_groups, is_weak)
    return agglomeration.merge_down_to(n_groups).to(assignments.device)


def merge_in_stages(
    tfidf: SparseRows, assignments: Tensor, sums: Tensor, numbers: list[int]
) -> Iterator[tuple[int, Tensor]]:
    """Yield each of these numbers of groups, largest first, with the group of each cluster.

    The other arguments are those of `merge_clusters`.
    """
    none_is_weak = torch.zeros(sums.shape[1], dtype=torch.bool)
    agglomeration = _Agglomeration(tfidf, assignments, sums, max(numbers), none_is_weak)
    for n_groups in sorted(numbers, reverse=True):
        yield n_groups, agglomeration.merge_down_to(n_groups).to(assignments.device)


class _Agglomeration:
    """The totals of clusters that are being merged, and the cost of merging each pair.

    They are held on the CPU, which is quickest at a long chain of small steps.
    """

    def __init__(
        self, tfidf: SparseRows, assignments: Tensor, sums: Tensor, n_groups: int, is_weak: Tensor
    ) -> None:
        n_clusters = sums.shape[1]
        totals = _cluster_totals(tfidf, assignments, n_clusters).cpu().double()
        self.n_documents, self.n_entries, squared_norms = totals
        self.mean_topic_size = len(assignments) / n_groups
        self.few_documents = max(_FEW_DOCUMENTS, _FEW_SHARE_OF_TOPIC * self.mean_topic_size)

        # The product of two clusters' sums adds up the cosines of all pairs of their documents.
        # Without the pairs of a document with itself, a small cluster does not look distinct merely
        # for being noisy.
        self.products = (sums.T @ sums).cpu().double()
        self.products.diagonal().sub_(squared_norms)

        self.merged_into = torch.arange(n_clusters)
        self.cannot_merge = torch.eye(n_clusters, dtype=torch.bool)
        cosines_of_pairs = self._cosines(_ALL)[~self.cannot_merge]
        self.unrelated_cosine = float(np.quantile(cosines_of_pairs.numpy(), _UNRELATED_QUANTILE))
        self.least_sizes = self._island_sizes()
        self.least_sizes[is_weak.cpu()] = 0
        self.n_entries[is_weak.cpu()] *= _WEAK_SIZE_FACTOR
        self.costs = self._costs(_ALL)

    def merge_down_to(self, n_groups: int) -> Tensor:
        """Merge until so many groups are left, and return the group of each first cluster."""
        for _ in range(len(self.merged_into.unique()) - n_groups):
            self._merge_cheapest_pair()
        _, groups = self.merged_into.unique(return_inverse=True)
        return groups

    def _merge_cheapest_pair(self) -> None:
        """Add one cluster of the cheapest pair to the other, and update that one's costs."""
        kept, gone = self._cheapest_pair()
        if self._islands_must_yield(kept, gone):
            self.least_sizes.zero_()
            self.costs = self._costs(_ALL)
            kept, gone = self._cheapest_pair()
        self.products[kept] += self.products[gone]
        self.products[:, kept] += self.products[:, gone]
        self.n_documents[kept] += self.n_documents[gone]
        self.n_entries[kept] += self.n_entries[gone]
        self.least_sizes[kept] += self.least_sizes[gone]
        self.merged_into[self.merged_into == gone] = kept

        self.cannot_merge[gone] = True
        self.cannot_merge[:, gone] = True
        self.costs[gone] = torch.inf
        self.costs[:, gone] = torch.inf
        new_costs = self._costs(slice(kept, kept + 1))[0]
        self.costs[kept] = new_costs
        self.costs[:, kept] = new_costs

    def _cheapest_pair(self) -> list[int]:
        return sorted(divmod(int(self.costs.numpy().argmin()), len(self.costs)))

    def _islands_must_yield(self, first: int, second: int) -> bool:
        """Return whether there are islands, and these two are large clusters on unlike subjects."""
        if not self.least_sizes.any():
            return False
        are_large = (
            self.n_documents[[first, second]].min() >= _LARGE_SHARE_OF_TOPIC * self.mean_topic_size
        )
        cosine = self._cosines(slice(first, first + 1))[0, second]
        return bool(are_large and cosine < _SAME_SUBJECT_COSINE)

    def _island_sizes(self) -> Tensor:
        """Return the least size that each cluster counts as, which is 0 unless it is an island."""
        n = self.n_documents
        cohesions = self.products.diagonal() / (n * (n - 1)).clamp_min(1)
        likenesses = self._cosines(_ALL).median(dim=1).values
        lengths = self.n_entries / n.clamp_min(1)
        mean_length = self.n_entries.sum() / n.sum()

        is_subject = cohesions >= _ISLAND_MIN_COHESION
        is_subject &= n >= max(_FEW_DOCUMENTS, _ISLAND_MIN_SHARE_OF_TOPIC * self.mean_topic_size)
        is_subject &= lengths <= _ISLAND_MAX_WORDS
        is_unlike = likenesses < _ISLAND_MAX_LIKENESS * likenesses.median()
        is_unlike |= lengths < _ISLAND_MAX_RELATIVE_LENGTH * mean_length
        return torch.where(is_subject & is_unlike, _ISLAND_WEIGHT * mean_length * n, 0)

    def _cosines(self, clusters: slice) -> Tensor:
        """Return the cosines of these clusters' sums with every cluster's sum.

        A sum's squared length is estimated from its n (n - 1) pairs of different documents, and
        scaled up to all n * n pairs.
        """
        n = self.n_documents
        squared_lengths = self.products.diagonal() * n / (n - 1).clamp_min(1)
        lengths = squared_lengths.clamp_min(1e-9).sqrt()
        return (self.products[clusters] / lengths / lengths[clusters, None]).clamp(0, 1)

    def _costs(self, clusters: slice) -> Tensor:
        """Return the costs of merging these clusters with every cluster."""
        excess = (self._cosines(clusters) - self.unrelated_cosine).clamp_min(0) + _MIN_COSINE
        distances = -(excess / (1 - self.unrelated_cosine + 2 * _MIN_COSINE)).log()

        # Sizes count the documents' distinct words, and not the documents. Otherwise a mass of
        # short form letters would be too costly to bring together.
        evidence = (self.n_documents / (self.n_documents + self.few_documents)).square()
        sizes = (self.n_entries * evidence).maximum(self.least_sizes) + 1e-9
        pair_sizes = 1 / (1 / sizes + 1 / sizes[clusters, None])  # as in Ward's rule
        costs = distances * pair_sizes**_SIZE_POWER
        return costs.masked_fill_(self.cannot_merge[clusters], torch.inf)


def find_leftovers(tfidf: SparseRows, assignments: Tensor, sums: Tensor) -> Tensor:
    """Return True for each cluster that is unlike the others only because it has no subject.

    A cluster of a few unrelated discussions is small, as a small subject is. But a subject has
    documents that are more alike than those of most clusters, or else distinctive words that many
    of its documents use. `assignments` holds each document's cluster, and `sums` the sum of each
    cluster's rows of `tfidf`, as words x clusters.
    """
    n_documents, _, squared_norms = _cluster_totals(tfidf, assignments, sums.shape[1])
    n_documents = n_documents.clamp_min(2)
    is_small = n_documents < _LEFTOVER_MAX_SIZE * n_documents.mean()

    # Cohesion is the mean cosine of two different documents of a cluster.
    summed_cosines = sums.square().sum(dim=0) - squared_norms
    cohesion = summed_cosines / (n_documents * (n_documents - 1))
    is_loose = cohesion < _LEFTOVER_MAX_COHESION * cohesion.median()

    # A word's weight in a cluster, times the share of its weight that falls in that cluster.
    distinctiveness = sums.square() / sums.sum(dim=1, keepdim=True).clamp_min(1e-9)
    best_words = distinctiveness.topk(min(_N_DISTINCTIVE_WORDS, len(sums)), dim=0).values
    use_of_best_words = best_words.sum(dim=0) / n_documents
    lacks_own_words = use_of_best_words < use_of_best_words.median()
    return is_small & is_loose & lacks_own_words


def _cluster_totals(tfidf: SparseRows, assignments: Tensor, n_clusters: int) -> Tensor:
    """Return three rows: each cluster's number of documents, of entries, and its sum of squares."""
    squared_norms = tfidf.sum_rows(tfidf.values.square())
    n_entries = tfidf.offsets.diff().to(squared_norms)
    by_document = torch.stack([torch.ones_like(squared_norms), n_entries, squared_norms])
    return by_document.new_zeros(3, n_clusters).index_add_(1, assignments, by_document)
