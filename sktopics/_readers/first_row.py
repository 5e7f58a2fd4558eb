"""Check that a table's first row names its columns, since otherwise a document would be lost."""

import re
import warnings
from collections.abc import Sequence

from sktopics._readers.cells import PROSE_WORDS, count_words, is_question
from sktopics._readers.column_sample import ColumnSample, sample_columns
from sktopics._readers.names import (
    SURVEY_CODE,
    ends_in_metadata_name,
    is_metadata_name,
    is_text_name,
    list_names,
    mentions_text,
    name_words,
)
from sktopics._readers.source import Row, Source

NAME_THE_TEXT_COLUMN = (
    "name the text's column, as the true header has it, with text_column (--text-column)"
)

# Below this share of a column, a kind of cell is an exception there.
_RARE_SHARE = 0.1
# The most words in a name that is recognised only by its capitals or by one of its words.
_MAX_NAME_WORDS = 4

# Words with which sentiment labels and short reviews start, and the names of columns do not.
_OPINION_WORDS = re.compile(
    r"neg(ative)?|pos(itive)?|neu(tral)?|spam|ham|yes|not?|true|false|good|bad|great|poor|nice"
    r"|excellent|terrible|slow|fast|quick|late|wrong|too|very"
)
# A survey's question has "you" or "us" in it. A customer's question has "I" or "my".
_SURVEY_QUESTION = re.compile(
    r"(?is)(?!.*\b(i|my|me)\b)(what|which|how|why did|any|please|describe|tell)\b"
    r".*\b(your?|we|our|us)\b.*"
)
_FASTTEXT_PREFIX = "__label__"


def check_is_header(first: Row, rows: Sequence[Row], source: Source) -> None:
    """Refuse a `first` row that seems to be data like the `rows` below it, and warn if in doubt.

    The evidence is taken from the strongest to the weakest: a cell that can only be a name, a cell
    that can only be data, the wording of the row, and how unusual it would be as a document.
    """
    columns = sample_columns(first, rows)
    if not rows or _is_surely_header(columns):
        return
    shown = f"its first row is {list_names([column.top for column in columns])}"
    advice = f"If so, pass header=False (--no-header); else {NAME_THE_TEXT_COLUMN}"
    if not any(_is_surely_data(column) for column in columns):
        longest = max(columns, key=ColumnSample.mean_words)
        if not _starts_with_opinion(longest.top):
            if _is_worded_as_header(longest, columns):
                return
            if _is_unusual_as_data(longest, columns):
                warnings.warn(f"{source.path} may have no header: {shown}. {advice}.", stacklevel=1)
                return
    raise source.error(f"seems to have no header: {shown}. {advice}")


def _is_surely_header(columns: list[ColumnSample]) -> bool:
    """Return whether the top cells are pandas' numbers, are all questions, or hold a sure name."""
    tops = [column.top for column in columns]
    if tops == [str(place) for place in range(len(tops))]:
        return True
    if len(tops) > 1 and all(is_question(top) for top in tops):
        return True
    return any(_is_surely_name(column) for column in columns)


def _is_surely_name(column: ColumnSample) -> bool:
    """Return whether the top cell is a usual name, or of another kind than the cells below it."""
    if is_text_name(column.top) and not column.holds_categories():
        return True
    if column.top_recurs():
        return False
    if not column.top:  # A data frame's index has no name.
        return column.cells[:2] == ["0", "1"]
    if SURVEY_CODE.fullmatch(column.top):
        return not any(SURVEY_CODE.fullmatch(cell) for cell in column.cells)
    return (
        is_metadata_name(column.top)
        or is_text_name(column.top)
        or column.has_words_above_values()
        or column.has_question_above_short_answers()
    )


def _is_surely_data(column: ColumnSample) -> bool:
    """Return whether the top cell is a sentiment label, an exclamation, or like those below it."""
    label = column.top.casefold().removeprefix(_FASTTEXT_PREFIX)
    if _OPINION_WORDS.fullmatch(label):
        return True
    return column.top.endswith("!") or column.top_is_like_cells()


def _starts_with_opinion(text: str) -> bool:
    """Return whether the text starts as a short review does, as in "Too slow"."""
    words = name_words(text)
    return bool(words and _OPINION_WORDS.fullmatch(words[0]))


def _is_worded_as_header(longest: ColumnSample, columns: list[ColumnSample]) -> bool:
    """Return whether the top cells read like names. That above the `longest` texts counts most."""
    n_words = count_words(longest.top)
    if n_words < PROSE_WORDS and " " not in longest.top:
        return not longest.top.endswith(".")
    if any(ends_in_metadata_name(column.top) for column in columns if column is not longest):
        return True
    if is_question(longest.top):
        return _is_survey_question(longest, columns)
    if n_words > _MAX_NAME_WORDS:
        return False
    is_only_title = longest.top.istitle() and longest.share(str.istitle) < _RARE_SHARE
    return is_only_title or _describes_text(longest.top)


def _is_survey_question(longest: ColumnSample, columns: list[ColumnSample]) -> bool:
    """Return whether the question above the `longest` texts is one that they answer."""
    if len(longest.cells) <= 1 or longest.share(is_question) >= _RARE_SHARE:
        return False
    has_categories = any(column.holds_categories() for column in columns)
    return has_categories or bool(_SURVEY_QUESTION.fullmatch(longest.top))


def _describes_text(phrase: str) -> bool:
    """Return whether a short phrase is a name for text.

    "Open answer", "Reason for score" and "Any other comments" are. "Never got a reply" is not, so
    in a phrase as long as prose only the first word and a few last words count.
    """
    words = name_words(phrase)
    if not words:
        return False
    if words[-1] in ("text", "comments", "feedback"):
        return True
    return mentions_text(phrase if count_words(phrase) < PROSE_WORDS else words[0])


def _is_unusual_as_data(longest: ColumnSample, columns: list[ColumnSample]) -> bool:
    """Return whether the top row, as data, would alone have its category or its short text."""
    if any(column.top and column.holds_categories() for column in columns):
        return True
    return _is_short(longest.top) and longest.share(_is_short) < _RARE_SHARE


def _is_short(text: str) -> bool:
    return count_words(text) < PROSE_WORDS
