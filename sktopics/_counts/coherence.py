"""Turn the counts of words that come together into NPMI and C_V coherence.

`sktopics.metrics.coherence` documents the arguments and the formulas. It adds only a warning about
absent words, which callers that measure on held-out texts do not want.
"""

from typing import Any, NamedTuple

import numpy as np

from sktopics._base.checks import NONE, one_of, whole_number
from sktopics._counts.reference import is_count_matrix, mark_presence
from sktopics._counts.windows import count_windows
from sktopics._counts.word_lists import Topics, check_topics, number_words

MEASURE = one_of("npmi", "cv")
COUNTING = one_of("exact", "gensim")

# Keeps the logarithm finite for a pair that is in no window. It is gensim's value.
_EPSILON = 1e-12
# The tokens in a window that each measure is published with (Röder et al. 2015).
_DEFAULT_WINDOW_SIZES = {"npmi": 10, "cv": 110}


class Coherences(NamedTuple):
    """What `score_topics` returns."""

    values: np.ndarray
    """Each topic's coherence, from -1 to 1."""
    absent_words: list[Any]
    """The topics' words that are in none of the texts, each once."""


def score_topics(
    topics: Topics,
    texts: Any,
    *,
    measure: str = "npmi",
    counting: str = "exact",
    vocabulary: Any = None,
    window_size: int | None = None,
) -> Coherences:
    """Return each topic's coherence in `texts`, and the words that are absent from them."""
    MEASURE.check(measure, "measure")
    COUNTING.check(counting, "counting")
    word_lists = check_topics(topics, min_words=2)
    (whole_number(2) | NONE).check(window_size, "window_size")
    like_gensim = counting == "gensim"

    if is_count_matrix(texts, vocabulary):
        if window_size is not None:
            raise ValueError("A count matrix has no word order: drop window_size, or pass tokens.")
        tables, n_windows = _count_documents(word_lists, texts, vocabulary)
    else:
        size = int(window_size or _DEFAULT_WINDOW_SIZES[measure])
        tables, n_windows = count_windows(word_lists, texts, size, like_gensim=like_gensim)
    if not n_windows:
        raise ValueError("texts holds no documents. If it is a generator, it may be used up.")

    average = _average_over_pairs if measure == "npmi" else _average_cosines
    values = []
    absent_words = []
    for words, table in zip(word_lists, tables, strict=True):
        is_present = table.diagonal() > 0
        absent_words += [words[index] for index in np.flatnonzero(~is_present)]
        shares = table[np.ix_(is_present, is_present)] / n_windows
        values.append(average(_compute_npmi(shares, like_gensim), len(words)))
    return Coherences(np.clip(values, -1, 1), list(dict.fromkeys(absent_words)))


def _count_documents(
    topics: list[list[Any]], counts: Any, vocabulary: Any
) -> tuple[list[np.ndarray], int]:
    """Return a words x words table of document counts for each topic, and the number of documents.

    Each row of `counts` is one window. A table's diagonal holds each word's own count.
    """
    numbers, numbered_topics = number_words(topics)
    present = mark_presence(numbers, counts, vocabulary)
    tables = []
    for topic in numbered_topics:
        columns = present[:, topic]
        tables.append((columns.T @ columns).toarray())
    return tables, present.shape[0]


def _compute_npmi(shares: np.ndarray, like_gensim: bool) -> np.ndarray:
    """Return the NPMI of each pair of words, from the shares of windows that hold both."""
    word_shares = shares.diagonal()
    npmi = np.log((shares + _EPSILON) / np.outer(word_shares, word_shares))
    npmi /= -np.log(shares + _EPSILON)
    if not like_gensim:
        # For a pair in every window the formula is 0 / 0, which the epsilon turns into -1.
        npmi[shares == 1] = 1
    return npmi


def _average_over_pairs(npmi: np.ndarray, n_words: int) -> float:
    """Return the mean NPMI over the ordered pairs of `n_words` words.

    `npmi` covers the words that are present. A pair with an absent word scores -1.
    """
    n_present = len(npmi)
    n_pairs = n_words * (n_words - 1)
    n_absent_pairs = n_pairs - n_present * (n_present - 1)
    return (npmi.sum() - npmi.trace() - n_absent_pairs) / n_pairs


def _average_cosines(npmi: np.ndarray, n_words: int) -> float:
    """Return C_V: the mean cosine between each word's row of NPMIs and the sum of the rows.

    `npmi` covers those of the `n_words` words that are present. An absent word's cosine is -1.
    """
    topic_vector = npmi.sum(axis=0)
    norms = np.linalg.norm(npmi, axis=1) * np.linalg.norm(topic_vector)
    cosines = np.divide(npmi @ topic_vector, norms, out=np.zeros(len(npmi)), where=norms > 0)
    n_absent = n_words - len(npmi)
    return (cosines.sum() - n_absent) / n_words
