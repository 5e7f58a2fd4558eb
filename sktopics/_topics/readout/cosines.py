"""Measure how typical of each topic a document is, which both readouts weigh it by."""

import torch
from torch import Tensor

from sktopics._counts.rows import AllReduce, SparseRows, empty_table
from sktopics._topics.scores import SEED_BONUS

# The least divisor.
_TINY = 1e-30


def centroid_cosines(
    tfidf: SparseRows, weights: Tensor, centroids: Tensor, seeds: Tensor, all_reduce: AllReduce
) -> tuple[Tensor, Tensor]:
    """Return the cosines of documents x topics, and each topic's mean cosine under `weights`.

    A topic's vector is the root of its word shares in `centroids`, which has unit length, plus a
    bonus for its seed words. `seeds` has two rows: the seed words' columns, and their topics.
    """
    vectors = empty_table(*centroids.shape, device=centroids.device)
    torch.div(centroids, centroids.sum(dim=0).clamp_min(_TINY), out=vectors).sqrt_()
    seed_words, seed_topics = seeds
    vectors[seed_words, seed_topics] += SEED_BONUS
    cosines = tfidf @ vectors

    sums = torch.stack([weights.sum(dim=0), (weights * cosines).sum(dim=0)])
    total_weights, weighted_cosines = all_reduce(sums)
    return cosines, weighted_cosines / total_weights.clamp_min(_TINY)
