"""Tell whether a plain text file has a document for each line, paragraph or section."""

import re
from itertools import pairwise
from statistics import median

from sktopics._readers.plain import PARAGRAPH_GAP, SECTION_GAP, split_blocks
from sktopics._readers.source import Source

# The columns at which editors and exports wrap text.
_WRAP_WIDTHS = range(30, 133)
# The share of lines, such as links, that may run past the column at which the rest are wrapped.
_OVERLONG_SHARE = 0.05
# A longer run without spaces says nothing about where a line had to break.
_MAX_WORD_LENGTH = 15
# If this share of the lines are full, the text is wrapped, whatever its words.
_MIN_FULL_SHARE = 0.9
# It is also wrapped if this share of the lines are full and break within a sentence.
_MIN_RUN_ON_SHARE = 1 / 3
# Few sentences run over more lines than this.
_MAX_SENTENCE_LINES = 5
# Fewer lines of a kind than this can be chance.
_MIN_EXAMPLES = 3
# Paragraphs of up to this many lines are so short that single lines among them are their like.
_SHORT_PARAGRAPH_LINES = 2

_SENTENCE_END = re.compile(r"[.!?…][\"'\u201d\u2019)]*$")
_SENTENCE_BOUNDARY = re.compile(r"\w\w[.!?]\s+[A-ZÀ-ÝА-Я]")


def detect_layout(head: list[str], source: Source) -> str:
    """Return "lines", "paragraphs" or "sections" for a text file that starts with these lines.

    A line is a document unless the text is wrapped. Wrapped text in which it is unclear where a
    document ends is refused.
    """
    paragraphs = [block.lines for block in split_blocks(head, PARAGRAPH_GAP, source)]
    sections = [block.lines for block in split_blocks(head, SECTION_GAP, source)]
    if _are_pubmed_abstracts(sections):
        return "sections"
    if not _is_wrapped(paragraphs):
        return "lines"
    has_one_kind_of_gap = len(sections) in (1, len(paragraphs))
    if len(paragraphs) > 1 and has_one_kind_of_gap and not _has_titles(paragraphs):
        return "paragraphs"
    raise source.error(
        "is wrapped text, whose sentences run over several lines. Say what ends a document with "
        "file_format (--format): paragraphs for a blank line, sections for two or for a line of "
        "dashes, or lines. Or save each document as a file of its own, and give the folder"
    )


def _are_pubmed_abstracts(sections: list[list[str]]) -> bool:
    """Return whether each section starts with its number, and has one line with a PubMed id."""
    if not sections:
        return False
    complete = sections[:-1] or sections  # The sample may end within the last.
    for lines in complete:
        ids = [line for line in lines if line.startswith("PMID: ")]
        if len(ids) != 1 or not re.match(r"\d+\. ", lines[0]):
            return False
    return True


def _has_titles(paragraphs: list[list[str]]) -> bool:
    """Return whether many single lines stand among long paragraphs, as titles or authors do."""
    sizes = [len(lines) for lines in paragraphs if len(lines) > 1]
    return len(sizes) <= len(paragraphs) / 2 and median(sizes) > _SHORT_PARAGRAPH_LINES


def _is_wrapped(paragraphs: list[list[str]]) -> bool:
    """Return whether lines break where they are full, and not where a document ends.

    The width is that of the longest lines, but for a few. A line is full if the next line's first
    word would not have fitted on it.
    """
    breaks = [pair for lines in paragraphs for pair in pairwise(lines)]
    if not breaks:
        return False
    lengths = sorted(len(line) for line, _ in breaks)
    width = lengths[int(len(lengths) * (1 - _OVERLONG_SHARE))]
    if width not in _WRAP_WIDTHS:
        return False

    n_full = 0
    n_run_on = 0
    for line, following in breaks:
        next_word = following.split()[0]
        if len(line) + 1 + min(len(next_word), _MAX_WORD_LENGTH) > width:
            n_full += 1
            if next_word[0].islower() and not _SENTENCE_END.search(line):
                n_run_on += 1

    # Documents of equal length look like full lines too, but then so does each paragraph's last.
    if n_full >= _MIN_FULL_SHARE * len(breaks) and _has_short_last_lines(paragraphs, width):
        return True
    if n_run_on < max(_MIN_EXAMPLES, _MIN_RUN_ON_SHARE * len(breaks)):
        return False
    # Lower-case documents without full stops seem to run on too, so there must be sentences.
    return _count_sentences(paragraphs) * _MAX_SENTENCE_LINES >= n_run_on


def _has_short_last_lines(paragraphs: list[list[str]], width: int) -> bool:
    """Return whether several paragraphs end well short of the width, and hardly any far past it."""
    lengths = [len(lines[-1]) for lines in paragraphs]
    short = [length for length in lengths if length < width - _MAX_WORD_LENGTH]
    overlong = [length for length in lengths if length > width + _MAX_WORD_LENGTH]
    return len(short) >= _MIN_EXAMPLES and len(overlong) <= _OVERLONG_SHARE * len(lengths)


def _count_sentences(paragraphs: list[list[str]]) -> int:
    """Return the number of sentences that end in a mark such as a full stop."""
    count = 0
    for lines in paragraphs:
        count += len(_SENTENCE_BOUNDARY.findall(" ".join(lines)))
        if _SENTENCE_END.search(lines[-1]):
            count += 1
    return count
