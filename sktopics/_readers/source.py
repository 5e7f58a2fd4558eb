"""A file, how the caller wants it read, and its lines of text."""

import codecs
import io
import warnings
from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from sktopics._base.files import open_bytes

Row = tuple[int, Sequence[Any]]  # Its place and its cells. Every format yields the names first.
MAX_CHARACTERS = 20_000_000
TOO_LARGE = f"has a text of more than {MAX_CHARACTERS:,} characters. Split it, or close its quote"
SAMPLE_ROWS = 1000
_SAMPLE_BYTES = 1 << 20
# Given every code page, the library misreads French and German.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_ADVICE = "Name its encoding with encoding (--encoding), or save it as UTF-8"


def suffix_of(path: str | Path) -> str:
    """Return the suffix that tells the format, such as ".csv" for "Notes.CSV.gz"."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


@dataclass
class Source:
    path: Path
    wanted: Sequence[str] = ()  # the text columns, which help to find the header
    file_format: str | None = None
    encoding: str | None = None
    header: bool = True
    sheet: str | None = None
    quoted: bool | None = None
    unit: str = "line"
    skipped: Counter[str] = field(default_factory=Counter)
    guesses: set[str] = field(default_factory=set)  # a folder's files share one warning
    questions: dict[int, list[str]] = field(default_factory=dict)  # from further header rows
    in_use: set[int] | None = None  # the columns that a format which stores them apart must read

    def error(self, problem: str, number: int = 0, what: str = "") -> ValueError:
        """Return the error that `what`, at a place, or else the file, has a problem."""
        unit = f"{what} at {self.unit}" if what else self.unit.title()
        return ValueError(f"{f'{unit} {number} of ' * bool(number)}{self.path} {problem}.")

    def check_size(self, size: int) -> int:
        """Return the length of a text that is being put together, unless it passes the limit."""
        if size > MAX_CHARACTERS:
            raise self.error(TOO_LARGE)
        return size

    def lines(self, unbounded: tuple[str, ...] = ()) -> Generator[str]:
        """Yield the lines. Only those that start with one of `unbounded` may pass the limit."""
        self.encoding = self.encoding or self._find_encoding()
        try:
            with open_bytes(self.path) as file, io.TextIOWrapper(file, self.encoding) as text:
                while line := text.readline(MAX_CHARACTERS + 2):
                    if len(line) > MAX_CHARACTERS + 1 and line[-1] != "\n":
                        if not line.lstrip("\ufeff \t").startswith(unbounded):
                            raise self.error(TOO_LARGE)
                        line += text.readline()
                    yield line.lstrip("\ufeff")
        except LookupError:
            raise ValueError(f"Unknown encoding {self.encoding!r}. Try utf-8 or cp1252.") from None
        except UnicodeError:
            raise self.error(f"is cut short, or is not all {self.encoding}. {_ADVICE}") from None

    def _find_encoding(self) -> str:
        with open_bytes(self.path) as file:  # Plain ASCII tells nothing, so the sample follows it.
            sample = b""
            while sample.isascii() and b"\0" not in sample and file.peek(1):
                sample = file.read(_SAMPLE_BYTES) + file.readline(MAX_CHARACTERS)
            sample += bytes(-len(sample) % 4 if file.peek(1) else 0)  # ends a wide line break
        # The library takes valid UTF-8 for another encoding if it holds many symbols, such as "±µ".
        if b"\0" not in sample and sample.decode(errors="ignore").encode() == sample:
            return "utf-8"
        match = from_bytes(sample, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
        if match is None:
            raise self.error(f"is cut short, or not a text file in a usual encoding. {_ADVICE}")
        name = codecs.lookup(match.encoding.replace("ascii", "utf_8")).name
        if not (name == "utf-8" or match.bom or name in self.guesses):
            self.guesses.add(name)
            guess = f"{self.path} was read as {name}, which is a guess. Do letters look wrong?"
            warnings.warn(f"{guess} {_ADVICE}.", stacklevel=1)
        return name
