"""Score each topic by how well it comes back in refits."""

from typing import Any

import numpy as np

from sktopics._analysis.refits import Refitter, draw_seeds, run_all
from sktopics._base.checks import COUNT, FLAG
from sktopics._estimators.wrappers import split_model
from sktopics.evaluation._recurrence import find_distinctive_words, measure_recurrence


def topic_stability(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    n_refits: int = 5,
    resample: bool = True,
    n_words: int = 10,
    vocabulary: Any = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
    progress: bool = True,
) -> np.ndarray:
    """Give each topic of a fitted model the share of its words that come back in refits.

    Clones of the topic step are fitted with new seeds, and their topics are paired with the
    model's by `sktopics.metrics.align_topics`. A topic is known here by its most distinctive
    words: those with the largest ``sqrt(p) - sqrt(q)``, where p is the word's probability in the
    topic and q is its mean over all topics. Words that lead every topic thus earn nothing.

    Parameters
    ----------
    model : fitted estimator
        A topic model with ``components_`` and ``transform``: bare, in a pipeline or
        `TopicVectorizer`, or as the best estimator of a search. It stays as it was. The steps
        before the topic step are not refitted.
    X : sequence of str, or matrix of shape (n_documents, n_words)
        The documents that it was fitted on, as `model` takes them.
    y : array-like of shape (n_documents,), optional
        Their labels, for a model with a `label_weight`.
    n_refits : int, default=5
        The number of refits.
    resample : bool, default=True
        Draw each refit's documents from `X` with replacement. With False only the seed changes,
        so a method that draws few random numbers scores high even on noise.
    n_words : int, default=10
        The words compared for each topic.
    vocabulary : sequence of str or mapping of str to int, optional
        The words of the columns, if ``fit`` needs them and the model does not keep them.
    n_jobs : int, optional
        The refits that run at once, as in scikit-learn.
    random_state : int, RandomState or None, default=0
        Decides the seeds and the resamples.
    progress : bool, default=True
        Show a progress bar.

    Returns
    -------
    ndarray of shape (n_topics,)
        From 0 to 1, in the order of ``components_``. `TopicReport` and `topic_table` take it as
        ``stability=``.

    Examples
    --------
    >>> from sklearn.decomposition import NMF
    >>> from sktopics.datasets import make_topics
    >>> from sktopics.evaluation import topic_stability
    >>> X = make_topics(300, 90, 3, random_state=0).counts
    >>> model = NMF(3, init="nndsvda", tol=0.01, random_state=0).fit(X)
    >>> topic_stability(model, X, progress=False) > 0.8
    array([ True,  True,  True])
    """
    COUNT.check(n_refits, "n_refits")
    COUNT.check(n_words, "n_words")
    FLAG.check(resample, "resample")
    parts = split_model(model, vocabulary)
    topics = find_distinctive_words(parts, n_words)
    refitter = Refitter.of(parts, X, y)
    if refitter.n_documents == 0:
        raise ValueError("X is empty. Pass the documents that the model was fitted on.")
    # A refit would take any columns. The fitted step refuses those that are not its own.
    parts.topic_step.transform(refitter.take_rows(np.arange(1)))

    jobs = [(refitter, resample, n_words, seed) for seed in draw_seeds(random_state, n_refits)]
    refits = run_all(_find_words_of_refit, jobs, n_jobs, progress)
    return np.mean([measure_recurrence(topics, refit) for refit in refits], axis=0)


def _find_words_of_refit(
    refitter: Refitter, resample: bool, n_words: int, seed: int
) -> list[list[int]]:
    """Refit with this seed, on a resample or on all rows, and return its distinctive words."""
    rows = refitter.resample(seed) if resample else np.arange(refitter.n_documents)
    return find_distinctive_words(refitter.fit(rows, seed), n_words)
