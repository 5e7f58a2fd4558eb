"""Find the topics whose shares rise or fall over time, and those that jumped in the last period."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sktopics._analysis.arguments import as_series
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.effects import regress_shares
from sktopics._analysis.groups import as_dates, as_timestamps, to_periods
from sktopics._analysis.observations import (
    check_clusters,
    choose_rows,
    describe_rows,
    find_clusters,
    find_missing,
)
from sktopics._analysis.regression import LeastSquares, q_values
from sktopics._analysis.variables import TooLittleDataError, name_of

# The last period is compared with so many before it.
_N_EARLIER_PERIODS = 3
# The last period is incomplete if its texts end before this share of the usual stretch has passed.
_COMPLETE = 0.9
# Texts dated by the day cover that whole day.
_DAY = pd.Timedelta(days=1)


class _Timeline(NamedTuple):
    """Which texts serve for what. Each array has a value for each text."""

    is_in_line: np.ndarray
    is_last: np.ndarray
    is_before: np.ndarray
    last_period: pd.Timestamp
    is_complete: bool


@dataclass(frozen=True)
class _Slopes:
    """Regress the topics' shares on one variable at a time."""

    corpus: ModelledCorpus
    method: str
    clusters: np.ndarray  # of each row of `corpus.units`
    confidence: float

    def fit(self, is_chosen: np.ndarray, values: np.ndarray) -> pd.DataFrame:
        """Return how much each topic's share rises for each unit of the chosen texts' values."""
        rows, texts = choose_rows(self.corpus, is_chosen, self.method)
        design = np.column_stack([np.ones(len(rows)), values[texts]])
        weights = self.corpus.units(self.method).weights[rows]
        regression = LeastSquares(design, weights, contrasts=np.array([[0.0, 1.0]]))
        fitted = regress_shares(self.corpus, rows, self.clusters[rows], regression, self.method)
        table = fitted.tabulate(self.confidence)
        table.insert(3, "q_value", q_values(table["p_value"]))
        table["is_clear"] = table["q_value"] < 1 - self.confidence
        return table


def read_dates(dates: Any, n_texts: int) -> pd.Series:
    """Return each text's date, or NaT. The result is named for messages, as by `name_of`."""
    name = name_of(dates, "dates")
    values = as_series(dates, n_texts, name)
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.start_time
    if values.dtype.kind == "f" and (values.dropna() % 1 == 0).all():
        values = values.astype("Int64")  # Missing values make pandas turn years into floats.
    return as_timestamps(as_dates(values, f"The {name} must be dates")).rename(name)


def tabulate_trends(
    corpus: ModelledCorpus, dates: pd.Series, freq: str, confidence: float, method: str
) -> pd.DataFrame:
    """Return the table of `inspection.trends`. `dates` is as from `read_dates`."""
    is_missing = find_missing(corpus, dates)
    rows, texts = choose_rows(corpus, ~is_missing, method)
    slopes = _Slopes(corpus, method, find_clusters(corpus, method, dates), confidence)
    check_clusters(slopes.clusters[rows], corpus.cluster_name)
    is_used = np.isin(np.arange(corpus.n_texts), texts)
    # A text without a topic still shows how far the data reach.
    is_dated = ~is_missing & (corpus.by_text().weights > 0)
    periods, _ = to_periods(dates, freq)
    timeline = _lay_out(dates.where(is_dated), periods.where(is_dated))

    line_dates = dates[timeline.is_in_line & is_used]
    if line_dates.nunique() < 2:
        raise TooLittleDataError(
            f"The {dates.name} are the same for all the texts that count, so nothing can rise or "
            "fall. Choose a column of dates that vary."
        )
    first, last = line_dates.min(), line_dates.max()
    progress = ((dates - first) / (last - first)).to_numpy()
    table = slopes.fit(timeline.is_in_line, progress).rename(columns={"estimate": "change"})
    table.insert(0, "topic", np.arange(corpus.parts.n_topics))
    directions = np.where(table["change"] > 0, "rising", "falling")
    table["trend"] = np.where(table.pop("is_clear"), directions, "unclear")

    table = table.join(_find_jumps(slopes, dates, timeline))
    table = table.assign(
        **describe_rows(corpus, table["topic"], int(is_used.sum()), is_missing),
        start=first,
        end=last,
        last_period=timeline.last_period,
        last_complete=timeline.is_complete,
        share_of=corpus.describe_share(method),
    )
    return table.sort_values("change", ascending=False, kind="stable", ignore_index=True)


def _lay_out(dates: pd.Series, periods: pd.Series) -> _Timeline:
    """Decide which texts the line is fitted on, and which are compared for a jump.

    `periods` holds the start of each text's period.

    Some subjects belong to a part of a period, as bills do to a month's end. So an incomplete last
    period stays out of the line, and is compared with the same part of the earlier ones.
    """
    has_times = (dates.dropna() != dates.dropna().dt.normalize()).any()
    elapsed = dates - periods + (pd.Timedelta(0) if has_times else _DAY)
    stretches = elapsed.groupby(periods).max()
    last_period = stretches.index[-1]
    is_last = periods == last_period
    is_before = periods.isin(stretches.index[-1 - _N_EARLIER_PERIODS : -1])
    is_in_line = dates.notna()

    is_cut_short = stretches.iloc[-1] < _COMPLETE * stretches.iloc[:-1].median()
    if is_cut_short:
        is_before &= elapsed <= stretches.iloc[-1]
    if is_cut_short and dates[~is_last].nunique() > 1:
        is_in_line &= ~is_last
    return _Timeline(
        is_in_line=is_in_line.to_numpy(),
        is_last=is_last.to_numpy(),
        is_before=is_before.to_numpy(),
        last_period=last_period,
        is_complete=not is_cut_short,
    )


def _find_jumps(slopes: _Slopes, dates: pd.Series, timeline: _Timeline) -> pd.DataFrame:
    """Return the columns that compare the last period with those before it."""
    corpus = slopes.corpus
    before, _ = choose_rows(corpus, timeline.is_before, slopes.method)
    last, _ = choose_rows(corpus, timeline.is_last, slopes.method)
    columns = ["before", "last", "jump", "jump_low", "jump_high", "jump_q_value"]
    table = pd.DataFrame(np.nan, index=range(corpus.parts.n_topics), columns=columns)
    if len(before) == 0 or len(last) == 0:
        return table.assign(jumped=False)

    fitted = slopes.fit(timeline.is_before | timeline.is_last, timeline.is_last)
    table["before"] = corpus.shares(slopes.method, before)
    table["last"] = corpus.shares(slopes.method, last)
    table[columns[2:]] = fitted[["estimate", "low", "high", "q_value"]].to_numpy()
    table["jumped"] = fitted["is_clear"] & (table["jump"] > 0)
    if table["jumped"].any():
        table["jumped"] &= table["jump_low"] > _find_steady_rises(slopes, dates, timeline)
    return table


def _find_steady_rises(slopes: _Slopes, dates: pd.Series, timeline: _Timeline) -> pd.Series:
    """Return the jump that each topic would make by just going on with any clear, earlier rise."""
    gap = dates[timeline.is_last].mean() - dates[timeline.is_before].mean()
    n_gaps = ((dates - dates.min()) / gap).to_numpy()
    earlier = slopes.fit(timeline.is_in_line & ~timeline.is_last, n_gaps)
    return earlier["estimate"].clip(lower=0).where(earlier["is_clear"], 0)
