"""Read CSV and TSV files, finding the separator and the header."""

import csv
import importlib.util
import re
from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing, suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from sktopics.datasets._documents.columns import (
    Row,
    Table,
    find_header,
    name_columns,
    names_text,
)
from sktopics.datasets._documents.decoding import MAX_CHARACTERS, read_lines, too_large

_SEPARATORS = ",;\t|"
_ONE_COLUMN = "\ud800"  # Decoded text never holds a surrogate, so this splits nothing.
_SAMPLE_LINES = 2000


def read_delimited(
    path: Path, encoding: str, usual: str, wanted: Sequence[str], header: bool
) -> Table:
    """Read a table whose separator is `usual` unless the file shows otherwise."""
    with closing(read_lines(path, encoding)) as lines:
        head, size = [], 0
        for line in islice(lines, _SAMPLE_LINES):
            head.append(line)
            if (size := size + len(line)) > 2_000_000 and len(head) > 3:
                break
    hint = re.fullmatch(r'"?sep=(.)"?\s*', head[0]) if head else None
    separator = hint[1] if hint else _find_separator(head, usual, wanted)
    quoted = separator != "\t" or _is_quoted(path, encoding)

    def records() -> Generator[Row]:
        with closing(read_lines(path, encoding)) as lines:
            for number, cells in _parse(lines, separator, path, quoted=quoted):
                if not (hint and number == 1):
                    yield number, cells

    with closing(records()) as first:
        sample = list(islice(first, 100))
    if not sample:
        raise ValueError(f"{path} is empty.")
    if header:
        skip = find_header([cells for _, cells in sample], wanted) + 1
        columns = name_columns(sample[skip - 1][1])
    else:
        skip, columns = 0, name_columns([None] * len(sample[0][1]))
    header_cells = sample[skip - 1][1] if header else None
    rows = _check_widths(records(), skip, header_cells, len(columns), path)
    return Table(columns, rows, "line", encoding, has_guessed_header=header)


@cache
def _csv() -> Any:
    """Return a private copy of the csv parser, since its field limit is global to a copy."""
    spec = importlib.util.find_spec("_csv")
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(MAX_CHARACTERS)
    return module


def _parse(
    lines: Iterable[str], separator: str, path: Path | None, *, quoted: bool = True
) -> Generator[Row]:
    """Yield each record that is not blank. Without a `path`, stray quotes are let through."""
    line = ""

    def remembered() -> Generator[str]:
        nonlocal line
        for line in lines:  # noqa: UP028
            yield line

    reader = _csv().reader(
        remembered(),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=separator != " ",
        strict=path is not None,
    )
    number = 1
    try:
        for cells in reader:
            # In a file of one column, `""` is an empty document and not a blank line.
            if any(map(str.strip, cells)) or (separator == _ONE_COLUMN and line.strip()):
                yield number, cells
            number = reader.line_num + 1
    except _csv().Error as error:
        if "field limit" in str(error):
            raise too_large(f"A field at line {number} of {path or 'the file'}") from None
        raise ValueError(
            f"The record at line {number} of {path} has a quote that is stray or never closed. "
            'Write each quote inside a quoted field as "", and check that the file is complete.'
        ) from None


def _find_separator(head: list[str], usual: str, wanted: Sequence[str]) -> str:
    """Return the separator that shows the text column's name, or else gives the evenest rows."""
    scores = {}
    for separator in _SEPARATORS:
        rows = [cells for _, cells in islice(_parse(head, separator, None), 100)]
        widths = Counter(map(len, rows))
        if max(widths, default=0) < 2:
            continue
        named = any(len(r) > 1 and names_text(c, wanted) for r in rows[:30] for c in r)
        count, width = max((count, width) for width, count in widths.items() if width > 1)
        # Commas in prose are no separators: the header of such a column has none.
        if named or (count > len(rows) / 2 and (len(rows[0]) > 1 or _has_names(rows, width))):
            evenness = round(count / len(rows), 1)
            scores[separator] = (named, evenness, separator == usual == "\t", width)
    best = max(scores, key=scores.__getitem__, default=_ONE_COLUMN)
    first = next((line.strip().strip('"') for line in head if line.strip()), "")
    if best != _ONE_COLUMN and not scores[best][0] and names_text(first, wanted):
        return _ONE_COLUMN
    return best


def _has_names(rows: Sequence[Sequence[str]], width: int) -> bool:
    """Return whether the first row of full width reads as a header, below some title."""
    return all(len(cell.split()) <= 2 for cell in next(r for r in rows if len(r) == width))


def _is_quoted(path: Path, encoding: str) -> bool:
    """Return whether a tab-separated file follows CSV's quoting. Many have none at all."""
    with closing(read_lines(path, encoding)) as lines, suppress(ValueError):
        for _, cells in _parse(lines, "\t", path):
            if len(cells) > 1 and any(_swallows_rows(cell, len(cells)) for cell in cells):
                return False
        return True
    return False  # Any other fault comes up again when the rows are read.


def _swallows_rows(cell: str, width: int) -> bool:
    breaks = cell.count("\n")
    return breaks > 0 and cell.count("\t") == breaks * (width - 1)


def _check_widths(
    records: Generator[Row], skip: int, header: Sequence[str] | None, width: int, path: Path
) -> Generator[Row]:
    """Yield the data rows. Trailing empty cells may be missing, but no row may be broken."""
    previous = width
    with closing(records):
        for number, cells in islice(records, skip, None):
            is_comment = len(cells) < width and cells[0].startswith("#")
            if is_comment or (width > 1 and cells == header):  # Joined files repeat the header.
                continue
            too_many = any(map(str.strip, cells[width:]))
            is_second_half = len(cells) < width and (
                len(cells) == 1 or previous + len(cells) == width + 1
            )
            if too_many or is_second_half:
                raise ValueError(
                    f"Line {number} of {path} has {len(cells)} field(s) where {width} are "
                    "expected. Put quotes around any text that holds the separator or a line break."
                )
            previous = len(cells)
            yield number, cells
