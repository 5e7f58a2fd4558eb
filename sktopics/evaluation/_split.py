"""Bring every kind of corpus to one form, and split it."""

import os
from collections.abc import Mapping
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


@dataclass(frozen=True)
class SplitCorpus:
    """Raw `texts` alone, or `counts` and `vocabulary` with `texts` and `tokens` where known."""

    texts: list[str] | None
    tokens: list[list[str]] | None
    counts: Any
    vocabulary: np.ndarray | None
    labels: np.ndarray | None
    train: np.ndarray
    test: np.ndarray

    @property
    def everything(self) -> np.ndarray:
        """The numbers of all the rows."""
        return np.arange(len(self.texts) if self.texts is not None else self.counts.shape[0])


def prepare(corpus: Any, labels: Any, protocol: str) -> tuple[str, SplitCorpus]:
    """Return the name and the checked content of what a user gave to `evaluate`."""
    if isinstance(corpus, str | os.PathLike):
        corpus = fetch_corpus(corpus)
    given = corpus if isinstance(corpus, Mapping) else {"data": corpus}
    texts, counts, vocabulary = given.get("data"), given.get("counts"), given.get("vocabulary")
    if is_matrix(texts) or hasattr(texts, "columns"):
        if counts is None and not isinstance(corpus, Mapping):
            raise TypeError(
                "Pass counts as {'counts': X, 'vocabulary': words}, or one column of texts."
            )
        texts, counts = None, texts if counts is None else counts
    if texts is None and counts is None:
        raise ValueError("The corpus has neither 'data' (texts) nor 'counts'.")
    if texts is not None:
        texts = list(texts)
        for index, text in enumerate(texts):
            if not isinstance(text, str):
                raise TypeError(
                    f"Document {index} is a {type(text).__name__}, not a string. Join token lists "
                    "with spaces, and use '' for a missing text."
                )
    if counts is not None:
        counts = sparse.csr_matrix(counts)
        if vocabulary is None or len(vocabulary) != counts.shape[1]:
            raise ValueError(f"The counts need a 'vocabulary' of {counts.shape[1]} words.")
        vocabulary = in_column_order(vocabulary, counts.shape[1])

    n_documents = counts.shape[0] if counts is not None else len(texts or ())
    labels = given.get("target") if labels is None else labels
    tokens, split = given.get("tokens"), given.get("split")
    for what, values in {
        "texts": texts,
        "tokens": tokens,
        "labels": labels,
        "split": split,
    }.items():
        if values is not None and len(values) != n_documents:
            raise ValueError(f"There are {n_documents} documents, but {what} has {len(values)}.")
    codes = None if labels is None else _encode(labels)
    train, test = _split(n_documents, split, codes, protocol)
    if codes is not None and len(set(codes[train])) < 2:
        raise ValueError("The training documents all have one label. Give two or more, or none.")
    return given.get("name", "corpus"), SplitCorpus(
        texts, tokens, counts, vocabulary, codes, train, test
    )


def _encode(labels: Any) -> np.ndarray:
    """Number the classes in order of appearance. Every document must have one."""
    values = np.asarray(labels, dtype=object)
    if values.ndim != 1:
        raise ValueError("Each document must have exactly one label.")
    # A fully labelled corpus may have the class -1, as on a scale from -1 to 1.
    counts = count_keys(values)
    is_mostly_unlabelled = counts["-1"] > len(values) / 2 and not is_signed_scale(counts)
    labelled, spelled = parse_labels(values, unlabelled=["-1"] if is_mostly_unlabelled else [])
    missing = ~labelled
    if missing.any():
        raise ValueError(
            f"{missing.sum()} document(s) have no label, the first at index {missing.argmax()}. "
            "Leave them out, or evaluate without labels."
        )
    return pd.factorize(spelled)[0]


def _split(
    n_documents: int, split: Any, labels: np.ndarray | None, protocol: str
) -> tuple[np.ndarray, np.ndarray]:
    """The corpus's own training and test rows, or else a fixed 80/20 split."""
    if split is not None:
        split = np.asarray(split, dtype=object)
        parts = set(split)
        if unknown := parts - {"train", "val", "test"}:
            raise ValueError(f"A split is 'train', 'val' or 'test'; got {unknown.pop()!r}.")
        if parts == {"train", "test"} or (len(parts) == 3 and protocol == "s2wtm"):
            return np.flatnonzero(split == "train"), np.flatnonzero(split == "test")
    if n_documents < 5:
        raise ValueError(f"An 80/20 split needs at least 5 documents; got {n_documents}.")
    if labels is not None:
        sizes = np.bincount(labels)
        if sizes.min() < 2 or len(sizes) > n_documents // 5:
            labels = None  # too few of some label to stratify
    train, test = train_test_split(
        np.arange(n_documents), test_size=0.2, stratify=labels, random_state=0
    )
    return np.sort(train), np.sort(test)
