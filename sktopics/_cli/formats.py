"""Make each output the format that its name promises, or refuse the name."""

import gzip
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from sktopics._base.files import atomic_paths
from sktopics._cli.output import BYTE_ORDER_MARK, csv_text
from sktopics._cli.workbook import open_workbook

TableWriter = Callable[[pd.DataFrame], None]

TABLE_ENDINGS = (".csv", ".tsv", ".tab", ".xlsx", ".csv.gz", ".tsv.gz")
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
    """Refuse a name that promises a format other than these. "out.txt" promises none."""
    if path.suffix.lower() in _FORMAT_SUFFIXES and not path.name.lower().endswith(tuple(endings)):
        raise ValueError(
            f"Cannot write {path} in the format that its name promises. End the name in "
            f"{' or '.join(endings)}."
        )


def check_folder_name(path: Path) -> None:
    """Refuse to make a folder that would look like a file of some format."""
    if path.suffix.lower() in _FORMAT_SUFFIXES and not path.is_dir():
        raise ValueError(
            f"{path} would be a folder that holds the results, not a {path.suffix} file. Name a "
            f"folder, such as {path.with_suffix('')}."
        )


@contextmanager
def table_writer(path: Path | None, sheet: str) -> Iterator[TableWriter]:
    """Yield a function that adds rows to the table at `path`, or else to standard output.

    The file is written whole or not at all. `sheet` is the table's name in a workbook.
    """
    if path is None:
        yield _delimited_writer(_print_utf8, ",")
        return
    name = path.name.lower()
    with ExitStack() as stack:
        (scratch,) = stack.enter_context(atomic_paths([path]))
        if name.endswith(".xlsx"):
            yield partial(stack.enter_context(open_workbook(scratch)).append, sheet)
            return
        opener: Any = gzip.open if name.endswith(".gz") else open
        file = stack.enter_context(opener(scratch, "wt", encoding="utf-8", newline=""))
        file.write(BYTE_ORDER_MARK)
        has_tabs = name.removesuffix(".gz").endswith((".tsv", ".tab"))
        yield _delimited_writer(file.write, "\t" if has_tabs else ",")


def _delimited_writer(write: Callable[[str], Any], separator: str) -> TableWriter:
    needs_header = True

    def append(table: pd.DataFrame) -> None:
        nonlocal needs_header
        write(csv_text(table, header=needs_header, separator=separator))
        needs_header = False

    return append


def _print_utf8(text: str) -> None:
    """Write UTF-8 whatever the terminal's encoding. A stream such as `StringIO` takes the text."""
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())
    else:
        sys.stdout.write(text)
