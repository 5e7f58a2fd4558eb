"""Turn a file's bytes into lines of text: compression, encoding and the size limit."""

import codecs
import io
import re
from collections.abc import Generator
from pathlib import Path

from sktopics._utils.files import open_bytes

MAX_CHARACTERS = 20_000_000
"""The most that a field, a line or a text file may hold: six times *War and Peace*."""

_BLOCK = 1 << 18
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_UNDECODED = re.compile("[\udc80-\udcff]")
# What other code pages look like when they are read as Windows-1252: long runs of accents,
# symbols inside words, and accented capitals after small letters.
_NOT_WESTERN = re.compile(
    r"[\xc0-\xff]{4,}|[\x81-\x9d\xa1-\xff]{6,}|[\udc80-\udcff]"
    r"|(?<=[a-z])[\xa1-\xac\xaf\xb1-\xb3\xb6\xb8-\xbf\u0178\u02c6\u02dc\u2020\u2021]+(?=[a-z])"
    r"|(?<=[a-z])[\xc0-\xde\u0152\u0160\u017d]"
)


def too_large(where: str) -> ValueError:
    """Return the error for a field beyond the size limit."""
    return ValueError(
        f"{where} holds more than {MAX_CHARACTERS:,} characters, the limit for one document. "
        "Split it, or look for a quote that is never closed."
    )


def detect_encoding(path: Path) -> str:
    """Recognise UTF-8, UTF-16, UTF-32 and Windows-1252, and refuse to guess among the rest."""
    with open_bytes(path) as file:
        block = file.read(_BLOCK)
        for mark, encoding in _MARKS:
            if block.startswith(mark):
                return encoding
        even, odd = block[::2].count(0), block[1::2].count(0)
        if max(even, odd) > len(block) / 8 and min(even, odd) < max(even, odd) / 8:
            return "utf-16-be" if even > odd else "utf-16-le"
        if even + odd and len(re.findall(rb"[\0-\x08\x0e-\x1a]", block[:4096])) > 0.05 * min(
            len(block), 4096
        ):
            raise ValueError(f"{path} is not a text file. Export the documents as CSV.")
        unbroken = 0
        while block and block.isascii() and unbroken <= MAX_CHARACTERS:
            unbroken = 0 if b"\n" in block or b"\r" in block else unbroken + len(block)
            block = file.read(_BLOCK)
        sample = block + file.read(_BLOCK)
    as_utf8 = sample.decode("utf-8", "surrogateescape")
    broken = len(_UNDECODED.findall(as_utf8))
    if broken <= len(re.findall(r"[^\0-\x7f]", as_utf8)) - broken:
        return "utf-8"  # `read_lines` gives the line of any stray byte.
    western = sample.decode("cp1252", "surrogateescape")
    odd_ones = sum(map(len, _NOT_WESTERN.findall(western)))
    if odd_ones <= 0.1 * len(re.findall(r"[^\0-\x7f]", western)):
        return "cp1252"
    from charset_normalizer import from_bytes

    guess = from_bytes(sample).best()
    hint = f"; it may be {guess.encoding}" if guess else ""
    raise ValueError(
        f"The encoding of {path} is neither UTF-8, UTF-16 nor Windows-1252{hint}. "
        "Name it with encoding (--encoding), or save the file as UTF-8."
    )


def read_lines(path: Path, encoding: str, *, bounded: bool = True) -> Generator[str]:
    """Yield the file's lines, whatever their line ends, without a byte-order mark."""
    try:
        "".encode(encoding)
    except LookupError:
        raise ValueError(f"Unknown encoding {encoding!r}. Try utf-8 or cp1252.") from None
    number = 0
    with (
        open_bytes(path) as file,
        io.TextIOWrapper(file, encoding=encoding, errors="surrogateescape") as text,
    ):
        try:
            while line := text.readline(MAX_CHARACTERS + 2 if bounded else -1):
                number += 1
                if bounded and len(line) > MAX_CHARACTERS + 1:
                    raise too_large(f"Line {number} of {path}")
                if not line.isascii() and _UNDECODED.search(line):
                    raise ValueError(
                        f"Line {number} of {path} is not valid {encoding}. Save the file as "
                        "UTF-8, or name its encoding with encoding (--encoding)."
                    )
                yield line.lstrip("\ufeff")
        except UnicodeError as error:
            raise ValueError(
                f"{path} is cut short or is not {encoding}. Save the file as UTF-8, or name its "
                "encoding with encoding (--encoding)."
            ) from error
