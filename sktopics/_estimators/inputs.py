"""Check the counts and the tables that users pass, and give each one canonical form."""

from collections.abc import Iterator
from copy import copy
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_array, check_non_negative, validate_data

from sktopics._estimators.wrappers import in_column_order
from sktopics._fit.inputs import missing_vocabulary
from sktopics._topics.columns import Columns
from sktopics.embeddings import WordVectors

# Whether `X` holds text is told from its beginning, since it may be large.
_CELLS_TO_INSPECT = 100  # of a list or an array
_ROWS_TO_INSPECT = 3  # of a data frame or a series


def check_training_counts(
    estimator: Any, X: Any, vocabulary: Any, known: Columns | None
) -> tuple[sparse.csr_array, Columns]:
    """Return the checked counts of a call of `fit` or `partial_fit`, and their columns.

    `known` are the columns of the model that the call goes on with, or None if it begins one.
    """
    scratch = copy(estimator)  # scikit-learn notes the columns on the estimator that it is given
    min_rows = 0 if estimator.distributed else 1  # a rank's shard may be empty
    X = check_counts(scratch, X, reset=known is None, min_rows=min_rows)
    if known is not None and vocabulary is None:
        return X, known
    names = getattr(scratch, "feature_names_in_", None)
    if vocabulary is None:
        vocabulary = names
    words = None if vocabulary is None else in_column_order(vocabulary, X.shape[1])
    if known is None:
        return X, Columns(X.shape[1], names, words)
    if known.words is not None and not np.array_equal(known.words, np.asarray(words)):
        raise ValueError(
            "vocabulary differs from the one that this model was trained on. Keep one "
            "fitted vectorizer for all chunks, or start a new model."
        )
    return X, Columns(X.shape[1], names, words, known.used)


def check_counts(estimator: Any, X: Any, *, reset: bool, min_rows: int = 1) -> sparse.csr_array:
    """Return float32 CSR with sorted, distinct, non-zero entries. `X` itself never changes.

    With `reset`, the estimator notes the columns. Otherwise they must be those that it noted.
    """
    name = type(estimator).__name__
    if is_text(X):
        raise ValueError(
            f"{name} takes a matrix of word counts, not text. Put a CountVectorizer before it in "
            f"a pipeline, or use TopicVectorizer({name}(...))."
        )
    if sparse.issparse(X) and X.ndim == 2 and X.dtype.kind in "biuf":
        X = _as_float_csr(X)
    with np.errstate(over="ignore"):  # a value beyond float32 gets scikit-learn's own error
        X = validate_data(
            estimator,
            X,
            reset=reset,
            accept_sparse="csr",
            dtype=np.float32,
            ensure_min_samples=min_rows,
        )
    if X.shape[0]:
        check_non_negative(X, f"{name}, which needs word counts or other non-negative weights")
    X = sparse.csr_array(X)
    if not (X.has_canonical_format and X.data.all() and X.indices.flags.writeable):
        X = X.copy()
        X.sum_duplicates()
        X.eliminate_zeros()
    return X


def _as_float_csr(X: Any) -> sparse.csr_array:
    """Return a sparse matrix of any format as float32 CSR, which may share its memory.

    SciPy's `astype` would tidy the caller's matrix in place, and add up repeated entries in a type
    that may overflow.
    """
    if X.format not in ("csr", "csc"):
        X = X.tocoo()
    with np.errstate(over="ignore"):
        data = X.data.astype(np.float32, copy=False)
    if X.format == "coo":
        return sparse.csr_array((data, (X.row, X.col)), shape=X.shape)
    if X.format == "csc":
        return sparse.csc_array((data, X.indices, X.indptr), shape=X.shape).tocsr()
    return sparse.csr_array((data, X.indices, X.indptr), shape=X.shape)


def is_text(X: Any) -> bool:
    """Return whether `X` looks like texts, or lists of words, and not like a matrix of counts."""
    if isinstance(X, str | bytes | Iterator):
        return True
    cells: Any
    if isinstance(X, list | tuple):
        is_nested = len(X) > 0 and isinstance(X[0], list | tuple)
        cells = X[0] if is_nested else X[:_CELLS_TO_INSPECT]
    elif hasattr(X, "head"):
        cells = np.asarray(X.head(_ROWS_TO_INSPECT), dtype=object).flat
    elif isinstance(X, np.ndarray) and X.dtype.kind in "OSUT":  # objects, or any kind of string
        cells = X.flat[:_CELLS_TO_INSPECT]
    else:
        return False
    return any(isinstance(cell, str | bytes) for cell in cells)


def check_unknown(n_unknown: Any, n_documents: int) -> np.ndarray | None:
    """Return the documents' numbers of unknown words as a checked array, or None."""
    if n_unknown is None:
        return None
    numbers = np.asarray(n_unknown, dtype=float)
    if numbers.shape != (n_documents,) or not (np.isfinite(numbers) & (numbers >= 0)).all():
        raise ValueError(
            f"n_unknown must hold a number from 0 up for each of the {n_documents} documents."
        )
    return numbers


def word_vectors(embeddings: Any, columns: Columns) -> np.ndarray | None:
    """Return the given vectors with one row a column. A word that they lack gets zeros."""
    if embeddings is None:
        return None
    if isinstance(embeddings, WordVectors):
        if columns.words is None:
            raise missing_vocabulary("embeddings=WordVectors(...)")
        vectors, _ = embeddings.lookup(columns.words)
        return vectors
    vectors = check_array(embeddings, dtype=np.float32, input_name="embeddings")
    if len(vectors) != columns.count:
        raise ValueError(
            f"embeddings has {len(vectors)} rows, but X has {columns.count} columns. "
            "Give one row for each column, or use WordVectors inside TopicVectorizer."
        )
    return vectors
