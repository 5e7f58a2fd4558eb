"""A corpus as a fitted model sees it: what every table, plot and report starts from."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils import _safe_indexing, gen_batches

from sktopics._analysis.clusters import number_clusters, number_origins
from sktopics._analysis.shares import Group, powers_for, raised
from sktopics._base.texts import refuse_one_string
from sktopics._estimators.wrappers import ModelParts, split_model
from sktopics._topics.placement import DROPPED, Placement

_CHUNK = 20_000


@dataclass(frozen=True, eq=False)
class ModelledCorpus:
    """Word counts and topic proportions, one row a document."""

    parts: ModelParts
    counts: sparse.csr_array
    placement: Placement  # the proportions of the base topics, and the way on to the topics
    fits: NDArray[np.float64]  # NaN if the model has no such measure
    earns_topic: NDArray[np.bool_]  # whether the fit is good enough, if only for a dropped topic
    trained_prior: NDArray[np.float64] | None  # of the base topics
    source: Any  # the documents, as the model takes them
    texts: Sequence[str] | None
    refits: tuple["ModelledCorpus", ...] = ()
    origins: NDArray[np.intp] | None = None  # the text or writer of each document, numbered from 0
    sources: NDArray[np.intp] | None = None  # if the rows are passages, the text of each

    @property
    def n_texts(self) -> int:
        """The number of texts that the user gave. If the rows are passages, there are more rows."""
        return len(self.lengths) if self.sources is None else int(self.sources[-1]) + 1

    def for_each_row(self, values: pd.Series) -> pd.Series:
        """Given a value for each of the user's texts, return one for each row."""
        if self.sources is None:
            return values
        return values.iloc[self.sources].reset_index(drop=True)

    def row_ids(self, ids: list[Any]) -> list[Any]:
        """Given an id for each of the user's texts, return one for each row."""
        if self.sources is None:
            return ids
        first_rows = np.searchsorted(self.sources, self.sources)
        numbers = np.arange(len(self.sources)) - first_rows + 1
        pairs = zip(self.sources, numbers, strict=True)
        return [f"{ids[source]}, passage {number}" for source, number in pairs]

    def by_text(self) -> Self:
        """Return the corpus with one row for each of the user's texts, as `transform` gives."""
        return self

    @cached_property
    def proportions(self) -> NDArray[np.float32]:
        """Documents x topics, as from `transform`."""
        return self.placement.proportions()

    @cached_property
    def topics(self) -> NDArray[np.intp]:
        """Each document's topic, or -1, as from `predict`. Edits can part it from the largest."""
        return np.where(self.earns_topic, self.placement.topics(), -1)

    @cached_property
    def has_topic(self) -> NDArray[np.bool_]:
        return self.topics >= 0

    @cached_property
    def nearest_topics(self) -> NDArray[np.intp]:
        """Like `topics`, with the nearest for a document that has none."""
        topics = self.placement.topics()
        return np.where(topics == DROPPED, self.proportions.argmax(axis=1), topics)

    @cached_property
    def lengths(self) -> NDArray[np.float64]:
        """Each document's number of known words."""
        return np.asarray(self.counts.sum(axis=1), dtype=np.float64).ravel()

    @cached_property
    def tidy_counts(self) -> sparse.csr_array:
        """The counts as float32, with sorted, distinct, non-zero entries."""
        counts = self.counts.astype(np.float32)
        counts.sum_duplicates()
        counts.eliminate_zeros()
        return counts

    @cached_property
    def has_words(self) -> NDArray[np.bool_]:
        """Which documents say anything. The others' proportions are only the model's prior."""
        return self.lengths > 0

    @cached_property
    def counted(self) -> NDArray[np.bool_]:
        """The documents that shares are of. It is `has_topic`, with a warning if there is none."""
        if not self.has_topic.any():
            warnings.warn(
                "No document fits any topic, so no topic has a share. Check that the model was "
                "fitted on documents like these.",
                stacklevel=1,
            )
        return self.has_topic

    @cached_property
    def illustrating(self) -> NDArray[np.bool_]:
        """The documents to show topics by: those with a topic, or else all that say anything."""
        return self.counted if self.counted.any() else self.has_words

    @cached_property
    def prior(self) -> NDArray[np.float64]:
        """The base topics' shares that the model presumes, or else this corpus's."""
        if self.trained_prior is not None:
            return self.trained_prior
        chances = raised(self.placement.base[self.counted], self.powers[self.counted])
        return np.maximum(chances.mean(axis=0), 1e-12)

    @cached_property
    def powers(self) -> NDArray[np.float64]:
        """What turns each document's proportions into its chances of each main topic."""
        return powers_for((self.counts != 0).sum(axis=1))

    @cached_property
    def clusters(self) -> NDArray[np.intp]:
        """A number for each document, which it shares with those that it is not independent of."""
        return number_clusters(self.tidy_counts, self.origins)

    def clustered_by(self, cluster: Any) -> Self:
        """The same corpus, where `cluster` may name the text or writer of each document."""
        if cluster is None:
            return self
        origins = number_origins(cluster, self.n_texts)
        return replace(self, origins=origins if self.sources is None else origins[self.sources])

    def group(self, rows: np.ndarray) -> Group:
        """These documents, which must be among those that are counted."""
        return Group(self.placement.taking(rows), self.powers[rows], self.prior)

    def shares(self, method: str = "adjusted") -> NDArray[np.float64]:
        """Return each topic's share of the corpus."""
        if not self.counted.any():
            return np.zeros(self.parts.n_topics)
        return self.group(np.flatnonzero(self.counted)).shares(method)


def read_corpus(model: Any, X: Any, vocabulary: Any = None) -> ModelledCorpus:
    """Like `run_model`, for a corpus that must say something. It may have been run already."""
    corpus = X if isinstance(X, ModelledCorpus) else run_model(split_model(model, vocabulary), X)
    if not corpus.has_words.any():
        raise ValueError("No document holds a word that the model knows. Check the texts.")
    return corpus


def run_model(parts: ModelParts, X: Any, n_unknown: np.ndarray | None = None) -> ModelledCorpus:
    """Run `X` through the model, in chunks. `n_unknown` goes with texts already counted."""
    refuse_one_string(X)
    if sparse.issparse(X):
        X = X.tocsr()
    elif isinstance(X, Iterator) or not hasattr(X, "shape") or X.ndim == 1:
        X = list(X)
    n_documents = len(X) if isinstance(X, list) else X.shape[0]
    if not n_documents:
        raise ValueError("X holds no documents.")
    is_text = isinstance(X, list) and isinstance(X[0], str)
    parts.check_takes(X)
    blocks = []
    placements = []
    fits = np.full(n_documents, np.nan)
    earns_topic = np.empty(n_documents, bool)
    for rows in gen_batches(n_documents, _CHUNK):
        chunk = _safe_indexing(X, rows)
        output, unknown = parts.vectorize(chunk)
        counts = parts.counts(chunk if isinstance(parts.vectorizer, TfidfVectorizer) else output)
        blocks.append(counts)
        placements.append(parts.place(output))
        earns_topic[rows] = counts.sum(axis=1) > 0
        if judged := parts.judge(output, unknown if n_unknown is None else n_unknown[rows]):
            fits[rows], earns_topic[rows] = judged
    counts = sparse.vstack(blocks, format="csr")
    placement = Placement.stacked(placements)
    is_content = is_text and getattr(parts.vectorizer, "input", "content") == "content"
    texts = X if is_content else None
    return ModelledCorpus(parts, counts, placement, fits, earns_topic, parts.base_prior(), X, texts)
