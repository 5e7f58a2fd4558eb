"""Tables of the topics and words that add to a class's score."""

import numpy as np
import pandas as pd

from sktopics._base.checks import COUNT
from sktopics._estimators.wrappers import ModelParts, topic_words

_COLUMNS = ["kind", "topic", "name", "words", "evidence"]


class Evidence:
    """Lists the strongest of one class's evidence, or of one document's."""

    def __init__(self, parts: ModelParts, n_topics: int, n_words: int) -> None:
        COUNT.check(n_topics, "n_topics")
        COUNT.check(n_words, "n_words")
        self.parts, self.n_topics, self.n_words = parts, n_topics, n_words
        self.headings = topic_words(parts, 5)

    def table(self, topics: np.ndarray, words: np.ndarray, total: float | None) -> pd.DataFrame:
        """With a `total`, a last row holds what the others leave of it."""
        rows: list[tuple] = [
            ("topic", k, self.parts.names[k], self.headings[k], topics[k])
            for k in _strongest(topics, self.n_topics)
        ]
        vocabulary = self.parts.words
        rows += [
            ("word", None, None, vocabulary[v], words[v]) for v in _strongest(words, self.n_words)
        ]
        if total is not None:
            rows.append(("rest", None, None, "", total - sum(row[-1] for row in rows)))
        table = pd.DataFrame(rows, columns=_COLUMNS).astype({"topic": "Int64", "evidence": float})
        return table if any(self.parts.names) else table.drop(columns="name")


def _strongest(evidence: np.ndarray, n: int) -> list[int]:
    order = np.argsort(-evidence, kind="stable")[:n]
    return order[evidence[order] > 0].tolist()
