"""Turn what users pass into a canonical matrix, seed columns and class numbers."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_non_negative, column_or_1d, validate_data


def check_counts(estimator: Any, X: Any, *, reset: bool, min_rows: int = 1) -> sparse.csr_array:
    """Return float32 CSR with sorted, distinct, non-zero entries. `X` itself never changes."""
    name = type(estimator).__name__
    if _is_text(X):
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
    # SciPy's `astype` would tidy the caller's matrix in place, and add repeated entries in a
    # type that may overflow.
    if X.format not in ("csr", "csc"):
        X = X.tocoo()
    with np.errstate(over="ignore"):
        data = X.data.astype(np.float32, copy=False)
    if X.format == "coo":
        return sparse.csr_array((data, (X.row, X.col)), shape=X.shape)
    kind = sparse.csr_array if X.format == "csr" else sparse.csc_array
    return kind((data, X.indices, X.indptr), shape=X.shape).tocsr()


def _is_text(X: Any) -> bool:
    if isinstance(X, str | bytes | Iterator):
        return True
    cells: Any
    if isinstance(X, list | tuple):
        cells = X[0] if X and isinstance(X[0], list | tuple) else X[:100]
    elif hasattr(X, "head"):
        cells = np.asarray(X.head(3), dtype=object).flat
    elif isinstance(X, np.ndarray) and X.dtype.kind in "OSUT":
        cells = X.flat[:100]
    else:
        return False
    return any(isinstance(cell, str | bytes) for cell in cells)


def seed_columns(
    seed_words: Any, vocabulary: np.ndarray | None, seen: np.ndarray | None, n_topics: int
) -> np.ndarray:
    """Return the columns of the seed words above their topics, of shape (2, seed words)."""
    if seed_words is None or len(seed_words) == 0:
        return np.empty((2, 0), np.int64)
    if any(isinstance(words, str) or not np.iterable(words) for words in seed_words):
        raise ValueError(
            'seed_words must be a list of lists of words, such as [["film", "actor"]].'
        )
    if len(seed_words) > n_topics:
        raise ValueError(
            f"seed_words has {len(seed_words)} lists for {n_topics} topics. Raise n_components."
        )
    if vocabulary is None:
        raise ValueError(needs_vocabulary("seed_words"))
    columns = {word: i for i, word in enumerate(vocabulary) if seen is None or seen[i]}
    unknown = [word for words in seed_words for word in words if word not in columns]
    if unknown:
        warnings.warn(
            f"These seed words are not in the documents' vocabulary and are ignored: {unknown}. "
            "Check their spelling and case, and the vectorizer's min_df and stop words.",
            stacklevel=2,
        )
    pairs = {(columns[w], k) for k, words in enumerate(seed_words) for w in words if w in columns}
    return np.array(sorted(pairs), np.int64).reshape(-1, 2).T.copy()


def needs_vocabulary(what: str) -> str:
    return (
        f"{what} needs to know the word of each column. Pass vocabulary=... to fit, or wrap the "
        "model in TopicVectorizer, which also works in a pipeline or a search."
    )


def check_labels(y: Any, n_documents: int) -> tuple[np.ndarray, np.ndarray]:
    """Return which documents have a label, and those labels."""
    y = column_or_1d(np.array(y, dtype=object) if isinstance(y, list) else y)
    if len(y) != n_documents:
        raise ValueError(f"y has {len(y)} labels for {n_documents} documents. Give one for each.")
    if pd.isna(y).any():
        raise ValueError("y has missing values. Mark each unlabelled document with -1.")
    labelled = ~pd.Series(y).isin([-1, "-1"]).to_numpy()
    labels = np.array(y[labelled].tolist())
    if len(labels) and type_of_target(labels[:1] if labels.dtype.kind != "f" else labels) not in (
        "binary",
        "multiclass",
    ):
        raise ValueError("label_weight needs class labels, but y is continuous. Bin it first.")
    return labelled, labels


def class_numbers(labelled: np.ndarray, labels: np.ndarray, classes: np.ndarray) -> np.ndarray:
    numbers = np.full(len(labelled), -1)
    numbers[labelled] = found = pd.Index(classes).get_indexer(labels)
    if (found < 0).any():
        raise ValueError(
            f"y has labels that the first call did not: {np.unique(labels[found < 0]).tolist()}. "
            "Pass all of them as classes=... to the first partial_fit."
        )
    return numbers
