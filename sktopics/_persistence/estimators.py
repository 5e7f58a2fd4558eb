"""Estimators as JSON: a class's key, its parameters and what it has learned."""

import inspect
from typing import Any

import numpy as np
from scipy.sparse import issparse

from sktopics._persistence import checks, classes, migrations
from sktopics._persistence.values import ValueReader, ValueWriter
from sktopics.embeddings._documents import is_name

_COVERED = (
    "sktopics.save covers its topic models, TopicVectorizer, TopicClassifier, and pipelines of "
    "these with scikit-learn's text vectorizers, TextVectorizer, TextAnalyzer, LemmaAnalyzer, "
    "scalers and linear "
    "classifiers, but not their subclasses. Leave it out, or use pickle for a file that only you "
    "will load."
)


class Writer(ValueWriter):
    def __init__(self, training_state: bool) -> None:
        super().__init__()
        self.training_state = training_state

    def _other(self, value: Any, where: str) -> Any:
        if (type(value).__module__, type(value).__name__) == ("torch", "device"):
            return str(value)
        name = classes.name_of(value)
        if name is None:
            raise TypeError(f"Cannot save {where}: {_refusal(value)}")
        attributes = _attributes(value, name)
        aliases = _take_aliases(attributes)
        node = {
            "type": "estimator",
            "class": name,
            "parameters": self.write_all(_parameters(value, name, where), where),
            "attributes": self.write_all(attributes, where),
        }
        if aliases:
            node["aliases"] = aliases
        if output := vars(value).get("_sklearn_output_config"):
            node["output"] = output["transform"]
        if classes.is_topic_model(name) and value.__sklearn_is_fitted__():
            values, arrays = value._pack(self.training_state)
            node["state"] = self.write_all(values, f"{where}.state")
            node["arrays"] = self.write_all(arrays, where)
        return node


class Reader(ValueReader):
    def __init__(self, arrays: dict[str, np.ndarray], trusted: bool, version: int) -> None:
        super().__init__(arrays)
        self.trusted, self.version = trusted, version
        self.cautions: list[str] = []

    def _other(self, node: dict[str, Any]) -> Any:
        if node["type"] != "estimator":
            raise ValueError(f"It holds a value of the unknown type {node['type']!r}.")
        name = node["class"]
        estimator = classes.class_named(name)(**self._parameters(name, node["parameters"]))
        attributes = self.read_all(node["attributes"])
        attributes |= {alias: attributes[key] for alias, key in node.get("aliases", {}).items()}
        for attribute, value in attributes.items():
            if not classes.is_kept(name, attribute):
                raise ValueError(f"{name} has no fitted attribute {attribute!r}.")
            vars(estimator)[attribute] = value
        checks.check_attributes(estimator, name)
        if not self.trusted:
            checks.disarm(estimator, name)
        if "output" in node:
            estimator.set_output(transform=node["output"])
        if classes.is_topic_model(name):
            self._restore_topics(estimator, attributes, node)
        elif name == "TopicVectorizer":
            estimator._note_parameters()
        return estimator

    def _parameters(self, name: str, nodes: dict[str, Any]) -> dict[str, Any]:
        parameters, known = self.read_all(nodes), classes.defaults_of(name)
        for unknown in [key for key in parameters if key not in known]:
            if classes.is_ours(name):
                raise ValueError(f"{name} has no parameter {unknown!r} in this release.")
            self.cautions.append(
                f"{name} has no parameter {unknown!r} here, so {unknown}="
                f"{parameters.pop(unknown)!r} is dropped and results may differ."
            )
        if classes.is_topic_model(name):
            migrations.upgrade_parameters(self.version, parameters)
        return parameters

    def _restore_topics(self, estimator: Any, facts: dict[str, Any], node: dict[str, Any]) -> None:
        from sktopics._fit.devices import resolve_device

        try:
            resolve_device(estimator.device)
        except ValueError:  # trained on a GPU that this machine lacks
            estimator.device = "auto"
        if "state" in node:
            state, arrays = self.read_all(node["state"]), self.read_all(node["arrays"])
            migrations.upgrade_state(self.version, node["class"], state, arrays)
            estimator._unpack(facts, state, arrays)
        elif facts:
            raise ValueError(f"Its {node['class']} has fitted attributes, but no network.")


def _parameters(estimator: Any, name: str, where: str) -> dict[str, Any]:
    defaults = classes.defaults_of(name)
    parameters = {key: getattr(estimator, key) for key in defaults}
    if callbacks := parameters.get("callbacks"):
        pairs = callbacks if isinstance(callbacks, list | tuple) else [callbacks]
        names = [type(item[-1] if isinstance(item, tuple) else item).__name__ for item in pairs]
        # A wrapper holds the model that it was given, and a fitted copy.
        wrapped = where.endswith((".model", ".model_"))
        owners = [where.rstrip("_"), where.rstrip("_") + "_"] if wrapped else [where]
        calls = " and ".join(f"{owner}.set_params(callbacks=None)" for owner in owners)
        raise TypeError(
            f"Cannot save {where}.callbacks ({', '.join(names)}): callbacks are code. First call "
            f"{calls}, which keeps all that was learned."
        )
    if name == "TopicVectorizer" and not is_name(parameters["encoder"]):
        parameters["encoder"] = None  # it is code, and only a fit needs it
    if name == "TextAnalyzer":
        parameters["boilerplate"] = estimator.get_params()["boilerplate"]  # digests, not lines
    if classes.is_ours(name):
        return parameters
    # scikit-learn's defaults include markers such as "deprecated", which other versions reject.
    return {
        key: value
        for key, value in parameters.items()
        if not (isinstance(value, str | float | int | None) and _same(value, defaults[key]))
    }


def _same(value: Any, default: Any) -> bool:
    return type(value) is type(default) and value == default


def _attributes(estimator: Any, name: str) -> dict[str, Any]:
    if classes.is_topic_model(name) and estimator.__sklearn_is_fitted__():
        return {key: getattr(estimator, key) for key in estimator._state.facts()}
    attributes = {key: v for key, v in vars(estimator).items() if classes.is_kept(name, key)}
    if "_label_binarizer" in attributes:  # a property in scikit-learn 1.6, but not later
        attributes["classes_"] = estimator.classes_
    if name in classes.WITH_VOCABULARY and "vocabulary_" in attributes:
        attributes["vocabulary_"] = {word: int(i) for word, i in estimator.vocabulary_.items()}
    return attributes


def _take_aliases(attributes: dict[str, Any]) -> dict[str, str]:
    """Remove second names of one array. Averaged SGD goes on differently if they come apart."""
    first: dict[int, str] = {}
    arrays = {key: value for key, value in attributes.items() if isinstance(value, np.ndarray)}
    for key, array in arrays.items():
        if first.setdefault(id(array), key) != key:
            del attributes[key]
    return {key: first[id(array)] for key, array in arrays.items() if key not in attributes}


def _refusal(value: Any) -> str:
    if inspect.isroutine(value) or inspect.isclass(value):
        return (
            f"{getattr(value, '__qualname__', value)} is code, which a model file never holds. Do "
            "that work before the pipeline, or use sktopics.text.TextAnalyzer as the analyzer."
        )
    kind = f"{type(value).__name__} (from {type(value).__module__}) is not supported."
    if hasattr(value, "best_estimator_"):
        return f"{kind} Save its best_estimator_."
    if issparse(value):
        return f"{kind} Use a dense array. A classifier's densify() undoes sparsify()."
    return f"{kind} {_COVERED}"
