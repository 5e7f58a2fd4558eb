"""Tabulate the topics' shares of each group of documents, with confidence intervals."""

import numpy as np
import pandas as pd

from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.intervals import student_quantile, widen_interval
from sktopics._analysis.shares import Estimate, estimate_mentions


def one_group(corpus: ModelledCorpus) -> pd.Series:
    """Return the groups that put every text of `corpus` in one, called "all"."""
    return pd.Series(["all"] * corpus.n_texts)


def tabulate_prevalence(
    corpus: ModelledCorpus, groups: pd.Series, confidence: float, method: str
) -> pd.DataFrame:
    """Return the table of `inspection.prevalence`: a row for each group and topic.

    `groups` has a value for each text. Texts whose value is missing are left out.
    """
    units = corpus.units(method)
    codes, labels = pd.factorize(units.for_each_row(groups), sort=True)
    has_group = codes >= 0
    has_topic = corpus.mentions.any(axis=1) if method == "mentions" else units.counted
    n_rows = np.bincount(codes[has_group], minlength=len(labels))
    n_counted = np.bincount(codes[has_group & has_topic], minlength=len(labels))

    # A text that mentions nothing is still one of the texts. Other shares leave it out.
    used_rows = np.flatnonzero(has_group if method == "mentions" else has_group & has_topic)
    n_used = np.bincount(codes[used_rows], minlength=len(labels))
    in_group_order = used_rows[np.argsort(codes[used_rows], kind="stable")]
    rows_by_group = np.split(in_group_order, np.cumsum(n_used)[:-1])
    estimates = [_estimate_group(corpus, rows, method, confidence) for rows in rows_by_group]

    n_topics = corpus.parts.n_topics
    return pd.DataFrame(
        {
            "group": labels.repeat(n_topics),
            "topic": np.tile(np.arange(n_topics), len(labels)),
            "share": np.concatenate([estimate.share for estimate in estimates]),
            "low": np.concatenate([estimate.low for estimate in estimates]),
            "high": np.concatenate([estimate.high for estimate in estimates]),
            "documents": n_counted.repeat(n_topics),
            "method": method,
            "interval": "sampling and refits" if corpus.refits else "sampling",
            "no_topic": (n_rows - n_counted).repeat(n_topics),
        }
    )


def _estimate_group(
    corpus: ModelledCorpus, rows: np.ndarray, method: str, confidence: float
) -> Estimate:
    """Return the topics' shares of these rows of `corpus.units`, or NaN if there are none.

    If the corpus has refits, the intervals also cover how far the refits' shares lie from these.
    """
    if len(rows) == 0:
        unknown = np.full(corpus.parts.n_topics, np.nan)
        return Estimate(unknown, unknown, unknown)
    units = corpus.units(method)
    if method == "mentions":
        estimate = estimate_mentions(corpus.mentions[rows], units.clusters[rows], confidence)
    else:
        estimate = units.group(rows).estimate(method, units.clusters[rows], confidence)
    if not corpus.refits:
        return estimate

    share, low, high = estimate
    refit_shares = np.array([_shares_of(refit, rows, method) for refit in corpus.refits])
    spread = np.sqrt(np.mean(np.square(refit_shares - share), axis=0))
    half_width = student_quantile(confidence, len(corpus.refits)) * spread
    low, high = widen_interval(share, low, high, half_width, half_width)
    return Estimate(share, np.maximum(low, 0), np.minimum(high, 1))


def _shares_of(corpus: ModelledCorpus, rows: np.ndarray, method: str) -> np.ndarray:
    """Return the topics' shares of these rows of `corpus.units`."""
    if method == "mentions":
        return corpus.mentions[rows].mean(axis=0)
    return corpus.units(method).group(rows).shares(method)
