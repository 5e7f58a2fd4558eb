"""Look into a folder that holds a model: is it still the same, and does it bring code?"""

import hashlib
from functools import lru_cache
from pathlib import Path

_LARGE_BYTES = 1 << 20  # A file this large is hashed once in a process, until it is changed.


def folder_digest(name: str, *, ignore: Path | None = None) -> str:
    """Hash the files in the folder `name`. Return "" if it is no folder, as a hub's name is not.

    Hidden files, such as those of git, are left out. So is `ignore`, a cache's file or folder.
    """
    folder = Path(name).expanduser().resolve()
    if not name or not folder.is_dir():
        return ""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        is_hidden = any(part.startswith(".") for part in relative.parts)
        is_ignored = ignore is not None and path.is_relative_to(ignore.resolve())
        if is_hidden or is_ignored or not path.is_file():
            continue
        digest.update(relative.as_posix().encode(errors="surrogateescape"))
        status = path.stat()
        stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        is_large = status.st_size >= _LARGE_BYTES
        digest.update(_remembered_digest(path, stamp) if is_large else _file_digest(path))
    return digest.hexdigest()


def _file_digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@lru_cache(maxsize=256)
def _remembered_digest(path: Path, stamp: tuple[int, ...]) -> bytes:
    return _file_digest(path)


def has_custom_generation(name: str) -> bool:
    """Return whether the folder holds code that some versions of transformers import unasked."""
    return Path(name, "custom_generate", "generate.py").is_file()
