"""Small JSON files that keep a costly result, and notice when they are damaged."""

import json
import warnings
from pathlib import Path
from typing import Any

from sktopics._base.files import atomic_path
from sktopics._base.fingerprint import fingerprint


def write_record(path: Path, **fields: Any) -> None:
    """Write the file. If that fails, as on a full disk, the result still serves this run."""
    checksum = fingerprint(list(fields.values()))
    try:
        with atomic_path(path) as scratch:
            scratch.write_text(json.dumps({**fields, "checksum": checksum}, indent=1), "ascii")
    except OSError as error:
        warnings.warn(
            f"Cannot keep results in {path.parent} ({error.strerror or 'it is gone'}), so the "
            "next run will repeat the work.",
            stacklevel=1,
        )


def read_record(path: Path | None, remedy: str) -> dict[str, Any]:
    """The fields, or none if the file is absent or damaged. `remedy` says what happens then."""
    if path is None or not path.is_file():
        return {}
    try:
        fields = dict(json.loads(path.read_bytes()))
        if fields.pop("checksum") == fingerprint(list(fields.values())):
            return fields
    except (ValueError, KeyError, TypeError):
        pass
    warnings.warn(f"{path} is damaged, so {remedy}.", stacklevel=3)
    return {}
