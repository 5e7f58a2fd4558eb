"""Read a corpus from a MATLAB file, in the layout of the NSTM paper's corpora."""

import zlib
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse
from sklearn.utils import Bunch

from sktopics.embeddings import WordVectors

_REQUIRED_VARIABLES = ("wordsTrain", "wordsTest", "labelsTrain", "labelsTest", "vocabulary")
# What SciPy raises for a damaged file, depending on where the damage is.
_READ_ERRORS = (io.matlab.MatReadError, OSError, ValueError, IndexError, TypeError, zlib.error)


def read_mat(file: Path) -> Bunch:
    """Return the corpus in a MATLAB file, with its training documents before its test documents.

    `fetch_corpus` describes the result's items.
    """
    variables = _load_variables(file)
    vocabulary = np.array(_as_strings(variables["vocabulary"]), dtype=object)
    train_counts, train_labels = _read_split(variables, "Train", len(vocabulary), file)
    test_counts, test_labels = _read_split(variables, "Test", len(vocabulary), file)

    counts = sparse.vstack([train_counts, test_counts], format="csr")
    is_count = np.isfinite(counts.data) & (counts.data == abs(counts.data.round()))
    if not is_count.all():
        raise ValueError(f"{file} has counts that are not whole numbers from 0 up.")
    counts = counts.astype(np.int64)

    classes, target = np.unique(np.concatenate([train_labels, test_labels]), return_inverse=True)
    target_names = _as_strings(variables["labelsToGroup"]) if "labelsToGroup" in variables else []
    if len(target_names) != len(classes):
        target_names = [str(label) for label in classes]

    embeddings = None
    if "embeddings" in variables:
        embeddings = WordVectors(vocabulary, variables["embeddings"])

    return Bunch(
        data=_counts_as_texts(counts, vocabulary),
        tokens=None,
        counts=counts,
        vocabulary=vocabulary,
        target=target,
        target_names=target_names,
        split=np.repeat(["train", "test"], [len(train_labels), len(test_labels)]),
        embeddings=embeddings,
    )


def _load_variables(file: Path) -> dict[str, Any]:
    """Return the file's variables by name, and refuse a file that lacks those of a corpus."""
    try:
        with file.open("rb") as stream:
            variables = io.loadmat(stream)
    except NotImplementedError as error:
        raise ValueError(f"{file} is in MATLAB's newer 7.3 format. Save it with -v7.") from error
    except _READ_ERRORS as error:
        raise ValueError(f"{file} is cut short or is not a MATLAB file: {error}") from error
    lacking = [name for name in _REQUIRED_VARIABLES if name not in variables]
    if lacking:
        raise ValueError(
            f"{file} lacks {', '.join(lacking)}; a corpus has {', '.join(_REQUIRED_VARIABLES)}."
        )
    return variables


def _read_split(
    variables: dict[str, Any], split: str, n_words: int, file: Path
) -> tuple[sparse.csr_matrix, np.ndarray]:
    """Return the counts, documents by words, and the labels of the split "Train" or "Test"."""
    counts = sparse.csr_matrix(variables[f"words{split}"].T)
    labels = variables[f"labels{split}"].ravel()
    if counts.shape != (len(labels), n_words):
        raise ValueError(
            f"{file} has counts of {counts.shape[1]} words in {counts.shape[0]} documents, but "
            f"{n_words} words and {len(labels)} labels."
        )
    return counts, labels


def _counts_as_texts(counts: sparse.csr_matrix, vocabulary: np.ndarray) -> list[str]:
    """Return each document's words in the order of their columns, each as often as it occurs."""
    token_columns = counts.indices.repeat(counts.data)
    document_ends = np.cumsum(counts.sum(axis=1).A1)
    documents = np.split(token_columns, document_ends[:-1])
    return [" ".join(vocabulary[columns]) for columns in documents]


def _as_strings(cells: np.ndarray) -> list[str]:
    """Return the strings of a MATLAB cell array or padded character matrix."""
    return ["".join(map(str, np.ravel(cell))).strip() for cell in cells.ravel()]
