"""Tell the labelled documents from the others, and number their classes."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.utils.multiclass import check_classification_targets

from sktopics._base.labels import parse_labels, warn_if_minus_one_is_a_class

MAX_CLASSES = 1000


def split_labels(
    y: Any, n_documents: int, classes: Iterable[Any] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """Return which documents have a label, and those labels, spelled as in any `classes`."""
    if y is None:
        raise ValueError(
            "TopicClassifier requires y to be passed, but the target y is None. Pass labels, "
            "with -1 for each unlabelled document."
        )
    labelled, labels = parse_labels(y, classes=classes)
    if len(labelled) != n_documents:
        raise ValueError(
            f"y has {len(labelled):,} labels for {n_documents:,} documents. Give one for each, "
            "with -1 for an unlabelled document."
        )
    return labelled, labels


def training_classes(y: Any, n_documents: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the classes in the `y` of a fit, and each document's class number or -1."""
    classes, numbers = number_classes(*split_labels(y, n_documents))
    warn_if_minus_one_is_a_class(y)
    return classes, numbers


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
