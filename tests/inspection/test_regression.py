"""The least squares and its errors, against statsmodels and against refits without each cluster."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.api import OLS, WLS
from statsmodels.stats.multitest import multipletests

from sktopics._analysis import regression
from sktopics._analysis.regression import Coefficients, LeastSquares, q_values


def uneven_data(seed, n=240):
    """The outcomes vary most where the design is extreme, so the jackknife's error is larger."""
    rng = np.random.default_rng(seed)
    clusters = rng.integers(15, size=n)
    x = rng.normal(size=15)[clusters] + rng.normal(size=n)
    design = np.column_stack([np.ones(n), x, 2000 + 10 * rng.random(n)])
    noise = rng.normal(size=(15, 3))[clusters] + rng.normal(size=(n, 3))
    return design, x[:, None] ** 2 * noise, rng.uniform(0.5, 3, n), clusters


@pytest.mark.parametrize("block", [7, 16_384])
@pytest.mark.parametrize("seed", range(3))
def test_estimates_and_errors_are_those_of_refits_without_each_cluster(seed, block, monkeypatch):
    monkeypatch.setattr(regression, "_ROWS_PER_BLOCK", block)
    design, outcomes, weights, clusters = uneven_data(seed)
    fitted = LeastSquares(design, weights).fit(outcomes, clusters)

    def solve(rows):
        return WLS(outcomes[rows], design[rows], weights[rows]).fit().params

    whole = solve(clusters >= 0)
    shifts = np.array([solve(clusters != cluster) - whole for cluster in range(15)])
    jackknife = np.sqrt(14 * np.square(shifts).mean(axis=0))
    assert_allclose(fitted.estimates, whole, rtol=1e-6)
    assert_allclose(fitted.errors[1], jackknife[1], rtol=1e-6)
    assert (fitted.errors >= jackknife * (1 - 1e-6)).all()
    assert (fitted.degrees_of_freedom <= 14).all()


@pytest.mark.parametrize("seed", range(3))
def test_without_clusters_the_error_is_the_larger_of_hc3_and_the_ordinary_one(seed):
    design, outcomes, _, _ = uneven_data(seed)
    outcomes[:, 0] = np.random.default_rng(seed).normal(size=240) / (1 + design[:, 1] ** 2)
    fitted = LeastSquares(design, np.ones(240)).fit(outcomes, np.arange(240))
    for outcome, errors in zip(outcomes.T, fitted.errors.T, strict=True):
        other = OLS(outcome, design).fit()
        assert_allclose(errors, np.maximum(other.HC3_se * np.sqrt(239 / 240), other.bse), rtol=1e-6)


def test_a_term_that_varies_within_clusters_survives_a_column_for_each_cluster():
    design, outcomes, weights, clusters = uneven_data(0)
    design = np.column_stack([design[:, 1], np.eye(15)[clusters]])
    fitted = LeastSquares(design, weights).fit(outcomes, clusters)
    assert np.isfinite(fitted.errors[0]).all() and np.isnan(fitted.errors[1:]).all()


def test_only_the_collinear_terms_are_undetermined():
    design, outcomes, weights, clusters = uneven_data(0)
    wider = np.column_stack([design, 1e9 * design[:, 1], np.zeros(240)])
    fitted = LeastSquares(wider, weights).fit(outcomes, clusters)
    assert np.isnan(fitted.estimates[[1, 3, 4]]).all()
    plain = LeastSquares(design, weights).fit(outcomes, clusters)
    assert_allclose(fitted.estimates[[0, 2]], plain.estimates[[0, 2]], rtol=1e-6)
    assert_allclose(fitted.errors[[0, 2]], plain.errors[[0, 2]], rtol=1e-6)


@pytest.mark.parametrize("true", [[0, 0, 0], [1, 0, 0], [4, -2, 0]])
def test_a_perfect_fit_finds_nothing_in_its_rounding_errors(true):
    design, _, weights, clusters = uneven_data(0)
    table = LeastSquares(design, weights).fit((design @ true)[:, None], clusters).tabulate(0.95)
    assert_allclose(table["estimate"], true, atol=1e-7)
    assert_allclose(table["p_value"], np.equal(true, 0), atol=0.01)


@pytest.mark.parametrize("n_small, cluster_size", [(30, 1), (100, 20)])
def test_a_rare_topic_that_a_small_group_lacks_is_no_finding(n_small, cluster_size):
    """Robust errors alone reject in nearly half of these."""
    rng = np.random.default_rng(0)
    clusters = np.arange(2000) // cluster_size
    has_topic = (rng.random((2000, 400)) < 0.03)[clusters]
    design = np.column_stack([np.ones(2000), np.arange(2000) < n_small])
    table = LeastSquares(design, np.ones(2000)).fit(has_topic, clusters).tabulate(0.95)
    assert (table["p_value"][1::2] < 0.05).mean() < 0.05


def test_intervals_p_values_and_q_values_agree_with_the_textbook():
    fitted = Coefficients(np.array([[1.0, -3.0]]), np.array([[0.5, 1.0]]), np.full((1, 2), 9.0))
    table = fitted.tabulate(0.9)
    ends = stats.t.interval(0.9, 9, [1, -3], [0.5, 1])
    assert_allclose(table[["low", "high"]].T, ends)
    assert_allclose(table["p_value"], 2 * stats.t.sf([2, 3], 9))
    p_values = pd.Series([0.01, np.nan, 0.04, 0.5, 0.02])
    assert_allclose(
        q_values(p_values).dropna(), multipletests(p_values.dropna(), method="fdr_bh")[1]
    )
    assert q_values(p_values[1:2]).isna().all()


def test_neither_the_design_nor_the_outcomes_are_copied(monkeypatch):
    monkeypatch.setattr(regression, "_ROWS_PER_BLOCK", 1000)
    rng = np.random.default_rng(0)
    design = rng.random((50_000, 40)) < 0.2
    outcomes = rng.random((50_000, 40), dtype=np.float32)
    LeastSquares(design[:100], np.ones(100))  # This imports statsmodels.
    tracemalloc.start()
    LeastSquares(design, np.ones(50_000)).fit(outcomes, np.arange(50_000) // 5)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < outcomes.nbytes
