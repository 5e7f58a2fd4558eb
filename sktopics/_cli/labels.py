"""`--label-column`: read the labels as people type them, learn the classes, and label rows."""

import re
import unicodedata
import warnings
from argparse import Namespace
from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn import clone
from sklearn.feature_extraction.text import TfidfVectorizer

from sktopics._classifier.estimator import TopicClassifier
from sktopics._classifier.labels import number_classes
from sktopics._cli.output import from_text, say
from sktopics._pipeline import running_order
from sktopics.datasets import Documents
from sktopics.inspection._arguments import shorten
from sktopics.inspection._modelled import ModelledCorpus

# What programs write in place of an empty cell. Each may also be a class.
_MARKERS = {"-1", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "?", "-", "."}
_SHOWN_CLASSES = 30


@dataclass(frozen=True, eq=False)
class Labels:
    classes: np.ndarray
    numbers: np.ndarray  # each document's class, or -1

    @classmethod
    def read(cls, documents: Documents, options: Namespace) -> Self | None:
        if documents.labels is None:
            return None
        column = repr(options.label_column)
        cells = _one_spelling([from_text(cell or "") for cell in documents.labels], options)
        if markers := sorted({cell for cell in cells if cell.casefold() in _MARKERS}):
            reading = "counts as a class, since other cells are empty. Empty it if it is none"
            if all(cells):
                reading = "counts as no label, since no cell is empty. Rename it if it is a class"
                cells = ["" if cell in markers else cell for cell in cells]
            warnings.warn(
                f"In {column}, {' or '.join(map(repr, markers))} {reading}.", stacklevel=1
            )
        labelled = np.array(list(map(bool, cells)))
        try:
            labels = cls(*number_classes(labelled, np.array(cells, dtype=object)[labelled]))
        except ValueError as error:
            raise ValueError(f"Cannot learn from the column {column}. {error}") from None
        say(options, f"{labelled.sum():,} of them have a label, of {len(labels.classes)} classes.")
        return labels

    def classifier(self, pipeline: Any, corpus: ModelledCorpus) -> TopicClassifier:
        """Learn the classes on top of the fitted vectorizer and model that gave `corpus`."""
        vectorizer, model = running_order(pipeline)
        seed = model._state.trainer.seed % 2**31
        unfitted = TopicClassifier(clone(model), clone(vectorizer), seed)
        taught = _features(corpus), self.classes, self.numbers
        return unfitted._fit_classes(vectorizer, model, *taught, seed)

    def given(self) -> np.ndarray:
        return np.append(self.classes, "")[self.numbers]


def classifier_in(model: Any) -> TopicClassifier | None:
    *_, last = running_order(model)
    return last if isinstance(last, TopicClassifier) else None


def with_predictions(table: pd.DataFrame, model: Any, corpus: ModelledCorpus) -> pd.DataFrame:
    """Add each document's likeliest class and its probability, if the model is a classifier."""
    if (classifier := classifier_in(model)) is None:
        return table
    chances = classifier._probabilities(_features(corpus))
    best = classifier.classes_[chances.argmax(axis=1)]
    return table.assign(predicted_label=best, probability=chances.max(axis=1))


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


def _one_spelling(cells: list[str], options: Namespace) -> list[str]:
    """Labels that differ in case, spacing or a full stop, or as 1 and 1.0, take the usual form."""
    cells = [re.sub(r"^(-?\d+)[.,]0$", r"\1", " ".join(cell.split())) for cell in cells]
    forms, by_key = {}, dict[str, str]()
    for cell, _ in Counter(cells).most_common():
        key = unicodedata.normalize("NFKC", cell).casefold()
        forms[cell] = by_key.setdefault(key.removesuffix(".") or key, cell)
        if forms[cell] != cell:
            say(options, f"Read the label {cell!r} as {forms[cell]!r}.")
    return [forms[cell] for cell in cells]
