"""Measure how much a word or a label tells about the rest of its documents.

Each document is a tf-idf vector of length 1, from which the corpus's mean is taken. The *cohesion*
of a group of documents is the mean product of two of its vectors, over a vector's mean square::

    cohesion = mean over pairs i != j of (x_i - m) . (x_j - m)  /  mean of |x - m|^2

That estimates the share of the variance that being in the group explains. It is 0 for a random
group of any size, and 1 for copies of one document.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

# Smaller spreads and variances are rounding errors.
_TINY = 1e-6


class Cohesion(NamedTuple):
    """What `measure_cohesion` returns. Each array has a value for each group."""

    value: np.ndarray
    error: np.ndarray
    """The standard deviation of the value among random groups of the same size."""


def measure_cohesion(
    counts: sparse.csr_array, groups: sparse.csr_array, own_columns: np.ndarray | None = None
) -> Cohesion:
    """Return the cohesion of groups of documents.

    `counts` is documents x words. `groups` is documents x groups, with an entry for each member.
    If the groups are the users of some of those words, `own_columns` has each one's column.
    A word says nothing about itself, so that column is left out.
    """
    rows = np.flatnonzero(np.diff(counts.indptr))
    if len(rows) < 2:
        return Cohesion(np.zeros(groups.shape[1]), np.ones(groups.shape[1]))
    vectors = sparse.csr_array(TfidfTransformer().fit_transform(counts[rows] > 0))
    members = sparse.csr_array(groups[rows].T > 0, dtype=float)
    sizes = members.sum(axis=1)
    mean = vectors.mean(axis=0)
    along_mean = vectors @ mean
    variance = max(1 - mean @ mean, _TINY)

    # The sum over pairs is the square of the group's sum, less the squares of its members.
    sums = members @ vectors
    pair_sums = sums.multiply(sums).sum(axis=1) - sizes
    sums_along_mean = members @ along_mean
    mean_squares = np.full(len(sizes), mean @ mean)
    if own_columns is not None:
        own = members.multiply(vectors[:, own_columns].T)
        own_sums = own.sum(axis=1)
        pair_sums -= own_sums**2 - own.multiply(own).sum(axis=1)
        sums_along_mean -= own_sums * mean[own_columns]
        mean_squares -= mean[own_columns] ** 2

    n_pairs = np.maximum(sizes * (sizes - 1), 1)
    products = pair_sums / n_pairs - 2 * sums_along_mean / np.maximum(sizes, 1) + mean_squares

    order = np.random.default_rng(0).permutation(len(rows))
    partners = np.roll(order, 1)
    random_products = vectors[order].multiply(vectors[partners]).sum(axis=1)
    random_products += mean @ mean - along_mean[order] - along_mean[partners]
    spread = max(random_products.std(), _TINY)
    values = np.where(sizes > 1, products / variance, 0)
    return Cohesion(values, spread / variance * np.sqrt(2 / n_pairs))
