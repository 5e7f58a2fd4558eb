"""Apply a fitted `TopicClassifier` to rows of counts.

A row is a document, or one of its sentences. `sources` gives each row's document, in order.
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit, softmax

from sktopics._estimators.classifier import experts, multilabel
from sktopics._estimators.wrappers import split_model


def class_probabilities(classifier: Any, X: csr_array, sources: np.ndarray) -> np.ndarray:
    """Return documents x classes."""
    logits = row_logits(classifier, X, sources)
    if classifier.multilabel_:
        return expit(multilabel.max_by_text(logits, sources))
    return softmax(logits, axis=1)


def row_logits(classifier: Any, X: csr_array, sources: np.ndarray) -> np.ndarray:
    """Return rows x classes. Where classes exclude each other, a row is off by a constant."""
    words, topics = row_features(classifier, X)
    scores = words @ classifier.coef_.T + topics @ classifier.topic_coef_.T + classifier.intercept_
    # The intercepts were fitted to rows with words, and alone they can favour any class.
    is_empty = X @ classifier.word_weights_ == 0
    if classifier.multilabel_:
        scores = multilabel.apply_competition(scores, classifier.competition_)
        scores[is_empty] = -np.inf
        scores[~has_known_word(classifier, X, sources)[sources]] = logit(classifier.class_shares_)
        return scores
    # The folds are stratified, so the held-out labels have the classes' shares. A class that has
    # none there has a single label.
    scores[is_empty] = np.log(np.maximum(classifier.cv_confusion_.sum(axis=1), 1))
    return scores


def row_features(classifier: Any, X: csr_array) -> tuple[csr_array, np.ndarray]:
    """Return the features of words and of topics. A row with no known word has zeros."""
    words = experts.word_features(X, classifier.word_weights_)
    topics = np.sqrt(split_model(classifier.model_).proportions(X)) - classifier.topic_means_
    topics[words.sum(axis=1) == 0] = 0
    return words, topics


def has_known_word(classifier: Any, X: csr_array, sources: np.ndarray) -> np.ndarray:
    """Return which documents have a word that the classes were learned with."""
    return np.bincount(sources, X @ classifier.word_weights_) > 0
