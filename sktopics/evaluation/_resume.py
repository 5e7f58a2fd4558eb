"""Keep finished rows on disk, under a key that changes with whatever could change them."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sktopics._base.files import writable_folder
from sktopics._base.fingerprint import fingerprint
from sktopics._base.records import read_record, write_record

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "torch", "simplemma")


def row_paths(folder: Any, context: Any, keys: list[Any]) -> list[Path | None]:
    """The JSON file of each key's row. Without a folder, nothing is kept."""
    if folder is None:
        return [None] * len(keys)
    home = Path(folder).expanduser()
    if home.is_file():
        raise NotADirectoryError(f"resume must name a folder, but {folder} is a file.")
    # The version number does not move between the commits of a clone.
    source = [file.read_text("utf-8") for file in sorted(_PACKAGE.rglob("*.py"))]
    shared = fingerprint(context, [version(name) for name in _LIBRARIES], source)
    return [home / f"{fingerprint(shared, key)}.json" for key in keys]


def recall_or_run(path: Path | None, run: Callable[..., Any], *arguments: Any) -> dict[str, float]:
    """Read the row at `path`, or make it and write it there."""
    if path is None:
        return run(*arguments)
    if row := read_record(path, "its row is measured again").get("row"):
        return row
    writable_folder(path.parent, "rows", "Give another folder as resume.")
    row = run(*arguments)
    write_record(path, row=row)
    return row
