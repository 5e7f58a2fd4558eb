"""Regress an outcome, such as a rating, on all the topics that each text mentions."""

import numpy as np
import pandas as pd

from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.observations import (
    check_clusters,
    choose_rows,
    describe_rows,
    find_clusters,
    find_missing,
)
from sktopics._analysis.regression import LeastSquares, q_values
from sktopics._analysis.variables import check_varies

# What a text that mentions a topic is compared with.
WITHOUT_IT = "the same other topics, without it"
_WITH_ANOTHER = "another topic in its place"

# If this share of the texts mention the same number of topics, too few show what one more adds.
_MOSTLY = 0.9


def tabulate_drivers(corpus: ModelledCorpus, outcome: pd.Series, confidence: float) -> pd.DataFrame:
    """Return the table of `inspection.drivers`. `outcome` is as from `read_outcome`."""
    is_missing = find_missing(corpus, outcome)
    rows, _ = choose_rows(corpus, ~is_missing, "mentions")
    check_varies(outcome.iloc[rows])
    values = outcome.to_numpy()[rows]
    weights = corpus.by_text().weights[rows]
    clusters = find_clusters(corpus, "mentions", outcome)[rows]
    check_clusters(clusters, corpus.cluster_name)

    mentions = corpus.mentions[rows]
    topic_weights = np.einsum("d,dk->k", weights, mentions)
    totals = np.einsum("d,dk->k", weights * values, mentions)
    comparison, contrasts = _choose_comparison(mentions, weights, topic_weights)

    design = np.column_stack([mentions, np.ones(len(rows), dtype=bool)])
    fitted = LeastSquares(design, weights, contrasts).fit(values[:, None], clusters)
    table = fitted.tabulate(confidence).rename(columns={"estimate": "effect"})
    p_values = table.pop("p_value")
    table.insert(0, "topic", np.arange(corpus.parts.n_topics))
    table.insert(1, "documents", mentions.sum(axis=0))
    table.insert(2, "mean", pd.Series(totals) / topic_weights)
    table["q_value"] = q_values(p_values)
    table["p_value"] = p_values
    table["share"] = topic_weights / weights.sum()
    table["overall"] = table["share"] * table["effect"]
    columns = describe_rows(corpus, table["topic"], len(rows), is_missing)
    columns["interval"] = "sampling"  # Any refits are not used.
    return table.assign(**columns, compared_with=comparison)


def _choose_comparison(
    mentions: np.ndarray, weights: np.ndarray, topic_weights: np.ndarray
) -> tuple[str, np.ndarray]:
    """Return what a mention is compared with, and the contrasts over the topics and an intercept.

    Where each ticket has one subject, no text lacks a topic while the others stay equal. A topic is
    then set against the others' average, in which each counts as often as it is mentioned.
    """
    n_topics = len(topic_weights)
    contrasts = np.eye(n_topics, n_topics + 1)
    weight_by_number = np.bincount(mentions.sum(axis=1), weights)
    is_number_fixed = weight_by_number[1:].max(initial=0) >= _MOSTLY * weights.sum()
    if not is_number_fixed or np.count_nonzero(topic_weights) < 2:
        return WITHOUT_IT, contrasts
    others = topic_weights * (1 - np.eye(n_topics))
    contrasts[:, :n_topics] -= others / others.sum(axis=1, keepdims=True)
    return _WITH_ANOTHER, contrasts
