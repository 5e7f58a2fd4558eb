"""Read CSV, TSV and workbooks, and give every row below the header."""

import csv
import importlib.util
import re
import warnings
import zipfile
import zlib
from collections.abc import Generator, Iterable, Sequence
from functools import cache
from itertools import chain, islice, pairwise
from statistics import mode
from typing import Any

import pandas as pd

from sktopics._base.files import open_bytes
from sktopics._base.optional import require
from sktopics._readers.columns import choose, names_text
from sktopics._readers.first_row import check_is_header
from sktopics._readers.headers import TOP, TWO_HEADERS, column_names, find_header
from sktopics._readers.source import MAX_CHARACTERS, SAMPLE_ROWS, TOO_LARGE, Row, Source

_HEADER_SAMPLE = 100  # the rows that show which columns a header must fill
_END: Row = (0, [])  # follows the last row
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|average):?")
_ONE_COLUMN = "\ud800"  # Decoded text never holds a surrogate, so this splits nothing.
_PLAIN = "If its quotes are just text, pass quoted=False (--no-quoted)"


def delimited_rows(source: Source) -> Generator[Row]:
    head = list(islice(source.lines(), SAMPLE_ROWS))
    hint = re.fullmatch(r'"?sep=(.)"?\s*', "".join(head[:1]))
    separator = hint[1] if hint else _find_separator(head, source)
    if separator == "\t" and source.quoted is None:
        source.quoted = _has_quoting(source)
    rows = _parse(source.lines(), separator, source)
    return _below_header(islice(rows, bool(hint), None), source)


def workbook_rows(source: Source) -> Generator[Row]:
    require("openpyxl", "xlsx", "Reading xlsx")
    cells = {"header": None, "dtype": object, "na_filter": False}
    try:
        with open_bytes(source.path) as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles, which are not read
            book = pd.ExcelFile(file, engine="openpyxl")
            shown = [page.title for page in book.book.worksheets if page.sheet_state == "visible"]
            tops = {t: pd.read_excel(book, t, nrows=TOP, **cells).to_numpy() for t in shown}
            named = [t for t in shown if any(names_text(c, source.wanted) for c in tops[t].flat)]
            tables = named or [title for title in shown if len(tops[title]) > 1] or shown[:1]
            tables = book.sheet_names if source.sheet else tables
            page = pd.read_excel(
                book, tables[choose(tables, source.sheet, source, "sheet")], **cells
            )
    except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError) as error:
        raise source.error("is not a complete xlsx file, or is locked. Save it again") from error
    return _below_header(enumerate(page.to_numpy(na_value="").tolist(), 1), source)


def _below_header(records: Iterable[Row], source: Source) -> Generator[Row]:
    """Trailing empty cells may be missing, but no row may be broken."""
    rows = _filled(records, source)
    if not (sample := list(islice(rows, SAMPLE_ROWS))):
        raise source.error("is empty")
    top = find_header(sample[:_HEADER_SAMPLE], source) if source.header else range(0)
    header = sample[top.start : top.stop]
    if len(header) == 1 and not source.wanted:
        check_is_header(header[0], sample[top.stop :], source)
    source.skipped.update(["above the header"] * top.start)
    source.skipped.update(["continuing the header"] * (len(header) - 1))
    names = column_names(header or [(0, [""] * len(sample[0][1]))], source)
    yield 0, names
    header_cells = [cells for _, cells in header]
    width = previous = len(names)
    for row, following in pairwise(chain(sample[top.stop :], rows, [_END])):
        number, cells = row
        is_second_half = len(cells) < width and len(cells) in (1, width + 1 - previous)
        if width > 1 and cells in header_cells:
            source.skipped["repeating the header"] += 1
        elif width > 1 and len(cells) == 1 and cells[0].startswith("#"):
            source.skipped["starting with #"] += 1
        elif following is _END and _is_totals(cells):
            source.skipped["of totals"] += 1
        elif is_second_half or "".join(cells[width:]).strip():
            advice = "Put quotes around any text that holds the separator or a line break"
            raise source.error(f"has {len(cells)} field(s), not {width}. {advice}", number)
        else:
            previous = len(cells)
            yield number, cells


def _is_totals(cells: Sequence[Any]) -> bool:
    """Return whether a row holds a word such as "Total", and then only numbers."""
    label, *figures = [text for cell in cells if (text := str(cell).strip())] or [""]
    has_words = any(map(str.isalpha, "".join(figures)))
    return bool(_TOTAL.fullmatch(label) and figures) and not has_words


def _filled(records: Iterable[Row], source: Source) -> Generator[Row]:
    width = 0
    for number, cells in records:  # In a single column, an empty cell is an empty document.
        if any(str(cell).strip() for cell in cells) or width == len(cells) == 1:
            width = max(width, len(cells))
            yield number, cells
        else:
            source.skipped["empty"] += 1


@cache
def _csv() -> Any:
    """Return a private copy of the csv parser, since its field limit is global to a copy."""
    spec: Any = importlib.util.find_spec("_csv")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    module.field_size_limit(MAX_CHARACTERS)
    return module


def _parse(lines: Iterable[str], sep: str, source: Source, strict: bool = True) -> Generator[Row]:
    quoting = csv.QUOTE_NONE if source.quoted is False else csv.QUOTE_MINIMAL
    dialect = {"delimiter": sep, "quoting": quoting, "skipinitialspace": sep != " "}
    reader, number = _csv().reader((line := each for each in lines), strict=strict, **dialect), 1
    try:
        for cells in reader:
            yield number, cells if line.strip() else []
            number = reader.line_num + 1
    except _csv().Error as error:
        stray = f"has a quote that is stray or never closed. Is the file complete? {_PLAIN}"
        problem = TOO_LARGE if "field limit" in str(error) else stray
        raise source.error(problem, number, "The record") from None


def _find_separator(head: list[str], source: Source) -> str:
    """Return the separator that shows the text column's name, or else gives the evenest rows."""
    scores: dict[str, tuple[Any, ...]] = {_ONE_COLUMN: (False, 0.55, 0)}
    for sep in ",;\t|":
        rows = [r for r in islice(_parse(head, sep, source, False), 100) if "".join(r[1]).strip()]
        if not (wide := [row for row in rows if len(row[1]) > 1]):
            continue
        width = mode(len(cells) for _, cells in wide[::-1])
        even = [row for row in wide if len(row[1]) == width]
        named = [row for row in wide[:TOP] if any(names_text(c, source.wanted) for c in row[1])]
        number, doubt = (named or even)[0][0], False
        if rows[0] != wide[0]:  # Is the first line a title, or the header of a single column?
            is_prose = head[number - 1].count(sep) == head[number - 1].count(f"{sep} ")
            is_numbered = all(re.search(r"\d", cells[0]) for _, cells in even[1:])
            if not named and (is_prose or names_text(rows[0][1][0], source.wanted)):
                continue
            is_small = not named and width == 2 and len(rows) < 10
            doubt = (is_prose or is_small) and not (is_numbered or source.wanted)
        evenness = round(len(even) / len(rows), 1)
        scores[sep] = (bool(named), evenness, sep == "\t", width, doubt * number)
    if doubtful := scores[best := max(scores, key=scores.__getitem__)][-1]:
        raise source.error(TWO_HEADERS, doubtful)
    return best


def _has_quoting(source: Source) -> bool:
    """Return whether a tab-separated file follows CSV's quoting. Many have none at all."""
    holds_rows = re.compile(r".*(\n[^\t\n]+\t.*)+").fullmatch
    try:
        odd = [row for row in _parse(source.lines(), "\t", source) if any(map(holds_rows, row[1]))]
    except ValueError:
        return False  # Any fault but a stray quote comes up again when the rows are read.
    if odd and not (odd[0][1][0].isdigit() and re.search(r"\n\d+\t", "".join(odd[0][1]))):
        choice = f"{_PLAIN}; if they enclose fields, quoted=True (--quoted)"
        raise source.error(f"starts a quoted field that looks like more rows. {choice}", odd[0][0])
    return not odd
