"""Regress the topics' shares on what is known about the texts."""

import numpy as np
import pandas as pd

from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.formula import Covariates
from sktopics._analysis.memberships import estimate_memberships
from sktopics._analysis.observations import (
    check_clusters,
    choose_rows,
    describe_rows,
    find_clusters,
    find_missing,
)
from sktopics._analysis.regression import Coefficients, LeastSquares, q_values
from sktopics._analysis.variables import TooLittleDataError
from sktopics._readers.names import list_names

# A 95% interval reaches so many standard errors to each side.
_ERRORS_PER_HALF_WIDTH = 1.96


def tabulate_effects(
    corpus: ModelledCorpus, covariates: Covariates, confidence: float, method: str
) -> pd.DataFrame:
    """Return the table of `inspection.effects`: a row for each topic and term."""
    is_missing = find_missing(corpus, *covariates.columns.values())
    rows, texts = choose_rows(corpus, ~is_missing, method)
    clusters = find_clusters(corpus, method, *covariates.columns.values())[rows]
    check_clusters(clusters, corpus.cluster_name)
    distinct_texts, places = np.unique(texts, return_inverse=True)
    design, terms = covariates.design(distinct_texts)
    if len(places) > len(design):  # Each passage has its text's values.
        design = design[places]

    regression = LeastSquares(design, corpus.units(method).weights[rows])
    if not regression.is_determined.all():
        collinear = np.compress(~regression.is_determined, terms).tolist()
        raise ValueError(
            f"The terms {list_names(collinear)} are collinear: one follows from the others, so "
            "their effects cannot be told apart. Take one out of the formula, or merge categories "
            "that have no texts in some combination."
        )
    fitted = regress_shares(corpus, rows, clusters, regression, method)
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


def regress_shares(
    corpus: ModelledCorpus,
    rows: np.ndarray,
    clusters: np.ndarray,
    regression: LeastSquares,
    method: str,
) -> Coefficients:
    """Return terms x topics, for these rows of `corpus.units`. The errors cover any refits."""
    fitted = regression.fit(estimate_memberships(corpus, rows, method), clusters)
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
