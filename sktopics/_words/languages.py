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

# ICU finds the words of Thai, Lao, Khmer and Burmese, though they have no lemmas or stop words.
_WITH_WORD_BREAKS_ONLY = ("th", "lo", "km", "my")
_KNOWN_CODES = {*SUPPORTED_LANGUAGES, *stop_words.LANGUAGE_MAPPING, *_WITH_WORD_BREAKS_ONLY}

# English takes scikit-learn's list, since that of `stop_words` drops subjects such as "computer".
# These are the words of conversation and of addresses that scikit-learn's list lets through.
_ENGLISH_FILLERS = (
    "actually ah al aren cant com couldn did didn didnt does doesn doesnt don dont edu et hadn "
    "hasn haven hi http https im isn ive just know let like ll maybe mr mrs oh ok really rt say "
    "shouldn st th thing think ve wasn weren wouldn www yes"
)

# The Chinese list of `stop_words` has only single characters, which ICU joins into these words.
_CHINESE_FILLERS = (
    "我们 你们 他们 她们 它们 我的 你的 他的 自己 这个 那个 这些 那些 这样 那样 这么 那么 这种 "
    "这里 这是 什么 怎么 一个 一些 一下 没有 不是 就是 还是 也是 都是 还有 但是 不过 可是 因为 "
    "所以 如果 而且 虽然 然后 或者 以及 可以 已经 的话 对 就 都 还 呢 吗 啊 会 能 要 没 说 里 中"
)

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
    return tuple(dict.fromkeys(codes))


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
def stop_list(code: str) -> frozenset[str]:
    """Return a language's stop words as its list spells them. The set is empty if it has none."""
    if code == "en":
        return ENGLISH_STOP_WORDS | frozenset(_ENGLISH_FILLERS.split())
    words = list(stop_words.safe_get_stop_words(code))
    if code == "zh":
        words += _CHINESE_FILLERS.split()
    return frozenset(unicodedata.normalize("NFKC", word).strip(_STRAY_CHARACTERS) for word in words)


def other_languages(documents: Sequence[list[str]], codes: Sequence[str]) -> Counter[str]:
    """Count, by language, the documents that seem to be in none of the languages `codes`.

    Each document is a list of words in lower case. It counts for the language of which it holds the
    most stop words, if those are far more than its stop words of the languages `codes`.
    """
    own_list: set[str] = set()
    for code in codes:
        own_list |= stop_list(code)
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
