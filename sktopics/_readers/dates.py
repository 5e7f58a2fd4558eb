"""Read a column of dates in one consistent way, or say why that cannot be done."""

import re
import unicodedata
import warnings
from collections.abc import Sequence
from datetime import MAXYEAR, MINYEAR, UTC, datetime, timedelta

import numpy as np
import pandas as pd

from sktopics._readers.cells import MISSING
from sktopics._readers.source import Source
from sktopics._readers.zones import split_zone

_YEAR_LAST = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d),?(.*)")
_HAS_YEAR = re.compile(r"(?<![\d:+])(\d{4}|\d{8})(?![\d:])")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"['\u2019]?(?P<year>\d{4}(?!\d)|\d\d(?!\d|:\d\d(?::\d\d)?(?![\d:])))"
_TIME = r"(?:[ ,:T]+(?P<time>.*))?"
# "30/Jun/25 9:54 AM", "Jun 30, 25" and, as spreadsheets write a month, "Jun-25".
_DAY_MONTH_YEAR = re.compile(rf"(?i){_WEEKDAY}{_DAY}[-/. ]*{_MONTH}[-/, ]*{_YEAR}{_TIME}")
_MONTH_DAY_YEAR = re.compile(rf"(?i){_WEEKDAY}{_MONTH}[-/ ]*{_DAY}[-/, ]+{_YEAR}{_TIME}")
_MONTH_YEAR = re.compile(rf"(?i){_MONTH}(?:[-/]| ?['\u2019])(?P<year>\d\d)")
_FEW_YEARS = 5  # Numbers that stay this close together are more likely years than days.
_PERIOD_ENDS = {1, 28, 29, 30, 31}  # the days on which yearly and monthly figures are dated
# pandas would read "GMT+9" as POSIX does, with the sign turned round.
_OFFSET = re.compile(r"(?i) ?\(?(?:GMT|UTC?) ?([+-])(\d\d?):?(\d\d)?(?!\d)\)?( \(.*\))?")
_COMPACT = {4: "%Y", 6: "%Y%m", 8: "%Y%m%d", 14: "%Y%m%d%H%M%S"}
_ASK = "Give the layout with date_format (--date-format), such as '%d/%m/%Y' or '%y/%m/%d'"


def parse_dates(
    values: Sequence[str], layout: str | None, numbers: Sequence[int], source: Source
) -> pd.DatetimeIndex:
    """Return the dates, in UTC if they name a zone. `numbers` are their places in the file."""
    places = dict(zip(values[::-1], numbers[::-1], strict=True))
    day_first = True
    if not layout:
        day_first = _is_day_first(places, source)
        _check_year_is_last(places, source)
        _check_months_have_years(places, source)
    dates = {}
    unclear_zones = set()
    for value in (value for value in dict.fromkeys(values) if value.casefold() not in MISSING):
        clock, zone_name, zone = split_zone(value)
        try:
            if not layout:
                date = _parse(clock, day_first)
            elif zone_name and "%Z" in layout:  # strptime knows only UTC and this machine's zone.
                date = datetime.strptime(value.replace(zone_name, "UTC"), layout)
            else:
                date = datetime.strptime(value, layout)
        except (ValueError, OverflowError, re.error):
            advice = f"must match {layout!r}" if layout else f"is unclear. {_ASK}"
            raise source.error(advice, places[value], f"{value[:40]!r} as a date,") from None
        if zone_name and date.tzinfo is None:
            date = date.replace(tzinfo=zone)
            if zone is None:
                unclear_zones.add(zone_name)
        if date.year in (MINYEAR, MAXYEAR):  # what databases write for "no date"
            warnings.warn(f"The date {value!r} in {source.path} counts as missing.", stacklevel=4)
        else:
            dates[value] = date.astimezone(UTC).replace(tzinfo=None) if date.tzinfo else date
    if unclear_zones:
        warnings.warn(
            f"{min(unclear_zones)!r} in {source.path} does not name one time zone, so those times "
            "stay as written. To have them in UTC, write an offset such as +05:30.",
            stacklevel=4,
        )
    return pd.DatetimeIndex(np.array([dates.get(v) for v in values], dtype="datetime64[s]"))


def _is_day_first(places: dict[str, int], source: Source) -> bool:
    """Decide from the whole column whether 01/02/2024 starts with its day."""
    if not (found := [match for value in places if (match := _YEAR_LAST.fullmatch(value))]):
        return True
    first, second, year = np.array([match.group(1, 3, 4) for match in found], int).T
    by_day, by_month = first.max() > 12, second.max() > 12
    # A first number that varies far more than the last is a day. Nobody puts months before dots.
    is_year = not by_month and np.ptp(first) <= np.ptp(year) + 10
    is_year &= all("01" <= match[4] <= "31" and len(match[4]) == 2 for match in found)
    is_month = not (by_day or by_month) and found[0][2] != "." and (first != second).any()
    if is_year or is_month or (by_day and by_month):
        value = found[np.argmax(first != second if is_month else second)][0]
        problem = "mix day first and month first" if by_month else "start with its day or its month"
        problem = "start or end with its year" if is_year else problem
        raise source.error(f"may {problem}. {_ASK}", places[value], f"The date {value!r}")
    return not by_month


def _check_year_is_last(places: dict[str, int], source: Source) -> None:
    """Refuse dates such as 25-Jun-30 if the whole column suggests that they start with the year."""
    matches = map(_DAY_MONTH_YEAR.fullmatch, places)
    found = [match for match in matches if match and len(match["year"]) == 2]
    first = {int(match["day"]) for match in found}
    last = {int(match["year"]) for match in found}
    if not found or not last <= set(range(1, 32)) or first <= _PERIOD_ENDS:
        return
    first_span = max(first) - min(first)
    last_span = max(last) - min(last)
    if first_span <= _FEW_YEARS < last_span and len(last) > len(first):
        value = found[0][0]
        problem = f"may start or end with its year. {_ASK}"
        raise source.error(problem, places[value], f"The date {value!r}")


def _check_months_have_years(places: dict[str, int], source: Source) -> None:
    """Refuse dates such as Jun-25 unless the months vary more than the numbers, as days do not."""
    found = [match for value in places if (match := _MONTH_YEAR.fullmatch(value))]
    months = {match["month"].lower() for match in found}
    numbers = {match["year"] for match in found}
    if found and len(months) <= len(numbers) and "01" <= min(numbers) <= max(numbers) <= "31":
        value = found[0][0]
        problem = "may end with its day or its year. If it is the year, pass date_format"
        advice = f"{problem} (--date-format), such as '%b-%y'"
        raise source.error(advice, places[value], f"The date {value!r}")


def _named_month_as_iso(value: str) -> str:
    """Rewrite a date that has a month's name and then a year. Return any other unchanged."""
    patterns = (_DAY_MONTH_YEAR, _MONTH_DAY_YEAR, _MONTH_YEAR)
    match = next(filter(None, (pattern.fullmatch(value) for pattern in patterns)), None)
    if match is None:
        return value
    parts = match.groupdict()
    year = datetime.strptime(parts["year"], "%Y" if len(parts["year"]) == 4 else "%y").year
    day = datetime(year, _MONTHS.index(parts["month"].lower()) + 1, int(parts.get("day", 1)))
    time = re.sub(r"^(\d\d?)\.(\d\d)\.(\d\d)", r"\1:\2:\3", parts.get("time") or "")  # Oracle's
    return f"{day.date().isoformat()} {time}".strip()


def _parse(value: str, day_first: bool) -> datetime:
    value = unicodedata.normalize("NFKC", value).replace("\u2212", "-")
    if number := re.fullmatch(r"(\d+)(?:[.,](\d+))?", value):
        whole, amount = number[1], float(value.replace(",", "."))
        if len(whole) in _COMPACT and amount.is_integer() and "1000" <= whole[:4] < "2200":
            return datetime.strptime(whole, _COMPACT[len(whole)])
        if len(whole) == 5 and amount < 73051:  # A spreadsheet's days, up to the year 2100.
            return datetime(1899, 12, 30) + timedelta(seconds=round(amount * 86400))
        if len(whole) not in (9, 10, 12, 13):
            raise ValueError(value)
        return datetime.fromtimestamp(amount / (1000 if len(whole) > 10 else 1), UTC)
    value = _OFFSET.sub(lambda m: f" {m[1]}{m[2]:0>2}{m[3] or '00'}", value)
    value = re.sub(r"^(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]", r"\1-\2-\3", value)
    if m := _YEAR_LAST.fullmatch(value):
        layout = ("%d %m" if day_first else "%m %d") + (" %Y" if len(m[4]) == 4 else " %y")
        value = datetime.strptime(" ".join(m.group(1, 3, 4)), layout).date().isoformat() + m[5]
    value = _named_month_as_iso(value)
    if not _HAS_YEAR.search(value) or re.match(r"\d{4}[./-](1[3-9]|[2-9]\d)[./-]", value):
        raise ValueError(value)  # pandas would make up a year, or swap the day and the month.
    is_iso = re.match(r"\d{4}-?W|0001-01-01|9999-12-31", value)  # Weeks, and the ends of time.
    return (
        datetime.fromisoformat(value[:10]) if is_iso else pd.Timestamp(value).to_pydatetime(False)
    )
