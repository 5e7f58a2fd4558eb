"""`TopicClassifier`, which learns classes from the topics and the words of documents."""

from collections.abc import Collection
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from sktopics._base.checks import NONE, SEED
from sktopics._base.labels import UNLABELLED
from sktopics._base.texts import as_collection, as_text_column
from sktopics._counts.matrix import is_matrix
from sktopics._estimators.classifier import scoring
from sktopics._estimators.classifier.explanations import Evidence
from sktopics._estimators.classifier.label_sets import read_label_sets
from sktopics._estimators.classifier.labels import (
    check_length,
    labels_of_documents,
    training_classes,
)
from sktopics._estimators.classifier.learning import learn_classes
from sktopics._estimators.classifier.topics import default_model, fit_topics
from sktopics._estimators.counting import (
    CountedTexts,
    fit_vectorizer,
    index_of,
    pieces_of,
    with_default_parts,
    words_of,
)
from sktopics._estimators.inputs import check_counts, is_text
from sktopics._estimators.pooling import sum_by_text
from sktopics._estimators.splitting import PASSAGE_WORDS, Pieces, Splitter
from sktopics._estimators.vectorizer import TopicVectorizer
from sktopics._estimators.wrappers import split_model
from sktopics._fit.starting import draw_seed
from sktopics.text import TextVectorizer

_LEAST_PROBABILITY = 0.5  # A document gets each of several labels above this.
_SEED_LIMIT = 2**31  # scikit-learn's classifiers take no larger seed


class TopicClassifier(ClassifierMixin, BaseEstimator):
    """Classify texts or counts by their topics and their words, from few labels or many.

    It finds topics in all the documents, labelled or not. Held-out labels then decide how far
    to trust the topics against the words, and calibrate the probabilities. A document may have one
    label or several.

    Parameters
    ----------
    model : estimator, default=None
        A topic model that takes counts. It is cloned, and fitted without the labels. None is an
        :class:`S2WTMTransformer` with two topics for each class, from 20 to 200, and fewer for a
        small corpus. Setting a parameter such as ``model__dropout`` makes it one with 20. To keep
        a fitted model, wrap it and its vectorizer in :class:`~sklearn.frozen.FrozenEstimator`.
    vectorizer : estimator, default=None
        Turns texts into counts. It is cloned. None is a :class:`~sktopics.text.TextVectorizer`.
        It is not used if `fit` is given counts.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the folds, and the model unless that has a seed of its own.
    split, passage_words : default=None and 200
        As in :class:`TopicVectorizer`. The topics are then fitted on the pieces, and the classes on
        each text's summed counts. But with "sentences" and several labels for a text, it learns
        which sentence shows each label, and a text gets the labels of all its sentences.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels that `fit` saw. An indicator matrix gives its columns' names or numbers.
    multilabel_ : bool
        Whether a document may have several labels.
    model_, vectorizer_ : estimator
        The fitted topic model, and the vectorizer or None.
    cv_accuracy_ : float
        The accuracy on labels that were held out, a fifth at a time. A class's only example is
        never held out, so this is NaN if no class has two. With several labels, all must be right.
    cv_f1_ : float
        With several labels, the micro F1 of those that were held out.
    cv_confusion_ : ndarray of shape (n_classes, n_classes)
        How many held-out documents of each class (row) got each class (column). With several labels
        it is (n_classes, 2, 2), as from :func:`~sklearn.metrics.multilabel_confusion_matrix`.
    coef_ : ndarray of shape (n_classes, n_words)
        What multiplies a document's unit row of ``log1p(counts) * word_weights_``.
    topic_coef_ : ndarray of shape (n_classes, n_topics)
        What multiplies its ``sqrt(proportions) - topic_means_``.
    intercept_ : ndarray of shape (n_classes,)
        The probabilities are the softmax of this plus those two products, if the document has a
        known word.
    competition_, class_shares_ : float, ndarray of shape (n_classes,)
        With several labels, a label's logit is that sum, minus `competition_` times the largest
        label's. A document with no known word gets `class_shares_`, those of the labelled ones.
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
    >>> texts += ["cats sail ships", "mice chase cats", "seas sink ships"]
    >>> cells = ["pets", "pets", "boats", "boats", "pets; boats", None, None]
    >>> classifier = TopicClassifier(random_state=0).fit(texts, cells)
    >>> classifier.classes_.tolist(), classifier.predict(["mice", "seas"]).tolist()
    (['boats', 'pets'], [[0, 1], [1, 0]])
    """

    classes_: np.ndarray
    class_shares_: np.ndarray
    coef_: np.ndarray
    competition_: float
    cv_accuracy_: float
    cv_confusion_: np.ndarray
    cv_f1_: float
    intercept_: np.ndarray
    topic_coef_: np.ndarray
    topic_evidence_: np.ndarray
    topic_means_: np.ndarray
    word_evidence_: np.ndarray
    word_weights_: np.ndarray

    def __init__(
        self,
        model: Any = None,
        vectorizer: Any = None,
        random_state: Any = None,
        *,
        split: str | None = None,
        passage_words: int = PASSAGE_WORDS,
    ) -> None:
        self.model = model
        self.vectorizer = vectorizer
        self.random_state = random_state
        self.split = split
        self.passage_words = passage_words

    def set_params(self, **params: Any) -> Self:
        """Set parameters, those of the default model and vectorizer included."""
        params = with_default_parts(self, params, model=default_model, vectorizer=TextVectorizer)
        return super().set_params(**params)

    def fit(
        self, X: Any, y: Any, *, vocabulary: Any = None, document_embeddings: Any = None
    ) -> Self:
        """Learn the topics and the classes. If this fails, the estimator stays as it was.

        Parameters
        ----------
        X : iterable of str, or {sparse matrix, array-like} of shape (n_documents, n_words)
            Texts or word counts. Include the unlabelled documents, for they improve the result.
        y : array-like of shape (n_documents,) or (n_documents, n_classes)
            Labels of 2 to 1,000 classes. -1, None, NaN, "nan" or blank text marks an unlabelled
            document. Labels that differ only in letter case, spacing or a full stop are one class.
            For several labels, pass cells such as "billing; delivery", lists, or an indicator
            matrix in which a row of -1 or NaN is unlabelled.
        vocabulary : sequence of str or mapping of str to int, default=None
            The word of each column of counts, for explanations.
        document_embeddings : array-like of shape (n_documents, n_dimensions), default=None
            A sentence encoder's vectors, which teach the topic model. Predictions need none.

        Returns
        -------
        self
        """
        self._check_parameters()
        fitted = self._unfitted()
        seed = draw_seed(self.random_state) % _SEED_LIMIT
        opens_files = getattr(self.vectorizer, "input", "content") != "content"
        if is_text(X) or isinstance(X, CountedTexts) or opens_files:
            fitted._fit_texts(X, y, document_embeddings, seed)
        else:
            fitted._fit_counts(X, y, vocabulary, document_embeddings, seed)
        self.__dict__ = fitted.__dict__  # One assignment, which Ctrl-C cannot split.
        return self

    @classmethod
    def from_topics(
        cls,
        topics: Any,
        X: Any,
        y: Any,
        *,
        unlabelled: Collection[str] = UNLABELLED,
        random_state: Any = None,
    ) -> Self:
        """Learn classes on top of topics that are already fitted, and perhaps edited.

        Parameters
        ----------
        topics : fitted estimator
            A :class:`TopicVectorizer`, or a pipeline of a vectorizer and a topic model. It does
            not change.
        X : iterable of str, or sparse matrix of shape (n_documents, n_words)
            Texts, or that vectorizer's output for them.
        y : array-like
            As in :meth:`fit`.
        unlabelled : collection of str, default=("-1",)
            The labels that mark an unlabelled document, beside missing and blank ones.
        random_state : int, RandomState, Generator or None, default=None
            Seeds the folds. None takes the topic model's.

        Returns
        -------
        TopicClassifier
            A fitted classifier. Fitting it again finds new topics, with the same settings.
        """
        topics = TopicVectorizer.from_fitted(topics)
        if random_state is None:
            random_state = getattr(topics.model, "random_state", None)
        splitting = {"split": topics.split, "passage_words": topics.passage_words}
        classifier = cls(topics.model, topics.vectorizer, random_state, **splitting)
        classifier._check_parameters()
        classifier.vectorizer_ = topics.vectorizer_
        classifier.model_ = topics.model_
        counts, pieces = classifier._count(X, may_be_counted=True)
        n_texts = counts.shape[0] if pieces is None else len(pieces.clean_texts)
        classifier.classes_, numbers = training_classes(y, n_texts, unlabelled)
        classifier._fit_classes(counts, pieces, numbers, draw_seed(random_state) % _SEED_LIMIT)
        return classifier

    @property
    def multilabel_(self) -> bool:
        """Whether a document may have several labels."""
        check_is_fitted(self)
        return hasattr(self, "competition_")

    def predict(self, X: Any) -> np.ndarray:
        """Give each document's likeliest class. `X` is texts or counts, as it was for `fit`.

        With several labels, give an indicator matrix with a column for each of `classes_`, which
        has a 1 wherever the probability is over a half.
        """
        probabilities = self.predict_proba(X)
        if self.multilabel_:
            return (probabilities > _LEAST_PROBABILITY).astype(int)
        return self.classes_[probabilities.argmax(axis=1)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give each document's probability of each of `classes_`.

        With several labels, a row need not sum to 1. A document with no known word gets the
        classes' shares of the labels.
        """
        return scoring.class_probabilities(self, *self._rows(X))

    def prediction_table(self, X: Any) -> pd.DataFrame:
        """Give each document's `predicted_label` and its `probability`, as the commands do.

        Several labels are joined by "; ", and the probability is that of exactly those. Both are
        missing for a document with no known word, of which the model can tell nothing. `X` is as
        for :meth:`predict`, or is the output of `vectorizer_`.
        """
        counts, sources = self._rows(X, may_be_counted=True)
        probabilities = scoring.class_probabilities(self, counts, sources)
        if self.multilabel_:
            chosen = probabilities > _LEAST_PROBABILITY
            labels: Any = ["; ".join(map(str, self.classes_[row])) for row in chosen]
            certainty = np.where(chosen, probabilities, 1 - probabilities).prod(axis=1)
        else:
            labels = self.classes_[probabilities.argmax(axis=1)]
            certainty = probabilities.max(axis=1)
        has_known_word = scoring.has_known_word(self, counts, sources)
        columns = {
            "predicted_label": pd.Series(labels, dtype=object).where(has_known_word),
            "probability": np.where(has_known_word, certainty, np.nan),
        }
        table = pd.DataFrame(columns)
        return table if index_of(X) is None else table.set_axis(index_of(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the accuracy on the labelled documents. With several labels, all must be right."""
        predicted = self.predict(X)
        classes = self.classes_.tolist()
        label_sets = read_label_sets(y, UNLABELLED, classes) if self.multilabel_ else None
        if label_sets is None:
            is_labelled, labels = labels_of_documents(y, len(predicted), classes=classes)
        else:
            check_length(label_sets.indicators, len(predicted))
            is_labelled = label_sets.indicators[:, 0] >= 0
            labels = label_sets.indicators[is_labelled]
            # A label that the fit never saw is never predicted.
            predicted = np.pad(predicted, ((0, 0), (0, labels.shape[1] - len(classes))))
        if not is_labelled.any():
            raise ValueError(
                "None of these documents has a label, so there is nothing to score. In a search, "
                "shuffle the folds, as with KFold(shuffle=True), or use fewer."
            )
        weights = None if sample_weight is None else np.asarray(sample_weight)[is_labelled]
        return float(accuracy_score(labels, predicted[is_labelled], sample_weight=weights))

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
            The class to explain. By default the likeliest.
        n_topics, n_words, vocabulary
            As in :meth:`explain_classes`.

        Returns
        -------
        DataFrame
            The columns of :meth:`explain_classes`, and the label's `probability`. A last row, of
            the kind "rest", holds all other evidence, for and against. So `evidence` adds up to
            the log of that probability, minus the mean of all classes' logs. With several labels,
            it adds up to the logit, and is that of the sentence which shows the label best.
        """
        counts, sources = self._rows(as_collection(document))
        if sources[-1] > 0:
            raise ValueError(f"Pass one document, not {sources[-1] + 1}.")
        classes = self.classes_.tolist()
        if label is not None and label not in classes:
            raise ValueError(f"There is no class {label!r}. Choose from {classes}.")
        probabilities = scoring.class_probabilities(self, counts, sources)[0]
        chosen = probabilities.argmax() if label is None else classes.index(label)
        logits = scoring.row_logits(self, counts, sources)
        row = logits[:, chosen].argmax()
        total = logits[row, chosen] - (0 if self.multilabel_ else logits[row].mean())

        words, topics = scoring.row_features(self, counts[[row]])
        by_word = words.toarray()[0] * self.coef_[chosen]
        # A topic counts only where the document has more of it than usual.
        by_topic = np.maximum(topics[0], 0) * self.topic_coef_[chosen]
        evidence = Evidence(split_model(self, vocabulary), n_topics, n_words)
        table = evidence.table(by_topic, by_word, total)
        table.insert(0, "probability", probabilities[chosen])
        table.insert(0, "label", classes[chosen])
        return table

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = True
        tags.classifier_tags.multi_label = True
        tags.classifier_tags.poor_score = True  # on blobs of points, which are not counts
        return tags

    def _unfitted(self) -> Self:
        """Return a shallow copy without the fitted attributes."""
        twin = copy(self)
        twin.__dict__ = {name: value for name, value in vars(self).items() if name[-1] != "_"}
        return twin

    def _check_parameters(self) -> None:
        (SEED | NONE).check_parameter(self, "random_state")
        Splitter.of(self)
        model = self.model
        if model is None:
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

    def _fit_texts(self, X: Any, y: Any, vectors: Any, seed: int) -> None:
        texts = list(as_text_column(X, "TopicClassifier"))
        self.classes_, numbers = training_classes(y, len(texts))
        counted = fit_vectorizer(self, texts)
        self.vectorizer_ = counted.vectorizer
        counts = self._checked_output(counted.counts)
        rows = counted.for_fit(vectors=vectors)
        self.model_ = fit_topics(
            self.model,
            self._checked_output(rows.counts),
            len(self.classes_),
            seed,
            vectorizer=counted.vectorizer,
            vocabulary=words_of(counted.vectorizer),
            n_unknown=rows.n_unknown,
            vectors=rows.vectors,
        )
        self._fit_classes(counts, counted.passages, numbers, seed)

    def _fit_counts(self, X: Any, y: Any, vocabulary: Any, vectors: Any, seed: int) -> None:
        if self.split is not None:
            raise ValueError(
                "split needs texts, but X holds counts. Pass the texts, or split=None."
            )
        counts = check_counts(self, X, reset=True)
        self.classes_, numbers = training_classes(y, counts.shape[0])
        if vocabulary is None:
            vocabulary = getattr(self, "feature_names_in_", None)
        self.vectorizer_ = None
        self.model_ = fit_topics(
            self.model, counts, len(self.classes_), seed, vocabulary=vocabulary, vectors=vectors
        )
        self._fit_classes(counts, None, numbers, seed)

    def _fit_classes(self, X: csr_array, pieces: Pieces | None, y: np.ndarray, seed: int) -> None:
        """Learn the classes on top of `model_`. `y` is from `training_classes`."""
        X, sources = self._join_pieces(X, pieces, is_multilabel=y.ndim == 2)
        self.__dict__.update(learn_classes(self.model_, X, sources, y, seed))

    def _rows(self, X: Any, *, may_be_counted: bool = False) -> tuple[csr_array, np.ndarray]:
        """Return the counts of the rows that are scored, and the document of each."""
        counts, pieces = self._count(X, may_be_counted=may_be_counted)
        return self._join_pieces(counts, pieces, is_multilabel=self.multilabel_)

    def _join_pieces(
        self, counts: csr_array, pieces: Pieces | None, *, is_multilabel: bool
    ) -> tuple[csr_array, np.ndarray]:
        """Sum each text's pieces, unless each may have its own labels. Add each row's text."""
        if pieces is not None:
            if is_multilabel and pieces.are_sentences:
                return counts, pieces.sources
            counts = self._checked_output(sum_by_text(counts, pieces.sources))
        return counts, np.arange(counts.shape[0])

    def _count(self, X: Any, *, may_be_counted: bool) -> tuple[csr_array, Pieces | None]:
        """Return a row of counts for each document or piece, and any pieces.

        With `may_be_counted`, a classifier of texts also takes its vectorizer's output.
        """
        check_is_fitted(self)
        if self.vectorizer_ is None:
            if is_text(X):
                raise ValueError(
                    "This TopicClassifier was fitted on word counts, so it cannot read texts. "
                    "Count their words in the same way, or fit it on texts."
                )
            return check_counts(self, X, reset=False), None
        if may_be_counted and is_matrix(X):
            return self._checked_output(X), None
        texts = as_text_column(X, "A TopicClassifier that was fitted on texts")
        pieces = pieces_of(texts, self.vectorizer_, Splitter.of(self))
        rows = texts if pieces is None else pieces.texts
        return self._checked_output(self.vectorizer_.transform(rows)), pieces

    def _checked_output(self, counts: Any) -> csr_array:
        """Return the vectorizer's output as checked counts.

        The check runs on a copy, since it sets `n_features_in_`, which means nothing for texts.
        """
        return check_counts(self._unfitted(), counts, reset=True)
