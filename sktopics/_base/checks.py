"""The one way to check a parameter or an argument: a `Rule`, such as ``COUNT | NONE``."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from os import PathLike
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Rule:
    """The values that an argument may take, and the words that describe them in an error.

    Examples
    --------
    >>> (COUNT | AUTO).check(0, "batch_size")
    Traceback (most recent call last):
    ValueError: batch_size must be a whole number from 1 up or 'auto', got 0.
    """

    description: str
    accepts: Callable[[Any], bool]

    def __or__(self, other: "Rule") -> "Rule":
        """Return the rule that accepts what either of the two does."""
        return Rule(
            f"{self.description} or {other.description}",
            lambda value: self.accepts(value) or other.accepts(value),
        )

    def check(self, value: Any, name: str) -> None:
        """Raise a `ValueError` that names the argument, unless this rule accepts its value."""
        if not self.accepts(value):
            raise ValueError(f"{name} must be {self.description}, got {value!r}.")

    def check_parameter(self, estimator: Any, name: str) -> Any:
        """Check an estimator's parameter of that name, and return its value."""
        value = getattr(estimator, name)
        self.check(value, f"The {name!r} parameter of {type(estimator).__name__}")
        return value


def one_of(*choices: str | None) -> Rule:
    """Return the rule that accepts just these values."""
    description = " or ".join(map(repr, choices))
    return Rule(description, lambda value: isinstance(value, str | None) and value in choices)


def whole_number(least: int) -> Rule:
    """Return the rule that accepts the integers from `least` up."""
    return Rule(
        f"a whole number from {least} up",
        lambda value: is_number(value) and isinstance(value, Integral) and int(value) >= least,
    )


def is_number(value: Any) -> bool:
    """Return whether the value is a finite real number. True and False are not numbers."""
    if isinstance(value, bool):
        return False
    return isinstance(value, Integral) or (isinstance(value, Real) and math.isfinite(value))


def _is_generator(value: Any) -> bool:
    return isinstance(value, np.random.RandomState | np.random.Generator)


def _is_word_lists(value: Any) -> bool:
    """Return whether the value is a sequence of collections. A plain list of words is not."""
    if not isinstance(value, list | tuple | np.ndarray):
        return False
    return all(np.iterable(words) and not isinstance(words, str) for words in value)


AUTO = one_of("auto")
NONE = one_of(None)
FLAG = Rule("True or False", lambda value: isinstance(value, bool | np.bool_))
WHOLE = whole_number(0)
COUNT = whole_number(1)
WEIGHT = Rule("a number of 0 or more", lambda value: is_number(value) and value >= 0)
POSITIVE = Rule("a number above 0", lambda value: is_number(value) and value > 0)
SHARE = Rule("a number from 0 to 1", lambda value: is_number(value) and 0 <= value <= 1)
RATE = Rule(
    "a number from 0 up to, but not including, 1",
    lambda value: is_number(value) and 0 <= value < 1,
)
PATH = Rule("a path", lambda value: isinstance(value, str | PathLike))
SEED = WHOLE | Rule("a NumPy random generator", _is_generator)
WORD_LISTS = Rule('a list of lists of words, such as [["film", "actor"]],', _is_word_lists)
