"""Decide from a corpus which function words count, and which words work like them.

In a short text, "why", "still" and "my" are much of what tells one request from another. In a long
one they only tell how its writer writes, and topics would form around that.
"""

import numpy as np
from scipy import sparse

from sktopics.text._cohesion import measure_cohesion
from sktopics.text._stream import document_frequencies

# Texts are short if half of them have at most this many different other words.
_MOST_SHORT_TEXT_WORDS = 8

# A word tells something if its documents' cohesion is this many standard errors above none.
_LEAST_ERRORS = 3

# That error is no guide for fewer documents than this.
_LEAST_DOCUMENTS = 5

# In long texts, a function word's cohesion must also be this multiple of the usual one's,
_LEAST_RELATIVE_COHESION = 5
# which is the median among the function words of this share of the documents.
_COMMON_SHARE = 0.02

# Without a list, a function word is one that makes up this share of all words,
_LEAST_RATE = 0.002
# whose cohesion is surely below this,
_MOST_EMPTY_COHESION = 0.05
# and that is shorter than the average word, or else is in this share of the documents.
_WIDESPREAD_SHARE = 0.3

# Cohesion is measured on a sample of documents with about so many distinct words in all.
_MOST_ENTRIES = 400_000


def find_telling(
    counts: sparse.csr_array, is_word: np.ndarray, is_listed: np.ndarray, is_light: np.ndarray
) -> np.ndarray:
    """Return whether each column is a listed word that tells enough about its documents to count.

    `is_word` marks the columns that are no phrases, and `is_light` the listed words that are no
    words of grammar. Those always count in short texts.
    """
    counts = _sample(counts)
    frequencies = document_frequencies(counts)
    others = counts[:, is_word & ~is_listed]
    listed = np.flatnonzero(is_listed & (frequencies >= _LEAST_DOCUMENTS))
    cohesion = measure_cohesion(others, counts[:, listed])
    tells = cohesion.value > _LEAST_ERRORS * cohesion.error
    if not others.nnz or np.median(np.diff(others.indptr)) <= _MOST_SHORT_TEXT_WORDS:
        return _flags_at(listed[tells], len(is_listed)) | is_light

    is_common = frequencies[listed] >= _COMMON_SHARE * counts.shape[0]
    if is_common.any():
        tells &= cohesion.value > _LEAST_RELATIVE_COHESION * np.median(cohesion.value[is_common])
    return _flags_at(listed[tells], len(is_listed))


def find_empty(counts: sparse.csr_array, words: list[str]) -> np.ndarray:
    """Return whether each of `words`, the columns, is common and tells little of its documents."""
    counts = _sample(counts)
    totals = counts.sum(axis=0)
    frequencies = document_frequencies(counts)
    lengths = np.array(list(map(len, words)))
    is_short = lengths * totals.sum() <= lengths @ totals
    is_common = (totals >= _LEAST_RATE * totals.sum()) & (frequencies >= _LEAST_DOCUMENTS)
    is_widespread = frequencies >= _WIDESPREAD_SHARE * counts.shape[0]
    columns = np.flatnonzero(is_common & (is_short | is_widespread))
    cohesion = measure_cohesion(counts, counts[:, columns], own_columns=columns)
    is_empty = cohesion.value + cohesion.error <= _MOST_EMPTY_COHESION
    return _flags_at(columns[is_empty], len(words))


def _sample(counts: sparse.csr_array) -> sparse.csr_array:
    if counts.nnz <= _MOST_ENTRIES:
        return counts
    n_documents = counts.shape[0]
    n_sampled = max(n_documents * _MOST_ENTRIES // counts.nnz, 1)
    return counts[np.sort(np.random.default_rng(0).choice(n_documents, n_sampled, replace=False))]


def _flags_at(columns: np.ndarray, n_columns: int) -> np.ndarray:
    flags = np.zeros(n_columns, bool)
    flags[columns] = True
    return flags
