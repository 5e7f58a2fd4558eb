"""Make sure, before any work is done, that a command can write its results and harms none."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from filelock import FileLock, Timeout

from sktopics._base.files import clear_parts

# Without a lock, parts younger than this many seconds may belong to a run that is still at work.
_ABANDONED_AFTER = 24 * 3600


def claim_outputs(paths: Sequence[Path], options: Namespace, inputs: Sequence[Any] = ()) -> None:
    """Keep other runs from these files of one folder until the command ends.

    The system frees the lock of a run that is killed, and the next one clears its parts.
    """
    _make_folder(paths[0].absolute().parent, options.cleanup)
    is_locked = _lock(paths[0], options.cleanup)
    for path in paths:
        clear_parts(path, 0 if is_locked else _ABANDONED_AFTER)
        if path.is_dir():
            raise IsADirectoryError(f"{path} is a folder. Name a file to write.")
        if path.exists():
            if not path.is_file():  # A pipe or a device would be replaced, not written to.
                raise FileExistsError(f"{path} is not an ordinary file. Name a file to write.")
            if any(given and Path(given).exists() and path.samefile(given) for given in inputs):
                raise FileExistsError(f"{path} is also an input. Write the results elsewhere.")
            if not options.overwrite:
                raise FileExistsError(f"{path} exists. Write elsewhere, or add --overwrite.")


def _make_folder(folder: Path, cleanup: ExitStack) -> None:
    """Make the folder, which goes again if it stays empty, and check that it takes files."""
    try:
        for new in [each for each in (folder, *folder.parents) if not each.exists()][::-1]:
            new.mkdir(exist_ok=True)
            cleanup.callback(_try, new.rmdir)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OSError(f"Cannot write in {folder}: {error.strerror}.") from error


def _lock(path: Path, cleanup: ExitStack) -> bool:
    """Lock `path` until the command ends. Return False where the file system has no locks."""
    lock_path = path.with_name(f".{path.name}.lock")
    try:
        cleanup.enter_context(FileLock(lock_path, timeout=0))
    except Timeout:
        raise FileExistsError(
            f"Another run is writing {path}. Wait for it to end, or write elsewhere."
        ) from None
    except (NotImplementedError, OSError):
        _try(lock_path.unlink)
        return False
    cleanup.callback(_try, lock_path.unlink)
    return True


def _try(removal: Callable[[], None]) -> None:
    with suppress(OSError):
        removal()
