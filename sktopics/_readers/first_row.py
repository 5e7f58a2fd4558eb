"""Tell a row of names from a row of data, by comparing each cell with those below it."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from sktopics._readers.cells import (
    MISSING,
    PROSE_WORDS,
    as_text,
    count_words,
    is_question,
    is_value,
)
from sktopics._readers.columns import listing, mentions_text, name_words, names_text
from sktopics._readers.source import Row, Source

NAME_IT = "name the text's column, as the true header has it, with text_column (--text-column)"
SURVEY_CODE = re.compile(r"(?i)(q|qid|v|x|var|col|column|field|item|question)[ _]?\d+([._]\w+)*")

_MOST = 0.8  # the share of a column's cells that settles what it holds
_FEW = 0.1  # the share below which a kind of cell is an exception in its column
_LONGEST_NAME = 4  # words, for a name that is known only by one of them
_CELL_SAMPLE = 2000  # the characters of a cell that are compared

_USUAL_NAMES = re.compile(
    r"(id|key|number|index|date|time|timestamp|created|year|month|name|user|author|customer"
    r"|respondent|label|class|category|group|type|kind|tag|topic|sentiment|rating|score|star"
    r"|title|subject|summary|status|priority|source|channel|site|location|region|country|city"
    r"|department|team|store|shop|branch|product|language|gender|age)s?"
)
# Words with which verdicts start, and the names of columns do not.
_VERDICTS = re.compile(
    r"neg(ative)?|pos(itive)?|neu(tral)?|spam|ham|yes|not?|true|false|good|bad|great|poor|nice"
    r"|excellent|terrible|slow|fast|quick|late|wrong|too|very"
)
# A survey asks "you" or about "us". A customer who asks speaks of "I" and "my".
_ASKS_RESPONDENT = re.compile(
    r"(?is)(?!.*\b(i|my|me)\b)(what|which|how|why did|any|please|describe|tell)\b"
    r".*\b(your?|we|our|us)\b.*"
)


@dataclass(frozen=True)
class Column:
    """A cell that may be a column's name, and the filled cells below it."""

    top: str
    cells: list[str]

    def share(self, test: Callable[[str], object]) -> float:
        return fmean([bool(test(cell)) for cell in self.cells] or [0])

    @property
    def mean_words(self) -> float:
        return fmean([count_words(cell) for cell in self.cells] or [0])

    @property
    def top_ends_in_usual_name(self) -> bool:
        """Whether the top cell reads like "Customer name" or "Respondent number"."""
        return any(map(_USUAL_NAMES.fullmatch, name_words(self.top)[-1:]))

    @property
    def top_recurs(self) -> bool:
        return self.top in self.cells

    @property
    def top_is_like_cells(self) -> bool:
        """Whether the top cell recurs below, or is a number, date or id above others."""
        if self.has_words_above_values or SURVEY_CODE.fullmatch(self.top):
            return self.top_recurs
        return self.top_recurs or (is_value(self.top) and self.share(is_value) >= _MOST)

    @property
    def has_words_above_values(self) -> bool:
        is_word = _has_letter(self.top) or self.top == "#"
        if self.top.casefold() in MISSING or not is_word or self.top_recurs:
            return False
        if is_value(self.top):  # "Q1" is a name above plain numbers, and an id above other ids.
            is_name = SURVEY_CODE.fullmatch(self.top) or re.search(r"[^\W\d]{3}", self.top)
            return bool(is_name and self.cells) and not self.share(_has_letter)
        return self.share(is_value) >= _MOST

    @property
    def has_question_above_short_answers(self) -> bool:
        """Whether a question stands above numbers or categories, where no free answer would."""
        return is_question(self.top) and (self.holds_categories or self.share(is_value) >= _MOST)

    @property
    def holds_categories(self) -> bool:
        counts = Counter(self.cells)
        is_repeated = self.share(lambda cell: counts[cell] > 1) >= _MOST
        return is_repeated and self.mean_words < PROSE_WORDS and not self.share(is_question)


def columns_below(top: Row, rows: Sequence[Row]) -> list[Column]:
    """Pair each cell of `top` with its column in `rows`, less any repeats of that row."""
    others = [cells for _, cells in rows if cells != top[1]]
    columns = []
    for c, name in enumerate(top[1]):
        texts = (as_text(cells[c])[:_CELL_SAMPLE] for cells in others if c < len(cells))
        filled = [text for text in texts if text.casefold() not in MISSING]
        columns.append(Column(as_text(name)[:_CELL_SAMPLE], filled))
    return columns


def check_is_header(first: Row, rows: Sequence[Row], source: Source) -> None:
    """Refuse a first row that may be a document, which would be lost if it named the columns."""
    columns = columns_below(first, rows)
    if not rows or _is_surely_header(columns):
        return
    row = f"its first row is {listing([column.top for column in columns])}"
    advice = f"If so, pass header=False (--no-header); else {NAME_IT}"
    if not any(map(_is_surely_data, columns)):
        text = max(columns, key=lambda column: column.mean_words)
        if _reads_like_names(text, columns):
            return
        if _is_likely_header(text, columns):
            warnings.warn(f"{source.path} may have no header: {row}. {advice}.", stacklevel=1)
            return
    raise source.error(f"seems to have no header: {row}. {advice}")


def _is_surely_header(columns: list[Column]) -> bool:
    tops = [column.top for column in columns]
    is_numbered = tops == [str(c) for c in range(len(tops))]  # as pandas names columns
    are_questions = len(tops) > 1 and all(map(is_question, tops))
    return is_numbered or are_questions or any(map(_is_surely_name, columns))


def _is_surely_name(column: Column) -> bool:
    if names_text(column.top) and not column.holds_categories:
        return True
    if column.top_recurs:
        return False
    if not column.top:  # A data frame's index has no name.
        return column.cells[:2] == ["0", "1"]
    if SURVEY_CODE.fullmatch(column.top):
        return not column.share(SURVEY_CODE.fullmatch)
    is_usual = _USUAL_NAMES.fullmatch(" ".join(name_words(column.top))) or names_text(column.top)
    is_unlike = column.has_words_above_values or column.has_question_above_short_answers
    return bool(is_usual) or is_unlike


def _is_surely_data(column: Column) -> bool:
    is_verdict = _VERDICTS.fullmatch(column.top.casefold().removeprefix("__label__"))
    return bool(is_verdict) or column.top_is_like_cells or column.top.endswith("!")


def _reads_like_names(text: Column, columns: list[Column]) -> bool:
    """Judge by the wording alone, above all that of the cell over the longest texts."""
    n_words = count_words(text.top)
    words = name_words(text.top)
    if _starts_with_verdict(text.top):
        return False
    if n_words < PROSE_WORDS and " " not in text.top:
        return not text.top.endswith(".")
    if any(column.top_ends_in_usual_name for column in columns if column is not text):
        return True
    if is_question(text.top):
        is_alone = len(text.cells) > 1 and text.share(is_question) < _FEW
        has_categories = any(column.holds_categories for column in columns)
        return is_alone and (has_categories or bool(_ASKS_RESPONDENT.fullmatch(text.top)))
    is_title = text.top.istitle() and text.share(str.istitle) < _FEW
    # "Open answer", "Reason for score" and "Any other comments", but not "Never got a reply".
    is_about_text = mentions_text(text.top if n_words < PROSE_WORDS else " ".join(words[:1]))
    is_about_text |= any(word in ("text", "comments", "feedback") for word in words[-1:])
    return n_words <= _LONGEST_NAME and (is_title or is_about_text)


def _is_likely_header(text: Column, columns: list[Column]) -> bool:
    """A first document would seldom be the only short one, or the only one of its category."""
    if _starts_with_verdict(text.top):
        return False
    is_short = count_words(text.top) < PROSE_WORDS
    has_short_texts = text.share(lambda cell: count_words(cell) < PROSE_WORDS) >= _FEW
    has_new_category = any(column.top and column.holds_categories for column in columns)
    return has_new_category or (is_short and not has_short_texts)


def _starts_with_verdict(text: str) -> bool:
    return any(map(_VERDICTS.fullmatch, name_words(text)[:1]))


def _has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))
