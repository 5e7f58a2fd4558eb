"""What a checksum cannot tell: whether a file that is intact also makes sense, and is harmless."""

from typing import Any

import numpy as np

from sktopics._persistence import classes
from sktopics._persistence.patterns import is_tame

_MAX_NGRAM = 20
_PER_FEATURE = (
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
_PER_CLASS = ("intercept_", "_standard_intercept", "_average_intercept")


class NeedsTrust(ValueError):
    """A setting that is sound in one's own model, and a danger in a stranger's."""


def disarm(estimator: Any, name: str) -> None:
    """Keep a stranger's model away from the file system, and from work that never ends."""
    if classes.is_topic_model(name):
        estimator.checkpoint = None  # a later fit would write there
    elif name == "Pipeline":
        estimator.memory = None  # a later fit would unpickle what it finds there
    elif name in classes.WITH_VOCABULARY:
        if getattr(estimator, "input", None) == "filename":
            raise NeedsTrust(
                f"Its {name} has input='filename', so it would open any file that a text names."
            )
        if not all(0 <= n <= _MAX_NGRAM for n in estimator.ngram_range):
            raise NeedsTrust(
                f"Its {name} has ngram_range={estimator.ngram_range}, which could fill the memory."
            )
        pattern = getattr(estimator, "token_pattern", None)
        usual = (None, classes.defaults_of(name).get("token_pattern"))
        if pattern not in usual and not is_tame(pattern):
            raise NeedsTrust(
                f"Its {name} has token_pattern={pattern[:100]!r}, which may backtrack without end."
            )


def check_attributes(estimator: Any, name: str) -> None:
    """Compiled code indexes with these sizes, and does not check them."""
    fitted = vars(estimator)
    if name in classes.WITH_VOCABULARY and "vocabulary_" in fitted:
        columns = sorted(estimator.vocabulary_.values())
        if columns != list(range(len(columns))):
            raise ValueError(f"The words of {name} do not number its columns from 0 up.")
    words = ("vocabulary_",) if classes.is_topic_model(name) else ()
    for attribute in _PER_FEATURE + words:
        value = fitted.get(attribute)
        if value is not None and value.shape[-1] != fitted.get("n_features_in_", value.shape[-1]):
            raise ValueError(f"{name}.{attribute} does not have one entry for each column.")
    if name in ("SGDClassifier", "Perceptron") and "coef_" in fitted:
        rows = len(estimator.classes_) if len(estimator.classes_) > 2 else 1
        sizes = [fitted[key].size for key in _PER_CLASS if key in fitted]
        sizes += [len(np.atleast_2d(v)) for key, v in fitted.items() if key.endswith("_coef")]
        if set(sizes) != {rows} or len(estimator.coef_) != rows:
            raise ValueError(f"The weights of {name} do not match its classes.")
