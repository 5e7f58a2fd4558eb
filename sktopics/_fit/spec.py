"""An estimator's parameters, frozen for one call of `fit`, and what each of them shapes."""

import reprlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from sktopics._base.checks import Rule
from sktopics._base.fingerprint import fingerprint
from sktopics._fit.networks.network import TopicNetwork
from sktopics._topics.columns import Columns

Lookup = Callable[[Any, Columns], np.ndarray | None]

# What a parameter shapes.
WEIGHTS = "weights"  # their layout or meaning, so it cannot change once a model has begun
LOSS = "loss"  # the network finds it in its `settings`
COURSE = "course"  # neither of those, but the course of training, and so the result
NOTHING = "nothing"  # a checkpoint resumes, and ranks work together, whatever its value


@dataclass(frozen=True)
class Parameter:
    """The declaration of one parameter."""

    default: Any
    rule: Rule
    shapes: str  # WEIGHTS, LOSS, COURSE or NOTHING
    lookup: Lookup | None = None  # for a table of words: turns it into an array with a row a column
    kw_only: bool = True
    annotation: Any = Any


@dataclass(frozen=True)
class Spec:
    """All that a fit knows of the estimator. Each parameter is an attribute: `spec.max_iter`."""

    model: str  # the name of the estimator's class
    network: type[TopicNetwork]
    declared: Mapping[str, Parameter]
    values: Mapping[str, Any]

    @classmethod
    def of(cls, estimator: Any, *, check: bool = True) -> Self:
        """Return the estimator's present parameters, each checked by its rule if `check`."""
        declared = estimator._declared
        values = {}
        for name, declaration in declared.items():
            if check:
                declaration.rule.check_parameter(estimator, name)
            value = getattr(estimator, name)
            values[name] = value if declaration.lookup else _as_json_types(value)
        return cls(type(estimator).__name__, estimator._network, declared, MappingProxyType(values))

    def __getattr__(self, name: str) -> Any:
        # `self.values` would call this method again while a copy of the spec is still empty.
        if name not in vars(self).get("values", ()):
            raise AttributeError(name)
        return self.values[name]

    def with_values(self, **values: Any) -> Self:
        """Return the spec with other values for these parameters."""
        return replace(self, values=MappingProxyType({**self.values, **values}))

    def shaping(self, *shapes: str, columns: Columns | None = None) -> dict[str, Any]:
        """Return the parameters of these kinds. With `columns`, tables of words are looked up."""
        values = {}
        for name, declaration in self.declared.items():
            if declaration.shapes not in shapes:
                continue
            values[name] = self.values[name]
            if columns is not None and declaration.lookup:
                values[name] = declaration.lookup(values[name], columns)
        return values

    @property
    def names_columns(self) -> bool:
        """Whether a parameter is about particular columns: seed words, or a table of words."""
        if self.seed_words:
            return True
        tables = [name for name, declaration in self.declared.items() if declaration.lookup]
        return any(self.values[name] is not None for name in tables)

    def check_unchanged(self, fixed: dict[str, Any], columns: Columns) -> None:
        """Refuse to go on training weights that were shaped by other values, which are `fixed`."""
        for name, new in self.shaping(WEIGHTS).items():
            old = fixed[name]
            lookup = self.declared[name].lookup
            if lookup is None:
                is_same = old == new
            elif old is new:
                is_same = True
            else:
                is_same = fingerprint(lookup(old, columns)) == fingerprint(lookup(new, columns))
            if not is_same:
                raise changed_midway(name, old, new)

    def fingerprint(self, columns: Columns) -> str:
        """Return a hash that is equal for two fits that would make the same of the same counts."""
        values = self.shaping(WEIGHTS, LOSS, COURSE, columns=columns)
        if not isinstance(self.random_state, Integral):  # a generator is never the same twice
            values["random_state"] = None
        names_and_values = []
        for name in sorted(values):
            names_and_values += [name, values[name]]
        words = _as_json_types(columns.words)
        return fingerprint(self.model, words, columns.count, *names_and_values)


def _as_json_types(value: Any) -> Any:
    """Return the value with NumPy scalars as Python's, and with sequences as lists."""
    if isinstance(value, list | tuple | np.ndarray):
        return [_as_json_types(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def changed_midway(name: str, old: Any, new: Any) -> ValueError:
    """Return the error for a parameter that was changed between two calls that train one model."""
    return ValueError(
        f"{name} was {reprlib.repr(old)} when training began, and cannot become "
        f"{reprlib.repr(new)} midway. Set it back, or fit with warm_start=False."
    )
