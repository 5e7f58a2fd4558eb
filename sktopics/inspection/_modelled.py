"""A corpus as a fitted model sees it: what every table, plot and report starts from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils import _safe_indexing, gen_batches

from sktopics._pipeline import ModelParts, split_model

_CHUNK = 20_000


@dataclass(frozen=True, eq=False)
class ModelledCorpus:
    """Word counts and topic proportions, one row a document."""

    parts: ModelParts
    counts: sparse.csr_array
    proportions: NDArray[np.float32]
    texts: Sequence[str] | None

    @cached_property
    def lengths(self) -> NDArray[np.float64]:
        """Each document's number of known words."""
        return np.asarray(self.counts.sum(axis=1), dtype=np.float64).ravel()

    @cached_property
    def has_words(self) -> NDArray[np.bool_]:
        """Which documents say anything. The others' proportions are only the model's prior."""
        return self.lengths > 0

    @cached_property
    def shares(self) -> NDArray[np.float64]:
        """Each topic's mean proportion over the documents that have words."""
        return self.proportions.mean(axis=0, dtype=np.float64, where=self.has_words[:, None])


def read_corpus(model: Any, X: Any, vocabulary: Any = None) -> ModelledCorpus:
    """Run `X` through the fitted `model`, in chunks."""
    parts = split_model(model, vocabulary)
    if isinstance(X, str):
        raise ValueError("Expected a collection of documents, got one string. Pass [text].")
    if sparse.issparse(X):
        X = X.tocsr()
    elif isinstance(X, Iterator) or not hasattr(X, "shape") or X.ndim == 1:
        X = list(X)
    n_documents = len(X) if isinstance(X, list) else X.shape[0]
    if not n_documents:
        raise ValueError("X holds no documents.")
    is_text = isinstance(X, list) and isinstance(X[0], str)
    if is_text and not parts.steps:
        raise ValueError(
            f"{type(parts.topic_step).__name__} takes word counts, not texts. Pass the pipeline "
            "that holds the vectorizer, or pass vectorizer.transform(texts)."
        )
    counts, proportions = [], np.empty((n_documents, parts.n_topics), dtype=np.float32)
    for rows in gen_batches(n_documents, _CHUNK):
        chunk = _safe_indexing(X, rows)
        if is_text:
            chunk = tokenize_once(parts, chunk)
        counts.append(parts.counts(chunk))
        proportions[rows] = parts.proportions(chunk)
    is_content = is_text and getattr(parts.vectorizer, "input", "content") == "content"
    corpus = ModelledCorpus(
        parts, sparse.vstack(counts, format="csr"), proportions, X if is_content else None
    )
    if not corpus.has_words.any():
        raise ValueError("No document holds a word that the model knows. Check the texts.")
    return corpus


def tokenize_once(parts: ModelParts, texts: list[str]) -> Any:
    """Return the texts' counts if both `counts` and `proportions` can start from them."""
    first = parts.steps[0]
    return first.transform(texts) if type(first) is CountVectorizer else texts
