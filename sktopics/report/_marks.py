"""Find a topic's terms in a text, in any of their forms."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from sktopics._words.scripts import UNSPACED, word_character
from sktopics._words.segments import word_pieces
from sktopics._words.tokens import EMOJI_SEQUENCE
from sktopics._words.word import close_up

# Between the first and the last word of a term may be so many others: "not at all clean".
_MOST_SKIPPED = 3

# A term does not reach past these.
_END_OF_CLAUSE = re.compile("[.,;:!?\u3001\u3002\uff0c]")


class Token(NamedTuple):
    """A word or a term as it is written, and its place in the text."""

    text: str
    start: int
    end: int


class Marker:
    """Finds `terms` in texts. `find_forms` gives the forms by which two words match."""

    def __init__(self, terms: Iterable[str], find_forms: Callable[[str], set[str]]) -> None:
        self._find_forms = find_forms
        self._single: set[str] = set()
        self._phrases: list[tuple[set[str], set[str]]] = []  # the forms of the first and last words
        for term in terms:
            words = [token.text for token in find_tokens(term)]
            if len(words) > 1:
                self._phrases.append((find_forms(words[0]), find_forms(words[-1])))
                self._single.add(close_up(term.lower()))
            elif words:
                self._single |= find_forms(words[0])

    def __call__(self, text: str) -> list[Token]:
        """Return the parts of `text` that are terms, in order. None overlaps another."""
        if not self._single:
            return []
        tokens = list(find_tokens(text))
        marks = []
        first = 0
        while first < len(tokens):
            last = self._last_of_term(text, tokens, first)
            if last is None:
                first += 1
                continue
            start = tokens[first].start
            end = tokens[last].end
            marks.append(Token(text[start:end], start, end))
            first = last + 1
        return marks

    def _last_of_term(self, text: str, tokens: list[Token], first: int) -> int | None:
        """Return the last token of the term that starts with the token `first`, or None."""
        forms = self._find_forms(tokens[first].text)
        endings = set().union(*(ending for opening, ending in self._phrases if forms & opening))
        if endings:
            for last in range(first + 1, min(first + _MOST_SKIPPED + 2, len(tokens))):
                if _END_OF_CLAUSE.search(text, tokens[last - 1].end, tokens[last].start):
                    break
                if self._find_forms(tokens[last].text) & endings:
                    return last
        return first if forms & self._single else None


def find_tokens(text: str) -> Iterator[Token]:
    """Yield the words and emoji of `text`, also in scripts without spaces. "Wi-Fi" is one word."""
    for run in _token_pattern().finditer(text):
        words = word_pieces(run[0]) if UNSPACED.search(run[0]) else [run[0]]
        start = run.start()
        for word in words:
            end = start + len(word)
            yield Token(text[start:end], start, end)
            start = end


@cache
def _token_pattern() -> re.Pattern[str]:
    word = f"{word_character()}++"
    return re.compile(f"{word}(?:[-_]{word}|['\u2019]t\\b)*+|{EMOJI_SEQUENCE}")
