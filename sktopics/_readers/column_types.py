"""Tell which columns of a table hold numbers or dates that were saved as text.

Each column starts with every *reading*: numbers with either decimal mark, and dates in either
order. A cell with a digit removes the readings that cannot take it. So one id such as 00123 keeps
its whole column text, and a word such as "n/a" changes nothing. Where two readings are left and
give different values, the column stays as it was written.
"""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache, partial
from typing import Any, NamedTuple

from sktopics._readers.date_spellings import parse_date

# A spreadsheet rounds a whole number with more digits.
MAX_EXACT_DIGITS = 15
# No number or date has more characters.
_MAX_LENGTH = 40
# The readings remember so many cells, since most columns repeat a few.
_N_REMEMBERED = 4096

_DIGIT = re.compile("[0-9]")
# A day, a month and a year of four digits. A version such as 1.2.24 is no date.
_WHOLE_DATE = re.compile(
    r"(?:\d{4}([-/])\d\d?\1\d\d?"  # 2024-01-31
    r"|\d\d?([-/.])\d\d?\2\d{4}"  # 31/01/2024
    r"|\d\d?[- ][A-Za-z]{3,9},?[- ]\d{4}"  # 31 Jan 2024
    r"|[A-Za-z]{3,9} \d\d?, \d{4})"  # January 31, 2024
    r"(?:[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?(?:Z| UTC| ?[+-]\d\d:?\d\d)?)?"  # any time
)


class WrittenNumber(NamedTuple):
    """A number, and how it was written, so that 12.50 can keep its zero."""

    value: float
    n_decimals: int
    is_grouped: bool  # whether it had marks between its thousands


def _number_pattern(mark: str, group_mark: str) -> re.Pattern[str]:
    """Return the form of a plain number. With a leading zero or plus sign, it is an id."""
    return re.compile(
        rf"(?P<whole>-?(?:0|[1-9][0-9]{{0,{MAX_EXACT_DIGITS - 1}}}"
        rf"|[1-9][0-9]{{0,2}}(?:[{group_mark}][0-9]{{3}}){{1,4}}))"
        rf"(?:[{mark}](?P<fraction>[0-9]+))?"
        r"(?P<exponent>[eE][+-][0-9][0-9]?)?"
    )


_GROUP_MARKS = {".": ",", ",": "."}
_NUMBERS = {mark: _number_pattern(mark, other) for mark, other in _GROUP_MARKS.items()}


@lru_cache(_N_REMEMBERED)
def _read_number(text: str, mark: str) -> WrittenNumber | float | None:
    match = _NUMBERS[mark].fullmatch(text)
    if match is None:
        return None
    whole = match["whole"].replace(_GROUP_MARKS[mark], "")
    fraction = match["fraction"] or ""
    value = float(f"{whole}.{fraction}{match['exponent'] or ''}")
    if match["exponent"]:
        return value
    return WrittenNumber(value, len(fraction), is_grouped=whole != match["whole"])


@lru_cache(_N_REMEMBERED)
def _read_date(text: str, day_first: bool) -> datetime | None:
    if not _WHOLE_DATE.fullmatch(text):
        return None
    try:
        return parse_date(text, day_first)
    except (ValueError, OverflowError):
        return None


_READINGS: dict[str, Callable[[str], Any]] = {
    ".": partial(_read_number, mark="."),
    ",": partial(_read_number, mark=","),
    "day first": partial(_read_date, day_first=True),
    "month first": partial(_read_date, day_first=False),
}


class _Column:
    """The readings that can take all of a column's cells so far."""

    def __init__(self) -> None:
        self.readings = list(_READINGS)
        self.is_ambiguous = False  # whether two readings ever gave different values
        self.has_comma = False

    def observe(self, cell: Any) -> None:
        """Remove the readings that cannot take this cell."""
        if not (self.readings and isinstance(cell, str) and _DIGIT.search(cell)):
            return
        text = cell.strip()
        is_short = len(text) <= _MAX_LENGTH
        values = {name: _READINGS[name](text) for name in self.readings if is_short}
        self.readings = [name for name, value in values.items() if value is not None]
        self.is_ambiguous |= len({values[name] for name in self.readings}) > 1
        self.has_comma |= "," in text

    def choose(self, preferred: set[str]) -> str | None:
        """Return the column's reading, or None if it is text. `preferred` ones settle a doubt."""
        if len(self.readings) == 1 or (self.readings and not self.is_ambiguous):
            return self.readings[0]
        settled = [name for name in self.readings if name in preferred]
        if len(settled) == 1:
            return settled[0]
        return "." if "." in self.readings and not self.has_comma else None  # as in 1.250


class ColumnTypes:
    """Watches a table's rows, and then gives each column a function that converts its cells."""

    def __init__(self) -> None:
        self._columns: list[_Column] = []

    def observe(self, cells: Sequence[Any]) -> None:
        """Take a row into account."""
        while len(self._columns) < len(cells):
            self._columns.append(_Column())
        for column, cell in zip(self._columns, cells, strict=False):
            column.observe(cell)

    def find_converters(
        self, decimal: str | None, reads_numbers: bool
    ) -> dict[int, Callable[[Any], Any]]:
        """Return a converter for each column of numbers or dates, by its position.

        `decimal` is the user's decimal mark. Without one, a column that has only one reading shows
        how the others are written. Without `reads_numbers`, as for a format that can store numbers,
        digits in a text stay text.
        """
        preferred = {column.readings[0] for column in self._columns if len(column.readings) == 1}
        if decimal is not None:
            preferred = (preferred - _NUMBERS.keys()) | {decimal}
        converters: dict[int, Callable[[Any], Any]] = {}
        for place, column in enumerate(self._columns):
            name = column.choose(preferred)
            if name is not None and (reads_numbers or name not in _NUMBERS):
                converters[place] = partial(_convert, _READINGS[name])
        return converters


def _convert(reading: Callable[[str], Any], cell: Any) -> Any:
    """Return a cell's value under its column's reading, or the cell if it is no text or a word."""
    if not isinstance(cell, str) or not _DIGIT.search(cell):
        return cell
    return reading(cell.strip())
