"""Try several numbers of topics, and suggest one."""

import os
from collections.abc import Iterable, Sized
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError

from sktopics._analysis.refits import Refitter, configure, draw_seeds, fit_with_words, run_all
from sktopics._base.checks import COUNT, Rule, whole_number
from sktopics._estimators.parts import ModelParts
from sktopics._estimators.wrappers import in_column_order, split_model
from sktopics.evaluation._completion import completion_score
from sktopics.evaluation._fitting import check_estimator
from sktopics.evaluation._recurrence import find_distinctive_words, measure_recurrence
from sktopics.evaluation._resume import locate_rows, recall_or_run
from sktopics.evaluation._suggestion import MIN_TOPICS, compute_merit, explain_suggestion
from sktopics.metrics import coherence, topic_diversity

# The numbers that are tried by default. From 4 up, each is about a quarter above the one before.
_CANDIDATES = (2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 32)
# By default a number is tried only if the corpus has this many documents for each topic,
_MIN_DOCUMENTS_PER_TOPIC = 10
# and this many words. Coherence needs a pair.
_MIN_WORDS_PER_TOPIC = 2
# Each half of the corpus needs two documents.
_MIN_DOCUMENTS = 4
# The words of a topic on which coherence, diversity and stability are measured. Ten is the custom.
_N_WORDS = 10


@dataclass(frozen=True, eq=False)
class TopicSweep:
    """What `sweep_topics` found. `sktopics.plotting.TopicSweepDisplay` draws it.

    Attributes
    ----------
    table : DataFrame
        Indexed by ``n_topics``, with the means over all fits of:

        - ``score``: how well half of a held-out document predicts the rest, in nats a token above
          the unigram model.
        - ``coherence``: the NPMI of the top ten words, with each document as one window.
        - ``diversity``: the share of distinct words among them.
        - ``stability``: the share of distinctive words on which the two halves' topics agree.
        - ``merit``: ``score * (1 + coherence) / 2 * diversity * stability``, over its largest
          value. A negative score counts as 0. If none is positive, the score is left out.
    suggestion : int
        The number of topics with the most merit.
    reason : str
        Why, in words, with its close rivals and any cause for doubt.

    Examples
    --------
    See `sweep_topics`.
    """

    table: pd.DataFrame
    suggestion: int
    reason: str

    def __repr__(self) -> str:
        return f"{self.table.round(3).to_string()}\n\n{self.reason}"


def sweep_topics(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    n_topics: Iterable[int] | None = None,
    n_splits: int = 1,
    vocabulary: Any = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
    resume: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> TopicSweep:
    """Fit several numbers of topics, measure each, and suggest one.

    The documents are split at random into two halves. For each number, a clone of the topic step
    is fitted on each half, scored on the other, and compared with the other's clone. The held-out
    score rises until more topics explain nothing new; coherence, diversity and stability fall
    once real topics are cut up. The suggestion has the best product of the four.

    Parameters
    ----------
    model : estimator
        A topic model with ``n_components``, bare or in a pipeline or `TopicVectorizer`, fitted or
        not. It stays as it was. Unless they are fitted already, the steps before the topic step
        are fitted once, on all of `X`, so that every fit has the same words.
    X : sequence of str, or matrix of shape (n_documents, n_words)
        The documents, as `model` takes them.
    y : array-like of shape (n_documents,), optional
        Their labels, if fitting `model` needs them.
    n_topics : list of int, optional
        The numbers to try. By default 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25 and 32, as far as there
        are ten documents and two words for each topic, and a topic for each list of `seed_words`.
    n_splits : int, default=1
        The number of halvings. Each costs two fits for each number, and steadies the suggestion.
    vocabulary : sequence of str or mapping of str to int, optional
        The words of the columns, if ``fit`` needs them.
    n_jobs : int, optional
        The fits that run at once, as in scikit-learn.
    random_state : int, RandomState or None, default=0
        Decides the halves and the fits' seeds.
    resume : str or path, optional
        A folder that keeps finished fits' figures, as in `evaluate`.
    progress : bool, default=True
        Show a progress bar.

    Returns
    -------
    TopicSweep
        The ``table``, the ``suggestion`` and its ``reason``.

    Examples
    --------
    >>> from sklearn.decomposition import NMF
    >>> from sktopics.datasets import make_topics
    >>> from sktopics.evaluation import sweep_topics
    >>> X = make_topics(400, 120, 4, random_state=0).counts
    >>> model = NMF(init="nndsvda", tol=0.01)
    >>> sweep_topics(model, X, n_topics=[2, 3, 4, 6, 8], progress=False).suggestion
    4
    """
    COUNT.check(n_splits, "n_splits")
    numbers = None if n_topics is None else _list_given_numbers(n_topics)
    if isinstance(X, Iterable) and not isinstance(X, Sized):  # It may be read more than once.
        X = list(X)
    refitter = Refitter.of(_find_parts(model, X, y, vocabulary), X, y)
    _check_can_sweep(refitter)
    if numbers is None:
        numbers = _list_default_numbers(refitter)

    keys = list(product(numbers, draw_seeds(random_state, n_splits)))
    paths = locate_rows(resume, vars(refitter), keys)
    jobs = []
    for path, (number, seed) in zip(paths, keys, strict=True):
        jobs.append((path, partial(_measure_halves, refitter, number, seed)))
    rows = run_all(recall_or_run, jobs, n_jobs, progress)

    table = pd.DataFrame(rows).groupby("n_topics").mean()
    table["merit"] = compute_merit(table)
    best = int(table["merit"].idxmax())
    return TopicSweep(table, best, explain_suggestion(table, best))


def _list_given_numbers(n_topics: Any) -> list[int]:
    """Return the distinct numbers of topics that the caller gave, in rising order."""
    if isinstance(n_topics, Iterable):
        n_topics = list(n_topics)
    description = f"a list of whole numbers from {MIN_TOPICS} up, such as [5, 10, 20]"
    Rule(description, _are_numbers_of_topics).check(n_topics, "n_topics")
    return sorted({int(number) for number in n_topics})


def _are_numbers_of_topics(numbers: Any) -> bool:
    if not isinstance(numbers, list) or not numbers:
        return False
    return all(whole_number(MIN_TOPICS).accepts(number) for number in numbers)


def _list_default_numbers(refitter: Refitter) -> list[int]:
    """Return the fewest topics that the model can have, then the candidates that suit `X`."""
    n_documents, n_words = refitter.X.shape
    fewest = _count_fewest_topics(refitter.step)
    most = min(n_documents // _MIN_DOCUMENTS_PER_TOPIC, n_words // _MIN_WORDS_PER_TOPIC)
    return [fewest] + [number for number in _CANDIDATES if fewest < number <= most]


def _count_fewest_topics(model: Any) -> int:
    """Return the fewest topics to fit: two, or one for each list of `seed_words` in any step."""
    fewest = MIN_TOPICS
    for name, value in model.get_params().items():
        if name.rpartition("__")[2] == "seed_words" and value is not None:
            fewest = max(fewest, len(value))
    return fewest


def _find_parts(model: Any, X: Any, y: Any, vocabulary: Any) -> ModelParts:
    """Return the topic step, fitted or not, and the fitted steps that feed it."""
    check_estimator(model)
    try:
        return split_model(model, vocabulary)
    except NotFittedError:
        pass
    if "n_components" in model.get_params():  # The model is its own topic step.
        words = None if vocabulary is None else in_column_order(vocabulary, np.shape(X)[-1])
        return ModelParts(model, (), words)
    # Only a fit tells which step of a composite is the topic step, so make the cheapest one.
    smallest_model = configure(model, seed=0, n_topics=_count_fewest_topics(model), quiet=True)
    fit_with_words(smallest_model, X, y, vocabulary)
    return split_model(smallest_model, vocabulary)


def _check_can_sweep(refitter: Refitter) -> None:
    """Refuse a corpus that is too small to halve, and a model with no number of topics to set."""
    n_documents, n_words = refitter.X.shape
    if n_documents < _MIN_DOCUMENTS or n_words < _MIN_WORDS_PER_TOPIC:
        raise ValueError(
            f"A sweep needs at least {_MIN_DOCUMENTS} documents and {_MIN_WORDS_PER_TOPIC} words; "
            f"got {n_documents} and {n_words}. Choose the number of topics yourself."
        )
    if "n_components" not in refitter.step.get_params():
        raise TypeError(f"{type(refitter.step).__name__} has no n_components to sweep.")


def _measure_halves(refitter: Refitter, n_topics: int, seed: int) -> dict[str, float]:
    """Fit `n_topics` on each of two random halves, and return the means of the two fits' figures.

    Each fit is scored on the other half. The stability is the agreement of the two fits' topics.
    """
    order = np.random.default_rng(seed).permutation(refitter.n_documents)
    first_half = np.sort(order[::2])
    second_half = np.sort(order[1::2])
    first_figures, first_words = _measure_fit(refitter, first_half, second_half, n_topics, seed)
    second_figures, second_words = _measure_fit(
        refitter, second_half, first_half, n_topics, seed + 1
    )
    means = pd.DataFrame([first_figures, second_figures]).mean().to_dict()
    stability = float(measure_recurrence(first_words, second_words).mean())
    return {"n_topics": n_topics, **means, "stability": stability}


def _measure_fit(
    refitter: Refitter, train: np.ndarray, test: np.ndarray, n_topics: int, seed: int
) -> tuple[dict[str, float], list[list[int]]]:
    """Fit on the rows `train`, and return the fit's figures and its distinctive words.

    The score is measured on the rows `test`, and the coherence on all rows.
    """
    parts = refitter.fit(train, seed, n_topics)
    topics = _find_top_columns(parts, refitter.X)
    columns = range(refitter.X.shape[1])
    figures = {
        "score": completion_score(parts, refitter.take_rows(train), refitter.take_rows(test)),
        "coherence": coherence(topics, refitter.X, vocabulary=columns).mean(),
        "diversity": topic_diversity(topics),
    }
    return figures, find_distinctive_words(parts, _N_WORDS)


def _find_top_columns(parts: ModelParts, X: Any) -> list[list[int]]:
    """Return each topic's most probable columns, among those that occur in `X`."""
    occurs = np.asarray(X.sum(axis=0)).ravel() > 0
    probabilities = np.where(occurs, parts.topic_word(), -1)
    n_words = max(_MIN_WORDS_PER_TOPIC, min(_N_WORDS, occurs.sum()))
    return np.argsort(-probabilities, axis=1, kind="stable")[:, :n_words].tolist()
