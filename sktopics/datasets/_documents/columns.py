"""Find a table's header row and the columns that the caller means."""

import re
import unicodedata
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

Row = tuple[int, Sequence[Any]]
"""A row's line or row number in the file, and its cells."""

SAMPLE_ROWS = 1000
_HEADER_ROWS = 30
_TEXT_NAMES = re.compile(
    r"(full |raw )?(text|body|content|document|abstract|review|comment|message|tweet|description"
    r"|article|sentence|response|feedback|texte|texto)s?"
)
# A word, or a pair of characters of a script that is written without spaces.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{2}|(?<!\S)\W?[^\W\d_]\S*")


@dataclass
class Table:
    """What every file format is read into."""

    columns: list[str]
    rows: Generator[Row]
    unit: str = "row"
    encoding: str | None = None
    has_guessed_header: bool = False


def name_key(name: Any) -> str:
    """Return a column name without the differences of case and spacing that people make."""
    folded = unicodedata.normalize("NFKC", str(name)).casefold()
    return " ".join(re.sub(r"[_\-\u200b\ufeff]", " ", folded).split())


def is_blank(cell: Any) -> bool:
    """Return whether a cell holds nothing."""
    return cell is None or (isinstance(cell, str) and not cell.strip())


def names_text(cell: Any, wanted: Sequence[str]) -> bool:
    """Return whether a cell could be the header of the text column."""
    if not isinstance(cell, str) or len(cell) > 1000:
        return False
    key = name_key(cell)
    return key in map(name_key, wanted) if wanted else bool(_TEXT_NAMES.fullmatch(key))


def find_header(rows: Sequence[Sequence[Any]], wanted: Sequence[str]) -> int:
    """Return the position of the header among a table's first rows, skipping any titles."""
    filled = [{c for c, cell in enumerate(row) if not is_blank(cell)} for row in rows]
    # A header names the columns that the data fills, except perhaps a data frame's index.
    later = filled[len(rows) // 2 :]
    usual = {c for c in set().union(*later) if sum(c in row for row in later) > len(later) / 2}
    needed = usual - {0} if len(usual) > 1 else usual
    top = range(min(len(rows), _HEADER_ROWS))
    first = next((r for r in top if filled[r] and filled[r] >= needed), 0)
    for r in top:
        for c, cell in enumerate(rows[r]):
            if not names_text(cell, wanted) or (len(filled[r]) == 1 < len(needed)):
                continue
            # A data cell may read "comment" too, but then no prose stands below it.
            if r <= first or wanted or _mean_words(rows[r + 1 :], c) >= 3:
                return r
    return first


def name_columns(header: Sequence[Any]) -> list[str]:
    """Return the header's names, with its position for a column that has none."""
    return [str(c + 1) if is_blank(cell) else str(cell).strip() for c, cell in enumerate(header)]


def find_column(columns: Sequence[str], name: str, source: str) -> int:
    """Return the position of the column called `name`, in any letter case."""
    found = [c for c, column in enumerate(columns) if column == name] or [
        c for c, column in enumerate(columns) if name_key(column) == name_key(name)
    ]
    if not found:
        raise ValueError(f"{source} has no column {name!r}. Choose from {listing(columns)}.")
    if len(found) > 1:
        raise ValueError(f"{source} has {len(found)} columns called {name!r}. Rename one.")
    return found[0]


def guess_text_column(table: Table, sample: Sequence[Sequence[Any]], source: str) -> int:
    """Return the position of the obvious text column, or raise an error that lists the choices."""
    columns = table.columns
    words = [_mean_words(sample, c) for c in range(len(columns))]
    prose = [c for c, count in enumerate(words) if count >= max(3, max(words) / 3)]
    named = [c for c, name in enumerate(columns) if names_text(name, ())]
    called_text = [c for c in named if name_key(columns[c]) == "text"]
    if called_text:
        plausible = sorted({*called_text, *(c for c in named if c in prose)})
    else:
        plausible = sorted({*prose, *(c for c in named if words[c] >= 3)}) or named
    if len(columns) == 1:
        plausible = [0]
    if table.has_guessed_header and any(_reads_as_data(columns, c) for c in plausible):
        raise ValueError(
            f"{source} seems to have no header: its first row is {listing(columns)}. If so, pass "
            "header=False (--no-header); if not, name the column with text_column (--text-column)."
        )
    if len(plausible) == 1:
        return plausible[0]
    problem = "Several columns of" if plausible else "No column of"
    choices = [columns[c] for c in plausible] or columns
    raise ValueError(
        f"{problem} {source} {'could hold' if plausible else 'clearly holds'} the text. Choose "
        f"from {listing(choices)} with text_column (--text-column)."
    )


def listing(names: Sequence[str]) -> str:
    """Return names for an error message, shortened to fit a line or two."""
    shown = [repr(name if len(name) <= 40 else name[:37] + "...") for name in names[:12]]
    return ", ".join(shown) + (f" and {len(names) - 12} more" if len(names) > 12 else "")


def _mean_words(rows: Sequence[Sequence[Any]], column: int) -> float:
    cells = [row[column] for row in rows if column < len(row) and not is_blank(row[column])]
    counts = [len(_WORD.findall(cell[:2000])) if isinstance(cell, str) else 0 for cell in cells]
    return fmean(counts or [0])


def _reads_as_data(columns: Sequence[str], text_column: int) -> bool:
    name = columns[text_column]
    words = _WORD.findall(name[:2000])
    if len(words) <= 4 and any(names_text(word, ()) for word in words):
        return False
    return len(words) >= 3 or (len(words) == 2 and any(other.isdigit() for other in columns))
