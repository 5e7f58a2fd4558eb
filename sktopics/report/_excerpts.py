"""Find the part of a document that is about a topic, and mark the topic's words in it."""

import re
from bisect import bisect_left
from collections.abc import Callable
from itertools import pairwise

from sktopics.report._marks import Token
from sktopics.report._masks import MAX_DETAIL_LENGTH, Masks

# An excerpt's text, cut into pieces. The second, the fourth and so on are marked words.
Excerpt = list[str]

# All lengths here are in characters.
_EXCERPT_LENGTH = 420
# An excerpt ends up to this much earlier, so that it ends between two words.
_END_SLACK = 40
# An excerpt starts between these two distances before a marked word, to give it some context.
_MIN_LEAD_IN = 30
_MAX_LEAD_IN = 90
# Only the start of a longer text is searched.
_SEARCHED_LENGTH = 30_000

# About so many starts are tried at most, spread evenly over the marked words.
_MAX_STARTS = 200
# A text's opening is easier to follow, so its marked words count this many times.
_OPENING_BONUS = 1.5

# The quoting marks of e-mail at the start of a line, but not a smiley, and ruled lines.
_CLUTTER = re.compile(r"^(?:[ \t]*(?:[|>]|:(?![-)(])))+|([-=_*~#^])\1{3,}", re.MULTILINE)


def cut_excerpt(text: str, find_marks: Callable[[str], list[Token]], masks: Masks) -> Excerpt:
    """Return the masked part of `text` that holds the most of a topic's terms, with those marked.

    An ellipsis shows where the text goes on.
    """
    is_truncated = len(text) > _SEARCHED_LENGTH
    # Lines are joined before masking, since a number may be wrapped over two.
    text = " ".join(_CLUTTER.sub(" ", text[:_SEARCHED_LENGTH]).split())
    text = masks.mask_text(text)
    if is_truncated:
        # The truncation may have left part of a personal detail, which no mask recognises.
        text = text[:-MAX_DETAIL_LENGTH]

    marks = find_marks(text)
    start = _choose_start(text, marks)
    end = _choose_end(text, start)

    cuts = [start]
    for mark in marks:
        if start <= mark.start and mark.end <= end:
            cuts += [mark.start, mark.end]
    cuts.append(end)
    pieces = [text[left:right] for left, right in pairwise(cuts)]
    if start > 0:
        pieces[0] = "… " + pieces[0]
    if is_truncated or end < len(text):
        pieces[-1] += "\N{NO-BREAK SPACE}…"
    return pieces


def _choose_start(text: str, marks: list[Token]) -> int:
    """Return the start of the excerpt that holds the most distinct marked words."""
    if len(text) <= _EXCERPT_LENGTH:
        return 0
    places = [mark.start for mark in marks]

    def count_distinct_marks(start: int) -> float:
        first = bisect_left(places, start)
        last = bisect_left(places, start + _EXCERPT_LENGTH - _END_SLACK)
        n_distinct = len({mark.text.lower() for mark in marks[first:last]})
        return _OPENING_BONUS * n_distinct if start == 0 else n_distinct

    step = len(places) // _MAX_STARTS + 1
    starts = [_start_before(text, place) for place in places[::step]]
    return max([0, *starts], key=count_distinct_marks)


def _start_before(text: str, place: int) -> int:
    """Return the start of a word a little before `place`, or `place` if there is none."""
    space = text.rfind(" ", max(place - _MAX_LEAD_IN, 0), max(place - _MIN_LEAD_IN, 0))
    return space + 1 if space >= 0 else place


def _choose_end(text: str, start: int) -> int:
    """Return the end of the excerpt from `start`, which is at a space if one is near."""
    end = start + _EXCERPT_LENGTH
    if end >= len(text):
        return end
    space = text.rfind(" ", end - _END_SLACK, end)
    return space if space > 0 else end
