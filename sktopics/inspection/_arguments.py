"""The arguments that tables, plots and the report have in common."""

from numbers import Integral
from typing import Any

import numpy as np

from sktopics._pipeline import ModelParts


def one_each(values: Any, count: int, name: str, of: str) -> list[Any]:
    """Return `values` as a list, checking that there is one for each topic or document."""
    items = [values] if isinstance(values, str) else list(values)
    if len(items) != count:
        raise ValueError(f"{name} has {len(items)} values but there are {count} {of}.")
    return items


def check_count(value: Any, name: str, least: int = 1) -> None:
    """Reject anything but a whole number from `least` up."""
    if not isinstance(value, Integral) or value < least:
        raise ValueError(f"{name} must be a whole number from {least} up, got {value!r}.")


def choose_topics(topics: Any, n_topics: int) -> list[int]:
    """Return the topic numbers that the caller asked for: all of them by default."""
    chosen = list(range(n_topics) if topics is None else np.atleast_1d(topics))
    if not chosen or not all(isinstance(k, Integral) and 0 <= int(k) < n_topics for k in chosen):
        raise ValueError(f"topics must be numbers from 0 to {n_topics - 1}, got {topics!r}.")
    return [int(k) for k in chosen]


def topic_labels(parts: ModelParts, names: Any, n_words: int) -> list[str]:
    """Return the caller's name for each topic, or else its top words."""
    words = [", ".join(words) for words in parts.top_words(n_words)]
    if names is None:
        return words
    given = one_each(names, parts.n_topics, "names", "topics")
    return [str(name or fallback) for name, fallback in zip(given, words, strict=True)]
