"""Compare the topics of two fits."""

import numpy as np

from sktopics._estimators.wrappers import ModelParts
from sktopics.metrics import align_topics


def distinctive_words(parts: ModelParts, n_words: int) -> list[list[int]]:
    """Return the columns that most set each topic apart from the model's average topic.

    The most probable words will not do. On shuffled text, every LDA topic lists the corpus's
    commonest words in every fit, which would pass for stability. Roots even out the sampling
    noise of common and rare words. An unused topic, whose weights are flat, gets no words.
    """
    topics = parts.topic_word()
    gains = np.sqrt(topics) - (np.sqrt(topics.mean(axis=0)) if len(topics) > 1 else 0)
    gains[topics.max(axis=1) < 1.1 * topics.min(axis=1)] = 0
    order = np.argsort(-gains, axis=1, kind="stable")[:, :n_words]
    return [
        columns[row[columns] > 1e-9].tolist() for row, columns in zip(gains, order, strict=True)
    ]


def recurrence(topics: list[list[int]], others: list[list[int]]) -> np.ndarray:
    """Pair two fits' topics, and give the share of each of `topics`' words that its partner has."""
    size = max(1, *map(len, topics + others))
    # Alignment takes lists of one length. Each is filled up with words that match nothing.
    filled = [[*words, *(object() for _ in range(size - len(words)))] for words in topics + others]
    shares = np.zeros(len(topics))
    for i, j, _ in align_topics(filled[: len(topics)], filled[len(topics) :]):
        shares[i] = len(set(topics[i]) & set(others[j])) / max(len(topics[i]), len(others[j]), 1)
    return shares
