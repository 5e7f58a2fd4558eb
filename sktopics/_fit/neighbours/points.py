"""Give each document a point, and average it with those of its nearest neighbours.

A word's profile is a root of its share of each topic, scaled to length 1. Its code is a random
vector, which is longer if few topics share the word. With each part centred and of length 1::

    by_profiles = the sum of the profiles of the document's words
    by_codes    = the sum of their codes
    point       = by_profiles, beside the encoder's vector if there is one

Neighbours are sought by the point and `by_codes` together. The first finds documents that say the
same in other words, and the second prefers those that have the very same words. No sum is weighted
by idf, since in a short text a rare word tells no more of the subject than a common one.
"""

import math

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import normalize, one_hot

from sktopics._counts.matrix import with_data
from sktopics._counts.rows import SparseRows
from sktopics._fit.neighbours.graph import NeighbourGraph
from sktopics._fit.neighbours.search import nearest_neighbours
from sktopics._fit.neighbours.vectors import centred, encoder_points, main_directions

# This includes the document itself.
_N_NEIGHBOURS = 15
# Among few documents, one has no more neighbours than this share of a mean topic.
_MAX_SHARE_OF_TOPIC = 0.5

# How often points, and memberships of topics, are averaged over the neighbours.
_POINT_STEPS = 10
_MEMBERSHIP_STEPS = 4

# A low power lets the topics that use a word now and then count beside its main one.
_PROFILE_POWER = 0.35

_CODE_SIZE = 64
# A code's length is the word's purity to this power, as its weight is in the teacher.
_PURITY_POWER = 0.3

# The length of `by_codes` in the search, beside a length of 1 for `by_profiles`.
_CODES_LENGTH = 0.7


class DocumentPoints:
    """The points of a sample of documents, which follow the topics that the documents are given.

    Parameters
    ----------
    tfidf : csr_array of shape (n_documents, n_words)
        The documents.
    discounts : ndarray of shape (n_words,)
        Each word's weight, which is below 1 for those of a signature or the like.
    vectors : ndarray of shape (n_documents, size) or None
        A sentence encoder's, with rows of NaN where it gave none.
    topics : Tensor of shape (n_documents,)
        Each document's topic so far, on the device to compute on.
    n_topics : int
        Number of topics.
    encoder_length : float
        The length of the encoder's part of a point, if it is fully trusted.

    Attributes
    ----------
    trust : float
        From 0 to 1: how far the vectors see what the words tell, and so how much they count.
    """

    def __init__(
        self,
        tfidf: csr_array,
        discounts: np.ndarray,
        vectors: np.ndarray | None,
        topics: Tensor,
        n_topics: int,
        encoder_length: float,
    ) -> None:
        device = topics.device
        words = np.unique(tfidf.indices)
        tfidf = tfidf[:, words]
        presence = with_data(tfidf, discounts[words][tfidf.indices])
        self.n_topics = n_topics
        self._by_word = SparseRows.from_csr(tfidf, device).transposed(len(words))
        self._presence = SparseRows.from_csr(presence, device)

        generator = torch.Generator().manual_seed(0)  # The codes serve as a hash of the words.
        codes = torch.randn(len(words), _CODE_SIZE, generator=generator, dtype=torch.float32)
        self._codes = codes.to(device)

        most_neighbours = math.ceil(_MAX_SHARE_OF_TOPIC * len(topics) / n_topics)
        self._n_neighbours = min(_N_NEIGHBOURS, most_neighbours)
        self._graph: NeighbourGraph | None = None

        self.trust = 0.0
        if vectors is not None:
            by_encoder, self.trust = encoder_points(vectors, presence, topics, n_topics)
            self._by_encoder = encoder_length * self.trust * by_encoder

    def average(self, topics: Tensor) -> Tensor:
        """Find the neighbours anew, given these topics, and return the averaged unit points."""
        by_profiles, by_codes = self._sum_words(self.memberships(topics))
        points = main_directions(by_profiles)
        if self.trust:
            points = torch.cat([points, self._by_encoder], dim=1)
        searched = normalize(torch.cat([points, _CODES_LENGTH * by_codes], dim=1))
        self._graph = NeighbourGraph(nearest_neighbours(searched, self._n_neighbours))
        return normalize(self._graph.average(points, _POINT_STEPS))

    def memberships(self, topics: Tensor) -> Tensor:
        """Return documents x topics: these topics, averaged over the neighbours last found."""
        memberships = one_hot(topics, self.n_topics).float()
        if self._graph is None:
            return memberships
        return self._graph.average(memberships, _MEMBERSHIP_STEPS)

    def _sum_words(self, memberships: Tensor) -> tuple[Tensor, Tensor]:
        """Return the documents' `by_profiles` and `by_codes`."""
        shares = normalize(self._by_word @ memberships, p=1, dim=0)  # words x topics
        profiles = normalize(shares**_PROFILE_POWER)
        purities = normalize(shares, p=1).square().sum(dim=1, keepdim=True)
        codes = self._codes * purities**_PURITY_POWER
        return centred(self._presence @ profiles), centred(self._presence @ codes)
