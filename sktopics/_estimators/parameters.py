"""Declare each parameter of a topic model once. Its constructor and its checks follow from that."""

from dataclasses import field, make_dataclass, replace
from inspect import get_annotations
from typing import Any, TypeVar, dataclass_transform

from sktopics._base.checks import Rule
from sktopics._fit.spec import Lookup, Parameter

T = TypeVar("T")


def parameter(
    rule: Rule, shapes: str, *, default: Any, lookup: Lookup | None = None, kw_only: bool = True
) -> Any:
    """Declare a parameter, in the body of a class that has `@parameterised`."""
    return Parameter(default, rule, shapes, lookup, kw_only)


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(parameter,))
def parameterised(cls: type[T]) -> type[T]:
    """Give an estimator class an `__init__` that only stores its declared parameters.

    The declarations go to `cls._declared`, and the class's `_complete_docstring` is then called.
    The class does not become a dataclass, or Dask would take two fitted models for equal.
    """
    declared = _take_declarations(cls)
    fields = []
    for name, declaration in declared.items():
        options = field(default=declaration.default, kw_only=declaration.kw_only)
        fields.append((name, declaration.annotation, options))
    estimator: Any = cls
    estimator.__init__ = vars(make_dataclass(cls.__name__, fields))["__init__"]
    estimator._declared = declared
    estimator._complete_docstring()
    return cls


def _take_declarations(cls: type) -> dict[str, Parameter]:
    """Remove the declarations from the class's body, and return them before the inherited ones.

    A plain value under an inherited parameter's name is a new default for it.
    """
    inherited = dict(getattr(cls, "_declared", {}))
    own = {}
    for name, annotation in get_annotations(cls).items():
        value = vars(cls).get(name)
        if isinstance(value, Parameter):
            own[name] = replace(value, annotation=annotation)
            inherited.pop(name, None)
            delattr(cls, name)
        elif name in inherited:
            inherited[name] = replace(inherited[name], default=value)
            delattr(cls, name)
    return own | inherited
