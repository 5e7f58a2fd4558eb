"""The skorch net. It is handed a module that maps a batch to its loss, and knows no model."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from skorch import NeuralNet
from skorch.callbacks import Callback, EarlyStopping, EpochTimer
from skorch.history import History
from torch import Tensor, nn

from sktopics._rows import Batch
from sktopics._training.batches import DeviceCorpus
from sktopics._training.callbacks import Progress, copy_callbacks
from sktopics._training.optimizer import RowAdam
from sktopics._training.team import Team

_HISTORY_KEPT = 20
_STEPS_PER_CHECK = 100  # reading the loss makes the host wait for a GPU


@dataclass
class Run:
    """One call's worth of training."""

    corpus: DeviceCorpus
    epochs: int
    n_batches: int
    team: Team = field(default_factory=Team)
    save: Callable[[], None] | None = None
    save_every: int = 1
    step_scale: float = 1.0  # multiplies the learning rate


class TopicNet(NeuralNet):
    """Trains on sparse batches, and rests on the CPU between runs.

    Each epoch's order follows from (seed, epoch) and each step's draws from (seed, step), so a
    run that resumes from `get_state` ends exactly as an unbroken one.
    """

    seed: int
    lazy_updates: bool
    history: History
    losses: list[float]
    lr: float
    position: int
    loss_sum: Tensor
    given_callbacks: Any
    run: Any  # the `Run` under way, or None
    call: Any  # the module's forward pass in that run

    @classmethod
    def around(cls, module: nn.Module, lr: float, seed: int, lazy_updates: bool) -> "TopicNet":
        net = cls(module, nn.Identity, RowAdam, lr=lr, train_split=None, verbose=0)
        net.seed, net.lazy_updates = seed, lazy_updates
        net.n_steps = 0
        net.losses = []  # the mean loss of each complete epoch
        net.position = 0  # batches already taken in the last epoch, or 0 if that one is complete
        net.loss_sum = torch.zeros(1, dtype=torch.float32)  # of those batches
        net.given_callbacks = net.run = net.call = None
        return net.initialize()

    def get_default_callbacks(self) -> list[tuple[str, Callback]]:
        return [("epoch_timer", EpochTimer()), ("progress", Progress())]

    def initialize_optimizer(self) -> "TopicNet":
        groups: dict[bool, list[Tensor]] = {False: [], True: []}
        for name, param in self.module_.named_parameters():
            if param.requires_grad:
                is_table = name.rpartition(".")[2].startswith("word_")
                groups[is_table and self.lazy_updates].append(param)
        params = [{"params": group, "lazy": lazy} for lazy, group in groups.items() if group]
        self.optimizer_ = RowAdam(params, self.lr)
        return self

    def configure(self, lr: float, callbacks: Any, verbose: int) -> None:
        """Take over settings that changed. An unchanged one keeps what a scheduler made of it."""
        self.verbose = verbose
        if lr != self.lr:
            self.lr = lr
            for group in self.optimizer_.param_groups:
                group["lr"] = lr
        if callbacks is not self.given_callbacks:
            self.callbacks, self.given_callbacks = copy_callbacks(callbacks), callbacks
            self.initialize_callbacks()

    def train(self, run: Run) -> None:
        """Like skorch's `partial_fit`, but Ctrl-C reaches the caller."""
        progress = dict(self.callbacks_)["progress"]
        try:
            self._move(run.corpus.device)
            self.run, self.call = run, run.team.wrap(self.module_).__call__
            self.max_epochs, self.optimizer_.scale = run.epochs, run.step_scale
            n_documents = run.team.total(np.array([len(run.corpus)]))[0]
            self.mean_batch = float(n_documents / (run.n_batches * run.team.size))
            if not self.callbacks:  # an endless stream of calls must not fill the memory
                del self.history[:-_HISTORY_KEPT]
            if self.verbose and run.team.rank == 0:
                progress.open(self.position, run.epochs * run.n_batches)
            self.notify("on_train_begin", X=run.corpus, y=None)
            try:
                with torch.enable_grad():
                    self.fit_loop(run.corpus)
            except KeyboardInterrupt:
                if not any(_has_stopped(callback) for _, callback in self.callbacks_):
                    raise
            self.notify("on_train_end", X=run.corpus, y=None)
            run.team.agree(self.module_)
        finally:
            progress.close()
            self.run = self.call = None
            self.optimizer_.zero_grad()
            self._move(torch.device("cpu"))
        _check_finite(all(np.isfinite(p.detach().numpy()).all() for p in self.module_.parameters()))

    def _move(self, device: torch.device) -> None:
        self.device = str(device)
        self.module_.to(device)
        self.loss_sum = self.loss_sum.to(device)
        for state in self.optimizer_.state.values():
            state.update(mean=state["mean"].to(device), square=state["square"].to(device))

    def get_iterator(self, dataset: DeviceCorpus, training: bool = False) -> "_Epochs":
        return _Epochs(self)

    def epoch_batches(self) -> Iterator[tuple[Batch, Tensor | None]]:
        run, device = self.run, self.run.corpus.device
        key = [self.seed, run.team.rank]
        order = np.random.default_rng([*key, 0, len(self.losses)]).permutation(len(run.corpus))
        # DDP, and callbacks that clip or read gradients, need them dense.
        sparse = self.lazy_updates and device.type == "cpu" and type(run.team) is Team
        sparse = sparse and not any(_reads_gradients(callback) for _, callback in self.callbacks_)
        generator = torch.Generator(device)
        for words, labels in run.corpus.batches(order, run.n_batches, self.position):
            stream = np.random.SeedSequence([*key, 1, self.n_steps])
            generator.manual_seed(int(stream.generate_state(1)[0]))
            yield Batch(words, labels, generator, sparse), labels

    def train_step_single(self, batch: tuple[Batch, Any], **fit_params: Any) -> dict[str, Any]:
        loss = self.call(batch[0])
        if self.run.team.size > 1:  # DDP gives each rank an equal say, however small its shard
            loss = loss * (len(batch[0]) / self.mean_batch)
        loss.backward()
        return {"loss": loss.detach(), "y_pred": None}

    def run_single_epoch(
        self, iterator: Any, training: bool, prefix: str, step_fn: Any, **fit_params: Any
    ) -> None:
        if iterator is None:
            return
        run, history = self.run, self.history
        for batch in iterator:
            self.notify("on_batch_begin", batch=batch, training=True)
            step = step_fn(batch)
            self.loss_sum += step["loss"]
            self.n_steps += 1
            self.position += 1
            if self.callbacks:
                history.record_batch("train_loss", step["loss"].item())
            else:
                del history[-1]["batches"][:-1]
            history.record_batch("train_batch_size", len(batch[0]))
            self.notify("on_batch_end", batch=batch, training=True, **step)
            saving = run.save is not None and self.n_steps % run.save_every == 0
            if saving or self.n_steps % _STEPS_PER_CHECK == 0:
                self._pool_loss()
            if saving:
                run.save()
        loss = self._pool_loss() / (run.n_batches * run.team.size)
        self.losses.append(loss)
        self.position = 0
        self.loss_sum.zero_()
        best = history[-2].get("lowest_loss", math.inf) if len(history) > 1 else math.inf
        history[-1].update(
            epoch=len(self.losses),
            train_loss=loss,
            train_loss_best=loss < best,
            lowest_loss=min(loss, best),
            train_batch_count=run.n_batches,
        )
        if len(history) > 1:
            del history[-2]["batches"][:-1]

    def _pool_loss(self) -> float:
        """Gather the epoch's loss so far at the first rank, so that all fail or stop together."""
        loss = float(self.run.team.total(self.loss_sum.numpy(force=True))[0])
        _check_finite(math.isfinite(loss))
        self.loss_sum.fill_(0 if self.run.team.rank else loss)
        return loss

    def _tensors(self) -> dict[str, Tensor]:
        tensors = {f"network.{k}": v for k, v in self.module_.state_dict().items()}
        for name, param in self.module_.named_parameters():
            if param.requires_grad:
                for moment in ("mean", "square"):
                    tensors[f"adam.{moment}.{name}"] = self.optimizer_.state[param][moment]
        return {**tensors, "loss_sum": self.loss_sum}

    def get_state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The training state, as plain values and as arrays that may share the net's memory."""
        values = {
            "n_steps": self.n_steps,
            "position": self.position,
            "losses": list(self.losses),
            "rates": [float(group["lr"]) for group in self.optimizer_.param_groups],
            "adam_steps": [state["step"] for state in self.optimizer_.state.values()],
        }
        return values, {name: t.numpy(force=True) for name, t in self._tensors().items()}

    def set_state(self, values: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
        for name, tensor in self._tensors().items():
            if name not in arrays or arrays[name].shape != tensor.shape:
                raise ValueError(f"The array {name!r} is missing or has the wrong shape.")
            tensor.numpy()[...] = arrays[name]
        self.n_steps, self.position = int(values["n_steps"]), int(values["position"])
        for group, rate in zip(self.optimizer_.param_groups, values["rates"], strict=True):
            group["lr"] = float(rate)
        for state, step in zip(self.optimizer_.state.values(), values["adam_steps"], strict=True):
            state["step"] = int(step)
        self.losses = [float(loss) for loss in values["losses"]]
        self.history, lowest = History(), math.inf
        for epoch, loss in enumerate(self.losses, 1):
            lowest = min(lowest, loss)
            row = {"epoch": epoch, "train_loss": loss, "lowest_loss": lowest, "batches": []}
            self.history.append(row)

    # skorch's pickling maps GPU tensors, and stores the module twice. A net at rest needs neither.
    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "run": None, "call": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)


@dataclass
class _Epochs:
    net: TopicNet

    def __iter__(self) -> Iterator[tuple[Batch, Tensor | None]]:
        return self.net.epoch_batches()

    def __len__(self) -> int:
        return self.net.run.n_batches


def _has_stopped(callback: Callback) -> bool:
    """Whether this is an `EarlyStopping` that has fired, which raises `KeyboardInterrupt` too."""
    return isinstance(callback, EarlyStopping) and callback.misses_ == callback.patience


def _reads_gradients(callback: Callback) -> bool:
    return type(callback).on_grad_computed is not Callback.on_grad_computed


def _check_finite(finite: bool) -> None:
    if not finite:
        raise FloatingPointError(
            "Training diverged: the loss or the weights are no longer finite. Lower "
            "learning_rate, or choose weighting='log-tfidf' if some counts are huge."
        )
