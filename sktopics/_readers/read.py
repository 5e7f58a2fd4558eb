"""The public readers."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

import pandas as pd

from sktopics._readers.cells import as_text
from sktopics._readers.columns import (
    called,
    choose_column,
    guess_text_column,
    name_key,
    names_text,
)
from sktopics._readers.dates import parse_dates
from sktopics._readers.formats import open_table
from sktopics._readers.source import MAX_CHARACTERS, SAMPLE_ROWS, TOO_LARGE, Row, Source

_NAME_TEXT = "Name another with text_column (--text-column)"
_CODE = re.compile(r"(?=.*\d)[\w-]{8,}")  # In an id such as 0015g00000aB, letter case can matter.


@dataclass(frozen=True, eq=False)
class Documents:
    """Documents read from a file, with one entry for each input row.

    Attributes
    ----------
    texts, ids : list of str
        An empty cell gives "". Without an id column, the ids are numbers from 1, or files' paths.
    groups, labels, dates : list of str, list of str, pandas.DatetimeIndex
        None unless a column was named. An empty cell gives None or NaT. Groups that differ only in
        letter case, spacing or a final full stop get their commonest spelling.
    text_columns, encoding : tuple of str, str or None
        What the reader chose.
    skipped : Counter
        How many rows gave no document, for each reason. Chunks share one count for their file.
    """

    texts: list[str] = field(repr=False)
    ids: list[str] = field(repr=False)
    groups: list[str | None] | None = field(default=None, repr=False)
    dates: pd.DatetimeIndex | None = field(default=None, repr=False)
    text_columns: tuple[str, ...] = ()
    encoding: str | None = None
    skipped: Counter[str] = field(default_factory=Counter, repr=False)
    labels: list[str | None] | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.texts)


def read_documents(
    path: str | os.PathLike[str],
    *,
    text_column: str | Sequence[str] | None = None,
    id_column: str | None = None,
    group_column: str | None = None,
    label_column: str | None = None,
    date_column: str | None = None,
    date_format: str | None = None,
    file_format: str | None = None,
    encoding: str | None = None,
    header: bool = True,
    sheet: str | None = None,
    quoted: bool | None = None,
) -> Documents:
    """Read documents from a table, a file with one document a line, or a folder of text files.

    Where the file could be read in two ways, a `ValueError` names the parameter that settles it.

    Parameters
    ----------
    path : str or path-like
        A CSV, TSV, JSON, text, Parquet, xlsx, mbox or subtitle file, gzipped or not. Or a folder
        of text files, or of a Parquet table's parts.
    text_column : str or sequence of str, default=None
        The column that holds the text, or several to join. By default the obvious one.
    id_column, group_column, label_column, date_column : str, default=None
        Names match in any letter case, and a survey's column also by its question. A column
        called "id" needs no naming. For a folder, the group "folder" is each file's subfolder.
        Dates with a time zone are converted to UTC.
    date_format : str, default=None
        The dates' layout in `strptime` codes, such as ``"%d/%m/%Y"``.
    file_format : str, default=None
        "csv", "tsv", "jsonl", "parquet", "xlsx", "mbox" or "subtitles". For plain text, "lines",
        "paragraphs" or "sections". By default it follows from the file's name and first lines.
    encoding : str, default=None
        By default UTF-8, or what the file marks. Any other is a guess, with a warning.
    header : bool, default=True
        Whether a CSV, TSV or xlsx file names its columns. If not, they are "1", "2" and so on.
    sheet : str, default=None
        The sheet of a workbook, or the list in a JSON object, if there are several.
    quoted : bool, default=None
        Whether quotes enclose fields, or are just text. By default they may be text only in TSV.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     _ = (path := Path(folder, "notes.csv")).write_text("Day;Text\\n31.01.2024;Rain\\n")
    ...     read_documents(path).texts
    ['Rain']
    """
    source = _source(path, text_column, file_format, encoding, header, sheet, quoted)
    others = [id_column, group_column, label_column, date_column]
    (documents,) = _chunks(source, None, others, date_format)
    return documents


def iter_documents(
    path: str | os.PathLike[str],
    chunk_size: int = 10_000,
    *,
    text_column: str | Sequence[str] | None = None,
    id_column: str | None = None,
    file_format: str | None = None,
    encoding: str | None = None,
    header: bool = True,
    sheet: str | None = None,
    quoted: bool | None = None,
) -> Generator[Documents]:
    """Yield the texts and ids that :func:`read_documents` gives, `chunk_size` at a time."""
    if chunk_size < 1:
        raise ValueError(f"chunk_size must be at least 1, got {chunk_size}.")
    source = _source(path, text_column, file_format, encoding, header, sheet, quoted)
    return _chunks(source, chunk_size, [id_column, None, None, None], None)


def read_column_names(
    path: str | os.PathLike[str],
    *,
    file_format: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    quoted: bool | None = None,
    text_columns: Sequence[str] = (),
) -> set[str]:
    """Return the names of a table's columns, each as `name_key` spells it: "Topic_0" is "topic 0".

    `text_columns` are names that the header is expected to hold. They help to find it below a
    title. The other parameters are those of `read_documents`.
    """
    source = _source(path, text_columns, file_format, encoding, True, sheet, quoted)
    with closing(open_table(source)) as table:
        return {name_key(name) for name in next(table)[1]}


def _source(path: Any, text_column: str | Sequence[str] | None, *options: Any) -> Source:
    wanted = [text_column] if isinstance(text_column, str) else text_column
    return Source(Path(path).expanduser(), () if wanted is None else list(wanted), *options)


def _chunks(source: Source, size: int | None, others: list, layout: Any) -> Generator[Documents]:
    with ExitStack() as stack:
        table = stack.enter_context(closing(open_table(source)))
        columns = next(table)[1]
        source.in_use = _text_candidates(columns, source)
        sample = list(islice(table, SAMPLE_ROWS))
        if not (sample and columns):
            raise source.error("holds no documents")
        text = [choose_column(columns, name, source) for name in source.wanted]
        text = text or [guess_text_column(columns, sample, source)]
        key, group, label, day = (
            choose_column(columns, name, source) if name else None for name in others
        )
        key = next(iter(called(columns, "id")), None) if key is None else key
        if label in text:
            raise source.error(
                f"would give {columns[label]!r} as both text and label. {_NAME_TEXT}"
            )
        rest = [key, group, label, day]
        rows: Iterator[Row] = chain(sample, table)
        if source.file_format == "parquet":  # Start again, with the columns that were chosen.
            table.close()
            in_use = {c for c in [*text, *rest] if c is not None}
            table = stack.enter_context(closing(open_table(replace(source, in_use=in_use))))
            rows = islice(table, 1, None)
        counter = count(1)
        while picked := [_pick(row, text, rest, source) for row in islice(rows, size)]:
            numbers, texts, ids, groups, cells, days = map(list, zip(*picked, strict=True))
            yield Documents(
                texts=texts,
                ids=[str(next(counter)) for _ in ids] if key is None else ids,
                groups=None if group is None else _groups(groups),
                dates=None if day is None else parse_dates(days, layout, numbers, source),
                text_columns=tuple(columns[c] for c in text),
                encoding=source.encoding,
                skipped=source.skipped,
                labels=None if label is None else [cell or None for cell in cells],
            )


def _text_candidates(columns: Sequence[str], source: Source) -> set[int] | None:
    """Return the columns whose cells are needed to choose the text's. None stands for any."""
    if source.wanted:
        return set()
    if called(columns, "text"):
        return {c for c, name in enumerate(columns) if names_text(name)}
    return None


def _pick(row: Row, text: list[int], others: list[int | None], source: Source) -> tuple[Any, ...]:
    number, cells = row
    if len(cells) <= max(text):
        raise source.error("ends before its text. Put quotes around any line break", number)
    if len(joined := "\n".join(filter(None, (as_text(cells[c]) for c in text)))) > MAX_CHARACTERS:
        raise source.error(TOO_LARGE, number)
    rest = ("" if c is None or c >= len(cells) else as_text(cells[c], ", ") for c in others)
    return number, joined, *rest


def _groups(groups: list[str]) -> list[str | None]:
    """Give each group its commonest spelling, so that "North" and "NORTH." are one."""
    spellings: dict[str, str] = {}
    for group, _ in Counter(filter(None, groups)).most_common():
        spellings.setdefault(_group_key(group), group)
    return [spellings[_group_key(group)] if group else None for group in groups]


def _group_key(group: str) -> str:
    if _CODE.fullmatch(group):
        return group
    return " ".join(unicodedata.normalize("NFKC", group).casefold().split()).removesuffix(".")
