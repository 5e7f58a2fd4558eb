"""The S2WTM paper's preprocessing, as an analyzer for scikit-learn's vectorizers."""

import unicodedata
from collections.abc import Collection
from functools import lru_cache
from numbers import Integral

from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.utils import check_scalar


class LemmaAnalyzer(BaseEstimator):
    """Turn a text into lower-case lemmas, without punctuation or short words.

    Pass it as ``CountVectorizer(analyzer=...)``. The vectorizer then ignores its own
    ``stop_words``, ``token_pattern`` and ``ngram_range``. Lemmas come from simplemma's
    dictionaries, which need no download and look at each word alone.

    Parameters
    ----------
    language : str, default="en"
        One of simplemma's language codes, such as ``"de"``, ``"fr"`` or ``"ru"``.
    min_length : int, default=3
        The fewest letters that a lemma may have. Digits do not count, so numbers are dropped.
    stop_words : "english", list of str or None, default=None
        A word is dropped if it or its lemma is listed. ``"english"`` is scikit-learn's list.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sktopics.datasets import LemmaAnalyzer
    >>> analyzer = LemmaAnalyzer(stop_words="english")
    >>> analyzer("The mice were running, in 2004!")
    ['mouse', 'run']
    >>> CountVectorizer(analyzer=analyzer).fit(["A study", "Two studies"]).vocabulary_
    {'study': 0}
    """

    def __init__(
        self,
        language: str = "en",
        *,
        min_length: int = 3,
        stop_words: str | Collection[str] | None = None,
    ) -> None:
        self.language = language
        self.min_length = min_length
        self.stop_words = stop_words

    def __call__(self, text: str) -> list[str]:
        """Return the lemmas of `text`, in order."""
        if not isinstance(text, str):
            raise TypeError(f"A document must be a string; got {text!r}. Use '' for a missing one.")
        check_scalar(self.min_length, "min_length", Integral, min_val=1)
        if not isinstance(self.language, str):
            raise TypeError(f"language must be one code, such as 'en'; got {self.language!r}.")
        if isinstance(self.stop_words, str) and self.stop_words != "english":
            raise ValueError(
                f"stop_words must be 'english', a list of words or None; got {self.stop_words!r}."
            )
        listed = ENGLISH_STOP_WORDS if isinstance(self.stop_words, str) else self.stop_words
        stop = _stop_words(frozenset(() if listed is None else listed), self.language)
        lemmas = []
        for word in _words(text, self.language):
            lemma, letters = _lemma(word, self.language)
            if letters >= self.min_length and word not in stop and lemma not in stop:
                lemmas.append(lemma)
        return lemmas


class _WordCharacters(dict[int, str]):
    r"""A table for `str.translate` that blanks punctuation. Unlike ``\w``, it keeps vowel signs."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        self[code] = character if unicodedata.category(character)[0] in "LMN" else " "
        return self[code]


# Apostrophes stay for the lemmatiser, a soft hyphen goes, and Persian's non-joiner is spelling.
_CHARACTERS = _WordCharacters({0x27: "'", 0x2019: "'", 0xAD: "", 0x200C: "\u200c"})


def _words(text: str, language: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).replace("\u0130", "i")
    if language == "tr":
        text = text.replace("I", "\u0131")
    return [word.strip("'") for word in text.lower().translate(_CHARACTERS).split()]


@lru_cache(maxsize=16)
def _stop_words(listed: frozenset[str], language: str) -> frozenset[str]:
    return frozenset(" ".join(_words(word, language)) for word in listed)


@lru_cache(maxsize=1 << 17)
def _lemma(word: str, language: str) -> tuple[str, int]:
    """A word's lemma and its number of letters."""
    from simplemma import lemmatize
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if language not in SUPPORTED_LANGUAGES:
        choices = ", ".join(sorted(SUPPORTED_LANGUAGES))
        raise ValueError(f"language must be one of {choices}; got {language!r}.")
    lemma = word
    if word and not any(map(str.isdigit, word)):
        found = _words(lemmatize(word, lang=language), language)
        lemma = found[0] if len(found) == 1 else word
    lemma = max(lemma.split("'"), key=len)  # a clitic that the dictionary left on
    return lemma, sum(not character.isdigit() for character in lemma)
