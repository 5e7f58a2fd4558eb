"""The scikit-learn face that both topic models share."""

import warnings
from collections import defaultdict
from dataclasses import fields
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_array, check_is_fitted

from sktopics._corpus.start import Start
from sktopics._corpus.statistics import Total, WordStatistics
from sktopics._estimators.fitting import Fitting
from sktopics._estimators.inputs import check_counts
from sktopics._estimators.model import Model
from sktopics._estimators.parameters import SHARED, Rule, check_parameters, plain
from sktopics._nn.network import LossSettings, TopicNetwork
from sktopics._pipeline import split_model
from sktopics._training.net import TopicNet

_FIXED = (
    "n_components",
    "weighting",
    "link",
    "background",
    "readout",
    "lazy_updates",
    "seed_words",
)


class BaseTopicModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Fitting, transforming and scoring. A subclass supplies the network and its parameters."""

    _network_class: ClassVar[type[TopicNetwork]]
    _settings_class: ClassVar[type[LossSettings]]
    _rules: ClassVar[dict[str, Rule]]
    _structure: ClassVar[tuple[str, ...]]  # the subclass's parameters that shape the network
    _width_parameters: ClassVar[str]

    _model: Model
    vocabulary_: np.ndarray | None

    def fit(self, X: Any, y: Any = None, *, vocabulary: Any = None) -> Self:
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

        Returns
        -------
        self
        """
        fresh = not (self.warm_start and self.__sklearn_is_fitted__())
        self._learn(X, y, vocabulary, None, fresh=fresh, one_pass=False)
        self._warn_of_repeats()
        return self

    def partial_fit(
        self, X: Any, y: Any = None, *, vocabulary: Any = None, classes: Any = None
    ) -> Self:
        """Make one pass over `X`. Topics keep their numbers from call to call.

        The first call places the topics, so give it a broad sample if you can.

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

        Returns
        -------
        self
        """
        fresh = not self.__sklearn_is_fitted__()
        self._learn(X, y, vocabulary, classes, fresh=fresh, one_pass=True)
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
        X = self._check_new(X)
        return self._model.proportions(X)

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
        return self._model.score(X)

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
        return hasattr(self, "components_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _check_new(self, X: Any) -> csr_array:
        check_is_fitted(self)
        return check_counts(self, X, reset=False)

    def _learn(
        self, X: Any, y: Any, vocabulary: Any, classes: Any, *, fresh: bool, one_pass: bool
    ) -> None:
        check_parameters(self, {**SHARED, **self._rules})
        attributes, backup = dict(vars(self)), None
        if fresh:
            for name in [n for n in attributes if n.endswith("_") and not n.startswith("_")]:
                delattr(self, name)
        else:
            self._check_unchanged()
            values, arrays = self._model.get_state()
            # Training changes the network in place. The corpus totals are only ever replaced.
            shared = ("statistics.", "sums.")
            backup = values, {k: a if k.startswith(shared) else a.copy() for k, a in arrays.items()}
        try:
            Fitting(self, X, vocabulary, fresh=fresh, one_pass=one_pass).run(y, classes)
            self._publish()
        except BaseException:
            self.__dict__ = attributes
            if backup is not None:
                self._model.set_state(*backup)
            raise

    def _publish(self) -> None:
        """Set the public attributes that follow from the model."""
        self.components_ = self._model.components()
        self.net_ = self._model.net
        self.loss_curve_ = list(self.net_.losses)
        self.n_iter_ = len(self.loss_curve_)

    def _warn_of_repeats(self) -> None:
        n = min(10, max(1, int(self._model.statistics.seen.sum()) // 2))
        groups = defaultdict(list)
        for topic, row in enumerate(self.components_):
            groups[frozenset(np.argpartition(row, -n)[-n:].tolist())].append(topic)
        if repeats := [group for group in groups.values() if len(group) > 1]:
            warnings.warn(
                f"Some topics repeat, with the same top words: {', '.join(map(str, repeats))}. "
                "Lower n_components, add documents, or raise max_iter.",
                ConvergenceWarning,
                stacklevel=3,
            )

    def _fixed_parameters(self) -> dict[str, Any]:
        return {name: plain(getattr(self, name)) for name in _FIXED + self._structure}

    def _check_unchanged(self) -> None:
        for name, value in self._fixed_parameters().items():
            if value != self._model.fixed[name]:
                raise ValueError(
                    f"{name} was {self._model.fixed[name]!r} when training began, and cannot "
                    f"become {value!r} midway. Set it back, or fit with warm_start=False."
                )

    def _loss_settings(self) -> Any:
        names = [item.name for item in fields(self._settings_class)]
        return self._settings_class(**{name: plain(getattr(self, name)) for name in names})

    def _identity(self) -> dict[str, Any]:
        """The parameters, as plain values and arrays that can be hashed."""
        parameters = self.get_params(deep=False)
        if not isinstance(self.random_state, Integral):
            parameters["random_state"] = None
        return parameters

    def _architecture(self) -> dict[str, Any]:
        """The arguments that this model's network takes beyond the shared ones."""
        raise NotImplementedError

    def _with_automatic(self, automatic: dict[str, Any]) -> dict[str, Any]:
        """The parameters that shape the network, with these values in place of "auto"."""
        given = {name: getattr(self, name) for name in self._structure}
        return {name: automatic[name] if v == "auto" else v for name, v in given.items()}

    def _set_up(self, network: Any, start: Start) -> None:
        """Give a new network what it needs from the corpus or from the parameters."""

    def _place_new_words(self, model: Model, X: csr_array, total: Total) -> None:
        """Prepare the network for the words of `X` that it meets for the first time."""

    def _get_state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The model as JSON values and arrays. Parameters and names are the caller's to keep."""
        return self._model.get_state()

    def _set_state(self, values: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
        architecture, fixed = values["architecture"], values["fixed"]
        held = sum(a.size for name, a in arrays.items() if name.startswith("network."))
        if not 0 < self._network_class.count_weights(architecture) <= held:
            raise ValueError("The network's sizes do not match its arrays.")
        network = self._network_class(**architecture, generator=torch.Generator())
        network.settings = self._loss_settings()
        net = TopicNet.around(network, 1.0, int(values["seed"]), fixed["lazy_updates"])
        self._model = Model(fixed, architecture, net, WordStatistics.empty(0))
        self._model.set_state(values, arrays)
        self._publish()
