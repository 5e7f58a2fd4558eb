"""Keep a long sequence of values on disk, so that memory need not hold them."""

import pickle
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from sktopics._base.files import scratch_folder


class Spool:
    """Values in a scratch file beside `target`, which is gone when `cleanup` is closed.

    Add them all, and then read them, in this process or in one that gets a pickled copy.
    """

    def __init__(self, target: Path, cleanup: ExitStack) -> None:
        # Reading a pickle runs it, so nobody else may write there.
        folder = cleanup.enter_context(scratch_folder(target, mode=0o700))
        self._path = folder / "spool"
        self._file: Any = cleanup.enter_context(self._path.open("wb"))

    @property
    def n_bytes(self) -> int:
        """The size of the values so far."""
        return int(self._file.tell())

    def append(self, value: Any) -> None:
        """Add a value at the end."""
        pickle.dump(value, self._file, pickle.HIGHEST_PROTOCOL)

    def __iter__(self) -> Iterator[Any]:
        if self._file is not None:
            self._file.flush()
        with self._path.open("rb") as file:
            while file.peek(1):
                yield pickle.load(file)

    def __getstate__(self) -> dict[str, Any]:
        self._file.flush()
        return {"_path": self._path, "_file": None}
