"""Turn what users pass into a canonical matrix, seed columns and class numbers."""

import warnings
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_array, check_non_negative, validate_data

from sktopics._base.labels import count_keys, parse_labels, warn_if_minus_one_is_a_class
from sktopics._estimators.wrappers import in_column_order
from sktopics._fit.process_group import ProcessGroup
from sktopics._topics.columns import Columns
from sktopics.embeddings import WordVectors
from sktopics.exceptions import UnknownSeedWordsWarning


@dataclass(frozen=True)
class FitInput:
    X: sparse.csr_array
    columns: Columns
    y: Any
    classes: Any
    n_unknown: np.ndarray | None
    vectors: np.ndarray | None  # the `document_embeddings`


def check_training_counts(
    estimator: Any, X: Any, vocabulary: Any, known: Columns | None
) -> tuple[sparse.csr_array, Columns]:
    """Check counts that begin a model, or that go on with one whose columns are `known`."""
    scratch = copy(estimator)  # scikit-learn notes the columns on the estimator that it is given
    X = check_counts(scratch, X, reset=known is None, min_rows=0 if estimator.distributed else 1)
    names = getattr(scratch, "feature_names_in_", None)
    if vocabulary is None:
        if known:
            return X, known
        vocabulary = names
    words = None if vocabulary is None else in_column_order(vocabulary, X.shape[1])
    if known and known.words is not None and not np.array_equal(known.words, np.asarray(words)):
        raise ValueError(
            "vocabulary differs from the one that this model was trained on. Keep one "
            "fitted vectorizer for all chunks, or start a new model."
        )
    return X, Columns(X.shape[1], names, words, known.used if known else None)


def check_counts(estimator: Any, X: Any, *, reset: bool, min_rows: int = 1) -> sparse.csr_array:
    """Return float32 CSR with sorted, distinct, non-zero entries. `X` itself never changes."""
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


def check_unknown(n_unknown: Any, n_documents: int) -> np.ndarray | None:
    if n_unknown is None:
        return None
    numbers = np.asarray(n_unknown, dtype=float)
    if numbers.shape != (n_documents,) or not (np.isfinite(numbers) & (numbers >= 0)).all():
        raise ValueError(
            f"n_unknown must hold a number from 0 up for each of the {n_documents} documents."
        )
    return numbers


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


def is_text(X: Any) -> bool:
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
    if not seed_words:
        return np.empty((2, 0), np.int64)
    if len(seed_words) > n_topics:
        raise ValueError(
            f"seed_words has {len(seed_words)} lists for {n_topics} topics. Raise n_components."
        )
    if vocabulary is None:
        raise ValueError(_needs_vocabulary("seed_words"))
    columns = {word: i for i, word in enumerate(vocabulary) if seen is None or seen[i]}
    unknown = [word for words in seed_words for word in words if word not in columns]
    if unknown:
        warnings.warn(
            f"These seed words are not in the documents' vocabulary and are ignored: {unknown}. "
            "Check their spelling and case, and the vectorizer's min_df and stop words.",
            UnknownSeedWordsWarning,
            stacklevel=2,
        )
    pairs = {(columns[w], k) for k, words in enumerate(seed_words) for w in words if w in columns}
    return np.array(sorted(pairs), np.int64).reshape(-1, 2).T.copy()


def word_vectors(embeddings: Any, columns: Columns) -> np.ndarray | None:
    """Return the given vectors with one row a column. A word that they lack gets zeros."""
    if embeddings is None:
        return None
    if isinstance(embeddings, WordVectors):
        if columns.words is None:
            raise ValueError(_needs_vocabulary("embeddings=WordVectors(...)"))
        return embeddings.lookup(columns.words)[0]
    vectors = check_array(embeddings, dtype=np.float32, input_name="embeddings")
    if len(vectors) != columns.count:
        raise ValueError(
            f"embeddings has {len(vectors)} rows, but X has {columns.count} columns. "
            "Give one row for each column, or use WordVectors inside TopicVectorizer."
        )
    return vectors


def _needs_vocabulary(what: str) -> str:
    return (
        f"{what} needs to know the word of each column. Pass vocabulary=... to fit, or wrap the "
        "model in TopicVectorizer, which also works in a pipeline or a search."
    )


def number_labels(
    given: FitInput, classes: np.ndarray | None, process_group: ProcessGroup
) -> tuple[np.ndarray, np.ndarray]:
    """Return each document's class number or -1, and the classes, which a first call finds."""
    if given.y is None:
        raise ValueError(
            "With label_weight > 0, fit requires y to be passed, but the target y is None. "
            "Pass labels, with -1 for unlabelled documents, or set label_weight=0."
        )
    if classes is None:
        classes = _find_classes(given, process_group)
    labelled, labels = parse_labels(given.y, classes=classes.tolist())
    n_documents = given.X.shape[0]
    if len(labelled) != n_documents:
        raise ValueError(
            f"y has {len(labelled)} labels for {n_documents} documents. Give one for each."
        )
    found = pd.Index(classes).get_indexer(labels)
    if (found < 0).any():
        raise ValueError(
            f"y has labels that the first call did not: {np.unique(labels[found < 0]).tolist()}. "
            "Pass all of them as classes=... to the first partial_fit."
        )
    numbers = np.full(len(labelled), -1)
    numbers[labelled] = found
    return numbers, classes


def _find_classes(given: FitInput, process_group: ProcessGroup) -> np.ndarray:
    """Return the classes that a first call names, or else those in the labels of all ranks."""
    _, labels = parse_labels(given.y if given.classes is None else list(given.classes))
    everyone = process_group.gather(np.unique(labels).tolist())
    _, labels = parse_labels([label for some in everyone for label in some])
    classes = np.unique(labels)
    if not len(classes):
        raise ValueError("Every label in y is -1 or missing. Label some, or set label_weight=0.")
    if classes.dtype.kind == "f" and type_of_target(classes) == "continuous":
        raise ValueError("label_weight needs class labels, but y is continuous. Bin it first.")
    if given.classes is None or "-1" in count_keys(list(given.classes)):
        warn_if_minus_one_is_a_class(given.y)
    return classes
