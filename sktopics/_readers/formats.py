"""Tell a file's format, and open it with that format's reader."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Generator
from itertools import islice
from typing import NamedTuple

from sktopics._base.checks import NONE, one_of
from sktopics._base.files import open_bytes
from sktopics._readers.delimited import read_delimited
from sktopics._readers.folders import list_files, read_folder
from sktopics._readers.layout import detect_layout
from sktopics._readers.mail import read_mailbox, starts_mailbox
from sktopics._readers.names import SURVEY_CODE, has_text_name, name_key
from sktopics._readers.parquet import (
    PARQUET_MAGIC,
    PARQUET_SUFFIXES,
    list_parquet_parts,
    read_parquet,
)
from sktopics._readers.plain import read_lines, read_paragraphs, read_sections
from sktopics._readers.records import read_json
from sktopics._readers.source import SAMPLE_ROWS, Row, Source, suffix_of
from sktopics._readers.subtitles import read_subtitles, starts_subtitles
from sktopics._readers.workbook import read_workbook


class _Format(NamedTuple):
    """A format's reader, what a message calls a place in such a file, and its usual suffixes."""

    reader: Callable[[Source], Generator[Row]]
    unit: str
    suffixes: tuple[str, ...] = ()


_FORMATS = {
    "csv": _Format(read_delimited, "line", (".csv",)),
    "tsv": _Format(read_delimited, "line", (".tsv", ".tab")),
    "jsonl": _Format(read_json, "record", (".jsonl", ".ndjson", ".json")),
    "lines": _Format(read_lines, "line", (".txt", ".text", "")),
    "paragraphs": _Format(read_paragraphs, "line"),
    "sections": _Format(read_sections, "line"),
    "parquet": _Format(read_parquet, "row", PARQUET_SUFFIXES),
    "xlsx": _Format(read_workbook, "row", (".xlsx", ".xlsm")),
    "mbox": _Format(read_mailbox, "message", (".mbox", ".mbx")),
    "subtitles": _Format(read_subtitles, "line", (".vtt", ".srt")),
}
_FILE_FORMAT = one_of(*_FORMATS) | NONE
_OR_NAME_THE_FORMAT = f"or choose from {', '.join(_FORMATS)} with file_format (--format)"

# The most bytes of a first line that are read to look for a format's mark. It may be binary.
_MAX_MARK_BYTES = 1000
# The lines, from the start of a text file, in which the other formats show themselves.
_MARK_LINES = 5
# This many tab-separated identifiers are a header, even if none is a usual name.
_MIN_UNKNOWN_NAMES = 4

_ZIP_MAGIC = b"PK\x03\x04"
# Files beside a Parquet table that are notes on it, such as "_SUCCESS", and not documents.
_NOTE_PREFIXES = ("_", "README", "LICEN")

# Bibliographies with a tag on each line, which would give a document for each tag.
_TAGGED_SUFFIXES = (".ris", ".bib", ".nbib", ".enw", ".ciw")
_TAGGED_START = re.compile(
    r"(?m)^(FN .*\nVR \d|PT [A-Z]\n"  # Web of Science
    r"|TY  - "  # RIS
    r"|PMID- \d"  # MEDLINE
    r"|%0 .*\n%\w "  # EndNote
    r"|@\w+\{\S+,$"  # BibTeX
    r"|EXPORT DATE:)"  # Scopus
)
# E-mail in other forms than mbox.
_MAIL_SUFFIXES = (".eml", ".msg", ".pst")
_TWO_MAIL_HEADERS = re.compile(
    r"(?i)((From|To|Cc|Date|Sent|Subject|Received|Return-Path|Delivered-To|Message-ID"
    r"|MIME-Version|Content-Type|X-[\w-]+):.*\n([ \t].*\n)*){2}"
)
_JSON_OBJECT = re.compile(r'\s*\{\s*"[^"\n]*"\s*:.*\}\s*$')
# A separator, with any quotes around it. One that a space follows is punctuation.
_CELL_BOUNDARY = re.compile(r'"?(?:\t|[,;|](?! ))"?')


def open_table(source: Source) -> Generator[Row]:
    """Return a generator of the columns' names, and then the rows. It must be closed.

    This fills in the `file_format` and the `unit` of `source`.
    """
    _FILE_FORMAT.check(source.file_format, "file_format")
    if not source.path.exists():
        raise FileNotFoundError(f"There is no file or folder {source.path}.")
    if source.path.is_dir():
        if not _is_partitioned_table(source):
            return read_folder(source)
        source.file_format = "parquet"
    elif not source.path.is_file():
        raise source.error("is a pipe or a device. Save the documents to a file first")
    if source.file_format is None:
        source.file_format = _detect_format(source)
    file_format = _FORMATS[source.file_format]
    source.unit = file_format.unit
    return file_format.reader(source)


def _is_partitioned_table(source: Source) -> bool:
    """Return whether a folder holds Parquet files, and no texts but notes about them."""
    if source.file_format == "parquet":
        return True
    parts = {path.relative_to(source.path) for path in list_parquet_parts(source.path)}
    if not parts:
        return False
    texts, _ = list_files(source.path)
    others = [name for name in texts if name not in parts]  # A part may have no suffix.
    return all(name.as_posix().upper().startswith(_NOTE_PREFIXES) for name in others)


def _detect_format(source: Source) -> str:
    """Return a file's format, by its first bytes or else by its suffix."""
    suffix = suffix_of(source.path)
    with open_bytes(source.path) as file:
        first_line = file.readline(_MAX_MARK_BYTES).removeprefix(BOM_UTF8)
        second_line = file.readline(_MAX_MARK_BYTES)
    if first_line.startswith(PARQUET_MAGIC):
        return "parquet"
    if first_line.startswith(_ZIP_MAGIC) and suffix == ".csv":  # renamed, and not exported
        return "xlsx"
    if starts_mailbox(first_line, second_line):
        return "mbox"

    if suffix in _TAGGED_SUFFIXES:
        raise _tagged_export_error(source)
    if suffix in _MAIL_SUFFIXES:
        raise _other_mail_error(source)
    if suffix in _FORMATS["lines"].suffixes:
        return _detect_text_format(source)
    for name, file_format in _FORMATS.items():
        if suffix in file_format.suffixes:
            return name
    raise ValueError(
        f"Cannot tell the format of {source.path}. Save it as CSV, {_OR_NAME_THE_FORMAT}."
    )


def _detect_text_format(source: Source) -> str:
    """Return the format of a .txt file by its contents, since programs save every kind as that."""
    head = list(islice(source.lines(), SAMPLE_ROWS))
    start = "".join(head[:_MARK_LINES])
    if not start:
        return "lines"
    if _TAGGED_START.search(start):
        raise _tagged_export_error(source)
    if _TWO_MAIL_HEADERS.match(start.lstrip()):
        raise _other_mail_error(source)
    if starts_subtitles(start):
        return "subtitles"
    if _JSON_OBJECT.match(head[0]):
        return "jsonl"
    if _starts_table(start, source):
        return "tsv"  # Its reader finds any separator.
    return detect_layout(head, source)


def _starts_table(start: str, source: Source) -> bool:
    """Return whether a text starts with a header, or the caller named a column that needs one."""
    if any(name_key(name) != "text" for name in source.text_columns):
        return True
    first_line = start.lstrip().partition("\n")[0]
    cells = _CELL_BOUNDARY.split(first_line.strip('"'))
    if len(cells) == 1:
        return False
    if has_text_name(cells, source.text_columns):
        return True
    if not all(cell.isidentifier() for cell in cells if cell):
        return False
    is_database_export = len(cells) >= _MIN_UNKNOWN_NAMES and "\t" in start
    is_survey = all(cells) and bool(SURVEY_CODE.fullmatch(cells[-1]))
    return is_database_export or is_survey


def _tagged_export_error(source: Source) -> ValueError:
    kind = "a tagged export, such as RIS, BibTeX, MEDLINE or Web of Science's plain text"
    return source.error(f"is {kind}. Export the records as a table, {_OR_NAME_THE_FORMAT}")


def _other_mail_error(source: Source) -> ValueError:
    problem = "holds e-mail, but is not a mailbox in the mbox format"
    advice = f"Export the messages as mbox or as a table, {_OR_NAME_THE_FORMAT}"
    return source.error(f"{problem}. {advice}")
