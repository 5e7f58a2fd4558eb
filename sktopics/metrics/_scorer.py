"""Score a topic model on held-out documents, without labels."""

from collections.abc import Callable
from functools import partial
from typing import Any

from sktopics._base.checks import WEIGHT, whole_number
from sktopics._counts.coherence import COUNTING, MEASURE, score_topics
from sktopics._counts.reference import tokenize_in_order
from sktopics._estimators.wrappers import split_model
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
    MEASURE.check(measure, "measure")
    COUNTING.check(counting, "counting")
    whole_number(2).check(top_n, "top_n")
    WEIGHT.check(diversity_weight, "diversity_weight")
    # A search pickles its scorer for its workers, and a closure would not pickle.
    return partial(_score, measure, counting, diversity_weight, top_n)


def _score(
    measure: str,
    counting: str,
    diversity_weight: float,
    top_n: int,
    estimator: Any,
    X: Any,
    y: Any = None,
) -> float:
    """Return ``(1 + mean coherence) / 2 * diversity ** diversity_weight`` on the documents `X`."""
    parts = split_model(estimator)
    if parts.vocabulary is None:  # The metrics only need to tell the columns apart.
        parts = split_model(parts, range(parts.topic_step.components_.shape[1]))
    topics = parts.top_words(top_n)

    texts = tokenize_in_order(X, parts.steps, parts.vectorizer)
    vocabulary = None
    if texts is None:
        texts = parts.counts(X)
        vocabulary = parts.words
    coherences = score_topics(
        topics, texts, measure=measure, counting=counting, vocabulary=vocabulary
    )
    shifted_coherence = (1 + coherences.values.mean()) / 2
    return float(shifted_coherence * topic_diversity(topics) ** diversity_weight)
