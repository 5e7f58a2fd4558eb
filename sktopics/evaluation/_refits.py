"""Refit a model's topic step on chosen documents, and compare the topics of two fits."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import _safe_indexing, check_random_state
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from sktopics._pipeline import ModelParts
from sktopics.evaluation._fitting import configure, fit_with_words
from sktopics.metrics import align_topics

# Keeps a clone from printing, and from touching the original's checkpoint or process group.
QUIET = {"verbose": False, "checkpoint": None, "distributed": False}


@dataclass(frozen=True, eq=False)
class Refitter:
    """A topic step and its input. The steps before it stay as they are, and so do its columns."""

    step: Any
    X: Any
    y: Any
    vocabulary: Any

    @classmethod
    def of(cls, parts: ModelParts, X: Any, y: Any) -> Self:
        features = parts.features(X)
        if sparse.issparse(features):
            features = features.tocsr()
        elif not hasattr(features, "columns"):
            is_text = isinstance(next(iter(features), None), str)
            features = np.asarray(() if is_text else features)
        if features.ndim != 2:
            raise ValueError(
                f"{type(parts.topic_step).__name__} takes a matrix of documents x words. For "
                "texts, pass a pipeline that starts with CountVectorizer, or a TopicVectorizer."
            )
        if y is not None and len(y) != features.shape[0]:
            raise ValueError(f"There are {features.shape[0]} documents, but y has {len(y)}.")
        return cls(configure(parts.topic_step, 0, None, **QUIET), features, y, parts.vocabulary)

    @property
    def n_documents(self) -> int:
        return int(self.X.shape[0])

    def rows(self, rows: np.ndarray) -> Any:
        return _safe_indexing(self.X, rows)

    def fit(self, rows: np.ndarray, seed: int, n_topics: int | None = None) -> ModelParts:
        """Fit a clone of the step on `rows`."""
        step = configure(self.step, seed, n_topics)
        y = None if self.y is None else _safe_indexing(self.y, rows)
        with warnings.catch_warnings():
            # The scores show repeats, and a part of the documents may well lack a seed word.
            warnings.filterwarnings("ignore", "Some topics repeat|These seed words are not")
            try:
                fit_with_words(step, self.rows(rows), y, self.vocabulary)
            except Exception as error:
                error.add_note(f"This happened in a refit on {len(set(rows))} of the documents.")
                raise
        return ModelParts(step, (), None)


def draw_seeds(random_state: Any, count: int) -> list[int]:
    """Seeds for refits. They are drawn, since counting from 0 would repeat a model of seed 0."""
    rng = np.random.RandomState() if random_state is None else check_random_state(random_state)
    return rng.randint(2**31 - 2, size=count).tolist()


def run_all(
    function: Callable[..., Any], jobs: Sequence[tuple], n_jobs: int | None, progress: bool
) -> list[Any]:
    """Call `function` with each tuple of arguments, in parallel, and keep the order."""
    results = Parallel(n_jobs, return_as="generator")(delayed(function)(*job) for job in jobs)
    return list(tqdm(results, "Refitting", len(jobs), unit="run", disable=not progress))


def distinctive_words(parts: ModelParts, n_words: int) -> list[list[int]]:
    """Return the columns that most set each topic apart from the model's average topic.

    The most probable words will not do. On shuffled text, every LDA topic lists the corpus's
    commonest words in every fit, which would pass for stability. Roots even out the sampling
    noise of common and rare words. An unused topic, whose weights are flat, gets no words.
    """
    topics = parts.topic_word()
    gains = np.sqrt(topics) - (np.sqrt(topics.mean(axis=0)) if len(topics) > 1 else 0)
    gains[topics.max(axis=1) < 1.1 * topics.min(axis=1)] = 0
    order = np.argsort(-gains, axis=1, kind="stable")[:, :n_words]
    return [
        columns[row[columns] > 1e-9].tolist() for row, columns in zip(gains, order, strict=True)
    ]


def recurrence(topics: list[list[int]], others: list[list[int]]) -> np.ndarray:
    """Pair two fits' topics, and give the share of each of `topics`' words that its partner has."""
    size = max(1, *map(len, topics + others))
    # Alignment takes lists of one length. Each is filled up with words that match nothing.
    filled = [[*words, *(object() for _ in range(size - len(words)))] for words in topics + others]
    shares = np.zeros(len(topics))
    for i, j, _ in align_topics(filled[: len(topics)], filled[len(topics) :]):
        shares[i] = len(set(topics[i]) & set(others[j])) / max(len(topics[i]), len(others[j]), 1)
    return shares
