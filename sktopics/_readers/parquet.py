"""Read a Parquet file, or a folder of them, and only the columns that are in use."""

import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from sktopics._base.files import open_bytes
from sktopics._base.optional import require
from sktopics._readers.source import SAMPLE_ROWS, Row, Source

_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"  # the folder of the rows whose key is missing


def is_parquet(path: Path) -> bool:
    with open_bytes(path) as file:
        return bool(file.read(4) == b"PAR1")


def parquet_parts(folder: Path) -> list[Path]:
    """List the data files of a partitioned table, with part 2 before part 10."""
    parts = []
    for path in folder.rglob("*"):
        is_auxiliary = any(name.startswith((".", "_")) for name in path.relative_to(folder).parts)
        if is_auxiliary or not path.is_file():
            continue
        if {".parquet", ".pq"} & {*map(str.lower, path.suffixes)} or (
            not path.suffix and is_parquet(path)
        ):
            parts.append(path)
    return sorted(parts, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), str(path)))


def parquet_rows(source: Source) -> Generator[Row]:
    """Yield the names, and then the rows. A cell outside `source.in_use` is None.

    `in_use` is consulted after the names are out. While it is None, the columns of text are read.
    """
    if (source.path / "_delta_log").is_dir():
        problem = "is a Delta table, whose files also hold deleted rows"
        raise source.error(f"{problem}. Export its current rows as Parquet")
    paths = parquet_parts(source.path) if source.path.is_dir() else [source.path]
    if not paths:
        raise source.error("holds no Parquet files")
    fields = {}
    for path in paths:
        with _opened(path) as file:
            fields[path] = [leaf for field in file.schema_arrow for leaf in _leaves(field)]
    keys = {path: _partition_keys(path, source.path) for path in paths}
    stored = [".".join(route) for path in paths for route, _ in fields[path]]
    names = list(dict.fromkeys([*stored, *(key for path in paths for key in keys[path])]))
    yield 0, names

    in_use = None if source.in_use is None else {names[c] for c in source.in_use}
    numbers = count(1)
    for path in paths:
        routes = [
            route
            for route, kind in fields[path]
            if (_is_text(kind) if in_use is None else ".".join(route) in in_use)
        ]
        for record in _records(path, routes):
            cells = keys[path] | record
            yield next(numbers), [cells.get(name) for name in names]


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    parquet = require("pyarrow.parquet", "parquet", "Reading Parquet")
    with open_bytes(path) as file:
        try:
            yield parquet.ParquetFile(file)
        except OverflowError as error:
            raise ValueError(f"{path} has a date beyond the year 9999. Make it empty.") from error
        except (ValueError, OSError) as error:
            raise ValueError(f"{path} is not a complete Parquet file. Export it again.") from error


def _leaves(field: Any) -> list[tuple[tuple[str, ...], Any]]:
    """Return the route to each plain value in a field, such as ("user", "city"), and its type."""
    types = require("pyarrow", "parquet", "Reading Parquet").types
    kind = field.type
    while hasattr(kind, "value_type") and not types.is_map(kind):  # a list or a dictionary
        kind = kind.value_type
    if types.is_map(kind):
        children = [kind.key_field.with_name("key"), kind.item_field.with_name("value")]
    elif types.is_struct(kind):
        children = list(kind)
    else:
        return [((field.name,), kind)]
    return [((field.name, *route), leaf) for child in children for route, leaf in _leaves(child)]


def _is_text(kind: Any) -> bool:
    return "string" in str(kind)  # also large_string and string_view


def _partition_keys(path: Path, folder: Path) -> dict[str, Any]:
    """Return the values that folders such as "year=2024" stand for."""
    pairs = [name.split("=", 1) for name in path.relative_to(folder).parts[:-1] if "=" in name]
    return {unquote(key): None if cell == _NO_PARTITION else unquote(cell) for key, cell in pairs}


def _records(path: Path, routes: list[tuple[str, ...]]) -> Iterator[dict[str, Any]]:
    with _opened(path) as file:
        stored = {column.path for column in file.schema}
        # A field of a struct can be read alone. One inside a list comes with its whole column.
        columns = {".".join(route) if ".".join(route) in stored else route[0] for route in routes}
        if not columns:
            yield from ({} for _ in range(file.metadata.num_rows))
            return
        for batch in file.iter_batches(SAMPLE_ROWS, columns=sorted(columns)):
            for row in batch.to_pylist():
                yield {".".join(route): _follow(row, route) for route in routes}


def _follow(value: Any, route: tuple[str, ...]) -> Any:
    if value is None or not route:
        return value
    if isinstance(value, list):
        return [_follow(item, route) for item in value]
    if isinstance(value, tuple):  # an entry of a map
        value = {"key": value[0], "value": value[1]}
    return _follow(value[route[0]], route[1:])
