"""Read the files that GloVe, word2vec and fastText write."""

import codecs
import io
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from sktopics._base.files import open_bytes

Entries = Iterator[tuple[str, np.ndarray | None]]

_PEEK = 1 << 16
_SEPARATOR = re.compile(r"[ \t]+")  # not str.split(): tokens may hold no-break spaces
_UNDECODED = re.compile("[\udc80-\udcff]")
_HEADER = re.compile(rb"[ \t]*(\d+)[ \t]+(\d+)[ \t]*\r?\n")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1b-\x1f]")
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
    """Return the words and vectors of a file, or raise an error that names it and the place."""
    if limit is not None and not (isinstance(limit, Integral) and limit > 0):
        raise ValueError(f"limit must be a positive whole number or None; got {limit!r}.")
    path = Path(path).expanduser()
    words, numbers, cut = [], bytearray(), list[int]()
    with open_bytes(path) as stream:
        try:
            for word, vector in islice(_entries(stream, wanted, encoding, cut), limit):
                if vector is not None:
                    words.append(word)
                    numbers += vector.tobytes()
        except ValueError as error:
            raise ValueError(f"{path} {error}.") from error
    if cut:
        warnings.warn(
            f"Skipped {len(cut)} word(s) of {path} that end inside a character, the first on line "
            f"{cut[0]}. If the file is not UTF-8, pass its encoding, such as encoding='cp1252'.",
            stacklevel=3,
        )
    if not words:
        lack = "no vectors" if wanted is None else "none of the words asked for"
        raise ValueError(f"{path} holds {lack}.")
    return words, np.frombuffer(numbers, dtype=np.float32).reshape(len(words), -1)


def _entries(stream: Any, wanted: set[str] | None, encoding: str | None, cut: list[int]) -> Entries:
    """Yield each word, with its vector if it is wanted. Errors' messages follow the file's name.

    `cut` gains the lines that are skipped, since their word ends inside a character.
    """
    head = stream.read(_PEEK)
    for magic, problem in _OTHER_FORMATS.items():
        if head.startswith(magic):
            raise ValueError(problem)
    header = _HEADER.match(head)
    if header and _is_binary(head[header.end() :], int(header[2])):
        stream.seek(header.end())
        yield from _binary(stream, int(header[1]), int(header[2]), wanted, encoding or "utf-8")
        return
    stream.seek(0)
    if encoding is None:
        wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        encoding = "utf-16" if wide else "utf-8"
    newline = "\r" if b"\r" in head and b"\n" not in head else "\n"
    with io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline=newline) as text:
        yield from _text(text, wanted, encoding, cut)


def _is_binary(body: bytes, n_dimensions: int) -> bool:
    """Whether what follows a header is raw floats: no line of it ends in printed numbers."""
    lines = body.splitlines()
    for line in lines[:8]:
        fields = line.split()[1:][-n_dimensions:]
        if len(fields) == n_dimensions and all(map(_is_number, fields)):
            return False
    if _CONTROL.search(body):
        return True
    after_words = b"".join(line.partition(b" ")[2] for line in lines[:8])
    return not after_words.isascii()


def _is_number(field: str | bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _binary(
    stream: Any, n_words: int, n_dimensions: int, wanted: set[str] | None, encoding: str
) -> Entries:
    size, buffer, at = 4 * n_dimensions, b"", 0
    for index in range(1, n_words + 1):
        while (space := buffer.find(b" ", at)) < 0 or len(buffer) <= space + size:
            more = stream.read(1 << 20)
            if not more:
                raise ValueError(f"is cut short: it ends in entry {index} of {n_words}")
            buffer, at = buffer[at:] + more, 0
        try:
            word = buffer[at:space].lstrip(b"\n").decode(encoding)
        except UnicodeDecodeError as error:
            # word2vec cuts long words at a byte count, at times inside a character.
            if error.reason != "unexpected end of data":
                raise ValueError(_encoding_problem(f"entry {index}", encoding)) from error
            word = error.object.decode(encoding, errors="replace")
        keep = wanted is None or word in wanted
        vector = np.frombuffer(buffer, "<f4", n_dimensions, space + 1) if keep else None
        yield word, None if vector is None else vector.astype(np.float32)
        at = space + 1 + size
    if (buffer[at:] + stream.read(_PEEK)).strip():
        raise ValueError(f"goes on after the {n_words} entries that its header announces")


def _encoding_problem(place: str, encoding: str) -> str:
    return f"is not {encoding} at {place}. Pass its encoding, such as encoding='cp1252'"


def _text(text: Iterable[str], wanted: set[str] | None, encoding: str, cut: list[int]) -> Entries:
    lines = _lines(text, encoding)
    sample = list(islice(lines, 200))
    if not sample:
        return
    announced = None
    header = re.fullmatch(r"\s*([0-9]+)[ \t]+([0-9]+)", sample[0][1])
    if header:
        announced, n_dimensions = int(header[1]), int(header[2])
        del sample[0]
    else:
        # The commonest width, since a first line may itself be short or have a spaced token.
        widths = [_count_numbers(line) for _, line in sample]
        n_dimensions = max(sorted(set(widths), reverse=True), key=widths.count)
    if not n_dimensions:
        raise ValueError(
            "is not a vector file: each line should be a word and then its numbers, with decimal "
            "points, separated by spaces"
        )
    count = 0
    for number, line in chain(sample, lines):
        count += 1
        if _UNDECODED.search(line):
            cut.append(number)
        else:
            yield _parse(line, number, n_dimensions, wanted)
    if announced is not None and count != announced:
        problem = "is cut short" if count < announced else "has a wrong header"
        raise ValueError(f"{problem}: it announces {announced} words and holds {count}")


def _lines(text: Iterable[str], encoding: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    for number, line in enumerate(text, 1):
        if not line.isascii():
            if _UNDECODED.search(line) and not _has_cut_word(line, encoding):
                raise ValueError(_encoding_problem(f"line {number}", encoding))
            if number == 1:
                line = line.removeprefix("\ufeff")
        if line := line.rstrip(" \t\r\n\x1a"):
            yield number, line


def _has_cut_word(line: str, encoding: str) -> bool:
    """word2vec cuts long words at a byte count, at times inside a character."""
    word, *rest = _SEPARATOR.split(line.lstrip(" \t"), 1)
    try:
        word.encode(encoding, "surrogateescape").decode(encoding)
    except UnicodeDecodeError as error:
        is_western = re.fullmatch("[!-~]{1,30}[\udcdf-\udcff]", word)  # as "café" in cp1252
        return (
            error.reason == "unexpected end of data" and "".join(rest).isascii() and not is_western
        )
    return False


def _count_numbers(line: str) -> int:
    fields = _SEPARATOR.split(line.lstrip(" \t"))[1:]
    return next((n for n, field in enumerate(fields[::-1]) if not _is_number(field)), len(fields))


def _parse(
    line: str, number: int, n_dimensions: int, wanted: set[str] | None
) -> tuple[str, np.ndarray | None]:
    plain = line.count(" ") == n_dimensions and not (line[0] == " " or "\t" in line or "  " in line)
    if plain:
        word, _, rest = line.partition(" ")
        if wanted is not None and word not in wanted:
            return word, None
        fields = rest.split(" ")
    else:
        fields = _SEPARATOR.split(line.lstrip(" \t"))
        token, fields = fields[:-n_dimensions], fields[-n_dimensions:]
        # "route 66" is a token, but a word followed by a decimal fraction is a line too long.
        if not token or (len(token) > 1 and "." in token[-1] and _is_number(token[-1])):
            raise ValueError(
                f"has {_count_numbers(line)} numbers after the word on line {number}, where "
                f"{n_dimensions} are expected. Mend or remove that line"
            )
        word = " ".join(token)
        if wanted is not None and word not in wanted:
            return word, None
    try:
        with np.errstate(over="ignore"):
            vector = np.array(fields, dtype=np.float32)
        if np.isfinite(vector).all():
            return word, vector
    except ValueError:
        pass
    raise ValueError(
        f"does not have {n_dimensions} finite numbers after the word on line {number} "
        f"({line[:40]!r}). Mend or remove that line"
    )
