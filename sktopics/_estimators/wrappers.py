"""Find the topic model, its words and the steps that feed it inside any fitted estimator."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import _safe_indexing  # Public despite its name: it is in the API reference.
from sklearn.utils.validation import check_is_fitted

from sktopics._counts.word_lists import list_words
from sktopics._estimators.parts import ModelParts
from sktopics._estimators.splitting import Splitter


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
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> texts = ["cat cat purrs", "ship ship sails"]
    >>> parts = split_model(make_pipeline(CountVectorizer(), LDA(2, random_state=0)).fit(texts))
    >>> sorted(parts.top_words(2))
    [['cat', 'purrs'], ['ship', 'sails']]
    """
    if isinstance(model, ModelParts):
        topic_step = model.topic_step
        steps = list(model.steps)
        splitter = model.splitter
        if vocabulary is None:
            vocabulary = model.vocabulary
    else:
        path = _path_to_topics(model)
        if not path:
            raise _no_topic_model(model)
        *steps, topic_step = path
        splitter = _splitter(model, topic_step)
    if vocabulary is None:
        vocabulary = _own_vocabulary(topic_step, steps)
    if vocabulary is not None:
        vocabulary = in_column_order(vocabulary, topic_step.components_.shape[1])
    return ModelParts(topic_step, tuple(steps), vocabulary, splitter)


def walk(model: Any) -> Iterator[Any]:
    """Yield `model` and every estimator inside it, each wrapper before what it holds."""
    yield model
    for inner in _sequence_in(model):
        yield from walk(inner)
    for branch, _ in _branches_of(model):
        yield from walk(branch)


def running_order(model: Any) -> Iterator[Any]:
    """Yield the steps of `model` in the order in which they run, looking through wrappers.

    A `ColumnTransformer` or a `FeatureUnion` is one step, since its branches run side by side.
    """
    sequence = _sequence_in(model)
    for inner in sequence:
        yield from running_order(inner)
    is_step = not (sequence or model is None or isinstance(model, str))  # such as "passthrough"
    is_classifier = _is_text_model(model) and hasattr(model, "classes_")  # after its own topics
    if is_step or is_classifier:
        yield model


def _sequence_in(model: Any) -> list[Any]:
    """Return the estimators that a wrapper runs one after the other, or none for a plain step."""
    if isinstance(model, FrozenEstimator):
        return [model.estimator]
    if hasattr(model, "best_estimator_"):
        return [model.best_estimator_]
    if isinstance(model, Pipeline):
        return [step for _, step in model.steps]
    if _is_text_model(model):
        return [model.vectorizer_, model.model_]
    return []


def _branches_of(model: Any) -> list[tuple[Any, list["_Columns"]]]:
    """Return the estimators that run side by side, each with the steps that choose its input."""
    if isinstance(model, ColumnTransformer):
        fitted = getattr(model, "transformers_", ())
        return [(branch, [_Columns(columns)]) for _, branch, columns in fitted]
    if isinstance(model, FeatureUnion):
        return [(branch, []) for _, branch in model.transformer_list]
    return []


def _is_text_model(model: Any) -> bool:
    """Return whether it is a fitted `TopicVectorizer` or `TopicClassifier`, and not a wrapper."""
    return {"model_", "vectorizer_"} <= getattr(model, "__dict__", {}).keys()


@dataclass(frozen=True, eq=False)
class _Columns:
    """The column selection that a `ColumnTransformer` makes for one of its branches."""

    columns: Any

    def transform(self, X: Any) -> Any:
        return _safe_indexing(X, self.columns, axis=1)


def _path_to_topics(model: Any) -> list[Any]:
    """Return the steps up to and including the topic step, or nothing if there is none."""
    before: list[Any] = []
    for step in running_order(model):
        if hasattr(step, "components_") and hasattr(step, "transform"):
            return [*before, step]
        for branch, selection in _branches_of(step):
            path = _path_to_topics(branch)
            if path:
                return [*before, *selection, *path]
        before.append(step)
    return []


def _splitter(model: Any, topic_step: Any) -> Splitter | None:
    """Return how the texts were cut that the topic step was fitted on, if they were."""
    for wrapper in filter(_is_text_model, walk(model)):
        if hasattr(wrapper, "split") and any(step is topic_step for step in walk(wrapper)):
            return Splitter.of(wrapper)
    return None


def _no_topic_model(model: Any) -> Exception:
    """Return the error that says why no topic model was found."""
    if hasattr(model, "cv_results_") and not hasattr(model, "best_estimator_"):
        return ValueError("The search kept no model. Fit it with refit=True.")
    for step in running_order(model):
        if hasattr(step, "fit") and hasattr(step, "__sklearn_tags__"):
            try:
                check_is_fitted(step)
            except NotFittedError:
                name = type(step).__name__
                return NotFittedError(f"This {name} is not fitted yet. Call fit first.")
    return TypeError(
        f"Found no topic model in {type(model).__name__}. Pass a fitted estimator that has "
        "components_ and transform, or a pipeline that holds one."
    )


def _own_vocabulary(topic_step: Any, steps: list[Any]) -> Any:
    """Return the words that the topic step knows, or that the steps before it give, or None."""
    for attribute in ("vocabulary_", "feature_names_in_"):
        names = getattr(topic_step, attribute, None)
        if names is not None:
            return names
    for step in steps:
        if isinstance(step, ColumnTransformer):
            names = step.get_feature_names_out()
            if step.verbose_feature_names_out is True:  # Each name starts with its branch's.
                names = [name.partition("__")[2] for name in names]
        elif hasattr(step, "vocabulary_"):
            names = step.get_feature_names_out()
        elif names is not None and hasattr(step, "get_feature_names_out"):
            names = step.get_feature_names_out(names)
    if names is not None and len(names) == topic_step.components_.shape[1]:
        return names
    return None


def in_column_order(vocabulary: Any, n_words: int) -> NDArray[np.object_]:
    """Return a list of words, or a mapping of words to columns, as an array of strings."""
    return np.array([str(word) for word in list_words(vocabulary, n_words)], dtype=object)
