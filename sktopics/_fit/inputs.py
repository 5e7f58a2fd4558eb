"""The arguments of one call of `fit` or `partial_fit`, and its labels and seed words as numbers."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.multiclass import type_of_target

from sktopics._base.labels import count_keys, parse_labels, warn_if_minus_one_is_a_class
from sktopics._fit.process_group import ProcessGroup
from sktopics._topics.columns import Columns
from sktopics.exceptions import UnknownSeedWordsWarning


@dataclass(frozen=True)
class FitInput:
    """What the caller passed. All but `y` and `classes` have been checked."""

    X: sparse.csr_array
    columns: Columns
    y: Any
    classes: Any  # all labels, if a first `partial_fit` named them
    n_unknown: np.ndarray | None  # each document's distinct words that have no column
    vectors: np.ndarray | None  # the `document_embeddings`


def number_labels(
    given: FitInput, classes: np.ndarray | None, process_group: ProcessGroup
) -> tuple[np.ndarray, np.ndarray]:
    """Return each document's class number or -1, and the classes.

    `classes` are the model's so far, or None in a first call, which finds them.
    """
    if given.y is None:
        raise ValueError(
            "With label_weight > 0, fit requires y to be passed, but the target y is None. "
            "Pass labels, with -1 for unlabelled documents, or set label_weight=0."
        )
    if classes is None:
        classes = _find_classes(given, process_group)
    is_labelled, labels = parse_labels(given.y, classes=classes.tolist())
    n_documents = given.X.shape[0]
    if len(is_labelled) != n_documents:
        raise ValueError(
            f"y has {len(is_labelled)} labels for {n_documents} documents. Give one for each."
        )
    found = pd.Index(classes).get_indexer(labels)
    if (found < 0).any():
        raise ValueError(
            f"y has labels that the first call did not: {np.unique(labels[found < 0]).tolist()}. "
            "Pass all of them as classes=... to the first partial_fit."
        )
    numbers = np.full(n_documents, -1)
    numbers[is_labelled] = found
    return numbers, classes


def _find_classes(given: FitInput, process_group: ProcessGroup) -> np.ndarray:
    """Return the classes that a first call names, or else those in the labels of all ranks."""
    _, labels = parse_labels(given.y if given.classes is None else list(given.classes))
    pooled = []
    for classes_of_rank in process_group.gather(np.unique(labels).tolist()):
        pooled.extend(classes_of_rank)
    _, labels = parse_labels(pooled)
    classes = np.unique(labels)
    if not len(classes):
        raise ValueError("Every label in y is -1 or missing. Label some, or set label_weight=0.")
    if classes.dtype.kind == "f" and type_of_target(classes) == "continuous":
        raise ValueError("label_weight needs class labels, but y is continuous. Bin it first.")
    if given.classes is None or "-1" in count_keys(list(given.classes)):
        warn_if_minus_one_is_a_class(given.y)
    return classes


def seed_columns(
    seed_words: Any, vocabulary: np.ndarray | None, seen: np.ndarray | None, n_topics: int
) -> np.ndarray:
    """Return an array of shape (2, seed words): each word's column, and below it its topic.

    A word that has no column is left out with a warning. So is one that is not `seen` in the
    documents, unless that mask is None.
    """
    if not seed_words:
        return np.empty((2, 0), np.int64)
    if len(seed_words) > n_topics:
        raise ValueError(
            f"seed_words has {len(seed_words)} lists for {n_topics} topics. Raise n_components."
        )
    if vocabulary is None:
        raise missing_vocabulary("seed_words")
    columns = {word: i for i, word in enumerate(vocabulary) if seen is None or seen[i]}
    pairs = set()
    unknown = []
    for topic, words in enumerate(seed_words):
        for word in words:
            if word in columns:
                pairs.add((columns[word], topic))
            else:
                unknown.append(word)
    if unknown:
        warnings.warn(
            f"These seed words are not in the documents' vocabulary and are ignored: {unknown}. "
            "Check their spelling and case, and the vectorizer's min_df and stop words.",
            UnknownSeedWordsWarning,
            stacklevel=2,
        )
    return np.array(sorted(pairs), np.int64).reshape(-1, 2).T.copy()


def missing_vocabulary(parameter: str) -> ValueError:
    """Return the error for a parameter that names words, when the columns' words are unknown."""
    return ValueError(
        f"{parameter} needs to know the word of each column. Pass vocabulary=... to fit, or wrap "
        "the model in TopicVectorizer, which also works in a pipeline or a search."
    )
