"""Sort documents into groups or periods."""

from typing import Any

import numpy as np
import pandas as pd

_MOST_PERIODS = 40
_YEAR_STEPS = (2, 5, 10, 25, 50, 100, 500)


def grouping(by: Any, n_documents: int, freq: str) -> pd.Series:
    """Return each document's group, or the start of its period."""
    groups = as_series(by, n_documents, "by")
    if is_dates(groups) or freq != "auto":
        groups, _ = to_periods(as_dates(groups, "freq needs dates in `by`"), freq)
    return groups


def number_groups(groups: pd.Series, chosen: np.ndarray) -> tuple[np.ndarray, pd.Index]:
    """Return each chosen document's place among the sorted groups, or -1, and those groups."""
    codes = np.full(len(groups), -1)
    codes[chosen], labels = pd.factorize(groups[chosen], sort=True)
    return codes, labels


def as_dates(values: pd.Series, need: str) -> pd.Series:
    """Return dates as they are, and read text as ISO 8601, which has only one meaning."""
    if is_dates(values):
        return values
    texts = values.astype("string").str.strip().replace("", None)
    dates = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")
    if len(unread := texts[dates.isna()].dropna()):
        raise ValueError(
            f"{need}, but {unread.iloc[0][:40]!r} is not a date such as '2024-01-31'. Convert the "
            "values with pandas.to_datetime(values, format=...)."
        )
    return dates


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
        multiples = (f"{step}Y" for step in _YEAR_STEPS if spans["Y"] < step * _MOST_PERIODS)
        freq = next((f for f, span in spans.items() if span < _MOST_PERIODS), "") or next(multiples)
    # pandas keeps a multiple such as "2M" as a length, and starts a period at every month.
    length = pd.PeriodDtype(freq).freq
    periods = pd.PeriodIndex(dates, freq=length.base)
    # Periods are numbered from 1970. Years are counted from 0, so that a decade starts at 2020.
    numbers = periods.asi8 + (1970 if isinstance(length, pd.offsets.YearEnd) else 0)
    periods -= np.where(periods.isna(), 0, numbers % length.n)
    # pandas 2's `start_time` counts nanoseconds, and so spans only the years 1677 to 2262.
    seconds = periods.asfreq("s", "start").asi8
    starts = pd.Series(seconds.view("datetime64[s]"))
    return starts.astype(dates.dtype), freq
