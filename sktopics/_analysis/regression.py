"""Fit many outcomes on one design by weighted least squares, with errors that allow for clusters.

statsmodels factorises the design, once. Its robust errors take one outcome at a time, and are too
small if clusters are few or a topic is rare, so they are computed here for all outcomes at once.
A coefficient's variance is the larger of two:

- The jackknife's, which leaves out one cluster at a time. Without clusters that is HC3.
- The one that holds if all rows vary alike, and those of a cluster are equally correlated
  (Moulton 1986). A small group in which a rare topic happens not to occur has no residuals, so the
  jackknife alone would take its share of 0 for certain.

The degrees of freedom follow the number of clusters that a coefficient really rests on (Carter,
Schnepel and Steigerwald 2017).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import linalg, sparse, stats
from sklearn.utils import gen_batches

from sktopics._analysis.intervals import student_quantile

_ROWS_PER_BLOCK = 16_384
# A direction of the design whose eigenvalue is this small, beside the largest, is rounding error.
_RANK_TOLERANCE = 1e-13
# So is an entry of a vector of unit length, or a leverage's distance from 1, below this.
_ROUNDING = 1e-6
# The rows of a cluster with less leverage than this in all are corrected one by one. That is far
# quicker, and changes the cluster's part in a standard error by less than the same share.
_SLIGHT_LEVERAGE = 0.01


@dataclass(frozen=True)
class Coefficients:
    """Estimates with their uncertainty. Each array is terms x outcomes, with NaN where unknown."""

    estimates: np.ndarray
    errors: np.ndarray
    degrees_of_freedom: np.ndarray

    def with_refits(self, refitted: list[np.ndarray]) -> Self:
        """Return these with errors that also cover how far some refits' estimates lie from them."""
        if not refitted:
            return self
        squares = np.square(np.array(refitted) - self.estimates)
        between_fits = squares.mean(axis=0)
        variances = self.errors**2 + between_fits
        # Satterthwaite's degrees of freedom for a sum of two variances.
        unsureness = self.errors**4 / self.degrees_of_freedom + between_fits**2 / len(refitted)
        with np.errstate(invalid="ignore"):
            degrees = np.fmin(variances**2 / unsureness, self.degrees_of_freedom)
        return replace(self, errors=np.sqrt(variances), degrees_of_freedom=degrees)

    def tabulate(self, confidence: float) -> pd.DataFrame:
        """Return `estimate`, `low`, `high` and `p_value`, for each outcome's terms in turn."""
        half_widths = student_quantile(confidence, self.degrees_of_freedom) * self.errors
        with np.errstate(divide="ignore", invalid="ignore"):
            statistics = np.abs(self.estimates) / self.errors
        statistics[(self.errors == 0) & (self.estimates == 0)] = 0
        columns = {
            "estimate": self.estimates,
            "low": self.estimates - half_widths,
            "high": self.estimates + half_widths,
            "p_value": 2 * stats.t.sf(statistics, self.degrees_of_freedom),
        }
        return pd.DataFrame({name: values.T.ravel() for name, values in columns.items()})


def q_values(p_values: pd.Series) -> pd.Series:
    """Return the p-values with Benjamini and Hochberg's correction. NaN is no test, and stays."""
    tested = p_values.dropna()
    corrected = pd.Series(stats.false_discovery_control(tested), index=tested.index, dtype=float)
    return corrected.reindex(p_values.index)


class LeastSquares:
    """A factorised design, on which any outcomes can be fitted.

    `design` is rows x columns, of any type, and is never copied whole. `weights` are above 0.
    `contrasts` is terms x columns: the combinations of the columns' coefficients to report, by
    default each one.

    Attributes
    ----------
    is_determined : ndarray of shape (n_terms,)
        Whether the design determines each term. It does not if the term's columns are collinear.
    """

    def __init__(
        self, design: np.ndarray, weights: np.ndarray, contrasts: np.ndarray | None = None
    ) -> None:
        from statsmodels.regression.linear_model import OLS  # It is slow to import.

        self._design = design
        self._weights = weights
        n_columns = design.shape[1]
        self._contrasts = np.eye(n_columns) if contrasts is None else contrasts

        reduced = _reduce_rows(design, weights)
        # Columns of equal length keep a year or an income from looking like rounding error.
        lengths = np.linalg.norm(reduced, axis=0)
        lengths[lengths == 0] = 1
        reduced /= lengths
        kept, dependencies = _find_independent_columns(reduced)
        self.is_determined = ~_leans_on(self._contrasts / lengths, dependencies)

        fit = OLS(np.zeros(len(reduced)), reduced[:, kept], hasconst=False).fit()
        # The weighted design times this has orthonormal columns, which span the same space.
        self._to_basis = np.zeros((n_columns, len(kept)))
        self._to_basis[kept] = np.linalg.cholesky(fit.normalized_cov_params) / lengths[kept, None]

    @cached_property
    def groups(self) -> list[np.ndarray] | None:
        """The rows of each group, if the design gives every set of equal rows its own mean."""
        hashes = pd.util.hash_pandas_object(pd.DataFrame(self._design, copy=False), index=False)
        codes, distinct = pd.factorize(hashes)
        if len(distinct) != self._to_basis.shape[1]:
            return None
        return [np.flatnonzero(codes == code) for code in range(len(distinct))]

    def estimate_from_groups(self, means: np.ndarray) -> np.ndarray:
        """Return terms x outcomes, given the mean outcomes of each of the `groups`."""
        assert self.groups is not None
        basis = self._design[[rows[0] for rows in self.groups]] @ self._to_basis
        weights = np.array([self._weights[rows].sum() for rows in self.groups])
        return self._report(self._to_basis @ ((basis.T * weights) @ means))

    def estimate(self, outcomes: np.ndarray) -> np.ndarray:
        """Return terms x outcomes, given rows x outcomes."""
        return self._report(self._solve(outcomes))

    def fit(self, outcomes: np.ndarray, clusters: np.ndarray) -> Coefficients:
        """Return the terms' estimates with their errors. Rows of one cluster are not independent.

        A term that cannot be estimated without some one cluster has no error.
        """
        solution = self._solve(outcomes)
        largest_outcomes = np.abs([outcomes.min(axis=0), outcomes.max(axis=0)]).max(axis=0)
        sums = _ErrorSums(len(self._contrasts), outcomes.shape[1])
        terms_in_basis = self._contrasts @ self._to_basis
        for rows, bounds in _blocks_of_clusters(clusters):
            design = self._design[rows]
            weights = self._weights[rows]
            roots = np.sqrt(weights)[:, None]
            basis = design @ self._to_basis * roots
            corrected, lost_directions = _correct_for_leverage(basis, bounds)
            residuals = outcomes[rows] - design @ solution
            sums.add_jackknife(corrected @ terms_in_basis.T * roots, residuals, bounds)
            sums.add_equal_variances(basis @ terms_in_basis.T * roots, residuals, weights, bounds)
            sums.rests_on_one_cluster |= _leans_on(terms_in_basis, lost_directions)

        # Where the fit is perfect, rounding errors would otherwise be tested against each other.
        least_variances = np.square(_ROUNDING * largest_outcomes)
        errors = np.sqrt(sums.variances(self._to_basis.shape[1], least_variances))
        errors[sums.rests_on_one_cluster | ~self.is_determined] = np.nan
        degrees = np.broadcast_to(sums.degrees_of_freedom()[:, None], errors.shape)
        return Coefficients(self._report(solution), errors, degrees)

    def _solve(self, outcomes: np.ndarray) -> np.ndarray:
        """Return the columns' coefficients. A column that follows from the others has 0."""
        in_basis = np.zeros((self._to_basis.shape[1], outcomes.shape[1]))
        for rows in gen_batches(len(outcomes), _ROWS_PER_BLOCK):
            basis = self._design[rows] @ self._to_basis
            in_basis += (basis.T * self._weights[rows]) @ outcomes[rows]
        return self._to_basis @ in_basis

    def _report(self, solution: np.ndarray) -> np.ndarray:
        return np.where(self.is_determined[:, None], self._contrasts @ solution, np.nan)


class _ErrorSums:
    """The sums over clusters from which the errors follow.

    In its methods, `pulls` is rows x terms: how far a row's residual moves each term's estimate.
    Each cluster's rows lie between two consecutive `bounds`.
    """

    def __init__(self, n_terms: int, n_outcomes: int) -> None:
        self.rests_on_one_cluster = np.zeros(n_terms, dtype=bool)
        self._jackknife = np.zeros((n_terms, n_outcomes))
        self._importance = np.zeros(n_terms)
        self._squared_importance = np.zeros(n_terms)
        self._pull_squares = np.zeros(n_terms)
        self._pull_products = np.zeros(n_terms)
        self._residual_squares = np.zeros(n_outcomes)
        self._residual_products = np.zeros(n_outcomes)
        self._n_rows = 0
        self._n_clusters = 0
        self._n_pairs = 0
        self._total_weight = 0.0

    def add_jackknife(self, pulls: np.ndarray, residuals: np.ndarray, bounds: np.ndarray) -> None:
        """Add the squares of how far the estimates move as each cluster is left out."""
        for term, term_pulls in enumerate(pulls.T):
            shifts = _cluster_sums(residuals, bounds, term_pulls)
            self._jackknife[term] += _sum_of_squares(shifts)
        importance = _cluster_sums(np.square(pulls), bounds)
        self._importance += importance.sum(axis=0)
        self._squared_importance += _sum_of_squares(importance)
        self._n_clusters += len(importance)

    def add_equal_variances(
        self, pulls: np.ndarray, residuals: np.ndarray, weights: np.ndarray, bounds: np.ndarray
    ) -> None:
        """Add the squares of the rows, and the products of the pairs of rows in each cluster."""
        self._pull_squares += _sum_of_squares(pulls)
        self._pull_products += _sum_of_products(pulls, bounds)
        self._residual_squares += weights @ np.square(residuals)
        self._residual_products += _sum_of_products(residuals, bounds)
        sizes = np.diff(bounds)
        self._n_rows += len(weights)
        self._n_pairs += int(sizes @ (sizes - 1))
        self._total_weight += weights.sum()

    def variances(self, n_columns: int, least: np.ndarray) -> np.ndarray:
        """Return the larger of the two variances, as terms x outcomes.

        `least` is a floor for the variance of a row's residual, for each outcome.
        """
        variance = self._residual_squares / self._total_weight
        variance *= self._n_rows / max(self._n_rows - n_columns, 1)
        variance = np.maximum(variance, least)
        covariance = np.clip(self._residual_products / max(self._n_pairs, 1), 0, variance)
        equal = np.outer(self._pull_squares, variance) + np.outer(self._pull_products, covariance)
        return np.maximum(self._jackknife * (1 - 1 / self._n_clusters), equal)

    def degrees_of_freedom(self) -> np.ndarray:
        """Return each term's effective number of clusters, less one."""
        with np.errstate(invalid="ignore"):
            return np.fmax(self._importance**2 / self._squared_importance - 1, 1)


def _reduce_rows(design: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return a few rows whose columns have the same products as those of the weighted design.

    They are the triangular factors of its blocks. statsmodels would hold five copies of the whole.
    """
    factors = []
    for rows in gen_batches(len(design), _ROWS_PER_BLOCK):
        factors.append(np.linalg.qr(design[rows] * np.sqrt(weights[rows, None]), mode="r"))
    return np.vstack(factors)


def _find_independent_columns(design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the numbers of a largest set of independent columns, and the columns' dependencies.

    Each dependency is a row of unit length: a combination of the columns that is 0 throughout.
    """
    products = design.T @ design
    eigenvalues, directions = np.linalg.eigh(products)
    is_null = eigenvalues <= _RANK_TOLERANCE * eigenvalues[-1]
    _, most_useful_first = linalg.qr(products, mode="r", pivoting=True)
    return np.sort(most_useful_first[: np.count_nonzero(~is_null)]), directions[:, is_null].T


def _leans_on(terms: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Return whether each row of `terms` has a part in any of these directions of unit length."""
    overlaps = np.abs(terms @ directions.T).max(axis=1, initial=0)
    return overlaps > _ROUNDING * np.linalg.norm(terms, axis=1)


def _blocks_of_clusters(clusters: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the rows of some whole clusters at a time, and the bounds between those clusters."""
    order = np.argsort(clusters, kind="stable")
    _, starts = np.unique(clusters[order], return_index=True)
    bounds = np.append(starts, len(order))
    first = 0
    while first < len(starts):
        last = min(int(np.searchsorted(bounds, bounds[first] + _ROWS_PER_BLOCK)), len(starts))
        yield order[bounds[first] : bounds[last]], bounds[first : last + 1] - bounds[first]
        first = last


def _correct_for_leverage(basis: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return ``inv(I - H) @ basis``, where H is each cluster's own block of the hat matrix.

    With that, a cluster's residuals give the change that leaving it out would make, with no new
    fit. Also return, as rows, the directions of the basis that only one cluster determines.
    """
    leverages = np.square(basis).sum(axis=1)
    corrected = basis / np.maximum(1 - leverages, _ROUNDING)[:, None]
    totals = _cluster_sums(leverages, bounds)
    least_totals = np.where(np.diff(bounds) > 1, _SLIGHT_LEVERAGE, 1 - _ROUNDING)
    lost = [np.empty((0, basis.shape[1]))]
    for cluster in np.flatnonzero(totals > least_totals):
        rows = slice(bounds[cluster], bounds[cluster + 1])
        left, singular_values, directions = np.linalg.svd(basis[rows], full_matrices=False)
        remainders = 1 - singular_values**2
        is_lost = remainders < _ROUNDING
        factors = np.where(is_lost, 0, singular_values / np.maximum(remainders, _ROUNDING))
        corrected[rows] = (left * factors) @ directions
        lost.append(directions[is_lost])
    return corrected, np.vstack(lost)


def _cluster_sums(
    values: np.ndarray, bounds: np.ndarray, factors: np.ndarray | None = None
) -> np.ndarray:
    """Return the sum of each cluster's rows, each times any factor."""
    factors = np.ones(len(values)) if factors is None else np.ascontiguousarray(factors)
    return sparse.csr_array((factors, np.arange(len(values)), bounds)) @ values


def _sum_of_squares(values: np.ndarray) -> np.ndarray:
    return np.einsum("rk,rk->k", values, values)


def _sum_of_products(values: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Return each column's sum of products, over the ordered pairs of rows within a cluster."""
    return _sum_of_squares(_cluster_sums(values, bounds)) - _sum_of_squares(values)
