"""Decide what to call each topic: the caller's name, the model's, or else its top words."""

from typing import Any

import numpy as np
import pandas as pd

from sktopics._analysis.arguments import by_topic
from sktopics._estimators.parts import ModelParts, topic_words

# The top words that stand for a topic which has no name.
N_LABEL_WORDS = 3


def topic_names(parts: ModelParts, names: Any) -> list[str | None]:
    """Return the caller's name for each topic, or else the model's, or None."""
    given = parts.names if names is None else by_topic(names, parts.n_topics, "names")
    return [str(name) if name else own for name, own in zip(given, parts.names, strict=True)]


def has_names(parts: ModelParts, names: Any) -> bool:
    """Return whether the caller gave names, or the model keeps any."""
    return names is not None or any(parts.names)


def topic_labels(parts: ModelParts, names: Any, n_words: int = N_LABEL_WORDS) -> list[str]:
    """Return each topic's name, or else its `n_words` top words."""
    pairs = zip(topic_names(parts, names), topic_words(parts, n_words), strict=True)
    return [name or words for name, words in pairs]


def label_rows(parts: ModelParts, names: Any, topics: np.ndarray) -> np.ndarray:
    """Return a label for each entry of `topics`: the topic's name, or else its top words.

    A model that does not know its words, such as one of hashed words, gives "Topic 3" for those.
    """
    if parts.vocabulary is None:
        labels = [name or f"Topic {k}" for k, name in enumerate(topic_names(parts, names))]
    else:
        labels = topic_labels(parts, names)
    return np.array(labels, dtype=object)[topics]


def add_name_column(table: pd.DataFrame, parts: ModelParts) -> pd.DataFrame:
    """Return `table` with the name of each row's `topic` last, if the model keeps names."""
    if not any(parts.names):
        return table
    return table.assign(name=label_rows(parts, None, table["topic"].to_numpy(int)))
