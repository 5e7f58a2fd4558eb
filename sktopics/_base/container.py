"""Write one file of JSON and arrays atomically, and check it before reading it.

The file is plain safetensors: eight bytes that give the header's length, the header as JSON, and
then the arrays. The header's first entry is our *label*, which has the format's version, the kind
of content and a checksum of the whole file. doc/saving.md has the details.
"""

import hashlib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import psutil
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from sktopics._base.checks import COUNT
from sktopics._base.files import atomic_path, remove_scratch_files

FORMAT_VERSION = 5

# The types of array that a file can hold.
DTYPES = (
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float16",
    "float32",
    "float64",
)

# The label is the only entry of the metadata: safetensors would write several in a random order.
_LABEL_KEY = "sktopics"

# The array that holds the JSON values, as bytes.
_VALUES_KEY = "__values__"

# The bytes at the start of a file that give the length of its header, lowest first.
_LENGTH_BYTES = 8

# What follows them in each of our files.
_HEADER_START = b'{"__metadata__":{"sktopics":'

# A longer header is refused unread. An array takes about a hundred bytes of it.
_MAX_HEADER_BYTES = 2**22

# What stands in the checksum's place while the checksum is computed.
_BLANK_CHECKSUM = b"0" * 64

# The checksum reads this much at a time.
_BLOCK_BYTES = 2**18

# The bytes of Python objects that one byte of JSON becomes, at worst.
_JSON_GROWTH = 30

# An unfinished file that is younger than this may belong to a process that is still writing it.
_ABANDONED_AFTER_SECONDS = 86_400

_ADVICE = "Copy or download it again, or write it anew."

# How files of other kinds begin, and what to tell someone who gave one.
_FOREIGN_STARTS = {
    rb"\x1f\x8b|PK\x03\x04": "It looks compressed: if it holds a sktopics file, unpack it first.",
    rb"\x80[\x02-\x05]": (
        "It looks like a pickle, which could run code, and which sktopics never opens."
    ),
    rb"version https://git-lfs": "It is a Git LFS pointer: run `git lfs pull` to get the file.",
}


@dataclass(frozen=True)
class _Header:
    """What a file's header says about the file."""

    label: str  # as JSON, with the next three fields in it
    version: int
    kind: str
    checksum: bytes
    file_bytes: int
    json_bytes: int


def write_container(
    path: str | os.PathLike[str], kind: str, values: dict[str, Any], arrays: dict[str, np.ndarray]
) -> None:
    """Replace `path` with a whole new file, or raise `OSError` and leave it as it was.

    `kind` says what the file holds, such as "model". `values` must be plain JSON.
    """
    tensors = _as_tensors(values, arrays)
    label = {"format_version": FORMAT_VERSION, "kind": kind, "sha256": _BLANK_CHECKSUM.decode()}
    target = Path(path)
    if target.is_dir():
        raise IsADirectoryError(f"Cannot write {target}: it is a folder. Give a file's name.")
    if target.exists() and not target.is_file():
        raise OSError(f"Cannot write {target}: it is a device or a pipe. Give a file's name.")

    remove_scratch_files(target, _ABANDONED_AFTER_SECONDS)
    with atomic_path(target) as scratch:
        try:
            save_file(tensors, scratch, {_LABEL_KEY: json.dumps(label)})
            with scratch.open("r+b") as file:
                head = _read_head(file, target)
                checksum = _compute_checksum(head, file)
                file.seek(head.index(_BLANK_CHECKSUM))
                file.write(checksum)
        except (OSError, SafetensorError) as error:
            raise _write_error(target, error) from error


def read_container(
    path: str | os.PathLike[str], kind: str
) -> tuple[dict[str, Any], dict[str, np.ndarray], int]:
    """Return a file's values, its arrays, which are writable, and the version of its format.

    A file that is damaged, too large, too new or not of this `kind` raises a `ValueError` before
    any memory is taken for its contents.
    """
    source = Path(path)
    if source.is_dir():
        raise IsADirectoryError(f"{source} is a folder. Give the name of the {kind}'s file.")
    if source.exists() and not source.is_file():
        raise OSError(f"{source} is a device or a pipe. Copy the {kind} to a file first.")
    header = _verify(source)
    if header.kind != kind:
        raise ValueError(
            f"{source} holds a sktopics {header.kind}, not a {kind}. Give another path."
        )

    try:
        with safe_open(source, "np") as tensors:
            if tensors.metadata() != {_LABEL_KEY: header.label}:
                raise OSError(f"{source} was replaced while it was being read. Try again.")
            names = tensors.keys()
            arrays = {name: tensors.get_tensor(name) for name in names}
        values = json.loads(arrays.pop(_VALUES_KEY).tobytes())
        if not isinstance(values, dict):
            raise ValueError("its values are not a JSON object")
    except (SafetensorError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"{source} is damaged or altered: {error}. {_ADVICE}") from error
    return values, arrays, header.version


def _as_tensors(values: dict[str, Any], arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Return what safetensors is to store: the arrays in row order, and the values as bytes."""
    tensors = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    for name, array in tensors.items():
        if name in (_VALUES_KEY, "__metadata__") or array.dtype.name not in DTYPES:
            raise TypeError(f"An array named {name!r} of type {array.dtype} cannot be stored.")
    text = json.dumps(values, separators=(",", ":"))
    tensors[_VALUES_KEY] = np.frombuffer(text.encode(), np.uint8)
    return tensors


def _verify(path: Path) -> _Header:
    """Check a file from end to end, in constant memory, and return its header."""
    with path.open("rb") as file:
        head = _read_head(file, path)
        header = _parse_head(head, path)
        _check_size(os.fstat(file.fileno()).st_size, header, path)
        blanked_head = head.replace(header.checksum, _BLANK_CHECKSUM, 1)
        if _compute_checksum(blanked_head, file) != header.checksum:
            raise ValueError(
                f"{path} is damaged or altered: its checksum does not match. {_ADVICE}"
            )
    return header


def _read_head(file: BinaryIO, path: Path) -> bytes:
    """Return the file's bytes up to the end of its header, and leave the file at that place."""
    start = file.read(_LENGTH_BYTES + len(_HEADER_START))
    if not start:
        raise ValueError(f"{path} is empty, so it was cut short or never written. {_ADVICE}")
    if not _may_be_ours(start):
        raise ValueError(
            f"{path} is not a sktopics file, or its start is damaged. {_describe_foreign(start)}"
        )
    length = int.from_bytes(start[:_LENGTH_BYTES], "little")
    if length > _MAX_HEADER_BYTES:
        raise ValueError(
            f"{path} is oversized or altered: its header claims {length:,} bytes, and the most "
            f"is {_MAX_HEADER_BYTES:,}. {_ADVICE}"
        )
    file.seek(0)
    head = file.read(_LENGTH_BYTES + length)
    if len(head) < _LENGTH_BYTES + length:
        raise ValueError(f"{path} is cut short or altered: it ends in its header. {_ADVICE}")
    return head


def _may_be_ours(start: bytes) -> bool:
    """Return whether one of our files could begin with these bytes, however few they are."""
    if len(start) > _LENGTH_BYTES:
        return _HEADER_START.startswith(start[_LENGTH_BYTES:])
    return int.from_bytes(start, "little") <= _MAX_HEADER_BYTES


def _describe_foreign(start: bytes) -> str:
    """Return a guess at what a file with this start is, and what to do about it."""
    for pattern, description in _FOREIGN_STARTS.items():
        if re.match(pattern, start):
            return description
    return "Check the path."


def _parse_head(head: bytes, path: Path) -> _Header:
    """Return what the header says, or raise a `ValueError` if it is unreadable or too new."""
    try:
        entries = json.loads(head[_LENGTH_BYTES:])
        label = entries.pop("__metadata__")[_LABEL_KEY]
        fields = json.loads(label)
        version = fields["format_version"]
        COUNT.check(version, "format_version")
        if version <= FORMAT_VERSION:  # A later format may change everything else.
            array_bytes = max(int(entry["data_offsets"][1]) for entry in entries.values())
            json_start, json_end = entries[_VALUES_KEY]["data_offsets"]
            return _Header(
                label=label,
                version=version,
                kind=fields["kind"],
                checksum=fields["sha256"].encode(),
                file_bytes=len(head) + array_bytes,
                json_bytes=int(json_end) - int(json_start),
            )
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise ValueError(
            f"{path} is damaged or altered: its header is unreadable. {_ADVICE}"
        ) from None
    raise ValueError(
        f"{path} has format version {version}, which is newer than this sktopics can read "
        f"(up to {FORMAT_VERSION}). Upgrade sktopics."
    )


def _check_size(size: int, header: _Header, path: Path) -> None:
    """Check that the file has the size that its header describes, and would fit in memory."""
    if size != header.file_bytes:
        fault = "cut short" if size < header.file_bytes else "oversized"
        raise ValueError(
            f"{path} is {fault} or altered: it has {size:,} bytes, but its header describes "
            f"{header.file_bytes:,}. {_ADVICE}"
        )
    needed = size + _JSON_GROWTH * header.json_bytes
    memory = psutil.virtual_memory().total
    if needed > memory:
        raise ValueError(
            f"{path} is oversized: reading it may take {needed / 2**30:,.1f} GiB, and this machine "
            f"has {memory / 2**30:,.1f} GiB. Open it on a larger one."
        )


def _compute_checksum(head: bytes, rest: BinaryIO) -> bytes:
    """Return the SHA-256 of `head` and of all that is left to read, as 64 hexadecimal digits."""
    digest = hashlib.sha256(head)
    while block := rest.read(_BLOCK_BYTES):
        digest.update(block)
    return digest.hexdigest().encode()


def _write_error(path: Path, error: Exception) -> OSError:
    """Return an `OSError` that names the target, with the system's error number if it is known."""
    number = getattr(error, "errno", None)
    number_in_text = re.search(r"(?:os error |code: )(\d+)", str(error))  # as safetensors gives it
    if number_in_text:
        number = int(number_in_text[1])
    advice = "Check the folder's permissions and free space. Any earlier file is unchanged."
    if number is None:
        return OSError(f"Cannot write {path}: {error}. {advice}")
    return OSError(number, f"Cannot write {path}: {os.strerror(number)}. {advice}")
