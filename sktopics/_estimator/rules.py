"""The values that a parameter may take, each with its words for an error message."""

import math
import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from os import PathLike
from typing import Any

import numpy as np
import torch

from sktopics.embeddings import WordVectors


@dataclass(frozen=True)
class Rule:
    text: str
    accepts: Callable[[Any], bool]

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(f"{self.text} or {other.text}", lambda v: self.accepts(v) or other.accepts(v))

    def checked(self, estimator: Any, name: str) -> Any:
        """The value of that parameter, if this rule accepts it."""
        if not self.accepts(value := getattr(estimator, name)):
            owner = type(estimator).__name__
            raise ValueError(
                f"The {name!r} parameter of {owner} must be {self.text}. Got {value!r}."
            )
        return value


def one_of(*choices: str | None) -> Rule:
    text = " or ".join(map(repr, choices))
    return Rule(text, lambda v: isinstance(v, str | None) and v in choices)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _is_word_lists(value: Any) -> bool:
    is_list = isinstance(value, list | tuple | np.ndarray)
    return is_list and all(np.iterable(words) and not isinstance(words, str) for words in value)


WEIGHT = Rule("a number of 0 or more", lambda v: _is_number(v) and v >= 0)
WHOLE = Rule("an integer of 0 or more", lambda v: isinstance(v, Integral) and WEIGHT.accepts(v))
COUNT = Rule("an integer above 0", lambda v: WHOLE.accepts(v) and v > 0)
POSITIVE = Rule("a number above 0", lambda v: _is_number(v) and v > 0)
RATE = Rule("a number from 0 up to, but not including, 1", lambda v: _is_number(v) and 0 <= v < 1)
SHARE = Rule("a number from 0 to 1", lambda v: _is_number(v) and 0 <= v <= 1)
FLAG = Rule("True or False", lambda v: isinstance(v, bool | np.bool_))
AUTO, NONE = one_of("auto"), one_of(None)

DEVICE = Rule("a device's name", lambda v: isinstance(v, str | torch.device))
PATH = Rule("a path", lambda v: isinstance(v, str | PathLike))
WORDS = Rule('a list of lists of words, such as [["film", "actor"]],', _is_word_lists) | NONE
CALLBACKS = Rule("a list of skorch callbacks", lambda v: isinstance(v, list | tuple))
VECTORS = Rule(
    "an array with one row for each column of X, WordVectors (see WordVectors.from_file)",
    lambda v: isinstance(v, WordVectors | list) or hasattr(v, "__array__"),
)
SEED = Rule("an integer of 0 or more", lambda v: isinstance(v, Integral) and int(v) >= 0) | Rule(
    "a NumPy random generator", lambda v: isinstance(v, np.random.RandomState | np.random.Generator)
)


def changed_midway(name: str, old: Any, new: Any) -> ValueError:
    return ValueError(
        f"{name} was {reprlib.repr(old)} when training began, and cannot become "
        f"{reprlib.repr(new)} midway. Set it back, or fit with warm_start=False."
    )
