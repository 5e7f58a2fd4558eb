"""Score documents for the topics by their neighbours, beside the scores by their own words.

A document's memberships are the topics that the network gives it and its neighbours, averaged::

    score = sqrt(memberships), standardised over the topics

The teacher moves its own scores toward this one: further for a short document, and only as far as
the corpus should follow its neighbours at all.
"""

import numpy as np
import torch
from torch import Tensor

from sktopics._fit.neighbours.guide import Guide
from sktopics._fit.start.kmeans import settle
from sktopics._topics.scores import standardised

# A long text's own words tell more, so the weight of the neighbours' score falls with the length.
# It is halved at this many distinct words.
_HALVING_LENGTH = 22

# The teacher's handicap for small topics keeps out documents that fit nowhere. A document whose
# neighbours are in the topic is no such one, so it gets at most this much.
_MAX_HANDICAP = 0.3


class NeighbourScores:
    """Keep a score for each topic, and its weight, for the documents of the teacher's sample.

    Parameters
    ----------
    guide : Guide
        Those of the documents that are linked.
    topics : Tensor of shape (n_sampled,)
        The topic that the network gives each document.
    lengths : ndarray of shape (n_sampled,)
        The documents' numbers of distinct words.
    is_whole_corpus : bool
        Whether the sample stands for the whole corpus. Where neighbours lead, each document then
        first joins the topic whose mean is nearest to its averaged point. In a chunk or a shard, an
        absent topic's few stray documents would draw others to it.
    """

    def __init__(
        self, guide: Guide, topics: Tensor, lengths: np.ndarray, *, is_whole_corpus: bool
    ) -> None:
        points = guide.points
        rows = torch.from_numpy(guide.rows).to(topics.device)
        linked_topics = topics[rows]
        averaged = points.average(linked_topics)
        if is_whole_corpus and guide.leads:
            linked_topics = settle(averaged, linked_topics, points.n_topics)
        scores = standardised(points.memberships(linked_topics).sqrt())
        length_penalties = 1 + (lengths[guide.rows, None] / _HALVING_LENGTH) ** 2
        weights = scores.new_tensor(guide.strength / length_penalties)

        # As in the teacher's votes, a last row of zeros serves the documents outside the sample.
        n_rows = len(topics) + 1
        self.scores = scores.new_zeros(n_rows, points.n_topics).index_copy_(0, rows, scores)
        self.weights = scores.new_zeros(n_rows, 1).index_copy_(0, rows, weights)

    def blend(self, scores: Tensor, handicap: Tensor, rows: Tensor) -> Tensor:
        """Return `scores` moved toward the neighbours' scores of these rows of the sample.

        `scores` already include the topics' `handicap`. The neighbours' scores get a limited one.
        """
        limited_handicap = handicap.maximum(handicap.max() - _MAX_HANDICAP)
        return scores.lerp(self.scores[rows] + limited_handicap, self.weights[rows])
