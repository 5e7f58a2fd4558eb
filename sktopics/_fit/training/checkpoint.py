"""Save a run as it goes, and resume it only for the same data and settings."""

import os
import warnings
from pathlib import Path

from sktopics._base.container import read_container, write_container
from sktopics._fit.process_group import ProcessGroup
from sktopics._fit.training.state import get_state, set_state
from sktopics._fit.training.trainer import Trainer

_KIND = "checkpoint"


class Checkpoint:
    """One file, written atomically by the first rank. skorch's own hides write errors."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        fingerprints: dict[str, str],
        process_group: ProcessGroup,
    ) -> None:
        self.path, self.fingerprints, self.process_group = Path(path), fingerprints, process_group
        if process_group.rank == 0 and (self.path.is_dir() or not self.path.parent.is_dir()):
            raise OSError(f"checkpoint={str(path)!r} must name a file in a folder that exists.")
        exists = process_group.rank == 0 and self.path.exists()
        self._saved = process_group.gather(read_container(self.path, _KIND) if exists else None)[0]
        for what, fingerprint in fingerprints.items():
            if self._saved is not None and self._saved[0]["fingerprints"].get(what) != fingerprint:
                raise ValueError(
                    f"The checkpoint {self.path} comes from a fit with other {what}, or from "
                    "another release. Delete it, or give each fit its own path. In a search, "
                    "leave checkpoint=None."
                )

    def seed(self, default: int) -> int:
        """The interrupted fit's seed, which `random_state=None` could not draw again."""
        return default if self._saved is None else int(self._saved[0]["seed"])

    def restore(self, net: Trainer) -> bool:
        """Load the saved state, if there is one, and tell whether that fit had finished."""
        if self._saved is None:
            return False
        (values, arrays, _), self._saved = self._saved, None
        set_state(net, values["training"], arrays)
        if net.callbacks and "steering" in values:
            net.set_steering(**values["steering"])
        if self.process_group.rank:
            net.loss_sum.zero_()
        if net.callbacks and not values["finished"]:
            warnings.warn(
                "Resuming from a checkpoint, which does not hold the callbacks' state. One that "
                "steers training may now act differently than in an unbroken fit.",
                stacklevel=2,
            )
        return bool(values["finished"])

    def save(self, net: Trainer, finished: bool = False) -> None:
        if self.process_group.rank == 0:
            training, arrays = get_state(net)
            values = {"fingerprints": self.fingerprints, "seed": net.seed, "finished": finished}
            values |= {"training": training, "steering": net.get_steering()}
            write_container(self.path, _KIND, values, arrays)
