"""Cut a text into passages, paragraphs, sentences or words, and lose no character but spaces."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from math import ceil
from typing import NamedTuple

import numpy as np
from icu4py.breakers import SentenceBreaker, WordBreaker

from sktopics._base.checks import COUNT
from sktopics._words.markup import check_texts
from sktopics._words.scripts import UNSPACED

# A sentence stays whole up to this many times a passage's words. A longer one is a list, or lacks
# its punctuation.
_LONGEST_SENTENCE_IN_PASSAGES = 2

_PARAGRAPH_END = re.compile(r"(\n\s*\n|\r\r|</[pP]>)")
_WORD_WITH_SPACES = re.compile(r"\S+\s*|\s+")

# ICU gets spaces for these. It would end a sentence at every line end of wrapped text, and it takes
# no lone surrogate.
_HIDDEN_FROM_ICU = re.compile("[\r\n\ud800-\udfff]")

# With this option, ICU ends no sentence after an abbreviation such as "Mr."
_SENTENCE_LOCALE = "en@ss=standard"


class Passages(NamedTuple):
    """What :func:`split_passages` and :func:`split_sentences` return."""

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
    COUNT.check(n_words, "n_words")
    passages = []
    sources = []
    for position, text in enumerate(check_texts(texts)):
        for passage in _cut_into_passages(text, n_words):
            passages.append(passage)
            sources.append(position)
    return Passages(passages, np.array(sources, dtype=int))


def count_words(text: str) -> int:
    """Count the words between spaces, or those that ICU finds if a script has no spaces."""
    if text.isascii() or not UNSPACED.search(text):
        return len(text.split())
    return sum(piece[0].isalnum() for piece in word_pieces(text))


def word_pieces(text: str) -> list[str]:
    """Cut a text between its words. Joined, the pieces give the text again.

    A piece is a word with its punctuation and the spaces after it. If the text has a script without
    spaces, ICU cuts it, and punctuation and spaces are then pieces of their own.
    """
    if not UNSPACED.search(text):
        return _WORD_WITH_SPACES.findall(text)
    return _cut_to_match(text, WordBreaker(_HIDDEN_FROM_ICU.sub(" ", text), "en"))


def _cut_into_passages(text: str, n_words: int) -> Iterator[str]:
    """Yield one text's passages. They are of about equal size, so that the last is not tiny."""
    units = list(_cut_into_units(text, n_words))
    n_left = sum(unit_size for _, unit_size in units)  # words in this passage and the later ones
    passage: list[str] = []
    size = 0
    for unit, unit_size in units:
        if size and unit_size:  # Neither this passage nor the next may be without words.
            even_size = n_left / ceil(n_left / n_words)
            is_too_long = size + unit_size > n_words
            is_more_even_without = size + unit_size / 2 > even_size
            if is_too_long or is_more_even_without:
                yield "".join(passage).strip()
                n_left -= size
                passage = []
                size = 0
        passage.append(unit)
        size += unit_size
    yield "".join(passage).strip()


def _cut_into_units(text: str, n_words: int, depth: int = 0) -> Iterator[tuple[str, int]]:
    """Yield the largest parts of `text` that fit into a passage, each with its number of words.

    A text that does not fit is cut into paragraphs, a paragraph that does not into sentences, and
    so on to lines and words. `depth` says how many of those cuts have led to `text`.
    """
    cuts = (_paragraphs, _sentences, _lines, word_pieces)
    is_sentence = depth > 0 and cuts[depth - 1] is _sentences
    most_words = n_words * _LONGEST_SENTENCE_IN_PASSAGES if is_sentence else n_words
    size = count_words(text)
    if size <= most_words or depth == len(cuts):
        yield text, size
        return
    for part in cuts[depth](text):
        yield from _cut_into_units(part, n_words, depth + 1)


def _paragraphs(text: str) -> list[str]:
    """Return the paragraphs, each with the blank line or the tag that ends it."""
    parts = _PARAGRAPH_END.split(text)  # Bodies and ends alternate, and the last body has no end.
    bodies = parts[::2]
    ends = [*parts[1::2], ""]
    return [body + end for body, end in zip(bodies, ends, strict=True)]


def _sentences(text: str) -> list[str]:
    """Return the sentences, each with the spaces after it."""
    return _cut_to_match(text, SentenceBreaker(_HIDDEN_FROM_ICU.sub(" ", text), _SENTENCE_LOCALE))


def _lines(text: str) -> list[str]:
    return text.splitlines(keepends=True)


def _cut_to_match(text: str, pieces: Iterable[str]) -> list[str]:
    """Cut `text` into parts as long as `pieces`, which ICU cut from an altered copy of it.

    ICU's own offsets will not do, since they count UTF-16 units and Python counts characters.
    """
    bounds = accumulate(map(len, pieces), initial=0)
    return [text[start:end] for start, end in pairwise(bounds)]
