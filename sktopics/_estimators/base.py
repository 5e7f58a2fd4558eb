"""The scikit-learn face that all topic models share."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from sktopics._base.checks import (
    AUTO,
    COUNT,
    FLAG,
    NONE,
    PATH,
    POSITIVE,
    RATE,
    SEED,
    SHARE,
    WEIGHT,
    WHOLE,
    WORD_LISTS,
    one_of,
)
from sktopics._base.encoders import check_vectors
from sktopics._base.torch_modes import plain_torch
from sktopics._estimators import rules
from sktopics._estimators.cache import StateCache
from sktopics._estimators.docstrings import fill_docstring
from sktopics._estimators.inputs import check_counts, check_training_counts, check_unknown
from sktopics._estimators.parameters import parameter, parameterised
from sktopics._estimators.unknown_words import vocabulary_cut
from sktopics._estimators.wrappers import split_model
from sktopics._fit import packing
from sktopics._fit.fit import fit
from sktopics._fit.inputs import FitInput
from sktopics._fit.networks.network import TopicNetwork
from sktopics._fit.spec import COURSE, LOSS, NOTHING, WEIGHTS, Parameter, Spec
from sktopics._fit.widening import add_words
from sktopics._topics.completion import completion_score
from sktopics._topics.components import fitted_components, topic_centroids
from sktopics._topics.judging import (
    are_fitted_documents,
    document_fits,
    judge_as_new,
    judge_documents,
)
from sktopics._topics.placement import Placement
from sktopics._topics.state import Arrays, FittedState, Values
from sktopics.embeddings import WordVectors
from sktopics.exceptions import RepeatedTopicsWarning

_WORDS_TO_COMPARE = 10  # two topics repeat each other if so many of their top words are the same


class _Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """The attributes that are not parameters.

    Type checkers would take them for parameters, if the class below declared them.
    """

    _network: ClassVar[type[TopicNetwork]]
    _declared: ClassVar[dict[str, Parameter]]
    _cache: StateCache
    components_: np.ndarray
    n_components_: int
    net_: Any
    topic_prior_: np.ndarray
    topic_names_: list[str | None]
    vocabulary_: np.ndarray | None

    @classmethod
    def _complete_docstring(cls) -> None:
        """Put the shared sections into the class's docstring. `parameterised` calls this."""
        defaults = {name: declaration.default for name, declaration in cls._declared.items()}
        cls.__doc__ = fill_docstring(cls.__doc__, defaults)


@parameterised
class BaseTopicModel(_Transformer):
    """Fitting, transforming and scoring. A subclass names its `_network` and adds parameters."""

    n_components: int | str = parameter(COUNT | AUTO, WEIGHTS, default=10, kw_only=False)
    max_iter: int | str = parameter(WHOLE | AUTO, COURSE, default="auto")
    batch_size: int | str = parameter(COUNT | AUTO, COURSE, default="auto")
    learning_rate: float = parameter(POSITIVE, COURSE, default=0.008)
    rate_schedule: str = parameter(one_of("tapered", "constant"), COURSE, default="tapered")
    dropout: float = parameter(RATE, LOSS, default=0.05)
    word_dropout: float | str = parameter(RATE | AUTO, LOSS, default="auto")
    transport_weight: float = parameter(WEIGHT, LOSS, default=1.0)
    target_weight: float = parameter(WEIGHT, LOSS, default=10.0)
    neighbours: bool = parameter(FLAG, COURSE, default=True)
    joined_share: float = parameter(SHARE, LOSS, default=0.5)
    weighting: str = parameter(one_of("log-tfidf", "tfidf", "counts"), WEIGHTS, default="log-tfidf")
    discount_echoes: bool = parameter(FLAG, WEIGHTS, default=True)
    link: str = parameter(one_of("softplus", "softmax"), WEIGHTS, default="softplus")
    init: str = parameter(one_of("clusters", "random"), COURSE, default="clusters")
    clusters_per_topic: int = parameter(COUNT, COURSE, default=3)
    max_copies: int | None = parameter(COUNT | NONE, COURSE, default=5)
    background: bool = parameter(FLAG, WEIGHTS, default=True)
    readout: str = parameter(
        one_of("headings", "documents", "decoder"), WEIGHTS, default="headings"
    )
    outlier_share: float = parameter(RATE, NOTHING, default=0.02)
    n_sampled_words: int | None = parameter(COUNT | NONE, LOSS, default=1024)
    lazy_updates: bool = parameter(FLAG, WEIGHTS, default=True)
    seed_words: Sequence[Sequence[str]] | None = parameter(WORD_LISTS | NONE, WEIGHTS, default=None)
    label_weight: float = parameter(WEIGHT, LOSS, default=0.0)
    device: str = parameter(rules.DEVICE, NOTHING, default="auto")
    distributed: bool = parameter(FLAG, COURSE, default=False)
    checkpoint: str | PathLike[str] | None = parameter(PATH | NONE, NOTHING, default=None)
    checkpoint_every: int = parameter(COUNT, NOTHING, default=200)
    callbacks: Sequence[Any] | None = parameter(rules.CALLBACKS | NONE, NOTHING, default=None)
    warm_start: bool = parameter(FLAG, NOTHING, default=False)
    verbose: int = parameter(FLAG | WEIGHT, NOTHING, default=0)
    random_state: Any = parameter(SEED | NONE, COURSE, default=None)

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        vocabulary: Any = None,
        n_unknown: Any = None,
        document_embeddings: Any = None,
    ) -> Self:
        """Learn the topics. If this fails or is interrupted, the estimator stays as it was.

        Parameters
        ----------
        X : {sparse matrix, array-like} of shape (n_documents, n_words)
            Word counts, or other non-negative weights.
        y : array-like of shape (n_documents,), default=None
            Ignored unless `label_weight` is above 0. Then it holds class labels, and -1 marks
            an unlabelled document.
        vocabulary : sequence of str or mapping of str to int, default=None
            The word of each column. The default is a data frame's column names.
        n_unknown : array-like of shape (n_documents,), default=None
            Each document's number of distinct words that have no column. It only sets the fit
            that a text needs for a topic. :class:`TopicVectorizer` passes it for you.
        document_embeddings : array-like of shape (n_documents, n_dimensions), default=None
            A sentence encoder's vectors, which help to find documents' neighbours. The model does
            not keep them, and never needs them again. A row of NaN means "not encoded".

        Returns
        -------
        self
        """
        self._learn(
            X,
            y,
            vocabulary=vocabulary,
            classes=None,
            n_unknown=n_unknown,
            document_embeddings=document_embeddings,
            one_pass=False,
        )
        return self

    def partial_fit(
        self,
        X: Any,
        y: Any = None,
        *,
        vocabulary: Any = None,
        classes: Any = None,
        n_unknown: Any = None,
        document_embeddings: Any = None,
    ) -> Self:
        """Make one pass over `X`. The chunks may be of any size, and in any order.

        A model that begins with this method keeps a bounded sample of its documents' counts. It
        places its topics afresh from them when the sample has grown by half, or holds new
        subjects. A topic that is found again keeps its number. The topics of a model that was
        fitted whole, or edited, stay in their places.

        Parameters
        ----------
        X : {sparse matrix, array-like} of shape (n_documents, n_words)
            A chunk of the corpus. All chunks have the same columns.
        y : array-like of shape (n_documents,), default=None
            As in :meth:`fit`.
        vocabulary : sequence of str or mapping of str to int, default=None
            As in :meth:`fit`. Later calls need not repeat it.
        classes : array-like, default=None
            All labels, for the first call, if its `y` lacks some.
        n_unknown : array-like of shape (n_documents,), default=None
            As in :meth:`fit`.
        document_embeddings : array-like of shape (n_documents, n_dimensions), default=None
            As in :meth:`fit`. They are compared only within the chunk, so small ones gain little.

        Returns
        -------
        self
        """
        self._learn(
            X,
            y,
            vocabulary=vocabulary,
            classes=classes,
            n_unknown=n_unknown,
            document_embeddings=document_embeddings,
            one_pass=True,
        )
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Give each document's topic proportions.

        Parameters
        ----------
        X : {sparse matrix, array-like} of shape (n_documents, n_words)
            Word counts. Words that training never met are ignored.

        Returns
        -------
        ndarray of shape (n_documents, n_components)
            float32 rows that sum to 1. A document with no known word gets equal proportions.
        """
        return self._place(X).proportions()

    def predict(self, X: Any) -> np.ndarray:
        """Give each document's largest topic, or -1 if it fits none.

        After an edit, a document keeps the topic that it had, under its new number, even where a
        merged topic's sum in :meth:`transform` is larger.

        Parameters
        ----------
        X : {sparse matrix, array-like} of shape (n_documents, n_words)
            Word counts.

        Returns
        -------
        ndarray of int of shape (n_documents,)
            -1 marks a document that has no known word, or whose :meth:`score_samples` is below
            the threshold that `outlier_share` sets.
        """
        _, earns_topic = self._judge(X)
        return np.where(earns_topic, self._place(X).topics(), -1)

    def fit_predict(self, X: Any, y: Any = None, **fit_params: Any) -> np.ndarray:
        """Call :meth:`fit`, and then :meth:`predict` on the same documents."""
        return self.fit(X, y, **fit_params).predict(X)

    def score_samples(self, X: Any) -> np.ndarray:
        """Measure how well each document fits its best topic. Higher is better.

        Parameters
        ----------
        X : {sparse matrix, array-like} of shape (n_documents, n_words)
            Word counts. Words that training never met count against a document.

        Returns
        -------
        ndarray of shape (n_documents,)
            From 0, for a document with no known word, up to 1.8. A topic's own training documents
            have about 1.
        """
        X = self._check_new(X)
        return document_fits(self._state, X)

    def inverse_transform(self, X: Any) -> np.ndarray:
        """Give the word distribution of each mixture of topics, ``X @ components_``.

        Parameters
        ----------
        X : array-like of shape (n_documents, n_components)
            Topic proportions.

        Returns
        -------
        ndarray of shape (n_documents, n_words)
        """
        check_is_fitted(self)
        X = check_array(X, accept_sparse="csr", dtype=[np.float64, np.float32])
        if X.shape[1] != len(self.components_):
            raise ValueError(
                f"X has {X.shape[1]} columns, but the model has {len(self.components_)} topics. "
                "Pass the output of transform."
            )
        return X @ self.components_

    def score(self, X: Any, y: Any = None) -> float:
        """Measure how well one half of each document predicts the other. Higher is better.

        A document's distinct known words are taken in column order. The first, third, fifth
        and so on give its topic proportions. The decoder then predicts the others, each of
        which counts with its full weight, whole or fractional. Any tf-idf weighting is undone
        by multiplying the prediction by each word's share of the training counts over its
        share of the training weights.

        Parameters
        ----------
        X : {sparse matrix, array-like} of shape (n_documents, n_words)
            Word counts, best from documents that the fit did not see.
        y : None
            Ignored.

        Returns
        -------
        float
            The log-likelihood gain over the training corpus's unigram model, in nats per
            predicted token. It is 0 if no document has two known words.
        """
        X = self._check_new(X)
        return completion_score(self._state, X)

    def top_words(self, n: int = 10, *, vocabulary: Any = None) -> list[list[str]]:
        """List the words with the largest entries in each row of `components_`.

        Parameters
        ----------
        n : int, default=10
            Words for each topic.
        vocabulary : sequence of str or mapping of str to int, default=None
            The word of each column, if `fit` was not told.

        Returns
        -------
        list of list of str
        """
        check_is_fitted(self)
        return split_model(self, vocabulary).top_words(n)

    def __sklearn_is_fitted__(self) -> bool:
        return "_cache" in vars(self)

    if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

        def __getattr__(self, name: str) -> Any:
            if name in self._lazy_attributes():
                return self._cache.attribute(name)
            return object.__getattribute__(self, name)  # raises the usual error

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._lazy_attributes()]

    def __sklearn_clone__(self) -> Self:
        # The clone shares the callbacks, which a fit never changes. A deep copy of one would write
        # to a copy of the user's logger.
        without_callbacks = copy(self)
        without_callbacks.callbacks = None
        clone = super(BaseTopicModel, without_callbacks).__sklearn_clone__()
        clone.callbacks = copy(self.callbacks)
        return clone

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    @property
    def _state(self) -> FittedState:
        """The fitted state, on the CPU."""
        return self._cache.read()

    @property
    def _n_features_out(self) -> int:
        return len(self.topic_names_)

    def _lazy_attributes(self) -> list[str]:
        """Return the names of the fitted attributes that the cache works out on demand."""
        return self._cache.names() if self.__sklearn_is_fitted__() else []

    def _learn(
        self,
        X: Any,
        y: Any,
        *,
        vocabulary: Any,
        classes: Any,
        n_unknown: Any,
        document_embeddings: Any,
        one_pass: bool,
    ) -> None:
        """Check the arguments of `fit` or `partial_fit`, train, and only then take the result."""
        spec = Spec.of(self)
        previous = None
        previous_net = None
        known_columns = None
        if self.__sklearn_is_fitted__() and (one_pass or spec.warm_start):
            previous = self._cache.latest
            previous_net = self._cache.net
            known_columns = previous.columns
        X, columns = check_training_counts(self, X, vocabulary, known_columns)
        given = FitInput(
            X=X,
            columns=columns,
            y=y,
            classes=classes,
            n_unknown=check_unknown(n_unknown, X.shape[0]),
            vectors=check_vectors(document_embeddings, X.shape[0]),
        )
        with plain_torch():
            state, net = fit(spec, given, previous, previous_net, one_pass=one_pass)
        cache = StateCache(state, net)
        if not one_pass:
            _warn_of_repeated_topics(cache)
        self._set_fitted(cache)

    def _set_fitted(self, cache: StateCache) -> None:
        """Replace all fitted attributes, in one assignment that Ctrl-C cannot split.

        Nothing else sets them.
        """
        stale = self._lazy_attributes()
        if self.__sklearn_is_fitted__():
            stale.extend(self._cache.latest.facts())
        kept = {name: value for name, value in vars(self).items() if name not in stale}
        self.__dict__ = {**kept, **cache.latest.attributes(), "_cache": cache}

    # The methods from here on serve the wrappers, the edits, the tables and the model files.

    def _check_new(self, X: Any) -> csr_array:
        """Return checked counts for the fitted model, with a column for each of its table rows."""
        check_is_fitted(self)
        return self._state.columns.narrowed(check_counts(self, X, reset=False))

    def _place(self, X: Any) -> Placement:
        """Return where the documents lie among the topics, before the edits and after them."""
        X = self._check_new(X)
        return self._state.place(X)

    def _judge(
        self, X: Any, n_unknown: np.ndarray | None = None, vectorizer: Any = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each document's fit, and whether it earns a topic.

        A caller that has the texts passes each one's number of distinct words that have no column,
        and the vectorizer that left those out.
        """
        X = self._check_new(X)
        limits = self._limits_of_fit(None if n_unknown is None else vectorizer)
        return judge_documents(self._state, X, n_unknown, *limits)

    def _judge_as_new(self, X: Any, fits: np.ndarray, vectorizer: Any) -> np.ndarray | None:
        """Return which of the fitted documents would earn a topic if they were new.

        For other documents, which are new already, return None. `vectorizer` is as in `_judge`.
        """
        X = self._check_new(X)
        if not are_fitted_documents(self._state, X):
            return None
        return judge_as_new(self._state, X, fits, *self._limits_of_fit(vectorizer))

    def _limits_of_fit(self, vectorizer: Any) -> tuple[float, int | None]:
        """Return `outlier_share`, and the documents that a word needed in any vectorizer."""
        outlier_share = self._declared["outlier_share"].rule.check_parameter(self, "outlier_share")
        if vectorizer is None:
            return outlier_share, None
        statistics = self._state.statistics
        cut = vocabulary_cut(vectorizer, statistics.n_documents[0], statistics.documents)
        return outlier_share, cut

    def _base_prior(self) -> np.ndarray:
        """Return the topics' shares of the training documents, before any merge or split."""
        return self._state.base_prior()

    def _centroids(self) -> np.ndarray:
        """Return words x topics: the summed log-tf-idf of each topic's documents."""
        return topic_centroids(self._state)

    def _fitted_components(self) -> np.ndarray:
        """Return `components_` for the topics of the fit, as if there had been no edit."""
        return fitted_components(self._state)

    def _document_counts(self) -> tuple[np.ndarray, float]:
        """Return how many training documents held each column's word, and how many there were."""
        statistics = self._state.statistics
        return self._state.columns.widened(statistics.documents), float(statistics.n_documents[0])

    def _narrowed(self, X: csr_array) -> csr_array:
        """Return counts with a column for each row of `_centroids`."""
        return self._state.columns.narrowed(X)

    def _mean_distinct_words(self) -> float:
        """Return how many distinct words a training document had, on average."""
        statistics = self._state.statistics
        return float(statistics.documents.sum() / statistics.n_documents[0])

    def _can_add_words(self) -> bool:
        """Return whether nothing that the model was given fixes its words."""
        state = self._cache.latest
        vectors = state.fixed.get("embeddings")
        has_row_for_each_word = not (vectors is None or isinstance(vectors, WordVectors))
        has_named_columns = state.columns.words is not None and state.columns.used is None
        return has_named_columns and not has_row_for_each_word

    def _may_place_topics_afresh(self) -> bool:
        """Return whether this is a stream of one process that may yet give new subjects topics."""
        return not self.distributed and self._cache.latest.reservoir is not None

    def _with_words(self, words: list[str]) -> Self:
        """Return a copy that has a further column for each of these words."""
        return self._with_state(add_words(self._cache.latest, words))

    def _with_state(self, state: FittedState) -> Self:
        """Return a shallow copy that has this fitted state, which is a changed form of its own."""
        changed = copy(self)
        changed._set_fitted(self._cache.with_state(state))
        return changed

    @plain_torch()
    def _pack(self, training_state: bool = True) -> tuple[Values, Arrays]:
        """Return the fitted state as the JSON values and the arrays of a model file."""
        return packing.pack(self._state, self._declared, training_state)

    @plain_torch()
    def _unpack(self, facts: Values, values: Values, arrays: Arrays) -> None:
        """Take the fitted state from a file: its saved attributes, and what `_pack` returned."""
        state = packing.unpack(Spec.of(self, check=False), facts, values, arrays)
        self._set_fitted(StateCache(state))
        self._cache.attribute("components_")  # a faulty file fails now, and not at some later use

    @classmethod
    def _published(cls, corpus: str | None) -> dict[str, Any]:
        """Return the parameters that turn off the departures from the papers that all share.

        A subclass adds its own paper's settings for this corpus.
        """
        return {
            "learning_rate": 0.001,
            "rate_schedule": "constant",
            "word_dropout": 0.0,
            "target_weight": 0.0,
            "neighbours": False,
            "joined_share": 0.0,
            "discount_echoes": False,
            "link": "softmax",
            "init": "random",
            "clusters_per_topic": 1,
            "max_copies": None,
            "background": False,
            "readout": "decoder",
            "n_sampled_words": None,
            "lazy_updates": False,
        }


def _warn_of_repeated_topics(cache: StateCache) -> None:
    """Warn if several topics have the same top words, in whatever order."""
    # With nearly all of a tiny vocabulary among the top words, any two topics would be the same.
    half_of_words = int(cache.latest.statistics.seen.sum()) // 2
    n_words = min(_WORDS_TO_COMPARE, max(1, half_of_words))
    topics_by_words = defaultdict(list)
    for topic, shares in enumerate(cache.topics):
        top_words = np.argpartition(shares, -n_words)[-n_words:]
        topics_by_words[frozenset(top_words.tolist())].append(topic)
    repeats = [topics for topics in topics_by_words.values() if len(topics) > 1]
    if repeats:
        warnings.warn(
            f"Some topics repeat, with the same top words: {', '.join(map(str, repeats))}. "
            "Lower n_components, add documents, or raise max_iter.",
            RepeatedTopicsWarning,
            stacklevel=4,  # the caller of `fit`
        )
