"""The scikit-learn face of the classifier."""

import warnings
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import accuracy_score
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from sktopics._base.checks import NONE, SEED
from sktopics._base.texts import as_collection
from sktopics._counts.matrix import column_sums, sample_rows
from sktopics._estimators.classifier import experts
from sktopics._estimators.classifier.explanations import Evidence
from sktopics._estimators.classifier.labels import split_labels, training_classes
from sktopics._estimators.inputs import check_counts, is_text
from sktopics._estimators.registry import model_class
from sktopics._estimators.unknown_words import vectorize
from sktopics._estimators.vectorizer import check_texts, words_of
from sktopics._estimators.wrappers import split_model
from sktopics._fit.fit import draw_seed
from sktopics.exceptions import RepeatedTopicsWarning, SpareTopicsWarning
from sktopics.text import TextAnalyzer

_LEAST_TOPICS, _MOST_TOPICS, _DOCUMENTS_PER_TOPIC = 20, 200, 10
_FEW_TEXTS = 200  # below this, even a word of one text is kept
_UNLABELLED_LIMITS = 100_000, 4_000_000  # rows and entries. The topics learn from all


def topics_for(n_classes: int, n_documents: int) -> int:
    wanted = min(max(2 * n_classes, _LEAST_TOPICS), _MOST_TOPICS)
    return max(min(wanted, n_documents // _DOCUMENTS_PER_TOPIC), 2)


class TopicClassifier(ClassifierMixin, BaseEstimator):
    """Classify texts or counts by their topics and their words, from few labels or many.

    It finds topics in all the documents, labelled or not. Held-out labels then decide how far
    to trust the topics against the words, and calibrate the probabilities.

    Parameters
    ----------
    model : estimator, default=None
        A topic model that takes counts. It is cloned, and fitted without the labels. None is an
        :class:`S2WTMTransformer` with two topics for each class, from 20 to 200, and fewer for a
        small corpus. Setting a parameter such as ``model__dropout`` makes it one with 20. To keep
        a fitted model, wrap it and its vectorizer in :class:`~sklearn.frozen.FrozenEstimator`.
    vectorizer : estimator, default=None
        Turns texts into counts. It is cloned. None is a ``CountVectorizer`` with an English
        :class:`~sktopics.text.TextAnalyzer`, which in 200 texts or more drops the words of only
        one. It is not used if `fit` is given counts.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the folds, and the model unless that has a seed of its own.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels that `fit` saw.
    model_, vectorizer_ : estimator
        The fitted topic model, and the vectorizer or None.
    cv_accuracy_ : float
        The accuracy on labels that were held out, a fifth at a time. A class's only example is
        never held out, so this is NaN if no class has two.
    cv_confusion_ : ndarray of shape (n_classes, n_classes)
        How many held-out documents of each class (row) got each class (column).
    coef_ : ndarray of shape (n_classes, n_words)
        What multiplies a document's unit row of ``log1p(counts) * word_weights_``.
    topic_coef_ : ndarray of shape (n_classes, n_topics)
        What multiplies its ``sqrt(proportions) - topic_means_``.
    intercept_ : ndarray of shape (n_classes,)
        The probabilities are the softmax of this plus those two products, if the document has a
        known word.
    word_weights_, topic_means_ : ndarray of shape (n_words,), ndarray of shape (n_topics,)
        As above.
    word_evidence_, topic_evidence_ : ndarray
        What each word and topic adds to each class's score, on average over that class.
    n_features_in_, feature_names_in_ : int, ndarray
        As in scikit-learn, if `fit` was given counts.

    Examples
    --------
    >>> from sktopics import TopicClassifier
    >>> texts = ["cats chase mice", "mice eat cheese", "ships sail seas", "storms sink ships"]
    >>> classifier = TopicClassifier(random_state=0).fit(texts, ["pets", None, "boats", None])
    >>> classifier.predict(["a storm", "some cheese"]).tolist()
    ['boats', 'pets']
    """

    def __init__(self, model: Any = None, vectorizer: Any = None, random_state: Any = None) -> None:
        self.model = model
        self.vectorizer = vectorizer
        self.random_state = random_state

    def set_params(self, **params: Any) -> Self:
        """Set parameters, those of the default model and vectorizer included."""
        for name, default in (("model", _default_model), ("vectorizer", _default_vectorizer)):
            is_nested = any(key.startswith(f"{name}__") for key in params)
            if is_nested and params.get(name, getattr(self, name)) is None:
                params[name] = default()
        return super().set_params(**params)

    def fit(
        self, X: Any, y: Any, *, vocabulary: Any = None, document_embeddings: Any = None
    ) -> Self:
        """Learn the topics and the classes. If this fails, the estimator stays as it was.

        Parameters
        ----------
        X : iterable of str, or {sparse matrix, array-like} of shape (n_documents, n_words)
            Texts or word counts. Include the unlabelled documents, for they improve the result.
        y : array-like of shape (n_documents,)
            Labels of 2 to 1,000 classes. -1, None, NaN, "nan" or blank text marks an unlabelled
            document. Labels that differ only in letter case, spacing or a full stop are one class.
        vocabulary : sequence of str or mapping of str to int, default=None
            The word of each column of counts, for explanations.
        document_embeddings : array-like of shape (n_documents, n_dimensions), default=None
            A sentence encoder's vectors, which teach the topic model. Predictions need none.

        Returns
        -------
        self
        """
        self._check_parameters()
        twin, vectorizer, n_unknown = self._unfitted(), None, None
        if is_text(X) or getattr(self.vectorizer, "input", "content") != "content":
            X = list(check_texts(X, "TopicClassifier"))
            classes, numbers = training_classes(y, len(X))
            vectorizer = self.vectorizer
            vectorizer = _default_vectorizer(len(X)) if vectorizer is None else clone(vectorizer)
            X, n_unknown = vectorize(vectorizer, X, fit=True)
            X, vocabulary = check_counts(self._unfitted(), X, reset=True), words_of(vectorizer)
        else:
            X = check_counts(twin, X, reset=True)
            classes, numbers = training_classes(y, X.shape[0])
            names = getattr(twin, "feature_names_in_", None)
            vocabulary = names if vocabulary is None else vocabulary
        seed = draw_seed(self.random_state) % 2**31
        notes = {"vocabulary": vocabulary, "n_unknown": n_unknown}
        model = self._fit_topics(X, len(classes), seed, notes, document_embeddings)
        self.__dict__ = twin._fit_classes(vectorizer, model, X, classes, numbers, seed).__dict__
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Give each document's likeliest class. `X` is texts or counts, as it was for `fit`."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give each document's probability of each of `classes_`.

        A document with no known word gets the classes' shares of the labels.
        """
        return self._probabilities(self._counts(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the accuracy on the documents that have a label."""
        predicted = self.predict(X)
        labelled, labels = split_labels(y, len(predicted), self.classes_.tolist())
        if not labelled.any():
            raise ValueError(
                "None of these documents has a label, so there is nothing to score. In a search, "
                "shuffle the folds, as with KFold(shuffle=True), or use fewer."
            )
        weights = None if sample_weight is None else np.asarray(sample_weight)[labelled]
        return float(accuracy_score(labels, predicted[labelled], sample_weight=weights))

    def explain_classes(
        self, *, n_topics: int = 3, n_words: int = 10, vocabulary: Any = None
    ) -> pd.DataFrame:
        """List the topics and the words that stand for each class.

        Parameters
        ----------
        n_topics, n_words : int, default=3 and 10
            The most of each to list for a class.
        vocabulary : sequence of str or mapping of str to int, default=None
            The word of each column, if `fit` was not told.

        Returns
        -------
        DataFrame
            For each `label`, rows of the `kind` "topic", with the `topic`'s number, any `name`
            and its top `words`, and then rows of the kind "word". `evidence` is what the topic or
            word adds to the class's score in an average document of that class.
        """
        check_is_fitted(self)
        evidence = Evidence(split_model(self, vocabulary), n_topics, n_words)
        pairs = zip(self.topic_evidence_, self.word_evidence_, strict=True)
        tables = [evidence.table(topics, words, None) for topics, words in pairs]
        table = pd.concat(tables, keys=self.classes_, names=["label"])
        return table.reset_index("label").reset_index(drop=True)

    def explain_prediction(
        self,
        document: Any,
        *,
        label: Any = None,
        n_topics: int = 3,
        n_words: int = 10,
        vocabulary: Any = None,
    ) -> pd.DataFrame:
        """List the topics and the words that drew one document to a class.

        Parameters
        ----------
        document : str, or one row of counts
            The document.
        label : one of `classes_`, default=None
            The class to explain. By default the predicted one.
        n_topics, n_words, vocabulary
            As in :meth:`explain_classes`.

        Returns
        -------
        DataFrame
            The columns of :meth:`explain_classes`, and the label's `probability`. A last row, of
            the kind "rest", holds all other evidence, for and against. So `evidence` adds up to
            the log of that probability, minus the mean of all classes' logs.
        """
        X = self._counts(as_collection(document))
        if X.shape[0] != 1:
            raise ValueError(f"Pass one document, not {X.shape[0]}.")
        classes, chances = self.classes_.tolist(), self._probabilities(X)[0]
        if label is not None and label not in classes:
            raise ValueError(f"There is no class {label!r}. Choose from {classes}.")
        c = chances.argmax() if label is None else classes.index(label)
        words, (topics,) = self._features(X)
        by_word, by_topic = words.toarray()[0] * self.coef_[c], topics * self.topic_coef_[c]
        evidence = Evidence(split_model(self, vocabulary), n_topics, n_words)
        scores = self._scores(X)[0]
        total = scores[c] - scores.mean()
        table = evidence.table(by_topic * (topics > 0), by_word, total)
        table.insert(0, "probability", chances[c])
        table.insert(0, "label", classes[c])
        return table

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # on blobs of points, which are not counts
        return tags

    def _unfitted(self) -> Self:
        twin = copy(self)
        twin.__dict__ = {name: value for name, value in vars(self).items() if name[-1] != "_"}
        return twin

    def _check_parameters(self) -> None:
        (SEED | NONE).check_parameter(self, "random_state")
        if (model := self.model) is None:
            return
        if not hasattr(model, "transform") or get_tags(model).input_tags.string:
            raise TypeError(
                f"model must be a topic model that takes counts, but is a {type(model).__name__}. "
                "Pass the parts apart, as in TopicClassifier(S2WTMTransformer(20), vectorizer)."
            )
        if getattr(model, "label_weight", 0):
            raise ValueError(
                "Topics that saw the labels would spoil the held-out labels by which "
                "TopicClassifier weighs them. Use a model with label_weight=0."
            )

    def _fit_topics(
        self, X: csr_array, n_classes: int, seed: int, notes: dict[str, Any], vectors: Any
    ) -> Any:
        if isinstance(self.model, FrozenEstimator):
            return self.model
        model = clone(self.model, safe=False)
        if model is None:
            model = _default_model(topics_for(n_classes, int((np.diff(X.indptr) > 0).sum())))
        if model.get_params().get("random_state", seed) is None:
            model.set_params(random_state=seed)
        options = {name: value for name, value in notes.items() if has_fit_parameter(model, name)}
        if vectors is not None:
            options["document_embeddings"] = vectors
        with warnings.catch_warnings():
            if self.model is None:  # the user chose no number, and spare topics do no harm here
                warnings.simplefilter("ignore", RepeatedTopicsWarning)
                warnings.simplefilter("ignore", SpareTopicsWarning)
            return model.fit(X, **options)

    def _fit_classes(
        self, vectorizer: Any, model: Any, X: Any, classes: np.ndarray, y: np.ndarray, seed: int
    ) -> Self:
        """Take over a fitted vectorizer and model. `y` holds class numbers, or -1."""
        self.vectorizer_, self.model_, self.classes_ = vectorizer, model, classes
        X = csr_array(X, dtype=np.float32)
        n_documents = column_sums(X, presence=True)
        idf = (1 + np.log((1 + X.shape[0]) / (1 + n_documents))) * (n_documents > 0)
        others = np.flatnonzero(y < 0)
        others = others[sample_rows(X[others], np.random.default_rng(seed), *_UNLABELLED_LIMITS)]
        rows = np.union1d(np.flatnonzero(y >= 0), others)
        X, y = X[rows], y[rows]

        roots = np.sqrt(split_model(model).proportions(X))
        self.topic_means_ = roots.mean(axis=0)
        topics = (roots - self.topic_means_) * (np.diff(X.indptr) > 0)[:, None]
        trust, self.cv_confusion_ = experts.cross_validate(X, idf, topics, y, seed)
        n_held_out = self.cv_confusion_.sum()
        self.cv_accuracy_ = float(self.cv_confusion_.trace() / n_held_out) if n_held_out else np.nan

        trained = experts.train(X, idf, topics, y, seed)
        coef, self.topic_coef_, self.intercept_ = trained.joined(trust)
        self.word_weights_, self.coef_ = trained.word_weights, coef.astype(np.float32, order="C")
        shares = (trained.members / trained.members.sum(axis=0)).T
        words = experts.word_features(X, self.word_weights_)
        self.word_evidence_ = (self.coef_ * (shares @ words)).astype(np.float32)
        self.topic_evidence_ = self.topic_coef_ * np.maximum(shares @ topics, 0)
        return self

    def _counts(self, X: Any) -> csr_array:
        check_is_fitted(self)
        if self.vectorizer_ is None:
            if is_text(X):
                raise ValueError(
                    "This TopicClassifier was fitted on word counts, so it cannot read texts. "
                    "Count their words in the same way, or fit it on texts."
                )
            return check_counts(self, X, reset=False)
        X = self.vectorizer_.transform(check_texts(X, "A TopicClassifier that was fitted on texts"))
        return check_counts(self._unfitted(), X, reset=True)

    def _features(self, X: csr_array) -> tuple[csr_array, np.ndarray]:
        """A document with no known word has only zeros."""
        words = experts.word_features(X, self.word_weights_)
        topics = np.sqrt(split_model(self.model_).proportions(X)) - self.topic_means_
        return words, topics * (words.sum(axis=1) > 0)[:, None]

    def _probabilities(self, X: csr_array) -> np.ndarray:
        return softmax(self._scores(X), axis=1)

    def _scores(self, X: csr_array) -> np.ndarray:
        """Return the log of each class's probability, apart from a constant for each document."""
        words, topics = self._features(X)
        scores = words @ self.coef_.T + topics @ self.topic_coef_.T + self.intercept_
        # The intercepts were fitted to documents with words, and alone they can favour any class.
        # The folds are stratified, so the held-out labels have the classes' shares. A class that
        # has none there has a single label.
        class_sizes = np.maximum(self.cv_confusion_.sum(axis=1), 1)
        scores[~self._has_known_word(X)] = np.log(class_sizes)
        return scores

    def _has_known_word(self, X: csr_array) -> np.ndarray:
        """Return which documents have a word that the classes were learned with."""
        return X @ self.word_weights_ > 0


def _default_model(n_topics: int = _LEAST_TOPICS) -> Any:
    return model_class("s2wtm")(n_topics)


def _default_vectorizer(n_texts: int = _FEW_TEXTS) -> CountVectorizer:
    return CountVectorizer(analyzer=TextAnalyzer(), min_df=1 if n_texts < _FEW_TEXTS else 2)
