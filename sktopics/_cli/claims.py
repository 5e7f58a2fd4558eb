"""Make sure, before any work is done, that a command can write its results and harms none."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from sktopics._utils.files import clear_parts


def claim_outputs(paths: Sequence[Path], options: Namespace, inputs: Sequence[Any] = ()) -> None:
    """Keep other runs from these files of one folder until the command ends.

    The system frees the lock of a run that is killed, and the next one clears its parts.
    """
    folder, lock_path = paths[0].absolute().parent, paths[0].with_name(f".{paths[0].name}.lock")
    lock = FileLock(lock_path, timeout=0)
    try:
        for new in [each for each in (folder, *folder.parents) if not each.exists()][::-1]:
            new.mkdir(exist_ok=True)
            options.cleanup.callback(_try, new.rmdir)  # unless it has results by then
        options.cleanup.enter_context(lock)
    except Timeout:
        raise FileExistsError(
            f"Another run is writing {paths[0]}. Wait for it to end, or write elsewhere."
        ) from None
    except NotImplementedError:  # a file system without locks
        pass
    except OSError as error:
        raise OSError(f"Cannot write in {folder}: {error.strerror}.") from error
    options.cleanup.callback(_try, lock_path.unlink)
    for path in paths:
        clear_parts(path)
        if path.is_dir():
            raise IsADirectoryError(f"{path} is a folder. Name a file to write.")
        if path.exists():
            if any(given and Path(given).exists() and path.samefile(given) for given in inputs):
                raise FileExistsError(f"{path} is also an input. Write the results elsewhere.")
            if not options.overwrite:
                raise FileExistsError(f"{path} exists. Write elsewhere, or add --overwrite.")


def _try(removal: Callable[[], None]) -> None:
    with suppress(OSError):
        removal()
