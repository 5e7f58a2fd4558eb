"""Take account numbers out of the vocabulary in a file of format 3 or earlier.

There, `TextAnalyzer` let a number pass for a word if it had a letter, as an IBAN does. It no longer
gives such words, so their columns stay in place under other names.
"""

from collections.abc import Iterator
from typing import Any

from sktopics._words.reader import holds_long_number


def without_long_numbers(model: Any) -> Any:
    """Return a file's model, as JSON, with "#1", "#2" and so on in place of such words."""
    words = sorted({word for word in _analyzed_words(model) if holds_long_number(word)})
    if not words:
        return model
    replacements = {word: f"#{number}" for number, word in enumerate(words, start=1)}
    return _replace_strings(model, replacements)


def _analyzed_words(node: Any) -> Iterator[str]:
    """Yield the vocabulary of each vectorizer in this JSON whose analyzer is a `TextAnalyzer`."""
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


def _replace_strings(node: Any, replacements: dict[str, str]) -> Any:
    """Return a copy of this JSON with the strings replaced, also in a topic model's own words."""
    match node:
        case dict():
            return {key: _replace_strings(value, replacements) for key, value in node.items()}
        case list():
            return [_replace_strings(item, replacements) for item in node]
        case str():
            return replacements.get(node, node)
    return node
