"""Preprocess texts as the S2WTM paper does, in an analyzer for scikit-learn's vectorizers."""

import unicodedata
from collections.abc import Collection, Iterable
from functools import cache, lru_cache

from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from sktopics._base.checks import COUNT, NONE, Rule, one_of

# More than the distinct words of most corpora, so that each is lemmatised once.
_CACHED_LEMMAS = 1 << 17
# Enough for the stop lists of a parameter search.
_CACHED_STOP_LISTS = 16

_WORD_LIST = Rule(
    "a list of words", lambda value: isinstance(value, Iterable) and not isinstance(value, str)
)
_STOP_WORDS = one_of("english") | _WORD_LIST | NONE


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
        COUNT.check(self.min_length, "min_length")
        _language_rule().check(self.language, "language")
        stop_words = self._normalized_stop_words()
        lemmas = []
        for word in _split_words(text, self.language):
            lemma, n_letters = _lemmatize(word, self.language)
            if n_letters >= self.min_length and word not in stop_words and lemma not in stop_words:
                lemmas.append(lemma)
        return lemmas

    def _normalized_stop_words(self) -> frozenset[str]:
        """Return the stop words, spelled as `_split_words` spells a text's words."""
        _STOP_WORDS.check(self.stop_words, "stop_words")
        if self.stop_words is None:
            return frozenset()
        words = ENGLISH_STOP_WORDS if isinstance(self.stop_words, str) else self.stop_words
        return _normalize_words(frozenset(words), self.language)


@cache
def _language_rule() -> Rule:
    """Return the rule that accepts the codes of simplemma's languages."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return Rule(
        f"one of {', '.join(sorted(SUPPORTED_LANGUAGES))}",
        lambda value: isinstance(value, str) and value in SUPPORTED_LANGUAGES,
    )


class _WordCharacters(dict[int, str]):
    r"""A table for `str.translate` that turns all but letters, marks and numbers into spaces.

    Unlike ``\w``, it keeps vowel signs. It is filled as characters are met.
    """

    def __missing__(self, code: int) -> str:
        character = chr(code)
        is_kept = unicodedata.category(character).startswith(("L", "M", "N"))
        self[code] = character if is_kept else " "
        return self[code]


_WORD_CHARACTERS = _WordCharacters(
    {
        # The lemmatiser needs apostrophes.
        ord("'"): "'",
        ord("\N{RIGHT SINGLE QUOTATION MARK}"): "'",
        # This only marks where a line may break within a word.
        ord("\N{SOFT HYPHEN}"): "",
        # This is part of the spelling of Persian.
        ord("\N{ZERO WIDTH NON-JOINER}"): "\N{ZERO WIDTH NON-JOINER}",
    }
)


def _split_words(text: str, language: str) -> list[str]:
    """Return the text's words in lower case, without punctuation."""
    text = unicodedata.normalize("NFKC", text)
    # `str.lower` would leave a combining dot on this letter, and does not know Turkish.
    text = text.replace("\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}", "i")
    if language == "tr":
        text = text.replace("I", "\N{LATIN SMALL LETTER DOTLESS I}")
    return [word.strip("'") for word in text.lower().translate(_WORD_CHARACTERS).split()]


@lru_cache(maxsize=_CACHED_STOP_LISTS)
def _normalize_words(words: frozenset[str], language: str) -> frozenset[str]:
    return frozenset(" ".join(_split_words(word, language)) for word in words)


@lru_cache(maxsize=_CACHED_LEMMAS)
def _lemmatize(word: str, language: str) -> tuple[str, int]:
    """Return a word's lemma, and the number of its characters that are not digits.

    A word stays as it is if it has a digit, or if the dictionary gives several words for it.
    """
    from simplemma import lemmatize

    lemma = word
    if word and not any(character.isdigit() for character in word):
        lemma_words = _split_words(lemmatize(word, lang=language), language)
        if len(lemma_words) == 1:
            lemma = lemma_words[0]
    lemma = max(lemma.split("'"), key=len)  # This drops a clitic that the dictionary left on.
    letters = [character for character in lemma if not character.isdigit()]
    return lemma, len(letters)
