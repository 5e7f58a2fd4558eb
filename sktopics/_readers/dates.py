"""Read a column of dates in one consistent way, or say why that cannot be done."""

import re
import warnings
from collections.abc import Sequence
from datetime import MAXYEAR, MINYEAR, UTC, datetime

import numpy as np
import pandas as pd

from sktopics._readers.cells import MISSING
from sktopics._readers.date_spellings import DAY_MONTH_YEAR, MONTH_YEAR, NUMERIC_DATE, parse_date
from sktopics._readers.source import Source
from sktopics._readers.zones import ZonedDate, split_zone

_N_MONTHS = 12
_DAYS_OF_MONTH = range(1, 32)
# The days on which yearly and monthly figures are dated. Such a day hardly varies in its column.
_PERIOD_ENDS = {1, 28, 29, 30, 31}
# Numbers that stay this close together are more likely years than days.
_MAX_YEAR_SPAN = 5
# A first number is surely the day if its range is wider than the last number's by more than this.
_DAY_SPAN_MARGIN = 10

# The characters of a cell that a message shows.
_MAX_SHOWN_LENGTH = 40
# The frames from `parse_dates` up to the caller of `read_documents`.
_STACKLEVEL = 5
_GIVE_THE_LAYOUT = (
    "Give the layout with date_format (--date-format), such as '%d/%m/%Y' or '%y/%m/%d'"
)

# Each distinct text of a column, and the number of the first row that holds it.
_Places = dict[str, int]


def parse_dates(
    texts: Sequence[str], layout: str | None, numbers: Sequence[int], source: Source
) -> pd.DatetimeIndex:
    """Return the dates, in UTC if they name a zone, with NaT for those that are missing.

    `layout` is in `strptime` codes. Without one, the whole column must show the order of the day,
    the month and the year. `numbers` are the places of the `texts` in the file.
    """
    places = dict(zip(reversed(texts), reversed(numbers), strict=True))
    day_first = True
    if not layout:
        day_first = _is_day_first(places, source)
        _check_day_month_year(places, source)
        _check_month_year(places, source)

    dates = {}
    unclear_zones = set()
    for text in dict.fromkeys(texts):
        if text.casefold() in MISSING:
            continue
        zoned = split_zone(text)
        try:
            if layout:
                date = _parse_with_layout(text, zoned, layout)
            else:
                date = parse_date(zoned.local_text, day_first)
        except (ValueError, OverflowError, re.error):
            problem = f"must match {layout!r}" if layout else f"is unclear. {_GIVE_THE_LAYOUT}"
            subject = f"{text[:_MAX_SHOWN_LENGTH]!r} as a date,"
            raise source.error(problem, places[text], subject) from None

        if zoned.zone_name and date.tzinfo is None:  # An offset in the date overrules a name.
            date = date.replace(tzinfo=zoned.zone)
            if zoned.zone is None:
                unclear_zones.add(zoned.zone_name)
        if date.year in (MINYEAR, MAXYEAR):  # what databases write for "no date"
            message = f"The date {text!r} in {source.path} counts as missing."
            warnings.warn(message, stacklevel=_STACKLEVEL)
        elif date.tzinfo is None:
            dates[text] = date
        else:
            dates[text] = date.astimezone(UTC).replace(tzinfo=None)

    if unclear_zones:
        warnings.warn(
            f"{min(unclear_zones)!r} in {source.path} does not name one time zone, so those times "
            "stay as written. To have them in UTC, write an offset such as +05:30.",
            stacklevel=_STACKLEVEL,
        )
    return pd.DatetimeIndex(np.array([dates.get(text) for text in texts], dtype="datetime64[s]"))


def _parse_with_layout(text: str, zoned: ZonedDate, layout: str) -> datetime:
    """Return the date by the caller's layout, without applying the zone that it may name."""
    if zoned.zone_name and "%Z" in layout:  # strptime knows only UTC and the computer's own zone.
        text = text.replace(zoned.zone_name, "UTC")
    return datetime.strptime(text, layout)


def _is_day_first(places: _Places, source: Source) -> bool:
    """Return whether the column's dates such as 01/02/2024 start with the day, or raise an error.

    A number above 12 must be the day. Without one, dots show that the day is first, since nobody
    writes the month first with dots.
    """
    matches = _find_matches(NUMERIC_DATE, places)
    if not matches:
        return True
    first = np.array([int(match["first"]) for match in matches])
    second = np.array([int(match["second"]) for match in matches])
    has_day_first = first.max() > _N_MONTHS
    has_month_first = second.max() > _N_MONTHS
    order_matters = first != second
    has_dots = matches[0]["separator"] == "."
    is_order_unclear = order_matters.any() and not (has_day_first or has_month_first or has_dots)

    if not has_month_first and _may_start_with_year(first, [match["year"] for match in matches]):
        problem = "may start or end with its year"
    elif has_day_first and has_month_first:
        problem = "may mix day first and month first"
    elif is_order_unclear:
        problem = "may start with its day or its month"
    else:
        return not has_month_first
    example = matches[np.argmax(order_matters if is_order_unclear else second)]
    raise _date_error(example, f"{problem}. {_GIVE_THE_LAYOUT}", places, source)


def _may_start_with_year(first: np.ndarray, last: list[str]) -> bool:
    """Return whether dates such as 24/01/31 could have the year first and the day last."""
    if not all(_could_be_day(digits) for digits in last):
        return False
    return bool(np.ptp(first) <= np.ptp([int(digits) for digits in last]) + _DAY_SPAN_MARGIN)


def _check_day_month_year(places: _Places, source: Source) -> None:
    """Refuse dates such as 25-Jun-30 if the first number varies as little as a year does."""
    matches = [match for match in _find_matches(DAY_MONTH_YEAR, places) if len(match["year"]) == 2]
    if not matches or not all(_could_be_day(match["year"]) for match in matches):
        return
    first = {int(match["day"]) for match in matches}
    last = {int(match["year"]) for match in matches}
    if first <= _PERIOD_ENDS:
        return
    first_span = max(first) - min(first)
    last_span = max(last) - min(last)
    if first_span <= _MAX_YEAR_SPAN < last_span and len(last) > len(first):
        problem = f"may start or end with its year. {_GIVE_THE_LAYOUT}"
        raise _date_error(matches[0], problem, places, source)


def _check_month_year(places: _Places, source: Source) -> None:
    """Refuse dates such as Jun-25 unless there are more months than numbers, as with years."""
    matches = _find_matches(MONTH_YEAR, places)
    months = {match["month"].lower() for match in matches}
    numbers = {match["year"] for match in matches}
    if matches and len(months) <= len(numbers) and all(map(_could_be_day, numbers)):
        problem = (
            "may end with its day or its year. If it is the year, pass date_format "
            "(--date-format), such as '%b-%y'"
        )
        raise _date_error(matches[0], problem, places, source)


def _could_be_day(digits: str) -> bool:
    return len(digits) == 2 and int(digits) in _DAYS_OF_MONTH


def _find_matches(spelling: re.Pattern[str], places: _Places) -> list[re.Match[str]]:
    """Return the matches of those of the column's texts that have this spelling."""
    matches = [spelling.fullmatch(text) for text in places]
    return [match for match in matches if match]


def _date_error(date: re.Match[str], problem: str, places: _Places, source: Source) -> ValueError:
    return source.error(problem, places[date.string], f"The date {date.string!r}")
