"""Write tables to an Excel workbook, a row at a time, so that memory holds none of them."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_rowcol_to_cell

from sktopics._cli.workbook_cells import Number, as_cell, split_to_fit

# Excel's limits.
_MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384

# The table that takes the ends of texts that are too long for their cells.
_LONG_CELLS = "long cells"
_LONG_CELLS_HEADER = ("sheet", "cell", "continued")

# Widths are in characters. A header also needs room for its filter's button.
_MAX_WIDTH = 80
_MAX_HEADER_WIDTH = 30
_BUTTON_WIDTH = 4
_MARGIN = 2
_LINE_LENGTH = _MAX_WIDTH - _MARGIN

# A row is as high as its wrapped texts, up to so many lines. Not every program fits rows by itself.
_MAX_LINES = 25
_LINE_HEIGHT = 15  # points
# The writer remembers each height, so only so many rows of a sheet get one, and wrapped texts.
_MAX_WRAPPED_ROWS = 20_000

_HEADER_STYLE = {"bold": True, "bg_color": "#E8ECF2", "bottom": 1, "text_wrap": True}
_SHARE_FORMAT = "0.0%"
_FIGURE_FORMAT = "0.000"


@contextmanager
def open_workbook(path: Path) -> Iterator["Workbook"]:
    """Yield a new workbook, which is complete when the block ends."""
    # Rows wait in temporary files, which hold the user's text, so they stay beside the result.
    with TemporaryDirectory(dir=path.parent, ignore_cleanup_errors=True) as folder:
        options = {
            "constant_memory": True,
            "tmpdir": folder,
            "use_zip64": True,
            "default_format_properties": {"valign": "top"},
        }
        try:
            with xlsxwriter.Workbook(path, options) as book:
                workbook = Workbook(book)
                yield workbook
                workbook.finish()
        except FileCreateError as error:
            raise OSError(f"Cannot write {path.name}: {error}") from error


def rows_of(table: pd.DataFrame, shares: Collection[str] = ()) -> Iterator[list[Any]]:
    """Yield the rows of one of our tables. `shares` are the columns to show as percentages."""
    formats = {}
    for place, (name, dtype) in enumerate(table.dtypes.items()):
        if dtype.kind == "f":
            formats[place] = _SHARE_FORMAT if name in shares else _FIGURE_FORMAT
    for values in table.itertuples(index=False, name=None):
        row = list(values)
        for place, number_format in formats.items():
            row[place] = Number(row[place], number_format)
        yield row


class _Sheet:
    """A sheet that is being written, and what must be known of it at the end."""

    def __init__(self, book: xlsxwriter.Workbook, title: str, header: Sequence[str]) -> None:
        self.cells = book.add_worksheet(title)
        self.n_rows = 0
        self.widths = [min(len(name) + _BUTTON_WIDTH, _MAX_HEADER_WIDTH) for name in header]

    def finish(self) -> None:
        """Keep the header in view, give it filters, and fit the columns to their cells."""
        self.cells.freeze_panes(1, 0)
        self.cells.autofilter(0, 0, self.n_rows - 1, len(self.widths) - 1)
        for column, width in enumerate(self.widths):
            self.cells.set_column(column, column, min(width + _MARGIN, _MAX_WIDTH))


class Workbook:
    """Named tables, in which text is always stored as text, and so is never run as a formula.

    A table that outgrows its sheet goes on in another. The end of a text that outgrows its cell
    goes to the sheet "long cells".
    """

    def __init__(self, book: xlsxwriter.Workbook) -> None:
        self._book = book
        self._sheets: dict[str, list[_Sheet]] = {}  # each table's sheets, by its name
        self._header_style = book.add_format(_HEADER_STYLE)
        self._wrapped_style = book.add_format({"text_wrap": True})
        self._number_style = cache(self._add_number_style)

    def append(self, name: str, table: pd.DataFrame, shares: Collection[str] = ()) -> None:
        """Add these rows to the table of that name. `shares` is as in `rows_of`."""
        self.append_rows(name, [str(column) for column in table.columns], rows_of(table, shares))

    def append_rows(self, name: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """Add these rows to the table of that name, on a new sheet if it has none with room."""
        if name not in self._sheets:
            self._start_sheet(name, header)
        sheets = self._sheets[name]
        for values in rows:
            if sheets[-1].n_rows == _MAX_ROWS:
                self._start_sheet(name, header)
            self._write_row(sheets[-1], values)

    def finish(self) -> None:
        """Complete each sheet."""
        for sheets in self._sheets.values():
            for sheet in sheets:
                sheet.finish()

    def _add_number_style(self, pattern: str) -> Format:
        return self._book.add_format({"num_format": pattern, "align": "right", "indent": 1})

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
        sheets.append(_Sheet(self._book, title, header))
        for column, text in enumerate(header):
            self._write_text(sheets[-1], column, text, self._header_style)
        sheets[-1].n_rows = 1

    def _write_row(self, sheet: _Sheet, values: Sequence[Any]) -> None:
        most_lines = 1
        for column, value in enumerate(values):
            cell = as_cell(value)
            if cell is None:
                continue
            if isinstance(cell, str):
                width = len(cell)
                n_lines = _count_lines(cell) if sheet.n_rows < _MAX_WRAPPED_ROWS else 1
                most_lines = max(most_lines, n_lines)
                self._write_text(sheet, column, cell, self._wrapped_style if n_lines > 1 else None)
            elif isinstance(cell, bool):
                width = len(str(cell))
                sheet.cells.write_boolean(sheet.n_rows, column, cell)
            else:
                width = cell.width + 1  # for its indent
                sheet.cells.write(sheet.n_rows, column, cell.value, self._number_style(cell.format))
            sheet.widths[column] = max(sheet.widths[column], width)
        if most_lines > 1:
            sheet.cells.set_row(sheet.n_rows, most_lines * _LINE_HEIGHT)
        sheet.n_rows += 1

    def _write_text(self, sheet: _Sheet, column: int, text: str, style: Format | None) -> None:
        """Write a text in the sheet's next row, and any part that does not fit among long cells."""
        first, *rest = split_to_fit(text)
        sheet.cells.write_string(sheet.n_rows, column, first, style)
        if not rest:
            return
        if _LONG_CELLS not in self._sheets:
            warnings.warn(
                f"Some texts are too long for a cell, so they go on in the sheet {_LONG_CELLS!r}.",
                stacklevel=1,
            )
        place = [sheet.cells.name, xl_rowcol_to_cell(sheet.n_rows, column)]
        self.append_rows(_LONG_CELLS, _LONG_CELLS_HEADER, [[*place, piece] for piece in rest])


def _count_lines(text: str) -> int:
    """Return about how many lines a text fills in the widest column, up to `_MAX_LINES`."""
    lines = text[: _MAX_LINES * _LINE_LENGTH].split("\n")
    return min(sum(len(line) // _LINE_LENGTH + 1 for line in lines), _MAX_LINES)
