"""Compare a cell with those below it, to judge whether it is their name or one of them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from sktopics._readers.cells import (
    CELL_SAMPLE,
    MISSING,
    PROSE_WORDS,
    as_text,
    count_words,
    is_question,
    is_value,
)
from sktopics._readers.names import SURVEY_CODE
from sktopics._readers.source import Row

# The share of a column's cells that settles what it holds. People type a few odd ones.
_MAJORITY_SHARE = 0.8

_THREE_LETTERS = re.compile(r"[^\W\d]{3}")


@dataclass(frozen=True)
class ColumnSample:
    """The `top` cell of a column, which may be its name, and the filled `cells` below it."""

    top: str
    cells: list[str]

    def share(self, test: Callable[[str], object]) -> float:
        """Return the share of the cells below the top that pass the test, or 0 without any."""
        if not self.cells:
            return 0.0
        return fmean([bool(test(cell)) for cell in self.cells])

    def mean_words(self) -> float:
        """Return the mean number of words in the cells below the top, or 0 without any."""
        if not self.cells:
            return 0.0
        return fmean([count_words(cell) for cell in self.cells])

    def holds_values(self) -> bool:
        """Return whether most cells are numbers, dates or ids."""
        return self.share(is_value) >= _MAJORITY_SHARE

    def holds_categories(self) -> bool:
        """Return whether the cells are short, most of them repeat, and none is a question."""
        counts = Counter(self.cells)
        if self.share(lambda cell: counts[cell] > 1) < _MAJORITY_SHARE:
            return False
        return self.mean_words() < PROSE_WORDS and not any(map(is_question, self.cells))

    def top_recurs(self) -> bool:
        """Return whether a cell below is the same as the top one."""
        return self.top in self.cells

    def top_is_like_cells(self) -> bool:
        """Return whether the top cell recurs below, or is a number, date or id above others."""
        if self.top_recurs():
            return True
        if self.has_words_above_values() or SURVEY_CODE.fullmatch(self.top):
            return False
        return is_value(self.top) and self.holds_values()

    def has_words_above_values(self) -> bool:
        """Return whether the top cell is a word, or "#", above numbers, dates or ids."""
        is_word = _has_letter(self.top) or self.top == "#"
        if not is_word or self.top.casefold() in MISSING or self.top_recurs():
            return False
        if not is_value(self.top):
            return self.holds_values()
        # "Q1" or "score2024" is a name above plain numbers, and an id above other ids.
        could_be_name = SURVEY_CODE.fullmatch(self.top) or _THREE_LETTERS.search(self.top)
        return bool(could_be_name and self.cells) and not any(map(_has_letter, self.cells))

    def has_question_above_short_answers(self) -> bool:
        """Return whether a question stands above values or categories, as no free answer would."""
        return is_question(self.top) and (self.holds_categories() or self.holds_values())


def sample_columns(top: Row, rows: Sequence[Row]) -> list[ColumnSample]:
    """Pair each cell of the row `top` with its column in `rows`, less any repeats of that row."""
    others = [row.cells for row in rows if row.cells != top.cells]
    columns = []
    for place, top_cell in enumerate(top.cells):
        texts = [as_text(cells[place])[:CELL_SAMPLE] for cells in others if place < len(cells)]
        filled = [text for text in texts if text.casefold() not in MISSING]
        columns.append(ColumnSample(as_text(top_cell)[:CELL_SAMPLE], filled))
    return columns


def _has_letter(text: str) -> bool:
    return any(character.isalpha() for character in text)
