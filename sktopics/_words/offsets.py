"""Find where the pieces of a clean text stand in the text as it was written.

Cleaning decodes entities, changes spaces and removes things. Without its spaces, a piece is
therefore a subsequence of the decoded text, and nearly always an unbroken one.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from sktopics._words.markup import ENTITY_FILLER, blank_markup

# A piece is sought whole within this many characters, which bounds the time for a huge text.
_MOST_SKIPPED = 100_000


def locate_pieces(text: str, clean_text: str, pieces: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the start and end in `text` of each of the `pieces`, cut from `clean_text`."""
    spans = list(find_spans(clean_text, pieces))
    if clean_text == text:
        yield from spans
        return

    shown = blank_markup(text)
    is_kept = [not character.isspace() and character != ENTITY_FILLER for character in shown]
    places = np.flatnonzero(is_kept)
    characters = _without_spaces(shown)
    n_removed = len(characters) - len(_without_spaces(clean_text))  # that are yet to be passed
    position = 0
    previous_end = 0
    for clean_start, clean_end in spans:
        marker = _without_spaces(clean_text[previous_end:clean_start])
        piece = _without_spaces(clean_text[clean_start:clean_end])
        previous_end = clean_end
        start, end = _find(piece, characters, position, n_removed + len(marker))
        n_removed -= end - position - len(piece) - len(marker)
        position = end
        if start == end:
            yield 0, 0
            continue
        last = int(places[end - 1]) + 1
        while shown[last : last + 1] == ENTITY_FILLER:
            last += 1
        yield int(places[start]), last


def find_spans(text: str, pieces: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each of the `pieces`, which were cut from `text` itself.

    Only spaces and the markers of lists lie between them.
    """
    end = 0
    for piece in pieces:
        start = text.index(piece, end)
        end = start + len(piece)
        yield start, end


def _without_spaces(text: str) -> str:
    return "".join(text.replace(ENTITY_FILLER, "").split())


def _find(piece: str, characters: str, position: int, n_spare: int) -> tuple[int, int]:
    """Return the first span from `position` on that holds the piece, whole if it can."""
    limit = position + len(piece) + min(max(n_spare, 0), _MOST_SKIPPED)
    start = characters.find(piece, position, limit)
    if start >= 0:
        return start, start + len(piece)

    # Something was removed from inside it. Find its earliest end, and then its latest start.
    end = position
    for character in piece:
        end = max(characters.find(character, end) + 1, end)
    start = end
    for character in reversed(piece):
        start = max(characters.rfind(character, position, start), position)
    return start, end
