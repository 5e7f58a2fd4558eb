"""`--label-column`: read the labels as people type them, learn the classes, and label rows."""

import warnings
from argparse import Namespace
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn import clone
from sklearn.feature_extraction.text import TfidfVectorizer

from sktopics._analysis.arguments import shorten
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._cli.label_column import read_label_column
from sktopics._cli.output import say
from sktopics._estimators.classifier.estimator import TopicClassifier
from sktopics._estimators.classifier.labels import number_classes
from sktopics._estimators.wrappers import running_order
from sktopics.datasets import Documents

_SHOWN_CLASSES = 30


@dataclass(frozen=True, eq=False)
class Labels:
    classes: np.ndarray
    numbers: np.ndarray  # each document's class, or -1

    @classmethod
    def read(cls, documents: Documents, options: Namespace) -> Self | None:
        if documents.labels is None:
            return None
        labelled, given = read_label_column(documents.labels, options)
        try:
            labels = cls(*number_classes(labelled, given.astype(object)))
        except ValueError as error:
            column = options.label_column
            raise ValueError(f"Cannot learn from the column {column!r}. {error}") from None
        say(options, f"{labelled.sum():,} of them have a label, of {len(labels.classes)} classes.")
        return labels

    def classifier(self, pipeline: Any, corpus: ModelledCorpus) -> TopicClassifier:
        """Learn the classes on top of the fitted vectorizer and model that gave `corpus`."""
        vectorizer, model = running_order(pipeline)
        seed = model._state.seed % 2**31
        unfitted = TopicClassifier(clone(model), clone(vectorizer), seed)
        taught = _features(corpus), self.classes, self.numbers
        return unfitted._fit_classes(vectorizer, model, *taught, seed)

    def given(self) -> np.ndarray:
        return np.append(self.classes, "")[self.numbers]


def classifier_in(model: Any) -> TopicClassifier | None:
    *_, last = running_order(model)
    return last if isinstance(last, TopicClassifier) else None


def with_predictions(table: pd.DataFrame, model: Any, corpus: ModelledCorpus) -> pd.DataFrame:
    """Add each document's likeliest class and its probability, if the model is a classifier.

    Both are empty for a document with no known word, of which the model can tell nothing.
    """
    if (classifier := classifier_in(model)) is None:
        return table
    features = _features(corpus)
    chances = classifier._probabilities(features)
    has_known_word = classifier._has_known_word(features)
    best = pd.Series(classifier.classes_[chances.argmax(axis=1)], dtype=object)
    return table.assign(
        predicted_label=best.where(has_known_word),
        probability=np.where(has_known_word, chances.max(axis=1), np.nan),
    )


def print_classes(classifier: TopicClassifier, labels: Labels) -> None:
    """Print what stands for each class, and how far to trust the predictions."""
    confusion, sizes = classifier.cv_confusion_, np.bincount(labels.numbers[labels.numbers >= 0])
    held_out, table = confusion.sum(axis=1), classifier.explain_classes(n_words=6)
    words = table[table["kind"] == "word"].groupby("label")["words"].agg(", ".join)
    print("\nlabels  right  class")
    for c in np.argsort(-sizes, kind="stable")[:_SHOWN_CLASSES]:
        right = f"{confusion[c, c] / held_out[c]:.0%}" if held_out[c] else "-"
        label = labels.classes[c]
        print(f"{sizes[c]:>6,}  {right:>5}  {shorten(label, 40)}: {words.get(label, '')}")
    if len(sizes) > _SHOWN_CLASSES:
        print(f"and {len(sizes) - _SHOWN_CLASSES} smaller classes")
    if n_held_out := int(held_out.sum()):
        low, high = binomtest(int(confusion.trace()), n_held_out).proportion_ci(method="wilson")
        print(
            f"Cross-validated accuracy: {classifier.cv_accuracy_:.1%} of {n_held_out:,} held-out "
            f"labels (95% interval {low:.0%} to {high:.0%}). Always choosing the commonest class "
            f"gives {held_out.max() / n_held_out:.1%}."
        )
    if n_alone := int((sizes == 1).sum()):
        warnings.warn(
            f"{n_alone:,} of the {len(sizes):,} classes have only one label, which cannot be held "
            "out, so no accuracy covers them. Check their spelling, and label about ten of each.",
            stacklevel=1,
        )


def _features(corpus: ModelledCorpus) -> Any:
    parts = corpus.parts
    is_weighted = isinstance(parts.vectorizer, TfidfVectorizer)  # and the corpus's counts are not
    return parts.features(corpus.texts if is_weighted else corpus.counts).tocsr()
