"""Find documents that repeat another, word for word or nearly."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from sktopics._base.jit import kernel

_ALIKE = 0.8  # the words that two copies share, over the words of either, counted with repeats
_PASSES = 4
_SHORT_MESSAGE = 15  # distinct words, about a sentence's
_COMMON_MESSAGE = 0.2  # copies, as a share of an average topic's documents
_REMEMBERED = 200  # rows that a new one is compared with, or a long list would take for ever
_DENSE = 0.1  # rows that use more of the columns are alike by nature, so only equal ones count


def without_floods(X: csr_array, labels: np.ndarray | None, most: int, n_topics: int) -> np.ndarray:
    """The rows that remain, in their order, when about `most` copies of each document stay.

    A short message that many people send is a subject, and must be able to get a topic. So it may
    keep as many copies as an average topic has documents. One with too few copies for a topic
    keeps no more than any document, since its copies would only distort the other topics.
    """
    rows = _within_limits(X, labels, np.full(X.shape[0], most))
    topic_size = len(rows) // n_topics
    if len(rows) == X.shape[0] or topic_size <= most:
        return rows
    is_short = np.diff(X.indptr) <= _SHORT_MESSAGE
    messages = copy_numbers(X, fewest_words=1)
    is_common = np.bincount(messages)[messages] >= _COMMON_MESSAGE * topic_size
    return _within_limits(X, labels, np.where(is_short & is_common, topic_size, most))


def _within_limits(X: csr_array, labels: np.ndarray | None, limits: np.ndarray) -> np.ndarray:
    """The rows that have fewer copies before them than their limits.

    Each pass sorts the rows by a min-hash of their words, so that copies mostly lie together,
    and then compares neighbours. Rows with other labels, and empty rows, are not copies.
    """
    rows = np.arange(X.shape[0])
    labels = np.zeros(len(rows), np.int64) if labels is None else labels
    for salt in range(_PASSES if (limits < len(rows)).any() else 0):
        rough, exact = _keys(X.indptr, X.indices, X.data, rows, salt)
        order = rows[np.lexsort((exact, rough, labels[rows]))]
        places = _places_in_runs(X.indptr, X.indices, X.data, labels, order, X.shape[1])
        kept = places < limits[order]
        if kept.all():
            break
        rows = np.sort(order[kept])
    return rows


def copy_numbers(X: csr_array, fewest_words: int) -> np.ndarray:
    """A number for each row, which its copies share. A row of fewer distinct words has none."""
    n_rows = X.shape[0]
    rows = np.flatnonzero(np.diff(X.indptr) >= fewest_words)
    labels = np.zeros(n_rows, np.int64)
    pairs = []
    for salt in range(_PASSES):
        rough, exact = _keys(X.indptr, X.indices, X.data, rows, salt)
        order = rows[np.lexsort((exact, rough))]
        places = _places_in_runs(X.indptr, X.indices, X.data, labels, order, X.shape[1])
        later = np.flatnonzero(places)
        pairs.append([order[later - 1], order[later]])
    first, second = np.hstack(pairs)
    links = csr_array((np.ones(len(first)), (first, second)), shape=(n_rows, n_rows))
    return connected_components(links, directed=False)[1]


def document_keys(X: csr_array, rows: np.ndarray) -> np.ndarray:
    """A hash of each of these rows' counts, and of how many equal rows come before it."""
    contents = _keys(X.indptr, X.indices, X.data, rows, 0)[1]
    n_earlier = pd.Series(contents).groupby(contents).cumcount().to_numpy(np.uint64)
    return pd.util.hash_array(contents + n_earlier).view(np.int64)


@kernel
def _keys(
    offsets: np.ndarray, columns: np.ndarray, counts: np.ndarray, rows: np.ndarray, salt: int
) -> np.ndarray:
    """For each row, a key of its three words with the lowest hashes, and a key of all of it."""
    keys = np.zeros((2, len(rows)), np.uint64)
    odd, half = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)
    for i, row in enumerate(rows):
        first = second = third = ~np.uint64(0)
        for j in range(offsets[row], offsets[row + 1]):
            mixed = np.uint64(_PASSES * np.int64(columns[j]) + salt + 1) * odd
            mixed = (mixed ^ (mixed >> half)) * odd
            keys[1, i] += mixed * np.uint64(min(counts[j], 1e9) * 1024 + 1)
            third = min(third, max(second, mixed))
            second = min(second, max(first, mixed))
            first = min(first, mixed)
        keys[0, i] = first + second + third
    return keys


@kernel
def _places_in_runs(
    offsets: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    labels: np.ndarray,
    order: np.ndarray,
    n_words: int,
) -> np.ndarray:
    """For each row of `order`, how many rows in an unbroken run of copies lie before it."""
    places = np.zeros(len(order), np.int64)
    for i in range(1, len(order)):
        a, b = order[i - 1], order[i]
        if labels[a] == labels[b] and _are_copies(offsets, columns, counts, a, b, n_words):
            places[i] = places[i - 1] + 1
    return places


def first_distinct(X: csr_array, order: np.ndarray, n: int) -> np.ndarray:
    """The first `n` rows of `order` that copy no earlier one. Copies must lie near each other."""
    return _first_distinct(X.indptr, X.indices, X.data, order, min(n, len(order)), X.shape[1])


@kernel
def _first_distinct(
    offsets: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    order: np.ndarray,
    n: int,
    n_words: int,
) -> np.ndarray:
    kept, n_kept = np.empty(n, np.int64), 0
    for row in order:
        if n_kept == n:
            break
        for other in kept[max(n_kept - _REMEMBERED, 0) : n_kept]:
            if _are_copies(offsets, columns, counts, other, row, n_words):
                break
        else:
            kept[n_kept] = row
            n_kept += 1
    return kept[:n_kept]


@kernel
def _are_copies(
    offsets: np.ndarray, columns: np.ndarray, counts: np.ndarray, a: int, b: int, n_words: int
) -> bool:
    j, k, shared = offsets[a], offsets[b], 0.0
    while j < offsets[a + 1] and k < offsets[b + 1]:
        left, right = columns[j], columns[k]
        shared += min(counts[j], counts[k]) if left == right else 0
        j, k = j + (left <= right), k + (right <= left)
    both = counts[offsets[a] : offsets[a + 1]].sum() + counts[offsets[b] : offsets[b + 1]].sum()
    least = _ALIKE if offsets[b + 1] - offsets[b] <= _DENSE * n_words else 1 - 1e-6
    return shared > least * (both - shared)
