"""Keep a costly result in a small JSON file, and notice when that file is damaged."""

import json
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from sktopics._base.files import atomic_path
from sktopics._base.fingerprint import fingerprint


def write_record(path: Path, **fields: Any) -> None:
    """Write the fields to a JSON file, with a checksum of their values.

    A failure, as on a full disk, is only a warning, since the result still serves this run.
    """
    text = json.dumps({**fields, "checksum": _checksum(fields)}, indent=1)
    try:
        with atomic_path(path) as scratch:
            scratch.write_text(text, "ascii")
    except OSError as error:
        warnings.warn(
            f"Cannot keep results in {path.parent} ({error.strerror or 'it is gone'}), so the "
            "next run will repeat the work.",
            stacklevel=1,
        )


def read_record(path: Path | None, remedy: str) -> dict[str, Any]:
    """Return the fields that `write_record` wrote, or {} if the file is absent or damaged.

    A damaged file gives a warning, which ends with `remedy`: what the caller does about it.
    """
    if path is None or not path.is_file():
        return {}
    with suppress(ValueError, KeyError, TypeError):  # not JSON, no checksum, or no JSON object
        fields = dict(json.loads(path.read_bytes()))
        stored_checksum = fields.pop("checksum")
        if stored_checksum == _checksum(fields):
            return fields
    warnings.warn(f"{path} is damaged, so {remedy}.", stacklevel=3)
    return {}


def _checksum(fields: dict[str, Any]) -> str:
    return fingerprint(list(fields.values()))
