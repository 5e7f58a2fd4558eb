"""Learn the classes on top of fitted topics, as the fitted attributes of a `TopicClassifier`."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.metrics import f1_score, multilabel_confusion_matrix

from sktopics._counts.matrix import column_sums, sample_rows
from sktopics._estimators.classifier import experts, multilabel
from sktopics._estimators.wrappers import split_model

# The classes are learned with a sample of the unlabelled documents. The topics learn from all.
_MOST_UNLABELLED_ROWS = 100_000
_MOST_UNLABELLED_ENTRIES = 4_000_000


def learn_classes(
    model: Any, X: csr_array, sources: np.ndarray, y: np.ndarray, seed: int
) -> dict[str, Any]:
    """Return the fitted attributes, by name. `sources` gives the text of each row of `X`.

    `y` has each text's class number or -1, or else its row of an indicator matrix. Only with such a
    matrix may a text have several rows.
    """
    n_documents = column_sums(X, presence=True)
    idf = 1 + np.log((1 + X.shape[0]) / (1 + n_documents))
    idf[n_documents == 0] = 0
    is_labelled = y.reshape(len(y), -1)[:, 0] >= 0
    rows = _labelled_rows_and_a_sample(X, is_labelled[sources], seed)
    X = X[rows]
    texts, sources = np.unique(sources[rows], return_inverse=True)
    y = y[texts]
    roots = np.sqrt(split_model(model).proportions(X))
    topic_means = roots.mean(axis=0)
    topics = roots - topic_means
    topics[np.diff(X.indptr) == 0] = 0

    if y.ndim == 1:
        trained, fitted = _learn_one_class(X, idf, topics, y, seed)
    else:
        trained, fitted = _learn_label_sets(X, idf, topics, y, sources, seed)
    coef = fitted["coef_"].astype(np.float32, order="C")
    class_sizes = trained.members.sum(axis=0)
    class_means = (trained.members / np.where(class_sizes > 0, class_sizes, 1)).T
    words = experts.word_features(X, trained.word_weights)
    return fitted | {
        "coef_": coef,
        "topic_means_": topic_means,
        "word_weights_": trained.word_weights,
        "word_evidence_": (coef * (class_means @ words)).astype(np.float32),
        "topic_evidence_": fitted["topic_coef_"] * np.maximum(class_means @ topics, 0),
    }


def _learn_one_class(
    X: csr_array, idf: np.ndarray, topics: np.ndarray, y: np.ndarray, seed: int
) -> tuple[experts.Experts, dict[str, Any]]:
    """Train three linear classifiers, and trust each as far as held-out labels say."""
    trust, confusion = experts.cross_validate(X, idf, topics, y, seed)
    n_held_out = confusion.sum()
    trained = experts.train(X, idf, topics, y, seed)
    coef, topic_coef, intercepts = trained.summed(trust)
    # Centring over the classes changes no probability.
    return trained, {
        "coef_": coef - coef.mean(axis=0),
        "topic_coef_": topic_coef - topic_coef.mean(axis=0),
        "intercept_": intercepts - intercepts.mean(axis=0),
        "cv_confusion_": confusion,
        "cv_accuracy_": float(confusion.trace() / n_held_out) if n_held_out else np.nan,
    }


def _learn_label_sets(
    X: csr_array, idf: np.ndarray, topics: np.ndarray, Y: np.ndarray, sources: np.ndarray, seed: int
) -> tuple[experts.Experts, dict[str, Any]]:
    """Do the same for an indicator matrix."""
    row_labels = multilabel.assign_labels(X, idf, topics, Y, sources, seed)
    calibration, true, predicted = multilabel.cross_validate(
        X, idf, topics, Y, row_labels, sources, seed
    )
    trained = multilabel.train(X, idf, topics, row_labels, seed)
    coef, topic_coef, intercepts = trained.summed(calibration.trust)
    fitted = {
        "coef_": coef,
        "topic_coef_": topic_coef,
        "intercept_": intercepts + calibration.offsets,
        "competition_": calibration.competition,
        "class_shares_": Y[Y[:, 0] >= 0].mean(axis=0),
        "cv_confusion_": np.zeros((Y.shape[1], 2, 2), int),
        "cv_accuracy_": np.nan,
        "cv_f1_": np.nan,
    }
    if len(true):
        fitted["cv_confusion_"] = multilabel_confusion_matrix(true, predicted)
        fitted["cv_accuracy_"] = float((true == predicted).all(axis=1).mean())
        fitted["cv_f1_"] = float(f1_score(true, predicted, average="micro", zero_division=0))
    return trained, fitted


def _labelled_rows_and_a_sample(X: csr_array, is_labelled: np.ndarray, seed: int) -> np.ndarray:
    """Return all labelled rows and a bounded sample of the others, in order."""
    unlabelled = np.flatnonzero(~is_labelled)
    rng = np.random.default_rng(seed)
    sample = sample_rows(X[unlabelled], rng, _MOST_UNLABELLED_ROWS, _MOST_UNLABELLED_ENTRIES)
    return np.union1d(np.flatnonzero(is_labelled), unlabelled[sample])
