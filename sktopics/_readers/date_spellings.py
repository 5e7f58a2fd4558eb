"""Parse one date, in any of the ways in which programs and people write them.

pandas does the parsing. The spellings that it refuses, or silently misreads, are first rewritten in
ISO's form.
"""

import re
import unicodedata
from datetime import UTC, datetime, timedelta

import pandas as pd

# "31/01/2024 09:30" or "1.31.24". Only the whole column shows which number is the day.
NUMERIC_DATE = re.compile(
    r"(?P<first>\d\d?)(?P<separator>[./-]) ?(?P<second>\d\d?)(?P=separator) ?"
    r"(?P<year>\d{4}|\d\d)(?!\d),?(?P<time>.*)"
)

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
# Two digits are not a year if they are the hour of a time, as in "30 Jun 10:54".
_YEAR = r"['\u2019]?(?P<year>\d{4}(?!\d)|\d\d(?!\d|:\d\d(?::\d\d)?(?![\d:])))"
_TIME = r"(?:[ ,:T]+(?P<time>.*))?"
# "30/Jun/25 9:54 AM"
DAY_MONTH_YEAR = re.compile(rf"(?i){_WEEKDAY}{_DAY}[-/. ]*{_MONTH}[-/, ]*{_YEAR}{_TIME}")
# "Jun 30, 25"
_MONTH_DAY_YEAR = re.compile(rf"(?i){_WEEKDAY}{_MONTH}[-/ ]*{_DAY}[-/, ]+{_YEAR}{_TIME}")
# "Jun-25", as spreadsheets write a month. pandas would take it for a day of the year 1.
MONTH_YEAR = re.compile(rf"(?i){_MONTH}(?:[-/]| ?['\u2019])(?P<year>\d\d)")
# "09.54.00", as Oracle writes a time.
_DOTTED_TIME = re.compile(r"^(\d\d?)\.(\d\d)\.(\d\d)")
# "2024年1月31日", and the Korean form.
_EAST_ASIAN_DATE = re.compile(r"^(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]")
# "GMT+9". pandas would read it as POSIX does, with the sign turned round.
_GMT_OFFSET = re.compile(
    r"(?i) ?\(?(?:GMT|UTC?) ?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?!\d)\)?( \(.*\))?"
)

# Without a year, pandas would make one up.
_FULL_YEAR = re.compile(r"(?<![\d:+])(\d{4}|\d{8})(?![\d:])")
# In "2024-13-01", pandas would swap the day and the month.
_IMPOSSIBLE_MONTH = re.compile(r"\d{4}[./-](1[3-9]|[2-9]\d)[./-]")
# pandas reads neither a week's number, nor the first and the last day of the calendar.
_ISO_ONLY = re.compile(r"\d{4}-?W|0001-01-01|9999-12-31")

_NUMBER = re.compile(r"(?P<whole>\d+)(?:[.,]\d+)?")
# The layouts of dates without separators, by their number of digits.
_COMPACT_LAYOUTS = {4: "%Y", 6: "%Y%m", 8: "%Y%m%d", 14: "%Y%m%d%H%M%S"}
# A number that starts with any other year is not such a date.
_COMPACT_YEARS = range(1000, 2200)
# A spreadsheet counts days from this one.
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
# Its counts of five digits run from 1927. This one is the first day of 2100.
_SPREADSHEET_DIGITS = 5
_SPREADSHEET_END = 73051
_SECONDS_PER_DAY = 86400
# Unix times from 1973 to 2286 have this many digits.
_UNIX_SECONDS_DIGITS = (9, 10)
_UNIX_MILLISECONDS_DIGITS = (12, 13)


def parse_date(text: str, day_first: bool) -> datetime:
    """Return the date, with its offset if it has one, or raise a `ValueError`.

    `day_first` is the order of the day and the month in a date such as 01/02/2024.
    """
    text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    number = _NUMBER.fullmatch(text)
    if number:
        return _parse_number(number["whole"], float(text.replace(",", ".")))

    text = _GMT_OFFSET.sub(_offset_as_iso, text)
    text = _EAST_ASIAN_DATE.sub(r"\1-\2-\3", text)
    text = _numeric_date_as_iso(text, day_first)
    text = _named_month_as_iso(text)
    if not _FULL_YEAR.search(text) or _IMPOSSIBLE_MONTH.match(text):
        raise ValueError(text)
    if _ISO_ONLY.match(text):
        return datetime.fromisoformat(text[: len("YYYY-MM-DD")])
    return pd.Timestamp(text).to_pydatetime(warn=False)


def _parse_number(digits: str, number: float) -> datetime:
    """Return the date that a number stands for, by the `digits` of its whole part."""
    n_digits = len(digits)
    if n_digits in _COMPACT_LAYOUTS and number.is_integer() and int(digits[:4]) in _COMPACT_YEARS:
        return datetime.strptime(digits, _COMPACT_LAYOUTS[n_digits])
    if n_digits == _SPREADSHEET_DIGITS and number < _SPREADSHEET_END:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * _SECONDS_PER_DAY))
    if n_digits in _UNIX_SECONDS_DIGITS:
        return datetime.fromtimestamp(number, UTC)
    if n_digits in _UNIX_MILLISECONDS_DIGITS:
        return datetime.fromtimestamp(number / 1000, UTC)
    raise ValueError(digits)


def _offset_as_iso(offset: re.Match[str]) -> str:
    """Return a match of "GMT+9" as " +0900"."""
    minutes = offset["minutes"] or "00"
    return f" {offset['sign']}{offset['hours'].zfill(2)}{minutes}"


def _numeric_date_as_iso(text: str, day_first: bool) -> str:
    """Return a date such as 31/01/2024 in ISO's order, and any other text unchanged."""
    match = NUMERIC_DATE.fullmatch(text)
    if match is None:
        return text
    order = "%d %m" if day_first else "%m %d"
    numbers = f"{match['first']} {match['second']} {match['year']}"
    date = datetime.strptime(numbers, f"{order} {_year_code(match['year'])}").date()
    return date.isoformat() + match["time"]


def _named_month_as_iso(text: str) -> str:
    """Return a date with a month's name and then a year in ISO's form, and any other unchanged."""
    match = (
        DAY_MONTH_YEAR.fullmatch(text)
        or _MONTH_DAY_YEAR.fullmatch(text)
        or MONTH_YEAR.fullmatch(text)
    )
    if match is None:
        return text
    parts = match.groupdict()
    year = datetime.strptime(parts["year"], _year_code(parts["year"])).year
    month = _MONTHS.index(parts["month"].lower()) + 1
    day = int(parts.get("day", 1))
    time = _DOTTED_TIME.sub(r"\1:\2:\3", parts.get("time") or "")
    return f"{datetime(year, month, day).date().isoformat()} {time}".strip()


def _year_code(year: str) -> str:
    """Return the `strptime` code for this year. Two digits stand for 1969 to 2068."""
    return "%y" if len(year) == 2 else "%Y"
