"""Check that a loaded estimator makes sense, which a file's checksum cannot tell.

Compiled code indexes with the sizes of fitted arrays and does not check them, so a wrong size could
crash the process. A wrong parameter would only fail at first use, far from its cause.
"""

from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np

from sktopics._base.checks import COUNT, FLAG, NONE, SHARE, WHOLE, Rule, one_of
from sktopics._estimators.splitting import Splitter
from sktopics._persistence import classes
from sktopics._words.languages import language_codes

# The fitted arrays whose last axis has an entry for each column of the input.
_PER_COLUMN = (
    "feature_names_in_",
    "idf_",
    "coef_",
    "_standard_coef",
    "_average_coef",
    "mean_",
    "var_",
    "scale_",
    "center_",
    "min_",
    "max_abs_",
)

# The fitted arrays of a classifier trained by SGD that have an entry for each row of its weights.
_INTERCEPTS = ("intercept_", "_standard_intercept", "_average_intercept")

# The parts of a phrase are many if it is long. This is far more words than any has.
_MOST_KEY_WORDS = 100


def _are_strings(value: Any) -> bool:
    if isinstance(value, str) or not isinstance(value, Collection):
        return False
    return all(isinstance(item, str) for item in value)


def _is_dict_of(kind: type, value: Any) -> bool:
    is_dict = isinstance(value, dict) and _are_strings(value)
    return is_dict and all(isinstance(item, kind) for item in value.values())


_STRINGS = Rule("a collection of strings", _are_strings)
_STRING_LIST = Rule(
    "a list of strings", lambda value: isinstance(value, list) and _are_strings(value)
)
_STRINGS_BY_WORD = Rule("a dict of strings", partial(_is_dict_of, str))

# A fitted `TextVectorizer` has each of these.
_TEXT_VECTORIZER_ATTRIBUTES = {
    "vocabulary_": Rule(
        "a dict of words", lambda value: isinstance(value, dict) and _are_strings(value)
    ),
    "analyzer_": Rule("a TextAnalyzer", lambda value: classes.name_of(value) == "TextAnalyzer"),
    "min_df_": WHOLE | SHARE,
    "max_df_": WHOLE | SHARE,
    "max_features_": COUNT | NONE,
    "keys_": _STRING_LIST,
    "spellings_": _STRINGS_BY_WORD,
    "function_words_": Rule("a dict of flags", partial(_is_dict_of, bool)),
    "left_out_": _STRINGS_BY_WORD,
    "n_left_out_": Rule("a dict of numbers", partial(_is_dict_of, int)),
    "n_documents_": WHOLE,
    "n_empty_documents_": WHOLE,
    "n_framed_documents_": WHOLE,
}


def check_parameters(estimator: Any, name: str) -> None:
    """Raise a `ValueError` if a parameter that decides how texts become counts is invalid.

    Unlike the parameters of training, these are read again by each `transform`.
    """
    if name in classes.TEXT_MODELS:
        Splitter.of(estimator)  # This checks `split` and `passage_words`.
    elif name == "TextVectorizer":
        estimator._check_parameters()
        language_codes(estimator.language)
        (_STRINGS | one_of("english", None)).check_parameter(estimator, "stop_words")
        (_STRINGS | NONE).check_parameter(estimator, "empty_answers")
        (_STRINGS | NONE).check_parameter(estimator, "keep_words")
    elif name == "TextAnalyzer":
        language_codes(estimator.language)
        (_STRINGS | NONE).check_parameter(estimator, "stop_words")
        (_STRINGS | NONE).check_parameter(estimator, "boilerplate")
        (_STRINGS | NONE).check_parameter(estimator, "keep_words")
        FLAG.check_parameter(estimator, "drop_frames")


def check_attributes(estimator: Any, name: str) -> None:
    """Raise a `ValueError` unless the fitted attributes agree with each other."""
    fitted = vars(estimator)
    if name == "TextVectorizer" and classes.has_fitted_attributes(estimator):
        _check_text_vectorizer(fitted)
    elif name in classes.VECTORIZERS and "vocabulary_" in fitted:
        _check_column_numbers(fitted["vocabulary_"], name)
    if name == "TextAnalyzer" and not _STRINGS_BY_WORD.accepts(fitted.get("spellings_", {})):
        raise ValueError(f"TextAnalyzer.spellings_ is not {_STRINGS_BY_WORD.description}.")
    if "n_features_in_" in fitted:
        _check_widths(fitted, name)
    if name in ("SGDClassifier", "Perceptron") and "coef_" in fitted:
        _check_rows_of_weights(fitted, name)


def _check_text_vectorizer(fitted: dict[str, Any]) -> None:
    """Check that a fitted `TextVectorizer` has all that a fit leaves, each of the right kind."""
    for attribute, rule in _TEXT_VECTORIZER_ATTRIBUTES.items():
        if attribute not in fitted:
            raise ValueError(f"Its TextVectorizer is fitted, but has no {attribute}.")
        if not rule.accepts(fitted[attribute]):  # `check` would quote a whole vocabulary.
            raise ValueError(f"TextVectorizer.{attribute} is not {rule.description}.")
    _check_column_numbers(fitted["vocabulary_"], "TextVectorizer")
    keys = fitted["keys_"]
    if not len(set(keys)) == len(keys) == len(fitted["vocabulary_"]):
        raise ValueError("TextVectorizer.keys_ does not have one key for each column.")
    if not all(map(_is_key, [*keys, *fitted["spellings_"].values()])):
        raise ValueError("TextVectorizer has a key that is not a word or a phrase.")


def _is_key(key: str) -> bool:
    words = key.split()
    return key == " ".join(words) and 0 < len(words) <= _MOST_KEY_WORDS


def _check_column_numbers(vocabulary: dict[str, int], name: str) -> None:
    """Check that a vectorizer's vocabulary gives each column exactly one word."""
    if sorted(vocabulary.values()) != list(range(len(vocabulary))):
        raise ValueError(f"The words of {name} do not number its columns from 0 up.")


def _check_widths(fitted: dict[str, Any], name: str) -> None:
    """Check that each array that describes the input's columns is as wide as the input."""
    attributes = list(_PER_COLUMN)
    if classes.is_topic_model(name):
        attributes.append("vocabulary_")  # It is an array here, and a dict in a vectorizer.
    for attribute in attributes:
        array = fitted.get(attribute)
        if array is not None and array.shape[-1] != fitted["n_features_in_"]:
            raise ValueError(f"{name}.{attribute} does not have one entry for each column.")


def _check_rows_of_weights(fitted: dict[str, Any], name: str) -> None:
    """Check that there are weights and an intercept for each class. Two classes share one row."""
    n_classes = len(fitted["classes_"])
    n_rows = n_classes if n_classes > 2 else 1
    intercepts = {fitted[key].size for key in _INTERCEPTS if key in fitted}
    averages = {len(np.atleast_2d(fitted[key])) for key in fitted if key.endswith("_coef")}
    if intercepts | averages != {n_rows} or len(fitted["coef_"]) != n_rows:
        raise ValueError(f"The weights of {name} do not match its classes.")
