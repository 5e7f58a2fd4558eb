"""Bring every kind of corpus that `evaluate` takes to one form, with training and test rows."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.model_selection import train_test_split

from sktopics._base.labels import count_keys, is_signed_scale, parse_labels
from sktopics._counts.matrix import is_matrix
from sktopics._estimators.wrappers import in_column_order
from sktopics.datasets import fetch_corpus

# Without a split of the corpus's own, one document in this many is a test document.
_DOCUMENTS_PER_TEST_DOCUMENT = 5
# If more of the documents than this have the label -1, it is taken to mean that they have none.
_MAX_MINUS_ONE_SHARE = 0.5


@dataclass(frozen=True)
class SplitCorpus:
    """A checked corpus: raw `texts` alone, or `counts` with `texts` and `tokens` where known."""

    texts: list[str] | None
    tokens: list[list[str]] | None
    counts: Any
    vocabulary: np.ndarray | None
    """The words of the columns of `counts`."""
    labels: np.ndarray | None
    """Each document's class, numbered from 0."""
    train: np.ndarray
    """The positions of the training documents."""
    test: np.ndarray
    """The positions of the test documents."""

    @property
    def all_rows(self) -> np.ndarray:
        """The positions of all documents, validation documents included."""
        return np.arange(_count_documents(self.texts, self.counts))


def prepare_corpus(corpus: Any, labels: Any, protocol: str) -> tuple[str, SplitCorpus]:
    """Return the name and the checked content of the `corpus` argument of `evaluate`."""
    fields = _read_fields(corpus)
    texts, counts = _read_documents(fields)
    vocabulary = fields.get("vocabulary")
    if counts is not None:
        if vocabulary is None or len(vocabulary) != counts.shape[1]:
            raise ValueError(f"The counts need a 'vocabulary' of {counts.shape[1]} words.")
        vocabulary = in_column_order(vocabulary, counts.shape[1])
    if labels is None:
        labels = fields.get("target")
    tokens = fields.get("tokens")
    split = fields.get("split")

    n_documents = _count_documents(texts, counts)
    per_document = {"texts": texts, "tokens": tokens, "labels": labels, "split": split}
    for name, values in per_document.items():
        if values is not None and len(values) != n_documents:
            raise ValueError(f"There are {n_documents} documents, but {name} has {len(values)}.")

    classes = None if labels is None else _number_classes(labels)
    train, test = _follow_split(split, protocol) or _draw_split(n_documents, classes)
    if classes is not None and len(set(classes[train])) < 2:
        raise ValueError("The training documents all have one label. Give two or more, or none.")
    split_corpus = SplitCorpus(texts, tokens, counts, vocabulary, classes, train, test)
    return fields.get("name", "corpus"), split_corpus


def _read_fields(corpus: Any) -> Mapping[str, Any]:
    """Return the corpus as a mapping with the keys that `fetch_corpus` gives, or some of them."""
    if isinstance(corpus, str | os.PathLike):
        return fetch_corpus(corpus)
    if isinstance(corpus, Mapping):
        return corpus
    if _is_table(corpus):
        raise TypeError(
            "Pass counts as {'counts': X, 'vocabulary': words}, or one column of texts."
        )
    return {"data": corpus}


def _read_documents(fields: Mapping[str, Any]) -> tuple[list[str] | None, Any]:
    """Return the texts and the sparse counts. One of the two may be None."""
    data = fields.get("data")
    counts = fields.get("counts")
    if data is None and counts is None:
        raise ValueError("The corpus has neither 'data' (texts) nor 'counts'.")

    texts = None
    if _is_table(data):  # scikit-learn's data sets keep their matrix under "data".
        if counts is None:
            counts = data
    elif data is not None:
        texts = _list_texts(data)
    if counts is not None:
        counts = sparse.csr_matrix(counts)
    return texts, counts


def _is_table(data: Any) -> bool:
    return is_matrix(data) or hasattr(data, "columns")


def _list_texts(data: Iterable[Any]) -> list[str]:
    """Return the texts as a list, after checking that each is a string."""
    texts = list(data)
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(
                f"Document {index} is a {type(text).__name__}, not a string. Join token lists "
                "with spaces, and use '' for a missing text."
            )
    return texts


def _count_documents(texts: list[str] | None, counts: Any) -> int:
    if counts is None and texts is not None:
        return len(texts)
    return counts.shape[0]


def _number_classes(labels: Any) -> np.ndarray:
    """Return each document's class, numbered in order of appearance. Each must have a label."""
    values = np.asarray(labels, dtype=object)
    if values.ndim != 1:
        raise ValueError("Each document must have exactly one label.")
    # A fully labelled corpus may have the class -1, as on a scale from -1 to 1.
    counts = count_keys(values)
    is_mostly_minus_one = counts["-1"] > _MAX_MINUS_ONE_SHARE * len(values)
    unlabelled = ["-1"] if is_mostly_minus_one and not is_signed_scale(counts) else []

    has_label, parsed_labels = parse_labels(values, unlabelled=unlabelled)
    missing = np.flatnonzero(~has_label)
    if len(missing):
        raise ValueError(
            f"{len(missing)} document(s) have no label, the first at index {missing[0]}. "
            "Leave them out, or evaluate without labels."
        )
    classes, _ = pd.factorize(parsed_labels)
    return classes


def _follow_split(split: Any, protocol: str) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the corpus's own training and test rows, or None if it has none for this protocol.

    A split that also has validation documents serves only the S2WTM protocol.
    """
    if split is None:
        return None
    split = np.asarray(split, dtype=object)
    names = set(split)
    unknown = names - {"train", "val", "test"}
    if unknown:
        raise ValueError(f"A split is 'train', 'val' or 'test'; got {unknown.pop()!r}.")
    if "train" not in names or "test" not in names:
        return None
    if "val" in names and protocol != "s2wtm":
        return None
    return np.flatnonzero(split == "train"), np.flatnonzero(split == "test")


def _draw_split(n_documents: int, classes: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Return the training and test rows of a fixed 80/20 split, stratified where it can be."""
    if n_documents < _DOCUMENTS_PER_TEST_DOCUMENT:
        raise ValueError(
            f"An 80/20 split needs at least {_DOCUMENTS_PER_TEST_DOCUMENT} documents; "
            f"got {n_documents}."
        )
    strata = None
    if classes is not None:
        # scikit-learn stratifies only if each class can have a document on both sides.
        class_sizes = np.bincount(classes)
        n_test = n_documents // _DOCUMENTS_PER_TEST_DOCUMENT
        if class_sizes.min() >= 2 and len(class_sizes) <= n_test:
            strata = classes
    train, test = train_test_split(
        np.arange(n_documents),
        test_size=1 / _DOCUMENTS_PER_TEST_DOCUMENT,
        stratify=strata,
        random_state=0,
    )
    return np.sort(train), np.sort(test)
