"""Split the rows of a CSV file or a sheet into the header, the documents, and rows to skip."""

import re
from collections.abc import Generator, Iterable, Sequence
from itertools import chain, islice, pairwise
from typing import Any

from sktopics._readers.first_row import check_is_header
from sktopics._readers.headers import column_names, find_header
from sktopics._readers.source import SAMPLE_ROWS, Row, Source

# The rows that show which columns a header must fill.
_HEADER_SAMPLE_ROWS = 100

_END_OF_TABLE = Row(0, [])
_TOTALS_LABEL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|average):?")


def names_and_body(raw_rows: Iterable[Row], source: Source) -> Generator[Row]:
    """Yield the columns' names, and then the rows that are documents.

    Every other row, but for the header's first, is counted in `source.skipped`.
    """
    rows = _skip_empty(raw_rows, source)
    sample = list(islice(rows, SAMPLE_ROWS))
    if not sample:
        raise source.error("is empty")

    if source.header:
        header, below = _split_at_header(sample, source)
        names = column_names(header, source)
    else:
        header = []
        below = sample
        names = [str(place + 1) for place in range(len(sample[0].cells))]
    yield Row(0, names)
    yield from _check_body(chain(below, rows), header, len(names), source)


def _skip_empty(rows: Iterable[Row], source: Source) -> Generator[Row]:
    """Yield the rows that hold something. In a single column, an empty cell is a document too."""
    width = 0
    for row in rows:
        is_empty_document = width == 1 and len(row.cells) == 1
        if is_empty_document or any(str(cell).strip() for cell in row.cells):
            width = max(width, len(row.cells))
            yield row
        else:
            source.skipped["empty"] += 1


def _split_at_header(sample: list[Row], source: Source) -> tuple[list[Row], list[Row]]:
    """Return the header's rows, and the rows of the sample below them."""
    positions = find_header(sample[:_HEADER_SAMPLE_ROWS], source)
    header = sample[positions.start : positions.stop]
    below = sample[positions.stop :]
    if len(header) == 1 and not source.text_columns:
        check_is_header(header[0], below, source)
    if positions.start > 0:
        source.skipped["above the header"] += positions.start
    if len(header) > 1:
        source.skipped["continuing the header"] += len(header) - 1
    return header, below


def _check_body(
    rows: Iterable[Row], header: Sequence[Row], width: int, source: Source
) -> Generator[Row]:
    """Yield the rows that are documents, and refuse any that does not fit the `width` columns."""
    header_cells = [row.cells for row in header]
    previous_width = width
    for row, following in pairwise(chain(rows, [_END_OF_TABLE])):
        cells = row.cells
        if width > 1 and cells in header_cells:
            source.skipped["repeating the header"] += 1
        elif width > 1 and len(cells) == 1 and cells[0].startswith("#"):
            source.skipped["starting with #"] += 1
        elif following is _END_OF_TABLE and _is_totals(cells):
            source.skipped["of totals"] += 1
        elif _is_broken(cells, width, previous_width):
            advice = "Put quotes around any text that holds the separator or a line break"
            raise source.error(f"has {len(cells)} field(s), not {width}. {advice}", row.number)
        else:
            previous_width = len(cells)
            yield row


def _is_broken(cells: Sequence[Any], width: int, previous_width: int) -> bool:
    """Return whether a separator or a line break outside quotes has split a text of this row.

    A row may lack empty cells at its end, or have spare ones. A line break splits a row in two
    that share one cell, so their widths add up to one more than the table's.
    """
    if len(cells) < width:
        return len(cells) == 1 or previous_width + len(cells) == width + 1
    return bool("".join(cells[width:]).strip())


def _is_totals(cells: Sequence[Any]) -> bool:
    """Return whether a row holds a word such as "Total", and then only numbers."""
    texts = [str(cell).strip() for cell in cells]
    filled = [text for text in texts if text]
    if len(filled) < 2 or not _TOTALS_LABEL.fullmatch(filled[0]):
        return False
    return not any(character.isalpha() for character in "".join(filled[1:]))
