"""Confidence intervals for shares, and what clusters of documents do to them."""

import numpy as np
from scipy import sparse, special, stats


def wilson_interval(
    shares: np.ndarray, sizes: np.ndarray, confidence: float
) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval, for shares of so many independent documents."""
    z2 = special.ndtri((1 + confidence) / 2) ** 2
    middle = (sizes * shares + z2 / 2) / (sizes + z2)
    reach = np.sqrt(z2 * (sizes * shares * (1 - shares) + z2 / 4)) / (sizes + z2)
    return middle - reach, middle + reach


def student_interval(
    shares: np.ndarray, errors: np.ndarray, degrees_of_freedom: int, confidence: float
) -> tuple[np.ndarray, np.ndarray]:
    """Student's interval on the logit scale, for shares with these standard errors."""
    inner = shares.clip(1e-12, 1 - 1e-12)
    reach = stats.t.ppf((1 + confidence) / 2, degrees_of_freedom) * errors / (inner * (1 - inner))
    logits = special.logit(inner)
    return special.expit(logits - reach), special.expit(logits + reach)


def design_effects(values: np.ndarray, clusters: np.ndarray, confidence: float) -> np.ndarray:
    """How many times the clusters raise the variance of each column's mean, at least 1.

    The variance is the jackknife's, which leaves out one cluster at a time and so holds for
    clusters of unequal sizes. Few clusters leave that variance itself in doubt, which Student's
    quantile allows for (Korn and Graubard 1998). There must be two clusters or more.
    """
    _, members, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    n_documents = len(values)
    n_clusters = len(sizes)
    if n_clusters == n_documents:
        return np.ones(values.shape[1])
    residuals = values - values.mean(axis=0)
    by_cluster = sparse.csr_array((np.ones(n_documents), (members, np.arange(n_documents))))
    shifts = by_cluster @ residuals / (n_documents - sizes)[:, None]
    clustered = np.square(shifts).sum(axis=0) * (n_clusters - 1) / n_clusters
    independent = np.square(residuals).sum(axis=0) / (n_documents * (n_documents - 1))
    # Where all the documents agree, as on a topic that none has, each cluster may be all of a kind.
    if_all_alike = np.full(len(independent), np.square(sizes).sum() / n_documents)
    ratios = np.divide(clustered, independent, out=if_all_alike, where=independent > 1e-24)
    few, many = stats.t.ppf((1 + confidence) / 2, [n_clusters - 1, n_documents - 1])
    return np.maximum(ratios, 1) * (few / many) ** 2
