"""Read a column of dates in one consistent way, or say why that cannot be done."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

import numpy as np
import pandas as pd

_MISSING = {"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "\\n", "0000-00-00"}
_YEAR_LAST = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d),?(.*)")
_HAS_YEAR = re.compile(r"(?<![\d:+])\d{4}(?![\d:])|^\d\d?[- ][A-Za-z]{3}[- ]\d\d$")
_COMPACT = {4: "%Y", 6: "%Y%m", 8: "%Y%m%d", 14: "%Y%m%d%H%M%S"}
_ASK = "Give the layout with date_format (--date-format), such as"


def parse_dates(
    values: Sequence[str], date_format: str | None, where: Callable[[int], str]
) -> pd.DatetimeIndex:
    """Return the dates, in UTC if they name a zone. `where(i)` describes a place for errors."""
    positions: dict[str, int] = {}
    for position, value in enumerate(values):
        if value.casefold() not in _MISSING:
            positions.setdefault(value, position)
    day_first = date_format is None and _is_day_first(positions, where)
    dates = {}
    for value, position in positions.items():
        try:
            if date_format is None:
                date = _parse(unicodedata.normalize("NFKC", value), day_first)
            else:
                date = datetime.strptime(value, date_format)
            dates[value] = date.astimezone(UTC).replace(tzinfo=None) if date.tzinfo else date
        except (ValueError, OverflowError, re.error):
            advice = f"It must match {date_format!r}." if date_format else f"{_ASK} '%d/%m/%Y'."
            raise ValueError(
                f"Cannot read {value[:40]!r} as a date, at {where(position)}. {advice}"
            ) from None
    return pd.DatetimeIndex(np.array([dates.get(v) for v in values], dtype="datetime64[s]"))


def _is_day_first(positions: dict[str, int], where: Callable[[int], str]) -> bool:
    """Decide from the whole column whether 01/02/2024 starts with its day."""
    matches = [match for value in positions if (match := _YEAR_LAST.fullmatch(value))]
    day_first = next((m[0] for m in matches if int(m[1]) > 12), None)
    month_first = next((m[0] for m in matches if int(m[3]) > 12), None)
    for match in matches:
        if match[2] == "-" and len(match[4]) == 2:
            raise ValueError(
                f"The date {match[0]!r} at {where(positions[match[0]])} could start or end with "
                f"its year. {_ASK} '%y-%m-%d'."
            )
    if day_first and month_first:
        raise ValueError(
            f"The dates mix day first ({day_first!r}) and month first ({month_first!r} at "
            f"{where(positions[month_first])}). Write them all one way, such as 2024-01-31."
        )
    # Nobody writes the month first with dots.
    unclear = next((m[0] for m in matches if m[2] != "." and int(m[1]) != int(m[3])), None)
    if unclear and not (day_first or month_first):
        raise ValueError(
            f"The date {unclear!r} at {where(positions[unclear])} could start with its day or "
            f"its month. {_ASK} '%d/%m/%Y' or '%m/%d/%Y'."
        )
    return not month_first


def _parse(value: str, day_first: bool) -> datetime:
    if re.fullmatch(r"\d+([.,]\d+)?", value):
        return _from_number(value.replace(",", "."))
    if match := _YEAR_LAST.fullmatch(value):
        day, month = (match[1], match[3]) if day_first else (match[3], match[1])
        layout = "%d %m %Y" if len(match[4]) == 4 else "%d %m %y"
        value = datetime.strptime(f"{day} {month} {match[4]}", layout).date().isoformat() + match[5]
    value = re.sub(r"^(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]", r"\1-\2-\3", value)
    with suppress(ValueError):
        return datetime.fromisoformat(value)
    if re.match(r"[A-Za-z]{3}, \d\d? [A-Za-z]{3} \d+ \d\d:\d\d(:\d\d)?( [-+A-Z]\w\w+|$)", value):
        return parsedate_to_datetime(value)
    year_first = re.match(r"\d{4}[./-](\d\d?)[./-]", value)
    if not _HAS_YEAR.search(value) or (year_first and int(year_first[1]) > 12):
        raise ValueError(value)  # pandas would make up a year, or swap the day and the month.
    return pd.Timestamp(value).to_pydatetime(warn=False)


def _from_number(value: str) -> datetime:
    """Read a year, a compact date, a spreadsheet's day count or Unix time, told by its digits."""
    whole, _, fraction = value.partition(".")
    if len(whole) in _COMPACT and not fraction.strip("0") and "1000" <= whole[:4] < "2200":
        return datetime.strptime(whole, _COMPACT[len(whole)])
    if len(whole) == 5 and int(whole) < 73051:  # The year 2100.
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(value) * 86400))
    if len(whole) in (9, 10, 12, 13):
        scale = 1000 if len(whole) > 10 else 1
        return datetime(1970, 1, 1) + timedelta(seconds=float(value) / scale)
    raise ValueError(value)
