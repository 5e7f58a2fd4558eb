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
from sklearn.utils import _safe_indexing, gen_batches

from sktopics._analysis.clusters import number_clusters, number_origins
from sktopics._analysis.intervals import weighted_mean
from sktopics._analysis.shares import COUNTS, Group, chance_powers, main_topic_chances
from sktopics._analysis.variables import name_of, read_weights, report_missing
from sktopics._base.texts import refuse_one_string
from sktopics._estimators.counting import CountedTexts
from sktopics._estimators.mentions import find_mentions
from sktopics._estimators.parts import ModelParts
from sktopics._estimators.pooling import PlacedDocuments
from sktopics._estimators.splitting import Pieces
from sktopics._estimators.wrappers import split_model
from sktopics._topics.placement import DROPPED, Placement
from sktopics.text import WordCounts

_CHUNK = 20_000  # documents that are run through the model at a time
_LEAST_PRIOR = 1e-12  # Shares are divided by the prior.


@dataclass(frozen=True, eq=False)
class ModelledCorpus:
    """Word counts and topic proportions. A row is a document, or a passage or sentence of one."""

    parts: ModelParts
    counts: sparse.csr_array
    placement: Placement  # the proportions, before any edits and after them
    fits: NDArray[np.float64]  # as from `score_samples`, or NaN if the model has none
    earns_topic: NDArray[np.bool_]  # whether it fits well enough for a topic, even a dropped one
    trained_prior: NDArray[np.float64] | None  # the base topics' shares of the training documents
    source: Any  # the rows, in a form that `parts` takes
    texts: Sequence[str] | None  # the rows' texts, if the model was given texts
    refits: tuple["ModelledCorpus", ...] = ()
    origins: NDArray[np.intp] | None = None  # the text or writer of each row, numbered from 0
    pieces: Pieces | None = None  # if the rows are passages or sentences
    cluster_name: str | None = None  # what messages call the origins, if the user gave them
    text_weights: pd.Series | None = None  # as from `read_weights`, if the user gave any

    @property
    def sources(self) -> NDArray[np.intp] | None:
        """If the rows are pieces, the text of each."""
        return None if self.pieces is None else self.pieces.sources

    @property
    def text_of_rows(self) -> NDArray[np.intp]:
        """The position of each row's text among the user's, whether the rows are pieces or not."""
        return np.arange(self.n_texts) if self.pieces is None else self.pieces.sources

    @property
    def is_by_sentence(self) -> bool:
        """Whether the rows are sentences."""
        return self.pieces is not None and self.pieces.are_sentences

    @property
    def n_texts(self) -> int:
        """The number of texts that the user gave. If the rows are pieces, there are more rows."""
        return len(self.lengths) if self.pieces is None else len(self.pieces.clean_texts)

    @property
    def given_texts(self) -> Sequence[str] | None:
        """The user's whole texts, if the model was given texts."""
        return self.texts if self.pieces is None else self.pieces.given_texts

    def for_each_row(self, values: pd.Series) -> pd.Series:
        """Given a value for each of the user's texts, return one for each row."""
        if self.sources is None:
            return values
        return values.iloc[self.sources].reset_index(drop=True)

    def row_ids(self, ids: list[Any]) -> list[Any]:
        """Given an id for each of the user's texts, return one for each row."""
        if self.pieces is None:
            return ids
        sources = self.pieces.sources
        numbers = np.arange(len(sources)) - np.searchsorted(sources, sources) + 1
        pairs = zip(sources, numbers, strict=True)
        return [f"{ids[source]}, {self.pieces.noun} {number}" for source, number in pairs]

    def by_text(self) -> "ModelledCorpus":
        """Return the corpus with one row for each of the user's texts, as `transform` gives."""
        return self if self.pieces is None else self._pooled

    @cached_property
    def _pooled(self) -> "ModelledCorpus":
        assert self.pieces is not None
        assert self.origins is not None
        rows = PlacedDocuments(self.counts, self.placement, self.fits, self.earns_topic)
        pooled = rows.pool(self.pieces)
        first_rows = np.searchsorted(self.pieces.sources, np.arange(self.n_texts))
        return ModelledCorpus(
            parts=self.parts,
            counts=pooled.counts,
            placement=pooled.placement,
            fits=pooled.fits,
            earns_topic=pooled.earns_topic,
            trained_prior=self.trained_prior,
            source=pooled.counts,
            texts=None,
            origins=self.origins[first_rows],
            cluster_name=self.cluster_name,
            text_weights=self.text_weights,
        )

    @cached_property
    def mentions(self) -> NDArray[np.bool_]:
        """Texts x topics, as from `TopicVectorizer.mentions`."""
        return find_mentions(self.parts, self.counts, self.topics, self.texts, self.pieces)

    @cached_property
    def proportions(self) -> NDArray[np.float32]:
        """Rows x topics, as from `transform`."""
        return self.placement.proportions()

    @cached_property
    def topics(self) -> NDArray[np.intp]:
        """Each row's topic, or -1, as from `predict`. After an edit it may not be the largest."""
        return np.where(self.earns_topic, self.placement.topics(), -1)

    @cached_property
    def has_topic(self) -> NDArray[np.bool_]:
        """Which rows fit a topic."""
        return self.topics >= 0

    @cached_property
    def nearest_topics(self) -> NDArray[np.intp]:
        """Each row's topic, or the nearest one for a row that has none."""
        topics = self.placement.topics()
        return np.where(topics == DROPPED, self.proportions.argmax(axis=1), topics)

    @cached_property
    def lengths(self) -> NDArray[np.float64]:
        """Each row's number of known words."""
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
        """Which rows have a known word. The others' proportions are only the model's prior."""
        return self.lengths > 0

    @cached_property
    def says_something(self) -> NDArray[np.bool_]:
        """Which rows are not blank. For sentences, small talk counts as blank."""
        if self.texts is None:
            return np.ones(len(self.lengths), dtype=bool)
        return np.array([bool(text) and not str(text).isspace() for text in self.texts])

    @cached_property
    def counted(self) -> NDArray[np.bool_]:
        """The rows that shares are of. It is `has_topic`, with a warning if there is none."""
        if not self.has_topic.any():
            warnings.warn(
                "No document fits any topic, so no topic has a share. Check that the model was "
                "fitted on documents like these.",
                stacklevel=1,
            )
        return self.has_topic

    @cached_property
    def illustrating(self) -> NDArray[np.bool_]:
        """The rows that may serve as examples: those with a topic, or else all that have words."""
        return self.counted if self.counted.any() else self.has_words

    @cached_property
    def prior(self) -> NDArray[np.float64]:
        """The base topics' shares of the model's training documents, or else of this corpus."""
        if self.trained_prior is not None:
            return self.trained_prior
        sums = np.zeros(self.placement.base.shape[1])
        weights = self.weights * self.counted
        for rows in gen_batches(len(weights), _CHUNK):
            sums += weights[rows] @ main_topic_chances(self.placement.base[rows], self.powers[rows])
        return np.maximum(sums / max(weights.sum(), 1), _LEAST_PRIOR)

    @cached_property
    def powers(self) -> NDArray[np.float64]:
        """For each row, the power that turns its proportions into chances of each main topic."""
        return chance_powers((self.counts != 0).sum(axis=1))

    @cached_property
    def clusters(self) -> NDArray[np.intp]:
        """A number for each row, which it shares with the rows that it is not independent of."""
        return number_clusters(self.tidy_counts, self.origins)

    @cached_property
    def weights(self) -> NDArray[np.float64]:
        """How many documents each row stands for. It is 0 where the text's weight is missing."""
        if self.text_weights is None:
            return np.ones(len(self.lengths))
        return self.for_each_row(self.text_weights).fillna(0).to_numpy()

    def sampled_with(self, cluster: Any, weights: Any) -> Self:
        """Return the corpus with each text's cluster, such as its writer, and weight, if given."""
        corpus = self
        if cluster is not None:
            origins = number_origins(cluster, self.n_texts)
            origins = origins if self.sources is None else origins[self.sources]
            corpus = replace(corpus, origins=origins, cluster_name=name_of(cluster, "cluster"))
        if weights is not None:
            corpus = replace(corpus, text_weights=read_weights(weights, self.n_texts))
        return corpus

    def report_missing(self, columns: dict[str, pd.Series]) -> None:
        """Warn of the texts that lack their weight, or a value in any of these named columns."""
        if self.text_weights is not None:
            columns = {**columns, str(self.text_weights.name): self.text_weights}
        report_missing(columns)

    def group(self, rows: np.ndarray) -> Group:
        """Return what the shares of these rows follow from. They must be among those counted."""
        placement = self.placement.select_rows(rows)
        return Group(placement, self.powers[rows], self.prior, self.weights[rows])

    def choose_method(self, method: str) -> str:
        """Return the kind of share that a caller asks for, with one in place of "auto"."""
        if method != "auto":
            return method
        return "mentions" if self.is_by_sentence else "adjusted"

    def choose_count(self, method: str) -> str:
        """Return the kind of share for a comparison of two corpora, which must be a plain count.

        A model is less sure of new texts than of those that it was fitted on. The other kinds rest
        on how sure it is, so they would show changes where there are none.
        """
        if method == "auto":
            return "mentions" if self.is_by_sentence else "main"
        if method not in COUNTS:
            raise ValueError(
                f"Shares with method={method!r} differ between fitted and new texts even if "
                'nothing has changed. Compare them with method="main" or "mentions".'
            )
        return method

    def units(self, method: str) -> "ModelledCorpus":
        """Return the corpus whose rows this kind of share counts. Those are never sentences."""
        return self.by_text() if self.is_by_sentence or method == "mentions" else self

    def describe_share(self, method: str) -> str:
        """Return what this kind of share is a share of, in words for a table's column."""
        if method == "mentions":
            return "texts that mention the topic"
        rows = "documents" if self.units(method).pieces is None else "passages"
        if method == "mean":
            return f"{rows}' proportions, on average"
        if method == "main":
            return f"{rows} whose main topic it is"
        return f"{rows} mainly about the topic"

    def describe_interval(self) -> str:
        """Return what the intervals of shares cover, in words for a table's column."""
        return "sampling and refits" if self.refits else "sampling"

    def is_in_shares(self, method: str) -> NDArray[np.bool_]:
        """Return which rows of `units` this kind of share counts.

        A text that mentions nothing is still one of the texts. Other shares leave it out.
        """
        units = self.units(method)
        has_weight = units.weights > 0
        return has_weight if method == "mentions" else has_weight & units.counted

    def shares(self, method: str, rows: np.ndarray | None = None) -> NDArray[np.float64]:
        """Return each topic's share of these rows of `units`, by default of all that count."""
        if rows is None:
            rows = np.flatnonzero(self.is_in_shares(method))
        if len(rows) == 0:
            return np.zeros(self.parts.n_topics)
        units = self.units(method)
        if method in COUNTS:
            return weighted_mean(self.counts_for(method, rows), units.weights[rows])
        return units.group(rows).shares(method)

    def counts_for(self, method: str, rows: np.ndarray) -> NDArray[np.bool_]:
        """Return which topics these rows of `units` count for: those mentioned, or the main one."""
        if method == "mentions":
            return self.mentions[rows]
        return np.equal.outer(self.units(method).topics[rows], np.arange(self.parts.n_topics))


def read_corpus(model: Any, X: Any, vocabulary: Any = None) -> ModelledCorpus:
    """Run `X` through the model, unless that is done, and refuse it if it has no known word."""
    corpus = X if isinstance(X, ModelledCorpus) else run_model(split_model(model, vocabulary), X)
    if not corpus.has_words.any():
        raise ValueError("No document holds a word that the model knows. Check the texts.")
    return corpus


def run_model(parts: ModelParts, X: Any) -> ModelledCorpus:
    """Run the documents, or their pieces if the model splits texts, through the model."""
    if isinstance(X, CountedTexts):
        words = parts.words_in(X)
        if words is not None:
            return _run_rows(parts.for_pieces(), X.rows, X.passages, words)
        X = X.texts
    X = _as_rows(X)
    parts.check_takes(X)
    parts, rows, pieces = parts.cut(X)
    return _run_rows(parts, rows, pieces, None)


def _as_rows(X: Any) -> Any:
    """Return the documents as a list, or as a table whose rows can be sliced."""
    refuse_one_string(X)
    if sparse.issparse(X):
        X = X.tocsr()
    elif isinstance(X, Iterator) or not hasattr(X, "shape") or X.ndim == 1:
        X = list(X)
    if not _n_rows(X):
        raise ValueError("X holds no documents.")
    return X


def _run_rows(
    parts: ModelParts, rows: Any, pieces: Pieces | None, words: WordCounts | None
) -> ModelledCorpus:
    """Run the rows in chunks. `words` is the vectorizer's output for them, if that is at hand."""
    blocks = []
    for chunk in gen_batches(_n_rows(rows), _CHUNK):
        known = None if words is None else _words_of_chunk(words, chunk)
        blocks.append(parts.place(_safe_indexing(rows, chunk), known))
    placed = PlacedDocuments.stack(blocks)
    are_strings = isinstance(rows, list) and isinstance(rows[0], str)
    are_file_names = getattr(parts.vectorizer, "input", "content") != "content"
    return ModelledCorpus(
        parts=parts,
        counts=placed.counts,
        placement=placed.placement,
        fits=placed.fits,
        earns_topic=placed.earns_topic,
        trained_prior=parts.base_prior(),
        source=rows if words is None else words.counts,
        texts=rows if are_strings and not are_file_names else None,
        origins=None if pieces is None else pieces.sources,
        pieces=pieces,
    )


def _words_of_chunk(words: WordCounts, chunk: slice) -> WordCounts:
    n_unknown = None if words.n_unknown is None else words.n_unknown[chunk]
    return WordCounts(words.counts[chunk], n_unknown)


def _n_rows(X: Any) -> int:
    return len(X) if isinstance(X, list) else X.shape[0]
