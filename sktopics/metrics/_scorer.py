"""Score a topic model on held-out documents, without labels."""

from collections.abc import Callable
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from sktopics._base.texts import refuse_one_string
from sktopics._counts.matrix import is_matrix
from sktopics._estimators.wrappers import ModelParts, split_model
from sktopics.metrics._coherence import check_options, score_topics
from sktopics.metrics._diversity import topic_diversity


def make_topic_scorer(
    measure: str = "npmi",
    *,
    diversity_weight: float = 1.0,
    top_n: int = 10,
    counting: str = "exact",
) -> Callable[..., float]:
    """Make a ``scoring`` argument that tunes a topic model without labels.

    The scorer finds the topic step in a bare model, a pipeline or a `TopicVectorizer`, and counts
    the coherence of its topics on the documents being scored, which a search holds out::

        score = (1 + mean coherence) / 2 * topic_diversity ** diversity_weight

    Held-out coherence is often negative, where a plain product would reward repetition; hence the
    shift. Texts are split by the model's own vectorizer and counted in sliding windows. With a
    count matrix or n-grams, each document is one window. A word absent from the held-out documents
    scores -1 without a warning.

    Parameters
    ----------
    measure : {"npmi", "cv"}, default="npmi"
        The coherence; see `coherence`.
    diversity_weight : float, default=1.0
        0 ranks models by coherence alone, as the S2WTM paper does, and then a model that repeats
        one good topic can win.
    top_n : int, default=10
        The number of words taken from each topic.
    counting : {"exact", "gensim"}, default="exact"
        See `coherence`.

    Returns
    -------
    callable
        ``scorer(estimator, X, y=None)`` gives a float from 0 to 1, the higher the better.
        `y` is ignored.

    Examples
    --------
    >>> from sklearn.decomposition import NMF
    >>> from sklearn.model_selection import GridSearchCV
    >>> from sktopics.datasets import make_topics
    >>> from sktopics.metrics import make_topic_scorer
    >>> X = make_topics(300, 60, 4, random_state=0).counts
    >>> model = NMF(init="nndsvda", tol=0.01, random_state=0)
    >>> search = GridSearchCV(model, {"n_components": [4, 12]}, scoring=make_topic_scorer(), cv=2)
    >>> search.fit(X).best_params_
    {'n_components': 4}
    """
    check_options(measure, counting)
    check_scalar(top_n, "top_n", Integral, min_val=2)
    if not (isinstance(diversity_weight, Real) and 0 <= float(diversity_weight) < np.inf):
        raise ValueError(f"diversity_weight must be a number from 0 up; got {diversity_weight!r}.")
    return partial(_score, measure, counting, diversity_weight, top_n)  # a closure would not pickle


def _score(
    measure: str, counting: str, weight: float, n: int, estimator: Any, X: Any, y: Any = None
) -> float:
    parts = split_model(estimator)
    if parts.vocabulary is None:  # the metrics only need to tell columns apart
        parts = split_model(parts, range(parts.topic_step.components_.shape[1]))
    topics = parts.top_words(n)
    texts, vocabulary = as_reference(parts, X)
    values, _ = score_topics(topics, texts, measure, counting, vocabulary)
    return float((1 + values.mean()) / 2 * topic_diversity(topics) ** weight)


def as_reference(parts: ModelParts, X: Any) -> tuple[Any, Any]:
    """Turn a model's input into the `texts` and `vocabulary` arguments of `coherence`."""
    vectorizer = parts.vectorizer
    in_order = vectorizer is not None and (
        callable(vectorizer.analyzer)
        or (vectorizer.analyzer == "word" and vectorizer.ngram_range[1] == 1)
    )
    if vectorizer is None or not in_order or is_matrix(X):
        return parts.counts(X), parts.words
    refuse_one_string(X)
    for step in parts.steps[: parts.steps.index(vectorizer)]:
        X = step.transform(X)
    analyze = vectorizer.build_analyzer()
    return [list(map(str, analyze(text))) for text in X], None
