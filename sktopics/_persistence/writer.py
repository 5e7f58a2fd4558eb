"""Write an estimator as JSON: the name of its class, its parameters and what it has learned."""

import inspect
from typing import Any

import numpy as np
from scipy.sparse import issparse

from sktopics._base.encoders import is_name
from sktopics._persistence import checks, classes
from sktopics._persistence.values import ValueWriter

_WHAT_CAN_BE_SAVED = (
    "sktopics.save covers sktopics' own estimators and analyzers, scikit-learn's text vectorizers, "
    "scalers and linear classifiers, and pipelines of these, but not their subclasses."
)


class Writer(ValueWriter):
    """Turns plain values and estimators into JSON, and collects their arrays.

    Parameters
    ----------
    training_state : bool
        Whether to include what a topic model needs only to go on training exactly as before.
    """

    def __init__(self, training_state: bool) -> None:
        super().__init__()
        self.training_state = training_state

    def _write_object(self, value: Any, where: str) -> Any:
        """Return the JSON of an estimator or a torch device. Anything else is a `TypeError`."""
        if _is_torch_device(value):
            return str(value)
        name = classes.name_of(value)
        if name is None:
            raise TypeError(f"Cannot save {where}: {_reason_for_refusal(value)}")
        try:
            checks.check_parameters(value, name)
        except ValueError as error:  # `load` would refuse the file.
            raise ValueError(f"Cannot save {where}. {error}") from error
        return self._write_estimator(value, name, where)

    def _write_estimator(self, estimator: Any, name: str, where: str) -> dict[str, Any]:
        attributes, aliases = _separate_aliases(_attributes_to_save(estimator, name))
        node = {
            "type": "estimator",
            "class": name,
            "parameters": self.write_all(_parameters_to_save(estimator, name, where), where),
            "attributes": self.write_all(attributes, where),
        }
        if aliases:
            node["aliases"] = aliases
        output_config = vars(estimator).get("_sklearn_output_config")  # from `set_output`
        if output_config:
            node["output"] = output_config["transform"]
        if _is_fitted_topic_model(estimator, name):
            state, arrays = estimator._pack(self.training_state)
            node["state"] = self.write_all(state, f"{where}.state")
            node["arrays"] = self.write_all(arrays, where)
        return node


def _is_torch_device(value: Any) -> bool:
    """Return whether the value is a `torch.device`, without importing torch."""
    return type(value).__module__ == "torch" and type(value).__name__ == "device"


def _is_fitted_topic_model(estimator: Any, name: str) -> bool:
    return classes.is_topic_model(name) and estimator.__sklearn_is_fitted__()


def _parameters_to_save(estimator: Any, name: str, where: str) -> dict[str, Any]:
    """Return the estimator's parameters, without any that hold code or quote a document."""
    defaults = classes.defaults_of(name)
    parameters = {key: getattr(estimator, key) for key in defaults}
    if classes.is_from_sklearn(name):
        # Its defaults include markers such as "deprecated", which its other versions reject.
        return {
            key: value for key, value in parameters.items() if not _is_default(value, defaults[key])
        }
    if parameters.get("callbacks"):
        raise _callbacks_error(parameters["callbacks"], where)
    if name == "TopicVectorizer" and not is_name(parameters["encoder"]):
        parameters["encoder"] = None  # It is code, and only a fit needs it.
    if name == "TextAnalyzer":
        # The deep parameters have digests in place of the lines.
        parameters["boilerplate"] = estimator.get_params(deep=True)["boilerplate"]
    return parameters


def _is_default(value: Any, default: Any) -> bool:
    """Return whether the value is a plain one that equals the default, and has its type."""
    is_plain = isinstance(value, str | float | int | None)
    return is_plain and type(value) is type(default) and value == default


def _callbacks_error(callbacks: Any, where: str) -> TypeError:
    """Return the error that names a model's callbacks, and the calls that remove them."""
    if not isinstance(callbacks, list | tuple):
        callbacks = [callbacks]
    names = []
    for item in callbacks:
        callback = item[-1] if isinstance(item, tuple) else item  # skorch takes (name, callback).
        names.append(type(callback).__name__)

    owners = [where]
    if where.endswith((".model", ".model_")):
        # A wrapper holds the model that it was given, and a fitted copy. Both have the callbacks.
        given = where.removesuffix("_")
        owners = [given, f"{given}_"]
    calls = " and ".join(f"{owner}.set_params(callbacks=None)" for owner in owners)
    return TypeError(
        f"Cannot save {where}.callbacks ({', '.join(names)}): callbacks are code. First call "
        f"{calls}, which keeps all that was learned."
    )


def _attributes_to_save(estimator: Any, name: str) -> dict[str, Any]:
    """Return the fitted attributes that a file holds, apart from a topic model's packed state."""
    if _is_fitted_topic_model(estimator, name):
        return {key: getattr(estimator, key) for key in estimator._state.facts()}
    attributes = {
        key: value
        for key, value in vars(estimator).items()
        if classes.is_saved_attribute(name, key)
    }
    if "_label_binarizer" in attributes:
        # A ridge classifier's `classes_` is a property in scikit-learn 1.6, but not later.
        attributes["classes_"] = estimator.classes_
    if name in classes.VECTORIZERS and "vocabulary_" in attributes:
        # As a NumPy integer, each column would take a JSON object of its own.
        vocabulary = estimator.vocabulary_
        attributes["vocabulary_"] = {word: int(column) for word, column in vocabulary.items()}
    return attributes


def _separate_aliases(attributes: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the attributes with each array once, and the first name for each of its other names.

    Averaged SGD has one array under two names, and trains on differently if they become copies.
    """
    distinct = {}
    aliases = {}
    first_names: dict[int, str] = {}  # by the array's identity
    for key, value in attributes.items():
        if id(value) in first_names:
            aliases[key] = first_names[id(value)]
            continue
        distinct[key] = value
        if isinstance(value, np.ndarray):
            first_names[id(value)] = key
    return distinct, aliases


def _reason_for_refusal(value: Any) -> str:
    """Return why a file cannot hold this value, and what to do instead."""
    if inspect.isroutine(value) or inspect.isclass(value):
        return (
            f"{getattr(value, '__qualname__', value)} is code, which a model file never holds. Do "
            "that work before the pipeline, or use sktopics.text.TextAnalyzer as the analyzer."
        )
    problem = f"{type(value).__name__} (from {type(value).__module__}) is not supported."
    if hasattr(value, "best_estimator_"):
        return f"{problem} Save its best_estimator_."
    if issparse(value):
        return f"{problem} Use a dense array. A classifier's densify() undoes sparsify()."
    return (
        f"{problem} {_WHAT_CAN_BE_SAVED} Leave it out, or use pickle for a file that only you will "
        "load."
    )
