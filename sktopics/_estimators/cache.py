"""Where an estimator keeps its fitted state, and what has been worked out from it."""

from dataclasses import replace
from functools import cached_property
from threading import Lock
from typing import Any, Self

import numpy as np

from sktopics._base.torch_modes import plain_torch
from sktopics._counts.rows import CPU
from sktopics._fit.training.trainer import Trainer
from sktopics._topics.components import network_attribute, topic_components
from sktopics._topics.state import FittedState

_MOVING = Lock()  # threads may read one model at once. A lock of its own could not be pickled


class StateCache:
    """A fitted state, which stays on the device that trained it until something reads it.

    A stream of `partial_fit` calls thus moves no weights, and works out no topics.

    Attributes
    ----------
    latest : FittedState
        The state wherever it is, for training to go on from.
    net : Trainer or None
        The skorch net of the last call, with its history and callbacks. It shares the state's
        network and moments. A model from a file has none until `net_` is asked for.
    """

    def __init__(self, state: FittedState, net: Trainer | None = None) -> None:
        self.latest = state
        self.net = net
        self._arrays: dict[str, np.ndarray] = {}

    def with_state(self, state: FittedState) -> Self:
        """Return a cache for a changed form of this state, whose history and callbacks go on."""
        if self.net is None or state.network is self.latest.network:
            return type(self)(state, self.net)
        with plain_torch():
            return type(self)(state, Trainer.from_state(state, self.net))

    def read(self) -> FittedState:
        """Return the state on the CPU, so that results do not depend on where it was trained."""
        with _MOVING:
            if self.latest.device != CPU:
                self._move_to_cpu()
            return self.latest

    @cached_property
    def topics(self) -> np.ndarray:
        """Topics x the rows of the word tables: `components_`, less any columns not in use."""
        return topic_components(self.read())

    def names(self) -> list[str]:
        """Return the fitted attributes that are worked out when they are first asked for."""
        return ["components_", "net_", *self.latest.network.attributes()]

    def attribute(self, name: str) -> Any:
        """Return the fitted attribute of this name, which is one of `names`."""
        state = self.read()
        if name == "net_":
            return self._get_net()
        if name not in self._arrays:
            if name == "components_":
                self._arrays[name] = state.columns.widened(self.topics, shares=True)
            else:
                self._arrays[name] = network_attribute(state, name)
        return self._arrays[name]

    def _get_net(self) -> Trainer:
        if self.net is None:
            with plain_torch():
                self.net = Trainer.from_state(self.latest)
        return self.net

    @plain_torch()
    def _move_to_cpu(self) -> None:
        net = self._get_net()
        net.move(CPU)  # and with it the state's network
        self.latest = replace(self.latest.with_sums_on(CPU), progress=net.get_progress())

    def __getstate__(self) -> dict[str, Any]:
        self.read()  # a pickle must open without a GPU
        return vars(self)
