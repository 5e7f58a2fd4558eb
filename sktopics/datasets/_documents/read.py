"""The public readers."""

import os
import re
import unicodedata
import warnings
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd

from sktopics.datasets._documents.columns import (
    SAMPLE_ROWS,
    Row,
    Table,
    find_column,
    guess_text_column,
    name_key,
)
from sktopics.datasets._documents.dates import parse_dates
from sktopics.datasets._documents.decoding import MAX_CHARACTERS, too_large
from sktopics.datasets._documents.formats import open_table

_COLOUR_CODE = re.compile("\x1b\\[[0-9;]*m")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, eq=False)
class Documents:
    """Documents read from a file, with one entry for each input row in every field.

    Attributes
    ----------
    texts : list of str
        The documents. An empty cell gives an empty string.
    ids : list of str
        The id column; without one, the line number, the file's path within its folder, or the
        document's number counted from 1.
    groups : list of (str or None), or None
        The group column, if one was named. An empty cell gives None.
    dates : pandas.DatetimeIndex or None
        The date column, if one was named. An empty cell gives NaT.
    text_columns : tuple of str
        The columns that `texts` came from.
    encoding : str or None
        The encoding that a text file was read in.

    Examples
    --------
    >>> len(Documents(texts=["Rain all week", ""], ids=["a", "b"]))
    2
    """

    texts: list[str] = field(repr=False)
    ids: list[str] = field(repr=False)
    groups: list[str | None] | None = field(default=None, repr=False)
    dates: pd.DatetimeIndex | None = field(default=None, repr=False)
    text_columns: tuple[str, ...] = ()
    encoding: str | None = None

    def __len__(self) -> int:
        return len(self.texts)


def read_documents(
    path: str | os.PathLike[str],
    *,
    text_column: str | Sequence[str] | None = None,
    id_column: str | None = None,
    group_column: str | None = None,
    date_column: str | None = None,
    date_format: str | None = None,
    file_format: str | None = None,
    encoding: str | None = None,
    header: bool = True,
    sheet: str | None = None,
) -> Documents:
    """Read documents from a table, a file with one document a line, or a folder of text files.

    The separator, encoding and header row are found from the file. Where the file could be read
    in two ways, a `ValueError` names the cause and the parameter that settles it. One document
    may hold up to 20 million characters.

    Parameters
    ----------
    path : str or path-like
        A CSV, TSV, JSON Lines, text, Parquet or xlsx file, gzipped or not, or a folder.
    text_column : str or sequence of str, default=None
        The column that holds the text, or several to join. By default the obvious one is used.
        Column names match in any letter case.
    id_column : str, default=None
        The column that identifies a document. By default, one called "id" if there is one.
    group_column : str, default=None
        A column of categories. For a folder, "folder" gives each file's subfolder.
    date_column : str, default=None
        A column of dates. Those that name a time zone are converted to UTC.
    date_format : str, default=None
        The dates' layout in `strptime` codes, such as ``"%d/%m/%Y"``.
    file_format : {"csv", "tsv", "jsonl", "lines", "parquet", "xlsx"}, default=None
        By default it follows from the file's name.
    encoding : str, default=None
        Needed only for encodings other than UTF-8, UTF-16, UTF-32 and Windows-1252.
    header : bool, default=True
        Whether a CSV, TSV or xlsx file names its columns. If not, they are "1", "2" and so on.
    sheet : str, default=None
        The sheet to read, for a workbook that has several.

    Returns
    -------
    Documents

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "notes.csv")
    ...     _ = path.write_text("Day;Text\\n31.01.2024;Rain all week\\n01.02.2024;NA\\n")
    ...     documents = read_documents(path, date_column="day")
    >>> documents.texts, documents.dates.month.tolist()
    (['Rain all week', 'NA'], [1, 2])
    """
    wanted = _as_names(text_column)
    table = open_table(Path(path).expanduser(), wanted, file_format, encoding, header, sheet)
    with closing(table.rows):
        reader = _Reader(table, str(path), wanted, id_column)
        return reader.take(None, group_column, date_column, date_format)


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
) -> Generator[Documents]:
    """Read the texts and ids of a file in chunks, in memory that does not grow with its length.

    Parameters
    ----------
    path : str or path-like
        As for :func:`read_documents`.
    chunk_size : int, default=10_000
        The most documents in a chunk.
    text_column, id_column, file_format, encoding, header, sheet
        As for :func:`read_documents`.

    Yields
    ------
    Documents

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "notes.txt")
    ...     _ = path.write_text("rain\\nsun\\nsnow\\n")
    ...     print([chunk.texts for chunk in iter_documents(path, 2)])
    [['rain', 'sun'], ['snow']]
    """
    if chunk_size < 1:
        raise ValueError(f"chunk_size must be at least 1, got {chunk_size}.")
    wanted = _as_names(text_column)
    table = open_table(Path(path).expanduser(), wanted, file_format, encoding, header, sheet)
    with closing(table.rows):
        reader = _Reader(table, str(path), wanted, id_column)
        while chunk := reader.take(chunk_size):
            yield chunk


class _Reader:
    """Turns a table's rows into documents. The columns are chosen once, from its first rows."""

    def __init__(self, table: Table, source: str, wanted: list[str], id_column: str | None):
        self.table, self.source, self.n_read = table, source, 0
        sample = list(islice(table.rows, SAMPLE_ROWS))
        if not sample or not table.columns:
            raise ValueError(f"{source} holds no documents.")
        self.rows: Iterator[Row] = chain(sample, table.rows)
        self.text = [find_column(table.columns, name, source) for name in wanted] or [
            guess_text_column(table, [cells for _, cells in sample], source)
        ]
        called_id = [c for c, name in enumerate(table.columns) if name_key(name) == "id"]
        self.id = self._position(id_column) if id_column else next(iter(called_id), None)

    def take(
        self,
        size: int | None,
        group_column: str | None = None,
        date_column: str | None = None,
        date_format: str | None = None,
    ) -> Documents:
        group, day = self._position(group_column), self._position(date_column)
        texts, ids, groups, days, numbers = [], [], [], [], []
        for number, cells in islice(self.rows, size):
            self.n_read += 1
            if len(cells) <= max(self.text):
                raise ValueError(
                    f"The text is missing at {self._place(number)}, which has only {len(cells)} "
                    "field(s). Put quotes around any text that holds a line break."
                )
            text = "\n".join(filter(None, (_as_text(cells, c) for c in self.text)))
            if len(text) > MAX_CHARACTERS:
                raise too_large(f"The text at {self._place(number)}")
            texts.append(text)
            ids.append(str(self.n_read) if self.id is None else _as_text(cells, self.id))
            if group is not None:
                groups.append(_as_text(cells, group, ", ") or None)
            if day is not None:
                days.append(_as_text(cells, day))
                numbers.append(number)
        _warn_of_look_alikes(groups)
        dates = None
        if day is not None:
            dates = parse_dates(days, date_format, lambda i: self._place(numbers[i]))
        names = tuple(self.table.columns[c] for c in self.text)
        return Documents(texts, ids, groups or None, dates, names, self.table.encoding)

    def _position(self, name: str | None) -> int | None:
        return None if name is None else find_column(self.table.columns, name, self.source)

    def _place(self, number: int) -> str:
        return f"{self.table.unit} {number} of {self.source}"


def _as_names(names: str | Sequence[str] | None) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else list(names)


def _as_text(cells: Sequence[Any], column: int, joint: str = " ") -> str:
    """Return a cell as text, without the invisible differences between systems."""
    cell = cells[column] if column < len(cells) else None
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, list):
        return joint.join(_as_text(cell, c) for c in range(len(cell)))
    if isinstance(cell, date):
        return cell.isoformat()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    text = cell.decode("utf-8", "replace") if isinstance(cell, bytes) else str(cell)
    text = _COLOUR_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    if not text.isascii():
        text = unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", text)).replace("\xa0", " ")
    return text.strip()


def _warn_of_look_alikes(groups: Sequence[str | None]) -> None:
    seen: dict[str, str] = {}
    for group in dict.fromkeys(filter(None, groups)):
        if (other := seen.setdefault(name_key(group).rstrip("."), group)) != group:
            warnings.warn(
                f"The groups {other!r} and {group!r} look alike but are kept apart. "
                "Spell them the same way if they are one group.",
                stacklevel=4,
            )
            return
