"""The skorch net. It is handed a module that maps a batch to its loss, and knows no model."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from copy import copy, deepcopy
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Self

import numpy as np
import torch
from scipy.sparse import csr_array
from skorch import NeuralNet
from skorch.callbacks import Callback, EpochTimer
from skorch.dataset import Dataset
from skorch.history import History
from torch import Tensor, nn

from sktopics._base.progress import progress_bar
from sktopics._counts.rows import Batch, is_word_table, moved
from sktopics._fit.process_group import ProcessGroup
from sktopics._fit.targets.teacher import Teacher
from sktopics._fit.training.batches import DeviceCorpus
from sktopics._fit.training.callbacks import adopt, has_stopped, place_schedule, reads_gradients
from sktopics._fit.training.optimizer import RowAdam
from sktopics._fit.training.schedule import Plan

_HISTORY_KEPT = 20
_STEPS_PER_CHECK = 100  # reading the loss makes the host wait for a GPU


@dataclass
class Run:
    """One call's worth of training."""

    corpus: DeviceCorpus
    plan: Plan
    teacher: Teacher | None
    process_group: ProcessGroup
    shown: tuple[csr_array, Any]  # the `X` and `y` that callbacks see
    proportions: Callable[[csr_array], np.ndarray]  # of such an `X`, by the module as it is then
    save: Callable[["Trainer"], None] | None = None
    save_every: int = 1
    bar: Any = None
    module: Any = None  # what a step calls
    wrapped_for: list[str] | None = None  # the weights that trained when it was made


class Trainer(NeuralNet):
    """Trains on sparse batches, on the device that its module is on.

    Each epoch's order follows from (seed, epoch) and each step's draws from (seed, step), so a
    run that resumes from a saved state ends exactly as an unbroken one.
    """

    seed: int
    lazy_updates: bool
    history: History
    losses: list[float]  # the mean loss of each complete epoch
    lr: float
    n_steps = 0
    position = 0  # batches already taken in the last epoch, or 0 if that one is complete
    loss_sum: Tensor  # of those batches
    trained: list[str]  # the weights that train unless a callback says otherwise
    given_callbacks: list[Any]
    run: Any = None  # the `Run` under way

    @classmethod
    def around(cls, module: nn.Module, lr: float, seed: int, lazy_updates: bool) -> Self:
        net = cls(module, nn.Identity, RowAdam, lr=lr, train_split=None, verbose=0, device=None)
        net.use_caching = False  # a step predicts nothing, so a scoring callback must ask
        net.seed, net.lazy_updates, net.trained = seed, lazy_updates, _unfrozen(module)
        net.loss_sum = next(module.parameters()).new_zeros(1)
        net.losses, net.given_callbacks = [], []
        return net.initialize()

    def copy(self, device: torch.device, rows: Mapping[Tensor, Tensor] | None = None) -> Self:
        """A twin that can train, and fail, while this one stays as it is.

        `rows` names the rows to take of some tables, and so of their moments.
        """
        made: dict[int, Any] = {}
        for old in (*self.module_.parameters(), *self.module_.buffers()):
            chosen, state = (rows or {}).get(old), self.optimizer_.state.get(old, {})
            for tensor in (old, *(state[name] for name in ("mean", "square") if state)):
                made[id(tensor)] = moved(tensor, device, chosen)
            if isinstance(old, nn.Parameter):
                made[id(old)] = nn.Parameter(made[id(old)], old.requires_grad)
        twin, (module, optimizer) = copy(self), deepcopy((self.module_, self.optimizer_), made)
        twin.__dict__.update(module=module, module_=module, optimizer_=optimizer)
        twin.losses, twin.loss_sum = list(self.losses), moved(self.loss_sum, device)
        twin.history = History({**row, "batches": row["batches"][:]} for row in self.history)
        twin.callbacks_ = [(name, copy(callback)) for name, callback in self.callbacks_]
        twin.callbacks = twin.callbacks_[len(self.get_default_callbacks()) :]
        return twin

    def start_again(self, module: nn.Module) -> None:
        """Take this module's weights, and forget the optimiser's memory of the old ones."""
        self.module_.load_state_dict(module.state_dict())
        for state in self.optimizer_.state.values():
            state["step"] = 0
            state["mean"].zero_()
            state["square"].zero_()

    def get_default_callbacks(self) -> list[tuple[str, Callback]]:
        return [("epoch_timer", EpochTimer())]

    def initialize_optimizer(self) -> Self:
        groups: dict[bool, list[Tensor]] = {False: [], True: []}
        for name, param in self.module_.named_parameters():
            groups[is_word_table(name) and self.lazy_updates].append(param)
        params = [{"params": group, "lazy": lazy} for lazy, group in groups.items() if group]
        self.optimizer_ = RowAdam(params, self.lr)
        return self

    def configure(self, lr: float, callbacks: list[Any] | None, verbose: int) -> None:
        """Take over a call's settings. The same callbacks go on from where they were."""
        self.verbose, callbacks = verbose, callbacks or []
        if lr != self.lr:
            self.lr = lr
            for group in self.optimizer_.param_groups:
                group["lr"] = lr
        if callbacks != self.given_callbacks:
            self.callbacks = [adopt(item, len(self.losses), self.n_steps) for item in callbacks]
            self.given_callbacks = callbacks
            self.initialize_callbacks()
            plain = {**self.optimizer_.defaults, "lr": lr}  # what earlier callbacks set ends here
            self.set_steering([plain] * len(self.optimizer_.param_groups), self.trained)
            if len(self.history) != len(self.losses):
                self.set_losses(self.losses)

    def set_losses(self, losses: list[float]) -> None:
        """Take over the epochs so far, with a history that has a row for each."""
        self.losses, self.history = list(map(float, losses)), History()
        for i, lowest in enumerate(accumulate(losses, min)):
            row = {"epoch": i + 1, "train_loss": losses[i], "lowest_loss": lowest, "batches": []}
            self.history.append(row)

    def get_steering(self) -> dict[str, Any]:
        """What callbacks have made of the rates and of the weights that train, as JSON values."""
        groups = self.optimizer_.param_groups
        settings = [{k: v for k, v in group.items() if k != "params"} for group in groups]
        return {"groups": settings, "unfrozen": _unfrozen(self.module_)}

    def set_steering(self, groups: list[dict[str, Any]], unfrozen: list[str]) -> None:
        for group, settings in zip(self.optimizer_.param_groups, groups, strict=True):
            own = {key: group[key] for key in ("params", "lazy")}
            group.clear()
            group.update({**settings, **own})
        for name, param in self.module_.named_parameters():
            param.requires_grad_(name in unfrozen)

    def train(self, run: Run) -> None:
        """Like skorch's `partial_fit`, but Ctrl-C reaches the caller."""
        X, y = run.shown
        y = np.asarray(y) if self.callbacks and y is not None else None
        n_documents = run.process_group.total(np.array([len(run.corpus)]))[0]
        n_batches = run.plan.n_batches
        self.mean_batch = float(n_documents / (n_batches * run.process_group.size))
        self.batch_size = max(1, math.ceil(len(run.corpus) / n_batches))  # for `ProgressBar`
        self.run, self.max_epochs = run, run.plan.last_epoch - len(self.losses)
        if not self.callbacks:  # an endless stream of calls must not fill the memory
            del self.history[:-_HISTORY_KEPT]
        for _, callback in self.callbacks_:
            place_schedule(callback, len(self.losses), self.n_steps)
        self.device = str(run.corpus.device)
        self.optimizer_.own_scales = {
            param: run.plan.layer_scale(param.shape[1])
            for name, param in self.module_.named_parameters()
            if param.ndim == 2 and not is_word_table(name)
        }
        if self.verbose and run.process_group.rank == 0:  # even a disabled bar would start a thread
            steps = self.max_epochs * n_batches
            run.bar = progress_bar(initial=self.position, total=steps, desc="Training", unit="step")
        self.notify("on_train_begin", X=X, y=y)
        try:
            with run.bar or nullcontext(), torch.enable_grad():
                self.fit_loop(Dataset(X, y, length=len(run.corpus)))
        except KeyboardInterrupt:
            if not any(has_stopped(callback) for _, callback in self.callbacks_):
                raise
        self.notify("on_train_end", X=X, y=y)
        run.process_group.agree(self.module_)
        self.run = None
        self.optimizer_.zero_grad()
        sums = torch.stack([param.detach().sum() for param in self.module_.parameters()])
        _check_finite(bool(sums.isfinite().all()))

    def predict_proba(self, X: Any) -> np.ndarray:
        """The proportions of these counts, for a callback."""
        if self.run is None:
            raise RuntimeError("The net predicts only while it trains. Use the model's transform.")
        return self.run.proportions(csr_array(X, dtype=np.float32))

    def predict(self, X: Any) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)

    def move(self, device: torch.device) -> None:
        self.device = str(device)
        self.module_.to(device)
        self.loss_sum = self.loss_sum.to(device)
        for state in self.optimizer_.state.values():
            state.update(mean=state["mean"].to(device), square=state["square"].to(device))

    def get_iterator(self, dataset: Dataset, training: bool = False) -> Callable[[], Iterator[Any]]:
        return self._epoch_batches

    def _epoch_batches(self) -> Iterator[tuple[Batch, Tensor | None]]:
        run, device = self.run, self.run.corpus.device
        if run.wrapped_for != (unfrozen := _unfrozen(self.module_)):
            run.module, run.wrapped_for = run.process_group.wrap(self.module_), unfrozen
        key = [self.seed, run.process_group.rank]
        order = np.random.default_rng([*key, 0, len(self.losses)]).permutation(len(run.corpus))
        # DDP, and callbacks that clip or read gradients, need them dense.
        sparse = self.lazy_updates and device.type == "cpu" and not run.process_group.together
        sparse = sparse and not any(reads_gradients(callback) for _, callback in self.callbacks_)
        generator = torch.Generator(device)
        slices = run.corpus.batches(order, run.plan.n_batches, self.position)
        for words, labels, documents, tfidf in slices:
            stream = np.random.SeedSequence([*key, 1, self.n_steps])
            generator.manual_seed(int(stream.generate_state(1)[0]))
            self.optimizer_.scale = run.plan.rate_scale(self.n_steps - run.plan.first_step)
            scores = run.teacher.scores(tfidf, documents, labels) if run.teacher else None
            yield Batch(words, labels, generator, sparse, scores), labels

    def train_step_single(self, batch: tuple[Batch, Any], **fit_params: Any) -> dict[str, Any]:
        loss = self.run.module(batch[0])
        if (
            self.run.process_group.size > 1
        ):  # DDP gives each rank an equal say, however small its shard
            loss = loss * (len(batch[0]) / self.mean_batch)
        if loss.requires_grad:
            loss.backward()
        return {"loss": loss.detach(), "y_pred": None}

    def run_single_epoch(
        self, iterator: Any, training: bool, prefix: str, step_fn: Any, **fit_params: Any
    ) -> None:
        if iterator is None:
            return
        run, history = self.run, self.history
        for batch in iterator():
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
            if run.bar:
                run.bar.update()
            saving = run.save is not None and self.n_steps % run.save_every == 0
            if saving or self.n_steps % _STEPS_PER_CHECK == 0:
                self._pool_loss()
            if saving:
                run.save(self)
        loss = self._pool_loss() / (run.plan.n_batches * run.process_group.size)
        self.losses.append(loss)
        if run.bar:
            run.bar.set_postfix(loss=f"{loss:.4g}", refresh=False)
        self.position = 0
        self.loss_sum.zero_()
        best = history[-2].get("lowest_loss", math.inf) if len(history) > 1 else math.inf
        history[-1].update(
            epoch=len(self.losses),
            train_loss=loss,
            train_loss_best=loss < best,
            lowest_loss=min(loss, best),
            train_batch_count=run.plan.n_batches,
        )
        if len(history) > 1:
            del history[-2]["batches"][:-1]

    def _pool_loss(self) -> float:
        """Gather the epoch's loss so far at the first rank, so that all fail or stop together."""
        loss = float(self.run.process_group.total(self.loss_sum.numpy(force=True))[0])
        _check_finite(math.isfinite(loss))
        self.loss_sum.fill_(0 if self.run.process_group.rank else loss)
        return loss

    # skorch's pickling maps GPU tensors, and stores the module twice. A net at rest needs neither.
    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "run": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)


def _unfrozen(module: nn.Module) -> list[str]:
    return [name for name, param in module.named_parameters() if param.requires_grad]


def _check_finite(finite: bool) -> None:
    if not finite:
        raise FloatingPointError(
            "Training diverged: the loss or the weights are no longer finite. Lower "
            "learning_rate, or choose weighting='log-tfidf' if some counts are huge."
        )
