"""Fit any topic estimator on chosen rows of a corpus."""

import time
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import clone, config_context
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from sktopics._pipeline import ModelParts, split_model
from sktopics.evaluation._split import SplitCorpus
from sktopics.metrics._scorer import as_reference


def configure(estimator: Any, seed: int, n_topics: int | None, **everywhere: Any) -> Any:
    """Clone `estimator`, with `n_topics` in its topic step, and the others in every step."""
    estimator, wanted = clone(estimator), {"random_state": seed, **everywhere}
    names = {name: name.rpartition("__")[2] for name in estimator.get_params()}
    settings = {name: wanted[last] for name, last in names.items() if last in wanted}
    sizes = [name for name, last in names.items() if last == "n_components"]
    if n_topics is not None and sizes:
        settings[sizes[0]] = n_topics
    return estimator.set_params(**settings)


def reads_text(estimator: Any) -> bool:
    """Whether an unfitted estimator has a vectorizer of its own."""
    params = estimator.get_params()
    return any(hasattr(value, "build_analyzer") for value in params.values()) or any(
        name.rpartition("__")[2] == "vectorizer" for name in params
    )


def fit_with_words(model: Any, X: Any, y: Any, words: Any) -> Any:
    """Fit, and pass the vocabulary to each step that takes one."""
    params = {} if words is None else dict.fromkeys(_word_params(model), words)
    with config_context(enable_metadata_routing=False):
        model.fit(X, *(() if y is None else (y,)), **params)
    return model


def _word_params(estimator: Any, prefix: str = "") -> list[str]:
    if isinstance(estimator, Pipeline):
        return [p for n, step in estimator.steps for p in _word_params(step, f"{prefix}{n}__")]
    takes = hasattr(estimator, "fit") and has_fit_parameter(estimator, "vocabulary")
    return [f"{prefix}vocabulary"] if takes else []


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

    def reference(self, rows: np.ndarray) -> tuple[Any, Any]:
        """`rows` as the `texts` and `vocabulary` arguments of `coherence`."""
        corpus = self._corpus
        if self._from_text:
            if corpus.counts is not None and corpus.tokens is None:  # texts in no true order
                return self.parts.counts(self._input(rows)), self.parts.words
            return as_reference(self.parts, self._input(rows))
        if corpus.tokens is None:
            return corpus.counts[rows], corpus.vocabulary
        return [corpus.tokens[row] for row in rows], None
