"""Tell a file's format, and read those that have no header to find."""

import re
import warnings
from collections.abc import Generator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from sktopics._utils.files import open_bytes
from sktopics._utils.optional import require
from sktopics.datasets._documents.columns import name_key, names_text
from sktopics.datasets._documents.records import json_rows
from sktopics.datasets._documents.source import MAX_CHARACTERS, SAMPLE_ROWS, TOO_LARGE, Row, Source
from sktopics.datasets._documents.tables import delimited_rows, workbook_rows

_TEXT_FILES = (".txt", ".text", ".md", ".rst", "")
_TAGGED = r"(?m)^(FN .*\nVR \d|PT [A-Z]\n|TY  - |PMID- \d|%0 .*\n%\w |@\w+\{\S+,$|EXPORT DATE:)"


def open_table(source: Source) -> Generator[Row]:
    """Yield the columns' names, and then the rows."""
    if source.file_format not in (None, *_FORMATS):
        raise ValueError(f"Unknown format {source.file_format!r}. Choose from {_CHOICES}.")
    if source.path.is_dir():
        return _folder_rows(source)
    if not source.path.exists():
        raise FileNotFoundError(f"There is no file or folder {source.path}.")
    if not source.path.is_file():
        raise source.error("is a pipe or a device. Save the documents to a file first")
    source.file_format = source.file_format or _detect_format(source)
    reader, source.unit, *_ = _FORMATS[source.file_format]
    return reader(source)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _detect_format(source: Source) -> str:
    with open_bytes(source.path) as file:
        start, suffix = file.read(4), _suffix(source.path)
    if start == b"PAR1" or (start, suffix) == (b"PK\x03\x04", ".csv"):  # renamed, not exported
        return "parquet" if start == b"PAR1" else "xlsx"
    found = next((name for name, (_, _, *ends) in _FORMATS.items() if suffix in ends), None)
    head = "".join(islice(source.lines(), 5)) if found == "lines" else ""
    option = f"or choose from {_CHOICES} with file_format (--format)"
    if suffix in (".ris", ".bib", ".nbib", ".enw", ".ciw") or re.search(_TAGGED, head):
        kind = "a tagged export, such as RIS, BibTeX, MEDLINE or Web of Science's plain text"
        raise source.error(f"is {kind}. Export the records as a table, {option}")
    if found is None:
        raise ValueError(f"Cannot tell the format of {source.path}. Save it as CSV, {option}.")
    # Excel and databases write tables to .txt files too.
    cells = re.split(r'"?(?:\t|[,;|](?! ))"?', head.lstrip().partition("\n")[0].strip('"'))
    is_named = cells[1:] and any(names_text(cell, source.wanted) for cell in cells)
    is_wide = cells[3:] and "\t" in head and all(map(str.isidentifier, filter(None, cells)))
    is_table = is_named or is_wide or any(name_key(name) != "text" for name in source.wanted)
    return "tsv" if head and is_table else found


def _line_rows(source: Source) -> Generator[Row]:
    yield 0, ["id", "text"]
    for number, line in enumerate(source.lines(), 1):
        if line.strip():
            yield number, (number, line)
        else:
            source.skipped["empty"] += 1


def _folder_rows(source: Source) -> Generator[Row]:
    folder, kinds = source.path, ".txt, .md or .rst"
    names = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    names = [n for n in names if not any(part.startswith((".", "__MACOSX")) for part in n.parts)]
    if (others := [name for name in names if _suffix(name) not in _TEXT_FILES]) == names:
        raise source.error(f"holds no {kinds} files. For a table, give the file's own path")
    if others:
        left_out = f"Left out {len(others)} file(s) of {folder} that are not {kinds}"
        warnings.warn(f"{left_out}, such as {others[0].name}.", stacklevel=2)
    yield 0, ["id", "folder", "text"]
    for name in (name.as_posix() for name in names if _suffix(name) in _TEXT_FILES):
        file, text, size = replace(source, path=folder / name), [], 0
        for line in file.lines():
            text.append(line)
            if (size := size + len(line)) > MAX_CHARACTERS:
                raise file.error(TOO_LARGE)
        yield 0, (name.removesuffix(".gz"), name.rpartition("/")[0], "".join(text))


def _parquet_rows(source: Source) -> Generator[Row]:
    parquet = require("pyarrow.parquet", "parquet", "Reading Parquet")
    with open_bytes(source.path) as file:
        try:
            yield 0, (table := parquet.ParquetFile(file)).schema_arrow.names
            parts = ([c.to_pylist() for c in b.columns] for b in table.iter_batches(SAMPLE_ROWS))
            yield from enumerate((row for part in parts for row in zip(*part, strict=True)), 1)
        except (ValueError, OSError) as error:
            raise source.error("is not a complete Parquet file. Export it again") from error


_FORMATS: dict[str, tuple[Any, ...]] = {
    "csv": (delimited_rows, "line", ".csv"),
    "tsv": (delimited_rows, "line", ".tsv", ".tab"),
    "jsonl": (json_rows, "record", ".jsonl", ".ndjson", ".json"),
    "lines": (_line_rows, "line", ".txt", ".text", ""),
    "parquet": (_parquet_rows, "row", ".parquet", ".pq"),
    "xlsx": (workbook_rows, "row", ".xlsx", ".xlsm"),
}
_CHOICES = ", ".join(_FORMATS)
