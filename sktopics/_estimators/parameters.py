"""Rules for constructor parameters, checked when fitting starts."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from os import PathLike
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Rule:
    text: str
    accepts: Callable[[Any], bool]

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(f"{self.text} or {other.text}", lambda v: self.accepts(v) or other.accepts(v))


def one_of(*choices: str | None) -> Rule:
    text = " or ".join(map(repr, choices))
    return Rule(text, lambda v: isinstance(v, str | None) and v in choices)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


COUNT = Rule(
    "an integer above 0", lambda v: _is_number(v) and isinstance(v, Integral) and int(v) > 0
)
POSITIVE = Rule("a number above 0", lambda v: _is_number(v) and v > 0)
WEIGHT = Rule("a number of 0 or more", lambda v: _is_number(v) and v >= 0)
RATE = Rule("a number from 0 up to, but not including, 1", lambda v: _is_number(v) and 0 <= v < 1)
FLAG = Rule("True or False", lambda v: isinstance(v, bool | np.bool_))
AUTO, NONE = one_of("auto"), one_of(None)

SHARED = {
    "n_components": COUNT,
    "max_iter": COUNT | AUTO,
    "batch_size": COUNT | AUTO,
    "learning_rate": POSITIVE,
    "dropout": RATE,
    "word_dropout": RATE,
    "transport_weight": WEIGHT,
    "weighting": one_of("log-tfidf", "tfidf", "counts"),
    "link": one_of("softplus", "softmax"),
    "init": one_of("clusters", "random"),
    "background": FLAG,
    "readout": one_of("documents", "decoder"),
    "n_sampled_words": COUNT | NONE,
    "lazy_updates": FLAG,
    "seed_words": Rule(
        "a list of lists of words", lambda v: isinstance(v, list | tuple | np.ndarray)
    )
    | NONE,
    "label_weight": WEIGHT,
    "distributed": FLAG,
    "checkpoint": Rule("a path", lambda v: isinstance(v, str | PathLike)) | NONE,
    "checkpoint_every": COUNT,
    "callbacks": Rule("a list of skorch callbacks", lambda v: isinstance(v, list | tuple)) | NONE,
    "warm_start": FLAG,
    "verbose": FLAG | WEIGHT,
    "random_state": Rule(
        "an integer of 0 or more, a NumPy random generator",
        lambda v: (
            isinstance(v, np.random.RandomState | np.random.Generator)
            or (isinstance(v, Integral) and int(v) >= 0)
        ),
    )
    | NONE,
}


def check_parameters(estimator: Any, rules: dict[str, Rule]) -> None:
    for name, rule in rules.items():
        value = getattr(estimator, name)
        if not rule.accepts(value):
            raise ValueError(
                f"The {name!r} parameter of {type(estimator).__name__} must be {rule.text}. "
                f"Got {value!r}."
            )


def hidden_size(n_topics: int) -> int:
    """The automatic width of an encoder's hidden layer."""
    return max(128, min(2 * n_topics, n_topics + 64))


def draw_seed(random_state: Any) -> int:
    """One number from which all of a fit's draws follow. No global generator is touched."""
    if isinstance(random_state, Integral):
        return int(random_state)
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    return int(np.random.default_rng(random_state).integers(2**31 - 1))


def plain(value: Any) -> Any:
    """The value with NumPy scalars and tuples as JSON's own types."""
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value
