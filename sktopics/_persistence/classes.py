"""The classes that a file may hold, and the fitted attributes that are kept for each.

A file only ever picks a key of `_HOMES`. Nothing that it says is imported or called.
"""

import inspect
from importlib import import_module
from typing import Any

TOPIC_MODELS = ("S2WTMTransformer", "NSTMTransformer")
VECTORIZERS = ("CountVectorizer", "TfidfVectorizer", "HashingVectorizer")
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
    **dict.fromkeys((*TOPIC_MODELS, "TopicVectorizer"), "sktopics"),
    "LemmaAnalyzer": "sktopics.datasets",
    "Pipeline": "sklearn.pipeline",
    **dict.fromkeys((*VECTORIZERS, "TfidfTransformer"), "sklearn.feature_extraction.text"),
    **dict.fromkeys((*SCALERS, "LabelBinarizer"), "sklearn.preprocessing"),
    **dict.fromkeys(_LINEAR, "sklearn.linear_model"),
    "LinearSVC": "sklearn.svm",
    "KFold": "sklearn.model_selection",
    "StratifiedKFold": "sklearn.model_selection",
}
# These only serve as parts of others.
PARTS = ("LemmaAnalyzer", "LabelBinarizer", "KFold", "StratifiedKFold")

_TOPIC_ATTRIBUTES = (
    "n_features_in_",
    "feature_names_in_",
    "vocabulary_",
    "label_classes_",
    "missing_embeddings_share_",
)
_AVERAGES = ("_standard_coef", "_standard_intercept", "_average_coef", "_average_intercept")
# scikit-learn offers no public way to read or restore these.
_PRIVATE_ATTRIBUTES = {
    "TfidfVectorizer": ("_tfidf",),
    "RidgeClassifier": ("_label_binarizer",),
    "RidgeClassifierCV": ("_label_binarizer",),
    "SGDClassifier": _AVERAGES,
}


def class_named(name: str) -> Any:
    if name not in _HOMES:
        raise ValueError(f"It holds a {name!r}, which is not among the classes that can be loaded.")
    return getattr(import_module(_HOMES[name]), name)


def name_of(value: Any) -> str | None:
    """The value's key, if it is of exactly such a class. A subclass brings code of its own."""
    name = type(value).__name__
    return name if name in _HOMES and type(value) is class_named(name) else None


def is_ours(name: str) -> bool:
    return _HOMES[name].startswith("sktopics")


def defaults_of(name: str) -> dict[str, Any]:
    return {p.name: p.default for p in inspect.signature(class_named(name)).parameters.values()}


def is_kept(name: str, attribute: str) -> bool:
    """Whether files hold this fitted attribute of this class."""
    if name in TOPIC_MODELS:  # the others follow from the network
        return attribute in _TOPIC_ATTRIBUTES
    if attribute.startswith("_"):
        return attribute in _PRIVATE_ATTRIBUTES.get(name, ())
    return attribute.endswith("_")
