"""Turn tokens into the terms of one corpus.

A term is known by its *key*. That of a word is `Word.key`, unless the corpus showed that its
spelling stands for another. That of a phrase is the keys of its words, with spaces between them.
A token that never counts has the empty key, and no phrase reaches across it.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

import numpy as np
from scipy import sparse

from sktopics._words.word import Case, Kind, Word
from sktopics.text._stream import Stream

_KEY = attrgetter("key")
_PARTS = attrgetter("parts")
_WRITTEN = attrgetter("written")


def spelling_of(word: Word) -> str:
    """Return what a word is looked up under: how it was written, with one capital if it had any."""
    return word.written if word.case == Case.LOWER else word.written.capitalize()


@dataclass(frozen=True, eq=False)
class Terms:
    """The terms of some documents."""

    words: Stream[Word]
    """Their words, with the parts of rare compounds and negations in place of those."""
    keys: Stream[str]
    """The key of the word at each of those positions."""
    key_numbers: np.ndarray
    """For each of `words.items`, the number of its key."""
    phrases: Stream[str]
    """The keys of their phrases."""
    starts: np.ndarray
    """For each position of `phrases`, that of its first word in `words`."""

    @property
    def all_keys(self) -> list[str]:
        """The key of each column of `counts`."""
        return self.keys.items + self.phrases.items

    @cached_property
    def is_kept(self) -> np.ndarray:
        """Whether each of `keys.items` is the key of one of the user's `keep_words`."""
        return self._keys_at(self.words.flags(attrgetter("is_kept")))

    def is_of_kind(self, kind: str) -> np.ndarray:
        """Return whether each of `keys.items` is the key of some word of this kind."""
        return self._keys_at(self._kinds == kind)

    def counts(self) -> sparse.csr_array:
        """Return the matrix of documents x `all_keys`. A phrase counts beside its words."""
        words = self.keys.select(self.keys.flags(bool))
        return sparse.hstack([words.counts(), self.phrases.counts()], format="csr")

    @cached_property
    def _kinds(self) -> np.ndarray:
        return np.fromiter(map(attrgetter("kind"), self.words.items), object)

    def _keys_at(self, is_chosen: np.ndarray) -> np.ndarray:
        """Turn flags for `words.items` into flags for their keys."""
        flags = np.zeros(len(self.keys.items), bool)
        flags[self.key_numbers[is_chosen]] = True
        return flags


class Lexicon:
    """The terms that a corpus has.

    Parameters
    ----------
    keys : collection of str
        The keys of the terms. A compound or a negation that is not among them comes apart.
    spellings : mapping of str to str
        For a `spelling_of`, the key or keys that it stands for in place of its own.
    are_nested : bool
        Whether a phrase also counts within a longer one, as scikit-learn's n-grams do. If not, "new
        york times" has no "york times".
    """

    def __init__(
        self, keys: Collection[str], spellings: Mapping[str, str], are_nested: bool = False
    ) -> None:
        self._are_nested = are_nested
        self._spellings = spellings
        self._written = {spelling.lower() for spelling in spellings}
        self._phrases = {key for key in keys if " " in key}
        phrases = [phrase.split() for phrase in self._phrases]
        self._whole = {*keys, *(key for phrase in phrases for key in phrase)}

        # For each first word, the lengths of its phrases, the longest first.
        self._lengths_by_first: dict[str, dict[int, None]] = {}
        for phrase in sorted(phrases, key=len, reverse=True):
            self._lengths_by_first.setdefault(phrase[0], {})[len(phrase)] = None

        # For each length of phrase, the words that stand first in one, second, and so on.
        self._words_by_place: dict[int, list[set[str]]] = {}
        for phrase in phrases:
            places = self._words_by_place.setdefault(len(phrase), [set() for _ in phrase])
            for words, key in zip(places, phrase, strict=True):
                words.add(key)

    def read(self, tokens: Stream[Word]) -> Terms:
        """Return the terms of documents, each of which must end in a token without a key."""
        has_spelling = np.fromiter(
            map(self._written.__contains__, map(_WRITTEN, tokens.items)), bool
        )
        replacements = {}
        for number in np.flatnonzero(has_spelling | tokens.flags(_PARTS)).tolist():
            words = self._words_of(tokens.items[number])
            if words[0] is not tokens.items[number]:
                replacements[number] = words
        stream = tokens.rewrite(replacements)
        table = Stream.of([map(_KEY, stream.items)])
        keys = stream.renamed_by(table)
        return Terms(stream, keys, table.numbers, *self._find_phrases(keys))

    def read_one(self, tokens: list[Word]) -> tuple[list[Word], dict[int, list[str]]]:
        """Return one document's words, and the keys of the phrases that start at each position.

        This finds what `read` does, which is far slower for a single document.
        """
        words = [word for token in tokens for word in self._words_of(token)]
        keys = [word.key for word in words]
        phrases: dict[int, list[str]] = {}
        reach = 0  # the end of the phrases so far
        for start, key in enumerate(keys):
            for length in self._lengths_by_first.get(key, ()):
                end = start + length
                phrase = " ".join(keys[start:end])
                is_whole = end <= len(keys) and phrase in self._phrases
                if is_whole and (self._are_nested or end > reach):
                    phrases.setdefault(start, []).append(phrase)
                    reach = end
        return words, phrases

    def key_of_term(self, tokens: list[Word]) -> str:
        """Return the key of the word or phrase that these tokens spell."""
        return " ".join(word.key for token in tokens for word in self._words_of(token) if word.key)

    def _words_of(self, word: Word) -> list[Word]:
        """Return a token as words whose keys are those of this corpus."""
        if word.written in self._written and word.key and not word.is_kept:
            key = self._spellings.get(spelling_of(word), word.key)
            if " " in key:  # A phrase that was written as one word: "topup".
                return [Word(Kind.CONTENT, part, part, part) for part in key.split()]
            if key != word.key:
                return [Word(word.kind, word.written, word.lemma, key, word.terms, word.case)]
        if word.parts and word.key not in self._whole:
            return [single for part in word.parts for single in self._words_of(part)]
        return [word]

    def _find_phrases(self, keys: Stream[str]) -> tuple[Stream[str], np.ndarray]:
        """Return the phrases among these words, and where each starts."""
        names: list[str] = []
        all_starts = [np.zeros(0, np.int64)]
        all_numbers = [np.zeros(0, np.int64)]
        longer: list[tuple[np.ndarray, int]] = []
        for length in sorted(self._words_by_place, reverse=True):
            starts = self._possible_starts(keys, length)
            for longer_starts, longer_length in longer:
                inside = longer_starts[:, None] + np.arange(longer_length - length + 1)
                starts = starts[~np.isin(starts, inside)]
            runs, which = keys.runs_at(starts, length)
            spelled = [" ".join([keys.items[number] for number in run]) for run in runs.tolist()]
            is_phrase = np.array([key in self._phrases for key in spelled], bool)

            starts = starts[is_phrase[which]]
            all_starts.append(starts)
            all_numbers.append(len(names) + np.cumsum(is_phrase)[which[is_phrase[which]]] - 1)
            names += [key for key in spelled if key in self._phrases]
            if not self._are_nested:
                longer.append((starts, length))

        starts = np.concatenate(all_starts)
        order = np.argsort(starts, kind="stable")
        numbers = np.concatenate(all_numbers)[order].astype(np.int32)
        return Stream(names, numbers, np.searchsorted(starts[order], keys.bounds)), starts[order]

    def _possible_starts(self, keys: Stream[str], length: int) -> np.ndarray:
        """Return the positions from which each word stands where it does in some phrase."""
        first_words, *other_words = self._words_by_place[length]
        starts = np.flatnonzero(keys.flags(first_words.__contains__)[keys.numbers])
        for offset, words in enumerate(other_words, start=1):
            starts = starts[keys.flags(words.__contains__)[keys.numbers[starts + offset]]]
        return starts
