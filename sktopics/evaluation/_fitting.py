"""Fit any topic estimator on chosen rows of a corpus."""

import time
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn import clone

from sktopics._analysis.refits import fit_with_words
from sktopics._counts.reference import tokenize_in_order
from sktopics._estimators.parts import ModelParts
from sktopics._estimators.wrappers import split_model
from sktopics.evaluation._corpus import SplitCorpus


def check_estimator(estimator: Any) -> None:
    """Raise a `TypeError` unless this is an instance that can be cloned and fitted."""
    has_methods = hasattr(estimator, "fit") and hasattr(estimator, "get_params")
    if isinstance(estimator, type) or not has_methods:
        raise TypeError(f"Expected a scikit-learn estimator, such as NMF(); got {estimator!r}.")


def reads_text(estimator: Any) -> bool:
    """Return whether an unfitted estimator has a vectorizer of its own.

    A parameter named `vectorizer` counts even if it is None, which stands for a default one.
    """
    for name, value in estimator.get_params().items():
        if hasattr(value, "build_analyzer") or name.rpartition("__")[2] == "vectorizer":
            return True
    return False


class Reference(NamedTuple):
    """Documents as the `texts` and `vocabulary` arguments of `sktopics.metrics.coherence`."""

    texts: Any
    """Lists of tokens, or a count matrix."""
    vocabulary: Any = None
    """The words of a count matrix's columns."""


class CorpusFit:
    """Fit a clone of an estimator on `rows` of a corpus, and apply it to any rows.

    The clone sees no other row, and no label. For raw texts, a clone of `vectorizer` is fitted on
    the same rows first, unless the estimator has a vectorizer of its own.

    Attributes
    ----------
    parts : ModelParts
        The fitted model, with that vectorizer among its steps.
    seconds : float
        The time that the estimator's own `fit` took.
    """

    def __init__(
        self, estimator: Any, corpus: SplitCorpus, rows: np.ndarray, vectorizer: Any
    ) -> None:
        model = clone(estimator)
        has_own_vectorizer = reads_text(model)
        self._corpus = corpus
        self._starts_from_texts = has_own_vectorizer or corpus.counts is None

        X = self._take_rows(rows)
        added_steps = []
        if has_own_vectorizer:
            words = None
        elif self._starts_from_texts:
            vectorizer = clone(vectorizer)
            X = vectorizer.fit_transform(X)
            words = vectorizer.get_feature_names_out()
            added_steps.append(vectorizer)
        else:
            words = corpus.vocabulary

        start = time.perf_counter()
        fit_with_words(model, X, None, words)
        self.seconds = time.perf_counter() - start

        parts = split_model(model)
        steps = (*added_steps, *parts.steps)
        self.parts = replace(parts, steps=steps, vocabulary=_name_topic_columns(parts, words))

    def transform(self, rows: np.ndarray, *, embed: bool = False) -> np.ndarray:
        """Return the topic step's output for `rows`, as a dense array.

        With `embed`, a step that has the method gives ``embed(X, normalize=False)`` instead.
        """
        parts, X, pieces = self.parts.cut(self._take_rows(rows))
        if pieces is not None:  # As from the model's own `transform`.
            return parts.place(X).pool(pieces).placement.proportions().astype(np.float64)
        step = parts.topic_step
        X = parts.features(X)
        if embed and hasattr(step, "embed"):
            output = step.embed(X, normalize=False)
        else:
            output = step.transform(X)
        if sparse.issparse(output):
            output = output.toarray()
        return np.asarray(output, dtype=np.float64)

    def count_words(self, rows: np.ndarray) -> sparse.csr_array:
        """Return the word counts of `rows`, in the columns of the topics."""
        return self.parts.counts(self._take_rows(rows))

    def make_reference(self, rows: np.ndarray) -> Reference:
        """Return `rows` as documents to count coherence on: tokens if their order is known."""
        corpus = self._corpus
        if not self._starts_from_texts:
            if corpus.tokens is None:
                return Reference(corpus.counts[rows], corpus.vocabulary)
            return Reference([corpus.tokens[row] for row in rows])

        # The texts of a counted corpus that lacks tokens are in no true order.
        if corpus.counts is None or corpus.tokens is not None:
            texts = self._take_rows(rows)
            tokens = tokenize_in_order(texts, self.parts.steps, self.parts.vectorizer)
            if tokens is not None:
                return Reference(tokens)
        return Reference(self.count_words(rows), self.parts.words)

    def _take_rows(self, rows: np.ndarray) -> Any:
        """Return the texts or the counts of `rows`, whichever the first step takes."""
        texts = self._corpus.texts
        if self._starts_from_texts and texts is not None:
            return [texts[row] for row in rows]
        return self._corpus.counts[rows]


def _name_topic_columns(parts: ModelParts, input_words: Any) -> np.ndarray:
    """Return the words of the topics' columns, from those of the model's input, or else its own."""
    words = input_words
    n_columns = parts.topic_step.components_.shape[1]
    if words is not None and len(words) != n_columns:  # One of the steps selects columns.
        for step in parts.steps:
            words = step.get_feature_names_out(words)
    return split_model(parts, words).words
