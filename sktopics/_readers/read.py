"""Read a file's documents: open it as a table, choose its columns, and convert their cells."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from sktopics._base.checks import COUNT
from sktopics._readers.cells import as_text
from sktopics._readers.columns import choose_column, guess_text_column
from sktopics._readers.dates import parse_dates
from sktopics._readers.formats import open_table
from sktopics._readers.names import find_name, is_text_name, name_key
from sktopics._readers.source import MAX_CHARACTERS, SAMPLE_ROWS, TOO_LARGE, Row, Source

# An id such as 0015g00000aB, in which letter case can matter.
_CASE_SENSITIVE_ID = re.compile(r"(?=.*\d)[\w-]{8,}")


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
    ...     path = Path(folder, "notes.csv")
    ...     _ = path.write_text("Day;Text\\n31.01.2024;Rain\\n")
    ...     read_documents(path).texts
    ['Rain']
    """
    source = Source(
        Path(path).expanduser(),
        _as_names(text_column),
        file_format=file_format,
        encoding=encoding,
        header=header,
        sheet=sheet,
        quoted=quoted,
    )
    request = _Request(id_column, group_column, label_column, date_column, date_format)
    (documents,) = _read_chunks(source, request, chunk_size=None)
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
    """Yield the texts and ids that :func:`read_documents` gives, `chunk_size` at a time.

    The file may be larger than memory, unless it is a workbook or one JSON value. The other
    parameters are those of :func:`read_documents`.
    """
    COUNT.check(chunk_size, "chunk_size")
    source = Source(
        Path(path).expanduser(),
        _as_names(text_column),
        file_format=file_format,
        encoding=encoding,
        header=header,
        sheet=sheet,
        quoted=quoted,
    )
    return _read_chunks(source, _Request(id_column), chunk_size)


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
    source = Source(
        Path(path).expanduser(),
        _as_names(text_columns),
        file_format=file_format,
        encoding=encoding,
        sheet=sheet,
        quoted=quoted,
    )
    with closing(open_table(source)) as table:
        return {name_key(name) for name in next(table).cells}


def _as_names(names: str | Sequence[str] | None) -> list[str]:
    """Return one name, several or none as a list."""
    if names is None:
        return []
    return [names] if isinstance(names, str) else list(names)


class _Request(NamedTuple):
    """What the caller of `read_documents` asked for beside the text."""

    id_column: str | None = None
    group_column: str | None = None
    label_column: str | None = None
    date_column: str | None = None
    date_format: str | None = None


@dataclass(frozen=True)
class _Columns:
    """A table's column names, and the positions of those that give each part of a document."""

    names: Sequence[str]
    text: list[int]
    id: int | None
    group: int | None
    label: int | None
    date: int | None

    def in_use(self) -> set[int]:
        """Return the positions of all the columns that are read."""
        places = [*self.text, self.id, self.group, self.label, self.date]
        return {place for place in places if place is not None}


def _read_chunks(source: Source, request: _Request, chunk_size: int | None) -> Generator[Documents]:
    """Yield the documents, `chunk_size` at a time, or all at once if that is None."""
    with ExitStack() as stack:
        table = stack.enter_context(closing(open_table(source)))
        names = next(table).cells
        source.columns_in_use = _text_candidates(names, source)
        sample = list(islice(table, SAMPLE_ROWS))
        if not sample or not names:
            raise source.error("holds no documents")
        columns = _choose_columns(names, sample, request, source)

        rows: Iterator[Row] = chain(sample, table)
        if source.file_format == "parquet":  # The sample lacks some of the columns now chosen.
            table.close()
            narrowed = replace(source, columns_in_use=columns.in_use())
            rows = stack.enter_context(closing(open_table(narrowed)))
            next(rows)  # the names

        n_read = 0
        while True:
            chunk = islice(rows, chunk_size)
            documents = _make_documents(chunk, n_read, columns, request.date_format, source)
            if len(documents) == 0:
                return
            n_read += len(documents)
            yield documents


def _text_candidates(names: Sequence[str], source: Source) -> set[int] | None:
    """Return the columns whose cells are needed to guess the text's. None stands for any."""
    if source.text_columns:
        return set()
    if find_name(names, "text"):
        return {place for place, name in enumerate(names) if is_text_name(name)}
    return None


def _choose_columns(
    names: Sequence[str], sample: Sequence[Row], request: _Request, source: Source
) -> _Columns:
    """Return the columns that the caller named, with defaults for the text and the id."""

    def choose(name: str | None) -> int | None:
        return choose_column(names, name, source) if name else None

    if source.text_columns:
        text = [choose_column(names, name, source) for name in source.text_columns]
    else:
        text = [guess_text_column(names, sample, source)]
    called_id = find_name(names, "id")
    default_id = called_id[0] if called_id else None
    columns = _Columns(
        names,
        text,
        id=choose(request.id_column) if request.id_column else default_id,
        group=choose(request.group_column),
        label=choose(request.label_column),
        date=choose(request.date_column),
    )
    if columns.label is not None and columns.label in text:
        problem = f"would give {names[columns.label]!r} as both text and label"
        raise source.error(f"{problem}. Name another with text_column (--text-column)")
    return columns


def _make_documents(
    rows: Iterator[Row], n_earlier: int, columns: _Columns, date_format: str | None, source: Source
) -> Documents:
    """Return the documents of these rows, which follow `n_earlier` others in the file."""
    # Only the cells in use are kept, since the rest of a wide table may not fit in memory.
    others = {columns.id, columns.group, columns.label, columns.date}
    cells: dict[int, list[str]] = {place: [] for place in others if place is not None}
    texts = []
    numbers = []
    for row in rows:
        texts.append(_join_text(row, columns.text, source))
        numbers.append(row.number)
        for place, column in cells.items():
            column.append(as_text(row.cells[place], ", ") if place < len(row.cells) else "")

    if columns.id is None:
        ids = [str(n_earlier + number) for number in range(1, len(texts) + 1)]
    else:
        ids = cells[columns.id]
    groups = None
    if columns.group is not None:
        groups = _unify_spellings(cells[columns.group])
    labels = None
    if columns.label is not None:
        labels = [cell or None for cell in cells[columns.label]]
    dates = None
    if columns.date is not None:
        dates = parse_dates(cells[columns.date], date_format, numbers, source)

    return Documents(
        texts=texts,
        ids=ids,
        groups=groups,
        dates=dates,
        text_columns=tuple(columns.names[place] for place in columns.text),
        encoding=source.encoding,
        skipped=source.skipped,
        labels=labels,
    )


def _join_text(row: Row, places: list[int], source: Source) -> str:
    """Return the row's cells in these columns, with a line break between the filled ones."""
    parts = []
    for place in places:
        if place >= len(row.cells):
            problem = "ends before its text. Put quotes around any line break"
            raise source.error(problem, row.number)
        part = as_text(row.cells[place])
        if part:
            parts.append(part)
    text = "\n".join(parts)
    if len(text) > MAX_CHARACTERS:
        raise source.error(TOO_LARGE, row.number)
    return text


def _unify_spellings(groups: list[str]) -> list[str | None]:
    """Return each group in its commonest spelling, so that "North" and "NORTH." are one."""
    commonest: dict[str, str] = {}
    respelled: dict[str, str | None] = {"": None}
    for group, _ in Counter(groups).most_common():
        if group:
            respelled[group] = commonest.setdefault(_group_key(group), group)
    return [respelled[group] for group in groups]


def _group_key(group: str) -> str:
    """Return a group without its letter case, spacing and final full stop, unless it is an id."""
    if _CASE_SENSITIVE_ID.fullmatch(group):
        return group
    words = unicodedata.normalize("NFKC", group).casefold().split()
    return " ".join(words).removesuffix(".")
