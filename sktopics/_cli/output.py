"""Print messages and topics, and write CSV that is safe to open in a spreadsheet."""

import re
import sys
from argparse import Namespace
from pathlib import Path
from typing import IO, Any

import pandas as pd

# documents.csv shows this many characters of each text.
EXCERPT_LENGTH = 200

# Excel recognises UTF-8 by this at the start of a file.
BYTE_ORDER_MARK = "\ufeff"

# Where a cell may start. A spreadsheet that splits on semicolons or tabs starts cells there too.
_CELL_START = r"(^|[;\t\r\n])"

# What makes a spreadsheet run a cell as a formula. An apostrophe before it keeps the cell text.
_FORMULA_SIGN = re.compile(r"[=+\-@]")
_BEFORE_FORMULA = rf"(?=[\s\"]*{_FORMULA_SIGN.pattern})"

_FORMULA = re.compile(_CELL_START + _BEFORE_FORMULA)
_ESCAPED_FORMULA = re.compile(_CELL_START + "'" + _BEFORE_FORMULA)

_CSV_OPTIONS = {"index": False, "float_format": "%.6g", "lineterminator": "\n"}


def say(options: Namespace, message: str) -> None:
    """Report progress on standard error, which keeps standard output for results."""
    if not options.quiet:
        print(message, file=sys.stderr)


def report_options(options: Namespace) -> dict[str, Any]:
    """Return the arguments of `TopicReport` that say how it quotes the documents."""
    arguments: dict[str, Any] = {"mask": not options.no_mask}
    if options.quotes is False:
        arguments["n_documents"] = 0
    if getattr(options, "max_texts", None) is not None:  # `demo` has no such flag.
        arguments["max_texts"] = options.max_texts
    return arguments


def print_topics(table: pd.DataFrame) -> None:
    """Print a topic table's numbers, shares, any stability scores and names, and words."""
    has_stability = "stability" in table
    print("topic  share  stability  words" if has_stability else "topic  share  words")
    for topic, row in table.iterrows():
        line = f"{topic:>5}  {row['share']:>5.1%}  "
        if has_stability:
            line += f"{row['stability']:>9.2f}  "
        if pd.notna(row.get("name")):
            line += f"{row['name']}: "
        print(f"{line}{row['words']}")


def write_csv(table: pd.DataFrame, file: IO[bytes]) -> None:
    """Write `table` as UTF-8, with an apostrophe before any text that would be a formula."""
    _escape_formulas(table).to_csv(file, **_CSV_OPTIONS)


def csv_text(table: pd.DataFrame, *, header: bool, separator: str) -> str:
    """Return some rows as `write_csv` would write them."""
    return _escape_formulas(table).to_csv(header=header, sep=separator, **_CSV_OPTIONS)


def _escape_formulas(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with an apostrophe wherever a text would start a formula."""
    texts = table.select_dtypes(exclude=["number", "datetime", "bool"])
    escaped = {name: texts[name].map(_escape_cell, na_action="ignore") for name in texts}
    return table.assign(**escaped)


def _escape_cell(value: Any) -> str:
    if isinstance(value, str):
        return _FORMULA.sub(r"\1'", value) if _FORMULA_SIGN.search(value) else value
    return str(value)  # A number among texts keeps its minus sign bare.


def from_text(cell: str) -> str:
    """Remove the apostrophes with which `write_csv` kept a cell from being a formula."""
    return _ESCAPED_FORMULA.sub(r"\1", cell)


def open_csv(path: Path) -> IO[bytes]:
    """Return a new file, open for `write_csv`, that starts with a byte-order mark."""
    file = path.open("wb")
    file.write(BYTE_ORDER_MARK.encode())
    return file
