"""The progress bar, and the users' own skorch callbacks."""

from copy import deepcopy
from typing import Any

from skorch.callbacks import Callback
from tqdm.auto import tqdm


class Progress(Callback):
    """One bar over all steps, with the last epoch's loss."""

    def __init__(self) -> None:
        self.bar: Any = None

    def open(self, done: int, total: int) -> None:
        self.bar = tqdm(initial=done, total=total, desc="Training", unit="step")

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
        self.bar = None

    def on_batch_end(self, net: Any, **kwargs: Any) -> None:
        if self.bar is not None:
            self.bar.update()

    def on_epoch_end(self, net: Any, **kwargs: Any) -> None:
        if self.bar is not None:
            self.bar.set_postfix(loss=f"{net.history[-1]['train_loss']:.4g}", refresh=False)


def copy_callbacks(callbacks: Any) -> list[Any]:
    """Check and copy callbacks, since skorch changes the ones that it is given."""
    for item in callbacks or ():
        callback = item[1] if isinstance(item, tuple | list) else item
        if not hasattr(callback, "on_epoch_end"):
            raise TypeError(f"callbacks must be a list of skorch callbacks, but holds {item!r}.")
        monitor = getattr(callback, "monitor", None)
        needs_it = not hasattr(callback, "policy")  # most learning-rate policies ignore theirs
        if needs_it and isinstance(monitor, str) and monitor.startswith("valid_loss"):
            raise ValueError(
                f"{type(callback).__name__} monitors {monitor!r}, but no documents are held out. "
                f"Pass monitor={monitor.replace('valid', 'train')!r}."
            )
    return deepcopy(list(callbacks or ()))
