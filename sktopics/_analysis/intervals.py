"""Confidence intervals for shares, and how clusters of documents widen them."""

import numpy as np
from scipy import special, stats

from sktopics._counts.matrix import membership_matrix

# Keeps the logit of a share of 0 or 1 finite.
_LOGIT_MARGIN = 1e-12
# A variance below this is rounding error: all the documents agree.
_ZERO_VARIANCE = 1e-24


def student_quantile(confidence: float, degrees_of_freedom: int) -> float:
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


def design_effects(values: np.ndarray, clusters: np.ndarray, confidence: float) -> np.ndarray:
    """Return the factor, at least 1, by which clusters raise the variance of each column's mean.

    `values` has a row for each document, and `clusters` must put those in two clusters or more.
    The variance is the jackknife's, which leaves out one cluster at a time and so holds for
    clusters of unequal sizes. With few clusters that variance is itself uncertain, which the ratio
    of Student's quantiles allows for (Korn and Graubard 1998).
    """
    _, codes, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    n_documents, n_columns = values.shape
    n_clusters = len(sizes)
    if n_clusters == n_documents:
        return np.ones(n_columns)

    residuals = values - values.mean(axis=0)
    # How far the mean moves when each cluster is left out.
    shifts = membership_matrix(codes) @ residuals / (n_documents - sizes)[:, None]
    clustered = np.square(shifts).sum(axis=0) * (n_clusters - 1) / n_clusters
    independent = np.square(residuals).sum(axis=0) / (n_documents * (n_documents - 1))

    # If all the documents agree, as on a topic that none has, the ratio is 0 / 0. Assume the worst
    # there: that a cluster's documents always agree, so that each cluster counts once.
    ratios = np.full(n_columns, np.square(sizes).sum() / n_documents)
    np.divide(clustered, independent, out=ratios, where=independent > _ZERO_VARIANCE)

    for_clusters = student_quantile(confidence, n_clusters - 1)
    for_documents = student_quantile(confidence, n_documents - 1)
    return np.maximum(ratios, 1) * (for_clusters / for_documents) ** 2
