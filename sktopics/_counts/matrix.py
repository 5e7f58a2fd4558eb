"""Small operations on matrices of counts and of proportions."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

# `column_sums` reads this many entries at a time, since `np.bincount` copies them to wider types.
_ENTRIES_PER_BLOCK = 2**22


def is_matrix(X: Any) -> bool:
    """Return whether `X` is a sparse matrix or a two-dimensional array of numbers."""
    if issparse(X):
        return True
    return isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "biuf"


def sample_rows(
    X: csr_array, rng: np.random.Generator, max_rows: int, max_entries: int, min_rows: int = 1
) -> np.ndarray:
    """Return the sorted numbers of a random sample of the rows that are not empty.

    The sample has at most `max_rows` rows. It has at most `max_entries` entries, unless that would
    leave fewer than `min_rows` rows.
    """
    lengths = np.diff(X.indptr)
    shuffled = rng.permutation(np.flatnonzero(lengths))[:max_rows]
    n_within_limit = int(np.searchsorted(np.cumsum(lengths[shuffled]), max_entries, side="right"))
    return np.sort(shuffled[: max(n_within_limit, min_rows)])


def row_blocks(X: csr_array, size: int = 8192) -> Iterator[tuple[slice, csr_array]]:
    """Yield consecutive blocks of `size` rows, each as a slice and as a view of the matrix."""
    for start in range(0, X.shape[0], size):
        offsets = X.indptr[start : start + size + 1]
        entries = slice(offsets[0], offsets[-1])
        block = csr_array(
            (X.data[entries], X.indices[entries], offsets - offsets[0]),
            shape=(len(offsets) - 1, X.shape[1]),
        )
        yield slice(start, start + size), block


def with_data(X: csr_array, data: np.ndarray) -> csr_array:
    """Return a matrix that has these values, and shares the pattern of entries of `X`."""
    return csr_array((data, X.indices, X.indptr), shape=X.shape)


def column_sums(X: csr_array, *, presence: bool = False) -> np.ndarray:
    """Return the columns' sums in float64, or with `presence` their numbers of entries.

    The extra memory is bounded, however large `X` is.
    """
    sums = np.zeros(X.shape[1])
    for start in range(0, X.nnz, _ENTRIES_PER_BLOCK):
        entries = slice(start, start + _ENTRIES_PER_BLOCK)
        weights = None if presence else X.data[entries]
        sums += np.bincount(X.indices[entries], weights, minlength=X.shape[1])
    return sums


def hold_out_half(
    X: csr_array, known: np.ndarray
) -> tuple[csr_array, np.ndarray, np.ndarray, np.ndarray]:
    """Take every second entry out of each row, after dropping the columns that are not `known`.

    Return the matrix that is left, and the rows, columns and values of the entries taken.
    """
    X = X.copy()
    X.sum_duplicates()
    X.data[~known[X.indices]] = 0
    X.eliminate_zeros()
    rows = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
    place_in_row = np.arange(X.nnz) - X.indptr[rows]
    is_held = place_in_row % 2 == 1
    held_values = X.data[is_held].astype(float)
    X.data[is_held] = 0
    return X, rows[is_held], X.indices[is_held], held_values


def membership_matrix(groups: np.ndarray) -> csr_array:
    """Return groups x rows, with a 1 at each row's group. The groups are numbered from 0."""
    n_rows = len(groups)
    return csr_array((np.ones(n_rows), (groups, np.arange(n_rows))))
