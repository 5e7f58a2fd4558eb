"""Keep every cell of the user's file, and write it beside our columns in the sheet `documents`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from datetime import MAXYEAR
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from sktopics._base.spool import Spool
from sktopics._cli.workbook import MAX_COLUMNS, Workbook, rows_of
from sktopics._readers import Documents
from sktopics._readers.column_types import ColumnTypes, WrittenNumber

# The columns of documents.csv that follow the user's. The last two are a classifier's.
_OUR_COLUMNS = ("topic", "name", "subjects", "fit", "predicted_label", "probability")
# What follows the name of one of ours if the user has a column of that name.
_OUR_SUFFIX = " (sktopics)"

# The formats that store numbers as text. Digits in a text of any other are meant as text.
_UNTYPED_FORMATS = ("csv", "tsv")
# These store dates as dates, too.
_TYPED_FORMATS = ("xlsx", "parquet")

# How a workbook stores a control character. openpyxl leaves it so.
_ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-F])_")


class Layout(NamedTuple):
    """What the reader found out about a file's columns, without the documents."""

    columns: Sequence[str]
    text_columns: Sequence[str]
    file_format: str | None
    decimal: str | None
    date_place: int | None
    dates: pd.DatetimeIndex | None

    @classmethod
    def of(cls, documents: Documents, decimal: str | None = None) -> Self:
        """Return the layout of a file, from any chunk of it and the user's decimal mark."""
        return cls(
            columns=documents.columns,
            text_columns=documents.text_columns,
            file_format=documents.file_format,
            decimal=decimal,
            date_place=documents.places.get("date"),
            dates=documents.dates,
        )


def check_width(columns: Sequence[str]) -> None:
    """Refuse, before the long steps, a file with more columns than fit beside ours."""
    room = MAX_COLUMNS - len(_OUR_COLUMNS)
    if len(columns) > room:
        raise ValueError(
            f"The file has {len(columns):,} columns, and a workbook has room for {room:,}. Save it "
            "with only those that you need."
        )


def our_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Return those columns of documents.csv that follow the user's in the workbook."""
    return table[[name for name in _OUR_COLUMNS if name in table]]


class InputRows:
    """The rows of the user's file, which wait beside a `workbook` until `cleanup` is closed."""

    def __init__(self, workbook: Path, cleanup: ExitStack) -> None:
        self._rows = Spool(workbook, cleanup)
        self._types = ColumnTypes()

    def add(self, cells: Sequence[Any]) -> None:
        """Keep a row. This is the readers' `on_row`."""
        self._rows.append(cells)
        self._types.observe(cells)

    @property
    def n_bytes(self) -> int:
        """About the size of the rows."""
        return self._rows.n_bytes

    def write_with(
        self, tables: Iterable[pd.DataFrame], layout: Layout, workbook: Workbook
    ) -> None:
        """Write the sheet. `tables` has `our_columns` for all the rows, in one part or several."""
        theirs = self._typed_rows(layout)
        for ours in tables:
            header = [*layout.columns, *(_unused_name(name, layout.columns) for name in ours)]
            pairs = zip(rows_of(ours, shares=["probability"]), theirs, strict=False)
            workbook.append_rows("documents", header, ([*row, *added] for added, row in pairs))

    def _typed_rows(self, layout: Layout) -> Iterator[list[Any]]:
        """Yield each row at the table's full width, with its numbers and dates as such."""
        names = layout.columns
        converters = {}
        if layout.file_format not in _TYPED_FORMATS:
            reads_numbers = layout.file_format in _UNTYPED_FORMATS
            for place, convert in self._types.find_converters(
                layout.decimal, reads_numbers
            ).items():
                if place < len(names) and names[place] not in layout.text_columns:
                    converters[place] = convert

        for number, cells in enumerate(self._rows):
            row = [*cells[: len(names)], *[None] * (len(names) - len(cells))]
            for place, convert in converters.items():
                row[place] = convert(row[place])
            if layout.file_format == "xlsx":
                row = [_restore_controls(cell) for cell in row]
            # The column of dates has been read already, in whatever spelling it has.
            if layout.date_place is not None and layout.dates is not None:
                date = layout.dates[number]
                cell = row[layout.date_place]
                is_code = isinstance(cell, WrittenNumber) and cell.value > MAXYEAR  # as 20240131
                if pd.notna(date) and (isinstance(cell, str) or is_code):
                    row[layout.date_place] = date
            yield row


def _unused_name(name: str, taken: Sequence[str]) -> str:
    """Return a name for one of our columns that the user has not used, in any letter case."""
    folded = {each.strip().casefold() for each in taken}
    while name in folded:
        name += _OUR_SUFFIX
    return name


def _restore_controls(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    return _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), cell)
