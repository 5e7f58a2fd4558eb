"""How far a network has been trained: the values from which a later call goes on exactly."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

import numpy as np
import torch
from torch import Tensor

from sktopics._counts.rows import copy_table, empty_table
from sktopics._topics.network import Network, is_word_table


class RandomStream(IntEnum):
    """What a fit draws random numbers for.

    A generator is seeded with the model's seed and one of these, so no use shifts another's draws.
    """

    EPOCH_ORDER = 0
    STEP = 1
    READOUT_SAMPLE = 2
    START_SAMPLE = 3
    NEW_WORDS = 4
    TEACHER_SAMPLE = 5
    REHEARSAL = 6


@dataclass(frozen=True)
class Moments:
    """Adam's running averages for one weight."""

    step: int  # the updates that they include
    mean: Tensor  # of the gradient
    square: Tensor  # of the squared gradient

    @classmethod
    def zeros(cls, weight: Tensor) -> Self:
        """Return the moments of a weight that has had no update."""
        mean = empty_table(*weight.shape, device=weight.device).zero_()
        square = empty_table(*weight.shape, device=weight.device).zero_()
        return cls(0, mean, square)


@dataclass(frozen=True)
class TrainingProgress:
    """The part of a trainer that outlasts a call of `fit` or `partial_fit`."""

    seed: int  # all of the model's random draws follow from it
    learning_rate: float  # the estimator's in the last call, whatever a scheduler made of it
    lazy_updates: bool  # whether Adam leaves alone the words that a step did not use
    trainable: list[str]  # the weights that train unless a callback says otherwise
    moments: dict[str, Moments]  # for those weights, and for any other that a callback unfroze
    n_steps: int
    losses: list[float]  # the mean loss of each complete epoch
    position: int  # the batches taken in an unfinished epoch, or else 0
    loss_sum: Tensor  # of those batches, of shape (1,)

    @classmethod
    def untrained(
        cls, network: Network, seed: int, learning_rate: float, lazy_updates: bool
    ) -> Self:
        """Return the progress of a network that has just been built."""
        weights = dict(network.named_parameters())
        trainable = [name for name, weight in weights.items() if weight.requires_grad]
        return cls(
            seed=seed,
            learning_rate=learning_rate,
            lazy_updates=lazy_updates,
            trainable=trainable,
            moments={name: Moments.zeros(weights[name]) for name in trainable},
            n_steps=0,
            losses=[],
            position=0,
            loss_sum=network.seeds.new_zeros(1),
        )

    def generator(self, stream: RandomStream) -> np.random.Generator:
        """Return a generator for this use, which gives other numbers once more steps are taken."""
        return np.random.default_rng([self.seed, stream, self.n_steps])

    def reset_moments(self) -> Self:
        """Zero the moments in place, and return the progress of weights that were set afresh."""
        moments = {}
        for name, old in self.moments.items():
            moments[name] = Moments(0, old.mean.zero_(), old.square.zero_())
        return replace(self, moments=moments)

    def copy(self, device: torch.device, rows: Tensor | None = None) -> Self:
        """Return a copy on `device` that shares no tensor or list of losses with this one.

        With `rows`, the copy's word `i` is this one's word `rows[i]`.
        """
        moments = {}
        for name, old in self.moments.items():
            taken = rows if is_word_table(name) else None
            mean = copy_table(old.mean, device, taken)
            square = copy_table(old.square, device, taken)
            moments[name] = Moments(old.step, mean, square)
        loss_sum = copy_table(self.loss_sum, device)
        return replace(self, moments=moments, losses=list(self.losses), loss_sum=loss_sum)
