"""A skorch net that is built from a training progress, and gives one back. `Trainer` runs it."""

from copy import copy
from itertools import accumulate
from typing import Any, Self

import torch
from skorch import NeuralNet
from skorch.callbacks import Callback, EpochTimer
from skorch.history import History
from torch import Tensor, nn

from sktopics._fit.training.callbacks import copy_callback
from sktopics._fit.training.optimizer import RowAdam
from sktopics._topics.network import is_word_table
from sktopics._topics.progress import Moments, TrainingProgress
from sktopics._topics.state import FittedState


class ResumableNet(NeuralNet):
    """The state of a skorch net: its module, optimiser, history and callbacks.

    The attributes from `seed` to `loss_sum` are described in `TrainingProgress`.
    """

    seed: int
    lazy_updates: bool
    trainable: list[str]
    n_steps: int
    losses: list[float]
    position: int
    loss_sum: Tensor
    lr: float
    history: History
    callbacks_: list[tuple[str, Callback]]
    given_callbacks: list[Any]  # the user's own, of which `callbacks` holds copies

    @classmethod
    def from_state(cls, state: FittedState, earlier: "ResumableNet | None" = None) -> Self:
        """Return a net that shares the state's network and Adam's moments.

        It goes on with the history and the callbacks of `earlier`, the net of the model's last
        call, and leaves that as it is. A model that came from a file has no such net.
        """
        net = cls(
            module=state.network,
            criterion=nn.Identity,  # the module returns its own loss
            optimizer=RowAdam,
            lr=state.progress.learning_rate,
            train_split=None,
            verbose=0,
            device=None,  # the module stays where it is
            use_caching=False,  # a step predicts nothing, so a scoring callback must ask
        )
        net.seed = state.progress.seed
        net.lazy_updates = state.progress.lazy_updates
        net.trainable = state.progress.trainable
        net.given_callbacks = []
        net.initialize()
        net.device = str(state.device)
        net.set_progress(state.progress)
        if earlier is None:
            net.rebuild_history()
        else:
            net._go_on_from(earlier)
        return net

    def get_progress(self) -> TrainingProgress:
        """Return the progress so far, which shares the net's tensors and its list of losses."""
        moments = {}
        for name, weight in self.module_.named_parameters():
            if weight in self.optimizer_.state:
                moments[name] = Moments(**self.optimizer_.state[weight])
        return TrainingProgress(
            seed=self.seed,
            learning_rate=self.lr,
            lazy_updates=self.lazy_updates,
            trainable=self.trainable,
            moments=moments,
            n_steps=self.n_steps,
            losses=self.losses,
            position=self.position,
            loss_sum=self.loss_sum,
        )

    def set_progress(self, progress: TrainingProgress) -> None:
        """Take over the steps, losses and moments. Training then changes those in place."""
        self.n_steps = progress.n_steps
        self.losses = progress.losses
        self.position = progress.position
        self.loss_sum = progress.loss_sum
        for name, weight in self.module_.named_parameters():
            if name in progress.moments:
                self.optimizer_.state[weight] = dict(vars(progress.moments[name]))

    def rebuild_history(self) -> None:
        """Replace the history with a row for each epoch so far, from the losses alone."""
        self.history = History()
        lowest_so_far = accumulate(self.losses, min)
        for epoch, (loss, lowest) in enumerate(zip(self.losses, lowest_so_far, strict=True), 1):
            row = {"epoch": epoch, "train_loss": loss, "lowest_loss": lowest, "batches": []}
            self.history.append(row)

    def configure(self, learning_rate: float, callbacks: list[Any] | None, verbose: int) -> None:
        """Take over a call's parameters. Callbacks that are the same go on from where they were."""
        self.verbose = verbose
        if learning_rate != self.lr:
            self.lr = learning_rate
            for group in self.optimizer_.param_groups:
                group["lr"] = learning_rate
        callbacks = callbacks or []
        if callbacks != self.given_callbacks:
            self._replace_callbacks(callbacks)

    def get_steering(self) -> dict[str, Any]:
        """Return what callbacks can set, as JSON values: Adam's settings and the weights to train.

        The keys are the arguments of `set_steering`.
        """
        groups = []
        for group in self.optimizer_.param_groups:
            groups.append({key: value for key, value in group.items() if key != "params"})
        return {"groups": groups, "unfrozen": self.unfrozen_names()}

    def set_steering(self, groups: list[dict[str, Any]], unfrozen: list[str]) -> None:
        """Give each of Adam's groups just these settings, and freeze all but the named weights."""
        for group, settings in zip(self.optimizer_.param_groups, groups, strict=True):
            own = {"params": group["params"], "lazy": group["lazy"]}
            group.clear()
            group.update(settings | own)
        for name, weight in self.module_.named_parameters():
            weight.requires_grad_(name in unfrozen)

    def unfrozen_names(self) -> list[str]:
        """Return the names of the weights that a step would now train."""
        return [name for name, weight in self.module_.named_parameters() if weight.requires_grad]

    def move(self, device: torch.device) -> None:
        """Move the module and the moments, in place, as callbacks may refer to them too."""
        self.device = str(device)
        self.module_.to(device)
        self.loss_sum = self.loss_sum.to(device)
        for moments in self.optimizer_.state.values():
            moments["mean"] = moments["mean"].to(device)
            moments["square"] = moments["square"].to(device)

    def get_default_callbacks(self) -> list[tuple[str, Callback]]:
        return [("epoch_timer", EpochTimer())]

    def initialize_optimizer(self) -> Self:
        """Make an Adam with a group for the lazily updated word tables, and one for the rest."""
        dense = []
        lazy = []
        for name, weight in self.module_.named_parameters():
            if self.lazy_updates and is_word_table(name):
                lazy.append(weight)
            else:
                dense.append(weight)
        groups = [{"params": dense, "lazy": False}, {"params": lazy, "lazy": True}]
        self.optimizer_ = RowAdam([group for group in groups if group["params"]], self.lr)
        return self

    def _go_on_from(self, earlier: "ResumableNet") -> None:
        """Take copies of an earlier net's history and callbacks, and all that those have set."""
        self.history = History({**row, "batches": row["batches"][:]} for row in earlier.history)
        if not earlier.given_callbacks:
            return
        self.given_callbacks = earlier.given_callbacks
        self.callbacks_ = [(name, copy(callback)) for name, callback in earlier.callbacks_]
        self.callbacks = self.callbacks_[len(self.get_default_callbacks()) :]
        self.set_steering(**earlier.get_steering())

    def _replace_callbacks(self, callbacks: list[Any]) -> None:
        """Start copies of these callbacks, and undo what the earlier ones have set."""
        self.callbacks = [copy_callback(item, len(self.losses), self.n_steps) for item in callbacks]
        self.given_callbacks = callbacks
        self.initialize_callbacks()
        plain = {**self.optimizer_.defaults, "lr": self.lr}
        self.set_steering([plain] * len(self.optimizer_.param_groups), self.trainable)
        if len(self.history) != len(self.losses):  # callbacks count epochs by its length
            self.rebuild_history()

    # skorch's pickling maps GPU tensors, and stores the module twice. A net is on the CPU when its
    # model is pickled, so it needs neither. If a callback pickles it, the corpus is left out.
    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "run": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
