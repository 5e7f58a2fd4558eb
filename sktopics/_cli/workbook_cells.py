"""Turn any value into what a workbook's cell can hold, without changing what it says."""

import json
import math
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sktopics._readers.column_types import MAX_EXACT_DIGITS, WrittenNumber

# Excel's limit. A character beyond U+FFFF, such as an emoji, counts as two.
_MAX_CELL_LENGTH = 32_767
# Excel has no earlier dates that other programs agree on.
_FIRST_DATE = datetime(1900, 3, 1)

_GENERAL_FORMAT = "General"
# The general format shows at most so many characters, and a longer number with an exponent.
_GENERAL_WIDTH = 11
_DATE_FORMAT = "yyyy-mm-dd"
_TIME_FORMAT = "hh:mm:ss"
_DURATION_FORMAT = "[h]:mm:ss"


class Number(NamedTuple):
    """A number, a date or a time, and the spreadsheet's format in which it shows."""

    value: Any
    format: str

    @property
    def width(self) -> int:
        """About how many characters it shows."""
        if not isinstance(self.value, int | float):
            return len(self.format)
        if self.format == _GENERAL_FORMAT:
            return min(len(str(self.value)), _GENERAL_WIDTH)
        return len(f"{self.value:,.0f}") + len(self.format)


def as_cell(value: Any) -> str | bool | Number | None:
    """Return a value as text, a truth value or a number, or None for an empty cell.

    What a spreadsheet would change, such as a number of twenty digits, becomes text.
    """
    if isinstance(value, str):
        return value or None
    if isinstance(value, WrittenNumber):
        return _as_written(value)
    if isinstance(value, Number):
        cell = as_cell(value.value)
        return Number(cell.value, value.format) if isinstance(cell, Number) else cell
    if isinstance(value, list):
        return _join(value) or None
    if isinstance(value, np.generic):
        value = value.item()
    if pd.isna(value):
        return None
    if isinstance(value, bool):
        return value
    if isinstance(value, int | float | Decimal):
        return _as_number(value)
    if isinstance(value, date):
        return _as_date(value)
    if isinstance(value, time) and value.tzinfo is None:
        return Number(value, _TIME_FORMAT)
    if isinstance(value, timedelta):
        return Number(value / timedelta(days=1), _DURATION_FORMAT)
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace") or None
    return str(value)


def _as_written(number: WrittenNumber) -> Number:
    """Return a number in the format that shows it as it was written."""
    pattern = "#,##0" if number.is_grouped else "0"
    if number.n_decimals:
        pattern += "." + "0" * min(number.n_decimals, MAX_EXACT_DIGITS)
    return Number(number.value, pattern)


def _as_number(value: int | float | Decimal) -> Number | str:
    if isinstance(value, float):
        return Number(value, _GENERAL_FORMAT) if math.isfinite(value) else str(value)
    if isinstance(value, int):
        return Number(value, "0") if abs(value) < 10**MAX_EXACT_DIGITS else str(value)
    is_exact = len(value.normalize().as_tuple().digits) <= MAX_EXACT_DIGITS
    return Number(float(value), _GENERAL_FORMAT) if is_exact else str(value)


def _as_date(value: date) -> Number | str:
    """Return a date, in UTC if it has a time zone, which a cell cannot hold."""
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    if moment.replace(tzinfo=None) < _FIRST_DATE:
        return value.isoformat().removesuffix("T00:00:00")
    if moment.tzinfo is not None:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    has_time = moment.time() != time()
    return Number(moment, f"{_DATE_FORMAT} {_TIME_FORMAT}" if has_time else _DATE_FORMAT)


def _join(items: list[Any]) -> str:
    """Return a list's items with commas between them."""
    texts = []
    for item in items:
        is_text = isinstance(item, str)
        texts.append(item if is_text else json.dumps(item, ensure_ascii=False, default=str))
    return ", ".join(texts)


def split_to_fit(text: str) -> Iterator[str]:
    """Yield the text in pieces that each fit a cell, whose limit counts UTF-16's two-byte units.

    Half an emoji, which no file can hold, becomes a question mark.
    """
    if text.isascii() and len(text) <= _MAX_CELL_LENGTH:
        yield text
        return
    while text:
        encoded = text[:_MAX_CELL_LENGTH].encode("utf-16-le", "replace")
        # If the cut splits an emoji, its first half is dropped, and it starts the next piece.
        piece = encoded[: 2 * _MAX_CELL_LENGTH].decode("utf-16-le", "ignore")
        yield piece
        text = text[len(piece) :]
