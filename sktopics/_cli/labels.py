"""`--label-column`: say how the labels were read, and how well their classes were learned."""

import warnings
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import binomtest
from sklearn.feature_extraction.text import TfidfVectorizer

from sktopics import TopicClassifier
from sktopics._analysis.abbreviations import shorten
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._cli.messages import unlabelled_flags
from sktopics._cli.output import from_text, say
from sktopics._estimators.classifier.labels import training_classes
from sktopics._estimators.wrappers import walk
from sktopics.datasets import Documents, clean_labels

_SHOWN_CLASSES = 30
_SHOWN_WORDS = 6  # for each class
_SHOWN_CHARACTERS = 40  # of a class's name


def read_labels(cells: Sequence[str | None], options: Namespace) -> np.ndarray:
    """Return each row's label or None, and say how doubtful cells were read."""
    column = repr(options.label_column)
    typed = [from_text(cell or "") for cell in cells]
    cleaned = clean_labels(typed, unlabelled=options.unlabelled, name=column)
    if cleaned.marker_classes:
        markers = " or ".join(map(repr, cleaned.marker_classes))
        advice = f"If it means no label, add {unlabelled_flags(cleaned.marker_classes)}."
        say(options, f"In {column}, {markers} counts as a class. {advice}")
    for cell, label in cleaned.respelled.items():
        say(options, f"Read the label {cell!r} as {label!r}.")
    return cleaned.labels


def labels_to_learn(documents: Documents, options: Namespace) -> np.ndarray | None:
    """Return any labels of the documents. Ones that cannot be learned are refused before a fit."""
    if documents.labels is None:
        return None
    labels = read_labels(documents.labels, options)
    try:
        classes, numbers = training_classes(labels, len(labels), unlabelled=())
    except ValueError as error:
        raise ValueError(
            f"Cannot learn from the column {options.label_column!r}. {error}"
        ) from None
    n_labelled = np.sum(numbers.reshape(len(labels), -1)[:, 0] >= 0)
    several = " A document may have several." if numbers.ndim == 2 else ""
    say(options, f"{n_labelled:,} of them have a label, of {len(classes)} classes.{several}")
    return labels


def learn_classes(
    options: Namespace, model: Any, corpus: ModelledCorpus, documents: Documents, labels: np.ndarray
) -> TopicClassifier:
    """Return a classifier on the model's topics. `corpus` is what it makes of the documents."""
    say(options, "Learning the classes.")
    X = classifier_input(corpus, documents.texts)
    return TopicClassifier.from_topics(model, X, labels, unlabelled=())


def classifier_in(model: Any) -> TopicClassifier | None:
    """Return the `TopicClassifier` that the model is or holds, if any."""
    return next((item for item in walk(model) if isinstance(item, TopicClassifier)), None)


def classifier_input(corpus: ModelledCorpus, texts: list[str]) -> Any:
    """Return the texts' counts, to save finding their words again, if those will do.

    They will not if the model weighs them, or may read each sentence apart.
    """
    if corpus.is_by_sentence or isinstance(corpus.parts.vectorizer, TfidfVectorizer):
        return texts
    return corpus.by_text().counts


def print_classes(classifier: TopicClassifier, labels: np.ndarray) -> None:
    """Print what stands for each class, and how far to trust the predictions."""
    _, numbers = training_classes(labels, len(labels), unlabelled=())
    confusion = classifier.cv_confusion_
    if classifier.multilabel_:
        sizes = (numbers == 1).sum(axis=0)
        _print_class_table(classifier, sizes, confusion[:, 1, 1], confusion[:, 1].sum(axis=1))
        _print_precision_and_recall(classifier)
    else:
        sizes = np.bincount(numbers[numbers >= 0])
        _print_class_table(classifier, sizes, confusion.diagonal(), confusion.sum(axis=1))
        _print_accuracy(classifier)
    n_alone = np.count_nonzero(sizes == 1)
    if n_alone:
        warnings.warn(
            f"{n_alone:,} of the {len(sizes):,} classes have only one label, which cannot be held "
            "out, so no accuracy covers them. Check their spelling, and label about ten of each.",
            stacklevel=1,
        )


def _print_class_table(
    classifier: TopicClassifier, sizes: np.ndarray, n_right: np.ndarray, n_held_out: np.ndarray
) -> None:
    """Print each of the largest classes with its labels, its held-out accuracy and its words."""
    evidence = classifier.explain_classes(n_words=_SHOWN_WORDS)
    words = evidence[evidence["kind"] == "word"].groupby("label")["words"].agg(", ".join)
    print("\nlabels  right  class")
    for number in np.argsort(-sizes, kind="stable")[:_SHOWN_CLASSES]:
        right = f"{n_right[number] / n_held_out[number]:.0%}" if n_held_out[number] else "-"
        label = classifier.classes_[number]
        name = shorten(label, _SHOWN_CHARACTERS)
        print(f"{sizes[number]:>6,}  {right:>5}  {name}: {words.get(label, '')}")
    if len(sizes) > _SHOWN_CLASSES:
        print(f"and {len(sizes) - _SHOWN_CLASSES} smaller classes")


def _print_accuracy(classifier: TopicClassifier) -> None:
    held_out = classifier.cv_confusion_.sum(axis=1)
    n_held_out = int(held_out.sum())
    if not n_held_out:
        return
    n_right = int(classifier.cv_confusion_.trace())
    low, high = binomtest(n_right, n_held_out).proportion_ci(method="wilson")
    print(
        f"Cross-validated accuracy: {classifier.cv_accuracy_:.1%} of {n_held_out:,} held-out "
        f"labels (95% interval {low:.0%} to {high:.0%}). Always choosing the commonest class "
        f"gives {held_out.max() / n_held_out:.1%}."
    )


def _print_precision_and_recall(classifier: TopicClassifier) -> None:
    (_, n_wrong), (n_missed, n_right) = classifier.cv_confusion_.sum(axis=0)
    n_held_out = n_right + n_missed
    if not n_held_out:
        return
    print(
        f"Cross-validated: it found {n_right:,} of {n_held_out:,} held-out labels, and gave "
        f"{n_wrong:,} wrong one(s). That is a micro F1 of {classifier.cv_f1_:.2f}."
    )
