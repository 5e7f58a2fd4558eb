"""Find a table's header, which may lie below a title and have several rows, and read its names."""

import re
from collections import Counter
from collections.abc import Sequence

from sktopics._readers.cells import PROSE_WORDS, as_text, mean_words
from sktopics._readers.first_row import NAME_THE_TEXT_COLUMN
from sktopics._readers.names import SURVEY_CODE, has_text_name, is_text_name, name_key
from sktopics._readers.source import Row, Source
from sktopics._readers.survey_headers import (
    has_description_row,
    is_answer_type_row,
    is_import_id_row,
)

# A header is looked for in this many rows. Titles and notes above it are shorter than that.
HEADER_SEARCH_ROWS = 30
HEADER_OR_DOCUMENT = (
    f"could be the header below a title, or a document. To settle it, {NAME_THE_TEXT_COLUMN}"
)

# A row whose cells have more words than this holds documents, and not names.
_MAX_NAME_WORDS = 4
# The most rows of a title that are as wide as the table. More such rows are likely to be data.
_MAX_FULL_TITLE_ROWS = 2


def find_header(rows: Sequence[Row], source: Source) -> range:
    """Return the positions of the header's rows among a table's first filled `rows`.

    Qualtrics and SurveyMonkey mark their headers. Otherwise the header starts at the first row that
    is as full as the table, unless another row names the text's column. It has a second row if
    that describes the columns.
    """
    marked = _find_marked_header(rows)
    if marked:
        return marked
    start = _first_full_row(rows)
    if _may_be_title(rows, start) or not has_description_row(rows[start:]):
        start = _find_row_of_names(rows, start, source)
        if not has_description_row(rows[start:]):
            return range(start, start + 1)
    return range(start, start + 2)


def column_names(header: Sequence[Row], source: Source) -> list[str]:
    """Return the columns' names, and put what further header rows call them in `source.questions`.

    A column without any name gets its number, from 1.
    """
    rows = [row for row in header if not is_import_id_row(row)] or header[:1]
    names = []
    heading = ""
    for place in range(len(header[0].cells)):
        top, *below = [as_text(row.cells[place]) if place < len(row.cells) else "" for row in rows]
        questions = [text for text in below if text]
        if questions:
            source.questions[place] = questions
        if top:
            heading = top
            names.append(top)
        elif not questions:
            names.append(str(place + 1))
        elif heading:  # A question with several columns stands above the first of them only.
            names.append(f"{heading} - {questions[0]}")
        else:
            names.append(questions[0])
    return names


def _find_marked_header(rows: Sequence[Row]) -> range | None:
    """Return the positions of a header that ends in a row which only a survey tool writes."""
    for last in range(1, min(HEADER_SEARCH_ROWS, len(rows))):
        if is_import_id_row(rows[last]):
            has_three_rows = last >= 2 and len(rows[last - 2].cells) == len(rows[last].cells)
            first = last - 2 if has_three_rows else last - 1
            return range(first, last + 1)
        if is_answer_type_row(rows[last], above=rows[last - 1]):
            return range(last - 1, last + 1)
    return None


def _first_full_row(rows: Sequence[Row]) -> int:
    """Return the position of the first row that fills the columns which most later rows fill."""
    later_half = rows[len(rows) // 2 :]
    n_filled = Counter(place for row in later_half for place in _filled_columns(row))
    usual = {place for place, count in n_filled.items() if count > len(later_half) / 2}
    if len(usual) > 1:
        usual.discard(0)  # A data frame's index has no name.
    for position, row in enumerate(rows[:HEADER_SEARCH_ROWS]):
        if _filled_columns(row) >= usual:
            return position
    return 0


def _filled_columns(row: Row) -> set[int]:
    return {place for place, cell in enumerate(row.cells) if str(cell).strip()}


def _may_be_title(rows: Sequence[Row], position: int) -> bool:
    """Return whether the row holds no survey codes, and the next one names the text's column."""
    if position + 1 >= len(rows) or not has_text_name(rows[position + 1].cells):
        return False
    return not any(SURVEY_CODE.fullmatch(as_text(cell)) for cell in rows[position].cells)


def _find_row_of_names(rows: Sequence[Row], first_full: int, source: Source) -> int:
    """Return the position of the row that names the text's column, or else `first_full`."""
    for position, row in enumerate(rows[:HEADER_SEARCH_ROWS]):
        for place, cell in enumerate(row.cells):
            if not is_text_name(cell, source.text_columns):
                continue
            if _is_header_cell(rows, position, place, first_full, source):
                return position

    # A row that a blank line sets apart from single words may be a title above the header.
    second = first_full + 1
    is_set_apart = (
        second + 1 < len(rows)
        and _follows_blank_line(rows, second)
        and not _follows_blank_line(rows, second + 1)
    )
    if is_set_apart and _could_be_names(rows[second], max_words=1):
        raise source.error(HEADER_OR_DOCUMENT, rows[second].number)
    return first_full


def _is_header_cell(
    rows: Sequence[Row], position: int, place: int, first_full: int, source: Source
) -> bool:
    """Return whether a cell that reads like the text column's name, such as "comment", is that.

    The cell is in the row at `position` and the column at `place`. Below the first full row, it
    could also be a document of one word. If both are plausible, this raises an error.
    """
    if position == first_full:
        return True
    row = rows[position]
    is_below = position > first_full
    is_called_text = name_key(str(row.cells[place])) == "text"
    is_clear = is_called_text or (is_below and _follows_blank_line(rows, position))
    is_given = bool(source.text_columns)
    if not (is_given or is_clear or mean_words(rows[position + 1 :], place) >= PROSE_WORDS):
        return False
    if not is_below:
        return True

    # A document would have other documents above it, and values or prose beside it.
    has_no_prose_above = mean_words(rows[first_full + 1 : position], place) < PROSE_WORDS
    is_among_names = _could_be_names(row, _MAX_NAME_WORDS)
    if is_given:
        return has_no_prose_above or is_among_names
    if not (has_no_prose_above and is_among_names):
        return False
    is_below_title = is_clear or not _could_be_names(rows[first_full], max_words=1)
    if is_below_title and position - first_full <= _MAX_FULL_TITLE_ROWS:
        return True
    raise source.error(HEADER_OR_DOCUMENT, row.number)


def _follows_blank_line(rows: Sequence[Row], position: int) -> bool:
    """Return whether the file has a blank line between this row and the one before it."""
    previous = rows[position - 1]
    n_line_breaks = sum(str(cell).count("\n") for cell in previous.cells)
    return rows[position].number > previous.number + n_line_breaks + 1


def _could_be_names(row: Row, max_words: int) -> bool:
    """Return whether no cell of the row has a digit, or more than `max_words` words."""
    texts = [str(cell) for cell in row.cells]
    return not any(re.search(r"\d", text) or len(text.split()) > max_words for text in texts)
