"""Read plain text, with a document for each line, paragraph or section."""

import re
from collections.abc import Generator, Iterable, Iterator
from typing import NamedTuple

from sktopics._readers.source import Row, Source

# The blank lines in a row that end a paragraph, and a section.
PARAGRAPH_GAP = 1
SECTION_GAP = 2

# A line that only separates, such as "-----", "* * *" or "%".
_DIVIDER = re.compile(r"\s*([-=*_~#%] ?){3,}\s*|\s*%\s*|\f\s*")


class Block(NamedTuple):
    """A run of lines without their line ends, and the number of the first."""

    number: int
    lines: list[str]


def read_lines(source: Source) -> Generator[Row]:
    """Yield the columns' names, and then each filled line with its number as its id."""
    yield Row(0, ["id", "text"])
    for number, line in enumerate(source.lines(), 1):
        if line.strip():
            yield Row(number, (number, line.removesuffix("\n")))
        else:
            source.skipped["empty"] += 1


def read_paragraphs(source: Source) -> Generator[Row]:
    """Return a generator of the names, and then the texts that blank lines or dividers separate."""
    return _read_blocks(source, PARAGRAPH_GAP)


def read_sections(source: Source) -> Generator[Row]:
    """Return a generator of the names, and then the texts between two blank lines or dividers."""
    return _read_blocks(source, SECTION_GAP)


def _read_blocks(source: Source, min_gap: int) -> Generator[Row]:
    yield Row(0, ["id", "text"])
    for number, lines in split_blocks(source.lines(), min_gap, source):
        yield Row(number, (number, "\n".join(lines)))


def split_blocks(lines: Iterable[str], min_gap: int, source: Source) -> Iterator[Block]:
    """Yield the runs of lines that `min_gap` blank lines, or a line such as "-----", separate.

    A smaller gap stays within its block, as one empty line.
    """
    block: Block | None = None
    n_characters = 0
    gap = 0
    for number, line in enumerate(lines, 1):
        if not line.strip():
            gap += 1
            continue
        if _DIVIDER.fullmatch(line):
            gap += min_gap
            continue

        if block is None or gap >= min_gap:
            if block is not None:
                yield block
            block = Block(number, [])
            n_characters = 0
        elif gap > 0:
            block.lines.append("")
        block.lines.append(line.rstrip())
        n_characters += len(line)
        source.check_size(n_characters)
        gap = 0
    if block is not None:
        yield block
