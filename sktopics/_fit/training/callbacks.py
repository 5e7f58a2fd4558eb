"""What users' own skorch callbacks need to work here.

An item of the estimator's `callbacks` is a callback, or a pair of a name and a callback.
"""

from copy import copy
from typing import Any

from skorch.callbacks import Callback, EarlyStopping, Freezer, LRScheduler, Unfreezer
from skorch.callbacks.scoring import ScoringBase
from torch.optim.lr_scheduler import ReduceLROnPlateau


def copy_callback(item: Any, n_epochs: int, n_steps: int) -> Any:
    """Check an item, and return a copy for a model that has had so many epochs and steps.

    skorch changes the callbacks that it is given. The copy is shallow, so that it still writes
    to the user's own logger.
    """
    if isinstance(item, tuple | list) and len(item) == 2:
        name, callback = item
        return name, copy_callback(callback, n_epochs, n_steps)
    if not hasattr(item, "on_epoch_end"):
        raise TypeError(f"callbacks must be a list of skorch callbacks, but holds {item!r}.")
    _refuse_validation(item)
    callback = copy(item)
    if isinstance(callback, Freezer | Unfreezer) and isinstance(callback.at, int):
        callback.at = max(callback.at, n_epochs + 1)  # one that is overdue acts at once
    if isinstance(callback, LRScheduler) and "last_epoch" not in callback.kwargs:
        callback.joined_at_ = _schedule_time(callback, n_epochs, n_steps)
    return callback


def resume_schedule(callback: Callback, n_epochs: int, n_steps: int) -> None:
    """Make a rate schedule go on from where it was, counting from when it joined the model.

    skorch would count epochs even for a schedule of steps, and from the model's first.
    """
    if hasattr(callback, "joined_at_") and callback.policy_ is not ReduceLROnPlateau:
        now = _schedule_time(callback, n_epochs, n_steps)
        callback.last_epoch = now - callback.joined_at_ - 1


def has_stopped(callback: Callback) -> bool:
    """Return whether this is an `EarlyStopping` that has fired. It raises `KeyboardInterrupt`."""
    return isinstance(callback, EarlyStopping) and callback.misses_ == callback.patience


def freezes_weights(items: list[Any] | None) -> bool:
    """Return whether any of the estimator's `callbacks` is a `Freezer`."""
    for item in items or ():
        callback = item[-1] if isinstance(item, tuple | list) else item
        if isinstance(callback, Freezer):
            return True
    return False


def sets_rate(callback: Callback) -> bool:
    """Return whether the callback schedules the learning rate."""
    return isinstance(callback, LRScheduler)


def reads_gradients(callback: Callback) -> bool:
    """Return whether the callback acts between a step's gradients and its update."""
    return type(callback).on_grad_computed is not Callback.on_grad_computed


def _schedule_time(scheduler: LRScheduler, n_epochs: int, n_steps: int) -> int:
    """Return the model's age in the scheduler's own unit."""
    return n_steps if scheduler.step_every == "batch" else n_epochs


def _refuse_validation(callback: Any) -> None:
    """Raise a `ValueError` if the callback needs held-out documents, since a fit has none."""
    name = type(callback).__name__
    monitor = getattr(callback, "monitor", None)
    monitors_held_out = isinstance(monitor, str) and monitor.startswith("valid_loss")
    if monitors_held_out and not isinstance(callback, LRScheduler):  # most policies ignore theirs
        raise ValueError(
            f"{name} monitors {monitor!r}, but no documents are held out. "
            f"Pass monitor={callback.monitor.replace('valid', 'train')!r}."
        )
    if isinstance(callback, ScoringBase) and not callback.on_train:
        raise ValueError(
            f"{name} scores held-out documents, but there are none. Pass on_train=True."
        )
