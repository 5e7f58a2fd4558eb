"""What users' own skorch callbacks need to work here."""

from copy import copy
from typing import Any

from skorch.callbacks import Callback, EarlyStopping, Freezer, LRScheduler, Unfreezer
from skorch.callbacks.scoring import ScoringBase
from torch.optim.lr_scheduler import ReduceLROnPlateau


def adopt(item: Any, n_epochs: int, n_steps: int) -> Any:
    """Check and copy a callback, or a name and one, that joins a model after so much training.

    skorch changes the callbacks that it is given. The copy is shallow, so that it still writes
    to the user's own logger.
    """
    if isinstance(item, tuple | list) and len(item) == 2:
        return item[0], adopt(item[1], n_epochs, n_steps)
    if not hasattr(item, "on_epoch_end"):
        raise TypeError(f"callbacks must be a list of skorch callbacks, but holds {item!r}.")
    callback, name = copy(item), type(item).__name__
    monitor = getattr(callback, "monitor", None)
    needs_it = not isinstance(callback, LRScheduler)  # most policies ignore theirs
    if needs_it and isinstance(monitor, str) and monitor.startswith("valid_loss"):
        raise ValueError(
            f"{name} monitors {monitor!r}, but no documents are held out. "
            f"Pass monitor={monitor.replace('valid', 'train')!r}."
        )
    if isinstance(callback, ScoringBase) and not callback.on_train:
        raise ValueError(
            f"{name} scores held-out documents, but there are none. Pass on_train=True."
        )
    if isinstance(callback, Freezer | Unfreezer) and isinstance(callback.at, int):
        callback.at = max(callback.at, n_epochs + 1)  # one that is overdue acts at once
    if isinstance(callback, LRScheduler) and "last_epoch" not in callback.kwargs:
        callback.joined_at_ = n_steps if callback.step_every == "batch" else n_epochs
    return callback


def place_schedule(callback: Callback, n_epochs: int, n_steps: int) -> None:
    """Let a schedule go on where it was. skorch would count epochs, and from the model's first."""
    if hasattr(callback, "joined_at_") and callback.policy_ is not ReduceLROnPlateau:
        now = n_steps if callback.step_every == "batch" else n_epochs
        callback.last_epoch = now - callback.joined_at_ - 1


def has_stopped(callback: Callback) -> bool:
    """Whether this is an `EarlyStopping` that has fired, which raises `KeyboardInterrupt` too."""
    return isinstance(callback, EarlyStopping) and callback.misses_ == callback.patience


def freezes_weights(callbacks: list[Any] | None) -> bool:
    """Whether any of these callbacks, or of these names and callbacks, is a `Freezer`."""
    unnamed = (item[-1] if isinstance(item, tuple | list) else item for item in callbacks or ())
    return any(isinstance(callback, Freezer) for callback in unnamed)


def sets_rate(callback: Callback) -> bool:
    return isinstance(callback, LRScheduler)


def reads_gradients(callback: Callback) -> bool:
    return type(callback).on_grad_computed is not Callback.on_grad_computed
