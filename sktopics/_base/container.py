"""One file of JSON and arrays, written atomically and checked when read.

The file is plain safetensors. doc/saving.md describes it.
"""

import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import psutil
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from sktopics._base.files import atomic_path, clear_parts

FORMAT_VERSION = 4
DTYPES = (
    "bool",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *(f"float{bits}" for bits in (16, 32, 64)),
)

_LABEL = "sktopics"  # the only metadata entry: safetensors would write several in a random order
_OPENING = b'{"__metadata__":{"sktopics":'
_VALUES = "__values__"
_BLANK = "0" * 64
_MAX_HEADER = 2**22
_JSON_GROWTH = 30  # bytes of Python objects for each byte of JSON, at worst
_ABANDONED_AFTER = 86_400  # seconds; until then a part may be another process's
_AGAIN = "Copy or download it again, or write it anew."


def write_container(
    path: str | os.PathLike[str], kind: str, values: dict[str, Any], arrays: dict[str, np.ndarray]
) -> None:
    """Replace `path` with a whole new file, or raise `OSError` and leave it as it was."""
    tensors = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    for name, array in tensors.items():
        if name in (_VALUES, "__metadata__") or array.dtype.name not in DTYPES:
            raise TypeError(f"An array named {name!r} of type {array.dtype} cannot be stored.")
    tensors[_VALUES] = np.frombuffer(json.dumps(values, separators=(",", ":")).encode(), np.uint8)
    label = json.dumps({"format_version": FORMAT_VERSION, "kind": kind, "sha256": _BLANK})
    target = Path(path)
    if target.is_dir():
        raise IsADirectoryError(f"Cannot write {target}: it is a folder. Give a file's name.")
    if target.exists() and not target.is_file():
        raise OSError(f"Cannot write {target}: it is a device or a pipe. Give a file's name.")
    clear_parts(target, _ABANDONED_AFTER)
    with atomic_path(target) as scratch:
        try:
            save_file(tensors, scratch, {_LABEL: label})
            with scratch.open("r+b") as file:
                head = _read_head(file, target)
                checksum = _checksum(head, file)
                file.seek(head.index(_BLANK.encode()))
                file.write(checksum.encode())
        except (OSError, SafetensorError) as error:
            raise _write_error(target, error) from error


def read_container(
    path: str | os.PathLike[str], kind: str
) -> tuple[dict[str, Any], dict[str, np.ndarray], int]:
    """Return the values, writable arrays and format. Memory is only taken for a sound file."""
    source = Path(path)
    if source.is_dir():
        raise IsADirectoryError(f"{source} is a folder. Give the name of the {kind}'s file.")
    if source.exists() and not source.is_file():
        raise OSError(f"{source} is a device or a pipe. Copy the {kind} to a file first.")
    with source.open("rb") as file:
        label = _verify(file, source, kind)
    try:
        with safe_open(source, "np") as tensors:
            if tensors.metadata() != {_LABEL: label}:
                raise OSError(f"{source} was replaced while it was being read. Try again.")
            names = tensors.keys()
            arrays = {name: tensors.get_tensor(name) for name in names}
        values = json.loads(arrays.pop(_VALUES).tobytes())
        if not isinstance(values, dict):
            raise ValueError("its values are not a JSON object")
    except (SafetensorError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"{source} is damaged or altered: {error}. {_AGAIN}") from error
    return values, arrays, json.loads(label)["format_version"]


def _read_head(file: BinaryIO, path: Path) -> bytes:
    """The header with the eight bytes before it, which give its length."""
    start = file.read(8 + len(_OPENING))
    if not start:
        raise ValueError(f"{path} is empty, so it was cut short or never written. {_AGAIN}")
    if not _OPENING.startswith(start[8:]) or (len(start) <= 8 and any(start[3:])):
        raise ValueError(f"{path} is not a sktopics file, or its start is damaged. {_hint(start)}")
    length = int.from_bytes(start[:8], "little")
    if length > _MAX_HEADER:
        raise ValueError(
            f"{path} is oversized or altered: its header claims {length:,} bytes, and the most "
            f"is {_MAX_HEADER:,}. {_AGAIN}"
        )
    file.seek(0)
    head = file.read(8 + length)
    if len(head) < 8 + length:
        raise ValueError(f"{path} is cut short or altered: it ends in its header. {_AGAIN}")
    return head


def _verify(file: BinaryIO, path: Path, kind: str) -> str:
    """Check an open file from end to end, in constant memory, and return its label."""
    head, size = _read_head(file, path), os.fstat(file.fileno()).st_size
    unreadable = ValueError(f"{path} is damaged or altered: its header is unreadable. {_AGAIN}")
    try:
        header = json.loads(head[8:])
        label = header.pop("__metadata__")[_LABEL]
        facts = json.loads(label)
        version = facts["format_version"]
        # A later format may change everything else.
        if version <= FORMAT_VERSION:
            found, checksum = facts["kind"], facts["sha256"].encode()
            expected = len(head) + max(int(entry["data_offsets"][1]) for entry in header.values())
            first, last = map(int, header[_VALUES]["data_offsets"])
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise unreadable from None
    if type(version) is not int or version < 1:
        raise unreadable
    if version > FORMAT_VERSION:
        raise ValueError(
            f"{path} has format version {version}, which is newer than this sktopics can read "
            f"(up to {FORMAT_VERSION}). Upgrade sktopics."
        )
    if size != expected:
        fault = "cut short" if size < expected else "oversized"
        raise ValueError(
            f"{path} is {fault} or altered: it has {size:,} bytes, but its header describes "
            f"{expected:,}. {_AGAIN}"
        )
    need, memory = size + _JSON_GROWTH * (last - first), psutil.virtual_memory().total
    if need > memory:
        raise ValueError(
            f"{path} is oversized: reading it may take {need / 2**30:,.1f} GiB, and this machine "
            f"has {memory / 2**30:,.1f} GiB. Open it on a larger one."
        )
    if _checksum(head.replace(checksum, _BLANK.encode(), 1), file).encode() != checksum:
        raise ValueError(f"{path} is damaged or altered: its checksum does not match. {_AGAIN}")
    if found != kind:
        raise ValueError(f"{path} holds a sktopics {found}, not a {kind}. Give another path.")
    return label


def _checksum(head: bytes, rest: BinaryIO) -> str:
    digest = hashlib.sha256(head)
    while block := rest.read(2**18):
        digest.update(block)
    return digest.hexdigest()


def _hint(start: bytes) -> str:
    if start.startswith((b"\x1f\x8b", b"PK\x03\x04")):
        return "It looks compressed: if it holds a sktopics file, unpack it first."
    if start[:1] == b"\x80" and start[1:2] in (b"\x02", b"\x03", b"\x04", b"\x05"):
        return "It looks like a pickle, which could run code, and which sktopics never opens."
    if start.startswith(b"version https://git-lfs"):
        return "It is a Git LFS pointer: run `git lfs pull` to get the file."
    return "Check the path."


def _write_error(path: Path, error: Exception) -> OSError:
    number = getattr(error, "errno", None)
    if match := re.search(r"(?:os error |code: )(\d+)", str(error)):
        number = int(match[1])
    advice = "Check the folder's permissions and free space. Any earlier file is unchanged."
    if number is None:
        return OSError(f"Cannot write {path}: {error}. {advice}")
    return OSError(number, f"Cannot write {path}: {os.strerror(number)}. {advice}")
