"""Measure how well the topics of one fit come back in another."""

import numpy as np

from sktopics._estimators.parts import ModelParts
from sktopics.metrics import align_topics

# A topic is unused if its likeliest word is less than this many times as likely as its rarest.
_MIN_PROBABILITY_RATIO = 1.1
# A smaller gain than this is a rounding error, as between copies of one topic.
_MIN_GAIN = 1e-9


def find_distinctive_words(parts: ModelParts, n_words: int) -> list[list[int]]:
    """Return up to `n_words` columns for each topic: those that most set it apart from the others.

    A word's gain is ``sqrt(p) - sqrt(q)``, where p is its probability in the topic and q is its
    mean over all topics. The roots even out the sampling noise of common and rare words. Only words
    that gain are listed, and an unused topic, whose weights are flat, gets none.

    The most probable words will not do. On shuffled text, every LDA topic lists the corpus's
    commonest words in every fit, which would pass for stability.
    """
    topics = parts.topic_word()
    gains = np.sqrt(topics)
    if len(topics) > 1:  # A single topic is its own mean, and would have no words.
        gains -= np.sqrt(topics.mean(axis=0))
    is_unused = topics.max(axis=1) < _MIN_PROBABILITY_RATIO * topics.min(axis=1)
    gains[is_unused] = 0

    words = []
    for topic_gains in gains:
        best = np.argsort(-topic_gains, kind="stable")[:n_words]
        words.append(best[topic_gains[best] > _MIN_GAIN].tolist())
    return words


def measure_recurrence(topics: list[list[int]], others: list[list[int]]) -> np.ndarray:
    """Pair two fits' topics, and return the share of each topic's words that its partner has.

    There is a value for each of `topics`. It is a share of the longer of the two lists, and 0 for
    a topic without a partner.
    """
    length = max(len(words) for words in topics + others)
    length = max(length, 1)  # Alignment refuses empty lists.
    pairs = align_topics(_pad(topics, length), _pad(others, length))
    shares = np.zeros(len(topics))
    for topic, other, _ in pairs:
        n_shared = len(set(topics[topic]) & set(others[other]))
        shares[topic] = n_shared / max(len(topics[topic]), len(others[other]), 1)
    return shares


def _pad(topics: list[list[int]], length: int) -> list[list[object]]:
    """Return the lists at one length, as alignment needs, filled with words that match nothing."""
    padded: list[list[object]] = []
    for words in topics:
        fillers = [object() for _ in range(length - len(words))]
        padded.append([*words, *fillers])
    return padded
