"""Score documents for the topics by a sentence encoder's vectors, beside the scores by words.

With each document's vector centred and scaled to length 1::

    by_means      = its cosine with the vote-weighted sum of each topic's other documents
    by_neighbours = by_means + by_words, summed over its nearest documents
    score         = a weighted mean of by_means and by_neighbours

Each is standardised over the topics. The teacher moves its own scores toward this one: further for
a short document, and only as far as the vectors agree with the words over the whole sample.
"""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from sktopics._fit.process_group import ProcessGroup
from sktopics._topics.scores import standardised

# This includes the document itself.
_N_NEIGHBOURS = 11
# Neighbours are sought among at most this many documents, which bounds the cost.
_MAX_CANDIDATES = 20_000
# Documents whose cosines with all candidates are held at a time.
_BLOCK_ROWS = 512

# The weight of `by_neighbours` in the score. `by_means` alone would cut up large topics.
_NEIGHBOURS_SHARE = 0.75

# The weight of the vector's score for the shortest documents. A long text's words tell more than
# its vector, so the weight falls with the length, and is halved at this many distinct words.
_MAX_WEIGHT = 0.8
_HALVING_LENGTH = 22

# Neighbours favour large topics. A neighbour in a small topic therefore counts for more, by up to
# this factor, and that topic's handicap is limited. Beside three planted subjects of 1,500
# documents, one of 350 leads 293 with both, 223 or 264 with one, and 153 with neither.
_MAX_SMALL_TOPIC_BOOST = 20
_MAX_HANDICAP = 0.3

# Trust in the vectors rises from 0 to 1 between these correlations of `by_means` with `by_words`.
# Vectors of noise have no correlation, and so no effect.
_NO_TRUST_CORRELATION = 0.2
_FULL_TRUST_CORRELATION = 0.65


class EmbeddingScores:
    """Keep a score for each topic, and its weight, for the documents of the teacher's sample.

    Parameters
    ----------
    vectors : ndarray of shape (n_sampled, size)
        The documents' vectors. A row of NaN leaves that document's scores to its words.
    lengths : ndarray of shape (n_sampled,)
        The documents' numbers of distinct words.
    n_topics : int
        Number of topics.
    process_group : ProcessGroup
        The training processes, over which means and sums are taken.
    """

    def __init__(
        self, vectors: np.ndarray, lengths: np.ndarray, n_topics: int, process_group: ProcessGroup
    ) -> None:
        device = process_group.device
        self.process_group = process_group
        encoded = np.flatnonzero(~np.isnan(vectors[:, 0]))
        self.encoded = torch.from_numpy(encoded).to(device)
        n_in_all_processes = process_group.total(np.array([len(encoded)]))[0]
        self.n_encoded = max(int(n_in_all_processes), 1)

        points = normalize(torch.from_numpy(vectors[encoded]).to(device))
        mean = process_group.all_reduce(points.sum(dim=0)) / self.n_encoded
        self.points = normalize(points - mean)
        self.neighbours = nearest_neighbours(self.points, n_topics)
        length_penalties = 1 + (lengths[encoded, None] / _HALVING_LENGTH) ** 2
        self.weights_at_full_trust = points.new_tensor(_MAX_WEIGHT / length_penalties)

        # As in the teacher's votes, a last row of zeros serves the documents outside the sample.
        self.scores = points.new_zeros(len(vectors) + 1, n_topics)
        self.weights = points.new_zeros(len(vectors) + 1, 1)

    def update(self, votes: Tensor, by_words: Tensor) -> None:
        """Score the sample anew, given its votes and its standardised scores by words."""
        votes = votes[self.encoded]
        by_words = by_words[self.encoded]
        by_means = standardised(leave_out_cosines(self.points, votes, self.process_group))
        trust = self._trust(by_means, by_words)
        by_neighbours = self._sum_over_neighbours(by_means + by_words, votes)
        self.scores[self.encoded] = by_means.lerp(by_neighbours, _NEIGHBOURS_SHARE)
        self.weights[self.encoded] = trust * self.weights_at_full_trust

    def blend(self, scores: Tensor, handicap: Tensor, rows: Tensor) -> Tensor:
        """Return `scores` moved toward the vectors' scores of these rows of the sample.

        `scores` already include the topics' `handicap`. The vectors' scores get a limited one.
        """
        limited_handicap = handicap.maximum(handicap.max() - _MAX_HANDICAP)
        return scores.lerp(self.scores[rows] + limited_handicap, self.weights[rows])

    def _trust(self, by_means: Tensor, by_words: Tensor) -> Tensor:
        """Return a number from 0 to 1, which rises with the mean correlation of the two scores."""
        correlations = (by_means * by_words).mean(dim=1)  # since both are standardised
        mean = self.process_group.all_reduce(correlations.sum()[None]) / self.n_encoded
        span = _FULL_TRUST_CORRELATION - _NO_TRUST_CORRELATION
        return ((mean - _NO_TRUST_CORRELATION) / span).clamp(0, 1)

    def _sum_over_neighbours(self, scores: Tensor, votes: Tensor) -> Tensor:
        """Return the standardised sum of the scores of each document's neighbours."""
        topic_sizes = self.process_group.all_reduce(votes.sum(dim=0)) + 1
        topic_boosts = (topic_sizes.mean() / topic_sizes).clamp(1, _MAX_SMALL_TOPIC_BOOST)
        document_boosts = votes @ topic_boosts[:, None]
        return standardised(embedding_bag(self.neighbours, document_boosts * scores))


def leave_out_cosines(points: Tensor, votes: Tensor, process_group: ProcessGroup) -> Tensor:
    """Return each unit point's cosine with the vote-weighted sum of the *others*, for each topic.

    For a point p with the vote q, and a topic's sum s, that is the cosine of p with ``s - q p``.
    Its product and its length are expanded, so that no such vector is formed.
    """
    sums = process_group.all_reduce(points.T @ votes)
    products = points @ sums
    own_products = votes * points.square().sum(dim=1, keepdim=True)
    squared_lengths = sums.square().sum(dim=0) - votes * (2 * products - own_products)
    return (products - own_products) / squared_lengths.clamp_min(1e-4).sqrt()


def nearest_neighbours(points: Tensor, n_topics: int) -> Tensor:
    """Return the rows of the unit points nearest to each one, as points x neighbours.

    Among many points, only evenly spaced rows are candidates. Among few, a point has no more
    neighbours than half of a mean topic.
    """
    if not len(points):
        return points.new_zeros(0, 1, dtype=torch.long)
    step = math.ceil(len(points) / _MAX_CANDIDATES)
    candidates = points[::step]
    n_neighbours = min(_N_NEIGHBOURS, math.ceil(len(candidates) / (2 * n_topics)))
    nearest = [
        (block @ candidates.T).topk(n_neighbours).indices for block in points.split(_BLOCK_ROWS)
    ]
    return torch.cat(nearest) * step
