"""Read a mailbox in the mbox format, with a document for each message."""

import io
import re
from collections.abc import Generator, Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import Any

from sktopics._base.files import open_bytes
from sktopics._readers.source import Row, Source

# The line before each message, as in "From ann@example.com Mon Jan 15 09:05:00 2024".
ENVELOPE = re.compile(rb"From (\S+ +\w{3},? .*\d\d:\d\d.*|\S+@\S+|-|MAILER-DAEMON)?\s*")

_HEADERS = ("date", "from", "to", "subject")


def mailbox_rows(source: Source) -> Generator[Row]:
    yield 0, [*_HEADERS, "text"]
    for number, content in enumerate(_messages(source), 1):
        message = message_from_bytes(content, policy=policy.default)
        yield number, [*(_header(message, name) for name in _HEADERS), _body(message, source)]


def _messages(source: Source) -> Iterator[bytes]:
    """Split the file. The standard library's `mailbox` opens it for writing, and not gzipped."""
    lines: list[bytes] | None = None
    # Each message names its own encoding. Latin-1 keeps the bytes, and evens the line ends.
    with open_bytes(source.path) as file, io.TextIOWrapper(file, "latin-1") as text:
        for line in (each.encode("latin-1") for each in text):
            if ENVELOPE.fullmatch(line.removeprefix(b"\xef\xbb\xbf")):
                if lines is not None:
                    yield b"".join(lines)
                lines = []
            elif lines is not None:
                lines.append(re.sub(rb"^>(>*From )", rb"\1", line))
            elif line.strip(b"\xef\xbb\xbf \t\r\n"):
                problem = "is not a mailbox: it does not start with 'From ', a sender and a date"
                raise source.error(f"{problem}. Export the messages again as mbox, or as a table")
    if lines is not None:
        yield b"".join(lines)


def _header(message: EmailMessage, name: str) -> str:
    try:
        return str(message.get(name, ""))
    except (ValueError, IndexError, AttributeError):  # The parser fails on some broken addresses.
        return next(value for key, value in message.raw_items() if key.lower() == name)


def _body(message: EmailMessage, source: Source) -> str:
    """Return the plain text, or else the HTML, without any attachment."""
    part: Any = message.get_body(preferencelist=("plain", "html"))
    if part is None:
        return ""
    content = part.get_payload(decode=True)
    encoding = part.get_content_charset("us-ascii")
    if encoding == "us-ascii":
        encoding = source.encoding or "utf-8"
    try:
        return str(content.decode(encoding, "replace"))
    except LookupError:
        return str(content.decode("utf-8", "replace"))
