"""Write tables to an Excel workbook, a chunk of rows at a time."""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_rowcol_to_cell
from xlsxwriter.worksheet import Worksheet

# Excel's limits. A character beyond U+FFFF, such as an emoji, counts as two.
_MAX_ROWS = 1_048_576
_MAX_COLUMNS = 16_384
_MAX_CELL_LENGTH = 32_767

# The table that takes the ends of texts that are too long for their cells.
_LONG_CELLS = "long cells"
_LONG_CELLS_HEADER = ("sheet", "cell", "continued")


@contextmanager
def open_workbook(path: Path) -> Iterator["Workbook"]:
    """Yield a new workbook, which is complete when the block ends."""
    # Rows wait in temporary files, which hold the user's text, so they stay beside the result.
    with TemporaryDirectory(dir=path.parent, ignore_cleanup_errors=True) as folder:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        try:
            with xlsxwriter.Workbook(path, options) as book:
                yield Workbook(book)
        except FileCreateError as error:
            raise OSError(f"Cannot write {path.name}: {error}") from error


class Workbook:
    """Named tables, in which text is always stored as text, and so is never run as a formula.

    A table that outgrows its sheet goes on in another. The end of a text that outgrows its cell
    goes to the sheet "long cells".
    """

    def __init__(self, book: xlsxwriter.Workbook) -> None:
        self._book = book
        self._sheets: dict[str, list[Worksheet]] = {}  # each table's sheets, by its name
        self._next_row: dict[str, int] = {}  # the first free row of each table's last sheet

    def append(self, name: str, table: pd.DataFrame) -> None:
        """Add these rows to the table of that name."""
        header = [str(column) for column in table.columns]
        if len(header) > _MAX_COLUMNS:
            raise ValueError(
                f"The table has {len(header):,} columns, and a workbook holds {_MAX_COLUMNS:,}. "
                "Write it as CSV."
            )
        for values in table.astype(object).itertuples(index=False, name=None):
            self._append_row(name, header, values)

    def _append_row(self, name: str, header: Sequence[str], values: Sequence[Any]) -> None:
        """Write a row at the end of a table, on a new sheet if it has none with room."""
        if name not in self._sheets or self._next_row[name] == _MAX_ROWS:
            self._start_sheet(name, header)
        sheet = self._sheets[name][-1]
        row = self._next_row[name]
        self._next_row[name] += 1
        for column, value in enumerate(values):
            self._write_cell(sheet, row, column, value)

    def _start_sheet(self, name: str, header: Sequence[str]) -> None:
        """Add a sheet with a header to a table. Those after the first are "name 2" and so on."""
        sheets = self._sheets.setdefault(name, [])
        title = name
        if sheets:
            title = f"{name} {len(sheets) + 1}"
            warnings.warn(
                f"A sheet holds {_MAX_ROWS:,} rows, so the table goes on in {title!r}.",
                stacklevel=1,
            )
        sheet = self._book.add_worksheet(title)
        sheet.freeze_panes(1, 0)  # The header stays in view.
        sheets.append(sheet)
        self._next_row[name] = 0
        self._append_row(name, header, header)

    def _write_cell(self, sheet: Worksheet, row: int, column: int, value: Any) -> None:
        """Write a truth value or a finite number as that, and any other value as text."""
        if pd.isna(value) or value == "":
            return
        if isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif isinstance(value, int | float) and math.isfinite(value):
            sheet.write_number(row, column, value)
        else:
            first, *rest = _split_to_fit(str(value))
            sheet.write_string(row, column, first)
            for piece in rest:
                self._continue_cell(sheet.name, xl_rowcol_to_cell(row, column), piece)

    def _continue_cell(self, sheet_name: str, cell: str, piece: str) -> None:
        """Add a further piece of the text in a cell, such as "B2", to the sheet of long cells."""
        if _LONG_CELLS not in self._sheets:
            warnings.warn(
                f"A cell holds {_MAX_CELL_LENGTH:,} characters, so longer texts go on in the sheet "
                f"{_LONG_CELLS!r}.",
                stacklevel=1,
            )
        self._append_row(_LONG_CELLS, _LONG_CELLS_HEADER, [sheet_name, cell, piece])


def _split_to_fit(text: str) -> Iterator[str]:
    """Yield the text in pieces that each fit a cell, whose limit counts UTF-16's two-byte units."""
    while text:
        encoded = text[:_MAX_CELL_LENGTH].encode("utf-16-le", "replace")
        # If the cut splits an emoji, its first half is dropped, and it starts the next piece.
        piece = encoded[: 2 * _MAX_CELL_LENGTH].decode("utf-16-le", "ignore")
        yield piece
        text = text[len(piece) :]
