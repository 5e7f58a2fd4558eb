"""Write a file whole or not at all, and read one that may be gzipped.

A file is written in a hidden scratch folder beside its target, ``.NAME.1a2b3c4d.part``, and then
renamed. A rename within one file system is atomic, so no reader sees half a file.
"""

import glob
import gzip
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

# The random hexadecimal digits in a scratch folder's name, which keep two writers apart.
_RANDOM_DIGITS = 8
_GZIP_MAGIC = b"\x1f\x8b"


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch file to write to, which replaces `path` if the block succeeds.

    The new file has the permissions of the one that it replaces.
    """
    target = Path(path)
    with scratch_folder(target) as folder:
        scratch = folder / target.name
        with _create_and_flush(scratch, target):
            yield scratch
        scratch.replace(target)


@contextmanager
def atomic_paths(targets: Sequence[Path]) -> Iterator[list[Path]]:
    """Yield a scratch file for each target. If the block succeeds, they replace all or none.

    The targets are in one folder. If one of them cannot be replaced, the new files are kept in a
    new folder there, which the `OSError` names.
    """
    with ExitStack() as folders:
        scratches = []
        for target in targets:
            folder = folders.enter_context(scratch_folder(target))
            scratches.append(folder / target.name)
        with ExitStack() as writing:
            for scratch, target in zip(scratches, targets, strict=True):
                writing.enter_context(_create_and_flush(scratch, target))
            yield scratches
        _replace_all_or_none(scratches, targets)


@contextmanager
def scratch_folder(target: Path, mode: int = 0o777) -> Iterator[Path]:
    """Yield a new hidden folder beside `target`, and then remove it with all that is left in it.

    `mode` gives its permissions, as far as the process's mask allows them.
    """
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {target}: create the folder {target.parent} first.")
    digits = uuid.uuid4().hex[:_RANDOM_DIGITS]
    folder = target.with_name(f".{target.name}.{digits}.part")
    folder.mkdir(mode)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _create_and_flush(scratch: Path, target: Path) -> Iterator[None]:
    """Create `scratch` before the block, and flush it to the disk after.

    It gets the permissions of `target` if that exists, and its owner may always write to it.
    """
    scratch.touch()
    mode = _get_mode(target if target.exists() else scratch) | stat.S_IWUSR
    _set_mode(scratch, mode)
    yield
    _set_mode(scratch, mode)  # safetensors replaces the file by one that only its owner can read.
    with scratch.open("r+b") as file:
        os.fsync(file.fileno())


def _get_mode(path: Path) -> int:
    return stat.S_IMODE(path.stat().st_mode)


def _set_mode(path: Path, mode: int) -> None:
    if _get_mode(path) != mode:  # Some file systems refuse any chmod.
        path.chmod(mode)


def _replace_all_or_none(scratches: Sequence[Path], targets: Sequence[Path]) -> None:
    """Rename each scratch file to its target. If one rename fails, undo the earlier ones."""
    try:
        with ExitStack() as undo:
            for scratch, target in zip(scratches, targets, strict=True):
                if len(targets) == 1:  # Nothing could need undoing, so it needs no backup.
                    scratch.replace(target)
                else:
                    _replace_reversibly(scratch, target, undo)
            undo.pop_all()  # All are replaced, so discard the steps that would undo that.
    except OSError as error:
        kept = _keep_in_new_folder(scratches, target.parent)
        raise OSError(
            f"Cannot replace {target} ({error.strerror or error}). Is it open in another "
            f"program? The earlier results are unchanged, and the new ones are in {kept}"
        ) from error


def _replace_reversibly(scratch: Path, target: Path, undo: ExitStack) -> None:
    """Replace `target`, and add to `undo` the steps that put both files back."""
    backup = scratch.with_name(f"{scratch.name}.old")
    if target.exists():
        shutil.copy2(target, backup, follow_symlinks=False)
    scratch.replace(target)
    # The steps run last to first: the new file moves out, and then the backup moves in.
    if os.path.lexists(backup):
        undo.callback(backup.replace, target)
    undo.callback(target.replace, scratch)


def _keep_in_new_folder(files: Sequence[Path], parent: Path) -> Path:
    """Move the files to the first unused folder ``new-results-N`` in `parent`, and return it."""
    number = 1
    while (parent / f"new-results-{number}").exists():
        number += 1
    folder = parent / f"new-results-{number}"
    folder.mkdir()
    for file in files:
        shutil.move(file, folder)
    return folder


def remove_scratch_files(path: Path, age: float = 0) -> None:
    """Remove the scratch files and folders that killed writers of `path` left behind.

    Those that changed in the last `age` seconds stay, since their writer may still be at work.
    """
    # The dot and the ending repeat where a scratch file was itself written atomically.
    ending = rf"\.[0-9a-f]{{{_RANDOM_DIGITS}}}\.part"
    scratch_name = re.compile(rf"\.+{re.escape(path.name)}({ending})+")
    for part in path.parent.glob(f".*{glob.escape(path.name)}.*.part"):
        if not scratch_name.fullmatch(part.name):
            continue
        with suppress(OSError):
            if age and time.time() - part.stat().st_mtime < age:
                continue
            if part.is_dir():
                shutil.rmtree(part)
            else:
                part.unlink()


def make_writable_folder(folder: Path, contents: str, advice: str) -> None:
    """Make the folder if need be, and raise an `OSError` if no file can be written in it.

    Call it before work whose result would be lost. The error says what the folder was to keep,
    `contents`, and ends with `advice`.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OSError(f"Cannot keep {contents} in {folder} ({error.strerror}). {advice}") from error


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """Yield `path` as a binary stream, unpacked if its first bytes say that it is gzipped."""
    with path.open("rb") as file:
        if not file.peek(len(_GZIP_MAGIC)).startswith(_GZIP_MAGIC):
            yield file
            return
        try:
            with gzip.GzipFile(fileobj=file) as unpacked:
                yield unpacked
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ValueError(f"{path} is cut short or damaged. Copy it again.") from error
