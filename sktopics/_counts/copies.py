"""Find documents that repeat another, word for word or nearly.

Comparing all pairs would take quadratic time. Instead the rows are sorted by a min-hash of their
words, so that copies mostly lie together, and each row is compared with the one before it. A few
passes, each with another hash function, find the copies that one pass misses.
"""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from sktopics._base.jit import kernel

# Two rows are copies above this Jaccard similarity: the words that they share, over the words of
# either, both counted with repeats.
_MIN_SIMILARITY = 0.8

# Rows that use more than this share of the columns are similar by nature. They are copies only if
# they are equal, apart from rounding.
_MAX_SPARSE_SHARE = 0.1
_MIN_SIMILARITY_IF_DENSE = 1 - 1e-6

# The number of hash functions, and so of sorts.
_N_PASSES = 4

# A short message has at most this many distinct words, which is about a sentence's.
_MAX_MESSAGE_WORDS = 15

# A message is common if its copies are at least this share of an average topic's documents.
_COMMON_MESSAGE_SHARE = 0.2

# `first_distinct` compares a row with at most this many earlier ones, so that its time is linear.
_MAX_COMPARISONS = 200

# 2**64 over the golden ratio, the multiplier of Fibonacci hashing.
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

# A count is hashed as an integer: it is capped, lest that overflow, and scaled to keep a fraction.
_MAX_HASHED_COUNT = 1e9
_HASHED_COUNT_SCALE = 1024


def drop_surplus_copies(
    X: csr_array, labels: np.ndarray | None, max_copies: int, n_topics: int
) -> np.ndarray:
    """Return the rows that remain, in order, when about `max_copies` of each document are kept.

    Rows with different labels are not copies, and nor are empty rows.

    A short message that many people send is a subject, and must be able to get a topic. So it may
    keep as many copies as an average topic has documents. A message with too few copies for a topic
    keeps no more than any document, since its copies would only distort the other topics.
    """
    rows = _limit_copies(X, labels, np.full(X.shape[0], max_copies))
    topic_size = len(rows) // n_topics
    if len(rows) == X.shape[0] or topic_size <= max_copies:
        return rows
    is_message = _find_common_messages(X, _COMMON_MESSAGE_SHARE * topic_size)
    if not is_message.any():
        return rows
    return _limit_copies(X, labels, np.where(is_message, topic_size, max_copies))


def copy_numbers(X: csr_array, fewest_words: int) -> np.ndarray:
    """Return a number for each row, which it shares with its copies and with no other row.

    A row with fewer than `fewest_words` distinct words is taken to have no copies.
    """
    n_rows = X.shape[0]
    rows = np.flatnonzero(np.diff(X.indptr) >= fewest_words)
    no_labels = np.zeros(n_rows, np.int64)
    pairs = []
    for salt in range(_N_PASSES):
        order, n_earlier_copies = _sort_copies_together(X, rows, no_labels, salt)
        repeats = np.flatnonzero(n_earlier_copies)
        pairs.append([order[repeats - 1], order[repeats]])
    first, second = np.hstack(pairs)
    links = csr_array((np.ones(len(first)), (first, second)), shape=(n_rows, n_rows))
    _, numbers = connected_components(links, directed=False)
    return numbers


def document_keys(X: csr_array, rows: np.ndarray) -> np.ndarray:
    """Return a hash for each of these rows: of its counts, and of how many equal rows precede it.

    The same documents thus get the same keys when they are given again, and copies differ.
    """
    _, exact_hashes = _hash_rows(X.indptr, X.indices, X.data, rows, 0)
    n_earlier = pd.Series(exact_hashes).groupby(exact_hashes).cumcount().to_numpy(np.uint64)
    return pd.util.hash_array(exact_hashes + n_earlier).view(np.int64)


def first_distinct(X: csr_array, order: np.ndarray, n: int) -> np.ndarray:
    """Return the first `n` rows of `order` that are not copies of an earlier one.

    Copies must lie near each other in `order`, as they do when it ranks the rows by some score.
    """
    return _first_distinct(X.indptr, X.indices, X.data, order, min(n, len(order)), X.shape[1])


def _find_common_messages(X: csr_array, min_copies: float) -> np.ndarray:
    """Return which rows are short, and occur at least `min_copies` times."""
    is_short = np.diff(X.indptr) <= _MAX_MESSAGE_WORDS
    if not is_short.any():
        return is_short
    numbers = copy_numbers(X, fewest_words=1)
    n_copies = np.bincount(numbers)[numbers]
    return is_short & (n_copies >= min_copies)


def _limit_copies(X: csr_array, labels: np.ndarray | None, limits: np.ndarray) -> np.ndarray:
    """Return the rows, in order, that remain when row i may have `limits[i]` copies in all."""
    rows = np.arange(X.shape[0])
    if (limits >= len(rows)).all():
        return rows
    if labels is None:
        labels = np.zeros(len(rows), np.int64)
    for salt in range(_N_PASSES):
        order, n_earlier_copies = _sort_copies_together(X, rows, labels, salt)
        is_kept = n_earlier_copies < limits[order]
        if is_kept.all():
            break
        rows = np.sort(order[is_kept])
    return rows


def _sort_copies_together(
    X: csr_array, rows: np.ndarray, labels: np.ndarray, salt: int
) -> tuple[np.ndarray, np.ndarray]:
    """Sort the rows by label and hash. Return them, and how many copies directly precede each."""
    min_hashes, exact_hashes = _hash_rows(X.indptr, X.indices, X.data, rows, salt)
    order = rows[np.lexsort((exact_hashes, min_hashes, labels[rows]))]
    return order, _count_earlier_copies(X.indptr, X.indices, X.data, labels, order, X.shape[1])


# The kernels take a CSR matrix as its `indptr`, `indices` and `data`, with sorted indices.


@kernel
def _hash_rows(
    offsets: np.ndarray, columns: np.ndarray, counts: np.ndarray, rows: np.ndarray, salt: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return two hashes of each of these rows. `salt` chooses the hash function.

    The first is the sum of the three lowest hashes of its words, which near copies mostly share.
    The second covers all of its words and counts, and only equal rows share it.
    """
    min_hashes = np.zeros(len(rows), np.uint64)
    exact_hashes = np.zeros(len(rows), np.uint64)
    largest_hash = ~np.uint64(0)
    for i, row in enumerate(rows):
        lowest = largest_hash
        second_lowest = largest_hash
        third_lowest = largest_hash
        for j in range(offsets[row], offsets[row + 1]):
            word_hash = np.uint64(_N_PASSES * np.int64(columns[j]) + salt + 1) * _HASH_MULTIPLIER
            word_hash = (word_hash ^ (word_hash >> np.uint64(32))) * _HASH_MULTIPLIER
            count = np.uint64(min(counts[j], _MAX_HASHED_COUNT) * _HASHED_COUNT_SCALE + 1)
            exact_hashes[i] += word_hash * count
            third_lowest = min(third_lowest, max(second_lowest, word_hash))
            second_lowest = min(second_lowest, max(lowest, word_hash))
            lowest = min(lowest, word_hash)
        min_hashes[i] = lowest + second_lowest + third_lowest
    return min_hashes, exact_hashes


@kernel
def _count_earlier_copies(
    offsets: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    labels: np.ndarray,
    order: np.ndarray,
    n_words: int,
) -> np.ndarray:
    """Return, for each row of `order`, the length of the unbroken run of copies before it."""
    n_earlier = np.zeros(len(order), np.int64)
    for i in range(1, len(order)):
        previous = order[i - 1]
        row = order[i]
        if labels[previous] != labels[row]:
            continue
        if _are_copies(offsets, columns, counts, previous, row, n_words):
            n_earlier[i] = n_earlier[i - 1] + 1
    return n_earlier


@kernel
def _first_distinct(
    offsets: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    order: np.ndarray,
    n: int,
    n_words: int,
) -> np.ndarray:
    """Return the first `n` rows of `order` that copy none of the rows kept shortly before."""
    kept = np.empty(n, np.int64)
    n_kept = 0
    for row in order:
        if n_kept == n:
            break
        for earlier in kept[max(n_kept - _MAX_COMPARISONS, 0) : n_kept]:
            if _are_copies(offsets, columns, counts, earlier, row, n_words):
                break
        else:
            kept[n_kept] = row
            n_kept += 1
    return kept[:n_kept]


@kernel
def _are_copies(
    offsets: np.ndarray, columns: np.ndarray, counts: np.ndarray, a: int, b: int, n_words: int
) -> bool:
    """Return whether rows `a` and `b` are similar enough to be copies. Empty rows are not."""
    shared = 0.0
    j = offsets[a]
    k = offsets[b]
    while j < offsets[a + 1] and k < offsets[b + 1]:
        word_of_a = columns[j]
        word_of_b = columns[k]
        if word_of_a == word_of_b:
            shared += min(counts[j], counts[k])
        if word_of_a <= word_of_b:
            j += 1
        if word_of_b <= word_of_a:
            k += 1
    both = counts[offsets[a] : offsets[a + 1]].sum() + counts[offsets[b] : offsets[b + 1]].sum()
    either = both - shared
    if offsets[b + 1] - offsets[b] > _MAX_SPARSE_SHARE * n_words:
        return shared > _MIN_SIMILARITY_IF_DENSE * either
    return shared > _MIN_SIMILARITY * either
