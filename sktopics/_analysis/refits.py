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
from sktopics._estimators.counting import first_rows
from sktopics._estimators.parts import ModelParts
from sktopics._estimators.splitting import Pieces
from sktopics.exceptions import RepeatedTopicsWarning, UnknownSeedWordsWarning

# These keep a clone from printing, and from touching the original's checkpoint or process group.
_QUIET_PARAMETERS = {"verbose": False, "checkpoint": None, "distributed": False}
# Seeds are below this, so that a seed plus 1 still fits a signed 32-bit integer.
_SEED_LIMIT = 2**31 - 2


def configure(estimator: Any, seed: int, n_topics: int | None, *, quiet: bool = False) -> Any:
    """Return a clone of `estimator` with this seed in every step, and this number of topics.

    The number goes to the first step that has `n_components`, and None leaves it as it is. A
    `quiet` clone prints nothing, writes no checkpoint and joins no process group.
    """
    estimator = clone(estimator)
    for_every_step: dict[str, Any] = {"random_state": seed}
    if quiet:
        for_every_step.update(_QUIET_PARAMETERS)

    changes = {}
    size_parameters = []
    for full_name in estimator.get_params():
        name = full_name.rpartition("__")[2]
        if name in for_every_step:
            changes[full_name] = for_every_step[name]
        elif name == "n_components":
            size_parameters.append(full_name)
    if n_topics is not None and size_parameters:
        changes[size_parameters[0]] = n_topics
    return estimator.set_params(**changes)


def fit_with_words(model: Any, X: Any, y: Any, words: Any) -> None:
    """Fit `model`, and give any `words` as `vocabulary` to each step whose `fit` takes one."""
    params = {} if words is None else dict.fromkeys(_name_vocabulary_params(model), words)
    # With metadata routing on, a pipeline refuses parameters that are named step__vocabulary.
    with config_context(enable_metadata_routing=False):
        if y is None:  # A model from another library may not take `y` at all.
            model.fit(X, **params)
        else:
            model.fit(X, y, **params)


def _name_vocabulary_params(estimator: Any) -> list[str]:
    """Return the keywords of `estimator.fit` that reach a `vocabulary`, such as "nstm__vocabulary".

    Only a `Pipeline` passes keywords on to its steps, so no other wrapper is looked into.
    """
    if isinstance(estimator, Pipeline):
        keywords = []
        for name, step in estimator.steps:
            keywords += [f"{name}__{keyword}" for keyword in _name_vocabulary_params(step)]
        return keywords
    if hasattr(estimator, "fit") and has_fit_parameter(estimator, "vocabulary"):
        return ["vocabulary"]
    return []


@dataclass(frozen=True, eq=False)
class Refitter:
    """Fit clones of a topic step on chosen rows of its input.

    The steps before the topic step are not refitted, so every refit has the same columns.
    """

    step: Any
    """An unfitted, quiet clone of the topic step."""
    X: Any
    """The matrix that the topic step receives. Its rows are pieces if the model splits texts."""
    y: Any
    """A label for each row of `X`, or None."""
    vocabulary: Any
    """The words of the columns, or None."""
    statements: sparse.csr_array | None = None
    """If the rows are sentences, the matrix that sums them into the rows of a fit."""

    @classmethod
    def of(cls, parts: ModelParts, X: Any, y: Any, pieces: Pieces | None = None) -> Self:
        """Return the refitter of a model, for documents as the whole model takes them.

        If the model splits its texts, the rows are their pieces, each with its text's label. If `X`
        holds pieces already, `pieces` describes them.
        """
        if pieces is None:
            parts, X, pieces = parts.cut(X)
        features = _as_matrix(parts.features(X), parts.topic_step)
        if y is not None:
            n_documents = features.shape[0] if pieces is None else len(pieces.clean_texts)
            if len(y) != n_documents:
                raise ValueError(f"There are {n_documents} documents, but y has {len(y)}.")
            if pieces is not None:
                y = _safe_indexing(y, pieces.sources)
        statements = None if pieces is None else pieces.find_statements(features)
        # A refit's topics are matched with the model's, so it must not choose their number anew.
        n_topics = None
        if getattr(parts.topic_step, "n_components", None) == "auto":
            n_topics = getattr(parts.topic_step, "n_components_", None)
        step = configure(parts.topic_step, seed=0, n_topics=n_topics, quiet=True)
        return cls(step, features, y, parts.vocabulary, statements)

    @property
    def n_documents(self) -> int:
        """The number of rows of `X`."""
        return int(self.X.shape[0])

    def take_rows(self, rows: np.ndarray) -> Any:
        """Return the rows of `X` at these positions."""
        return _safe_indexing(self.X, rows)

    def resample(self, seed: int) -> np.ndarray:
        """Return the sorted positions of as many rows as there are, drawn with replacement."""
        rng = np.random.default_rng(seed)
        return np.sort(rng.integers(self.n_documents, size=self.n_documents))

    def fit(self, rows: np.ndarray, seed: int, n_topics: int | None = None) -> ModelParts:
        """Return a clone of the step, fitted on the rows at these positions."""
        step = configure(self.step, seed, n_topics)
        X, y = self._training_rows(rows)
        with warnings.catch_warnings():
            # Repeated topics show in the scores that the refits are made for.
            warnings.simplefilter("ignore", RepeatedTopicsWarning)
            # A part of the documents may well lack a seed word.
            warnings.simplefilter("ignore", UnknownSeedWordsWarning)
            try:
                fit_with_words(step, X, y, self.vocabulary)
            except Exception as error:
                error.add_note(f"This happened in a refit on {len(set(rows))} of the documents.")
                raise
        return ModelParts(step, (), None)

    def _training_rows(self, rows: np.ndarray) -> tuple[Any, Any]:
        """Return the input and the labels of a fit on these rows.

        A sentence brings in the statement that it opens, if any, as in the model's own fit.
        """
        if self.statements is None:
            X = self.take_rows(rows)
        else:
            openings = first_rows(self.statements)
            rows = rows[np.isin(rows, openings)]
            X = self.statements[np.searchsorted(openings, rows)] @ sparse.csr_array(self.X)
        return X, None if self.y is None else _safe_indexing(self.y, rows)


def _as_matrix(features: Any, topic_step: Any) -> Any:
    """Return a topic step's input as a CSR matrix, a data frame or an array. Texts are refused."""
    if sparse.issparse(features):
        features = features.tocsr()
    elif not hasattr(features, "columns"):
        # Texts are not converted, since an array would pad each to the length of the longest.
        are_texts = isinstance(next(iter(features), None), str)
        features = None if are_texts else np.asarray(features)
    if features is None or features.ndim != 2:
        raise ValueError(
            f"{type(topic_step).__name__} takes a matrix of documents x words. For "
            "texts, pass a pipeline that starts with CountVectorizer, or a TopicVectorizer."
        )
    return features


def draw_seeds(random_state: Any, count: int) -> list[int]:
    """Return seeds for refits. They are drawn, as counting from 0 would repeat a fit of seed 0."""
    # For None, check_random_state would give NumPy's global generator, and drawing would move it.
    rng = np.random.RandomState() if random_state is None else check_random_state(random_state)
    return rng.randint(_SEED_LIMIT, size=count).tolist()


def run_all(
    function: Callable[..., Any], jobs: Sequence[tuple], n_jobs: int | None, progress: bool
) -> list[Any]:
    """Call `function` with each tuple of arguments in parallel, and return the results in order."""
    calls = (delayed(function)(*arguments) for arguments in jobs)
    results = Parallel(n_jobs, return_as="generator")(calls)
    bar = progress_bar(results, desc="Refitting", total=len(jobs), unit="run", disable=not progress)
    return list(bar)
