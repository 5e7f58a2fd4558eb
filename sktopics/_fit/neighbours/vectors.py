"""Prepare a sentence encoder's vectors, and tell how far they can be trusted."""

import numpy as np
import torch
from scipy.linalg import eigh
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import normalize, one_hot

from sktopics._counts.rows import SparseRows
from sktopics._fit.information import measure_information
from sktopics._topics.scores import row_argmax

# Points are cut to this many principal axes, which bounds the cost and leaves out noise.
_MAX_DIRECTIONS = 96

# Trust rises from 0 to 1 between these shares of the information that the vectors keep. Noise keeps
# none. all-MiniLM-L6-v2 keeps about 0.9, and 0.6 to 0.75 if a field's terms are hidden from it.
_NO_TRUST_SHARE = 0.6
_FULL_TRUST_SHARE = 0.86

# One encoded document in so many is held out, to see how well words predict a point. A predicted
# point then counts from 0 to 1 of a given one, between these mean cosines with the given point.
_HELD_OUT_STEP = 10
_USELESS_COSINE = 0.5
_SUFFICIENT_COSINE = 0.8

_PREDICTION_ROUNDS = 20
# Added to a word's number of uses, so that a rare word's vector stays short.
_WORD_SMOOTHING = 5

# A unit point that is nearer than this to the mean differs from it only by rounding.
_MIN_DISTANCE_FROM_MEAN = 1e-4


def encoder_points(
    vectors: np.ndarray, presence: csr_array, topics: Tensor, n_topics: int
) -> tuple[Tensor, float]:
    """Return a centred unit point for each document, and the trust in them, from 0 to 1.

    A document whose vector is NaN gets the point that its words predict. `presence` has the words'
    weights in the documents, and `topics` the topics that those words gave.
    """
    device = topics.device
    n_documents, n_words = presence.shape
    encoded = np.flatnonzero(~np.isnan(vectors[:, 0]))
    rows = torch.from_numpy(encoded).to(device)
    points = main_directions(centred(torch.from_numpy(vectors[encoded]).to(device)))
    known = SparseRows.from_csr(presence[encoded], device)
    trust = measure_trust(points, known, n_words, topics[rows], n_topics)
    if len(encoded) == n_documents:
        return points, trust

    is_held_out = np.arange(len(encoded)) % _HELD_OUT_STEP == 0
    held_out = torch.from_numpy(is_held_out).to(device)
    taught = SparseRows.from_csr(presence[encoded[~is_held_out]], device)
    word_vectors = fit_word_vectors(points[~held_out], taught, n_words)
    predicted = normalize(SparseRows.from_csr(presence, device) @ word_vectors)
    cosine = float((predicted[rows] * points)[held_out].sum(dim=1).mean())
    worth = np.interp(cosine, [_USELESS_COSINE, _SUFFICIENT_COSINE], [0, 1])
    known_share = (len(encoded) + worth * (n_documents - len(encoded))) / n_documents
    return predicted.index_copy_(0, rows, points), trust * float(known_share)


def measure_trust(
    points: Tensor, presence: SparseRows, n_words: int, topics: Tensor, n_topics: int
) -> float:
    """Return a number from 0 to 1, which rises as the encoder sees what the words tell.

    The documents are sorted into their words' `topics` again, by the encoder's `points` alone. If
    it does not know the terms that tell the subjects apart, the result says less about the words.
    """
    by_encoder = row_argmax(leave_out_cosines(points, one_hot(topics, n_topics).float()))
    kept = measure_information(presence, by_encoder, n_words, n_topics)
    whole = measure_information(presence, topics, n_words, n_topics)
    if whole <= 0:
        return 0.0
    return float(np.interp(kept / whole, [_NO_TRUST_SHARE, _FULL_TRUST_SHARE], [0, 1]))


def fit_word_vectors(points: Tensor, presence: SparseRows, n_words: int) -> Tensor:
    """Return a vector for each word, such that a document's words add up to about its point.

    Each round moves a word's vector by the mean error in its documents. Stopping early has the
    effect of a ridge penalty.
    """
    by_word = presence.transposed(n_words)
    n_uses = by_word.sum_rows(by_word.values)[:, None] + _WORD_SMOOTHING
    lengths = presence.sum_rows(presence.values)[:, None].clamp_min(1)
    word_vectors = points.new_zeros(n_words, points.shape[1])
    for _ in range(_PREDICTION_ROUNDS):
        errors = points - presence @ word_vectors
        word_vectors += by_word @ (errors / lengths) / n_uses
    return word_vectors


def leave_out_cosines(points: Tensor, memberships: Tensor) -> Tensor:
    """Return each unit point's cosine with the sum of the *other* members, for each topic.

    For a point p with the membership q, and a topic's sum s, that is the cosine of p with
    ``s - q p``. Its product and its length are expanded, so that no such vector is formed.
    """
    sums = points.T @ memberships
    products = points @ sums
    own_products = memberships * points.square().sum(dim=1, keepdim=True)
    squared_lengths = sums.square().sum(dim=0) - memberships * (2 * products - own_products)
    return (products - own_products) / squared_lengths.clamp_min(1e-4).sqrt()


def centred(vectors: Tensor) -> Tensor:
    """Scale the vectors to length 1, and return their directions from the mean of those."""
    points = normalize(vectors)
    offsets = points - points.mean(dim=0)
    is_apart = offsets.norm(dim=1, keepdim=True) > _MIN_DISTANCE_FROM_MEAN
    return torch.where(is_apart, normalize(offsets), 0)


def main_directions(points: Tensor) -> Tensor:
    """Return centred unit points along their leading principal axes, again of length 1."""
    if points.shape[1] <= _MAX_DIRECTIONS:
        return points
    # torch's solver may not converge where few points leave most of the eigenvalues at 0.
    products = (points.T @ points).cpu().double().numpy()
    _, axes = eigh(products, subset_by_index=(len(products) - _MAX_DIRECTIONS, len(products) - 1))
    return normalize(points @ torch.from_numpy(axes).to(points))
