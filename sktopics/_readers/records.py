"""Read JSON Lines, and the tables that one JSON value may hold."""

import json
from collections.abc import Generator, Iterator
from itertools import chain, islice
from typing import Any

import pandas as pd

from sktopics._readers.cells import flatten
from sktopics._readers.columns import choose, name_key, names_text
from sktopics._readers.source import SAMPLE_ROWS, Row, Source


def json_rows(source: Source) -> Generator[Row]:
    """A key's other spellings share its column, unless a record has both."""
    records = _records(source)
    sample = list(islice(records, SAMPLE_ROWS))
    names: dict[str, None] = {}
    for _, record in sample:
        absent = {name_key(name) for name in names if name not in record}
        names |= dict.fromkeys(key for key in record if name_key(key) not in absent)
    # A nested record that is null in some rows is no column beside its fields.
    parents = {name[:end] for name in names for end, mark in enumerate(name) if mark == "."}
    for name in parents & names.keys():
        if all(record.get(name) in (None, []) for _, record in sample):
            del names[name]
    yield 0, [name.strip() for name in names]
    for number, record in chain(sample, records):
        others = {name_key(key): cell for key, cell in record.items() if key not in names}
        yield number, [record.get(name, others.get(name_key(name))) for name in names]


def _records(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    is_json = ".json" in map(str.lower, source.path.suffixes)
    numbered = enumerate(source.lines(unbounded=("[", "{") if is_json else ("[",)), 1)
    head = list(islice(lines := (line for line in numbered if line[1].strip()), 2))
    values: Any = ((number, _parse(line, number, source)) for number, line in chain(head, lines))
    first = head[0][1].strip() if head else " "
    if first[0] == "[" or (first[0] == "{" and (first[-1] != "}" or (is_json and not head[1:]))):
        whole = _parse("".join(source.lines(unbounded=("",))), 1, source)
        values = enumerate(_unwrap(whole, source.sheet, source), 1)
    for number, value in values:
        if not isinstance(value, dict | str | None):
            raise source.error('is not an object such as {"text": "..."}', number)
        yield number, flatten(value)


def _parse(text: str, line: int, source: Source) -> Any:
    try:
        return json.loads(text.rstrip(), strict=False)
    except (json.JSONDecodeError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        problem = f"Line {line} of {source.path} is not valid JSON ({getattr(error, 'msg', error)})"
        raise ValueError(f"{problem}. Write one complete object a line.") from None


def _unwrap(value: Any, key: str | None, source: Source) -> list[Any]:
    """Return the records of an array, or of the table in an object, in any of pandas' layouts."""
    if isinstance(value, list):
        return value
    parts = {name: part for name, part in value.items() if part and isinstance(part, list | dict)}
    if key:
        return _unwrap([*parts.values()][choose([*parts], key, source, "list")], None, source)
    if isinstance(value.get("text"), str) or not parts or 2 * len(str(parts)) < len(str(value)):
        return [value]
    largest = parts.get("data") or max(parts.values(), key=lambda part: len(str(part)))
    peers: Any = {name: part for name, part in parts.items() if type(part) is type(largest)}
    if isinstance(largest, dict):
        is_named = any(names_text(name, source.wanted) for name in peers)
        is_flat = not isinstance(next(iter(largest.values())), list | dict)
        if not ("".join(largest).isdigit() or (is_named and is_flat)):  # not a column
            is_many = len(peers) > 1 or "".join(peers).isdigit()
            if is_many and all(part.keys() & largest for part in peers.values()):
                return [{"id": name, **part} for name, part in peers.items()]
            return [value] if (inner := _unwrap(largest, None, source)) == [largest] else inner
    elif "columns" in peers and isinstance(largest[0], list):
        return pd.DataFrame(largest, None, peers["columns"], object).to_dict("records")
    elif isinstance(largest[0], dict) or len({*map(len, peers.values())}) > 1:
        tables = [name for name in peers if type(peers[name][0]) is type(largest[0])]
        return peers[tables[choose(tables, None, source, "list")]]
    return pd.DataFrame(peers, dtype=object).to_dict("records")
