"""Small operations on matrices of counts and of proportions."""

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csr_array, issparse

SHARE_POWER = 2  # of the proportions, when a model counts the documents of each topic
MEMBER_POWER = 4  # a document speaks mostly for its largest topic
Rows = TypeVar("Rows", bound=Any)  # an array or a tensor


def is_matrix(X: Any) -> bool:
    """Whether `X` is a sparse matrix or a two-dimensional array of numbers."""
    return issparse(X) or (isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "biuf")


def sample_rows(
    X: csr_array, rng: np.random.Generator, max_rows: int, max_entries: int, min_rows: int = 1
) -> np.ndarray:
    """A random sample of the rows that are not empty, in their own order."""
    lengths = np.diff(X.indptr)
    order = rng.permutation(np.flatnonzero(lengths))[:max_rows]
    fitting = int(np.searchsorted(np.cumsum(lengths[order]), max_entries, side="right"))
    return np.sort(order[: max(fitting, min_rows)])


def row_blocks(X: csr_array, size: int = 8192) -> Iterator[tuple[slice, csr_array]]:
    """Consecutive blocks of rows that share the matrix's memory."""
    for start in range(0, X.shape[0], size):
        offsets = X.indptr[start : start + size + 1]
        entries = slice(offsets[0], offsets[-1])
        parts = (X.data[entries], X.indices[entries], offsets - offsets[0])
        yield slice(start, start + size), csr_array(parts, shape=(len(offsets) - 1, X.shape[1]))


def with_data(X: csr_array, data: np.ndarray) -> csr_array:
    """A matrix with the pattern of `X` and other values."""
    return csr_array((data, X.indices, X.indptr), shape=X.shape)


def column_sums(X: csr_array, *, presence: bool = False) -> np.ndarray:
    """Column sums in float64, or each column's number of entries, in bounded extra memory."""
    sums = np.zeros(X.shape[1])
    for start in range(0, X.nnz, 2**22):
        part = slice(start, start + 2**22)
        sums += np.bincount(X.indices[part], None if presence else X.data[part], X.shape[1])
    return sums


def hold_out_half(
    X: csr_array, known: np.ndarray
) -> tuple[csr_array, np.ndarray, np.ndarray, np.ndarray]:
    """Of each row's entries in the `known` columns, take out every second one.

    Returns what is left, and the rows, columns and values of what was taken.
    """
    X = X.copy()
    X.sum_duplicates()
    X.data *= known[X.indices]
    X.eliminate_zeros()
    rows = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
    held = (np.arange(X.nnz) - X.indptr[rows]) % 2 == 1
    return with_data(X, X.data * ~held), rows[held], X.indices[held], X.data[held].astype(float)


def sharpened(proportions: Rows, power: float) -> Rows:
    """Rows raised to a power, and scaled to sum to 1 again."""
    raised = proportions**power
    raised /= raised.sum(axis=1, keepdims=True)
    return raised
