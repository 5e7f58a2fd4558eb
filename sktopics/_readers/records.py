"""Read JSON Lines, and the table that one JSON value holds."""

import json
from collections.abc import Generator, Iterator
from itertools import chain, islice
from typing import Any

import pandas as pd

from sktopics._readers.columns import choose_sheet
from sktopics._readers.names import has_text_name, name_key
from sktopics._readers.source import SAMPLE_ROWS, Row, Source

_Record = dict[str, Any]

# An object whose nested parts take up less than this share of it is one document, not a table.
_MIN_NESTED_SHARE = 0.5


def read_json(source: Source) -> Generator[Row]:
    """Yield the keys of the first records as the columns' names, and then a row for each record.

    A key's other spellings, such as "Text" for "text", share its column, unless a record has both.
    A key that first comes later is added to the list of names that was yielded.
    """
    records = _read_records(source)
    sample = list(islice(records, SAMPLE_ROWS))
    keys = _column_keys([record for _, record in sample])
    names = [key.strip() for key in keys]
    yield Row(0, names)
    known = set(keys)
    for number, record in chain(sample, records):
        respelled = {name_key(key): cell for key, cell in record.items() if key not in known}
        if respelled:
            for key in _find_further_keys(record, keys):
                keys.append(key)
                known.add(key)
                names.append(key.strip())
        yield Row(number, [record.get(key, respelled.get(name_key(key))) for key in keys])


def _find_further_keys(record: _Record, keys: list[str]) -> list[str]:
    """Return the keys of a record's filled fields that have no column, under any spelling."""
    has_column = {*keys, *(name_key(key) for key in keys if key not in record)}
    filled = [key for key, cell in record.items() if cell not in (None, [])]
    return [key for key in filled if has_column.isdisjoint([key, name_key(key)])]


def _column_keys(records: list[_Record]) -> list[str]:
    """Return the keys that are columns, in the order in which they first occur."""
    keys: dict[str, None] = {}
    for record in records:
        lacking = {name_key(key) for key in keys if key not in record}
        for key in record:
            if name_key(key) not in lacking:  # Otherwise it is another spelling of a known key.
                keys[key] = None

    # Where "user" is null in some records and has fields in others, only the fields are columns.
    parents = {key[:end] for key in keys for end, character in enumerate(key) if character == "."}
    for key in parents & keys.keys():
        if all(record.get(key) in (None, []) for record in records):
            del keys[key]
    return list(keys)


def _read_records(source: Source) -> Iterator[tuple[int, _Record]]:
    """Yield each record's number, and its fields under flat names."""
    for number, value in _read_values(source):
        if not isinstance(value, dict | str | None):
            raise source.error('is not an object such as {"text": "..."}', number)
        yield number, _flatten(value)


def _read_values(source: Source) -> Iterator[tuple[int, Any]]:
    """Yield the value on each line or, if the file is one value, each record of its table."""
    is_named_json = ".json" in [suffix.lower() for suffix in source.path.suffixes]
    lines = source.lines(unlimited_starts=("[", "{") if is_named_json else ("[",))
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    head = list(islice(filled, 2))
    if _is_one_value([line.strip() for _, line in head], is_named_json):
        # Every line starts with "", so none is too long.
        whole = _parse_json("".join(source.lines(unlimited_starts=("",))), 1, source)
        yield from enumerate(_find_records(whole, source.sheet, source), 1)
    else:
        for number, line in chain(head, filled):
            yield number, _parse_json(line, number, source)


def _is_one_value(head: list[str], is_named_json: bool) -> bool:
    """Return whether a file whose first two filled lines are these is one array or one object."""
    if not head:
        return False
    if head[0].startswith("{"):
        is_only_line = len(head) == 1
        return not head[0].endswith("}") or (is_named_json and is_only_line)
    return head[0].startswith("[")


def _parse_json(text: str, first_line: int, source: Source) -> Any:
    """Return the value of some JSON that starts on that line of the file."""
    try:
        return json.loads(text.rstrip(), strict=False)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        cause = error.msg
    except RecursionError as error:
        line = first_line
        cause = str(error)
    raise ValueError(
        f"Line {line} of {source.path} is not valid JSON ({cause}). Write one complete object a "
        "line."
    )


def _flatten(value: Any, name: str = "") -> _Record:
    """Return a value's fields under names such as "user.country". A bare string is named "text".

    A list of records gives a list for each of their fields, which `pandas.json_normalize` does not.
    """
    fields: _Record = {}
    if isinstance(value, dict):
        for key, item in value.items():
            fields |= _flatten(item, f"{name}.{key}" if name else key)
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        for item in value:
            for key, cell in _flatten(item, name).items():
                fields.setdefault(key, []).append(cell)
    else:
        fields[name or "text"] = value
    return fields


def _find_records(value: Any, list_name: str | None, source: Source) -> list[Any]:
    """Return the records of an array, or of the table in an object, in any of pandas' layouts.

    In an object, the table is the part called `list_name`. Without one, it is the part called
    "data" or else the largest, with any other parts of its type that are its fellow columns.
    """
    if isinstance(value, list):
        return value
    parts = {name: part for name, part in value.items() if part and isinstance(part, list | dict)}
    if list_name:
        names = list(parts)
        chosen = names[choose_sheet(names, list_name, source, "list")]
        return _find_records(parts[chosen], None, source)

    if isinstance(value.get("text"), str) or not parts:
        return [value]
    if len(str(parts)) < _MIN_NESTED_SHARE * len(str(value)):
        return [value]

    main = parts.get("data") or max(parts.values(), key=lambda part: len(str(part)))
    siblings = {name: part for name, part in parts.items() if type(part) is type(main)}
    if isinstance(main, dict):
        return _records_from_objects(value, main, siblings, source)
    return _records_from_lists(main, siblings, source)


def _records_from_objects(
    whole: _Record, main: _Record, siblings: dict[str, Any], source: Source
) -> list[Any]:
    """Return the records of an object whose `main` part is an object, as its `siblings` are."""
    # Columns: {"text": {"0": ..., "1": ...}, "date": {"0": ..., "1": ...}}
    first_cell = next(iter(main.values()))
    is_flat = not isinstance(first_cell, list | dict)
    if _has_number_keys(main) or (is_flat and has_text_name(list(siblings), source.text_columns)):
        return _records_from_columns(siblings)

    # Records by their ids: {"a1": {"text": ...}, "a2": {"text": ...}}
    could_be_rows = len(siblings) > 1 or _has_number_keys(siblings)
    if could_be_rows and all(part.keys() & main.keys() for part in siblings.values()):
        return [{"id": name, **part} for name, part in siblings.items()]

    # A wrapper, {"response": {"docs": [...]}}, or else one document with nested fields.
    inner = _find_records(main, None, source)
    return [whole] if inner == [main] else inner


def _records_from_lists(main: list[Any], siblings: dict[str, Any], source: Source) -> list[Any]:
    """Return the records of an object whose `main` part is a list, as its `siblings` are."""
    # Rows and their names: {"columns": ["id", "text"], "data": [[1, ...], [2, ...]]}
    if "columns" in siblings and isinstance(main[0], list):
        return _records_from_rows(siblings["columns"], main, source)

    # Columns: {"id": [1, 2], "text": [..., ...]}
    lengths = {len(part) for part in siblings.values()}
    if len(lengths) == 1 and not isinstance(main[0], dict):
        return _records_from_columns(siblings)

    # A wrapper: {"results": [{"text": ...}, {"text": ...}], "tags": ["a"]}
    names = [name for name, part in siblings.items() if type(part[0]) is type(main[0])]
    return siblings[names[choose_sheet(names, None, source, "list")]]


def _records_from_rows(columns: list[Any], rows: list[Any], source: Source) -> list[_Record]:
    """Return a record for each list of cells. The columns of a data frame may be numbers."""
    names = [str(name) for name in columns]
    records = []
    for number, cells in enumerate(rows, 1):
        if not isinstance(cells, list) or len(cells) > len(names):
            raise source.error(f"is not a list of {len(names)} cell(s), one a column", number)
        records.append(dict(zip(names, cells, strict=False)))
    return records


def _records_from_columns(columns: dict[str, Any]) -> list[Any]:
    return pd.DataFrame(columns, dtype=object).to_dict("records")


def _has_number_keys(value: _Record) -> bool:
    return "".join(value).isdigit()
