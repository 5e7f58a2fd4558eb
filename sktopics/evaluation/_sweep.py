"""Try several numbers of topics, and suggest one."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_scalar

from sktopics._analysis.refits import (
    QUIET,
    Refitter,
    configure,
    draw_seeds,
    fit_with_words,
    run_all,
)
from sktopics._estimators.wrappers import ModelParts, in_column_order, split_model
from sktopics.evaluation._completion import completion_score
from sktopics.evaluation._recurrence import distinctive_words, recurrence
from sktopics.evaluation._resume import recall_or_run, row_paths
from sktopics.metrics import coherence, topic_diversity

_CANDIDATES = (2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 32)
_DOCUMENTS_A_TOPIC = 10
_N_WORDS = 10
_CLOSE = 0.9  # A merit above this share of the best is named as a rival.
_UNSTABLE = 0.3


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

    The documents are dealt at random into two halves. For each number, a clone of the topic step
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
    check_scalar(n_splits, "n_splits", Integral, min_val=1)
    numbers = None if n_topics is None else _check_numbers(n_topics)
    X = list(X) if isinstance(X, Iterable) and not hasattr(X, "__len__") else X
    refitter = Refitter.of(_parts(model, X, y, vocabulary), X, y)
    n_documents, n_words = refitter.X.shape
    if n_documents < 4 or n_words < 2:
        raise ValueError(
            f"A sweep needs at least 4 documents and 2 words; got {n_documents} and {n_words}. "
            "Choose the number of topics yourself."
        )
    if "n_components" not in refitter.step.get_params():
        raise TypeError(f"{type(refitter.step).__name__} has no n_components to sweep.")
    numbers = numbers or _default_numbers(refitter)

    keys = list(product(numbers, draw_seeds(random_state, n_splits)))
    paths = row_paths(resume, vars(refitter), keys)
    jobs = [(path, _measure, refitter, *key) for path, key in zip(paths, keys, strict=True)]
    rows = run_all(recall_or_run, jobs, n_jobs, progress)
    table = pd.DataFrame(rows).groupby("n_topics").mean()
    table["merit"] = _merit(table)
    best = int(table["merit"].idxmax())
    return TopicSweep(table, best, _explain(table, best))


def _check_numbers(n_topics: Any) -> list[int]:
    listed = list(n_topics) if isinstance(n_topics, Iterable) else []
    if not listed or not all(isinstance(k, Integral) and int(k) > 1 for k in listed):
        raise ValueError(
            f"n_topics must list whole numbers from 2 up, such as [5, 10, 20]; got {n_topics!r}."
        )
    return sorted(set(map(int, listed)))


def _default_numbers(refitter: Refitter) -> list[int]:
    n_documents, n_words = refitter.X.shape
    seed_words = getattr(refitter.step, "seed_words", None)
    least = max(2, 0 if seed_words is None else len(seed_words))
    most = min(n_documents // _DOCUMENTS_A_TOPIC, n_words // 2)
    return [least, *(k for k in _CANDIDATES if least < k <= most)]


def _parts(model: Any, X: Any, y: Any, vocabulary: Any) -> ModelParts:
    """The topic step and the fitted steps that feed it."""
    if isinstance(model, type) or not hasattr(model, "get_params"):
        raise TypeError(f"Expected a scikit-learn estimator, such as NMF(); got {model!r}.")
    try:
        return split_model(model, vocabulary)
    except NotFittedError:
        pass
    if "n_components" in model.get_params():
        words = None if vocabulary is None else in_column_order(vocabulary, np.shape(X)[-1])
        return ModelParts(model, (), words)
    # Only a fit tells which step of a composite is the topic step, so make the cheapest one.
    seeded = [v for name, v in model.get_params().items() if name.endswith("__seed_words")]
    least = max([2, *(len(lists) for lists in seeded if lists is not None)])
    pilot = configure(model, 0, least, **QUIET)
    return split_model(fit_with_words(pilot, X, y, vocabulary), vocabulary)


def _measure(refitter: Refitter, n_topics: int, seed: int) -> dict[str, float]:
    order = np.random.default_rng(seed).permutation(refitter.n_documents)
    halves = np.sort(order[::2]), np.sort(order[1::2])
    columns = range(refitter.X.shape[1])
    used = np.asarray(refitter.X.sum(axis=0)).ravel() > 0
    figures, words = [], []
    for side, (train, test) in enumerate((halves, halves[::-1])):
        parts = refitter.fit(train, seed + side, n_topics)
        ranked = np.argsort(-np.where(used, parts.topic_word(), -1), axis=1, kind="stable")
        top = ranked[:, : max(2, min(_N_WORDS, used.sum()))].tolist()
        figures.append(
            {
                "score": completion_score(parts, refitter.rows(train), refitter.rows(test)),
                "coherence": coherence(top, refitter.X, vocabulary=columns).mean(),
                "diversity": topic_diversity(top),
            }
        )
        words.append(distinctive_words(parts, _N_WORDS))
    means = pd.DataFrame(figures).mean().to_dict()
    return {"n_topics": n_topics, **means, "stability": float(recurrence(*words).mean())}


def _merit(table: pd.DataFrame) -> pd.Series:
    # Coherence is shifted as in make_topic_scorer, since it is often negative on short texts.
    merit = (1 + table["coherence"]) / 2 * table["diversity"] * table["stability"]
    if (table["score"] > 0).any():
        merit *= table["score"].clip(lower=0)
    return merit / merit.max() if merit.max() > 0 else merit


def _explain(table: pd.DataFrame, best: int) -> str:
    row, top = table.loc[best], table["score"].max()
    figures = (
        f"coherence ({row['coherence']:.2f}), diversity ({row['diversity']:.2f}) and stability "
        f"({row['stability']:.2f})"
    )
    if top > 0:
        figures = f"held-out score ({row['score']:.2f}; the highest is {top:.2f}), {figures}"
    if len(table) == 1:
        said = [f"Only {best} topics were tried, with this {figures}."]
    else:
        said = [f"{best} topics give the best product of {figures}."]
    if rivals := [str(k) for k in table.index[table["merit"] >= _CLOSE] if k != best]:
        said.append(f"About as good: {', '.join(rivals)}.")
    if top <= 0:
        said.append("No fit predicted held-out words better than their overall frequencies do.")
    if row["stability"] < _UNSTABLE:
        said.append(
            "Even these topics differ much between halves of the corpus: trust them little."
        )
    elif len(table) > 1 and best == table.index[-1]:
        said.append("It is the largest number tried, so try larger ones.")
    elif len(table) > 1 and best == table.index[0] > 2:
        said.append("It is the smallest number tried.")
    return " ".join(said)
