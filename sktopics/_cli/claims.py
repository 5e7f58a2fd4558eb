"""Make sure, before any work is done, that a command can write its results and harms none."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from filelock import FileLock, Timeout

from sktopics._base.files import remove_scratch_files

# Without a lock, unfinished files younger than this may belong to a run that is still at work.
_ABANDONED_AFTER_SECONDS = 24 * 3600


def claim_outputs(paths: Sequence[Path], options: Namespace, inputs: Sequence[Any] = ()) -> None:
    """Check that these files of one folder may be written, and keep other runs from them.

    `inputs` are the paths that the command reads, or None for those not given. They are never
    replaced, and other files only with `options.overwrite`.

    The lock is held until `options.cleanup`, an `ExitStack`, is closed. The system frees the lock
    of a run that is killed, and the next run removes the unfinished files that it left.
    """
    _make_folder(paths[0].absolute().parent, options.cleanup)
    is_locked = _lock(paths[0], options.cleanup)
    min_age = 0 if is_locked else _ABANDONED_AFTER_SECONDS
    for path in paths:
        remove_scratch_files(path, min_age)
        if path.exists():
            _check_replaceable(path, inputs, options.overwrite)


def _check_replaceable(path: Path, inputs: Sequence[Any], overwrite: bool) -> None:
    """Refuse to replace anything but an ordinary file that is no input, or without `overwrite`."""
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Name a file to write.")
    if not path.is_file():  # A pipe or a device would be replaced, and not written to.
        raise FileExistsError(f"{path} is not an ordinary file. Name a file to write.")
    for given in inputs:
        if given and Path(given).exists() and path.samefile(given):
            raise FileExistsError(f"{path} is also an input. Write the results elsewhere.")
    if not overwrite:
        raise FileExistsError(f"{path} exists. Write elsewhere, or add --overwrite.")


def _make_folder(folder: Path, cleanup: ExitStack) -> None:
    """Make the folder and its parents, and check that it takes files.

    `cleanup` removes the new folders again if they are still empty.
    """
    try:
        for ancestor in [*reversed(folder.parents), folder]:
            if not ancestor.exists():
                ancestor.mkdir(exist_ok=True)
                cleanup.callback(_remove_if_possible, ancestor.rmdir)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OSError(f"Cannot write in {folder}: {error.strerror}.") from error


def _lock(path: Path, cleanup: ExitStack) -> bool:
    """Lock `path` until `cleanup` is closed. Return False where the file system has no locks."""
    lock_path = path.with_name(f".{path.name}.lock")
    try:
        cleanup.enter_context(FileLock(lock_path, timeout=0))
    except Timeout:
        raise FileExistsError(
            f"Another run is writing {path}. Wait for it to end, or write elsewhere."
        ) from None
    except (NotImplementedError, OSError):
        _remove_if_possible(lock_path.unlink)
        return False
    cleanup.callback(_remove_if_possible, lock_path.unlink)
    return True


def _remove_if_possible(remove: Callable[[], None]) -> None:
    with suppress(OSError):
        remove()
