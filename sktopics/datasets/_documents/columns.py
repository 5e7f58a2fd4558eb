"""Find a table's header, and the columns that the caller means."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from statistics import fmean
from typing import Any

from sktopics.datasets._documents.source import Row, Source

TOP, _PROSE = 30, 3  # the rows among which a header lies, and the words that make a cell prose
_TEXT_NAMES = re.compile(
    r"(full |raw )?(text|body|content|document|abstract|review|comment|message|tweet|description"
    r"|article|sentence|response|feedback|texte|texto)s?"
)
# A word, or a pair of characters of a script that is written without spaces.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{2}|(?<!\S)\W?[^\W\d_]\S*")
_NAME = "name the text's column, as the true header has it, with text_column (--text-column)"
TWO_HEADERS = f"could be the header below a title, or a document. To settle it, {_NAME}"


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    """Return a column name without the differences of case and spacing that people make."""
    return " ".join(re.findall(r"[^\s_\-\u200b]+", unicodedata.normalize("NFKC", name).casefold()))


def names_text(cell: Any, wanted: Sequence[str] = ()) -> bool:
    key = name_key(str(cell)[:1000])
    return key in map(name_key, wanted) if wanted else bool(_TEXT_NAMES.fullmatch(key))


def called(names: Sequence[str], name: str) -> list[int]:
    """Return the positions of that exact name, or else of its other spellings."""
    alike = [c for c, other in enumerate(names) if name_key(other) == name_key(name)]
    return [c for c in alike if names[c] == name] or alike


def choose(names: Sequence[str], name: str | None, source: Source, kind: str = "column") -> int:
    """Return the position of the column or sheet of that name, or else of the only one."""
    found = called(names, name) if name else range(len(names))
    if len(found) != 1:
        problem = f"{len(found) or 'no'} {kind}{'s' * bool(found)} {name!r}"
        option = " with sheet (--sheet)" * (kind != "column")
        choices = f"Choose from {_listing(names)}{option}"
        raise source.error(f"has {problem if name else f'several {kind}s'}. {choices}")
    return found[0]


def find_header(rows: Sequence[Row], source: Source) -> int:
    """Return the first row that fills the table's columns, unless another names the text."""
    filled = [{c for c, cell in enumerate(cells) if str(cell).strip()} for _, cells in rows]
    later = filled[len(rows) // 2 :]
    usual = {c for c in set().union(*later) if sum(c in row for row in later) > len(later) / 2}
    needed = usual - {0} or usual  # a data frame's index has no name
    first = next((r for r, row in enumerate(filled[:TOP]) if row >= needed), 0)
    # Whether a blank line follows each row.
    apart = [b[0] > a[0] + 1 + "".join(map(str, a[1])).count("\n") for a, b in pairwise(rows)]
    for r, (number, cells) in enumerate(rows[:TOP]):
        for c in (c for c, cell in enumerate(cells) if names_text(cell, source.wanted)):
            is_sure = name_key(str(cells[c])) == "text" or (r > first and apart[r - 1])
            heads_text = source.wanted or is_sure or _mean_words(rows[r + 1 :], c) >= _PROSE
            if r == first or (r < first and heads_text):
                return r
            # A document may read "comment" too, but it has its like above it or beside it.
            signs = (_mean_words(rows[first + 1 : r], c) < _PROSE, _has_names(cells, 4))
            if heads_text and (any if source.wanted else all)(signs):
                is_titled = is_sure or not _has_names(rows[first][1], 1)
                if source.wanted or (is_titled and r <= first + 2):
                    return r
                raise source.error(TWO_HEADERS, number)
    if apart[first : first + 2] == [True, False] and _has_names(rows[first + 1][1], 1):
        raise source.error(TWO_HEADERS, rows[first + 1][0])
    return first


def guess_text_column(columns: Sequence[str], sample: Sequence[Row], source: Source) -> int:
    words = [_mean_words(sample, c) for c in range(len(columns))]
    prose = {c for c, count in enumerate(words) if count >= max(_PROSE, max(words) / 3)}
    named = {c for c, name in enumerate(columns) if names_text(name)}
    if plausible := {*called(columns, "text")}:
        plausible |= named & prose
    plausible = plausible or prose | {c for c in named if words[c] >= _PROSE} or named
    choices = sorted(plausible or range(len(columns)))
    for name in (_WORD.findall(columns[c][:2000]) for c in choices if plausible or not choices[1:]):
        is_prose = len(name) + any(map(str.isdigit, columns)) >= _PROSE
        is_name = len(name) <= 4 and any(map(names_text, name))
        if is_prose and not is_name and source.file_format in ("csv", "tsv", "xlsx"):
            problem = f"seems to have no header: its first row is {_listing(columns)}"
            raise source.error(f"{problem}. If so, pass header=False (--no-header); else {_NAME}")
    if len(choices) > 1:
        subject, verb = ("Several columns", "could hold") if plausible else ("No column", "has")
        names = f"{_listing([columns[c] for c in choices])} with text_column (--text-column)"
        raise ValueError(f"{subject} of {source.path} {verb} the text. Choose from {names}.")
    return choices[0]


def _listing(names: Sequence[str]) -> str:
    shown = [repr(name if len(name) <= 40 else name[:37] + "...") for name in names[:12]]
    return ", ".join(shown) + (f" and {len(names) - 12} more" if len(names) > 12 else "")


def _mean_words(rows: Sequence[Row], c: int) -> float:
    cells = [row[c] for _, row in rows if c < len(row) and row[c] not in (None, "")]
    return fmean([len(_WORD.findall(x[:2000])) if isinstance(x, str) else 0 for x in cells] or [0])


def _has_names(cells: Sequence[Any], most_words: int) -> bool:
    return not any(re.search(r"\d", c) or len(c.split()) > most_words for c in map(str, cells))
