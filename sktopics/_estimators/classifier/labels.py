"""Tell the labelled documents from the others, and number their classes."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from sklearn.utils.multiclass import check_classification_targets

from sktopics._base.labels import UNLABELLED, parse_labels, warn_if_minus_one_is_a_class
from sktopics._estimators.classifier.label_sets import read_label_sets

MAX_CLASSES = 1000


def labels_of_documents(
    y: Any,
    n_documents: int,
    *,
    classes: Iterable[Any] = (),
    unlabelled: Collection[str] = UNLABELLED,
) -> tuple[np.ndarray, np.ndarray]:
    """Return what `parse_labels` does, after checking that `y` has an entry for each document."""
    if y is None:
        raise ValueError(
            "TopicClassifier requires y to be passed, but the target y is None. Pass labels, "
            "with -1 for each unlabelled document."
        )
    is_labelled, labels = parse_labels(y, classes=classes, unlabelled=unlabelled)
    check_length(is_labelled, n_documents)
    return is_labelled, labels


def check_length(labels: np.ndarray, n_documents: int) -> None:
    """Raise a `ValueError` unless there is an entry or a row of labels for each document."""
    if len(labels) != n_documents:
        raise ValueError(
            f"y has {len(labels):,} labels for {n_documents:,} documents. Give one for each, "
            "with -1 for an unlabelled document."
        )


def training_classes(
    y: Any, n_documents: int, unlabelled: Collection[str] = UNLABELLED
) -> tuple[np.ndarray, np.ndarray]:
    """Return the classes in the `y` of a fit, and each document's class number or -1.

    If documents have several labels, each gets its row of an indicator matrix, or a row of -1.
    """
    if isinstance(unlabelled, str):
        unlabelled = [unlabelled]
    label_sets = read_label_sets(y, unlabelled)
    if label_sets is not None:
        classes, indicators = label_sets
        check_length(indicators, n_documents)
        _check_number_of(classes if (indicators == 1).any() else classes[:0])
        return classes, indicators
    is_labelled, labels = labels_of_documents(y, n_documents, unlabelled=unlabelled)
    if labels.dtype.kind == "f" and len(labels):
        check_classification_targets(labels)
    classes, found = np.unique(labels, return_inverse=True)
    _check_number_of(classes)
    if "-1" in unlabelled:
        warn_if_minus_one_is_a_class(y)
    numbers = np.full(n_documents, -1)
    numbers[is_labelled] = found
    return classes, numbers


def _check_number_of(classes: np.ndarray) -> None:
    if not len(classes):
        raise ValueError(
            "No document has a label. Label a few of each class, or fit a topic model alone."
        )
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
