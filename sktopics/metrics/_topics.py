"""Check the lists of words that every metric takes."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

Topics = Iterable[Iterable[Any]]


def check_topics(topics: Topics, *, min_words: int = 1) -> list[list[Any]]:
    """Return `topics` as lists of distinct words, or say what is wrong with them."""
    hint = "Pass one list of words per topic, such as model.top_words()."
    if isinstance(topics, Mapping) or hasattr(topics, "columns"):
        raise TypeError(f"topics is a {type(topics).__name__}. {hint}")
    checked = []
    for index, topic in enumerate(topics):
        if isinstance(topic, str | bytes) or not isinstance(topic, Iterable):
            raise TypeError(f"Topic {index} is {topic!r}, not a list of words. {hint}")
        words = topic.tolist() if hasattr(topic, "tolist") else list(topic)
        if any(isinstance(word, float | tuple | list) for word in words):
            raise TypeError(f"Topic {index} holds weights, not only words. {hint}")
        if len(words) < min_words:
            raise ValueError(
                f"Topic {index} has {len(words)} word(s); this metric needs at least {min_words}."
            )
        if len(set(words)) < len(words):
            repeated = Counter(words).most_common(1)[0][0]
            raise ValueError(f"Topic {index} lists {repeated!r} twice. List each word once.")
        checked.append(words)
    if not checked:
        raise ValueError(f"There are no topics. {hint}")
    return checked


def number_words(topics: list[list[Any]]) -> tuple[dict[Any, int], list[list[int]]]:
    """Give each distinct word a number, and spell the topics with those numbers."""
    numbers: dict[Any, int] = {}
    return numbers, [[numbers.setdefault(word, len(numbers)) for word in t] for t in topics]


def some(words: list[Any]) -> str:
    """The first few of `words`, for a message."""
    return ", ".join(map(repr, words[:5])) + (", ..." if len(words) > 5 else "")
