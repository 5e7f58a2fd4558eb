"""Fit any topic estimator on chosen rows of a corpus."""

import time
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import clone

from sktopics._analysis.refits import fit_with_words
from sktopics._estimators.wrappers import ModelParts, split_model
from sktopics.evaluation._split import SplitCorpus
from sktopics.metrics._scorer import as_reference


def reads_text(estimator: Any) -> bool:
    """Whether an unfitted estimator has a vectorizer of its own."""
    params = estimator.get_params()
    return any(hasattr(value, "build_analyzer") for value in params.values()) or any(
        name.rpartition("__")[2] == "vectorizer" for name in params
    )


class Fit:
    """A clone of an estimator that has seen `rows` of a corpus and nothing else, nor any label."""

    def __init__(
        self, estimator: Any, corpus: SplitCorpus, rows: np.ndarray, vectorizer: Any
    ) -> None:
        model, steps, words = clone(estimator), [], corpus.vocabulary
        self._corpus, self._from_text = corpus, corpus.counts is None or reads_text(model)
        X = self._input(rows)
        if reads_text(model):
            words = None
        elif self._from_text:
            steps = [clone(vectorizer)]
            X, words = steps[0].fit_transform(X), steps[0].get_feature_names_out()
        start = time.perf_counter()
        fit_with_words(model, X, None, words)
        self.seconds = time.perf_counter() - start
        parts = split_model(model)
        if words is not None and len(words) != parts.topic_step.components_.shape[1]:
            for step in parts.steps:  # one of them selects columns
                words = step.get_feature_names_out(words)
        self.parts = ModelParts(
            parts.topic_step, (*steps, *parts.steps), split_model(parts, words).words
        )

    def _input(self, rows: np.ndarray) -> Any:
        texts = self._corpus.texts
        return (
            [texts[row] for row in rows] if self._from_text and texts else self._corpus.counts[rows]
        )

    def features(self, rows: np.ndarray, kind: str = "transform") -> np.ndarray:
        """The topic step's output for `rows`."""
        step, X = self.parts.topic_step, self.parts.features(self._input(rows))
        use_embed = kind == "embed" and hasattr(step, "embed")
        output = step.embed(X, normalize=False) if use_embed else step.transform(X)
        return np.asarray(output.toarray() if sparse.issparse(output) else output, dtype=np.float64)

    def counts(self, rows: np.ndarray) -> sparse.csr_array:
        """`rows` in the columns of the topics."""
        return self.parts.counts(self._input(rows))

    def reference(self, rows: np.ndarray) -> tuple[Any, Any]:
        """`rows` as the `texts` and `vocabulary` arguments of `coherence`."""
        corpus = self._corpus
        if self._from_text:
            if corpus.counts is not None and corpus.tokens is None:  # texts in no true order
                return self.counts(rows), self.parts.words
            return as_reference(self.parts, self._input(rows))
        if corpus.tokens is None:
            return corpus.counts[rows], corpus.vocabulary
        return [corpus.tokens[row] for row in rows], None
