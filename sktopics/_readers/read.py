"""Read a file's documents: open it as a table, choose its columns, and convert their cells."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from numbers import Number
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sktopics._base.checks import COUNT, one_of
from sktopics._readers.cells import as_text
from sktopics._readers.columns import choose_column, guess_text_column
from sktopics._readers.dates import parse_dates
from sktopics._readers.formats import open_table
from sktopics._readers.names import find_name, is_text_name, name_key
from sktopics._readers.numbers import parse_numbers
from sktopics._readers.source import MAX_CHARACTERS, SAMPLE_ROWS, TOO_LARGE, Row, Source

# An id such as 0015g00000aB, in which letter case can matter.
_CASE_SENSITIVE_ID = re.compile(r"(?=.*\d)[\w-]{8,}")

_DECIMAL = one_of(None, ".", ",")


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
    outcomes, weights, clusters : ndarray, ndarray, list of str
        None unless a column was named. The first two hold numbers, with NaN for no answer.
        Clusters are read as groups are.
    text_columns, encoding : tuple of str, str or None
        What the reader chose.
    columns, places, file_format : sequence of str, dict of str to int, str or None
        The names of all the file's columns, the position of each that was read as "id", "date" or
        the like, and the file's format, which is None for a folder of texts.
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
    outcomes: np.ndarray | None = field(default=None, repr=False)
    weights: np.ndarray | None = field(default=None, repr=False)
    clusters: list[str | None] | None = field(default=None, repr=False)
    columns: Sequence[str] = field(default=(), repr=False)
    places: dict[str, int] = field(default_factory=dict, repr=False)
    file_format: str | None = field(default=None, repr=False)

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
    outcome_column: str | None = None,
    weight_column: str | None = None,
    cluster_column: str | None = None,
    decimal: str | None = None,
    file_format: str | None = None,
    encoding: str | None = None,
    header: bool = True,
    sheet: str | None = None,
    quoted: bool | None = None,
    on_row: Callable[[Sequence[Any]], object] | None = None,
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
    outcome_column, weight_column, cluster_column : str, default=None
        Further columns, for :func:`sktopics.inspection.drivers` and its like. The first two may
        hold numbers as people export them, such as "4/5", "1.234,50 €", "yes" or "N/A".
    decimal : {".", ","}, default=None
        Their decimal mark, which is needed only if all could be read either way, as "1,250" can.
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
    on_row : callable, default=None
        It is called with each document's row: all its cells, as the file stores them, in the order
        of the result's `columns`. A row may lack empty cells at its end.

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
    _DECIMAL.check(decimal, "decimal")
    names = {
        "id": id_column,
        "group": group_column,
        "label": label_column,
        "date": date_column,
        "outcome": outcome_column,
        "weight": weight_column,
        "cluster": cluster_column,
    }
    request = _Request(names, on_row, date_format, decimal)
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
    on_row: Callable[[Sequence[Any]], object] | None = None,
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
    return _read_chunks(source, _Request({"id": id_column}, on_row), chunk_size)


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

    names: dict[str, str | None]  # the column for each role, such as "id" or "date"
    on_row: Callable[[Sequence[Any]], object] | None
    date_format: str | None = None
    decimal: str | None = None


@dataclass(frozen=True)
class _Columns:
    """A table's column names, and the positions of those that give each part of a document."""

    names: Sequence[str]
    text: list[int]
    others: dict[str, int]  # by role, as in `_Request`

    def in_use(self) -> set[int]:
        """Return the positions of all the columns that are read."""
        return {*self.text, *self.others.values()}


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
            in_use = columns.in_use() if request.on_row is None else set(range(len(names)))
            narrowed = replace(source, columns_in_use=in_use)
            rows = stack.enter_context(closing(open_table(narrowed)))
            next(rows)  # the names

        n_read = 0
        while True:
            chunk = islice(rows, chunk_size)
            documents = _make_documents(chunk, n_read, columns, request, source)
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
    if source.text_columns:
        text = [choose_column(names, name, source) for name in source.text_columns]
    else:
        text = [guess_text_column(names, sample, source)]
    others = {}
    for role, name in request.names.items():
        if name:
            others[role] = choose_column(names, name, source)
    called_id = find_name(names, "id")
    if called_id:
        others.setdefault("id", called_id[0])
    if others.get("label") in text:
        problem = f"would give {names[others['label']]!r} as both text and label"
        raise source.error(f"{problem}. Name another with text_column (--text-column)")
    return _Columns(names, text, others)


def _make_documents(
    rows: Iterator[Row], n_earlier: int, columns: _Columns, request: _Request, source: Source
) -> Documents:
    """Return the documents of these rows, which follow `n_earlier` others in the file."""
    # Only the cells in use are kept, since the rest of a wide table may not fit in memory.
    cells: dict[str, list[Any]] = {role: [] for role in columns.others}
    texts = []
    numbers = []
    for row in rows:
        texts.append(_join_text(row, columns.text, source))
        numbers.append(row.number)
        if request.on_row is not None:
            request.on_row(row.cells)
        for role, place in columns.others.items():
            cell = row.cells[place] if place < len(row.cells) else ""
            is_stored_number = role in ("outcome", "weight") and isinstance(cell, Number)
            cells[role].append(cell if is_stored_number else as_text(cell, ", "))

    def read_numbers(role: str) -> np.ndarray:
        def error(position: int, cell: str, problem: str) -> ValueError:
            subject = f"{cell} in the column {columns.names[columns.others[role]]!r},"
            return source.error(problem, numbers[position], subject)

        advice = "Give the decimal mark with decimal (--decimal), as '.' or ','"
        return parse_numbers(cells[role], request.decimal, error, advice)

    dates = None
    if "date" in cells:
        dates = parse_dates(cells["date"], request.date_format, numbers, source)
    row_numbers = range(n_earlier + 1, n_earlier + len(texts) + 1)
    return Documents(
        texts=texts,
        ids=cells["id"] if "id" in cells else list(map(str, row_numbers)),
        groups=_unify_spellings(cells["group"]) if "group" in cells else None,
        dates=dates,
        text_columns=tuple(columns.names[place] for place in columns.text),
        encoding=source.encoding,
        skipped=source.skipped,
        labels=[cell or None for cell in cells["label"]] if "label" in cells else None,
        outcomes=read_numbers("outcome") if "outcome" in cells else None,
        weights=read_numbers("weight") if "weight" in cells else None,
        clusters=_unify_spellings(cells["cluster"]) if "cluster" in cells else None,
        columns=columns.names,
        places=columns.others,
        file_format=source.file_format,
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
