"""Rebuild an estimator from the JSON and the arrays of a model file."""

from typing import Any

import numpy as np

from sktopics._persistence import checks, classes, migrations
from sktopics._persistence.trust import restrict_settings
from sktopics._persistence.values import ValueReader
from sktopics._persistence.vocabulary_migration import adapt_to_word_rules


class Reader(ValueReader):
    """Turns JSON back into plain values and estimators, and checks each estimator.

    Parameters
    ----------
    arrays : dict of str to ndarray
        The file's arrays. Each is removed when it is used.
    trusted : bool
        Whether to accept the settings that a stranger could misuse.
    version : int
        The file's format, from which topic models are brought up to date.

    Attributes
    ----------
    dropped_parameters : list of str
        A sentence on each parameter that was dropped because the installed scikit-learn lacks it.
    """

    def __init__(self, arrays: dict[str, np.ndarray], trusted: bool, version: int) -> None:
        super().__init__(arrays)
        self.trusted = trusted
        self.version = version
        self.dropped_parameters: list[str] = []

    def _read_object(self, node: dict[str, Any]) -> Any:
        """Return the estimator that the node describes. Any other node is a `ValueError`."""
        if node["type"] != "estimator":
            raise ValueError(f"It holds a value of the unknown type {node['type']!r}.")
        name = node["class"]
        estimator = classes.class_named(name)(**self._read_parameters(node))
        attributes = self._read_attributes(node)
        vars(estimator).update(attributes)

        checks.check_parameters(estimator, name)
        if self.version < 5 and name in classes.VECTORIZERS:
            adapt_to_word_rules(estimator, name)
        checks.check_attributes(estimator, name)
        if not self.trusted:
            restrict_settings(estimator, name)

        if "output" in node:
            estimator.set_output(transform=node["output"])
        if classes.is_topic_model(name):
            _replace_missing_device(estimator)
            self._restore_state(estimator, attributes, node)
        elif name == "TopicVectorizer":
            estimator._note_parameters()
        return estimator

    def _read_parameters(self, node: dict[str, Any]) -> dict[str, Any]:
        """Return the arguments for the estimator's constructor in the installed release."""
        name = node["class"]
        known = classes.defaults_of(name)
        parameters = {}
        for key, value in self.read_all(node["parameters"]).items():
            if key in known:
                parameters[key] = value
            elif classes.is_from_sklearn(name):
                self.dropped_parameters.append(
                    f"{name} has no parameter {key!r} here, so {key}={value!r} is dropped and "
                    "results may differ."
                )
            else:
                raise ValueError(f"{name} has no parameter {key!r} in this release.")
        if classes.is_topic_model(name):
            migrations.upgrade_parameters(self.version, parameters)
        return parameters

    def _read_attributes(self, node: dict[str, Any]) -> dict[str, Any]:
        """Return the fitted attributes. Any other name is refused, as it could hide a method."""
        name = node["class"]
        attributes = self.read_all(node["attributes"])
        for alias, first_name in node.get("aliases", {}).items():
            attributes[alias] = attributes[first_name]
        for attribute in attributes:
            if not classes.is_saved_attribute(name, attribute):
                raise ValueError(f"{name} has no fitted attribute {attribute!r}.")
        return attributes

    def _restore_state(self, model: Any, attributes: dict[str, Any], node: dict[str, Any]) -> None:
        """Give a topic model its network and the rest of its fitted state, if it was fitted."""
        if "state" in node:
            state = self.read_all(node["state"])
            arrays = self.read_all(node["arrays"])
            migrations.upgrade_state(self.version, node["class"], state, arrays)
            model._unpack(attributes, state, arrays)
        elif attributes:
            raise ValueError(f"Its {node['class']} has fitted attributes, but no network.")


def _replace_missing_device(model: Any) -> None:
    """Set `device` to "auto" if the model was trained on a GPU that this machine lacks."""
    from sktopics._fit.devices import resolve_device  # Only a topic model needs torch.

    try:
        resolve_device(model.device)
    except ValueError:
        model.device = "auto"
