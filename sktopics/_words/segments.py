"""Cut long texts into passages."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from math import ceil
from numbers import Integral
from typing import NamedTuple

import numpy as np
from icu4py.breakers import SentenceBreaker, WordBreaker
from sklearn.utils import check_scalar

from sktopics._words.markup import check_texts
from sktopics._words.scripts import UNSPACED

_PARAGRAPH_END = re.compile(r"(\n\s*\n|\r\r|</[pP]>)")
_LINE_END = re.compile("[\r\n\ud800-\udfff]")  # ICU takes no lone surrogate.
_LONG_SENTENCE = 2  # times n_words; anything longer is a list, or lacks its punctuation


class Passages(NamedTuple):
    """What :func:`split_passages` returns."""

    texts: list[str]
    """The passages, in order."""
    sources: np.ndarray
    """For each passage, the position of the text that it came from."""


def split_passages(texts: Iterable[str], n_words: int = 200) -> Passages:
    """Cut long texts at paragraph or sentence ends, so that each passage has a subject.

    Nothing is lost but the spaces at the cuts, and every text gives at least one passage.

    Parameters
    ----------
    texts : iterable of str
        The documents.
    n_words : int, default=200
        The most words in a passage. A single sentence stays whole up to twice that.

    Returns
    -------
    texts : list of str
        The passages, in order.
    sources : ndarray of int
        For each passage, the position of the text that it came from.

    Examples
    --------
    >>> passages, sources = split_passages(["It rained. We left. The sun shone.", "Snow"], 4)
    >>> passages, sources.tolist()
    (['It rained. We left.', 'The sun shone.', 'Snow'], [0, 0, 1])
    """
    check_scalar(n_words, "n_words", Integral, min_val=1)
    parts = [list(_passages(text, n_words)) for text in check_texts(texts)]
    sources = np.repeat(np.arange(len(parts)), np.array([*map(len, parts)], int))
    return Passages([passage for part in parts for passage in part], sources)


def count_words(text: str) -> int:
    if text.isascii() or not UNSPACED.search(text):
        return len(text.split())
    return sum(word[0].isalnum() for word in word_pieces(text))


def _passages(text: str, n_words: int) -> Iterator[str]:
    """Fill passages evenly, so that the last is no scrap."""
    units = list(_units(text, n_words, 0))
    left, size, held = sum(n for _, n in units), 0, list[str]()
    for unit, n in units:
        if size and n and (size + n > n_words or size + n / 2 > left / ceil(left / n_words)):
            yield "".join(held).strip()
            left, size, held = left - size, 0, []
        size += n
        held.append(unit)
    yield "".join(held).strip()


def _units(text: str, n_words: int, level: int) -> Iterator[tuple[str, int]]:
    """Yield the largest pieces that fit, with their numbers of words."""
    size = count_words(text)
    if size <= n_words * (_LONG_SENTENCE if level == 2 else 1) or level == len(_CUTS):
        yield text, size
    else:
        for piece in _CUTS[level](text):
            yield from _units(piece, n_words, level + 1)


def _paragraphs(text: str) -> list[str]:
    pieces = [*_PARAGRAPH_END.split(text), ""]
    return [body + end for body, end in zip(pieces[::2], pieces[1::2], strict=True)]


def _sentences(text: str) -> list[str]:
    """ICU would end one at every line of wrapped text, and after "Mr." without the option."""
    breaker = SentenceBreaker(_LINE_END.sub(" ", text), "en@ss=standard")
    return _cut_like(text, breaker)


def word_pieces(text: str) -> list[str]:
    if not UNSPACED.search(text):
        return re.findall(r"\S+\s*|\s+", text)
    return _cut_like(text, WordBreaker(_LINE_END.sub(" ", text), "en"))


def _cut_like(text: str, pieces: Iterable[str]) -> list[str]:
    """The breakers' own offsets count UTF-16 units, which are not Python's."""
    ends = accumulate(map(len, pieces), initial=0)
    return [text[start:end] for start, end in pairwise(ends)]


_CUTS = (_paragraphs, _sentences, lambda text: text.splitlines(keepends=True), word_pieces)
