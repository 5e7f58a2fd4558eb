"""Read a Parquet file, or a folder of them, and only the columns that are in use.

`pyarrow.dataset` also reads such folders, but it turns a partition's key such as "007" into a
number.
"""

import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from sktopics._base.files import open_bytes
from sktopics._base.optional import require
from sktopics._readers.source import Row, Source

PARQUET_MAGIC = b"PAR1"
PARQUET_SUFFIXES = (".parquet", ".pq")

# The rows that are turned into Python objects at a time.
_BATCH_ROWS = 1000
# Numbers in paths are padded to this many digits for sorting. No 64-bit number has more.
_SORT_DIGITS = 20
# How Hive and Spark name the folder of the rows whose key is missing.
_MISSING_KEY = "__HIVE_DEFAULT_PARTITION__"


class _Leaf(NamedTuple):
    """A field of plain values, with the names that lead to it, such as ("user", "city")."""

    route: tuple[str, ...]
    is_text: bool

    @property
    def name(self) -> str:
        """The name of its column, such as "user.city"."""
        return ".".join(self.route)


def list_parquet_parts(folder: Path) -> list[Path]:
    """Return the data files of a partitioned table, with part 2 before part 10."""
    parts = []
    for path in folder.rglob("*"):
        is_auxiliary = any(name.startswith((".", "_")) for name in path.relative_to(folder).parts)
        if not is_auxiliary and path.is_file() and _is_parquet(path):
            parts.append(path)
    return sorted(parts, key=_pad_numbers)


def _is_parquet(path: Path) -> bool:
    """Return whether a file is Parquet, by its suffixes or, without any, by its first bytes."""
    if path.suffix:
        return any(suffix.lower() in PARQUET_SUFFIXES for suffix in path.suffixes)
    with open_bytes(path) as file:
        return bool(file.read(len(PARQUET_MAGIC)) == PARQUET_MAGIC)


def _pad_numbers(path: Path) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(_SORT_DIGITS), str(path))


def read_parquet(source: Source) -> Generator[Row]:
    """Yield the columns' names, and then the rows. The cells of a column not in use are None.

    `source.columns_in_use` is consulted after the names are yielded, so the caller can choose by
    them. If it is None, the columns of text are read.
    """
    paths = _list_files(source)
    leaves = {path: _read_leaves(path) for path in paths}
    keys = {path: _partition_keys(path, source.path) for path in paths}
    stored_names = [leaf.name for path in paths for leaf in leaves[path]]
    key_names = [name for path in paths for name in keys[path]]
    names = list(dict.fromkeys(stored_names + key_names))
    yield Row(0, names)

    in_use = source.columns_in_use
    number = 0
    for path in paths:
        if in_use is None:
            wanted = [leaf for leaf in leaves[path] if leaf.is_text]
        else:
            wanted_names = {names[place] for place in in_use}
            wanted = [leaf for leaf in leaves[path] if leaf.name in wanted_names]
        for record in _read_records(path, wanted):
            number += 1
            cells = keys[path] | record
            yield Row(number, [cells.get(name) for name in names])


def _list_files(source: Source) -> list[Path]:
    """Return the files that hold the table."""
    if not source.path.is_dir():
        return [source.path]
    if (source.path / "_delta_log").is_dir():
        problem = "is a Delta table, whose files also hold deleted rows"
        raise source.error(f"{problem}. Export its current rows as Parquet")
    paths = list_parquet_parts(source.path)
    if not paths:
        raise source.error("holds no Parquet files")
    return paths


@contextmanager
def _open_parquet(path: Path) -> Iterator[Any]:
    """Yield a `ParquetFile`, and name the file in any error that comes from reading it."""
    parquet = require("pyarrow.parquet", "parquet", "Reading Parquet")
    with open_bytes(path) as file:
        try:
            yield parquet.ParquetFile(file)
        except OverflowError as error:
            raise ValueError(f"{path} has a date beyond the year 9999. Make it empty.") from error
        except (ValueError, OSError) as error:
            raise ValueError(f"{path} is not a complete Parquet file. Export it again.") from error


def _read_leaves(path: Path) -> list[_Leaf]:
    """Return every field of plain values in a file, however deeply it is nested."""
    with _open_parquet(path) as file:
        return [leaf for field in file.schema_arrow for leaf in _find_leaves(field, ())]


def _find_leaves(field: Any, parents: tuple[str, ...]) -> list[_Leaf]:
    """Return the leaves of an Arrow field. A map has the two children "key" and "value"."""
    types = require("pyarrow", "parquet", "Reading Parquet").types
    route = (*parents, field.name)
    kind = field.type
    while hasattr(kind, "value_type") and not types.is_map(kind):  # a list or a dictionary
        kind = kind.value_type
    if types.is_map(kind):
        children = [kind.key_field.with_name("key"), kind.item_field.with_name("value")]
    elif types.is_struct(kind):
        children = list(kind)
    else:
        return [_Leaf(route, is_text="string" in str(kind))]  # also large_string and string_view
    return [leaf for child in children for leaf in _find_leaves(child, route)]


def _partition_keys(path: Path, folder: Path) -> dict[str, Any]:
    """Return the values that the file's subfolders, such as "year=2024", stand for."""
    keys = {}
    for subfolder in path.relative_to(folder).parts[:-1]:
        if "=" in subfolder:
            name, value = subfolder.split("=", 1)
            keys[unquote(name)] = None if value == _MISSING_KEY else unquote(value)
    return keys


def _read_records(path: Path, leaves: list[_Leaf]) -> Iterator[dict[str, Any]]:
    """Yield the values of just these leaves, by their names, for each row of a file."""
    with _open_parquet(path) as file:
        if not leaves:
            for _ in range(file.metadata.num_rows):
                yield {}
            return
        # A field of a struct can be read alone. One inside a list comes with its whole column.
        stored = {column.path for column in file.schema}
        columns = {leaf.name if leaf.name in stored else leaf.route[0] for leaf in leaves}
        routes = {leaf.name: leaf.route for leaf in leaves}
        for batch in file.iter_batches(_BATCH_ROWS, columns=sorted(columns)):
            for row in batch.to_pylist():
                yield {name: _follow_route(row, route) for name, route in routes.items()}


def _follow_route(value: Any, route: tuple[str, ...]) -> Any:
    """Return what these names lead to in a nested value. A list on the way gives a list."""
    if value is None or not route:
        return value
    if isinstance(value, list):
        return [_follow_route(item, route) for item in value]
    if isinstance(value, tuple):  # an entry of a map
        value = {"key": value[0], "value": value[1]}
    return _follow_route(value[route[0]], route[1:])
