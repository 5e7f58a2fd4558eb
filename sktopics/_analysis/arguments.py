"""The arguments that tables, plots and the report have in common."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import takewhile
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from sktopics._estimators.wrappers import ModelParts, topic_words


def one_each(values: Any, count: int, name: str, of: str) -> list[Any]:
    """Return `values` as a list, checking that there is one for each topic or document."""
    items = [values] if isinstance(values, str) else list(values)
    if len(items) != count:
        raise ValueError(f"{name} has {len(items)} values but there are {count} {of}.")
    return items


def by_topic(values: Any, n_topics: int, name: str) -> list[Any]:
    """Return a value or None for each topic. A mapping or a Series places its values by key."""
    if isinstance(values, pd.DataFrame) and "name" in values and name == "names":
        values = (values.set_index("topic") if "topic" in values else values)["name"]
    if isinstance(values, pd.Series) and not any(str(key).isdecimal() for key in values.index):
        values = values.tolist()  # Such an index numbers no topics, so the order counts.
    if not isinstance(values, Mapping | pd.Series):
        values = dict(enumerate(one_each(values, n_topics, name, "topics")))
    placed: dict[int, Any] = {}
    for key, value in values.items():
        if not (str(key).isdecimal() and int(key) < n_topics) or int(key) in placed:
            raise ValueError(
                f"{name} has the key {key!r}, but its keys must be distinct topic numbers, from 0 "
                f"to {n_topics - 1}. Correct it, or pass a list in the order of the topics."
            )
        placed[int(key)] = None if pd.isna(value) is True else value
    return [placed.get(topic) for topic in range(n_topics)]


def choose_topics(topics: Any, n_topics: int) -> list[int]:
    """Return the topic numbers that the caller asked for: all of them by default."""
    chosen = list(range(n_topics) if topics is None else np.atleast_1d(topics))
    if not chosen or not all(isinstance(k, Integral) and 0 <= int(k) < n_topics for k in chosen):
        raise ValueError(f"topics must be numbers from 0 to {n_topics - 1}, got {topics!r}.")
    return [int(k) for k in chosen]


def topic_names(parts: ModelParts, names: Any) -> list[str | None]:
    """Return the caller's name for each topic, or else the model's, or None."""
    given = parts.names if names is None else by_topic(names, parts.n_topics, "names")
    return [str(name) if name else own for name, own in zip(given, parts.names, strict=True)]


def topic_labels(parts: ModelParts, names: Any, n_words: int) -> list[str]:
    """Return each topic's name, or else its top words."""
    pairs = zip(topic_names(parts, names), topic_words(parts, n_words), strict=True)
    return [name or words for name, words in pairs]


def with_names(table: pd.DataFrame, parts: ModelParts) -> pd.DataFrame:
    """If the model keeps names, add that of each row's topic as a last column."""
    if not any(parts.names):
        return table
    return table.assign(
        name=np.array(row_labels(parts, None), dtype=object)[table["topic"].to_numpy(int)]
    )


def row_labels(parts: ModelParts, names: Any) -> list[str]:
    """Like `topic_labels`, but a model of hashed words gives numbers in place of words."""
    if parts.vocabulary is not None:
        return topic_labels(parts, names, 3)
    return [name or f"Topic {k}" for k, name in enumerate(topic_names(parts, names))]


def shorten(value: Any, limit: int = 80) -> str:
    """Return `value` as text of at most `limit` characters."""
    text = str(value)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def told_apart(values: Any, limit: int) -> list[str]:
    """Return the values as texts of about `limit` characters, which differ wherever they do."""
    texts = [str(value) for value in values]
    head, tail = limit // 2, (limit - 1) // 2
    cut = {text: text if len(text) <= limit else f"{text[:head]}…{text[-tail:]}" for text in texts}
    alike = defaultdict(list)
    for text, short in cut.items():
        alike[short].append(text)
    for group in (group for group in alike.values() if len(group) > 1):
        same = takewhile(lambda letters: len({*letters}) == 1, zip(*group, strict=False))
        start = max(len(list(same)) - 4, head)
        middles = [f"{text[:head]}…{text[start : start + tail]}…" for text in group]
        numbered = [f"{middle} ({n + 1})" for n, middle in enumerate(middles)]
        cut |= zip(group, middles if len(set(middles)) == len(group) else numbered, strict=True)
    return [cut[text] for text in texts]
