"""Write a file whole or not at all, and read one that may be gzipped."""

import glob
import gzip
import os
import re
import shutil
import stat
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch file that replaces `path`, in its mode, if the block succeeds."""
    target = Path(path)
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {target}: create the folder {target.parent} first.")
    # A folder, so that what a library leaves beside its file goes too.
    folder = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.part")
    folder.mkdir()
    try:
        (scratch := folder / target.name).touch()
        mode = stat.S_IMODE((target if target.exists() else scratch).stat().st_mode) | stat.S_IWUSR
        _set_mode(scratch, mode)
        yield scratch
        _set_mode(scratch, mode)  # safetensors puts a private file in its place
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())
        scratch.replace(target)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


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
