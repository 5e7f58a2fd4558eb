"""Turn a table's cells into text, and tell whether one holds prose, a value or a question."""

import re
import unicodedata
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from sktopics._readers.source import Row

# How programs and people write that a value is missing, in lower case.
MISSING = {"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "\\n", "0000-00-00"}
# A cell with this many words is prose, and one with fewer a name or a category.
PROSE_WORDS = 3
# The characters, from its start, by which a cell is judged. A cell may hold a whole book.
CELL_SAMPLE = 2000

# The share of digits in a date such as "September 3, 2024", rounded down.
_MIN_DIGIT_SHARE = 0.3

_COLOUR_CODE = re.compile("\x1b\\[[0-9;]*m")  # as in text that was copied from a terminal
_SURROGATE = re.compile("[\ud800-\udfff]")  # half an emoji, which cannot be written as UTF-8
_EXCEL_CARRIAGE_RETURN = "_x000D_"
# A word, or a pair of characters of a script that is written without spaces.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{2}|(?<!\S)\W?[^\W\d_]\S*")
_QUESTION_MARKS = "?\uff1f\u061f"  # Latin, full-width and Arabic
_REQUEST = re.compile(
    r"(?i)(please,? )?(rate (the|y?our|us|how)|describe|tell us|select|indicate|specify)\b"
)


def as_text(cell: Any, separator: str = " ") -> str:
    """Return a cell as text. A missing value gives "", and `separator` joins a list's items."""
    if isinstance(cell, str):
        return _normalize(cell)
    if isinstance(cell, list):
        texts = [as_text(item) for item in cell]
        return separator.join(text for text in texts if text)
    if cell is None or cell != cell:  # NaN and NaT differ from themselves.
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if hasattr(cell, "isoformat"):
        return str(cell.isoformat())
    if isinstance(cell, bytes):
        return _normalize(cell.decode("utf-8", "replace"))
    return _normalize(str(cell))


def _normalize(text: str) -> str:
    """Return the text without the invisible differences between systems."""
    text = _COLOUR_CODE.sub("", text)
    text = text.replace("\0", "").replace(_EXCEL_CARRIAGE_RETURN, "\r")
    if not text.isascii():
        text = unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", text))
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\N{NO-BREAK SPACE}", " ").strip()


def count_words(text: str) -> int:
    """Return the number of words in the text's first `CELL_SAMPLE` characters, less numbers."""
    return len(_WORD.findall(text[:CELL_SAMPLE]))


def mean_words(rows: Sequence[Row], column: int) -> float:
    """Return the mean number of words in the column's filled cells, or 0 if it has none."""
    counts = []
    for row in rows:
        cell = row.cells[column] if column < len(row.cells) else None
        if cell not in (None, ""):
            counts.append(count_words(cell) if isinstance(cell, str) else 0)
    return fmean(counts) if counts else 0.0


def is_value(text: str) -> bool:
    """Return whether the text is a number, a date or an id, as opposed to words."""
    sample = text[:CELL_SAMPLE]
    n_digits = len(re.findall(r"\d", sample))
    if n_digits == 0:
        return False
    if count_words(text) <= 1 and " " not in text:
        return True
    return n_digits > _MIN_DIGIT_SHARE * len(re.findall(r"\w", sample))


def is_question(text: str) -> bool:
    """Return whether the text asks something, with a question mark or as a survey's request."""
    has_mark = any(mark in text for mark in _QUESTION_MARKS)
    return (has_mark or bool(_REQUEST.match(text))) and count_words(text) > 1
