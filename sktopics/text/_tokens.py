"""Find the tokens of many texts at once.

The result is what a `WordFinder` gives for each text. But each distinct piece is read once, and
only the few tokens that depend on their neighbours are ever visited in Python.
"""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from operator import attrgetter

import numpy as np

from sktopics._words.finder import WordFinder
from sktopics._words.word import Kind, Word
from sktopics.text._stream import Stream

# The last token of each document, and its piece, which no text has. No rule reaches across it.
_END = Word(Kind.STOP)
_END_PIECE = b""

# Texts are settled so many at a time, since that takes a list of all their tokens.
_SETTLED_TEXTS = 2000


def read_tokens(finder: WordFinder, texts: Iterable[str], has_ngrams: bool) -> Stream[Word]:
    """Return the tokens of clean texts. With `has_ngrams`, only those that n-grams are made of."""
    read_texts = []

    def split_each() -> Iterator[list[bytes]]:
        for text in texts:
            read_texts.append(text)
            pieces = finder.split(text)
            pieces.append(_END_PIECE)
            yield pieces

    pieces = Stream.of(split_each())
    with _without_garbage_collection():
        tokens = pieces.rename(lambda piece: finder.read_piece(piece) if piece else _END)
        del pieces  # it is as long as the texts
        items = enumerate(tokens.items)
        several = {n: word.parts for n, word in items if word.kind == Kind.SEVERAL}
        tokens = _settle(tokens.rewrite(several), finder, read_texts)
    return tokens.select(tokens.flags(is_in_ngrams)).compact() if has_ngrams else tokens


def is_in_ngrams(token: Word) -> bool:
    """Return whether n-grams have a token, or end at it. They skip function words and marks."""
    return bool(token.terms) or token is _END or token.kind == Kind.IGNORED


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Pause Python's search for reference cycles.

    Reading makes an object for each distinct piece, and no cycles. So many new objects would set
    off several searches through all that the process holds, which take a sixth of the time.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _settle(tokens: Stream[Word], finder: WordFinder, texts: list[str]) -> Stream[Word]:
    """Return the tokens as their neighbours make them."""
    items = np.fromiter(tokens.items, object, len(tokens.items))
    needs_context = tokens.flags(attrgetter("needs_context"))
    all_changed: list[int] = []
    new_words: list[Word] = []
    for first in range(0, len(texts), _SETTLED_TEXTS):
        bounds = tokens.bounds[first : first + _SETTLED_TEXTS + 1]
        offset = int(bounds[0])
        numbers = tokens.numbers[offset : bounds[-1]]
        words = items[numbers].tolist()
        unsettled = np.flatnonzero(needs_context[numbers])
        cuts = np.searchsorted(unsettled, bounds - offset)
        for row in np.flatnonzero(np.diff(cuts)).tolist():
            positions = unsettled[cuts[row] : cuts[row + 1]].tolist()
            changed = finder.settle(words, positions, texts[first + row])
            all_changed += [offset + position for position in changed]
            new_words += map(words.__getitem__, changed)
    return tokens.replace_at(np.array(all_changed, int), new_words)
