"""Turn a table's cells into text, and tell what kind of thing a column holds."""

import re
import unicodedata
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from sktopics._readers.source import Row

MISSING = {"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "\\n", "0000-00-00"}
PROSE_WORDS = 3  # A cell with this many words is prose, and one with fewer a name or a category.

_WORD_SAMPLE = 2000  # the characters of a cell in which words are counted
_LEAST_DIGITS = 0.3  # the share of digits in a date such as "September 3, 2024", rounded down

# A word, or a pair of characters of a script that is written without spaces.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{2}|(?<!\S)\W?[^\W\d_]\S*")
_REQUEST = re.compile(
    r"(?i)(please,? )?(rate (the|y?our|us|how)|describe|tell us|select|indicate|specify)\b"
)


def as_text(cell: Any, joint: str = " ") -> str:
    """Return a cell as text, without the invisible differences between systems."""
    if isinstance(cell, list):
        return joint.join(filter(None, map(as_text, cell)))
    if cell is None or cell != cell:
        return ""
    cell = int(cell) if isinstance(cell, float) and cell.is_integer() else cell
    cell = cell.isoformat() if hasattr(cell, "isoformat") else cell
    text = cell.decode("utf-8", "replace") if isinstance(cell, bytes) else str(cell)
    text = re.sub("\x1b\\[[0-9;]*m", "", text).replace("\0", "").replace("_x000D_", "\r")
    if not text.isascii():
        text = unicodedata.normalize("NFC", re.sub("[\ud800-\udfff]", "\ufffd", text))
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").strip()


def flatten(value: Any, name: str = "") -> dict[str, Any]:
    """Give each nested field a name such as "user.country". A list of records gives lists."""
    fields: dict[str, Any] = {}
    if isinstance(value, dict):
        for key, item in value.items():
            fields |= flatten(item, f"{name}.{key}" if name else key)
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        for item in value:
            for key, cell in flatten(item, name).items():
                fields.setdefault(key, []).append(cell)
    else:
        fields[name or "text"] = value
    return fields


def count_words(text: str) -> int:
    return len(_WORD.findall(text[:_WORD_SAMPLE]))


def mean_words(rows: Sequence[Row], column: int) -> float:
    """Return the mean number of words in the column's filled cells."""
    cells = [row[column] for _, row in rows if column < len(row) and row[column] not in (None, "")]
    return fmean([count_words(cell) if isinstance(cell, str) else 0 for cell in cells] or [0])


def is_value(text: str) -> bool:
    """Return whether the text is a number, a date or an id, as opposed to words."""
    n_digits = len(re.findall(r"\d", text[:_WORD_SAMPLE]))
    if n_digits and count_words(text) <= 1 and " " not in text:
        return True
    return n_digits > _LEAST_DIGITS * len(re.findall(r"\w", text[:_WORD_SAMPLE]))


def is_question(text: str) -> bool:
    """Return whether the text asks something, with a question mark or as a survey's request."""
    has_mark = any(mark in text for mark in "?\uff1f\u061f")
    return count_words(text) > 1 and (has_mark or bool(_REQUEST.match(text)))
