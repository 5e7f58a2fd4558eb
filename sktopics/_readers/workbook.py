"""Read one sheet of an Excel workbook."""

import warnings
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from sktopics._base.files import open_bytes
from sktopics._readers.body import names_and_body
from sktopics._readers.columns import choose_sheet
from sktopics._readers.headers import HEADER_SEARCH_ROWS
from sktopics._readers.names import has_text_name
from sktopics._readers.source import Row, Source


def read_workbook(source: Source) -> Generator[Row]:
    """Return a generator of a sheet's column names, and then its rows."""
    with _open_book(source) as book:
        titles = book.sheet_names if source.sheet else _plausible_sheets(book, source)
        title = titles[choose_sheet(titles, source.sheet, source, "sheet")]
        sheet = _read_cells(book, title)
    grid = sheet.to_numpy(na_value="").tolist()
    return names_and_body((Row(number, cells) for number, cells in enumerate(grid, 1)), source)


def list_sheets(path: Path) -> list[str]:
    """Return the titles of a workbook's sheets."""
    with _open_book(Source(path)) as book:
        return book.sheet_names


@contextmanager
def _open_book(source: Source) -> Iterator[pd.ExcelFile]:
    """Yield the workbook, and name the file in any error that comes from reading it."""
    try:
        with open_bytes(source.path) as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles, which are not read
            yield pd.ExcelFile(file, engine="openpyxl")
    except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError) as error:
        raise source.error("is not a complete xlsx file, or is locked. Save it again") from error


def _plausible_sheets(book: pd.ExcelFile, source: Source) -> list[str]:
    """Return the visible sheets that name the text's column, or else those with several rows."""
    visible = [sheet.title for sheet in book.book.worksheets if sheet.sheet_state == "visible"]
    named = []
    filled = []
    for title in visible:
        top = _read_cells(book, title, n_rows=HEADER_SEARCH_ROWS)
        if has_text_name(top.to_numpy().ravel().tolist(), source.text_columns):
            named.append(title)
        if len(top) > 1:
            filled.append(title)
    return named or filled or visible[:1]


def _read_cells(book: pd.ExcelFile, title: str, n_rows: int | None = None) -> pd.DataFrame:
    """Return a sheet's cells as they are stored: no row is a header, and "NA" is a word."""
    return pd.read_excel(book, title, nrows=n_rows, header=None, dtype=object, na_filter=False)
