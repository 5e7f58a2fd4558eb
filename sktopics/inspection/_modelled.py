"""A corpus as a fitted model sees it: what every table, plot and report starts from."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils import _safe_indexing, gen_batches

from sktopics._pipeline import ModelParts, split_model
from sktopics._utils.matrix import SHARE_POWER, sharpened
from sktopics._utils.texts import refuse_one_string
from sktopics.inspection._shares import adjusted_shares, mean_shares

_CHUNK = 20_000


@dataclass(frozen=True, eq=False)
class ModelledCorpus:
    """Word counts and topic proportions, one row a document."""

    parts: ModelParts
    counts: sparse.csr_array
    proportions: NDArray[np.float32]
    fits: NDArray[np.float64]  # NaN if the model has no such measure
    has_topic: NDArray[np.bool_]
    trained_prior: NDArray[np.float64] | None
    source: Any  # the documents, as the model takes them
    texts: Sequence[str] | None
    refits: tuple["ModelledCorpus", ...] = ()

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
        """The documents that shares are of: those with a topic, unless there is none."""
        if self.has_topic.any():
            return self.has_topic
        warnings.warn(
            "No document fits any topic, so the shares only tell which topics are nearest. Check "
            "that the model was fitted on documents like these.",
            stacklevel=1,
        )
        return self.has_words

    @cached_property
    def prior(self) -> NDArray[np.float64]:
        """The shares that the proportions presume. A model that kept none has this corpus's."""
        if self.trained_prior is not None:
            return self.trained_prior
        chances = sharpened(self.proportions[self.counted], SHARE_POWER)
        return np.maximum(chances.mean(axis=0, dtype=np.float64), 1e-12)

    def estimate(self, rows: np.ndarray, method: str, confidence: float = 0.95) -> np.ndarray:
        """Return the topics' shares of these rows, above the two ends of their intervals."""
        if method == "mean":
            return mean_shares(self.proportions[rows], confidence)
        return adjusted_shares(self.proportions[rows], self.prior, confidence)

    def shares(self, method: str = "adjusted") -> NDArray[np.float64]:
        """Return each topic's share of the corpus."""
        return self.estimate(np.flatnonzero(self.counted), method)[0]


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
    blocks, proportions = [], np.empty((n_documents, parts.n_topics), dtype=np.float32)
    fits, has_topic = np.full(n_documents, np.nan), np.empty(n_documents, bool)
    for rows in gen_batches(n_documents, _CHUNK):
        chunk = _safe_indexing(X, rows)
        output, unknown = parts.vectorize(chunk)
        counts = parts.counts(chunk if isinstance(parts.vectorizer, TfidfVectorizer) else output)
        blocks.append(counts)
        proportions[rows], has_topic[rows] = parts.proportions(output), counts.sum(axis=1) > 0
        if judged := parts.judge(output, unknown if n_unknown is None else n_unknown[rows]):
            fits[rows], has_topic[rows] = judged
    counts = sparse.vstack(blocks, format="csr")
    prior = getattr(parts.topic_step, "topic_prior_", None)
    is_content = is_text and getattr(parts.vectorizer, "input", "content") == "content"
    texts = X if is_content else None
    return ModelledCorpus(parts, counts, proportions, fits, has_topic, prior, X, texts)
