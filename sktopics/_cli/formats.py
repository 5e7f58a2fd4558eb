"""Write a table in the format that its file's name promises, and refuse misleading names."""

import gzip
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

import pandas as pd

from sktopics._base.files import atomic_paths
from sktopics._cli.output import BYTE_ORDER_MARK, csv_text
from sktopics._cli.workbook import open_workbook

# A function that adds rows to a table.
TableWriter = Callable[[pd.DataFrame], None]

# The formats that `table_writer` writes.
TABLE_ENDINGS = (".csv", ".tsv", ".tab", ".xlsx", ".csv.gz", ".tsv.gz")
_TAB_SUFFIXES = (".tsv", ".tab")
# The suffixes by which a user or another program would expect a certain format.
_FORMAT_SUFFIXES = {
    *(".csv", ".tsv", ".tab", ".psv", ".json", ".jsonl", ".ndjson", ".xml", ".yaml", ".yml"),
    *(".xlsx", ".xls", ".xlsm", ".xlsb", ".xltx", ".ods", ".numbers"),
    *(".parquet", ".pq", ".feather", ".arrow", ".avro", ".orc", ".h5", ".hdf5"),
    *(".db", ".sqlite", ".sqlite3", ".duckdb", ".sql", ".dbf"),
    *(".pkl", ".pickle", ".joblib", ".npy", ".npz", ".mat", ".sktopics"),
    *(".dta", ".sav", ".rds", ".rdata", ".sas7bdat"),
    *(".html", ".htm", ".md", ".tex", ".pdf", ".doc", ".docx", ".odt", ".rtf", ".pptx"),
    *(".png", ".jpg", ".svg"),
    *(".gz", ".bz2", ".xz", ".zst", ".lz4", ".zip", ".7z", ".rar", ".tar", ".tgz"),
}


def check_file_name(path: Path, endings: Collection[str]) -> None:
    """Refuse a name that promises a format other than those of `endings`.

    A name such as "out.txt" or "out.2024" promises none, and is accepted.
    """
    if _promises_format(path) and not path.name.lower().endswith(tuple(endings)):
        raise ValueError(
            f"Cannot write {path} in the format that its name promises. End the name in "
            f"{' or '.join(endings)}."
        )


def check_folder_name(path: Path) -> None:
    """Refuse to make a folder that would look like a file of some format."""
    if _promises_format(path) and not path.is_dir():
        raise ValueError(
            f"{path} would be a folder that holds the results, not a {path.suffix} file. Name a "
            f"folder, such as {path.with_suffix('')}."
        )


def is_workbook(path: Path) -> bool:
    """Return whether a name promises an Excel workbook."""
    return path.name.lower().endswith(".xlsx")


def _promises_format(path: Path) -> bool:
    return path.suffix.lower() in _FORMAT_SUFFIXES


@contextmanager
def table_writer(path: Path | None, sheet: str) -> Iterator[TableWriter]:
    """Yield a function that adds rows to the table at `path`, or else to standard output.

    The file is written whole or not at all. It is CSV unless its name has another of
    `TABLE_ENDINGS`. `sheet` is the table's name in a workbook.
    """
    if path is None:
        yield _delimited_writer(_print_utf8, ",")
        return
    name = path.name.lower()
    with atomic_paths([path]) as (scratch,):
        if is_workbook(path):
            with open_workbook(scratch) as workbook:
                yield partial(workbook.append, sheet)
        else:
            separator = "\t" if name.removesuffix(".gz").endswith(_TAB_SUFFIXES) else ","
            with _open_text(scratch, is_gzipped=name.endswith(".gz")) as file:
                file.write(BYTE_ORDER_MARK)
                yield _delimited_writer(file.write, separator)


def _open_text(path: Path, is_gzipped: bool) -> TextIO:
    """Open a file to write UTF-8, with the same line ends on every system."""
    if is_gzipped:
        return gzip.open(path, "wt", encoding="utf-8", newline="")
    return path.open("w", encoding="utf-8", newline="")


def _delimited_writer(write: Callable[[str], object], separator: str) -> TableWriter:
    """Return a function that passes rows to `write` as text, with a header before the first."""
    needs_header = True

    def append(table: pd.DataFrame) -> None:
        nonlocal needs_header
        write(csv_text(table, header=needs_header, separator=separator))
        needs_header = False

    return append


def _print_utf8(text: str) -> None:
    """Write the text to standard output in UTF-8, whatever the terminal's encoding."""
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())
    else:  # A stream such as `StringIO` takes only text.
        sys.stdout.write(text)
