"""Read word vectors from lines of text, each of which is a word and then its numbers.

`np.loadtxt` and `pandas.read_csv` need equally many fields in each line, but published files have
words that hold spaces, such as GloVe's ". . .". So a line's last fields are taken as its numbers.

A `ValueError` from here lacks its subject, as in "is cut short". The caller adds the file's name.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from statistics import multimode

import numpy as np

# A word and its vector. The vector is None if the word is not wanted, and so was not parsed.
Entry = tuple[str, np.ndarray | None]

# A file without a header shows its number of dimensions in this many of its first lines.
_SAMPLED_LINES = 200

# An error quotes this many characters of a bad line.
_QUOTED_CHARACTERS = 40

_HEADER = re.compile(r"\s*(?P<n_words>[0-9]+)[ \t]+(?P<n_dimensions>[0-9]+)")

# `str.split` would also split at the no-break spaces that words may hold.
_SEPARATOR = re.compile(r"[ \t]+")

# The error handler "surrogateescape" gives one of these for each byte that it cannot decode.
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")

# ASCII and then one accented letter of cp1252, as in "café". Read as UTF-8, that letter looks like
# the first byte of a character that was cut short.
_CP1252_WORD = re.compile("[!-~]{1,30}[\udcdf-\udcff]")


def read_text_entries(
    text: Iterable[str], wanted: set[str] | None, encoding: str, skipped_lines: list[int]
) -> Iterator[Entry]:
    """Yield the entry on each line of `text`, which was decoded with "surrogateescape".

    A line whose word ends inside a character is skipped, and its number added to `skipped_lines`.
    """
    lines = _number_lines(text, encoding)
    first_lines = list(islice(lines, _SAMPLED_LINES))
    if not first_lines:
        return

    _, first_line = first_lines[0]
    header = _HEADER.fullmatch(first_line)
    if header:
        n_dimensions = int(header["n_dimensions"])
        del first_lines[0]
    else:
        n_dimensions = _guess_dimensions([line for _, line in first_lines])
    if not n_dimensions:
        raise ValueError(
            "is not a vector file: each line should be a word and then its numbers, with decimal "
            "points, separated by spaces"
        )

    n_entries = 0
    for line_number, line in chain(first_lines, lines):
        n_entries += 1
        if _has_undecoded_bytes(line):
            skipped_lines.append(line_number)
            continue
        word, numbers = _split_entry(line, line_number, n_dimensions)
        if wanted is None or word in wanted:
            yield word, _parse_vector(numbers, line, line_number, n_dimensions)
        else:
            yield word, None

    if header:
        _check_count(int(header["n_words"]), n_entries)


def is_number(field: str | bytes) -> bool:
    """Return whether a field of a line reads as a float."""
    try:
        float(field)
    except ValueError:
        return False
    return True


def ends_inside_character(error: UnicodeDecodeError) -> bool:
    """Return whether a word could not be decoded just because its last character is incomplete.

    word2vec cuts a long word at a count of bytes, which at times falls inside a character.
    """
    return error.reason == "unexpected end of data"


def describe_wrong_encoding(place: str, encoding: str) -> str:
    """Return the message for a file that cannot be decoded at `place`, such as "line 3"."""
    return f"is not {encoding} at {place}. Pass its encoding, such as encoding='cp1252'"


def _number_lines(text: Iterable[str], encoding: str) -> Iterator[tuple[int, str]]:
    """Yield the number and text of each line that is not blank. Refuse a wrong encoding."""
    for line_number, line in enumerate(text, start=1):
        if _has_undecoded_bytes(line) and not _has_cut_word(line, encoding):
            raise ValueError(describe_wrong_encoding(f"line {line_number}", encoding))
        if line_number == 1:
            line = line.removeprefix("\ufeff")  # a byte-order mark
        line = line.rstrip(" \t\r\n\x1a")  # DOS ends a file with 0x1a.
        if line:
            yield line_number, line


def _has_undecoded_bytes(line: str) -> bool:
    return not line.isascii() and bool(_UNDECODED_BYTE.search(line))


def _has_cut_word(line: str, encoding: str) -> bool:
    """Return whether a line's only undecoded bytes are an incomplete character ending its word."""
    word, *numbers = _split_fields(line)
    if _CP1252_WORD.fullmatch(word) or not all(map(str.isascii, numbers)):
        return False
    try:
        word.encode(encoding, "surrogateescape").decode(encoding)
    except UnicodeDecodeError as error:
        return ends_inside_character(error)
    return False


def _split_fields(line: str) -> list[str]:
    return _SEPARATOR.split(line.lstrip(" \t"))


def _count_numbers(line: str) -> int:
    """Count the numbers that end a line. Its first field is a word, even if it is "2004"."""
    n_numbers = 0
    for field in reversed(_split_fields(line)[1:]):
        if not is_number(field):
            break
        n_numbers += 1
    return n_numbers


def _guess_dimensions(lines: list[str]) -> int:
    """Return the commonest count of numbers in a line, and the largest of equally common ones.

    The first line alone will not do, since it may be too short, or have a word such as "route 66".
    """
    return max(multimode(map(_count_numbers, lines)))


def _split_entry(line: str, line_number: int, n_dimensions: int) -> tuple[str, str]:
    """Return a line's word, and its `n_dimensions` last fields with single spaces between them."""
    has_single_spaces = not (line[0] == " " or "\t" in line or "  " in line)
    if has_single_spaces and line.count(" ") == n_dimensions:
        # Nearly every line is like this, and an unwanted word's numbers need not be split.
        word, _, numbers = line.partition(" ")
        return word, numbers

    fields = _split_fields(line)
    word_fields = fields[:-n_dimensions]
    # "route 66" is a word, but a word followed by a decimal fraction is a line too long.
    is_too_long = len(word_fields) > 1 and "." in word_fields[-1] and is_number(word_fields[-1])
    if not word_fields or is_too_long:
        raise ValueError(
            f"has {_count_numbers(line)} numbers after the word on line {line_number}, where "
            f"{n_dimensions} are expected. Mend or remove that line"
        )
    return " ".join(word_fields), " ".join(fields[-n_dimensions:])


def _parse_vector(numbers: str, line: str, line_number: int, n_dimensions: int) -> np.ndarray:
    """Return `numbers` as a finite float32 vector. The other arguments are for the error."""
    with suppress(ValueError), np.errstate(over="ignore"):
        vector = np.array(numbers.split(" "), dtype=np.float32)
        if np.isfinite(vector).all():
            return vector
    raise ValueError(
        f"does not have {n_dimensions} finite numbers after the word on line {line_number} "
        f"({line[:_QUOTED_CHARACTERS]!r}). Mend or remove that line"
    )


def _check_count(n_announced: int, n_entries: int) -> None:
    """Raise a `ValueError` unless a file holds as many entries as its header announces."""
    if n_entries != n_announced:
        problem = "is cut short" if n_entries < n_announced else "has a wrong header"
        raise ValueError(f"{problem}: it announces {n_announced} words and holds {n_entries}")
