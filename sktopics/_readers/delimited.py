"""Read CSV and TSV files, and find their separator and whether they use quotes.

`csv.Sniffer` is no help here: prose is full of commas and quotes, and titles and tables of a single
column mislead it.
"""

import csv
import importlib.util
import re
from collections.abc import Generator, Iterable, Iterator
from functools import cache
from itertools import islice
from statistics import mode
from typing import Any, NamedTuple

from sktopics._readers.body import names_and_body
from sktopics._readers.headers import HEADER_OR_DOCUMENT, HEADER_SEARCH_ROWS
from sktopics._readers.names import has_text_name, is_text_name
from sktopics._readers.source import MAX_CHARACTERS, SAMPLE_ROWS, TOO_LARGE, Row, Source

_SEPARATORS = ",;\t|"
# Stands for a table of one column. Decoded text never holds a surrogate, so this splits nothing.
_NO_SEPARATOR = "\ud800"
# The rows on which each separator is tried.
_TRIAL_ROWS = 100
# A separator that gives no more than this share of the rows one width is just punctuation.
_MIN_EVENNESS = 0.55
# In fewer rows than this, one column of texts may hold one separator in each by chance.
_MIN_CONVINCING_ROWS = 10

# A first line such as "sep=;", by which Excel is told the separator.
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*')
# A field whose later lines each have a tab after some text, as rows do.
_FIELD_OF_ROWS = re.compile(r".*(\n[^\t\n]+\t.*)+")
_IF_QUOTES_ARE_TEXT = "If its quotes are just text, pass quoted=False (--no-quoted)"


class _Score(NamedTuple):
    """How well a separator splits a file. Scores are compared field by field, and the largest wins.

    Attributes
    ----------
    finds_text_name : bool
        Whether a cell near the top names the text's column.
    evenness : float
        The share of the rows that have the commonest width, to one decimal place.
    is_tab : bool
        Whether the separator is a tab, which prose seldom holds.
    width : int
        The commonest number of cells in a row that has several.
    doubtful_line : int
        The number of a line that could be either the header or a document, or else 0.
    """

    finds_text_name: bool
    evenness: float
    is_tab: bool = False
    width: int = 1
    doubtful_line: int = 0


def read_delimited(source: Source) -> Generator[Row]:
    """Return a generator of a CSV or TSV file's column names, and then its rows."""
    head = list(islice(source.lines(), SAMPLE_ROWS))
    declared = _SEPARATOR_LINE.fullmatch(head[0]) if head else None
    separator = declared[1] if declared else _find_separator(head, source)
    if separator == "\t" and source.quoted is None:
        source.quoted = _uses_quotes(source)
    rows = _parse_rows(source.lines(), separator, source)
    if declared:
        next(rows)
    return names_and_body(rows, source)


@cache
def _private_csv_module() -> Any:
    """Return a copy of the standard library's CSV parser that allows long fields.

    The limit on a field's size is global to the module, so raising it in `csv` itself would change
    it for the whole program.
    """
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_CHARACTERS)
    return module


def _parse_rows(
    lines: Iterable[str], separator: str, source: Source, strict: bool = True
) -> Generator[Row]:
    """Yield each record with the number of its first line. `strict` refuses stray quotes.

    A line of spaces gives no cells, so that it differs from a quoted empty cell.
    """
    last_line = ""

    def remember_lines() -> Iterator[str]:
        nonlocal last_line
        for line in lines:
            last_line = line
            yield line

    parser = _private_csv_module()
    reader = parser.reader(
        remember_lines(),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if source.quoted is False else csv.QUOTE_MINIMAL,
        skipinitialspace=separator != " ",
        strict=strict,
    )
    number = 1
    try:
        for cells in reader:
            yield Row(number, cells if last_line.strip() else [])
            number = reader.line_num + 1
    except parser.Error as error:
        if "field limit" in str(error):
            raise source.error(TOO_LARGE, number, "The record") from None
        problem = "has a quote that is stray or never closed. Is the file complete?"
        raise source.error(f"{problem} {_IF_QUOTES_ARE_TEXT}", number, "The record") from None


def _find_separator(head: list[str], source: Source) -> str:
    """Return the separator with the best `_Score` on a file's first lines."""
    scores = {_NO_SEPARATOR: _Score(finds_text_name=False, evenness=_MIN_EVENNESS)}
    for separator in _SEPARATORS:
        score = _score_separator(separator, head, source)
        if score is not None:
            scores[separator] = score
    best = max(scores, key=lambda separator: scores[separator])
    if scores[best].doubtful_line:
        raise source.error(HEADER_OR_DOCUMENT, scores[best].doubtful_line)
    return best


def _score_separator(separator: str, head: list[str], source: Source) -> _Score | None:
    """Return how well the separator splits these lines, or None if it clearly does not."""
    parsed = islice(_parse_rows(head, separator, source, strict=False), _TRIAL_ROWS)
    rows = [row for row in parsed if "".join(row.cells).strip()]
    split = [row for row in rows if len(row.cells) > 1]
    if not split:
        return None
    # `mode` settles a tie by the first value, and later rows are less likely to be titles.
    width = mode(len(row.cells) for row in reversed(split))
    even = [row for row in split if len(row.cells) == width]
    top = split[:HEADER_SEARCH_ROWS]
    named = [row for row in top if has_text_name(row.cells, source.text_columns)]
    header = named[0] if named else even[0]

    is_doubtful = False
    if len(rows[0].cells) == 1:  # The first line is a title, or the header of a single column.
        line = head[header.number - 1]
        is_punctuation = line.count(separator) == line.count(f"{separator} ")
        if not named and (is_punctuation or is_text_name(rows[0].cells[0], source.text_columns)):
            return None
        may_be_chance = not named and width == 2 and len(rows) < _MIN_CONVINCING_ROWS
        is_numbered = all(re.search(r"\d", row.cells[0]) for row in even[1:])
        is_settled = is_numbered or bool(source.text_columns)
        is_doubtful = (is_punctuation or may_be_chance) and not is_settled

    return _Score(
        finds_text_name=bool(named),
        evenness=round(len(even) / len(rows), 1),
        is_tab=separator == "\t",
        width=width,
        doubtful_line=header.number if is_doubtful else 0,
    )


def _uses_quotes(source: Source) -> bool:
    """Return whether a tab-separated file follows CSV's quoting. In many, quotes are just text.

    They are text if the file does not parse otherwise, or if a quoted field would take in the
    numbered rows below it. If the rows that it would take in have no numbers, this raises an error.
    """
    try:
        rows = _parse_rows(source.lines(), "\t", source)
        suspects = [row for row in rows if any(map(_FIELD_OF_ROWS.fullmatch, row.cells))]
    except ValueError:
        return False  # Any fault but a stray quote comes up again when the rows are read.
    if not suspects:
        return True
    first = suspects[0]
    if first.cells[0].isdigit() and re.search(r"\n\d+\t", "".join(first.cells)):
        return False
    advice = f"{_IF_QUOTES_ARE_TEXT}; if they enclose fields, quoted=True (--quoted)"
    raise source.error(f"starts a quoted field that looks like more rows. {advice}", first.number)
