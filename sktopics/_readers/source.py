"""Hold a file's path and the caller's options, and give the file's lines of text."""

import io
import warnings
from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from sktopics._base.files import open_bytes
from sktopics._readers.encoding import detect_encoding

# The longest text. Reading stops there, so that a quote that is never closed cannot fill memory.
MAX_CHARACTERS = 20_000_000
TOO_LARGE = f"has a text of more than {MAX_CHARACTERS:,} characters. Split it, or close its quote"
# The rows, from the start of a file, by which its layout and its columns are judged.
SAMPLE_ROWS = 1000

# Files that were joined end to end have one at the start of later lines too.
_BYTE_ORDER_MARK = "\ufeff"


class Row(NamedTuple):
    """A row of a table, and its place in the file, from 1. A row with no such place has 0."""

    number: int
    cells: Sequence[Any]


def suffix_of(path: str | Path) -> str:
    """Return the suffix that tells the format, such as ".csv" for "Notes.CSV.gz"."""
    name = Path(path).name.lower().removesuffix(".gz")
    return Path(name).suffix


@dataclass
class Source:
    """A file or folder that is being read: the caller's options, and what the readers find out.

    Attributes
    ----------
    path : Path
    text_columns : sequence of str
        The names that the caller gave for the text. They also help to find the header.
    file_format, encoding, header, sheet, quoted
        As in `read_documents`. A reader fills in a format, encoding or quoting that is None.
    encoding_advice : str
        What a message tells the user to do about an unknown or doubtful encoding.
    unit : str
        What a message calls a place in the file, such as "line" or "record".
    skipped : Counter
        How many rows gave no document, for each reason.
    guessed_encodings : set of str
        Those that a warning has named. A folder's files share the set, and so one warning.
    questions : dict of int to list of str
        For a column's position, what the further rows of a survey's header call it.
    columns_in_use : set of int or None
        The only columns that a format which stores them apart must read. None means any of text.
    """

    path: Path
    text_columns: Sequence[str] = ()
    file_format: str | None = None
    encoding: str | None = None
    header: bool = True
    sheet: str | None = None
    quoted: bool | None = None
    encoding_advice: str = "Name its encoding with encoding (--encoding), or save it as UTF-8"
    unit: str = "line"
    skipped: Counter[str] = field(default_factory=Counter)
    guessed_encodings: set[str] = field(default_factory=set)
    questions: dict[int, list[str]] = field(default_factory=dict)
    columns_in_use: set[int] | None = None

    def error(self, problem: str, number: int = 0, subject: str = "") -> ValueError:
        """Return an error whose message names the file, and any place and subject in it.

        Examples
        --------
        >>> source = Source(Path("a.csv"))
        >>> print(source.error("is empty"))
        a.csv is empty.
        >>> print(source.error("is too short", 3))
        Line 3 of a.csv is too short.
        >>> print(source.error("is unclear", 3, "The date"))
        The date at line 3 of a.csv is unclear.
        """
        if not number:
            return ValueError(f"{self.path} {problem}.")
        place = f"{subject} at {self.unit}" if subject else self.unit.title()
        return ValueError(f"{place} {number} of {self.path} {problem}.")

    def check_size(self, n_characters: int) -> None:
        """Refuse a text that has grown past `MAX_CHARACTERS`."""
        if n_characters > MAX_CHARACTERS:
            raise self.error(TOO_LARGE)

    def lines(self, unlimited_starts: tuple[str, ...] = ()) -> Generator[str]:
        """Yield the decoded lines from the start of the file, with their line ends.

        A line may be longer than `MAX_CHARACTERS` only if it starts with one of
        `unlimited_starts`, as a whole JSON table on one line does.
        """
        if not self.encoding:
            self.encoding = self._detect_encoding()
        limit = MAX_CHARACTERS + len(_BYTE_ORDER_MARK) + len("\n")
        try:
            with open_bytes(self.path) as file, io.TextIOWrapper(file, self.encoding) as text:
                while line := text.readline(limit):
                    if len(line) == limit and not line.endswith("\n"):
                        if not line.lstrip(f"{_BYTE_ORDER_MARK} \t").startswith(unlimited_starts):
                            raise self.error(TOO_LARGE)
                        line += text.readline()
                    yield line.lstrip(_BYTE_ORDER_MARK)
        except LookupError:
            raise ValueError(f"Unknown encoding {self.encoding!r}. Try utf-8 or cp1252.") from None
        except UnicodeError:
            problem = f"is cut short, or is not all {self.encoding}"
            raise self.error(f"{problem}. {self.encoding_advice}") from None

    def _detect_encoding(self) -> str:
        """Return the name of the file's encoding, and warn if it is a guess."""
        encoding = detect_encoding(self.path)
        if encoding is None:
            problem = "is cut short, or not a text file in a usual encoding"
            raise self.error(f"{problem}. {self.encoding_advice}")
        if encoding.is_guess and encoding.name not in self.guessed_encodings:
            self.guessed_encodings.add(encoding.name)
            warnings.warn(
                f"{self.path} was read as {encoding.name}, which is a guess. Do letters look "
                f"wrong? {self.encoding_advice}.",
                stacklevel=1,
            )
        return encoding.name
