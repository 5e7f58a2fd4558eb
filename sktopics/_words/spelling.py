"""Reduce the variants of a word to one form: lower case, no clitics, and then its lemma."""

import re

import simplemma
from simplemma.strategies import DictionaryLookupStrategy
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from sktopics._words.accents import Accents, strip_accents
from sktopics._words.english import dictionary_lemma, english_lemma
from sktopics._words.korean import is_hangul, strip_particle

# Turkish has an i with a dot and one without, each in both cases.
_DOTTED_CAPITAL_I = "\u0130"
_DOTLESS_SMALL_I = "\u0131"

# Writers of Arabic often leave out or misplace the hamza or madda on an alef.
_BARE_ALEF = "\u0627"
_MARKED_ALEFS = "\u0623\u0625\u0622"

# A bare alef that opens a word, perhaps after the article "al", or after "wa", "bi" or "fa" and it.
_OPENING_ALEF = re.compile(f"^(?P<article>(?:[\u0648\u0628\u0641]?\u0627\u0644)?){_BARE_ALEF}")

# Signs that a writer may add or leave out: the stroke that stretches a word, and the vowel signs.
_ARABIC_SIGNS = [0x640, *range(0x64B, 0x653), 0x670]
# Likewise, Hebrew's vowel points and accents.
_HEBREW_SIGNS = [*range(0x591, 0x5BE), 0x5BF, 0x5C1, 0x5C2, 0x5C7]

# For each language, a table for `str.translate`, in which None deletes a character.
_CHARACTER_FOLDS: dict[str, dict[int, str | None]] = {
    "ar": {
        **dict.fromkeys(_ARABIC_SIGNS),
        **dict.fromkeys(map(ord, _MARKED_ALEFS), _BARE_ALEF),
    },
    "fa": {
        **dict.fromkeys(_ARABIC_SIGNS),
        0x64A: "\u06cc",  # the Arabic yeh, typed for the Persian
        0x643: "\u06a9",  # the Arabic kaf, typed for the Persian
    },
    "he": dict.fromkeys(_HEBREW_SIGNS),
}

# An article or pronoun that has lost its vowel, as in "l'école", "jusqu'à" and "dell'arte".
_ELISION = r"^(?:[cdjlmnst]|\w*qu|\w*ll|un|quest)'"

# For each language, the parts that an apostrophe joins to a word, and that are dropped.
_CLITICS = {
    "en": r"'(?:s|d|m|ll|ve|re)$",
    "tr": r"'.*",  # the endings of a name, as in "İstanbul'da"
    "fr": _ELISION,
    "it": _ELISION,
    "ca": _ELISION,
}
_OPENING_APOSTROPHE = "^'"

# Without accents, a shorter word is too likely to be an abbreviation or a foreign word.
_SHORTEST_RESTORED_WORD = 3

_DIGIT = re.compile(r"\d")

# The dictionaries also give single letters, abbreviations and several words, which are not used.
_USABLE_LEMMA = re.compile(r"[^\s'.-]{2,}")


class Spelling:
    """The rules of spelling of the languages `codes`. Where they conflict, the first one's hold."""

    def __init__(self, codes: tuple[str, ...]) -> None:
        self._is_turkish = codes[:1] == ("tr",)
        self._is_english = codes == ("en",)
        self._has_language = bool(codes)
        self._accents = Accents(codes)

        # `str.lower` would turn the dotted capital into an i and a combining dot.
        self._folds: dict[int, str | None] = {ord(_DOTTED_CAPITAL_I): "i"}
        for code in reversed(codes):
            self._folds |= _CHARACTER_FOLDS.get(code, {})

        clitics = "|".join(_CLITICS[code] for code in codes if code in _CLITICS)
        self._clitics = re.compile(clitics or _OPENING_APOSTROPHE, re.IGNORECASE)

        self._dictionaries = tuple(code for code in codes if code in SUPPORTED_LANGUAGES)
        self._lookup = DictionaryLookupStrategy()

    def lower(self, word: str) -> str:
        """Return the word in lower case, without the signs that writers may leave out."""
        if self._is_turkish:
            word = word.replace("I", _DOTLESS_SMALL_I)
        if not word.isascii():
            word = word.translate(self._folds)
        return word.lower()

    def strip_clitics(self, word: str) -> str:
        """Return the word without parts such as the "'s" of "cat's" or the "l'" of "l'école"."""
        return self._clitics.sub("", word) if "'" in word else word

    def is_misspelled(self, word: str) -> bool:
        """Return whether these languages have a dictionary, and none has the word."""
        return bool(self._dictionaries) and not self.is_known(word)

    def is_known(self, word: str) -> bool:
        """Return whether a dictionary of these languages has the word."""
        return self._look_up(word) is not None

    def has_name(self, text: str) -> bool:
        """Return whether any word of a short text is a name: no common word of the dictionary."""
        capital_marks_name = "de" not in self._dictionaries  # German has one on every noun.
        for word in text.split():
            lemma = self._look_up(word.capitalize())
            if lemma is None or (capital_marks_name and lemma[0].isupper()):
                return True
        return False

    def lemma(self, word: str) -> str:
        """Return the word's lemma in lower case, or the word in lower case if it has none.

        Pass the word as it was written, since the dictionaries tell some names by their capitals.
        """
        is_plain = word.isascii() and word.isalpha()
        if is_plain and self._is_english:
            return english_lemma(word)
        if self._has_language and is_hangul(word):
            return strip_particle(self.lower(word))
        if self._accents and not self.is_known(word):
            word = self._with_accents(word, only_lemmas=False) or word
        lemma = self.dictionary_lemma(word)
        if is_plain and "en" in self._dictionaries and lemma == dictionary_lemma(word):
            return english_lemma(word)
        return lemma

    def lemma_with_accents(self, word: str) -> str | None:
        """Return the headword that a known word would be with accents, if it is only a form itself.

        Spanish "numero" is a form of a rare verb, and far more often a spelling of "número".
        """
        if not self._accents:
            return None
        lemma = self._look_up(word)
        if lemma is None or self.lower(lemma) == self.lower(word):
            return None
        return self._with_accents(word, only_lemmas=True)

    def dictionary_lemma(self, word: str) -> str:
        """Return the lemma as the dictionaries give it, with nothing mended."""
        if self._is_english and word.isascii() and word.isalpha():
            return dictionary_lemma(word)
        lower = self.lower(word)
        if not self._dictionaries or _DIGIT.search(word):
            return lower
        if "ar" in self._dictionaries and _is_arabic(word[0]):
            word = _restore_hamza(lower)
        elif "I" in word or _DOTTED_CAPITAL_I in word:
            # simplemma would put these letters in lower case wrongly.
            word = lower if self._is_turkish else word.replace(_DOTTED_CAPITAL_I, "I")
        lemma = simplemma.lemmatize(word, self._dictionaries)
        return self.lower(lemma) if _USABLE_LEMMA.fullmatch(lemma) else lower

    def _look_up(self, word: str) -> str | None:
        """Return the lemma in the first dictionary that has the word, or None."""
        for code in self._dictionaries:
            if lemma := self._lookup.get_lemma(word, code):
                return lemma
        return None

    def _with_accents(self, word: str, only_lemmas: bool) -> str | None:
        """Return the first known spelling with accents of a word that has none, or else None."""
        lower = self.lower(word)
        if len(lower) < _SHORTEST_RESTORED_WORD or strip_accents(lower) != lower:
            return None
        for spelling in self._accents.spellings(lower):
            lemma = self._look_up(spelling)
            if lemma == spelling or (lemma and not only_lemmas):
                return spelling
        return None


def _is_arabic(character: str) -> bool:
    return "\u0600" < character < "\u0700"


def _restore_hamza(word: str) -> str:
    """Return the word with the opening alef under which the Arabic dictionary lists it, if any."""
    if simplemma.is_known(word, "ar"):
        return word
    for alef in _MARKED_ALEFS:
        form = _OPENING_ALEF.sub(rf"\g<article>{alef}", word)
        if simplemma.is_known(form, "ar"):
            return form
    return word
