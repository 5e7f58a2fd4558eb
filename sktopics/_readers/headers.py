"""Find a table's header: below any title, of one row or several, or not there at all."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from sktopics._readers.cells import (
    PROSE_WORDS,
    as_text,
    count_words,
    is_question,
    mean_words,
)
from sktopics._readers.columns import name_key, names_text
from sktopics._readers.first_row import NAME_IT, SURVEY_CODE, Column, columns_below
from sktopics._readers.source import Row, Source

TOP = 30  # the rows among which a header lies
TWO_HEADERS = f"could be the header below a title, or a document. To settle it, {NAME_IT}"

_LEAST_CELLS = 3  # Fewer do not show what a column holds.
_QUALTRICS_IDS = re.compile(r"""\{\s*["']ImportId["']\s*:""")  # starts each cell of its third row


def find_header(rows: Sequence[Row], source: Source) -> range:
    """Return the positions of the header's rows. Survey tools write two or three."""
    for r in range(1, min(TOP, len(rows))):
        if _is_import_ids(rows[r]):
            has_questions = r > 1 and len(rows[r - 2][1]) == len(rows[r][1])
            return range(r - 2 if has_questions else r - 1, r + 1)
        if _is_answer_types(rows[r], rows[r - 1]):
            return range(r - 1, r + 1)
    first = _first_full_row(rows)
    # Two rows may also be a title and the header. That header then names the text's column.
    below = rows[first + 1][1] if first + 1 < len(rows) else []
    is_title = any(map(names_text, below)) and not _has_codes(rows[first][1])
    if is_title or not _describes_columns(rows[first:]):
        first = _row_of_names(rows, first, source)
    return range(first, first + (2 if _describes_columns(rows[first:]) else 1))


def column_names(header: Sequence[Row], source: Source) -> list[str]:
    """Return the columns' names, and note in `source` what other header rows call them."""
    rows = [row[1] for row in header if not _is_import_ids(row)] or [header[0][1]]
    names = []
    heading = ""  # A question with several columns stands above the first of them only.
    for c in range(len(header[0][1])):
        top, *below = (as_text(cells[c]) if c < len(cells) else "" for cells in rows)
        heading = top or heading
        others = [cell for cell in below if cell]
        if others and heading and not top:
            top = f"{heading} - {others[0]}"
        names.append(top or next(iter(others), str(c + 1)))
        if others:
            source.questions[c] = others
    return names


def _is_import_ids(row: Row) -> bool:
    cells = [cell for cell in map(as_text, row[1]) if cell]
    n_ids = sum(bool(_QUALTRICS_IDS.match(cell)) for cell in cells)
    return n_ids > 0 and n_ids >= len(cells) / 2  # A user may have added columns.


def _is_answer_types(row: Row, above: Row) -> bool:
    """Return whether this is SurveyMonkey's second row, which is empty below the respondent."""
    keys = [name_key(as_text(cell)[:100]) for cell in row[1]]
    first_name = name_key(as_text(above[1][0])[:100])
    is_below_id = first_name in ("respondent id", "respondentid") and not keys[0]
    return "open ended response" in keys or (is_below_id and not any(keys[:4]) and any(keys))


def _describes_columns(rows: Sequence[Row]) -> bool:
    """Return whether the second row holds questions, labels or units, and no answers."""
    if len(rows) < 3:
        return False
    names = [as_text(cell) for cell in rows[0][1]]
    columns = columns_below(rows[1], rows[2:])
    if [column.top for column in columns] == names:
        return False
    signs = [_signs_of_label(name, column) for name, column in zip(names, columns, strict=False)]
    if len(names) == 1:
        return bool(SURVEY_CODE.fullmatch(names[0])) and signs[0] > 0
    return sum(signs) >= 2  # One odd cell, such as "unknown" among ages, makes no header.


def _signs_of_label(name: str, column: Column) -> int:
    """Count the signs that the cell on top describes its column. Subtract any against that."""
    if column.top_is_like_cells:
        return -2
    is_respelled = bool(name) and _letters(name) == _letters(column.top)
    is_asked = is_question(column.top) and bool(SURVEY_CODE.fullmatch(name))
    n_signs = sum([is_respelled, is_asked])
    if len(column.cells) < _LEAST_CELLS:
        return n_signs
    if column.has_question_above_short_answers:
        return n_signs + 2
    if column.has_words_above_values:
        return n_signs + (2 if column.top_ends_in_usual_name else 1)
    is_prose = count_words(column.top) >= PROSE_WORDS and not is_question(column.top)
    is_category = count_words(column.top) == 1 and column.holds_categories
    is_like_answers = is_category or (is_prose and column.mean_words >= PROSE_WORDS)
    return -1 if is_like_answers and not n_signs else n_signs


def _letters(name: str) -> str:
    return name_key(name[:1000]).replace(" ", "")


def _first_full_row(rows: Sequence[Row]) -> int:
    """Return the first row that fills the columns which most later rows fill."""
    filled = [{c for c, cell in enumerate(cells) if str(cell).strip()} for _, cells in rows]
    later = filled[len(rows) // 2 :]
    usual = {c for c in set().union(*later) if sum(c in row for row in later) > len(later) / 2}
    needed = usual - {0} or usual  # a data frame's index has no name
    return next((r for r, row in enumerate(filled[:TOP]) if row >= needed), 0)


def _row_of_names(rows: Sequence[Row], first: int, source: Source) -> int:
    """Return `first`, the first full row, unless another row names the text's column."""
    # Whether a blank line follows each row.
    apart = [b[0] > a[0] + 1 + "".join(map(str, a[1])).count("\n") for a, b in pairwise(rows)]
    for r, (number, cells) in enumerate(rows[:TOP]):
        for c in (c for c, cell in enumerate(cells) if names_text(cell, source.wanted)):
            is_sure = name_key(str(cells[c])) == "text" or (r > first and apart[r - 1])
            heads_text = source.wanted or is_sure or mean_words(rows[r + 1 :], c) >= PROSE_WORDS
            if r == first or (r < first and heads_text):
                return r
            # A document may read "comment" too, but it has its like above it or beside it.
            signs = (mean_words(rows[first + 1 : r], c) < PROSE_WORDS, _has_names(cells, 4))
            if heads_text and (any if source.wanted else all)(signs):
                is_titled = is_sure or not _has_names(rows[first][1], 1)
                if source.wanted or (is_titled and r <= first + 2):
                    return r
                raise source.error(TWO_HEADERS, number)
    if apart[first : first + 2] == [True, False] and _has_names(rows[first + 1][1], 1):
        raise source.error(TWO_HEADERS, rows[first + 1][0])
    return first


def _has_codes(cells: Sequence[Any]) -> bool:
    return any(SURVEY_CODE.fullmatch(as_text(cell)) for cell in cells)


def _has_names(cells: Sequence[Any], most_words: int) -> bool:
    return not any(re.search(r"\d", c) or len(c.split()) > most_words for c in map(str, cells))
