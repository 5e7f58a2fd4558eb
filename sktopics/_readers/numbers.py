"""Read a column of ratings, amounts or answers of yes and no, as people export them."""

import calendar
import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from sktopics._readers.cells import MISSING

_NO_ANSWER = MISSING | {
    "--",
    "\N{EN DASH}",
    "\N{EM DASH}",
    ".",
    "?",
    "n.a.",
    "<na>",
    "don't know",
    "no answer",
    "not applicable",
    "not rated",
    "unknown",
    "unrated",
}
_YES = {"yes", "y", "true", "ja", "oui", "sí", "si", "sim", "wahr", "vrai"}
_NO = {"no", "n", "false", "nein", "nee", "non", "não", "falsch", "faux"}
_MONTHS = {name.lower() for name in [*calendar.month_abbr[1:], *calendar.month_name[1:]]}

_STARS = re.compile("(?P<filled>[★⭐]*)☆*")
_CURRENCY = r"[a-z]{0,2}[$£€¥₹₩]|usd|gbp|eur|chf|cad|aud|jpy|inr|kr|zł"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<currency>{_CURRENCY})? ?(?P<late_sign>-?)"
    r"(?P<digits>[.,]?\d+(?:[.,' ]\d+)*)(?P<exponent>e[-+]?\d+)? ?(?P<rest>.*)"
)
# What may follow a number: the top of its scale, what it stands for, or its unit.
_SCALE = re.compile(r"(?:stars? )?(?:/|out of|of) ?(?P<top>\d+)(?:[.,]0)?(?: stars?)?")
_MEANING = re.compile(r"[-\N{EN DASH}:=.()] ?(?P<words>[^\W\d]\D*)")
_UNIT = re.compile(r"\D+")
# A number with one of these units may stand beside bare ones. "50%" or "2k" may not.
_OPTIONAL_UNIT = re.compile(rf"{_CURRENCY}|star|★|point|of \d+")
# Amounts in these are written with a decimal point.
_POINT_CURRENCIES = {"$", "£"}

# A longer cell is no number. A message shows this much of it.
_MAX_LENGTH = 80

_NOT_A_NUMBER = (
    "is not a number. Write a number, such as 4, 4/5 or $12.50, or yes or no. "
    "Leave the cell empty if there is no answer"
)


class _Reading(NamedTuple):
    """What one cell says."""

    values: dict[str, float]  # under each decimal mark with which it can be read
    unit: str = ""


def parse_numbers(
    cells: Sequence[Any],
    decimal: str | None,
    error: Callable[[int, str, str], ValueError],
    decimal_advice: str,
) -> np.ndarray:
    """Return the cells as numbers: 1 for yes, 0 for no, and NaN where there is no answer.

    `decimal` is the decimal mark, or None to tell it from the column. For a cell that is unclear,
    this raises ``error(position, quoted cell, problem)``. If the trouble is the mark, the problem
    ends in `decimal_advice`.
    """

    def refuse(cell: Any, problem: str) -> ValueError:
        return error(list(cells).index(cell), repr(str(cell)[:_MAX_LENGTH]), problem)

    readings = {}
    for cell in dict.fromkeys(cells):
        reading = _read_cell(cell)
        if reading is None:
            raise refuse(cell, _NOT_A_NUMBER)
        if reading.values:
            readings[cell] = reading

    decimal = decimal or _find_decimal_mark(readings)
    numbers = {}
    for cell, reading in readings.items():
        choices = set(reading.values.values())
        if len(choices) > 1 and decimal is None:
            low, high = sorted(choices)
            raise refuse(cell, f"may be {low:g} or {high:g}. {decimal_advice}")
        numbers[cell] = choices.pop() if len(choices) == 1 else reading.values[str(decimal)]

    clash = _find_clashing_units(readings, numbers)
    if clash is not None:
        cell, other = clash
        raise refuse(cell, f"is not on the scale of {other!r}. Give every cell in the same unit")
    return np.array([numbers.get(cell, np.nan) for cell in cells], dtype=float)


def _read_cell(cell: Any) -> _Reading | None:
    """Return what a cell says, with no values if that is nothing, or None if it is no number."""
    if isinstance(cell, Number):
        return _plain_reading(float(cell))  # type: ignore[arg-type]
    text = " ".join(unicodedata.normalize("NFKC", str(cell)).casefold().split())
    text = text.replace("\N{MINUS SIGN}", "-").replace("\u2019", "'").replace("\ufe0f", "")
    text = text.removeprefix("'")  # A spreadsheet's mark that a cell is text.
    if text in _NO_ANSWER:
        return _Reading({})
    if text in _YES or text in _NO:
        return _plain_reading(float(text in _YES), "yes or no")
    stars = _STARS.fullmatch(text)
    if stars:
        return _plain_reading(len(stars["filled"]))
    if text.startswith("(") and text.endswith(")"):  # as accountants write a loss
        text = "-" + text[1:-1]
    return _read_number(text) if len(text) <= _MAX_LENGTH else None


def _plain_reading(value: float, unit: str = "") -> _Reading | None:
    if math.isinf(value):
        return None
    return _Reading({} if math.isnan(value) else {".": value, ",": value}, unit)


def _read_number(text: str) -> _Reading | None:
    """Read digits with any sign, currency, scale or unit."""
    match = _NUMBER.fullmatch(text)
    if match is None:
        return None
    unit = _read_unit(match["rest"])
    if unit is None:
        return None
    sign = -1 if "-" in match["sign"] + match["late_sign"] else 1
    values = {}
    for mark in ".,":
        digits = _with_decimal_point(match["digits"], mark)
        if digits is not None:
            values[mark] = sign * float(digits + (match["exponent"] or ""))
    if not values or not all(map(math.isfinite, values.values())):
        return None
    return _Reading(values, f"{match['currency'] or ''}{unit}")


def _read_unit(rest: str) -> str | None:
    """Return the unit that follows a number, "" if it has none, or None if that is no unit."""
    scale = _SCALE.fullmatch(rest)
    if scale:
        return f"of {scale['top']}"
    meaning = _MEANING.fullmatch(rest)
    if meaning:  # "4-May" is what a spreadsheet makes of 4/5, but it may also be a true date.
        return None if meaning["words"] in _MONTHS else ""
    if rest in _MONTHS or rest == "-" or (rest and not _UNIT.fullmatch(rest)):
        return None
    return rest.removesuffix("s") or rest


def _with_decimal_point(digits: str, mark: str) -> str | None:
    """Return the digits as `float` reads them, or None if `mark` cannot be their decimal mark."""
    whole, has_mark, fraction = digits.partition(mark)
    is_grouped = re.fullmatch(r"[1-9]\d{0,2}(\D\d{2,3})*\D\d{3}", whole)
    if (has_mark and not fraction.isdecimal()) or (re.search(r"\D", whole) and not is_grouped):
        return None
    return re.sub(r"\D", "", whole) + "." + fraction


def _find_decimal_mark(readings: dict[Any, _Reading]) -> str | None:
    """Return the one mark that the column's cells show, as "4,5" shows the comma."""
    marks = {next(iter(each.values)) for each in readings.values() if len(each.values) == 1}
    if not marks and any(each.unit in _POINT_CURRENCIES for each in readings.values()):
        return "."
    return marks.pop() if len(marks) == 1 else None


def _find_clashing_units(
    readings: dict[Any, _Reading], numbers: dict[Any, float]
) -> tuple[Any, Any] | None:
    """Return two cells that cannot be compared, such as "8/10" and "4/5", if there are any."""
    example = next((cell for cell, reading in readings.items() if reading.unit), None)
    if example is None:
        return None
    unit = readings[example].unit
    top = float(unit.removeprefix("of ")) if re.fullmatch(r"of \d+", unit) else math.inf
    for cell, reading in readings.items():
        if reading.unit:
            fits = reading.unit == unit
        elif unit == "yes or no":
            fits = numbers[cell] in (0, 1)
        else:
            fits = bool(_OPTIONAL_UNIT.fullmatch(unit))
        if not fits or numbers[cell] > top:
            return cell, example
    return None
