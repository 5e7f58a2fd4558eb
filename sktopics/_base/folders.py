"""Look into a folder that holds a model: is it still the same, and does it bring code?"""

import hashlib
from functools import lru_cache
from pathlib import Path

# A file this large, such as a model's weights, is hashed once in a process, until it is changed.
_LARGE_BYTES = 1 << 20


def folder_digest(name: str, *, ignore: Path | None = None) -> str:
    """Return the SHA-256 of the names and contents of the files in the folder `name`.

    The result is "" if `name` is no folder, as when it names a model on a hub. Hidden files, such
    as those of git, are left out. So is `ignore`, the file or folder of a cache.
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
        digest.update(_file_digest(path))
    return digest.hexdigest()


def _file_digest(path: Path) -> bytes:
    """Return the SHA-256 of a file, without reading a large one again if it is unchanged."""
    status = path.stat()
    if status.st_size < _LARGE_BYTES:
        return _hash_file(path)
    version = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return _hash_file_once(path, version)


def _hash_file(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@lru_cache(maxsize=256)
def _hash_file_once(path: Path, version: tuple[int, ...]) -> bytes:
    """Hash the file. `version` is only a part of the cache's key, which changes with the file."""
    return _hash_file(path)


def has_custom_generation(name: str) -> bool:
    """Return whether the folder holds code that some versions of transformers import unasked."""
    return Path(name, "custom_generate", "generate.py").is_file()
