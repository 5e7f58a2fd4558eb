"""Take account numbers out of the vocabulary in a file of format 3.

There, `TextAnalyzer` let a number pass for a word if it had a letter, as an IBAN does. It no longer
gives such words, so their columns stay in place under other names.
"""

from collections.abc import Iterator
from typing import Any

from sktopics._words.finder import holds_long_number


def without_long_numbers(model: Any) -> Any:
    """Return a file's model, as JSON, with "#1", "#2" and so on in place of such words."""
    numbers = sorted(set(filter(holds_long_number, _analyzed_words(model))))
    names = {number: f"#{n}" for n, number in enumerate(numbers, start=1)}
    return _renamed(model, names) if names else model


def _analyzed_words(node: Any) -> Iterator[str]:
    match node:
        case {
            "parameters": {"analyzer": {"class": "TextAnalyzer"}},
            "attributes": {"vocabulary_": {"keys": list(words)}},
        }:
            yield from words
        case dict():
            yield from _analyzed_words(list(node.values()))
        case list():
            for item in node:
                if isinstance(item, dict | list):
                    yield from _analyzed_words(item)


def _renamed(node: Any, names: dict[str, str]) -> Any:
    match node:
        case dict():
            return {key: _renamed(value, names) for key, value in node.items()}
        case list():
            return [_renamed(item, names) for item in node]
        case str():
            return names.get(node, node)
    return node
