"""Write a file whole or not at all, and read one that may be gzipped."""

import glob
import gzip
import itertools
import os
import re
import shutil
import stat
import time
import uuid
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch file that replaces `path`, in its mode, if the block succeeds."""
    target = Path(path)
    with _scratch_folder(target) as folder:
        with _new_file(folder / target.name, target) as scratch:
            yield scratch
        scratch.replace(target)


@contextmanager
def atomic_paths(targets: Sequence[Path]) -> Iterator[list[Path]]:
    """Like `atomic_path`, for results in one folder that replace the earlier ones all or none.

    If one cannot be replaced, the new files are kept in a new folder, which the error names.
    """
    with ExitStack() as folders:
        files = [folders.enter_context(_scratch_folder(path)) / path.name for path in targets]
        with ExitStack() as writing:
            for scratch, target in zip(files, targets, strict=True):
                writing.enter_context(_new_file(scratch, target))
            yield files
        try:
            with ExitStack() as undo:
                for scratch, target in zip(files, targets, strict=True):
                    if len(targets) == 1:  # Nothing could need undoing, so it needs no backup.
                        scratch.replace(target)
                    else:
                        _replace_reversibly(scratch, target, undo)
                undo.pop_all()
        except OSError as error:
            kept = _keep_in_new_folder(files, target.parent)
            raise OSError(
                f"Cannot replace {target} ({error.strerror or error}). Is it open in another "
                f"program? The earlier results are unchanged, and the new ones are in {kept}"
            ) from error


@contextmanager
def _scratch_folder(target: Path) -> Iterator[Path]:
    """Yield a hidden folder beside `target`. Whatever is left in it goes with it."""
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {target}: create the folder {target.parent} first.")
    folder = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.part")
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _new_file(scratch: Path, target: Path) -> Iterator[Path]:
    """Create `scratch` in the mode of any `target`, and flush it to the disk once it is written."""
    scratch.touch()
    mode = stat.S_IMODE((target if target.exists() else scratch).stat().st_mode) | stat.S_IWUSR
    _set_mode(scratch, mode)
    yield scratch
    _set_mode(scratch, mode)  # safetensors puts a private file in its place
    with scratch.open("r+b") as file:
        os.fsync(file.fileno())


def _replace_reversibly(scratch: Path, target: Path, undo: ExitStack) -> None:
    """Replace `target`, and add to `undo` the steps that put both files back."""
    backup = scratch.with_name(f"{scratch.name}.old")
    if target.exists():
        shutil.copy2(target, backup, follow_symlinks=False)
    scratch.replace(target)
    if os.path.lexists(backup):
        undo.callback(backup.replace, target)
    undo.callback(target.replace, scratch)


def _keep_in_new_folder(files: Sequence[Path], parent: Path) -> Path:
    names = (parent / f"new-results-{number}" for number in itertools.count(1))
    folder = next(name for name in names if not name.exists())
    folder.mkdir()
    for file in files:
        shutil.move(file, folder)
    return folder


def _set_mode(path: Path, mode: int) -> None:
    if stat.S_IMODE(path.stat().st_mode) != mode:  # Some file systems refuse any chmod.
        path.chmod(mode)


def clear_parts(path: Path, age: float = 0) -> None:
    """Remove what killed writers of `path` left behind, `age` seconds ago or more."""
    for part in path.parent.glob(f".*{glob.escape(path.name)}.*.part"):
        is_ours = re.fullmatch(rf"\.+{re.escape(path.name)}(\.[0-9a-f]{{8}}\.part)+", part.name)
        with suppress(OSError):
            if is_ours and (not age or time.time() - part.stat().st_mtime >= age):
                (shutil.rmtree if part.is_dir() else os.unlink)(part)


def writable_folder(folder: Path, contents: str, advice: str) -> None:
    """Make the folder, or fail before work is done whose result could not be kept."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OSError(f"Cannot keep {contents} in {folder} ({error.strerror}). {advice}") from error


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """Open `path`, unpacking it if its first bytes say that it is gzipped."""
    with path.open("rb") as file:
        if file.peek(2)[:2] != b"\x1f\x8b":
            yield file
            return
        try:
            with gzip.GzipFile(fileobj=file) as unpacked:
                yield unpacked
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ValueError(f"{path} is cut short or damaged. Copy it again.") from error
