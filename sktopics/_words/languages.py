"""Know the languages that the analyzer takes: their codes and their stop words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import stop_words
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from sktopics._words.function_words import CHINESE_FUNCTION_WORDS, FUNCTION_WORDS

# ICU finds the words of Thai, Lao, Khmer and Burmese, though they have no lemmas or stop words.
_WITH_WORD_BREAKS_ONLY = ("th", "lo", "km", "my")

# Everyday codes for languages that the dictionaries know under another.
_ALIASES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}

_KNOWN_CODES = {
    *SUPPORTED_LANGUAGES,
    *stop_words.LANGUAGE_MAPPING,
    *_WITH_WORD_BREAKS_ONLY,
    *_ALIASES,
}

# English takes scikit-learn's list, since that of `stop_words` drops subjects such as "computer".
# These are the words of conversation and of addresses that scikit-learn's list lets through.
_MORE_ENGLISH_STOP_WORDS = (
    "actually ah al aren cant com couldn did didn didnt does doesn doesnt don dont edu et hadn "
    "hasn haven hi http https im isn ive just know let like ll maybe mr mrs oh ok really rt say "
    "shouldn st th thing think ve wasn weren wouldn www yes"
)

# The Turkish list of `stop_words` was saved in one encoding and read in another.
_TURKISH_REPAIRS = str.maketrans("\xfd\xfe\xf0", "\u0131\u015f\u011f")

# Some lists have these characters around a word.
_STRAY_CHARACTERS = '",\ufeff '

# A document is in another language if it has this many different stop words of that language,
_LEAST_FOREIGN_WORDS = 2
# and this many times as many as it has of the languages that were named,
_LEAST_FOREIGN_RATIO = 2
# and they are this share of all its different words.
_LEAST_FOREIGN_SHARE = 0.1


def language_codes(language: Any) -> tuple[str, ...]:
    """Return the distinct codes that `TextAnalyzer`'s `language` names, or raise a `ValueError`.

    `language` is None, a collection of codes, or a string such as "en,es". Regions are dropped, so
    "pt-BR" gives "pt".
    """
    if language is None:
        return ()
    codes = [re.split("[-_]", str(tag))[0].lower() for tag in _list_tags(language)]
    if not codes or not _KNOWN_CODES.issuperset(codes):
        raise ValueError(
            f"language must be one of {', '.join(sorted(_KNOWN_CODES))}, or several; got "
            f"{language!r}. None (--language none) keeps the words of any language as written."
        )
    return tuple(dict.fromkeys(_ALIASES.get(code, code) for code in codes))


def _list_tags(language: Any) -> list[Any]:
    """Return the items of `language`, or none if it is neither a string nor a collection."""
    if isinstance(language, str):
        return re.findall(r"[^\s,;+]+", language)
    if isinstance(language, set | frozenset):  # The order matters, and a set's varies by process.
        return sorted(language)
    if isinstance(language, Iterable):
        return list(language)
    return []


@cache
def function_words(code: str) -> frozenset[str]:
    """Return a language's words of grammar. The set is empty if it has no list.

    Where this project has no list of its own, the general stop list stands in.
    """
    if code in FUNCTION_WORDS:
        return frozenset(FUNCTION_WORDS[code].split())
    words = stop_list(code)
    if code == "tr":
        return frozenset(word.translate(_TURKISH_REPAIRS) for word in words)
    return words


@cache
def stop_list(code: str) -> frozenset[str]:
    """Return a language's general stop list, which may also hold subjects such as "bill"."""
    if code == "en":
        return ENGLISH_STOP_WORDS | frozenset(_MORE_ENGLISH_STOP_WORDS.split())
    words = list(stop_words.safe_get_stop_words(code))
    if code == "zh":
        words += CHINESE_FUNCTION_WORDS.split()
    return frozenset(unicodedata.normalize("NFKC", word).strip(_STRAY_CHARACTERS) for word in words)


def other_languages(documents: Sequence[list[str]], codes: Sequence[str]) -> Counter[str]:
    """Count, by language, the documents that seem to be in none of the languages `codes`.

    Each document is a list of words in lower case. It counts for the language of which it holds the
    most stop words, if those are far more than its stop words of the languages `codes`.
    """
    own_list: set[str] = set()
    for code in codes:
        own_list |= stop_list(code) | function_words(code)
    foreign_lists = {code: stop_list(code) - own_list for code in stop_words.LANGUAGE_MAPPING}

    n_documents = Counter[str]()
    for document in documents:
        words = set(document)
        n_foreign = {code: len(listed & words) for code, listed in foreign_lists.items()}
        likeliest = max(n_foreign, key=n_foreign.__getitem__)
        needed = max(
            _LEAST_FOREIGN_WORDS,
            _LEAST_FOREIGN_RATIO * len(own_list & words),
            _LEAST_FOREIGN_SHARE * len(words),
        )
        if n_foreign[likeliest] >= needed:
            n_documents[likeliest] += 1
    return n_documents
