"""The classes that a file may hold, and the fitted attributes that are kept for each.

A file only ever picks a key of `_homes()`. Nothing that it says is imported or called.
"""

import inspect
from pkgutil import resolve_name
from typing import Any

from sktopics._estimators.registry import model_homes

VECTORIZERS = ("CountVectorizer", "TfidfVectorizer", "HashingVectorizer")
WITH_VOCABULARY = (*VECTORIZERS, "TextVectorizer")
SCALERS = ("StandardScaler", "MaxAbsScaler", "MinMaxScaler", "RobustScaler", "Normalizer")
_LINEAR = (
    "LogisticRegression",
    "LogisticRegressionCV",
    "Perceptron",
    "RidgeClassifier",
    "RidgeClassifierCV",
    "SGDClassifier",
)
_HOMES = {
    "TopicClassifier": "sktopics._estimators.classifier.estimator",
    "TopicVectorizer": "sktopics._estimators.vectorizer",
    "LemmaAnalyzer": "sktopics.datasets",
    "TextAnalyzer": "sktopics.text",
    "TextVectorizer": "sktopics.text",
    "Pipeline": "sklearn.pipeline",
    "FrozenEstimator": "sklearn.frozen",
    **dict.fromkeys((*VECTORIZERS, "TfidfTransformer"), "sklearn.feature_extraction.text"),
    **dict.fromkeys((*SCALERS, "LabelBinarizer"), "sklearn.preprocessing"),
    **dict.fromkeys(_LINEAR, "sklearn.linear_model"),
    "LinearSVC": "sklearn.svm",
    "KFold": "sklearn.model_selection",
    "StratifiedKFold": "sklearn.model_selection",
}
# These only serve as parts of others.
PARTS = ("LemmaAnalyzer", "TextAnalyzer", "LabelBinarizer", "KFold", "StratifiedKFold")

_AVERAGES = ("_standard_coef", "_standard_intercept", "_average_coef", "_average_intercept")
# scikit-learn offers no public way to read or restore these.
_PRIVATE_ATTRIBUTES = {
    "TfidfVectorizer": ("_tfidf",),
    "RidgeClassifier": ("_label_binarizer",),
    "RidgeClassifierCV": ("_label_binarizer",),
    "SGDClassifier": _AVERAGES,
}


def _homes() -> dict[str, str]:
    return {name: f"{module}:{name}" for name, module in _HOMES.items()} | model_homes()


def class_named(name: str) -> Any:
    if name not in _homes():
        raise ValueError(f"It holds a {name!r}, which is not among the classes that can be loaded.")
    return resolve_name(_homes()[name])


def name_of(value: Any) -> str | None:
    """The value's key, if it is of exactly such a class. A subclass brings code of its own."""
    name = type(value).__name__
    return name if name in _homes() and type(value) is class_named(name) else None


def is_topic_model(name: str) -> bool:
    return name in model_homes()


def is_ours(name: str) -> bool:
    return not _homes()[name].startswith("sklearn")


def defaults_of(name: str) -> dict[str, Any]:
    return {p.name: p.default for p in inspect.signature(class_named(name)).parameters.values()}


def is_kept(name: str, attribute: str) -> bool:
    """Whether files hold this fitted attribute of this class."""
    if attribute.startswith("_"):
        return attribute in _PRIVATE_ATTRIBUTES.get(name, ())
    return attribute.endswith("_") and attribute != "document_embeddings_"
