"""Read plain text: a document for each line, paragraph or section, or for each file of a folder."""

import re
import warnings
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import median

from sktopics._readers.source import Row, Source, suffix_of

TEXT_FILES = (".txt", ".text", ".md", ".rst", "")

_RULE = re.compile(r"\s*([-=*_~#%] ?){3,}\s*|\s*%\s*|\f\s*")  # a line that only separates
_WRAP_WIDTHS = range(30, 133)  # the columns at which editors and exports wrap
_LONG_LINES = 0.05  # the share of lines, such as links, that may overrun the wrapping
_LONGEST_WORD = 15  # A longer run without spaces says nothing about where a line had to break.
_FULL_LINES = 0.9  # the share of full lines that shows wrapping, whatever the words
_RUN_ON_LINES = 1 / 3  # or the share that are full and break within a sentence
_LINES_IN_SENTENCE = 5  # Few sentences are longer.
_LEAST_SIGNS = 3  # Fewer lines of a kind can be chance.
_ENDS_SENTENCE = re.compile(r"[.!?…][\"'\u201d\u2019)]*$")
_NEXT_SENTENCE = re.compile(r"\w\w[.!?]\s+[A-ZÀ-ÝА-Я]")


def line_rows(source: Source) -> Generator[Row]:
    yield 0, ["id", "text"]
    for number, line in enumerate(source.lines(), 1):
        if line.strip():
            yield number, (number, line)
        else:
            source.skipped["empty"] += 1


def paragraph_rows(source: Source) -> Generator[Row]:
    """A blank line ends a document."""
    return _block_rows(source, least_gap=1)


def section_rows(source: Source) -> Generator[Row]:
    """Two blank lines, or a line such as "-----", end a document."""
    return _block_rows(source, least_gap=2)


def _block_rows(source: Source, least_gap: int) -> Generator[Row]:
    yield 0, ["id", "text"]
    for number, lines in blocks(source.lines(), least_gap, source):
        yield number, (number, "\n".join(lines))


def blocks(lines: Iterable[str], least_gap: int, source: Source) -> Iterator[tuple[int, list[str]]]:
    """Yield the runs of lines that `least_gap` blank lines or a rule divide, with their numbers."""
    block: list[str] = []
    start = gap = size = 0
    for number, line in enumerate(lines, 1):
        if not line.strip() or _RULE.fullmatch(line):
            gap += 1 if not line.strip() else least_gap
            continue
        if block and gap >= least_gap:
            yield start, block
            block = []
        if not block:
            start = number
            size = 0
        elif gap:
            block.append("")
        block.append(line.rstrip())
        size = source.check_size(size + len(line))
        gap = 0
    if block:
        yield start, block


def find_layout(head: list[str], source: Source) -> str:
    """Return the format of a text file that starts with these lines."""
    paragraphs = [lines for _, lines in blocks(head, 1, source)]
    sections = [lines for _, lines in blocks(head, 2, source)]
    if _are_abstracts(sections):
        return "sections"
    if not _is_wrapped(paragraphs):
        return "lines"
    # Many single lines among long paragraphs are titles or authors, and no documents of their own.
    sizes = [len(lines) for lines in paragraphs if len(lines) > 1]
    has_titles = len(sizes) <= len(paragraphs) / 2 and median(sizes) > 2
    has_one_kind_of_gap = len(sections) in (1, len(paragraphs))
    if has_one_kind_of_gap and len(paragraphs) > 1 and not has_titles:
        return "paragraphs"
    raise source.error(
        "is wrapped text, whose sentences run over several lines. Say what ends a document with "
        "file_format (--format): paragraphs for a blank line, sections for two or for a line of "
        "dashes, or lines. Or save each document as a file of its own, and give the folder"
    )


def _are_abstracts(sections: list[list[str]]) -> bool:
    """Return whether these are PubMed's abstracts: each is numbered, and ends with its id."""
    whole = sections[:-1] or sections  # The sample may end within the last.
    return bool(whole) and all(
        re.match(r"\d+\. ", lines[0]) and sum(line.startswith("PMID: ") for line in lines) == 1
        for lines in whole
    )


def _is_wrapped(paragraphs: list[list[str]]) -> bool:
    """Return whether lines break where they are full, and not where a document ends."""
    breaks = [pair for lines in paragraphs for pair in pairwise(lines)]
    if not breaks:
        return False
    lengths = sorted(len(line) for line, _ in breaks)
    width = lengths[int(len(lengths) * (1 - _LONG_LINES))]
    if width not in _WRAP_WIDTHS:
        return False
    forced = [
        (line, after)
        for line, after in breaks
        if len(line) + 1 + min(len(after.split()[0]), _LONGEST_WORD) > width
    ]
    # Lines of equal length look full too, but then so does the last line of each paragraph.
    ends = [len(lines[-1]) for lines in paragraphs]
    n_short_ends = sum(length < width - _LONGEST_WORD for length in ends)
    n_long_ends = sum(length > width + _LONGEST_WORD for length in ends)
    has_ragged_ends = n_short_ends >= _LEAST_SIGNS and n_long_ends <= _LONG_LINES * len(ends)
    if has_ragged_ends and len(forced) >= _FULL_LINES * len(breaks):
        return True
    n_run_on = sum(
        after.lstrip()[0].islower() and not _ENDS_SENTENCE.search(line) for line, after in forced
    )
    # Lower-case lines without full stops seem to run on as well, so there must be sentences.
    n_sentences = sum(
        len(_NEXT_SENTENCE.findall(" ".join(lines))) + bool(_ENDS_SENTENCE.search(lines[-1]))
        for lines in paragraphs
    )
    has_sentences = n_sentences * _LINES_IN_SENTENCE >= n_run_on
    return has_sentences and n_run_on >= max(_LEAST_SIGNS, _RUN_ON_LINES * len(breaks))


def folder_files(folder: Path) -> list[Path]:
    """List the files in and below a folder that are not hidden, relative to it."""
    names = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    return [n for n in names if not any(part.startswith((".", "__MACOSX")) for part in n.parts)]


def folder_rows(source: Source) -> Generator[Row]:
    kinds = ".txt, .md or .rst"
    names = folder_files(source.path)
    others = [name for name in names if suffix_of(name) not in TEXT_FILES]
    if others == names:
        raise source.error(f"holds no {kinds} files. For a table, give the file's own path")
    if others:
        left_out = f"Left out {len(others)} file(s) of {source.path} that are not {kinds}"
        warnings.warn(f"{left_out}, such as {others[0].name}.", stacklevel=2)
    yield 0, ["id", "folder", "text"]
    for name in (name.as_posix() for name in names if suffix_of(name) in TEXT_FILES):
        file = replace(source, path=source.path / name)
        text = []
        size = 0
        for line in file.lines():
            text.append(line)
            size = file.check_size(size + len(line))
        yield 0, (name.removesuffix(".gz"), name.rpartition("/")[0], "".join(text))
