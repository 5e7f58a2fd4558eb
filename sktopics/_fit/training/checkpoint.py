"""Save a fit as it goes, and resume it only for the same data and settings."""

import os
import warnings
from pathlib import Path

from sktopics._base.container import read_container, write_container
from sktopics._fit.process_group import ProcessGroup
from sktopics._fit.training.packing import pack_training, unpack_training
from sktopics._fit.training.trainer import Trainer

_KIND = "checkpoint"


class Checkpoint:
    """One file, which the first rank writes atomically. skorch's own hides write errors.

    `fingerprints` has a hash of the fit's "data" and one of its "settings". A file that is already
    there must have the same.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        fingerprints: dict[str, str],
        process_group: ProcessGroup,
    ) -> None:
        self.path = Path(path)
        self.fingerprints = fingerprints
        self.process_group = process_group
        saved = None
        if process_group.rank == 0:
            if self.path.is_dir() or not self.path.parent.is_dir():
                raise OSError(f"checkpoint={str(path)!r} must name a file in a folder that exists.")
            if self.path.exists():
                values, arrays, _ = read_container(self.path, _KIND)
                saved = (values, arrays)
        self._saved = process_group.gather(saved)[0]
        self._refuse_another_fit()

    def seed(self, default: int) -> int:
        """Return the interrupted fit's seed, which `random_state=None` could not draw again."""
        if self._saved is None:
            return default
        values, _ = self._saved
        return int(values["seed"])

    def restore(self, net: Trainer) -> bool:
        """Load the saved state into the net, if there is one. Return whether that fit finished."""
        if self._saved is None:
            return False
        values, arrays = self._saved
        self._saved = None  # its arrays need not take memory during training
        progress = unpack_training(net.module_, net.get_progress(), values["training"], arrays)
        net.set_progress(progress)
        net.rebuild_history()
        if net.callbacks and "steering" in values:
            net.set_steering(**values["steering"])
        if self.process_group.rank > 0:  # the saved sum is of all ranks, and must count once
            net.loss_sum.zero_()
        if net.callbacks and not values["finished"]:
            warnings.warn(
                "Resuming from a checkpoint, which does not hold the callbacks' state. One that "
                "steers training may now act differently than in an unbroken fit.",
                stacklevel=2,
            )
        return bool(values["finished"])

    def save(self, net: Trainer, finished: bool = False) -> None:
        """Replace the file with the net's present state."""
        if self.process_group.rank > 0:
            return
        training, arrays = pack_training(net.module_, net.get_progress())
        values = {
            "fingerprints": self.fingerprints,
            "seed": net.seed,
            "finished": finished,
            "training": training,
            "steering": net.get_steering(),
        }
        write_container(self.path, _KIND, values, arrays)

    def _refuse_another_fit(self) -> None:
        if self._saved is None:
            return
        values, _ = self._saved
        for what, fingerprint in self.fingerprints.items():
            if values["fingerprints"].get(what) != fingerprint:
                raise ValueError(
                    f"The checkpoint {self.path} comes from a fit with other {what}, or from "
                    "another release. Delete it, or give each fit its own path. In a search, "
                    "leave checkpoint=None."
                )
