"""Fit the topic model that a classifier stands on."""

import warnings
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import has_fit_parameter

from sktopics._estimators.counting import new_model_for
from sktopics._estimators.registry import model_class
from sktopics.exceptions import RepeatedTopicsWarning, SpareTopicsWarning

_TOPICS_PER_CLASS = 2
_LEAST_TOPICS = 20
_MOST_TOPICS = 200
_LEAST_DOCUMENTS_PER_TOPIC = 10  # which lowers the number of topics for a small corpus


def topics_for(n_classes: int, n_documents: int) -> int:
    """Return how many topics suit a classifier of so many classes and documents."""
    wanted = min(max(_TOPICS_PER_CLASS * n_classes, _LEAST_TOPICS), _MOST_TOPICS)
    return max(min(wanted, n_documents // _LEAST_DOCUMENTS_PER_TOPIC), 2)


def default_model(n_topics: int = _LEAST_TOPICS) -> Any:
    """Return the unfitted model that ``TopicClassifier(model=None)`` stands for."""
    return model_class("s2wtm")(n_topics)


def fit_topics(
    model: Any,
    X: csr_array,
    n_classes: int,
    seed: int,
    *,
    vectorizer: Any = None,
    vocabulary: Any = None,
    n_unknown: np.ndarray | None = None,
    vectors: Any = None,
) -> Any:
    """Return a fitted clone of the model, or of the default one. A frozen one is used as it is."""
    if isinstance(model, FrozenEstimator):
        return model
    is_default = model is None
    if is_default:
        n_with_words = int(np.count_nonzero(np.diff(X.indptr)))
        model = default_model(topics_for(n_classes, n_with_words))
    model = new_model_for(model, vectorizer)
    if model.get_params().get("random_state", seed) is None:
        model.set_params(random_state=seed)
    known = {"vocabulary": vocabulary, "n_unknown": n_unknown}
    options = {name: value for name, value in known.items() if has_fit_parameter(model, name)}
    if vectors is not None:
        options["document_embeddings"] = vectors
    with warnings.catch_warnings():
        if is_default:  # The user chose no number, and spare topics do no harm here.
            warnings.simplefilter("ignore", RepeatedTopicsWarning)
            warnings.simplefilter("ignore", SpareTopicsWarning)
        return model.fit(X, **options)
