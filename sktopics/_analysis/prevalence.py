"""Tabulate the topics' shares of each group of documents, with confidence intervals."""

import numpy as np
import pandas as pd

from sktopics._analysis.checked import Answers, estimate_checked
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.intervals import student_quantile, widen_interval
from sktopics._analysis.shares import COUNTS, Estimate, estimate_counted

# The report and the commands compare so many groups: as many as a table can show side by side.
MAX_GROUPS = 30


def one_group(corpus: ModelledCorpus) -> pd.Series:
    """Return the groups that put every text of `corpus` in one, called "all"."""
    return pd.Series(["all"] * corpus.n_texts)


def tabulate_prevalence(
    corpus: ModelledCorpus,
    groups: pd.Series,
    confidence: float,
    method: str,
    answers: Answers | None = None,
) -> pd.DataFrame:
    """Return the table of `inspection.prevalence`: a row for each group and topic.

    `groups` has a value for each text. Texts whose value is missing are left out. With a person's
    `answers`, the shares are of all the texts, since the model may be wrong to give one no topic.
    """
    # Checked shares count the same rows as shares of mentions: every text.
    counting = method if answers is None else "mentions"
    units = corpus.units(counting)
    is_used = corpus.is_in_shares(counting)
    if counting == "mentions":
        found = corpus.mentions if answers is None else answers.model
        has_topic = np.asarray(found.any(axis=1))
    else:
        has_topic = units.counted
    codes, labels = pd.factorize(units.for_each_row(groups), sort=True)
    has_group = (codes >= 0) & (units.weights > 0)
    n_topics = corpus.parts.n_topics

    def count(is_counted: np.ndarray) -> np.ndarray:
        return np.bincount(codes[has_group & is_counted], minlength=len(labels))

    used_rows = np.flatnonzero(has_group & is_used)
    in_group_order = used_rows[np.argsort(codes[used_rows], kind="stable")]
    estimates = []
    for rows in np.split(in_group_order, np.cumsum(count(is_used))[:-1]):
        if len(rows) == 0:
            estimates.append(Estimate(*np.full((3, n_topics), np.nan)))
        elif answers is None:
            estimates.append(_estimate_group(corpus, rows, method, confidence))
        else:
            estimates.append(estimate_checked(answers, rows, units, confidence))

    table = pd.DataFrame(
        {
            "group": labels.repeat(n_topics),
            "topic": np.tile(np.arange(n_topics), len(labels)),
            "share": np.concatenate([estimate.share for estimate in estimates]),
            "low": np.concatenate([estimate.low for estimate in estimates]),
            "high": np.concatenate([estimate.high for estimate in estimates]),
            "documents": count(has_topic).repeat(n_topics),
            "method": method,
            "interval": corpus.describe_interval(),
            "no_topic": count(~has_topic).repeat(n_topics),
        }
    )
    if answers is not None:
        table["interval"] = "sampling and the model's mistakes"
        table["checked"] = count(answers.is_checked).repeat(n_topics)
    return table


def _estimate_group(
    corpus: ModelledCorpus, rows: np.ndarray, method: str, confidence: float
) -> Estimate:
    """Return the topics' shares of these rows of `corpus.units`.

    If the corpus has refits, the intervals also cover how far the refits' shares lie from these.
    """
    units = corpus.units(method)
    clusters = units.clusters[rows]
    if method in COUNTS:
        is_counted = corpus.counts_for(method, rows)
        estimate = estimate_counted(is_counted, units.weights[rows], clusters, confidence)
    else:
        estimate = units.group(rows).estimate(method, clusters, confidence)
    if not corpus.refits:
        return estimate

    share, low, high = estimate
    refit_shares = np.array([refit.shares(method, rows) for refit in corpus.refits])
    spread = np.sqrt(np.mean(np.square(refit_shares - share), axis=0))
    half_width = student_quantile(confidence, len(corpus.refits)) * spread
    low, high = widen_interval(share, low, high, half_width, half_width)
    return Estimate(share, np.maximum(low, 0), np.minimum(high, 1))
