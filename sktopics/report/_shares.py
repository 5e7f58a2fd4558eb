"""Describe the topics' shares by group and over time, as the plain data that the page shows.

Both descriptions have the same form. `labels`, `documents` and `no_topic` hold a value for each
group or period. `share`, `low` and `high` hold such a list for each topic.
"""

from typing import Any

import numpy as np
import pandas as pd

from sktopics._analysis.abbreviations import abbreviate
from sktopics._analysis.arguments import as_series
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.groups import as_dates, to_periods
from sktopics._analysis.intervals import SHOWN_CONFIDENCE
from sktopics._analysis.prevalence import MAX_GROUPS, tabulate_prevalence
from sktopics.report._masks import Masks

_GROUP_LABEL_LENGTH = 48

_COUNTS = ("documents", "no_topic")
_ESTIMATES = ("share", "low", "high")
_PERIOD_NAMES = {"D": "day", "W": "week", "M": "month", "Q": "quarter", "Y": "year"}


def as_json_number(value: float) -> float | None:
    """Return `value` with four significant digits, or None for NaN, which JSON lacks."""
    return float(f"{value:.4g}") if np.isfinite(value) else None


def describe_groups(
    corpus: ModelledCorpus, groups: Any, method: str, masks: Masks
) -> dict[str, Any] | None:
    """Return the shares in the largest groups, and how many smaller ones are `left_out`.

    `groups` has a value for each text. If all are missing, this returns None.
    """
    groups = as_series(groups, corpus.n_texts, "groups")
    if groups.isna().all():
        return None
    sizes = corpus.units(method).for_each_row(groups).value_counts()
    sizes = sizes[sizes > 0]  # A categorical also lists the categories that it does not use.
    is_shown = groups.isin(sizes.index[:MAX_GROUPS])
    shares = _describe_shares(corpus, groups.where(is_shown), method)

    # Missing values make pandas turn whole numbers into floats. This writes 2024.0 as 2024.
    labels = [f"{label:.12g}" if isinstance(label, float) else label for label in shares["labels"]]
    shares["labels"] = abbreviate(masks.mask_labels(labels), _GROUP_LABEL_LENGTH)
    shares["left_out"] = max(len(sizes) - MAX_GROUPS, 0)
    return shares


def describe_periods(corpus: ModelledCorpus, dates: Any, method: str) -> dict[str, Any] | None:
    """Return the shares in every period from the first date to the last, its `unit` and the `span`.

    `dates` has a value for each text. If all are missing, this returns None. A period with no
    documents has None for its shares.
    """
    dates = as_series(dates, corpus.n_texts, "dates")
    if dates.isna().all():
        return None
    dates = as_dates(dates, "dates must hold dates")
    known_dates = dates.dropna()
    if known_dates.empty:  # All were blank text.
        return None
    text_periods, freq = to_periods(dates)
    shares = _describe_shares(corpus, text_periods, method)

    unit = freq[-1]  # `freq` is a unit, such as "M", or a number of years, such as "10Y".
    n_units = int(freq[:-1] or 1)
    occupied = pd.DatetimeIndex(shares["labels"], dtype="datetime64[s]")
    starts = _unit_starts(occupied[0], occupied[-1], unit)[::n_units]
    positions = occupied.get_indexer(starts)

    periods: dict[str, Any] = {}
    for column in _ESTIMATES:
        periods[column] = [_fill_gaps(values, positions, None) for values in shares[column]]
    for column in _COUNTS:
        periods[column] = _fill_gaps(shares[column], positions, 0)
    label_unit = "D" if unit == "W" else unit  # A week goes by its first day.
    periods["labels"] = [str(start.to_period(label_unit)) for start in starts]
    periods["span"] = f"from {known_dates.min():%Y-%m-%d} to {known_dates.max():%Y-%m-%d}"
    periods["unit"] = _PERIOD_NAMES.get(freq, f"period of {n_units} years")
    return periods


def _describe_shares(corpus: ModelledCorpus, groups: pd.Series, method: str) -> dict[str, Any]:
    """Return the table of prevalence as lists. `groups` has a value for each text."""
    table = tabulate_prevalence(corpus, groups, SHOWN_CONFIDENCE, method)
    each_group = table[table["topic"] == 0]
    shares = {"labels": list(each_group["group"])}
    for column in _COUNTS:
        shares[column] = each_group[column].tolist()
    for column in _ESTIMATES:
        by_topic = table[column].to_numpy().round(4).reshape(len(each_group), -1).T
        shares[column] = [[as_json_number(value) for value in values] for values in by_topic]
    return shares


def _unit_starts(first: pd.Timestamp, last: pd.Timestamp, unit: str) -> pd.DatetimeIndex:
    """Return the start of every day, week, month, quarter or year from `first` to `last`."""
    days = pd.Series(pd.date_range(first, last, unit="s"))
    starts, _ = to_periods(days, unit)
    return pd.DatetimeIndex(starts.unique())


def _fill_gaps(values: list[Any], positions: np.ndarray, blank: Any) -> list[Any]:
    """Return the values at `positions`, with `blank` where a position is -1."""
    return [blank if position < 0 else values[position] for position in positions]
