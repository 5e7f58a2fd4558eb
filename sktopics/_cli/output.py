"""What the commands print and write."""

import re
import sys
from argparse import Namespace
from pathlib import Path
from typing import IO, Any

import pandas as pd

# Where a spreadsheet would start a formula. One that splits on semicolons starts cells there too.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])")
_GUARDED = re.compile(r"(^|[;\t\r\n])'(?=[\s\"]*[=+\-@])")
EXCERPT_LENGTH = 200
_CSV_OPTIONS = {"index": False, "float_format": "%.6g", "lineterminator": "\n"}
BYTE_ORDER_MARK = "\ufeff"  # by which Excel recognises UTF-8


def say(options: Namespace, message: str) -> None:
    """Report progress on standard error, which keeps standard output for results."""
    if not options.quiet:
        print(message, file=sys.stderr)


def report_options(options: Namespace) -> dict[str, Any]:
    """Return the arguments of `TopicReport` that say how it quotes the documents."""
    arguments: dict[str, Any] = {"mask": not options.no_mask}
    if options.no_quotes:
        arguments["n_documents"] = 0
    return arguments


def print_topics(table: pd.DataFrame) -> None:
    """Print a topic table's numbers, shares, any stability scores and names, and words."""
    has_stability = "stability" in table
    print(f"topic  share  {'stability  ' if has_stability else ''}words")
    for topic, row in table.iterrows():
        stability = f"{row['stability']:>9.2f}  " if has_stability else ""
        name = f"{row['name']}: " if pd.notna(row.get("name")) else ""
        print(f"{topic:>5}  {row['share']:>5.1%}  {stability}{name}{row['words']}")


def write_csv(table: pd.DataFrame, file: IO[bytes]) -> None:
    """Write `table` as UTF-8, with an apostrophe before any text that would be a formula."""
    _without_formulas(table).to_csv(file, **_CSV_OPTIONS)


def csv_text(table: pd.DataFrame, *, header: bool, separator: str) -> str:
    """Return some rows as `write_csv` would write them."""
    return _without_formulas(table).to_csv(header=header, sep=separator, **_CSV_OPTIONS)


def _without_formulas(table: pd.DataFrame) -> pd.DataFrame:
    texts = table.select_dtypes(exclude=["number", "datetime", "bool"])
    return table.assign(**{name: texts[name].map(_as_text, na_action="ignore") for name in texts})


def _as_text(value: Any) -> str:
    return _FORMULA.sub(r"\1'", value) if isinstance(value, str) else str(value)


def from_text(cell: str) -> str:
    """Remove the apostrophes with which `write_csv` kept a cell from being a formula."""
    return _GUARDED.sub(r"\1", cell)


def open_csv(path: Path) -> IO[bytes]:
    """Start a CSV file with a byte-order mark."""
    file = path.open("wb")
    file.write(BYTE_ORDER_MARK.encode())
    return file
