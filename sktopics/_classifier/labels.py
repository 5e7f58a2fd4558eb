"""Tell the labelled documents from the others, and number their classes."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

MAX_CLASSES = 1000


def split_labels(y: Any, n_documents: int) -> tuple[np.ndarray, np.ndarray]:
    """Return which documents have a label, and those labels."""
    if y is None:
        raise ValueError(
            "TopicClassifier requires y to be passed, but the target y is None. Pass labels, "
            "with -1 for each unlabelled document."
        )
    if isinstance(y, list | tuple | pd.Series):
        y = np.array(y, dtype=object)  # or NumPy would turn a None among strings into "None"
    y = column_or_1d(y, warn=True)
    if len(y) != n_documents:
        raise ValueError(
            f"y has {len(y):,} labels for {n_documents:,} documents. Give one for each, with -1 "
            "for an unlabelled document."
        )
    # An array of strings holds -1 as "-1".
    labelled = ~(pd.isna(y) | pd.Series(y, dtype=object).isin([-1, "-1", ""]).to_numpy())
    labels = y[labelled]
    if labels.dtype == object:
        if len({isinstance(label, str) for label in labels}) > 1:
            raise ValueError("y mixes strings and numbers. Apart from -1, use one kind of label.")
        labels = np.array(labels.tolist())
    return labelled, labels


def number_classes(labelled: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the classes, and each document's class number or -1."""
    if not len(labels):
        raise ValueError(
            "No document has a label. Label a few of each class, or fit a topic model alone."
        )
    if labels.dtype.kind == "f":
        check_classification_targets(labels)
    classes, found = np.unique(labels, return_inverse=True)
    if len(classes) == 1:
        raise ValueError(
            f"The labels hold only one class, {classes.item()!r}. Label some documents of another "
            'too, such as "other". -1 is no class: it marks an unlabelled document.'
        )
    if len(classes) > MAX_CLASSES:
        raise ValueError(
            f"The labels hold {len(classes):,} classes, and the limit is {MAX_CLASSES:,}. Check "
            "that they are classes and not ids, or group them."
        )
    numbers = np.full(len(labelled), -1)
    numbers[labelled] = found
    return classes, numbers
