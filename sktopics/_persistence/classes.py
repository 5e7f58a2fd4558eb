"""The classes that a model file may hold, and the fitted attributes that it keeps for each.

A file gives only a class's name, which must be among those listed here or in the registry of
models. No module or function that a file names is ever imported or called.
"""

import inspect
from pkgutil import resolve_name
from typing import Any

from sktopics._estimators.registry import model_homes

# Each class apart from the topic models, and the module that it is imported from.
_MODULES = {
    "TopicClassifier": "sktopics._estimators.classifier.estimator",
    "TopicVectorizer": "sktopics._estimators.vectorizer",
    "LemmaAnalyzer": "sktopics.datasets",
    "TextAnalyzer": "sktopics.text",
    "TextVectorizer": "sktopics.text",
    "Pipeline": "sklearn.pipeline",
    "FrozenEstimator": "sklearn.frozen",
    "CountVectorizer": "sklearn.feature_extraction.text",
    "HashingVectorizer": "sklearn.feature_extraction.text",
    "TfidfTransformer": "sklearn.feature_extraction.text",
    "TfidfVectorizer": "sklearn.feature_extraction.text",
    "LabelBinarizer": "sklearn.preprocessing",
    "MaxAbsScaler": "sklearn.preprocessing",
    "MinMaxScaler": "sklearn.preprocessing",
    "Normalizer": "sklearn.preprocessing",
    "RobustScaler": "sklearn.preprocessing",
    "StandardScaler": "sklearn.preprocessing",
    "LogisticRegression": "sklearn.linear_model",
    "LogisticRegressionCV": "sklearn.linear_model",
    "Perceptron": "sklearn.linear_model",
    "RidgeClassifier": "sklearn.linear_model",
    "RidgeClassifierCV": "sklearn.linear_model",
    "SGDClassifier": "sklearn.linear_model",
    "LinearSVC": "sklearn.svm",
    "KFold": "sklearn.model_selection",
    "StratifiedKFold": "sklearn.model_selection",
}

# These turn texts into counts.
VECTORIZERS = ("TextVectorizer", "CountVectorizer", "TfidfVectorizer", "HashingVectorizer")

# These hold a vectorizer and a topic model.
TEXT_MODELS = ("TopicVectorizer", "TopicClassifier")

# These only serve as parts of others, so a file cannot hold one alone.
PARTS = ("LemmaAnalyzer", "TextAnalyzer", "LabelBinarizer", "KFold", "StratifiedKFold")

# scikit-learn offers no public way to read or restore these fitted attributes.
_PRIVATE_ATTRIBUTES = {
    "TfidfVectorizer": ("_tfidf",),
    "RidgeClassifier": ("_label_binarizer",),
    "RidgeClassifierCV": ("_label_binarizer",),
    "SGDClassifier": (
        "_standard_coef",
        "_standard_intercept",
        "_average_coef",
        "_average_intercept",
    ),
}


def class_named(name: str) -> Any:
    """Return the class of this name, or raise a `ValueError` if a file may not hold it."""
    home = _home_of(name)
    if home is None:
        raise ValueError(f"It holds a {name!r}, which is not among the classes that can be loaded.")
    return resolve_name(home)


def name_of(value: Any) -> str | None:
    """Return the name of the value's class if a file may hold it, and otherwise None.

    A subclass never counts, even under the same name, since it brings code of its own.
    """
    name = type(value).__name__
    if _home_of(name) is not None and type(value) is class_named(name):
        return name
    return None


def is_topic_model(name: str) -> bool:
    """Return whether the class is in the registry of models."""
    return name in model_homes()


def is_from_sklearn(name: str) -> bool:
    """Return whether the class is one of scikit-learn's."""
    return _MODULES.get(name, "").startswith("sklearn")


def defaults_of(name: str) -> dict[str, Any]:
    """Return each parameter of the class's constructor, with its default."""
    parameters = inspect.signature(class_named(name)).parameters
    return {key: parameter.default for key, parameter in parameters.items()}


def is_saved_attribute(name: str, attribute: str) -> bool:
    """Return whether files hold this attribute of this class."""
    if attribute.startswith("_"):
        return attribute in _PRIVATE_ATTRIBUTES.get(name, ())
    return attribute.endswith("_") and attribute != "document_embeddings_"


def has_fitted_attributes(estimator: Any) -> bool:
    """Return whether the estimator has an attribute that ends in "_", as a fit leaves them."""
    return any(attribute.endswith("_") for attribute in vars(estimator))


def _home_of(name: str) -> str | None:
    """Return "module:class" for a class that a file may hold, and None for any other."""
    if name in _MODULES:
        return f"{_MODULES[name]}:{name}"
    return model_homes().get(name)
