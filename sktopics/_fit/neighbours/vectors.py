"""Prepare a sentence encoder's vectors, and tell how far they can be trusted."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from sktopics._topics.scores import standardised

# Points are cut to this many principal axes, which bounds the cost and leaves out noise.
_MAX_DIRECTIONS = 96

# Trust rises from 0 to 1 between these correlations of the vectors' scores with the words'. Noise
# has no correlation, and so no effect. all-MiniLM-L6-v2 has 0.5 to 0.9.
_NO_TRUST_CORRELATION = 0.2
_FULL_TRUST_CORRELATION = 0.5

# A unit point that is nearer than this to the mean differs from it only by rounding.
_MIN_DISTANCE_FROM_MEAN = 1e-4


def encoder_points(vectors: np.ndarray, device: torch.device) -> Tensor:
    """Return centred unit points along the vectors' main directions. A row of NaN gives zeros."""
    encoded = np.flatnonzero(~np.isnan(vectors[:, 0]))
    given = main_directions(centred(torch.from_numpy(vectors[encoded]).to(device)))
    points = given.new_zeros(len(vectors), given.shape[1])
    return points.index_copy_(0, torch.from_numpy(encoded).to(device), given)


def measure_trust(points: Tensor, memberships: Tensor, by_words: Tensor) -> float:
    """Return a number from 0 to 1, which rises as the encoder's points agree with the words.

    `memberships` and `by_words` are documents x topics: where the words have put each document,
    and its scores by them.
    """
    by_encoder = standardised(leave_out_cosines(points, memberships))
    correlations = (by_encoder * standardised(by_words)).mean(dim=1)
    n_encoded = points.any(dim=1).sum().clamp_min(1)
    correlation = float(correlations.sum() / n_encoded)
    return float(np.interp(correlation, [_NO_TRUST_CORRELATION, _FULL_TRUST_CORRELATION], [0, 1]))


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
    _, axes = torch.linalg.eigh((points.T @ points).cpu().double())  # in rising order
    return normalize(points @ axes[:, -_MAX_DIRECTIONS:].to(points))
