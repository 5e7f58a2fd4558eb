"""Describe the topics' shares by group and over time, as the plain data that the page shows.

Both descriptions have the same form. `labels`, `documents` and `no_topic` hold a value for each
group or period. `share`, `low` and `high` hold such a list for each topic.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sktopics._analysis.abbreviations import abbreviate
from sktopics._analysis.arguments import as_series
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.differences import SizedShares, joint_confidence
from sktopics._analysis.groups import as_dates, as_timestamps, describe_span, to_periods
from sktopics._analysis.intervals import SHOWN_CONFIDENCE
from sktopics._analysis.prevalence import MAX_GROUPS, tabulate_prevalence
from sktopics._analysis.shares import Estimate
from sktopics.report._masks import Masks

_GROUP_LABEL_LENGTH = 48

_COUNTS = ("documents", "no_topic")
_ESTIMATES = ("share", "low", "high")
_PERIOD_NAMES = {"D": "day", "W": "week", "M": "month", "Q": "quarter", "Y": "year"}


def as_json_number(value: float) -> float | None:
    """Return `value` with four significant digits, or None for NaN, which JSON lacks."""
    return float(f"{value:.4g}") if np.isfinite(value) else None


@dataclass(frozen=True, eq=False)
class Grouping:
    """Groups or periods.

    Attributes
    ----------
    shares : dict
        The description for the page.
    codes : ndarray
        Each text's place in `labels`, or -1.
    labels : list of str
        Those in `shares`, and then those of any smaller groups.
    """

    shares: dict[str, Any]
    codes: np.ndarray
    labels: list[str]

    def select(self, texts: np.ndarray) -> tuple[list[int], list[str]]:
        """Return these texts' codes and the labels, less any smaller group that has none."""
        codes = self.codes[texts]
        kept = np.union1d(np.arange(len(self.shares["labels"])), codes[codes >= 0])
        codes = np.where(codes >= 0, np.searchsorted(kept, codes), -1)
        return codes.tolist(), [self.labels[code] for code in kept]


def describe_groups(
    corpus: ModelledCorpus, groups: Any, method: str, masks: Masks
) -> Grouping | None:
    """Return the shares in the largest groups, and how many smaller ones are `left_out`.

    `groups` has a value for each text. If all are missing, this returns None.
    """
    groups = as_series(groups, corpus.n_texts, "groups")
    if groups.isna().all():
        return None
    sizes = corpus.units(method).for_each_row(groups).value_counts()
    sizes = sizes[sizes > 0]  # A categorical also lists the categories that it does not use.
    shown_groups = groups.where(groups.isin(sizes.index[:MAX_GROUPS]))
    shares = _describe_shares(corpus, shown_groups, method)
    shares |= _describe_margins(corpus, shown_groups, method)
    shares["left_out"] = max(len(sizes) - MAX_GROUPS, 0)

    values = [*shares["labels"], *sizes.index[MAX_GROUPS:]]
    # Missing values make pandas turn whole numbers into floats. This writes 2024.0 as 2024.
    written = [f"{value:.12g}" if isinstance(value, float) else value for value in values]
    labels = abbreviate(masks.mask_labels(written), _GROUP_LABEL_LENGTH)
    shares["labels"] = labels[: len(shares["labels"])]
    places = {value: place for place, value in enumerate(values)}
    return Grouping(shares, np.array([places.get(value, -1) for value in groups]), labels)


def _describe_margins(corpus: ModelledCorpus, groups: pd.Series, method: str) -> dict[str, Any]:
    """Return how far each share's interval reaches `below` and `above`, for all topics at once.

    The page combines two groups' margins into the interval of their difference, as in
    `difference_interval`.
    """
    level = joint_confidence(SHOWN_CONFIDENCE, corpus.parts.n_topics)
    table = tabulate_prevalence(corpus, groups, level, method)
    estimate = Estimate(*table[list(_ESTIMATES)].to_numpy().T)
    below, above = SizedShares.behind(estimate, level).margins(level)
    n_topics = corpus.parts.n_topics
    return {"below": _by_topic(below, n_topics), "above": _by_topic(above, n_topics)}


def read_page_dates(dates: Any, n_texts: int) -> pd.Series | None:
    """Return each text's date, or None if no text has one."""
    if dates is None:
        return None
    dates = as_series(dates, n_texts, "dates")
    if dates.isna().all():
        return None
    dates = as_timestamps(as_dates(dates, "dates must hold dates"))
    return None if dates.isna().all() else dates  # All may have been blank text.


def describe_periods(corpus: ModelledCorpus, dates: pd.Series, method: str) -> Grouping:
    """Return the shares in every period from the first date to the last, its `unit` and the `span`.

    A period with no documents has None for its shares.
    """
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
    periods["span"] = describe_span(dates.min(), dates.max())
    periods["unit"] = _PERIOD_NAMES.get(freq, f"period of {n_units} years")
    codes = starts.get_indexer(pd.DatetimeIndex(text_periods.astype("datetime64[s]")))
    return Grouping(periods, codes, periods["labels"])


def _describe_shares(corpus: ModelledCorpus, groups: pd.Series, method: str) -> dict[str, Any]:
    """Return the table of prevalence as lists. `groups` has a value for each text."""
    table = tabulate_prevalence(corpus, groups, SHOWN_CONFIDENCE, method)
    each_group = table[table["topic"] == 0]
    shares = {"labels": list(each_group["group"])}
    for column in _COUNTS:
        shares[column] = each_group[column].tolist()
    for column in _ESTIMATES:
        shares[column] = _by_topic(table[column].to_numpy(), corpus.parts.n_topics)
    return shares


def _by_topic(values: np.ndarray, n_topics: int) -> list[list[float | None]]:
    """Return a column of the table of prevalence as a list for each topic."""
    by_topic = values.round(4).reshape(-1, n_topics).T
    return [[as_json_number(value) for value in row] for row in by_topic]


def _unit_starts(first: pd.Timestamp, last: pd.Timestamp, unit: str) -> pd.DatetimeIndex:
    """Return the start of every day, week, month, quarter or year from `first` to `last`."""
    days = pd.Series(pd.date_range(first, last, unit="s"))
    starts, _ = to_periods(days, unit)
    return pd.DatetimeIndex(starts.unique())


def _fill_gaps(values: list[Any], positions: np.ndarray, blank: Any) -> list[Any]:
    """Return the values at `positions`, with `blank` where a position is -1."""
    return [blank if position < 0 else values[position] for position in positions]
