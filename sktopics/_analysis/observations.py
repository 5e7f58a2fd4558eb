"""Decide which texts a regression counts, and which of those are independent of each other."""

from typing import Any

import numpy as np
import pandas as pd

from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.names import label_rows
from sktopics._analysis.variables import TooLittleDataError

# With fewer clusters in all, no regression is fitted.
MIN_CLUSTERS = 5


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
    texts = corpus.units(method).text_of_rows
    rows = np.flatnonzero(is_chosen[texts] & corpus.is_in_shares(method))
    return rows, texts[rows]


def find_clusters(corpus: ModelledCorpus, method: str, *columns: pd.Series) -> np.ndarray:
    """Return the cluster of each row of `corpus.units`, for a regression on these columns.

    Copies of a text that differ in one of them, such as the date or the rating, are taken to be
    different people's, as when many report an outage in the same words. The user's clusters stay.
    """
    units = corpus.units(method)
    clusters = units.clusters
    if corpus.cluster_name is None:
        for column in columns:
            codes, values = pd.factorize(units.for_each_row(column), use_na_sentinel=False)
            clusters, _ = pd.factorize(clusters.astype(np.int64) * len(values) + codes)
    return clusters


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
