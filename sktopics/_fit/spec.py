"""Declare each parameter once, and freeze an estimator's values for one call."""

import reprlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, make_dataclass, replace
from inspect import get_annotations
from numbers import Integral
from types import MappingProxyType
from typing import Any, Self, TypeVar, dataclass_transform

import numpy as np

from sktopics._base.checks import Rule
from sktopics._base.fingerprint import fingerprint
from sktopics._estimators.docstrings import fill_docstring
from sktopics._fit.networks.network import TopicNetwork
from sktopics._topics.columns import Columns

T = TypeVar("T")
Lookup = Callable[[Any, Columns], np.ndarray | None]

# What a parameter shapes.
WEIGHTS = "weights"  # their layout or meaning, so it cannot change once a model has begun
LOSS = "loss"  # the network finds it in its `settings`
COURSE = "course"  # neither of those, but still the result
NOTHING = "nothing"  # a checkpoint resumes, and ranks work together, whatever its value


@dataclass(frozen=True)
class Parameter:
    default: Any
    rule: Rule
    shapes: str
    lookup: Lookup | None = None  # turns the value into an array with one row a column
    kw_only: bool = True
    annotation: Any = Any


def parameter(
    rule: Rule, shapes: str, *, default: Any, lookup: Lookup | None = None, kw_only: bool = True
) -> Any:
    """Declare a parameter, in the body of a class that has `@parameterised`."""
    return Parameter(default, rule, shapes, lookup, kw_only)


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(parameter,))
def parameterised(cls: type[T]) -> type[T]:
    """Give the class an `__init__` that only stores. A plain value is a new default for a base's.

    The class does not become a dataclass, or Dask would take two fitted models for equal.
    """
    inherited, own = dict(getattr(cls, "_declared", {})), {}
    for name, annotation in get_annotations(cls).items():
        if isinstance(value := vars(cls).get(name), Parameter):
            own[name] = replace(value, annotation=annotation)
        elif name in inherited:
            inherited[name] = replace(inherited[name], default=value)
        else:
            continue
        delattr(cls, name)
    declared = own | {name: p for name, p in inherited.items() if name not in own}
    fields = [
        (name, p.annotation, field(default=p.default, kw_only=p.kw_only))
        for name, p in declared.items()
    ]
    built: Any = cls
    built.__init__ = vars(make_dataclass(cls.__name__, fields))["__init__"]
    built._declared = declared
    built.__doc__ = fill_docstring(cls.__doc__, {name: p.default for name, p in declared.items()})
    return cls


@dataclass(frozen=True)
class Spec:
    """All that a fit knows of the estimator. Each parameter is an attribute."""

    model: str
    network: type[TopicNetwork]
    declared: Mapping[str, Parameter]
    values: Mapping[str, Any]

    @classmethod
    def of(cls, estimator: Any, *, check: bool = True) -> Self:
        declared, values = estimator._declared, {}
        for name, p in declared.items():
            value = cls.checked(estimator, name) if check else getattr(estimator, name)
            values[name] = value if p.lookup else _plain(value)
        return cls(type(estimator).__name__, estimator._network, declared, MappingProxyType(values))

    @staticmethod
    def checked(estimator: Any, name: str) -> Any:
        return estimator._declared[name].rule.check_parameter(estimator, name)

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("values", ()):
            raise AttributeError(name)
        return self.values[name]

    def shaping(self, *shapes: str, columns: Columns | None = None) -> dict[str, Any]:
        """The parameters of these kinds. With `columns`, tables of words are looked up."""
        values = {n: self.values[n] for n, p in self.declared.items() if p.shapes in shapes}
        for name in values:
            if columns and (lookup := self.declared[name].lookup):
                values[name] = lookup(values[name], columns)
        return values

    @property
    def names_columns(self) -> bool:
        """Whether a parameter says something about particular columns."""
        tables = (self.values[name] for name, p in self.declared.items() if p.lookup)
        return bool(self.seed_words) or any(table is not None for table in tables)

    def check_unchanged(self, fixed: dict[str, Any], columns: Columns) -> None:
        """Refuse to go on training weights that other values shaped."""
        for name, new in self.shaping(WEIGHTS).items():
            old, lookup = fixed[name], self.declared[name].lookup
            if lookup and old is not new:
                if fingerprint(lookup(old, columns)) != fingerprint(lookup(new, columns)):
                    raise changed_midway(name, old, new)
            elif not lookup and old != new:
                raise changed_midway(name, old, new)

    def fingerprint(self, columns: Columns) -> str:
        """Equal for two fits that would make the same of the same counts."""
        values = self.shaping(WEIGHTS, LOSS, COURSE, columns=columns)
        if not isinstance(self.random_state, Integral):
            values["random_state"] = None
        settings = (part for item in sorted(values.items()) for part in item)
        return fingerprint(self.model, _plain(columns.words), columns.count, *settings)


def _plain(value: Any) -> Any:
    """The value with NumPy scalars and sequences as JSON's own types."""
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def changed_midway(name: str, old: Any, new: Any) -> ValueError:
    """Return the error for a parameter that was changed between two calls that train one model."""
    return ValueError(
        f"{name} was {reprlib.repr(old)} when training began, and cannot become "
        f"{reprlib.repr(new)} midway. Set it back, or fit with warm_start=False."
    )
