"""A second opinion for the teacher, from a sentence encoder's vectors of the documents.

doc/models.md gives the formulas.
"""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from sktopics._fit.process_group import ProcessGroup
from sktopics._topics.scores import standardised

_NEIGHBOURS, _CANDIDATES, _BLOCK = 11, 20_000, 512  # a document is one of its own neighbours
_NEIGHBOURS_SHARE = 0.75  # cosines to the topics' means alone would cut up large topics
_MOST_SAY, _HALVING_LENGTH = 0.8, 22  # distinct words. A long text tells more than its vector
# Neighbours favour large topics, so a small one's count for more, and its handicap is limited.
_MOST_BOOST, _MOST_HANDICAP = 20, 0.3
_NO_TRUST, _FULL_TRUST = 0.2, 0.65  # correlations with the words' scores. Noise has none


class EmbeddingScores:
    """Scores the panel's documents by their vectors. A row of NaN leaves the words alone."""

    def __init__(
        self, vectors: np.ndarray, lengths: np.ndarray, n_topics: int, process_group: ProcessGroup
    ) -> None:
        rows, device = np.flatnonzero(~np.isnan(vectors[:, 0])), process_group.device
        self.process_group, self.rows = process_group, torch.from_numpy(rows).to(device)
        self.n_encoded = max(int(process_group.total(np.array([len(rows)]))[0]), 1)
        points = normalize(torch.from_numpy(vectors[rows]).to(device))
        self.points = points = normalize(
            points - process_group.all_reduce(points.sum(dim=0)) / self.n_encoded
        )
        self.neighbours = _nearest(points, n_topics)
        fading = 1 + (lengths[rows, None] / _HALVING_LENGTH) ** 2
        self.most_say = points.new_tensor(_MOST_SAY / fading)
        # As among the teacher's votes, the last seat is for documents outside the panel.
        self.scores = points.new_zeros(len(vectors) + 1, n_topics)
        self.say = points.new_zeros(len(vectors) + 1, 1)

    def consult(self, votes: Tensor, by_words: Tensor) -> None:
        """Score the panel anew, given its votes and its standardised scores from the words."""
        votes, by_words = votes[self.rows], by_words[self.rows]
        by_means = standardised(leave_out_cosines(self.points, votes, self.process_group))
        agreement = (
            self.process_group.all_reduce((by_means * by_words).mean(dim=1).sum()[None])
            / self.n_encoded
        )
        trust = ((agreement - _NO_TRUST) / (_FULL_TRUST - _NO_TRUST)).clamp(0, 1)
        sizes = self.process_group.all_reduce(votes.sum(dim=0)) + 1
        weights = votes @ (sizes.mean() / sizes).clamp(1, _MOST_BOOST)[:, None]
        near = standardised(embedding_bag(self.neighbours, weights * (by_means + by_words)))
        self.scores[self.rows] = by_means.lerp(near, _NEIGHBOURS_SHARE)
        self.say[self.rows] = trust * self.most_say

    def blended(self, scores: Tensor, handicap: Tensor, seats: Tensor) -> Tensor:
        """Move these documents' scores, which hold the `handicap`, toward the advisor's own."""
        own = self.scores[seats] + handicap.maximum(handicap.max() - _MOST_HANDICAP)
        return scores.lerp(own, self.say[seats])


def leave_out_cosines(points: Tensor, votes: Tensor, process_group: ProcessGroup) -> Tensor:
    """Each unit point's cosine with the vote-weighted sum of the *others*, for each topic."""
    sums = process_group.all_reduce(points.T @ votes)
    products, own = points @ sums, votes * points.square().sum(dim=1, keepdim=True)
    squares = sums.square().sum(dim=0) - votes * (2 * products - own)
    return (products - own) / squares.clamp_min(1e-4).sqrt()


def _nearest(points: Tensor, n_topics: int) -> Tensor:
    """Among many points, only every so many can be a neighbour, which bounds the cost."""
    if not len(points):
        return points.new_zeros(0, 1, dtype=torch.long)
    step = math.ceil(len(points) / _CANDIDATES)
    candidates = points[::step]
    n = min(_NEIGHBOURS, math.ceil(len(candidates) / (2 * n_topics)))
    blocks = [(block @ candidates.T).topk(n).indices for block in points.split(_BLOCK)]
    return torch.cat(blocks) * step
