"""Tell whether a folder that holds a model still has the same contents."""

import hashlib
from pathlib import Path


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
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
