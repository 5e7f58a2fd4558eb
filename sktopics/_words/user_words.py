"""Apply the user's own lists: `stop_words`, which are always removed, and `keep_words`."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from sktopics._words.word import GAP, Kind, Word, close_up


class UserWords:
    """The words and phrases to ignore and to keep. `read` gives the tokens of one of them.

    A word matches if it or its lemma is listed, in any letter case and with or without hyphens.
    A phrase matches where its words follow each other, and where hyphens join them.
    """

    def __init__(
        self, ignored: Iterable[str], kept: Iterable[str], read: Callable[[str], list[Word]]
    ) -> None:
        # For each word, and each phrase written as one, its term if it is kept, or else None.
        self._single: dict[str, str | None] = {}
        # For the first word of each phrase: the phrase's other words, and what takes its place.
        self._phrases: dict[str, list[tuple[list[str], Word]]] = {}
        for entry in ignored:
            self._add(_words_of(read(entry)), is_kept=False)
        for entry in kept:
            self._add(_words_of(read(entry)), is_kept=True)
        for phrases in self._phrases.values():
            phrases.sort(key=lambda phrase: -len(phrase[0]))

    def __bool__(self) -> bool:
        return bool(self._single)

    @property
    def has_phrases(self) -> bool:
        """Whether any entry has several words."""
        return bool(self._phrases)

    def as_listed(self, word: Word) -> Word | None:
        """Return a token as ignored or as kept, or None if it is on neither list."""
        for form in _forms_of(word):
            if form in self._single:
                return _as_listed(word, self._single[form])
        return None

    def mark(self, word: Word) -> tuple[Word, ...]:
        """Return a token as the lists make it. A compound with a listed part comes apart."""
        forms = _forms_of(word)
        if listed := self.as_listed(word):
            word = listed
        elif word.parts:
            parts = tuple(marked for part in word.parts for marked in self.mark(part))
            if any(part.kind == Kind.IGNORED or part.is_kept for part in parts):
                return parts
        if not self._phrases.keys().isdisjoint(forms):
            word = replace(word, needs_context=True)
        return (word,)

    def replace_phrase(self, words: list[Word], position: int) -> range:
        """Put one word, in place, for any listed phrase that starts here. Return its positions."""
        for form in _forms_of(words[position]):
            for others, replacement in self._phrases.get(form, ()):
                end = position + 1 + len(others)
                following = words[position + 1 : end]
                if len(following) == len(others) and all(map(_is_form, others, following)):
                    words[position:end] = [replacement] + [GAP] * len(others)
                    return range(position, end)
        return range(0)

    def _add(self, words: list[Word], is_kept: bool) -> None:
        if not words:
            return
        term = " ".join(word.written for word in words)
        if is_kept and self._single.get(close_up(term), term) is None:
            raise ValueError(
                f"{term!r} is among both the stop words and the words to keep. Take it out of one."
            )
        self._single[close_up(term)] = term if is_kept else None

        parts = [part for word in words for part in word.parts or [word]]
        if len(parts) > 1:
            first, *others = (part.written for part in parts)
            whole = Word(Kind.CONTENT, term, term, close_up(term), case=words[0].case)
            replacement = _as_listed(whole, term if is_kept else None)
            self._phrases.setdefault(first, []).append((others, replacement))


def _words_of(tokens: list[Word]) -> list[Word]:
    return [token for token in tokens if token.written]


def _forms_of(word: Word) -> tuple[str, str]:
    """Return the spellings under which a word may be listed."""
    return close_up(word.written), close_up(word.lemma)


def _is_form(listed: str, word: Word) -> bool:
    return listed in _forms_of(word)


def _as_listed(word: Word, term: str | None) -> Word:
    """Return the word as the kept `term`, or as ignored if that is None."""
    if term is None:
        return Word(Kind.IGNORED, word.written, word.lemma, case=word.case)
    return Word(Kind.CONTENT, word.written, term, close_up(term), (term,), word.case, is_kept=True)
