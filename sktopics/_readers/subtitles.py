"""Read WebVTT and SubRip subtitles, with a document for each cue."""

import html
import re
from collections.abc import Generator

from sktopics._readers.plain import PARAGRAPH_GAP, Block, split_blocks
from sktopics._readers.source import Row, Source

# A cue's start and end, as in "00:00:01,000 --> 00:00:04,000".
_TIMING = re.compile(r"\s*((?:\d+:)?\d+:\d+[.,]\d+)\s*-->\s*((?:\d+:)?\d+:\d+[.,]\d+).*")
# SubRip's first timing follows the cue's number, and perhaps a blank line.
_FIRST_TIMING_LINES = 3
# WebVTT's speaker, as in "<v Ann Lee>".
_VOICE = re.compile(r"<v(?:\.\S+)?\s+([^>]*)>")
# Tags such as "<i>", times within a cue, and positions such as "{\an8}".
_MARKUP = re.compile(r"</?(?:[biucv]|font|lang|ruby|rt)\b[^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")
# How those blocks of WebVTT start that are not cues.
_OTHER_BLOCKS = ("WEBVTT", "NOTE", "STYLE", "REGION")


def starts_subtitles(start: str) -> bool:
    """Return whether a file that starts with this text holds subtitles."""
    if start.lstrip().startswith("WEBVTT"):
        return True
    return any(_TIMING.fullmatch(line) for line in start.splitlines()[:_FIRST_TIMING_LINES])


def read_subtitles(source: Source) -> Generator[Row]:
    """Yield the columns' names, and then each cue's times, speaker and words."""
    yield Row(0, ["start", "end", "speaker", "text"])
    for block in split_blocks(source.lines(), PARAGRAPH_GAP, source):
        cues = _split_cues(block)
        if not cues and not block.lines[0].startswith(_OTHER_BLOCKS):
            problem = "starts a cue that has no times. Remove any blank line"
            raise source.error(problem, block.number)
        for cue in cues:
            yield _parse_cue(cue)


def _split_cues(block: Block) -> list[Block]:
    """Return the block's cues, each from its timing on. Some writers put no gap between them."""
    cues: list[Block] = []
    for number, line in enumerate(block.lines, block.number):
        if _TIMING.fullmatch(line):
            if cues and cues[-1].lines[-1].isdigit():
                cues[-1].lines.pop()  # It is the number of the cue that starts here.
            cues.append(Block(number, [line]))
        elif cues:
            cues[-1].lines.append(line)
    return cues


def _parse_cue(cue: Block) -> Row:
    """Return the row of a cue whose first line is its timing."""
    start, end = _TIMING.findall(cue.lines[0])[0]
    text = "\n".join(cue.lines[1:])
    voice = _VOICE.search(text)
    speaker = html.unescape(voice[1]) if voice else ""
    words = html.unescape(_MARKUP.sub("", text))
    return Row(cue.number, (start, end, speaker, words))
