"""Turn a text into its words, by all the rules that need no corpus."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import chain, compress, count
from operator import attrgetter

from sktopics._words.accents import strip_accents
from sktopics._words.cache import Cache
from sktopics._words.capitals import is_named, is_shouted
from sktopics._words.reader import WordReader
from sktopics._words.tokens import split_pieces
from sktopics._words.user_words import UserWords
from sktopics._words.word import Kind, Readings, Word

_NEEDS_CONTEXT = attrgetter("needs_context")

# A hyphen after a letter, then the end of a line or a space, and the next word.
_BREAK_IN_WORD = re.compile(r"-(?<=[^\W\d_]-)(?P<space>[ \t]*+\n[ \t]*+| )(?=(?P<end>[^\W\d_]++))")
_LETTERS = re.compile(r"[^\W\d_]+")
_LONGEST_START = 40  # of a broken word


class WordFinder:
    """A function from a text to its tokens, in the languages `codes`.

    A text is cut into pieces at spaces and punctuation. Most pieces come again and again, so each
    is read once and cached. Only a few words depend on their neighbours: some with capitals,
    negators, and the first words of the user's phrases. Those are settled at each occurrence.

    Attributes
    ----------
    reader : WordReader
    read_piece : callable
        Gives the one token of a piece. For a piece of several, its kind is `Kind.SEVERAL`.
    """

    def __init__(
        self, codes: tuple[str, ...], ignored: Iterable[str] = (), kept: Iterable[str] = ()
    ) -> None:
        self.reader = WordReader(codes)
        self._user_words = UserWords(ignored, kept, self._read_entry)
        self.read_piece = Cache(self._read_piece).__getitem__

    def __call__(self, text: str) -> list[Word]:
        """Return the tokens of `text`, in order, with function words and marks."""
        words = list(map(self.read_piece, self.split(text)))
        unsettled = list(compress(count(), map(_NEEDS_CONTEXT, words)))
        if unsettled:
            self.settle(words, _spread_out(words, unsettled), text)
        return words

    def split(self, text: str) -> list[bytes]:
        """Return the pieces of a text, with the words that a line's end broke made whole."""
        if "-\n" in text or "- " in text:
            text = _BREAK_IN_WORD.sub(self._mend_break, text)
        return split_pieces(text)

    def settle(self, words: list[Word], positions: list[int], text: str) -> list[int]:
        """Apply, in place, the rules that look at the neighbours of the words at these positions.

        Those words are from `text`. Return the positions whose words may have changed.
        """
        changed = list(positions)
        negators = []
        context = _Context(text)
        for position in positions:
            if self._user_words.has_phrases:
                changed += self._user_words.replace_phrase(words, position)
            word = words[position]
            if word.readings:
                words[position] = context.choose(word.readings, words, position) or word
            elif word.kind == Kind.NEGATOR:
                negators.append(position)
        for position in negators:
            changed += self._attach(words, position)
        return changed

    def _attach(self, words: list[Word], position: int) -> list[int]:
        """Join a negator to its word. Return the other positions that changed."""
        changed = self.reader.negation.attach(words, position)
        if changed and self._user_words.has_phrases:
            # The user may have listed "not good", where the text has "not so good".
            negated = words[changed[0]]
            words[changed[0]] = self._user_words.as_listed(negated) or negated
        return changed

    def _read_entry(self, entry: str) -> list[Word]:
        """Return the tokens of an entry in one of the user's lists."""
        return [word for piece in split_pieces(entry) for word in self.reader.read(piece)]

    def _read_piece(self, piece: bytes) -> Word:
        words = self.reader.read(piece)
        if self._user_words:
            words = tuple(chain.from_iterable(map(self._user_words.mark, words)))
        if len(words) == 1:
            return words[0]
        return Word(Kind.SEVERAL, parts=words, needs_context=True)

    def _mend_break(self, found: re.Match[str]) -> str:
        """Return what belongs between the two halves of a word that a line's end may have broken.

        That is nothing for "govern- ment", and a hyphen for "well- known". If an export has put a
        space for the line's end, only a word of the dictionary is joined.
        """
        before = found.string[max(found.start() - _LONGEST_START, 0) : found.start()]
        start = _LETTERS.findall(before)[-1]
        end = found["end"]
        if end[0].isupper() and not (start + end).isupper():
            return found[0]
        is_known = self.reader.spelling.is_known
        if is_known(start + end) and end not in self.reader.function_words:
            return ""
        if "\n" not in found["space"]:
            return found[0]
        return "-" if is_known(start) and is_known(end) else ""


def _spread_out(words: list[Word], unsettled: list[int]) -> list[int]:
    """Put their parts, in place, for the pieces of several tokens. Return the unsettled positions.

    The list is built anew, since each insertion in a long text would take time.
    """
    spread: list[Word] = []
    positions: list[int] = []
    n_copied = 0
    for position in unsettled:
        word = words[position]
        new_position = len(spread) + position - n_copied
        if word.kind == Kind.SEVERAL:
            positions += compress(count(new_position), map(_NEEDS_CONTEXT, word.parts))
            spread += words[n_copied:position]
            spread += word.parts
            n_copied = position + 1
        else:
            positions.append(new_position)
    words[:n_copied] = spread
    return positions


class _Context:
    """Chooses among a word's readings in one text."""

    def __init__(self, text: str) -> None:
        self._text = text

    def choose(self, readings: Readings, words: list[Word], position: int) -> Word | None:
        """Return the reading that suits the word's place, or None for its usual one."""
        if readings.as_name:
            return readings.as_name if is_named(words, position) else None
        if readings.shouted:
            is_among_capitals = self._is_all_capitals or is_shouted(words, position)
            return readings.shouted if is_among_capitals else None
        return readings.unaccented if self._lacks_accents else None

    @cached_property
    def _is_all_capitals(self) -> bool:
        return self._text.isupper()

    @cached_property
    def _lacks_accents(self) -> bool:
        lower = self._text.lower()
        return strip_accents(lower) == lower
