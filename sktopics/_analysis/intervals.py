"""Confidence intervals for shares, and how weights and clusters of documents widen them."""

from typing import Any

import numpy as np
from scipy import special, stats

from sktopics._base.checks import Rule, is_number
from sktopics._counts.matrix import membership_matrix

CONFIDENCE = Rule("between 0 and 1", lambda value: is_number(value) and 0 < value < 1)

# The level of the intervals in the report and the commands' tables, whose texts say "95%".
SHOWN_CONFIDENCE = 0.95
# There, and in plots, a finding is clear below this q-value.
SIGNIFICANCE = 0.05

# Keeps the logit of a share of 0 or 1 finite.
_LOGIT_MARGIN = 1e-12
# A variance below this is rounding error: all the documents agree.
_ZERO_VARIANCE = 1e-24


def student_quantile(confidence: float, degrees_of_freedom: Any) -> Any:
    """Return the half-width of a two-sided Student interval, in standard errors."""
    return stats.t.ppf((1 + confidence) / 2, degrees_of_freedom)


def wilson_interval(
    shares: np.ndarray, sizes: np.ndarray, confidence: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the ends of Wilson's score interval, for shares of `sizes` independent documents."""
    z_squared = special.ndtri((1 + confidence) / 2) ** 2
    centre = (sizes * shares + z_squared / 2) / (sizes + z_squared)
    spread = np.sqrt(z_squared * (sizes * shares * (1 - shares) + z_squared / 4))
    half_width = spread / (sizes + z_squared)
    return centre - half_width, centre + half_width


def student_interval(
    shares: np.ndarray, errors: np.ndarray, degrees_of_freedom: int, confidence: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the ends of Student's interval, for shares with these standard errors.

    The interval is symmetric on the logit scale, so it stays between 0 and 1. The standard error
    of a share's logit is that of the share over ``share * (1 - share)``.
    """
    shares = shares.clip(_LOGIT_MARGIN, 1 - _LOGIT_MARGIN)
    half_width = student_quantile(confidence, degrees_of_freedom) * errors / (shares * (1 - shares))
    logits = special.logit(shares)
    return special.expit(logits - half_width), special.expit(logits + half_width)


def widen_interval(
    shares: np.ndarray, low: np.ndarray, high: np.ndarray, below: np.ndarray, above: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the ends of an interval that also covers a second, independent error.

    That error reaches `below` under the shares and `above` over them. Independent errors add as
    the root of the sum of their squares.
    """
    return shares - np.hypot(shares - low, below), shares + np.hypot(high - shares, above)


def weighted_mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the weighted mean of each column, without a copy of `values`."""
    return np.einsum("d,dk->k", weights, values) / weights.sum()


def effective_sizes(
    values: np.ndarray, weights: np.ndarray, clusters: np.ndarray, confidence: float
) -> np.ndarray:
    """Return how many independent, equal documents would tell as much of each column's mean.

    `values` has a row for each document. Unequal weights and clusters both lower that number. It is
    at most Kish's, which follows from the weights alone.

    The variance is the jackknife's, which leaves out one cluster at a time and so holds for
    clusters of unequal sizes. With few clusters that variance is itself uncertain, which the ratio
    of Student's quantiles allows for (Korn and Graubard 1998).
    """
    _, codes = np.unique(clusters, return_inverse=True)
    cluster_weights = np.bincount(codes, weights)
    n_documents, n_columns = values.shape
    n_clusters = len(cluster_weights)
    if n_clusters == 1 or (n_clusters == n_documents and np.ptp(weights) == 0):
        return np.full(n_columns, float(n_clusters))

    total = weights.sum()
    residuals = values - weighted_mean(values, weights)
    # How far the mean moves when each cluster is left out.
    shifts = (membership_matrix(codes) * weights) @ residuals
    shifts /= (total - cluster_weights)[:, None]
    of_the_mean = np.einsum("ck,ck->k", shifts, shifts) * (n_clusters - 1) / n_clusters
    of_a_document = weighted_mean(np.square(residuals), weights) * n_documents / (n_documents - 1)

    # If all the documents agree, as on a topic that none has, the ratio is 0 / 0. Assume the worst
    # there: that a cluster's documents always agree, so that each cluster counts once.
    sizes = np.full(n_columns, total**2 / np.square(cluster_weights).sum())
    of_the_mean = np.maximum(of_the_mean, _ZERO_VARIANCE / n_documents)
    np.divide(of_a_document, of_the_mean, out=sizes, where=of_a_document > _ZERO_VARIANCE)
    kish_size = total**2 / np.square(weights).sum()

    for_clusters = student_quantile(confidence, n_clusters - 1)
    for_documents = student_quantile(confidence, n_documents - 1)
    return np.minimum(sizes, kish_size) * (for_documents / for_clusters) ** 2
