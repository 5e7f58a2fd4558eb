"""Tell which encoding a text file is in."""

import codecs
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes

from sktopics._base.files import open_bytes

# Given every code page to choose from, charset-normalizer misreads French and German.
_CANDIDATES = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
# Enough text to judge by, and little enough that a file of any size can be streamed.
_SAMPLE_BYTES = 1 << 20
# A file without line breaks must not be read whole just to finish the sample's last line.
_MAX_LINE_BYTES = 20_000_000
# The bytes of a character in UTF-32, and of two in UTF-16.
_WIDEST_CHARACTER = 4


class Encoding(NamedTuple):
    """A codec's name. It is a guess unless the file is UTF-8 or has a byte-order mark."""

    name: str
    is_guess: bool


def detect_encoding(path: Path) -> Encoding | None:
    """Return the file's encoding, or None if it is not text in a usual one."""
    sample = _read_sample(path)
    # charset-normalizer takes UTF-8 for another encoding if it holds many symbols, such as "±µ".
    if _is_utf8(sample):
        return Encoding("utf-8", is_guess=False)
    match = from_bytes(sample, cp_isolation=_CANDIDATES, preemptive_behaviour=False).best()
    if match is None:
        return None
    if match.encoding in ("ascii", "utf_8"):
        return Encoding("utf-8", is_guess=False)
    return Encoding(codecs.lookup(match.encoding).name, is_guess=not match.bom)


def _read_sample(path: Path) -> bytes:
    """Return the first block of whole lines that is not plain ASCII, or else the last block."""
    sample = b""
    with open_bytes(path) as file:
        while sample.isascii() and b"\0" not in sample and file.peek(1):
            sample = file.read(_SAMPLE_BYTES) + file.readline(_MAX_LINE_BYTES)
        if file.peek(1):
            # `readline` stops at the byte 0x0A, which in UTF-16 and UTF-32 is within a character.
            sample += bytes(-len(sample) % _WIDEST_CHARACTER)
    return sample


def _is_utf8(sample: bytes) -> bool:
    """Return whether the bytes are valid UTF-8 without NULs, which are a sign of UTF-16."""
    try:
        return "\0" not in sample.decode("utf-8")
    except UnicodeDecodeError:
        return False
