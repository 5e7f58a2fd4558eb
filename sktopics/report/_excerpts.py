"""Find the passage of a document that is about a topic, and mark the topic's words in it."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from sktopics._words.messages import is_first_person, subject_words
from sktopics.report._masks import Masks
from sktopics.report._words import find_tokens

_EXCERPT, _SEARCHED = 420, 30_000  # characters
_LONGEST_DETAIL = 100  # characters of an address or a number
_MOST_STARTS = 200
_SIGNATURE_LINES = 12
# The quoting marks of e-mail, and ruled lines.
_CLUTTER = re.compile(r"^(?:[ \t]*(?:[|>]|:(?![-)(])))+|([-=_*~#^])\1{3,}", re.MULTILINE)
_RULE = re.compile(r"\s*(--|[-=_*~#+]{8,})\s*")


def without_signatures(texts: list[str]) -> list[str]:
    """Cut off each text's last lines, if they lie below a rule or also end another text.

    The first line that says something stays, though many may have written the same.
    """
    documents = [text.strip().splitlines() for text in texts]
    endings = Counter(line for lines in documents for line in {*lines[1:][-_SIGNATURE_LINES:]})

    def is_shared(line: str) -> bool:
        return not line.strip() or (endings[line] > 1 and not is_first_person(line))

    bodies = []
    for lines in documents:
        end = len(lines)
        message = next((n for n, line in enumerate(lines) if subject_words(line)), end)
        first = max(end - _SIGNATURE_LINES, message + 1)
        while end > first and is_shared(lines[end - 1]):
            end -= 1
        end = next((n for n in range(max(first, 2), end) if _RULE.fullmatch(lines[n])), end)
        bodies.append("\n".join(lines[:end]) + " …" * (end < len(lines)))
    return bodies


def excerpt(
    text: str, words: set[str], forms: Callable[[str], set[str]], masks: Masks
) -> list[str]:
    """Return a passage rich in `words`, cut into pieces of which every second one is marked."""
    is_cut = len(text) > _SEARCHED
    # Lines are joined first, since a number may be wrapped.
    text = masks.text(" ".join(_CLUTTER.sub(" ", text[:_SEARCHED]).split()))
    if is_cut:
        text = text[:-_LONGEST_DETAIL]  # The cut may have left a part of one, which no mask fits.
    hits = [match for match in find_tokens(text) if forms(match[0]) & words]
    places = [hit.start() for hit in hits]

    def richness(start: int) -> float:
        inside = hits[bisect_left(places, start) : bisect_left(places, start + _EXCERPT - 40)]
        # An opening is easier to follow.
        return len({hit[0].lower() for hit in inside}) * (1.5 if start == 0 else 1)

    some = places[:: len(places) // _MOST_STARTS + 1]
    starts = [
        text.rfind(" ", max(place - 90, 0), max(place - 30, 0)) + 1 or place for place in some
    ]
    start = max([0, *starts], key=richness) if len(text) > _EXCERPT else 0
    end = start + _EXCERPT
    if end < len(text) and (space := text.rfind(" ", end - 40, end)) > 0:
        end = space
    inside = [hit for hit in hits if start <= hit.start() and hit.end() <= end]
    cuts = [start, *(edge for hit in inside for edge in hit.span()), end]
    pieces = [text[left:right] for left, right in pairwise(cuts)]
    pieces[0] = "… " * (start > 0) + pieces[0]
    pieces[-1] += "\xa0…" * (is_cut or end < len(text))
    return pieces
