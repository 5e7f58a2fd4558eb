"""Tell a file's format, and open it with that format's reader."""

import re
from collections.abc import Callable, Generator
from itertools import islice
from typing import NamedTuple

from sktopics._base.files import open_bytes
from sktopics._readers import plain
from sktopics._readers.columns import name_key, names_text
from sktopics._readers.first_row import SURVEY_CODE
from sktopics._readers.mail import ENVELOPE, mailbox_rows
from sktopics._readers.parquet import parquet_parts, parquet_rows
from sktopics._readers.records import json_rows
from sktopics._readers.source import SAMPLE_ROWS, Row, Source, suffix_of
from sktopics._readers.subtitles import TIMING, subtitle_rows
from sktopics._readers.tables import delimited_rows, workbook_rows


class _Format(NamedTuple):
    reader: Callable[[Source], Generator[Row]]
    unit: str  # what a message calls a place in the file
    suffixes: tuple[str, ...] = ()


_FORMATS = {
    "csv": _Format(delimited_rows, "line", (".csv",)),
    "tsv": _Format(delimited_rows, "line", (".tsv", ".tab")),
    "jsonl": _Format(json_rows, "record", (".jsonl", ".ndjson", ".json")),
    "lines": _Format(plain.line_rows, "line", (".txt", ".text", "")),
    "paragraphs": _Format(plain.paragraph_rows, "line"),
    "sections": _Format(plain.section_rows, "line"),
    "parquet": _Format(parquet_rows, "row", (".parquet", ".pq")),
    "xlsx": _Format(workbook_rows, "row", (".xlsx", ".xlsm")),
    "mbox": _Format(mailbox_rows, "message", (".mbox", ".mbx")),
    "subtitles": _Format(subtitle_rows, "line", (".vtt", ".srt")),
}
_CHOICES = ", ".join(_FORMATS)
_OR_CHOOSE = f"or choose from {_CHOICES} with file_format (--format)"

_TAGGED = re.compile(
    r"(?m)^(FN .*\nVR \d|PT [A-Z]\n|TY  - |PMID- \d|%0 .*\n%\w |@\w+\{\S+,$|EXPORT DATE:)"
)
_TAGGED_SUFFIXES = (".ris", ".bib", ".nbib", ".enw", ".ciw")
_MAIL_HEADERS = re.compile(
    r"(?i)((From|To|Cc|Date|Sent|Subject|Received|Return-Path|Delivered-To|Message-ID"
    r"|MIME-Version|Content-Type|X-[\w-]+):.*\n([ \t].*\n)*){2}"
)


def open_table(source: Source) -> Generator[Row]:
    """Yield the columns' names, and then the rows."""
    if source.file_format not in (None, *_FORMATS):
        raise ValueError(f"Unknown format {source.file_format!r}. Choose from {_CHOICES}.")
    if not source.path.exists():
        raise FileNotFoundError(f"There is no file or folder {source.path}.")
    if source.path.is_dir():
        if not _is_partitioned_table(source):
            return plain.folder_rows(source)
        source.file_format = "parquet"
    elif not source.path.is_file():
        raise source.error("is a pipe or a device. Save the documents to a file first")
    source.file_format = source.file_format or _detect_format(source)
    chosen = _FORMATS[source.file_format]
    source.unit = chosen.unit
    return chosen.reader(source)


def _is_partitioned_table(source: Source) -> bool:
    """Return whether a folder holds Parquet files, and no texts but notes about them."""
    if source.file_format == "parquet":
        return True
    parts = {path.relative_to(source.path) for path in parquet_parts(source.path)}
    return bool(parts) and all(
        name in parts or name.as_posix().upper().startswith(("_", "README", "LICEN"))
        for name in plain.folder_files(source.path)
        if suffix_of(name) in plain.TEXT_FILES
    )


def _detect_format(source: Source) -> str:
    suffix = suffix_of(source.path)
    with open_bytes(source.path) as file:
        start = file.readline(1000).removeprefix(b"\xef\xbb\xbf")
        is_mail = ENVELOPE.fullmatch(start) and re.match(rb"[\w-]+:", file.readline(1000))
    if start.startswith(b"PAR1"):
        return "parquet"
    if start.startswith(b"PK\x03\x04") and suffix == ".csv":  # renamed, not exported
        return "xlsx"
    if is_mail:
        return "mbox"
    if suffix in _TAGGED_SUFFIXES:
        raise _tagged_export(source)
    if suffix in (".eml", ".msg", ".pst"):
        raise _other_mail(source)
    found = next((name for name, each in _FORMATS.items() if suffix in each.suffixes), None)
    if found is None:
        raise ValueError(f"Cannot tell the format of {source.path}. Save it as CSV, {_OR_CHOOSE}.")
    return _detect_text_format(source) if found == "lines" else found


def _detect_text_format(source: Source) -> str:
    """Tell by its contents what a .txt file holds: programs save every kind under that name."""
    lines = list(islice(source.lines(), SAMPLE_ROWS))
    head = "".join(lines[:5])
    if _TAGGED.search(head):
        raise _tagged_export(source)
    if _MAIL_HEADERS.match(head.lstrip()):
        raise _other_mail(source)
    if head.lstrip().startswith("WEBVTT") or any(map(TIMING.fullmatch, head.splitlines()[:3])):
        return "subtitles"
    if re.match(r'\s*\{\s*"[^"\n]*"\s*:.*\}\s*$', "".join(lines[:1])):
        return "jsonl"
    cells = re.split(r'"?(?:\t|[,;|](?! ))"?', head.lstrip().partition("\n")[0].strip('"'))
    is_named = cells[1:] and any(names_text(cell, source.wanted) for cell in cells)
    is_wide = cells[3:] and "\t" in head and all(map(str.isidentifier, filter(None, cells)))
    is_survey = cells[1:] and all(map(str.isidentifier, cells)) and SURVEY_CODE.fullmatch(cells[-1])
    is_table = (
        is_named or is_wide or is_survey or any(name_key(name) != "text" for name in source.wanted)
    )
    return "tsv" if head and is_table else plain.find_layout(lines, source)


def _tagged_export(source: Source) -> ValueError:
    kind = "a tagged export, such as RIS, BibTeX, MEDLINE or Web of Science's plain text"
    return source.error(f"is {kind}. Export the records as a table, {_OR_CHOOSE}")


def _other_mail(source: Source) -> ValueError:
    kind = "e-mail, but is not a mailbox in the mbox format"
    return source.error(f"holds {kind}. Export the messages as mbox or as a table, {_OR_CHOOSE}")
