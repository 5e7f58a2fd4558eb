"""Open a file or folder of any supported format as a table."""

import json
import warnings
import zipfile
import zlib
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sktopics._utils.files import open_bytes
from sktopics._utils.optional import require
from sktopics.datasets._documents.columns import (
    SAMPLE_ROWS,
    Row,
    Table,
    find_header,
    is_blank,
    listing,
    name_columns,
    name_key,
    names_text,
)
from sktopics.datasets._documents.decoding import (
    MAX_CHARACTERS,
    detect_encoding,
    read_lines,
    too_large,
)
from sktopics.datasets._documents.delimited import read_delimited

_SUFFIXES = {
    "csv": (".csv",),
    "tsv": (".tsv", ".tab"),
    "jsonl": (".jsonl", ".ndjson", ".json"),
    "lines": (".txt", ".text", ""),
    "parquet": (".parquet", ".pq"),
    "xlsx": (".xlsx", ".xlsm"),
}
_TEXT_FILES = (".txt", ".text", ".md", ".rst", "")


def open_table(
    path: Path,
    wanted: Sequence[str],
    file_format: str | None,
    encoding: str | None,
    header: bool,
    sheet: str | None,
) -> Table:
    """Open `path`. `wanted` names the text columns, if known, and helps to find the header."""
    if file_format is not None and file_format not in _SUFFIXES:
        raise ValueError(f"Unknown format {file_format!r}. Choose from {', '.join(_SUFFIXES)}.")
    if path.is_dir():
        return Table(["id", "folder", "text"], _folder_rows(path, encoding))
    if not path.exists():
        raise FileNotFoundError(f"There is no file or folder {path}.")
    if not path.is_file():
        raise ValueError(f"{path} is a pipe or a device. Save the documents to a file first.")
    file_format = file_format or _detect_format(path, wanted)
    if file_format == "parquet":
        return _read_parquet(path)
    if file_format == "xlsx":
        return _read_workbook(path, sheet, wanted, header)
    encoding = encoding or detect_encoding(path)
    if file_format == "jsonl":
        return _read_json(path, encoding)
    if file_format == "lines":
        return Table(["id", "text"], _line_rows(path, encoding), "line", encoding)
    return read_delimited(path, encoding, "\t" if file_format == "tsv" else ",", wanted, header)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _detect_format(path: Path, wanted: Sequence[str]) -> str:
    with open_bytes(path) as file:
        start = file.read(4)
    if start == b"PAR1":
        return "parquet"
    if start == b"PK\x03\x04" and _suffix(path) in _SUFFIXES["csv"]:
        return "xlsx"  # A workbook that was renamed instead of exported.
    for name, suffixes in _SUFFIXES.items():
        if _suffix(path) in suffixes:
            # Excel's "Unicode Text" is a table in a .txt file.
            return "tsv" if name == "lines" and _starts_as_table(path, wanted) else name
    raise ValueError(
        f"Cannot tell the format of {path} from its name. Save it as CSV, or choose from "
        f"{', '.join(_SUFFIXES)} with file_format (--format)."
    )


def _starts_as_table(path: Path, wanted: Sequence[str]) -> bool:
    with open_bytes(path) as file:
        start = file.read(4096).replace(b"\0", b"").lstrip(b"\xff\xfe\xef\xbb\xbf").splitlines()
    cells = start[0].decode("utf-8", "replace").split("\t") if start else []
    is_header = len(cells) > 1 and any(names_text(cell.strip('"'), wanted) for cell in cells)
    return is_header or any(name_key(name) != "text" for name in wanted)


def _line_rows(path: Path, encoding: str) -> Generator[Row]:
    with closing(read_lines(path, encoding)) as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                yield number, (number, line)


def _folder_rows(folder: Path, encoding: str | None) -> Generator[Row]:
    files: list[Path] = []
    others: list[Path] = []
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(part.startswith((".", "__MACOSX")) for part in parts):
            (files if _suffix(path) in _TEXT_FILES else others).append(path)
    if not files:
        raise ValueError(
            f"{folder} holds no .txt, .md or .rst files. For a table, give the file's own path."
        )
    if others:
        warnings.warn(
            f"Left out {len(others)} file(s) of {folder} that are not .txt, .md or .rst, "
            f"such as {others[0].name}.",
            stacklevel=2,
        )
    for number, path in enumerate(files, 1):
        text, size = [], 0
        with closing(read_lines(path, encoding or detect_encoding(path))) as lines:
            for line in lines:
                text.append(line)
                if (size := size + len(line)) > MAX_CHARACTERS:
                    raise too_large(str(path))
        name = path.relative_to(folder).as_posix()
        yield number, (name.removesuffix(".gz"), name.rpartition("/")[0], "".join(text))


def _read_json(path: Path, encoding: str) -> Table:
    with closing(_json_records(path, encoding)) as records:
        names = {name_key(k): k for _, record in islice(records, SAMPLE_ROWS) for k in record}
    keys = {name: name_key(name) for name in names.values()}

    def rows() -> Generator[Row]:
        with closing(_json_records(path, encoding)) as records:
            for number, record in records:
                cells = {keys.get(name) or name_key(name): cell for name, cell in record.items()}
                if len(cells) < len(record):
                    raise ValueError(
                        f"Record {number} of {path} has keys that differ only in letter case or "
                        f"spacing: {listing(list(record))}. Rename one."
                    )
                yield number, [cells.get(key) for key in names]

    return Table([name.strip() for name in names.values()], rows(), "record", encoding)


def _json_records(path: Path, encoding: str) -> Generator[tuple[int, dict[str, Any]]]:
    """Yield the objects of a JSON Lines file, or of a file that holds one JSON array."""
    with open_bytes(path) as file:
        is_array = file.read(4096).lstrip(b"\xff\xfe\xef\xbb\xbf\0 \t\r\n").startswith(b"[")
    with closing(read_lines(path, encoding, bounded=not is_array)) as lines:
        values = (
            enumerate(_parse_json("".join(lines), 1, path), 1)
            if is_array
            else (
                (n, _parse_json(line, n, path)) for n, line in enumerate(lines, 1) if line.strip()
            )
        )
        for number, value in values:
            if not isinstance(value, dict | str | None):
                raise ValueError(
                    f'Record {number} of {path} is not an object such as {{"text": "..."}}.'
                )
            yield number, dict(_flatten(value)) if isinstance(value, dict) else {"text": value}


def _parse_json(text: str, line: int, path: Path) -> Any:
    try:
        return json.loads(text.rstrip(), strict=False)
    except json.JSONDecodeError as error:
        line, problem = line + error.lineno - 1, error.msg.removesuffix(" at")
    except RecursionError:
        problem = "Nested too deeply"
    raise ValueError(
        f"Line {line} of {path} is not valid JSON ({problem}). Write one complete object a line."
    )


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _read_parquet(path: Path) -> Table:
    parquet = require("pyarrow.parquet", "parquet", "Reading Parquet")

    @contextmanager
    def opened() -> Iterator[Any]:
        with open_bytes(path) as file:
            try:
                yield parquet.ParquetFile(file)
            except (ValueError, OSError) as error:
                raise ValueError(
                    f"{path} is not a complete Parquet file. Copy or export it again."
                ) from error

    def rows() -> Generator[Row]:
        with opened() as table:
            batches = (
                zip(*(column.to_pylist() for column in batch.columns), strict=True)
                for batch in table.iter_batches(SAMPLE_ROWS)
            )
            yield from enumerate(chain.from_iterable(batches), 1)

    with opened() as table:
        return Table(list(table.schema_arrow.names), rows())


def _read_workbook(path: Path, sheet: str | None, wanted: Sequence[str], header: bool) -> Table:
    with _open_workbook(path) as book:
        titles = [page.title for page in book.worksheets]
        samples = {
            page.title: list(islice(_sheet_rows(page), 100))
            for page in book.worksheets
            if (name_key(page.title) == name_key(sheet) if sheet else page.sheet_state == "visible")
        }
    if sheet and not samples:
        raise ValueError(f"{path} has no sheet {sheet!r}. Choose from {listing(titles)}.")
    filled = [title for title, rows in samples.items() if rows]
    if not filled:
        raise ValueError(f"{path} is empty.")
    named = [t for t in filled if any(names_text(c, wanted) for _, r in samples[t][:30] for c in r)]
    tables = named or [title for title in filled if len(samples[title]) > 1] or filled
    if len(tables) > 1:
        raise ValueError(
            f"{path} has several sheets. Choose from {listing(tables)} with sheet (--sheet)."
        )
    sample = samples[tables[0]]
    width = max(len(cells) for _, cells in sample)
    top, names = sample[find_header([c for _, c in sample], wanted)] if header else (0, ())
    columns = name_columns([*names, *[None] * (width - len(names))])

    def rows() -> Generator[Row]:
        previous = top or sample[0][0]
        with _open_workbook(path) as book:
            for number, cells in _sheet_rows(book[tables[0]]):
                if number > top:
                    if width == 1:  # In a single column, a gap is an empty document.
                        yield from ((gap, [None]) for gap in range(previous + 1, number))
                    yield number, [*cells, *[None] * (width - len(cells))]
                    previous = number

    return Table(columns, rows(), has_guessed_header=header)


@contextmanager
def _open_workbook(path: Path) -> Iterator[Any]:
    openpyxl = require("openpyxl", "xlsx", "Reading xlsx")
    with open_bytes(path) as file:
        try:
            with warnings.catch_warnings():  # About styles and extensions, which are not read.
                warnings.filterwarnings("ignore", module="openpyxl")
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            with closing(book):
                yield book
        except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError) as error:
            raise ValueError(
                f"{path} is not a complete xlsx workbook, or has a password. Save it again."
            ) from error


def _sheet_rows(page: Any) -> Iterator[Row]:
    """Yield the rows that are not blank, without their trailing empty cells."""
    page.reset_dimensions()  # Some programs record too small a size.
    for number, values in enumerate(page.iter_rows(values_only=True), 1):
        cells = [v.replace("_x000D_", "\r") if isinstance(v, str) else v for v in values]
        while cells and is_blank(cells[-1]):
            cells.pop()
        if cells:
            yield number, cells
