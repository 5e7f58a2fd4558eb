"""Merge many small clusters into a few, so that a small subject can keep one to itself.

k-means with as many clusters as topics would rather cut a large subject in two.
"""

import numpy as np
import torch
from torch import Tensor

from sktopics._counts.rows import SparseRows

# At 1 the sizes would be evened out, as by Ward's rule. Near 0, stray threads would survive.
_SIZE_POWER = 0.42
# Clusters of fewer documents than this, or than this share of a mean topic, are weak evidence of
# a subject, and so are cheap to merge.
_FEW, _FEW_SHARE = 10, 0.2
_UNRELATED = 0.1  # the quantile of all cosines that common words alone are taken to explain
_LEAST_COSINE = 1e-3
_SMALL, _LOOSE, _N_BEST = 0.5, 0.9, 10  # of the mean size, of the median cohesion, and words


def merged(tfidf: SparseRows, members: Tensor, sums: Tensor, n_left: int, weak: Tensor) -> Tensor:
    """Return the number, below `n_left`, of the group that each cluster ends in.

    `members` holds each document's cluster, and `sums` each cluster's rows of `tfidf`, as a column.
    The pair that costs least goes first: minus the log of its cosine, times a power of its size.
    Clusters marked as `weak` count as next to nothing.
    """
    n_clusters, few = sums.shape[1], max(_FEW, _FEW_SHARE * len(members) / n_left)
    # A product of two sums adds up the cosines of all pairs of documents. Without the pairs of a
    # document with itself, a small cluster does not look distinct merely for being noisy.
    # The merging is a long chain of small steps, which the CPU takes soonest.
    pairs = (sums.T @ sums).cpu().double()
    counts, words, squares = _totals(tfidf, members, n_clusters).cpu().double()
    pairs.diagonal().sub_(squares)
    # Sizes count words, or a mass of short form letters would be too costly to bring together.
    words[weak.cpu()] *= 1e-6
    groups, barred = torch.arange(n_clusters), torch.eye(n_clusters, dtype=torch.bool)

    def cosines(rows: slice) -> Tensor:
        lengths = (pairs.diagonal() * counts / (counts - 1).clamp_min(1)).clamp_min(1e-9).sqrt()
        return (pairs[rows] / lengths / lengths[rows, None]).clamp(0, 1)

    chance = float(np.quantile(cosines(slice(None))[~barred].numpy(), _UNRELATED))

    def costs_of(rows: slice) -> Tensor:
        alike = (cosines(rows) - chance).clamp_min(0) + _LEAST_COSINE
        distances = -(alike / (1 - chance + 2 * _LEAST_COSINE)).log()
        sizes = words * (counts / (counts + few)).square() + 1e-9
        size = 1 / (1 / sizes + 1 / sizes[rows, None])
        return (distances * size**_SIZE_POWER).masked_fill_(barred[rows], torch.inf)

    costs = costs_of(slice(None))
    for _ in range(n_clusters - n_left):
        kept, gone = sorted(divmod(int(costs.numpy().argmin()), n_clusters))
        for totals in (pairs, pairs.T, counts, words):
            totals[kept] += totals[gone]
        groups[groups == gone] = kept
        barred[gone] = barred[:, gone] = True
        costs[gone] = costs[:, gone] = torch.inf
        costs[kept] = costs[:, kept] = costs_of(slice(kept, kept + 1))[0]
    return groups.unique(return_inverse=True)[1].to(members.device)


def leftovers(tfidf: SparseRows, members: Tensor, sums: Tensor) -> Tensor:
    """Mark the groups that are unlike the others only for having no subject.

    A few stray threads are small, like a small subject. But that has documents more alike than
    most groups' are, or else words of its own that many of them use.
    """
    counts, _, squares = _totals(tfidf, members, sums.shape[1])
    counts, pairs = counts.clamp_min(2), sums.square().sum(dim=0) - squares
    cohesion = pairs / (counts * (counts - 1))
    own = sums.square() / sums.sum(dim=1, keepdim=True).clamp_min(1e-9)
    best = own.topk(min(_N_BEST, len(own)), dim=0).values.sum(dim=0) / counts
    is_loose = (cohesion < _LOOSE * cohesion.median()) & (best < best.median())
    return is_loose & (counts < _SMALL * counts.mean())


def _totals(tfidf: SparseRows, members: Tensor, n_clusters: int) -> Tensor:
    """Each cluster's documents, entries and sum of squares, as three rows."""
    squares = tfidf.sum_rows(tfidf.values.square())
    parts = torch.stack([torch.ones_like(squares), tfidf.offsets.diff().to(squares), squares])
    return parts.new_zeros(3, n_clusters).index_add_(1, members, parts)
