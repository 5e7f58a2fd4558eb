"""A fitted topic model taken apart, so that any wrapper and any model can be run in one way."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.decomposition import NMF, MiniBatchNMF
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer

from sktopics._base.checks import COUNT
from sktopics._base.texts import as_text_column, refuse_one_string
from sktopics._counts.matrix import is_matrix
from sktopics._estimators.counting import CountedTexts, pieces_of
from sktopics._estimators.headings import HeadingRules
from sktopics._estimators.pooling import PlacedDocuments
from sktopics._estimators.splitting import Pieces, Splitter
from sktopics._estimators.unknown_words import count_words, vocabulary_cut
from sktopics._topics.placement import Placement
from sktopics.text import TextVectorizer, WordCounts

# A topic's words are compared in pairs, so it shows so many even if it has only function words.
_LEAST_HEADING_WORDS = 2


@dataclass(frozen=True, eq=False)
class ModelParts:
    """What `wrappers.split_model` returns.

    Every `X` below is what the whole estimator takes: texts if it starts with a vectorizer, and
    otherwise a document-word matrix. A model of texts also takes its vectorizer's output. Only
    `cut` cuts texts: the other methods give one row for each row of `X`.
    """

    topic_step: Any
    """The estimator that has `components_` and `transform`."""
    steps: tuple[Any, ...]
    """The fitted transformers that run before it, in order."""
    vocabulary: NDArray[np.object_] | None
    """The word of each column of `components_`, if the model or the caller knows them."""
    splitter: Splitter | None = None
    """How texts are cut, if the topics were fitted on passages or sentences."""

    @property
    def n_topics(self) -> int:
        """The number of topics."""
        return int(self.topic_step.components_.shape[0])

    @property
    def words(self) -> NDArray[np.object_]:
        """The vocabulary, or an error that says how to supply it."""
        if self.vocabulary is None:
            raise ValueError(
                f"This {type(self.topic_step).__name__} does not know its words. Pass "
                "vocabulary=vectorizer.get_feature_names_out(), or pass the pipeline that "
                "holds the vectorizer."
            )
        return self.vocabulary

    @property
    def names(self) -> list[str | None]:
        """The name that the model keeps for each topic, or None."""
        return getattr(self.topic_step, "topic_names_", None) or [None] * self.n_topics

    @property
    def vectorizer(self) -> Any | None:
        """The step that reads texts, if there is one."""
        return next((step for step in self.steps if hasattr(step, "build_analyzer")), None)

    def topic_word(self) -> NDArray[np.float64]:
        """Return each topic's word probabilities: `components_` with rows that sum to 1."""
        return self._as_proportions(self.topic_step.components_, "components_")

    @cached_property
    def heading_rules(self) -> HeadingRules:
        """What keeps function words and the parts of phrases out of a list of a topic's terms."""
        return HeadingRules(self.words.tolist(), self.vectorizer)

    def top_words(self, n: int = 10) -> list[list[str]]:
        """Return the `n` terms that head each topic. Ties keep the order of the columns."""
        COUNT.check(n, "The number of top words")
        columns = self.top_columns(np.asarray(self.topic_step.components_), n)
        return [self.words[chosen].tolist() for chosen in columns]

    def top_columns(self, weights: np.ndarray, n: int) -> list[list[int]]:
        """Return the columns of up to `n` terms that head each row of topics x words."""
        rules = self.heading_rules
        totals = np.abs(weights).sum(axis=1, keepdims=True)
        all_hidden = rules.find_hidden(weights / np.where(totals > 0, totals, 1))
        headings = []
        for row, hidden in zip(weights, all_hidden, strict=True):
            ranked = np.argsort(-row, kind="stable")
            columns = rules.choose(map(int, ranked), row, hidden, n)
            if len(columns) < min(n, _LEAST_HEADING_WORDS):
                columns = ranked[: min(n, _LEAST_HEADING_WORDS)].tolist()
            headings.append(columns)
        return headings

    def check_takes(self, X: Any) -> None:
        """Refuse texts if the model has nothing to count their words."""
        is_table = len(getattr(X, "shape", ())) == 2
        if not (self.steps or is_table) and isinstance(next(iter(X), None), str):
            raise ValueError(
                f"{type(self.topic_step).__name__} takes word counts, not texts. Pass the pipeline "
                "that holds the vectorizer, or pass vectorizer.transform(texts)."
            )

    def cut(self, X: Any) -> tuple[Self, Any, Pieces | None]:
        """Return the parts that take the pieces of `X`, what those count of each, and the pieces.

        If the model does not split its texts, or `X` holds counts, that is itself, `X` and None.
        """
        if self.splitter is None or is_matrix(X):
            return self, X, None
        refuse_one_string(X)
        parts = self.for_pieces()
        for step in self.steps[: len(self.steps) - len(parts.steps)]:
            X = step.transform(X)
        texts = as_text_column(X, "A model that splits texts")
        pieces = pieces_of(texts, self.vectorizer, self.splitter)
        assert pieces is not None
        return parts, pieces.texts, pieces

    def for_pieces(self) -> Self:
        """Return the parts that take pieces: those from the vectorizer on, with no splitting."""
        first = 0 if self.vectorizer is None else self.steps.index(self.vectorizer)
        return replace(self, steps=self.steps[first:], splitter=None)

    def vectorize(self, X: Any) -> WordCounts:
        """Return the vectorizer's output for texts, and their numbers of unknown words.

        Anything else is returned as it is, with None.
        """
        steps = self._steps_for(X)
        if self.vectorizer not in steps:
            return WordCounts(X, None)
        for step in steps[: steps.index(self.vectorizer)]:
            X = step.transform(X)
        return count_words(self.vectorizer, X)

    def words_in(self, counted: CountedTexts) -> WordCounts | None:
        """Return what `vectorize` would for these rows, if this model's vectorizer counted them."""
        if counted.vectorizer is self.vectorizer and counted.splitter == self.splitter:
            return WordCounts(counted.counts, counted.n_unknown)
        return None

    def features(self, X: Any) -> Any:
        """Return the matrix that the topic step receives for `X`."""
        for step in self._steps_for(X):
            X = step.transform(X)
        return X

    def counts(self, X: Any) -> sparse.csr_array:
        """Return the document-word matrix of `X`, leaving out the pipeline's tf-idf weighting."""
        for step in self._steps_for(X):
            if isinstance(step, TfidfVectorizer):
                X = CountVectorizer.transform(step, X)
            elif not isinstance(step, TfidfTransformer):
                X = step.transform(X)
        return sparse.csr_array(X if sparse.issparse(X) else np.asarray(X))

    def proportions(self, X: Any) -> NDArray[np.float64]:
        """Return topic proportions: the topic step's output with rows that sum to 1.

        NMF may move any factor between a topic and its weights, so those are first multiplied by
        the topic's total. A row of zeros, which it gives for an empty document, becomes uniform.
        """
        features = self.features(X)
        if not isinstance(self.topic_step, NMF | MiniBatchNMF):
            return self._as_proportions(self.topic_step.transform(features), "output")
        components = self.topic_step.components_
        if is_matrix(features):  # NMF refuses floats of another precision than it was fitted in.
            features = features.astype(components.dtype, copy=False)
        weights = np.asarray(self.topic_step.transform(features)) * components.sum(axis=1)
        return self._as_proportions(weights, "output")

    def place(self, X: Any, words: WordCounts | None = None) -> PlacedDocuments:
        """Run documents through the model. `words` is their `vectorize`, if that is at hand."""
        output, n_unknown = self.vectorize(X) if words is None else words
        is_weighted = isinstance(self.vectorizer, TfidfVectorizer)  # Its output is not counts.
        counts = self.counts(X if is_weighted else output)
        if hasattr(self.topic_step, "_place"):
            features = self.features(output)
            placement = self.topic_step._place(features)
            fits, earns_topic = self.topic_step._judge(features, n_unknown, self.vectorizer)
        else:  # Other libraries' models have no edits and no measure of fit.
            placement = Placement.unedited(self.proportions(output).astype(np.float32))
            fits = np.full(counts.shape[0], np.nan)
            earns_topic = counts.sum(axis=1) > 0
        return PlacedDocuments(counts, placement, fits, earns_topic)

    def earn_topics_as_new(self, counts: sparse.csr_array, fits: np.ndarray) -> np.ndarray | None:
        """Return which of the fitted documents would earn a topic if the fit had not seen them.

        Return None for other documents, and for a model that has no measure of fit.
        """
        if not hasattr(self.topic_step, "_judge_as_new"):
            return None
        features = self.features(counts)
        return self.topic_step._judge_as_new(features, fits, self._vectorizer_with_limits)

    def count_fitted_documents(self, words: np.ndarray) -> tuple[np.ndarray, float] | None:
        """Return how many of the fit's documents held each word, and their number, if that is kept.

        A word with no column was too rare, and gets half of the most that it may have had.
        """
        if not hasattr(self.topic_step, "_document_counts") or self.vocabulary is None:
            return None
        by_column, n_documents = self.topic_step._document_counts()
        known = dict(zip(self.vocabulary, by_column, strict=True))
        vectorizer = self._vectorizer_with_limits
        too_rare = (
            (vocabulary_cut(vectorizer, n_documents, by_column) - 1) // 2 if vectorizer else 0
        )
        return np.array([known.get(word, too_rare) for word in words]), n_documents

    def base_prior(self) -> NDArray[np.float64] | None:
        """Return the base topics' shares of the training documents, if the model kept them."""
        if hasattr(self.topic_step, "_base_prior"):
            return self.topic_step._base_prior()
        return None

    @property
    def _vectorizer_with_limits(self) -> Any | None:
        """The vectorizer, if it tells how many documents a word needed to get a column."""
        has_limits = isinstance(self.vectorizer, TextVectorizer | CountVectorizer)
        return self.vectorizer if has_limits else None

    def _steps_for(self, X: Any) -> tuple[Any, ...]:
        """Return the steps that `X` has yet to pass: for counts, those after the vectorizer."""
        refuse_one_string(X)
        if self.vectorizer is not None and is_matrix(X):
            return self.steps[self.steps.index(self.vectorizer) + 1 :]
        return self.steps

    def _as_proportions(self, values: Any, what: str) -> NDArray[np.float64]:
        rows = np.array(values, dtype=np.float64)
        if (rows < 0).any():
            raise ValueError(
                f"The {what} of {type(self.topic_step).__name__} has negative values, so it "
                "cannot be read as proportions. Use a topic model such as NMF or "
                "LatentDirichletAllocation."
            )
        rows[~rows.any(axis=1)] = 1.0
        rows /= rows.sum(axis=1, keepdims=True)
        return rows


def topic_words(parts: ModelParts, n_words: int) -> list[str]:
    """Return each topic's top words as one text."""
    return [", ".join(words) for words in parts.top_words(n_words)]
