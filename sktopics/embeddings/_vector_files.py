"""Read the files of word vectors that GloVe, word2vec and fastText write.

Each entry is a word and its numbers. Before the entries there may be a header, a line with the
number of words and of dimensions. This module tells the format from a file's first bytes, and reads
word2vec's binary format. `_vector_lines` reads the text formats.

The readers of entries raise a `ValueError` whose message lacks its subject, as in "is cut short".
`read_vectors` puts the file's name before it.
"""

import codecs
import io
import os
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from sktopics._base.files import open_bytes
from sktopics.embeddings._vector_lines import (
    Entry,
    describe_wrong_encoding,
    ends_inside_character,
    is_number,
    read_text_entries,
)

# The format is told from this many bytes at the file's start, and from this many of their lines.
_HEAD_BYTES = 1 << 16
_HEAD_LINES = 8

# A binary file is read in blocks of this size.
_BLOCK_BYTES = 1 << 20
_BINARY_FLOAT = np.dtype("<f4")

_HEADER = re.compile(rb"[ \t]*(?P<n_words>\d+)[ \t]+(?P<n_dimensions>\d+)[ \t]*\r?\n")

# Text has no control character but white space and DOS's mark of a file's end, 0x1a.
_CONTROL_CHARACTER = re.compile(rb"[\x00-\x08\x0e-\x19\x1b-\x1f]")

# Files that are easily taken for a file of vectors, by their first bytes.
_OTHER_FORMATS = {
    b"PK\x03\x04": "is a zip archive. Unpack it and pass the vector file inside",
    b"\xba\x16\x4f\x2f": "is a whole fastText model. Pass its .vec file",
    b"\x93NUMPY": "is a NumPy array, which has no words. Use WordVectors(words, np.load(path))",
    b"\x80": "is a pickle. If it is gensim's, load it there and use WordVectors.from_gensim",
    b"BZh9": "is compressed with bzip2. Unpack it first",
    b"\xfd7zXZ": "is compressed with xz. Unpack it first",
}


def read_vectors(
    path: str | os.PathLike[str], wanted: set[str] | None, limit: int | None, encoding: str | None
) -> tuple[list[str], np.ndarray]:
    """Return the `wanted` words among a file's first `limit` entries, and their float32 vectors.

    None stands for all words, or all entries. An error names the file and the place in it.
    """
    path = Path(path).expanduser()
    words = []
    numbers = bytearray()  # A list of arrays would need twice the memory, to be stacked.
    skipped_lines: list[int] = []
    with open_bytes(path) as stream:
        try:
            entries = _read_entries(stream, wanted, encoding, skipped_lines)
            for word, vector in islice(entries, limit):
                if vector is not None:
                    words.append(word)
                    numbers += vector.tobytes()
        except ValueError as error:
            raise ValueError(f"{path} {error}.") from error

    if skipped_lines:
        warnings.warn(
            f"Skipped {len(skipped_lines)} word(s) of {path} that end inside a character, the "
            f"first on line {skipped_lines[0]}. If the file is not UTF-8, pass its encoding, such "
            "as encoding='cp1252'.",
            stacklevel=3,
        )
    if not words:
        lack = "no vectors" if wanted is None else "none of the words asked for"
        raise ValueError(f"{path} holds {lack}.")
    return words, np.frombuffer(numbers, dtype=np.float32).reshape(len(words), -1)


def _read_entries(
    stream: Any, wanted: set[str] | None, encoding: str | None, skipped_lines: list[int]
) -> Iterator[Entry]:
    """Yield the entries of a file in any of the formats.

    `skipped_lines` gains the number of each line of text whose word ends inside a character.
    """
    head = stream.read(_HEAD_BYTES)
    for magic, problem in _OTHER_FORMATS.items():
        if head.startswith(magic):
            raise ValueError(problem)

    header = _HEADER.match(head)
    if header:
        n_words = int(header["n_words"])
        n_dimensions = int(header["n_dimensions"])
        if _is_binary(head[header.end() :], n_dimensions):
            stream.seek(header.end())
            yield from _read_binary(stream, n_words, n_dimensions, wanted, encoding or "utf-8")
            return

    stream.seek(0)
    if encoding is None:
        is_utf16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        encoding = "utf-16" if is_utf16 else "utf-8"
    # Only the file's own line end may end a line, since a word may hold the other character.
    newline = "\r" if b"\r" in head and b"\n" not in head else "\n"
    with io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline=newline) as text:
        yield from read_text_entries(text, wanted, encoding, skipped_lines)


def _is_binary(body: bytes, n_dimensions: int) -> bool:
    """Return whether the bytes after a header hold raw floats.

    They do if none of the first lines ends in printed numbers, and some bytes cannot be text.
    """
    lines = body.splitlines()[:_HEAD_LINES]
    for line in lines:
        after_word = line.split()[1:]
        last_fields = after_word[-n_dimensions:]
        if len(last_fields) == n_dimensions and all(map(is_number, last_fields)):
            return False
    if _CONTROL_CHARACTER.search(body):
        return True
    after_words = b"".join(line.partition(b" ")[2] for line in lines)
    return not after_words.isascii()


def _read_binary(
    stream: Any, n_words: int, n_dimensions: int, wanted: set[str] | None, encoding: str
) -> Iterator[Entry]:
    """Yield word2vec's binary entries: a word, a space, raw floats, and perhaps a line end."""
    vector_bytes = n_dimensions * _BINARY_FLOAT.itemsize
    buffer = b""
    start = 0  # of the next entry, in the buffer
    for number in range(1, n_words + 1):
        space = buffer.find(b" ", start)
        while space < 0 or space + vector_bytes >= len(buffer):  # The entry is not all there.
            block = stream.read(_BLOCK_BYTES)
            if not block:
                raise ValueError(f"is cut short: it ends in entry {number} of {n_words}")
            buffer = buffer[start:] + block
            start = 0
            space = buffer.find(b" ")

        word = _decode_word(buffer[start:space].lstrip(b"\n"), encoding, number)
        if wanted is None or word in wanted:
            vector = np.frombuffer(buffer, _BINARY_FLOAT, n_dimensions, space + 1)
            yield word, vector.astype(np.float32)
        else:
            yield word, None
        start = space + 1 + vector_bytes

    rest = buffer[start:] + stream.read(_HEAD_BYTES)
    if rest.strip():
        raise ValueError(f"goes on after the {n_words} entries that its header announces")


def _decode_word(word: bytes, encoding: str, entry_number: int) -> str:
    """Decode a binary entry's word. A last character that word2vec cut short becomes U+FFFD."""
    try:
        return word.decode(encoding)
    except UnicodeDecodeError as error:
        if not ends_inside_character(error):
            raise ValueError(describe_wrong_encoding(f"entry {entry_number}", encoding)) from error
        return word.decode(encoding, errors="replace")
