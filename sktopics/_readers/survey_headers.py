"""Recognise the second and third header rows that survey tools write."""

import re
from collections.abc import Sequence

from sktopics._readers.cells import PROSE_WORDS, as_text, count_words, is_question
from sktopics._readers.column_sample import ColumnSample, sample_columns
from sktopics._readers.names import NAME_SAMPLE, SURVEY_CODE, ends_in_metadata_name, name_key
from sktopics._readers.source import Row

# Each cell of Qualtrics' third row starts so.
_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']\s*:""")
# SurveyMonkey starts with at least this many columns on the respondent, which have no answer type.
_N_RESPONDENT_COLUMNS = 4
# Fewer cells than this do not show what a column holds.
_MIN_CELLS = 3

# What a column adds to the evidence that its top cell describes it, or takes away.
_WEAK_SIGN = 1
_STRONG_SIGN = 2
# One weak sign, such as "unknown" among ages, makes no header.
_MIN_EVIDENCE = 2


def is_import_id_row(row: Row) -> bool:
    """Return whether this is Qualtrics' third row. A user may have added columns to it."""
    texts = [as_text(cell) for cell in row.cells]
    filled = [text for text in texts if text]
    ids = [text for text in filled if _IMPORT_ID.match(text)]
    return bool(ids) and len(ids) >= len(filled) / 2


def is_answer_type_row(row: Row, above: Row) -> bool:
    """Return whether this is SurveyMonkey's second row, which gives each question's answer type."""
    keys = [_cell_key(cell) for cell in row.cells]
    if "open ended response" in keys:
        return True
    is_below_id = _cell_key(above.cells[0]) in ("respondent id", "respondentid")
    return is_below_id and any(keys) and not any(keys[:_N_RESPONDENT_COLUMNS])


def has_description_row(rows: Sequence[Row]) -> bool:
    """Return whether the second of these rows holds questions, labels or units, and no answers.

    The first row holds the columns' names. Each column gives evidence for or against, by how its
    second cell compares with its name and with the cells below.
    """
    answers = rows[2:]
    if not answers:
        return False
    names = [as_text(cell) for cell in rows[0].cells]
    columns = sample_columns(rows[1], answers)
    if [column.top for column in columns] == names:  # The header is only repeated.
        return False
    evidence = sum(
        _evidence_of_description(name, column) for name, column in zip(names, columns, strict=False)
    )
    if len(names) == 1:
        return bool(SURVEY_CODE.fullmatch(names[0])) and evidence > 0
    return evidence >= _MIN_EVIDENCE


def _evidence_of_description(name: str, column: ColumnSample) -> int:
    """Return how strongly the top cell seems to describe the column. Below 0, it seems data."""
    if column.top_is_like_cells():
        return -_STRONG_SIGN

    evidence = 0
    if name and _without_spacing(name) == _without_spacing(column.top):  # "EndDate", "End Date"
        evidence += _WEAK_SIGN
    if SURVEY_CODE.fullmatch(name) and is_question(column.top):
        evidence += _WEAK_SIGN
    if len(column.cells) < _MIN_CELLS:
        return evidence

    if column.has_question_above_short_answers():
        return evidence + _STRONG_SIGN
    if column.has_words_above_values():
        return evidence + (_STRONG_SIGN if ends_in_metadata_name(column.top) else _WEAK_SIGN)
    if evidence == 0 and _top_reads_like_answer(column):
        return -_WEAK_SIGN
    return evidence


def _top_reads_like_answer(column: ColumnSample) -> bool:
    """Return whether the top cell is one word above categories, or a statement above prose."""
    n_words = count_words(column.top)
    if n_words == 1:
        return column.holds_categories()
    is_statement = n_words >= PROSE_WORDS and not is_question(column.top)
    return is_statement and column.mean_words() >= PROSE_WORDS


def _cell_key(cell: object) -> str:
    return name_key(as_text(cell)[:NAME_SAMPLE])


def _without_spacing(name: str) -> str:
    return name_key(name[:NAME_SAMPLE]).replace(" ", "")
