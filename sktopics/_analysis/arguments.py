"""Check and normalise the arguments that tables, plots and the report have in common."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from sktopics._base.checks import WHOLE, Rule


def check_length(n_values: int, expected: int, name: str, of: str = "documents") -> None:
    """Raise a `ValueError` unless the argument `name` has one value for each document or topic."""
    if n_values != expected:
        raise ValueError(f"{name} has {n_values} values but there are {expected} {of}.")


def as_list(values: Any, expected: int, name: str, of: str = "documents") -> list[Any]:
    """Return `values` as a list, checking that there is one for each document or topic."""
    items = [values] if isinstance(values, str) else list(values)
    check_length(len(items), expected, name, of)
    return items


def as_series(values: Any, n_documents: int, name: str) -> pd.Series:
    """Return one value a document, indexed by position. A categorical keeps its order."""
    if getattr(values, "ndim", 1) != 1:
        raise ValueError(f"{name} must be one column of values, but has the shape {values.shape}.")
    series = pd.Series(values).reset_index(drop=True)
    check_length(len(series), n_documents, name)
    return series


def by_topic(values: Any, n_topics: int, name: str) -> list[Any]:
    """Return a list with a value, or None, for each topic.

    A sequence gives its values in the order of the topics. A mapping or a Series places them by
    key, and may leave topics out. The argument `names` may also be a table with a `name` column.
    """
    if name == "names" and isinstance(values, pd.DataFrame) and "name" in values:
        table = values.set_index("topic") if "topic" in values else values
        values = table["name"]
    if isinstance(values, pd.Series) and not any(map(_is_whole_number, values.index)):
        values = values.tolist()  # This index holds no topic numbers, so only the order counts.
    if not isinstance(values, Mapping | pd.Series):
        values = dict(enumerate(as_list(values, n_topics, name, "topics")))

    placed: dict[int, Any] = {}
    for key, value in values.items():
        is_topic = _is_whole_number(key) and int(key) < n_topics
        if not is_topic or int(key) in placed:
            raise ValueError(
                f"{name} has the key {key!r}, but its keys must be distinct topic numbers, from 0 "
                f"to {n_topics - 1}. Correct it, or pass a list in the order of the topics."
            )
        is_missing = pd.isna(value) is True  # For a list, `isna` returns an array.
        placed[int(key)] = None if is_missing else value
    return [placed.get(topic) for topic in range(n_topics)]


def _is_whole_number(key: Any) -> bool:
    """Return whether a key is a whole number, or spells one, as keys read from JSON do."""
    return str(key).isdecimal()


def choose_topics(topics: Any, n_topics: int) -> list[int]:
    """Return the topic numbers that the caller asked for: one, several, or all for None."""
    if topics is None:
        return list(range(n_topics))

    def are_topics(value: Any) -> bool:
        numbers = np.atleast_1d(value)
        return len(numbers) > 0 and all(WHOLE.accepts(k) and k < n_topics for k in numbers)

    Rule(f"numbers from 0 to {n_topics - 1}", are_topics).check(topics, "topics")
    return [int(topic) for topic in np.atleast_1d(topics)]


def check_topic_numbers(topics: Any, n_topics: int) -> list[int]:
    """Return one topic number or several as a list. Refuse any that the model does not have."""
    numbers = []
    for topic in one_or_several(topics):
        if not (WHOLE.accepts(topic) and topic < n_topics):
            shown = topic if isinstance(topic, Integral) else repr(topic)
            raise ValueError(
                f"There is no topic {shown}. This model's topics have the numbers 0 to "
                f"{n_topics - 1}."
            )
        numbers.append(int(topic))
    return numbers


def one_or_several(values: Any) -> list[Any]:
    """Return the items of a collection, or a list of the one value. A string is one value."""
    if np.iterable(values) and not isinstance(values, str):
        return list(values)
    return [values]
