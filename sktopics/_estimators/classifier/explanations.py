"""Tables of the topics and words that add most to a class's score."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from sktopics._base.checks import COUNT
from sktopics._estimators.parts import ModelParts, topic_words

# A topic is shown by this many of its top words.
_WORDS_PER_TOPIC = 5


class _Row(NamedTuple):
    """One piece of evidence. The fields are the table's columns."""

    kind: str  # "topic", "word" or "rest"
    topic: int | None
    name: str | None
    words: str
    evidence: float


class Evidence:
    """A maker of tables that list at most `n_topics` of a model's topics and `n_words` words."""

    def __init__(self, parts: ModelParts, n_topics: int, n_words: int) -> None:
        COUNT.check(n_topics, "n_topics")
        COUNT.check(n_words, "n_words")
        self.parts = parts
        self.n_topics = n_topics
        self.n_words = n_words
        self.top_words = topic_words(parts, _WORDS_PER_TOPIC)

    def table(self, topics: np.ndarray, words: np.ndarray, total: float | None) -> pd.DataFrame:
        """Return a table of the topics and then the words with the most positive evidence.

        `topics` and `words` hold what each adds to the score. If the score's `total` is given, a
        last row holds what the other rows leave of it. Without named topics there is no `name`.
        """
        names = self.parts.names
        vocabulary = self.parts.words
        rows = []
        for topic in _largest_positive(topics, self.n_topics):
            rows.append(_Row("topic", topic, names[topic], self.top_words[topic], topics[topic]))
        for word in _largest_positive(words, self.n_words):
            rows.append(_Row("word", None, None, vocabulary[word], words[word]))
        if total is not None:
            listed = sum(row.evidence for row in rows)
            rows.append(_Row("rest", None, None, "", total - listed))

        table = pd.DataFrame(rows, columns=list(_Row._fields))
        table = table.astype({"topic": "Int64", "evidence": float})
        if not any(names):
            return table.drop(columns="name")
        return table


def _largest_positive(values: np.ndarray, n: int) -> list[int]:
    """Return the places of the `n` largest values, in falling order, less any not above 0."""
    largest = np.argsort(-values, kind="stable")[:n]
    return largest[values[largest] > 0].tolist()
