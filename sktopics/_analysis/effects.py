"""Regress the topics' shares on what is known about the texts."""

from typing import Any

import numpy as np
import pandas as pd

from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.formula import Covariates
from sktopics._analysis.memberships import estimate_memberships
from sktopics._analysis.names import label_rows
from sktopics._analysis.regression import MIN_CLUSTERS, Coefficients, LeastSquares, q_values
from sktopics._analysis.variables import TooLittleDataError
from sktopics._readers.names import list_names

_ERRORS_PER_HALF_WIDTH = 1.96


def tabulate_effects(
    corpus: ModelledCorpus, covariates: Covariates, confidence: float, method: str
) -> pd.DataFrame:
    """Return the table of `inspection.effects`: a row for each topic and term."""
    is_missing = find_missing(corpus, *covariates.columns.values())
    rows, texts = choose_rows(corpus, ~is_missing, method)
    check_clusters(corpus.units(method).clusters[rows], corpus.cluster_name)
    distinct_texts, places = np.unique(texts, return_inverse=True)
    design, terms = covariates.design(distinct_texts)
    if len(places) > len(design):  # Each passage has its text's values.
        design = design[places]

    regression = LeastSquares(design, corpus.units(method).weights[rows])
    if not regression.is_determined.all():
        collinear = list(np.compress(~regression.is_determined, terms).astype(object))
        raise ValueError(
            f"The terms {list_names(collinear)} are collinear: one follows from the others, so "
            "their effects cannot be told apart. Take one out of the formula, or merge categories "
            "that have no texts in some combination."
        )
    fitted = regress_shares(corpus, rows, regression, method)
    _check_some_have_errors(corpus, fitted, terms)

    n_topics = corpus.parts.n_topics
    table = fitted.tabulate(confidence)
    table.insert(0, "topic", np.arange(n_topics).repeat(len(terms)))
    table.insert(1, "term", terms * n_topics)
    table["q_value"] = table.groupby("term")["p_value"].transform(q_values)
    return table.assign(
        **describe_rows(corpus, table["topic"], len(distinct_texts), is_missing),
        share_of=corpus.describe_share(method),
    )


def find_missing(corpus: ModelledCorpus, *columns: pd.Series) -> np.ndarray:
    """Return which texts lack their weight, or a value in any of these columns."""
    is_missing = np.zeros(corpus.n_texts, dtype=bool)
    for column in (*columns, corpus.text_weights):
        if column is not None:
            is_missing |= column.isna().to_numpy()
    return is_missing


def choose_rows(
    corpus: ModelledCorpus, is_chosen: np.ndarray, method: str
) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows of `corpus.units` that count for the chosen texts, and the text of each."""
    units = corpus.units(method)
    texts = np.arange(corpus.n_texts) if units.sources is None else units.sources
    rows = np.flatnonzero(is_chosen[texts] & corpus.is_in_shares(method))
    return rows, texts[rows]


def check_clusters(clusters: np.ndarray, cluster_name: str | None) -> None:
    """Refuse rows that fall into too few clusters. Those have a name if the user gave them."""
    n_clusters = len(np.unique(clusters))
    if n_clusters >= MIN_CLUSTERS:
        return
    if cluster_name is None:
        raise TooLittleDataError(
            f"Only {n_clusters} independent text(s) count, and intervals need {MIN_CLUSTERS}. The "
            "passages of a text are one cluster, and so are its copies. Add more texts."
        )
    raise TooLittleDataError(
        f"The {cluster_name} gives too few clusters: {n_clusters}, and intervals need "
        f"{MIN_CLUSTERS}. Clusters are units such as writers or shops. To compare a few groups, "
        "give them as groups, or in a formula."
    )


def regress_shares(
    corpus: ModelledCorpus, rows: np.ndarray, regression: LeastSquares, method: str
) -> Coefficients:
    """Return terms x topics, for these rows of `corpus.units`. The errors cover any refits."""
    memberships = estimate_memberships(corpus, rows, method)
    fitted = regression.fit(memberships, corpus.units(method).clusters[rows])
    del memberships
    if method == "adjusted" and regression.groups is not None:
        estimates = _estimate(corpus, rows, regression, method)
        # The errors are those of the memberships' means. A very faint topic's shares may lie away
        # from those. Its 95% interval then grows until it holds theirs, or chance would look real.
        errors = fitted.errors + np.abs(estimates - fitted.estimates) / _ERRORS_PER_HALF_WIDTH
        fitted = Coefficients(estimates, errors, fitted.degrees_of_freedom)
    refitted = [_estimate(refit, rows, regression, method) for refit in corpus.refits]
    return fitted.with_refits(refitted)


def _estimate(
    corpus: ModelledCorpus, rows: np.ndarray, regression: LeastSquares, method: str
) -> np.ndarray:
    """Return the estimates alone, as terms x topics.

    A design of plain groups takes each group's shares just as `prevalence` gives them. Those are
    close to the means of the memberships, but cannot fall below 0.
    """
    if regression.groups is None:
        return regression.estimate(estimate_memberships(corpus, rows, method))
    shares = [corpus.shares(method, rows[group]) for group in regression.groups]
    return regression.estimate_from_groups(np.array(shares))


def _check_some_have_errors(corpus: ModelledCorpus, fitted: Coefficients, terms: list[str]) -> None:
    """Refuse a fit in which every term but the intercept rests on a single cluster."""
    has_error = dict(zip(terms, ~np.isnan(fitted.errors[:, 0]), strict=True))
    has_error.pop("Intercept", None)
    if has_error and not any(has_error.values()):
        unit = f"cluster of the {corpus.cluster_name}" if corpus.cluster_name else "text"
        raise TooLittleDataError(
            f"There are too few clusters for {list_names(list(has_error))}: each rests on a single "
            f"{unit}, so it has no interval. Compare groups that have several each."
        )


def describe_rows(
    corpus: ModelledCorpus, topics: pd.Series, n_texts: int, is_missing: np.ndarray
) -> dict[str, Any]:
    """Return the last columns of a regression's table, for rows of these topics."""
    return {
        "name": label_rows(corpus.parts, None, topics.to_numpy()),
        "texts": n_texts,
        "missing": int(is_missing.sum()),
        "interval": corpus.describe_interval(),
    }
