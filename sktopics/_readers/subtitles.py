"""Read WebVTT and SubRip subtitles, with a document for each cue."""

import html
import re
from collections.abc import Generator

from sktopics._readers.plain import blocks
from sktopics._readers.source import Row, Source

TIMING = re.compile(r"\s*((?:\d+:)?\d+:\d+[.,]\d+)\s*-->\s*((?:\d+:)?\d+:\d+[.,]\d+).*")

_VOICE = re.compile(r"<v(?:\.\S+)?\s+([^>]*)>")
_MARKUP = re.compile(r"</?(?:[biucv]|font|lang|ruby|rt)\b[^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")
_NO_CUE = ("WEBVTT", "NOTE", "STYLE", "REGION")  # how WebVTT's other blocks start


def subtitle_rows(source: Source) -> Generator[Row]:
    yield 0, ["start", "end", "speaker", "text"]
    for number, lines in blocks(source.lines(), 1, source):
        timings = [(n, found) for n, line in enumerate(lines) if (found := TIMING.fullmatch(line))]
        if not timings and not lines[0].startswith(_NO_CUE):
            raise source.error("starts a cue that has no times. Remove any blank line", number)
        ends = [n for n, _ in timings[1:]]  # Some writers leave no blank line between cues.
        for (n, timing), end in zip(timings, [*ends, None], strict=False):
            if end is not None and lines[end - 1].isdigit():
                end -= 1  # the next cue's number
            text = "\n".join(lines[n + 1 : end])
            voice = _VOICE.search(text)
            speaker = html.unescape(voice[1]) if voice else ""
            yield number + n, (*timing.groups(), speaker, html.unescape(_MARKUP.sub("", text)))
