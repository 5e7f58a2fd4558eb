"""Check the lists of words that callers pass: topics' words, and the words of columns."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

Topics = Iterable[Iterable[Any]]

_HINT = "Pass one list of words per topic, such as model.top_words()."
_WORDS_IN_MESSAGE = 5  # Enough to show what kind of word is at fault.


def check_topics(topics: Topics, *, min_words: int = 1) -> list[list[Any]]:
    """Return `topics` as lists of distinct words, or raise an error that says what is wrong.

    A word may be any hashable value but a weight, such as a string or a column's number.
    """
    if isinstance(topics, Mapping) or hasattr(topics, "columns"):
        raise TypeError(f"topics is a {type(topics).__name__}. {_HINT}")
    checked = [_check_topic(topic, index, min_words) for index, topic in enumerate(topics)]
    if not checked:
        raise ValueError(f"There are no topics. {_HINT}")
    return checked


def _check_topic(topic: Any, index: int, min_words: int) -> list[Any]:
    if isinstance(topic, str | bytes) or not isinstance(topic, Iterable):
        raise TypeError(f"Topic {index} is {topic!r}, not a list of words. {_HINT}")
    words = topic.tolist() if hasattr(topic, "tolist") else list(topic)
    if any(isinstance(word, float | tuple | list) for word in words):
        raise TypeError(f"Topic {index} holds weights, not only words. {_HINT}")
    if len(words) < min_words:
        raise ValueError(
            f"Topic {index} has {len(words)} word(s); this metric needs at least {min_words}."
        )
    if len(set(words)) < len(words):
        repeated = Counter(words).most_common(1)[0][0]
        raise ValueError(f"Topic {index} lists {repeated!r} twice. List each word once.")
    return words


def number_words(topics: list[list[Any]]) -> tuple[dict[Any, int], list[list[int]]]:
    """Return a number for each distinct word, and the topics with numbers in place of words.

    The numbers count from 0, in the order in which the words first appear.
    """
    numbers: dict[Any, int] = {}
    for topic in topics:
        for word in topic:
            numbers.setdefault(word, len(numbers))
    numbered_topics = [[numbers[word] for word in topic] for topic in topics]
    return numbers, numbered_topics


def list_words(vocabulary: Any, n_words: int, holder: str = "the model") -> Any:
    """Return the words of a vocabulary in column order, after checking that there are `n_words`.

    `vocabulary` is a sequence of words, or a mapping of words to columns. `holder` names what has
    the columns, for the error message.
    """
    if isinstance(vocabulary, str | set | frozenset):
        raise TypeError("vocabulary must list the words in column order, or map words to columns.")
    if len(vocabulary) != n_words:
        raise ValueError(
            f"vocabulary has {len(vocabulary)} words but {holder} has {n_words} columns. "
            "Use the vectorizer that the model was fitted with."
        )
    if not isinstance(vocabulary, Mapping):
        return vocabulary
    if sorted(vocabulary.values()) != list(range(n_words)):
        raise ValueError(f"vocabulary must map its words to the columns 0 to {n_words - 1}.")
    return sorted(vocabulary, key=vocabulary.__getitem__)


def quote_first_words(words: list[Any]) -> str:
    """Return the first few words in quotes, for a message."""
    quoted = [repr(word) for word in words[:_WORDS_IN_MESSAGE]]
    if len(words) > _WORDS_IN_MESSAGE:
        quoted.append("...")
    return ", ".join(quoted)
