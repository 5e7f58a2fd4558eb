"""Keep a long sequence of values on disk, so that memory need not hold them."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any


class Spool:
    """Values in an unnamed file in `folder`, which is gone after `close`. Add all, then read."""

    def __init__(self, folder: Path) -> None:
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115
        self._n_values = 0

    def append(self, value: Any) -> None:
        """Add a value at the end."""
        pickle.dump(value, self._file, pickle.HIGHEST_PROTOCOL)
        self._n_values += 1

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        for _ in range(self._n_values):
            yield pickle.load(self._file)

    def close(self) -> None:
        """Discard the values."""
        self._file.close()
