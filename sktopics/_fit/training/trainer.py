"""The training loop. It is handed a module that maps a batch to its loss, and knows no model."""

import math
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from skorch.dataset import Dataset
from torch import Tensor

from sktopics._base.progress import progress_bar
from sktopics._fit.batch import Batch
from sktopics._fit.process_group import ProcessGroup
from sktopics._fit.targets.teacher import Teacher
from sktopics._fit.training.batches import DeviceCorpus
from sktopics._fit.training.callbacks import has_stopped, reads_gradients, resume_schedule
from sktopics._fit.training.resumable import ResumableNet
from sktopics._fit.training.schedule import Plan
from sktopics._topics.network import is_word_table
from sktopics._topics.progress import RandomStream

# A call without callbacks keeps so many earlier epochs, lest an endless stream fill the memory.
_EPOCHS_IN_HISTORY = 20
_STEPS_PER_CHECK = 100  # for divergence. Reading the loss makes the host wait for a GPU


@dataclass
class Run:
    """What the trainer needs for one call of `fit` or `partial_fit`."""

    corpus: DeviceCorpus
    plan: Plan
    teacher: Teacher | None  # None trains without targets
    process_group: ProcessGroup
    X: csr_array  # this and `y` are the call's own, and only callbacks read them
    y: Any
    proportions: Callable[[csr_array], np.ndarray]  # of such an `X`, by the module as it is then
    save: Callable[["Trainer"], None] | None  # writes a checkpoint
    save_every: int  # steps

    # The trainer sets these.
    mean_batch_size: float = 1.0  # over all ranks
    bar: Any = None
    module: Any = None  # what a step calls: the net's module, or DDP around it
    wrapped_weights: list[str] | None = None  # those that trained when `module` was made


class Trainer(ResumableNet):
    """A skorch net that trains on sparse batches, on the device that its module is on.

    Each epoch's order follows from (seed, epoch) and each step's draws from (seed, step), so a
    run that resumes from a saved state ends exactly as an unbroken one.
    """

    run: Any = None  # the `Run` under way

    def train(self, run: Run) -> None:
        """Take the run's steps. Unlike with skorch's `partial_fit`, Ctrl-C reaches the caller."""
        y = np.asarray(run.y) if self.callbacks and run.y is not None else None
        self._begin(run)
        self.notify("on_train_begin", X=run.X, y=y)
        try:
            with run.bar or nullcontext(), torch.enable_grad():
                self.fit_loop(Dataset(run.X, y, length=len(run.corpus)))
        except KeyboardInterrupt:
            if not any(has_stopped(callback) for _, callback in self.callbacks_):
                raise
        self.notify("on_train_end", X=run.X, y=y)
        run.process_group.broadcast_buffers(self.module_)
        self.run = None
        self.optimizer_.zero_grad()
        sums = torch.stack([weight.detach().sum() for weight in self.module_.parameters()])
        _refuse_divergence(is_finite=bool(sums.isfinite().all()))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the topic proportions of these counts, for a callback."""
        if self.run is None:
            raise RuntimeError("The net predicts only while it trains. Use the model's transform.")
        return self.run.proportions(csr_array(X, dtype=np.float32))

    def predict(self, X: Any) -> np.ndarray:
        """Return the largest topic of each document, for a callback."""
        return self.predict_proba(X).argmax(axis=1)

    # skorch's `fit_loop` calls the next three methods.

    def get_iterator(self, dataset: Dataset, training: bool = False) -> Callable[[], Iterator[Any]]:
        """Return a function that yields an epoch's batches, which come from the run's corpus."""
        return self._epoch_batches

    def run_single_epoch(
        self, iterator: Any, training: bool, prefix: str, step_fn: Any, **fit_params: Any
    ) -> None:
        """Take an epoch's steps. Unlike skorch's, this does not read the loss after each."""
        if iterator is None:  # skorch asks for a validation pass too
            return
        for batch in iterator():
            self.notify("on_batch_begin", batch=batch, training=True)
            step = step_fn(batch)
            self._record_step(step["loss"], n_documents=len(batch[0]))
            self.notify("on_batch_end", batch=batch, training=True, **step)
            self._check_and_save()
        self._record_epoch()

    def train_step_single(self, batch: tuple[Batch, Any], **fit_params: Any) -> dict[str, Any]:
        """Compute a batch's loss and its gradients."""
        documents, _ = batch
        loss = self.run.module(documents)
        if self.run.process_group.size > 1:
            # DDP averages the ranks' gradients, however few documents one of them has.
            loss = loss * (len(documents) / self.run.mean_batch_size)
        if loss.requires_grad:  # a callback may have frozen every weight
            loss.backward()
        return {"loss": loss.detach(), "y_pred": None}

    def _begin(self, run: Run) -> None:
        """Get the net, its callbacks and its optimiser ready for the run."""
        process_group = run.process_group
        n_batches = run.plan.n_batches
        n_documents = process_group.total(np.array([len(run.corpus)]))[0]
        run.mean_batch_size = float(n_documents / (n_batches * process_group.size))
        self.run = run
        self.max_epochs = run.plan.last_epoch - len(self.losses)
        self.batch_size = max(1, math.ceil(len(run.corpus) / n_batches))  # for `ProgressBar`
        if not self.callbacks:
            del self.history[:-_EPOCHS_IN_HISTORY]
        for _, callback in self.callbacks_:
            resume_schedule(callback, len(self.losses), self.n_steps)
        self.optimizer_.weight_scales = {
            weight: run.plan.layer_scale(n_inputs=weight.shape[1])
            for name, weight in self.module_.named_parameters()
            if weight.ndim == 2 and not is_word_table(name)
        }
        if self.verbose and process_group.rank == 0:  # even a disabled bar would start a thread
            total = self.max_epochs * n_batches
            run.bar = progress_bar(initial=self.position, total=total, desc="Training", unit="step")

    def _epoch_batches(self) -> Iterator[tuple[Batch, Tensor | None]]:
        """Yield the epoch's remaining batches with their labels, and set each step's rate."""
        run = self.run
        unfrozen = self.unfrozen_names()
        if run.wrapped_weights != unfrozen:
            run.module = run.process_group.wrap(self.module_)
            run.wrapped_weights = unfrozen
        rank = run.process_group.rank
        epoch = len(self.losses)
        rng = np.random.default_rng([self.seed, rank, RandomStream.EPOCH_ORDER, epoch])
        order = rng.permutation(len(run.corpus))
        sparse_gradients = self._allows_sparse_gradients()
        generator = torch.Generator(run.corpus.device)
        for part in run.corpus.batches(order, run.plan.n_batches, first=self.position):
            seeds = np.random.SeedSequence([self.seed, rank, RandomStream.STEP, self.n_steps])
            generator.manual_seed(int(seeds.generate_state(1)[0]))
            self.optimizer_.scale = run.plan.rate_scale(self.n_steps - run.plan.first_step)
            scores = None
            if run.teacher is not None:
                scores = run.teacher.scores(part.tfidf, part.documents, part.labels)
            yield Batch(part.words, part.labels, generator, sparse_gradients, scores), part.labels

    def _allows_sparse_gradients(self) -> bool:
        """Return whether word tables may get sparse gradients.

        Only the CPU's lazy Adam takes them. DDP, and callbacks that clip or read gradients, need
        them dense.
        """
        if not self.lazy_updates or self.run.corpus.device.type != "cpu":
            return False
        if self.run.process_group.together:
            return False
        return not any(reads_gradients(callback) for _, callback in self.callbacks_)

    def _record_step(self, loss: Tensor, n_documents: int) -> None:
        """Count a step. Its loss goes into the history only if a callback might read it."""
        self.loss_sum += loss
        self.n_steps += 1
        self.position += 1
        if self.callbacks:
            self.history.record_batch("train_loss", loss.item())
        else:
            del self.history[-1]["batches"][:-1]
        self.history.record_batch("train_batch_size", n_documents)
        if self.run.bar:
            self.run.bar.update()

    def _check_and_save(self) -> None:
        """Stop a run that has diverged, and write a checkpoint, when either is due."""
        run = self.run
        saves = run.save is not None and self.n_steps % run.save_every == 0
        if saves or self.n_steps % _STEPS_PER_CHECK == 0:
            self._pool_loss()
        if saves:
            run.save(self)

    def _record_epoch(self) -> None:
        """Note the epoch's mean loss, and drop all but the last batch of the epoch before."""
        run = self.run
        loss = self._pool_loss() / (run.plan.n_batches * run.process_group.size)
        self.losses.append(loss)
        self.position = 0
        self.loss_sum.zero_()
        if run.bar:
            run.bar.set_postfix(loss=f"{loss:.4g}", refresh=False)
        lowest = math.inf
        if len(self.history) > 1:
            lowest = self.history[-2].get("lowest_loss", math.inf)
            del self.history[-2]["batches"][:-1]
        self.history[-1].update(
            epoch=len(self.losses),
            train_loss=loss,
            train_loss_best=loss < lowest,
            lowest_loss=min(loss, lowest),
            train_batch_count=run.plan.n_batches,
        )

    def _pool_loss(self) -> float:
        """Return the epoch's summed loss so far over all ranks, and leave it with the first.

        Every rank sees the same number, so all fail or stop together.
        """
        process_group = self.run.process_group
        loss = float(process_group.total(self.loss_sum.numpy(force=True))[0])
        _refuse_divergence(is_finite=math.isfinite(loss))
        self.loss_sum.fill_(loss if process_group.rank == 0 else 0)
        return loss


def _refuse_divergence(*, is_finite: bool) -> None:
    if not is_finite:
        raise FloatingPointError(
            "Training diverged: the loss or the weights are no longer finite. Lower "
            "learning_rate, or choose weighting='log-tfidf' if some counts are huge."
        )
