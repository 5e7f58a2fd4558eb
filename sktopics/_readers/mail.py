"""Read a mailbox in the mbox format, with a document for each message."""

import io
import re
from codecs import BOM_UTF8
from collections.abc import Generator, Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import Any

from sktopics._base.files import open_bytes
from sktopics._readers.source import Row, Source

# The line before each message, as in "From ann@example.com Mon Jan 15 09:05:00 2024".
_ENVELOPE = re.compile(rb"From (\S+ +\w{3},? .*\d\d:\d\d.*|\S+@\S+|-|MAILER-DAEMON)?\s*")
_HEADER_LINE = re.compile(rb"[\w-]+:")
# mbox puts ">" before a line of a body that starts with "From ".
_ESCAPED_FROM = re.compile(rb"^>(>*From )")

_HEADER_COLUMNS = ("date", "from", "to", "subject")


def starts_mailbox(first_line: bytes, second_line: bytes) -> bool:
    """Return whether a file that starts with these lines is a mailbox."""
    return bool(_ENVELOPE.fullmatch(first_line) and _HEADER_LINE.match(second_line))


def read_mailbox(source: Source) -> Generator[Row]:
    """Yield the columns' names, and then each message's main headers and its body."""
    yield Row(0, [*_HEADER_COLUMNS, "text"])
    for number, content in enumerate(_split_messages(source), 1):
        message = message_from_bytes(content, policy=policy.default)
        headers = [_read_header(message, name) for name in _HEADER_COLUMNS]
        yield Row(number, [*headers, _read_body(message, source)])


def _split_messages(source: Source) -> Iterator[bytes]:
    """Yield each message's bytes.

    The standard library's `mailbox` is not used, since it opens the file for writing, cannot read
    it gzipped, and starts a new message at any line of a body that starts with "From ".
    """
    lines: list[bytes] | None = None  # None until the first message starts
    for line in _read_lines(source):
        if _ENVELOPE.fullmatch(line.removeprefix(BOM_UTF8)):
            if lines is not None:
                yield b"".join(lines)
            lines = []
        elif lines is not None:
            lines.append(_ESCAPED_FROM.sub(rb"\1", line))
        elif line.strip(BOM_UTF8 + b" \t\r\n"):
            problem = "is not a mailbox: it does not start with 'From ', a sender and a date"
            raise source.error(f"{problem}. Export the messages again as mbox, or as a table")
    if lines is not None:
        yield b"".join(lines)


def _read_lines(source: Source) -> Iterator[bytes]:
    """Yield the lines with uniform ends, as bytes, since each message names its own encoding."""
    # Latin-1 maps every byte to a character and back.
    with open_bytes(source.path) as file, io.TextIOWrapper(file, "latin-1") as text:
        for line in text:
            yield line.encode("latin-1")


def _read_header(message: EmailMessage, name: str) -> str:
    """Return a header decoded or, if it cannot be parsed, as it is written."""
    try:
        return str(message.get(name, ""))
    except (ValueError, IndexError, AttributeError):  # The parser fails on some broken addresses.
        return next(value for key, value in message.raw_items() if key.lower() == name)


def _read_body(message: EmailMessage, source: Source) -> str:
    """Return the plain text, or else the HTML, without any attachment."""
    part: Any = message.get_body(preferencelist=("plain", "html"))
    if part is None:
        return ""
    content: bytes = part.get_payload(decode=True)
    # `get_content` would spoil the accents of a message that names no encoding, and would fail on
    # one that names an unknown encoding.
    encoding = part.get_content_charset("us-ascii")
    if encoding == "us-ascii":
        encoding = source.encoding or "utf-8"
    try:
        return content.decode(encoding, "replace")
    except LookupError:
        return content.decode("utf-8", "replace")
