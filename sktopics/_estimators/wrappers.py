"""Find the topic model, its words and the steps that feed it inside a fitted estimator."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import NMF, MiniBatchNMF
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import _safe_indexing  # Public despite its name: it is in the API reference.
from sklearn.utils.validation import check_is_fitted

from sktopics._base.texts import refuse_one_string
from sktopics._counts.matrix import is_matrix
from sktopics._estimators.unknown_words import vectorize
from sktopics._topics.placement import Placement
from sktopics.text import Passages


@dataclass(frozen=True, eq=False)
class ModelParts:
    """A fitted topic model taken apart by :func:`split_model`.

    Every `X` below is what the whole estimator takes: texts if it starts with a vectorizer,
    and otherwise a document-word matrix. Texts-first models also take their vectorizer's output.
    """

    topic_step: Any
    """The estimator that has `components_` and `transform`."""
    steps: tuple[Any, ...]
    """The fitted transformers that run before it, in order."""
    vocabulary: NDArray[np.object_] | None
    """The word of each column of `components_`, if the model or the caller knows them."""

    split: Callable[[Any], Passages] | None = None
    """What cuts texts into passages, if the topics were fitted on passages."""

    @property
    def n_topics(self) -> int:
        """The number of topics."""
        return int(self.topic_step.components_.shape[0])

    @property
    def words(self) -> NDArray[np.object_]:
        """The vocabulary, or an error that says how to supply it."""
        if self.vocabulary is None:
            raise ValueError(
                f"This {type(self.topic_step).__name__} does not know its words. Pass "
                "vocabulary=vectorizer.get_feature_names_out(), or pass the pipeline that "
                "holds the vectorizer."
            )
        return self.vocabulary

    @property
    def names(self) -> list[str | None]:
        """The name that the model keeps for each topic, or None."""
        return getattr(self.topic_step, "topic_names_", None) or [None] * self.n_topics

    @property
    def vectorizer(self) -> Any | None:
        """The step that reads texts, if there is one."""
        return next((step for step in self.steps if hasattr(step, "build_analyzer")), None)

    def topic_word(self) -> NDArray[np.float64]:
        """Return each topic's word probabilities: `components_` with rows that sum to 1."""
        return self._as_proportions(self.topic_step.components_, "components_")

    def top_words(self, n: int = 10) -> list[list[str]]:
        """Return the `n` heaviest words of each topic. Ties keep the order of the columns."""
        if not isinstance(n, Integral) or n < 1:
            raise ValueError(f"The number of top words must be a positive integer, got {n!r}.")
        order = np.argsort(-np.asarray(self.topic_step.components_), axis=1, kind="stable")
        return self.words[order[:, :n]].tolist()

    def check_takes(self, X: Any) -> None:
        """Refuse texts if the model has nothing to count their words."""
        is_table = len(getattr(X, "shape", ())) == 2
        if not (self.steps or is_table) and isinstance(next(iter(X), None), str):
            raise ValueError(
                f"{type(self.topic_step).__name__} takes word counts, not texts. Pass the pipeline "
                "that holds the vectorizer, or pass vectorizer.transform(texts)."
            )

    def passages(self, X: Any) -> tuple[Any, np.ndarray | None]:
        """Return the rows that the topics describe, and the position in `X` of each one's text.

        If the model does not split its texts, or `X` holds counts, that is `X` and None.
        """
        if self.split is None or is_matrix(X):
            return X, None
        return self.split(X)

    def features(self, X: Any) -> Any:
        """Return the matrix that the topic step receives for `X`."""
        for step in self._steps_for(X):
            X = step.transform(X)
        return X

    def counts(self, X: Any) -> sparse.csr_array:
        """Return the document-word matrix of `X`, leaving out the pipeline's tf-idf weighting."""
        for step in self._steps_for(X):
            if isinstance(step, TfidfVectorizer):
                X = CountVectorizer.transform(step, X)
            elif not isinstance(step, TfidfTransformer):
                X = step.transform(X)
        return sparse.csr_array(X if sparse.issparse(X) else np.asarray(X))

    def proportions(self, X: Any) -> NDArray[np.float64]:
        """Return topic proportions: the topic step's output with rows that sum to 1.

        NMF may move any factor between a topic and its weights, so those are first multiplied by
        the topic's total. A row of zeros, which it gives for an empty document, becomes uniform.
        """
        weights = np.asarray(self.topic_step.transform(self.features(X)))
        if isinstance(self.topic_step, NMF | MiniBatchNMF):
            weights = weights * self.topic_step.components_.sum(axis=1)
        return self._as_proportions(weights, "output")

    def place(self, X: Any) -> Placement:
        """Return the documents' proportions of the base topics, and their way through any edits."""
        if hasattr(self.topic_step, "_place"):
            return self.topic_step._place(self.features(X))
        return Placement.unedited(self.proportions(X).astype(np.float32))

    def base_prior(self) -> NDArray[np.float64] | None:
        """Return the base topics' shares of the training documents, if the model kept them."""
        return self.topic_step._base_prior() if hasattr(self.topic_step, "_base_prior") else None

    def vectorize(self, X: Any) -> tuple[Any, np.ndarray | None]:
        """Return the vectorizer's output for texts, and their numbers of unknown words.

        Anything else is returned as it is, with None.
        """
        steps, vectorizer = self._steps_for(X), self.vectorizer
        if vectorizer not in steps:
            return X, None
        for step in steps[: steps.index(vectorizer)]:
            X = step.transform(X)
        return vectorize(vectorizer, X)

    def judge(self, X: Any, n_unknown: np.ndarray | None) -> tuple[np.ndarray, np.ndarray] | None:
        """Return each document's fit and whether it earns a topic, if the topic step can tell."""
        if not hasattr(self.topic_step, "_judge"):
            return None
        return self.topic_step._judge(self.features(X), n_unknown, self.vectorizer)

    def _steps_for(self, X: Any) -> tuple[Any, ...]:
        refuse_one_string(X)
        vectorizer = self.vectorizer
        if vectorizer is not None and is_matrix(X):
            return self.steps[self.steps.index(vectorizer) + 1 :]
        return self.steps

    def _as_proportions(self, values: Any, what: str) -> NDArray[np.float64]:
        rows = np.array(values, dtype=np.float64)
        if (rows < 0).any():
            raise ValueError(
                f"The {what} of {type(self.topic_step).__name__} has negative values, so it "
                "cannot be read as proportions. Use a topic model such as NMF or "
                "LatentDirichletAllocation."
            )
        rows[~rows.any(axis=1)] = 1.0
        rows /= rows.sum(axis=1, keepdims=True)
        return rows


def split_model(model: Any, vocabulary: Any = None) -> ModelParts:
    """Take a fitted topic model apart.

    Parameters
    ----------
    model : estimator
        Anything with `components_` and `transform`, a `TopicVectorizer` or `TopicClassifier`, or a
        `Pipeline`, `ColumnTransformer`, `FeatureUnion` or refitted search that holds one. The first
        such step is the topic step; what follows it is ignored.
    vocabulary : sequence of str or mapping of str to int, default=None
        The words of the topic step's columns. By default they come from the model.

    Examples
    --------
    >>> from sklearn.decomposition import LatentDirichletAllocation as LDA
    >>> from sklearn.pipeline import make_pipeline
    >>> texts = ["cat cat purrs", "ship ship sails"]
    >>> parts = split_model(make_pipeline(CountVectorizer(), LDA(2, random_state=0)).fit(texts))
    >>> sorted(parts.top_words(2))
    [['cat', 'purrs'], ['ship', 'sails']]
    """
    if isinstance(model, ModelParts):
        *steps, topic_step = *model.steps, model.topic_step
        vocabulary = model.vocabulary if vocabulary is None else vocabulary
    else:
        *steps, topic_step = _path_to_topics(model) or _refuse(model)
    n_words = topic_step.components_.shape[1]
    if vocabulary is None:
        vocabulary = _own_vocabulary(topic_step, steps)
    words = None if vocabulary is None else in_column_order(vocabulary, n_words)
    return ModelParts(topic_step, tuple(steps), words)


@dataclass(frozen=True, eq=False)
class _Columns:
    """The column selection that a `ColumnTransformer` makes for one of its branches."""

    columns: Any

    def transform(self, X: Any) -> Any:
        return _safe_indexing(X, self.columns, axis=1)


def walk(model: Any) -> Iterator[Any]:
    """Yield `model` and every estimator inside it, each wrapper before what it holds."""
    yield model
    if isinstance(model, Pipeline):
        for _, step in model.steps:
            yield from walk(step)
    elif isinstance(model, FrozenEstimator):
        yield from walk(model.estimator)


def running_order(model: Any) -> Iterator[Any]:
    """Yield the steps of `model` in running order, looking through wrappers."""
    if isinstance(model, FrozenEstimator):
        yield from running_order(model.estimator)
    elif hasattr(model, "best_estimator_"):
        yield from running_order(model.best_estimator_)
    elif isinstance(model, Pipeline):
        for _, step in model.steps:
            yield from running_order(step)
    elif hasattr(model, "model_") and hasattr(model, "vectorizer_"):
        yield from running_order(model.vectorizer_)
        yield from running_order(model.model_)
        if hasattr(model, "classes_"):  # a `TopicClassifier` comes after its own topics
            yield model
    elif model is not None and not isinstance(model, str):
        yield model


def _path_to_topics(model: Any) -> list[Any]:
    """Return the steps up to and including the topic step, or nothing if there is none."""
    before: list[Any] = []
    for step in running_order(model):
        if hasattr(step, "components_") and hasattr(step, "transform"):
            return [*before, step]
        if isinstance(step, ColumnTransformer):
            for _, branch, columns in getattr(step, "transformers_", ()):
                if path := _path_to_topics(branch):
                    return [*before, _Columns(columns), *path]
        elif isinstance(step, FeatureUnion):
            for _, branch in step.transformer_list:
                if path := _path_to_topics(branch):
                    return [*before, *path]
        before.append(step)
    return []


def _refuse(model: Any) -> Any:
    if hasattr(model, "cv_results_") and not hasattr(model, "best_estimator_"):
        raise ValueError("The search kept no model. Fit it with refit=True.")
    for step in running_order(model):
        if hasattr(step, "fit") and hasattr(step, "__sklearn_tags__"):
            try:
                check_is_fitted(step)
            except NotFittedError:
                raise NotFittedError(
                    f"This {type(step).__name__} is not fitted yet. Call fit first."
                ) from None
    raise TypeError(
        f"Found no topic model in {type(model).__name__}. Pass a fitted estimator that has "
        "components_ and transform, or a pipeline that holds one."
    )


def _own_vocabulary(topic_step: Any, steps: list[Any]) -> Any:
    for attribute in ("vocabulary_", "feature_names_in_"):
        if (names := getattr(topic_step, attribute, None)) is not None:
            return names
    names = None
    for step in steps:
        if isinstance(step, ColumnTransformer):
            prefixed = step.verbose_feature_names_out is True
            names = [n.partition("__")[2] if prefixed else n for n in step.get_feature_names_out()]
        elif hasattr(step, "vocabulary_"):
            names = step.get_feature_names_out()
        elif names is not None and hasattr(step, "get_feature_names_out"):
            names = step.get_feature_names_out(names)
    if names is not None and len(names) == topic_step.components_.shape[1]:
        return names
    return None


def in_column_order(vocabulary: Any, n_words: int) -> NDArray[np.object_]:
    return np.array([str(word) for word in list_words(vocabulary, n_words)], dtype=object)


def list_words(vocabulary: Any, n_words: int, holder: str = "the model") -> Any:
    if isinstance(vocabulary, str | set | frozenset):
        raise TypeError("vocabulary must list the words in column order, or map words to columns.")
    if len(vocabulary) != n_words:
        raise ValueError(
            f"vocabulary has {len(vocabulary)} words but {holder} has {n_words} columns. "
            "Use the vectorizer that the model was fitted with."
        )
    if isinstance(vocabulary, Mapping):
        if sorted(vocabulary.values()) != list(range(n_words)):
            raise ValueError(f"vocabulary must map its words to the columns 0 to {n_words - 1}.")
        vocabulary = sorted(vocabulary, key=vocabulary.__getitem__)
    return vocabulary


def topic_words(parts: ModelParts, n_words: int) -> list[str]:
    """Return each topic's top words as one text."""
    return [", ".join(words) for words in parts.top_words(n_words)]
