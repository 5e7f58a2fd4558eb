"""Topic shares by group and over time."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from sktopics.inspection._modelled import ModelledCorpus, read_corpus

_MOST_PERIODS = 40


def prevalence(
    model: Any, X: Any, by: Any, *, freq: str = "auto", confidence: float = 0.95
) -> pd.DataFrame:
    """Estimate each topic's share in each group or period, with a confidence interval.

    The share is the mean proportion over the group's documents. The interval is Student's, on
    the logit scale, so it stays between 0 and 1. It covers the sampling of documents, taken as
    independent, and not the uncertainty of the topics themselves.

    Parameters
    ----------
    model, X
        As in :func:`topic_table`.
    by : sequence of length n_documents
        Each document's group, or its date as a `datetime`, `date` or `datetime64`. Documents with
        a missing value or no known word are left out.
    freq : str, default="auto"
        For dates, a pandas period such as "D", "W", "M", "Q" or "Y". "auto" takes the finest of
        those that spans the dates in at most 40 periods, and several years if none does.
    confidence : float, default=0.95
        The intervals' confidence level.

    Returns
    -------
    DataFrame
        One row for each group and topic: `group` (for dates, the start of the period), `topic`,
        `share`, `low`, `high` and `documents`. A group of one document has no interval (NaN).

    Examples
    --------
    >>> from sklearn.decomposition import LatentDirichletAllocation as LDA
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> texts = ["cat purrs"] * 60 + ["ship sails"] * 40
    >>> model = make_pipeline(CountVectorizer(), LDA(2, random_state=0)).fit(texts)
    >>> prevalence(model, texts, ["home"] * 50 + ["port"] * 50).round(2).tail(2)
      group  topic  share   low  high  documents
    2  port      0    0.3  0.23  0.38         50
    3  port      1    0.7  0.62  0.77         50
    """
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must be between 0 and 1, got {confidence!r}.")
    corpus = read_corpus(model, X)
    groups = as_series(by, len(corpus.lengths), "by")
    if is_dates(groups):
        groups, _ = to_periods(groups, freq)
    elif freq != "auto":
        raise ValueError("freq needs dates. Convert `by` with pandas.to_datetime, or drop freq.")
    table = tabulate_prevalence(corpus, groups, confidence)
    if table.empty:
        raise ValueError("`by` is missing for every document that has words.")
    return table


def as_series(values: Any, n_documents: int, name: str) -> pd.Series:
    """Return one value a document, by position, keeping the order of a categorical."""
    series = pd.Series(values).reset_index(drop=True)
    if len(series) != n_documents:
        raise ValueError(f"{name} has {len(series)} values but there are {n_documents} documents.")
    return series


def is_dates(values: pd.Series) -> bool:
    """Return whether the values are points in time."""
    return pd.api.types.infer_dtype(values) in ("datetime64", "datetime", "date")


def to_periods(dates: pd.Series, freq: str = "auto") -> tuple[pd.Series, str]:
    """Return the start of each date's period, and the period's pandas name."""
    dates = pd.to_datetime(dates, utc=dates.dtype == object).dt.tz_localize(None)
    known = dates.dropna()
    if known.empty:
        return dates, freq
    first, last = known.min(), known.max()
    if freq == "auto":
        spans = {f: (last.to_period(f) - first.to_period(f)).n for f in "DWMQY"}
        freq = next((f for f, span in spans.items() if span < _MOST_PERIODS), "")
        if not freq:
            step = next(s for s in (2, 5, 10, 25, 50, 100, 500) if spans["Y"] < s * _MOST_PERIODS)
            years = dates.to_numpy().astype("datetime64[Y]")
            starts = years - (years.astype(np.int64) + 1970) % step
            return pd.Series(starts.astype("datetime64[s]")), f"{step}Y"
    return dates.dt.to_period(freq).dt.start_time, freq


def tabulate_prevalence(
    corpus: ModelledCorpus, groups: pd.Series, confidence: float
) -> pd.DataFrame:
    """Build the table of :func:`prevalence`."""
    grouped = pd.DataFrame(corpus.proportions, copy=False).groupby(
        groups[corpus.has_words], observed=True
    )
    means = grouped.mean()
    share, sizes = means.to_numpy(float), grouped.size().to_numpy()[:, None]
    error = grouped.std().to_numpy(float) / np.sqrt(sizes)
    inner = share.clip(1e-12, 1 - 1e-12)
    reach = stats.t.ppf((1 + confidence) / 2, sizes - 1) * error / (inner * (1 - inner))
    n_topics = corpus.parts.n_topics
    return pd.DataFrame(
        {
            "group": means.index.repeat(n_topics),
            "topic": np.tile(np.arange(n_topics), len(means)),
            "share": share.ravel(),
            "low": np.minimum(special.expit(special.logit(inner) - reach), share).ravel(),
            "high": np.maximum(special.expit(special.logit(inner) + reach), share).ravel(),
            "documents": sizes.repeat(n_topics),
        }
    )
