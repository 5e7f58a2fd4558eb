"""Keep finished rows on disk, under a key that changes with whatever could change them."""

import os
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sktopics._base.files import make_writable_folder
from sktopics._base.fingerprint import fingerprint
from sktopics._base.records import read_record, write_record

_PACKAGE = Path(__file__).parents[1]
# A new release of any of these may change a fit or its words.
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "torch", "simplemma")


def locate_rows(
    folder: str | os.PathLike[str] | None, context: Any, keys: list[Any]
) -> list[Path | None]:
    """Return the JSON file of each key's row, or None for each if there is no folder.

    A file's name is a hash of its key, of the `context` that all rows share, of the libraries'
    versions and of this package's source. So a row is never found once any of them has changed.
    """
    if folder is None:
        return [None] * len(keys)
    home = Path(folder).expanduser()
    if home.is_file():
        raise NotADirectoryError(f"resume must name a folder, but {folder} is a file.")
    versions = [version(library) for library in _LIBRARIES]
    # The package's own version number does not move between the commits of a clone.
    source = [file.read_text("utf-8") for file in sorted(_PACKAGE.rglob("*.py"))]
    shared_hash = fingerprint(context, versions, source)
    return [home / f"{fingerprint(shared_hash, key)}.json" for key in keys]


def recall_or_run(path: Path | None, measure: Callable[[], dict[str, float]]) -> dict[str, float]:
    """Return the row that is kept at `path`, or else measure it and keep it there."""
    if path is None:
        return measure()
    row = read_record(path, "its row is measured again").get("row")
    if not row:
        make_writable_folder(path.parent, "rows", "Give another folder as resume.")
        row = measure()
        write_record(path, row=row)
    return row
