"""Sort documents into groups or periods."""

from typing import Any

import numpy as np
import pandas as pd

from sktopics._analysis.arguments import as_series

# `freq="auto"` takes the shortest of these periods that spans the dates in `_MAX_PERIODS`.
_UNITS = ("D", "W", "M", "Q", "Y")
_YEAR_MULTIPLES = (2, 5, 10, 25, 50, 100, 500)
# About as many as a chart or a table can label.
_MAX_PERIODS = 40
# The year from which pandas numbers its periods.
_EPOCH_YEAR = 1970
# Characters of an unreadable date that an error quotes.
_QUOTED_LENGTH = 40


def read_groups(by: Any, n_documents: int, freq: str) -> pd.Series:
    """Return each document's group or, if `by` holds dates, the start of its period.

    Text is read as dates only if `freq` names a period.
    """
    groups = as_series(by, n_documents, "by")
    if freq == "auto" and not is_dates(groups):
        return groups
    starts, _ = to_periods(as_dates(groups, "freq needs dates in `by`"), freq)
    return starts


def is_dates(values: pd.Series) -> bool:
    """Return whether the values are points in time."""
    return pd.api.types.infer_dtype(values) in ("datetime64", "datetime", "date")


def as_dates(values: pd.Series, requirement: str) -> pd.Series:
    """Return dates as they are, and read text as ISO 8601, which has only one meaning.

    Any other text raises a `ValueError` whose message starts with `requirement`.
    """
    if is_dates(values):
        return values
    texts = values.astype("string").str.strip().replace("", None)
    dates = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")
    unreadable = texts[dates.isna()].dropna()
    if len(unreadable):
        example = unreadable.iloc[0][:_QUOTED_LENGTH]
        raise ValueError(
            f"{requirement}, but {example!r} is not a date such as '2024-01-31'. Convert the "
            "values with pandas.to_datetime(values, format=...)."
        )
    return dates


def as_timestamps(dates: pd.Series) -> pd.Series:
    """Return dates of any kind as `datetime64` with no time zone."""
    # Python objects may mix time zones, which pandas converts only to UTC.
    return pd.to_datetime(dates, utc=dates.dtype == object).dt.tz_localize(None)


def describe_span(first: pd.Timestamp, last: pd.Timestamp) -> str:
    """Return the time between two dates, in words."""
    return f"from {first:%Y-%m-%d} to {last:%Y-%m-%d}"


def to_periods(dates: pd.Series, freq: str = "auto") -> tuple[pd.Series, str]:
    """Return the start of each date's period, and the period's pandas name, such as "M"."""
    dates = as_timestamps(dates)
    known = dates.dropna()
    if known.empty:
        return dates, freq
    if freq == "auto":
        freq = _choose_frequency(known.min(), known.max())
    return _period_starts(dates, freq), freq


def _choose_frequency(first: pd.Timestamp, last: pd.Timestamp) -> str:
    """Return the name of the shortest period that spans these dates in `_MAX_PERIODS`."""
    for unit in _UNITS:
        if (last.to_period(unit) - first.to_period(unit)).n < _MAX_PERIODS:
            return unit
    n_years = last.year - first.year
    return next(f"{step}Y" for step in _YEAR_MULTIPLES if n_years < step * _MAX_PERIODS)


def _period_starts(dates: pd.Series, freq: str) -> pd.Series:
    """Return the start of the period of length `freq` that each date lies in.

    For a multiple such as "2M", pandas starts a period of two months at every month. So this finds
    each date's single unit, and rounds the unit's number down to a multiple.
    """
    length = pd.PeriodDtype(freq).freq
    periods = pd.PeriodIndex(dates, freq=length.base)
    numbers = periods.asi8
    if isinstance(length, pd.offsets.YearEnd):
        numbers = numbers + _EPOCH_YEAR  # Count from the year 0, so that a century starts at 2000.
    periods -= np.where(periods.isna(), 0, numbers % length.n)
    # pandas 2's `start_time` counts nanoseconds, and so spans only the years 1677 to 2262.
    seconds = periods.asfreq("s", "start").asi8
    return pd.Series(seconds.view("datetime64[s]")).astype(dates.dtype)
