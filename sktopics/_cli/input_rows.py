"""Keep every cell of the user's file, and write it beside our columns in the sheet `documents`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd

from sktopics._base.spool import Spool
from sktopics._cli.workbook import Workbook, rows_of
from sktopics._readers.column_types import ColumnTypes
from sktopics.datasets import Documents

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


class InputRows:
    """The rows of the user's file, which wait on disk in `folder` until `cleanup` is closed."""

    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        self._rows = Spool(folder)
        cleanup.callback(self._rows.close)
        self._types = ColumnTypes()

    def add(self, cells: Sequence[Any]) -> None:
        """Keep a row. This is the readers' `on_row`."""
        self._rows.append(cells)
        self._types.observe(cells)

    def write_with(
        self,
        results: Iterable[pd.DataFrame],
        documents: Documents,
        decimal: str | None,
        workbook: Workbook,
    ) -> None:
        """Write the sheet. `results` is documents.csv in parts, and `documents` any of its chunks."""
        theirs = self._typed_rows(documents, decimal)
        for table in results:
            ours = table[[name for name in _OUR_COLUMNS if name in table]]
            header = [*documents.columns, *(_unused_name(name, documents.columns) for name in ours)]
            pairs = zip(rows_of(ours, shares=["probability"]), theirs, strict=False)
            workbook.append_rows("documents", header, ([*row, *added] for added, row in pairs))

    def _typed_rows(self, documents: Documents, decimal: str | None) -> Iterator[list[Any]]:
        """Yield each row at the table's full width, with numbers and dates in place of their text."""
        names = documents.columns
        converters = {}
        if documents.file_format not in _TYPED_FORMATS:
            found = self._types.find_converters(decimal, documents.file_format in _UNTYPED_FORMATS)
            for place, convert in found.items():
                if place < len(names) and names[place] not in documents.text_columns:
                    converters[place] = convert

        for number, cells in enumerate(self._rows):
            row = [*cells[: len(names)], *[None] * (len(names) - len(cells))]
            for place, convert in converters.items():
                row[place] = convert(row[place])
            if documents.file_format == "xlsx":
                row = [_restore_controls(cell) for cell in row]
            # The column of dates has been read already, in whatever spelling it has.
            if documents.dates is not None:
                place = documents.places["date"]
                if isinstance(row[place], str) and pd.notna(date := documents.dates[number]):
                    row[place] = date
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
