"""Choose which of a corpus's terms get a column, and keep a record of the others."""

from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, field

import numpy as np

from sktopics._words import reasons
from sktopics._words.reader import WordReader
from sktopics._words.word import Kind
from sktopics.text._function_words import find_empty, find_telling
from sktopics.text._lexicon import Terms
from sktopics.text._limits import WordLimits
from sktopics.text._shown_forms import choose_forms
from sktopics.text._stream import document_frequencies


@dataclass
class Vocabulary:
    """What is learned. The fields are described with `TextVectorizer`'s attributes."""

    forms: dict[str, str] = field(default_factory=dict)
    """The shown form of each key that has a column, in the order of the columns."""
    spellings: dict[str, str] = field(default_factory=dict)
    function_words: dict[str, bool] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    n_left_out: dict[str, int] = field(default_factory=dict)


class Candidates:
    """All the terms of a corpus. Each array has an entry for each of `terms.all_keys`.

    `seeds` has the keys that topics are to grow around.
    """

    def __init__(self, terms: Terms, reader: WordReader, seeds: Set[str]) -> None:
        self._terms = terms
        self._reader = reader
        self._keys = np.array(terms.all_keys, object)
        self._counts = terms.counts()
        self._frequencies = document_frequencies(self._counts)
        self._is_word = self._of_words(terms.keys.flags(bool))
        self._is_listed = self._of_words(terms.keys.flags(reader.is_listed))
        self._is_negator = self._of_words(terms.is_of_kind(Kind.NEGATOR))
        self._is_kept = self._of_words(terms.is_kept)
        self._is_wanted = self._is_kept | self._is_among(seeds)

    def add_to(
        self, earlier: Vocabulary, limits: WordLimits, spellings: dict[str, str], has_words: bool
    ) -> Vocabulary:
        """Return the `earlier` vocabulary with the terms that count.

        Without `has_words`, as for ``ngram_range=(2, 3)``, no single word does.
        """
        is_term = (self._frequencies > 0) & (has_words | ~self._is_word)
        is_new = is_term & ~self._is_among(earlier.forms.keys())
        why = self._find_reasons(is_term, limits)
        why[~is_new] = ""

        added = self._keys[is_new & (why == "")].tolist()
        forms = choose_forms(self._terms, added, taken=set(earlier.forms.values()))
        in_order = sorted(forms, key=forms.__getitem__)
        if limits.max_features is not None and earlier.forms:
            in_order = in_order[: max(limits.max_features - len(earlier.forms), 0)]
        forms = {key: forms[key] for key in in_order}

        hidden = {
            forms[key]: key not in self._reader.never_subjects
            for key in sorted(forms.keys() & self._keys[self._find_hidden()])
        }
        left_out = self._list_left_out(why)
        n_left_out = Counter(why.tolist())
        n_left_out[reasons.STOP_WORD] = list(left_out.values()).count(reasons.STOP_WORD)
        known_keys = {*earlier.forms, *forms, *self._keys[why == reasons.TOO_COMMON]}
        return Vocabulary(
            forms=earlier.forms | forms,
            spellings=_spellings_of(known_keys, spellings),
            function_words=earlier.function_words | hidden,
            left_out=left_out,
            n_left_out={key: n_left_out[key] for key in reasons.EXPLANATIONS if n_left_out[key]},
        )

    def _find_reasons(self, is_term: np.ndarray, limits: WordLimits) -> np.ndarray:
        """Return why each term is left out, or "" if it counts."""
        terms = self._terms
        is_light = self._of_words(terms.keys.flags(self._reader.light_words.__contains__))
        is_telling = find_telling(self._counts, self._is_word, self._is_listed, is_light)
        why = np.full(len(self._keys), "", object)
        why[self._is_listed & ~is_telling] = reasons.FUNCTION_WORD
        why[self._of_words(terms.is_of_kind(Kind.FILLER))] = reasons.FILLER
        why[self._is_wanted] = ""

        columns = np.flatnonzero(is_term & (why == ""))
        columns = columns[np.argsort(self._keys[columns])]  # Ties then fall by the alphabet.
        is_spared = self._is_wanted | self._is_negator
        why[columns] = limits.find_reasons(
            self._counts[:, columns], is_spared[columns], self._is_kept[columns]
        )
        return why

    def _find_hidden(self) -> np.ndarray:
        """Return whether headings hide each term."""
        is_hidden = self._is_listed | self._is_negator
        if self._reader.lacks_a_list:
            words = self._terms.keys.items
            is_hidden |= self._of_words(find_empty(self._counts[:, : len(words)], words))
        return is_hidden & ~self._is_wanted

    def _list_left_out(self, why: np.ndarray) -> dict[str, str]:
        """Return each word that was left out with its reason, commonest first, but no rare word."""
        words = self._terms.words
        ignored = words.select(words.flags(lambda word: word.kind == Kind.IGNORED)).compact()
        lemmas = ignored.rename(lambda word: word.lemma)
        frequencies = document_frequencies(lemmas.counts())
        rows = [(-frequencies[n], lemma, reasons.STOP_WORD) for n, lemma in enumerate(lemmas.items)]

        columns = np.flatnonzero(~np.isin(why, ["", reasons.TOO_RARE, reasons.NO_ROOM]))
        forms = choose_forms(self._terms, self._keys[columns].tolist(), taken=set())
        rows += [(-self._frequencies[n], forms[self._keys[n]], why[n]) for n in columns]
        return {form: reason for _, form, reason in sorted(rows)}

    def _of_words(self, flags: np.ndarray) -> np.ndarray:
        """Return the flags of the words' keys, and after them False for each phrase."""
        return np.pad(flags, (0, len(self._terms.phrases.items)))

    def _is_among(self, keys: Set[str]) -> np.ndarray:
        return np.fromiter(map(keys.__contains__, self._keys), bool, len(self._keys))


def _spellings_of(keys: set[str], spellings: dict[str, str]) -> dict[str, str]:
    """Return the spellings of these terms and of their words. A rare name must not be saved."""
    wanted = keys | {word for key in keys for word in key.split()}
    return {spelling: key for spelling, key in sorted(spellings.items()) if key in wanted}
