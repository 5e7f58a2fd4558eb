"""Keep a state on the device that trained it, until something reads it."""

from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np

from sktopics._counts.rows import CPU
from sktopics._topics.state import FittedState

_MOVING = Lock()


class StateCache:
    """A stream of `partial_fit` calls thus moves no weights, and works out no topics."""

    def __init__(self, state: FittedState) -> None:
        self.latest = state  # for training to go on from, wherever it is
        self._given: dict[str, Any] = {}

    def read(self) -> FittedState:
        """The state on the CPU, so that results do not depend on where it was trained."""
        with _MOVING:
            if self.latest.device != CPU:
                self.latest = self.latest.at_rest()
            return self.latest

    @cached_property
    def topics(self) -> np.ndarray:
        return self.read().components()

    def names(self) -> list[str]:
        """The fitted attributes that are worked out when they are first asked for."""
        return ["components_", "net_", *self.latest.network.attributes()]

    def attribute(self, name: str) -> Any:
        state = self.read()
        if name == "net_":
            return state.trainer
        if name not in self._given:
            if name == "components_":
                self._given[name] = state.columns.widened(self.topics, shares=True)
            else:
                self._given[name] = state.weights(name)
        return self._given[name]

    def __getstate__(self) -> dict[str, Any]:
        self.read()
        return vars(self)
