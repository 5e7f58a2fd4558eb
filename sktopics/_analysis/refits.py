"""Refit a model's topic step on chosen documents."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn import clone, config_context
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, check_random_state
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import has_fit_parameter

from sktopics._base.progress import progress_bar
from sktopics._estimators.wrappers import ModelParts

# Keeps a clone from printing, and from touching the original's checkpoint or process group.
QUIET = {"verbose": False, "checkpoint": None, "distributed": False}


def configure(estimator: Any, seed: int, n_topics: int | None, **everywhere: Any) -> Any:
    """Clone `estimator`, with `n_topics` in its topic step, and the others in every step."""
    estimator, wanted = clone(estimator), {"random_state": seed, **everywhere}
    names = {name: name.rpartition("__")[2] for name in estimator.get_params()}
    settings = {name: wanted[last] for name, last in names.items() if last in wanted}
    sizes = [name for name, last in names.items() if last == "n_components"]
    if n_topics is not None and sizes:
        settings[sizes[0]] = n_topics
    return estimator.set_params(**settings)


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

    def resample(self, seed: int) -> np.ndarray:
        """As many rows as there are, drawn with replacement."""
        return np.sort(
            np.random.default_rng(seed).integers(self.n_documents, size=self.n_documents)
        )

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
    bar = progress_bar(results, desc="Refitting", total=len(jobs), unit="run", disable=not progress)
    return list(bar)
