"""The languages that have lemmas or stop words, and what is particular to their spelling."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import simplemma
import stop_words
from simplemma.strategies import DictionaryLookupStrategy, RulesStrategy
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

_KNOWN = {*SUPPORTED_LANGUAGES, *stop_words.LANGUAGE_MAPPING, "th", "lo", "km", "my"}
# Words of conversation and of addresses that scikit-learn's list lets through. The other
# library's English list drops subjects such as "computer".
_ENGLISH_FILLERS = (
    "actually ah al aren cant com couldn did didn didnt does doesn doesnt don dont edu et hadn "
    "hasn haven hi http https im isn ive just know let like ll maybe mr mrs oh ok really rt say "
    "shouldn st th thing think ve wasn weren wouldn www yes"
)
# The library's Chinese list has single characters alone, and ICU joins them to these.
_CHINESE_FILLERS = (
    "我们 你们 他们 她们 它们 我的 你的 他的 自己 这个 那个 这些 那些 这样 那样 这么 那么 这种 "
    "这里 这是 什么 怎么 一个 一些 一下 没有 不是 就是 还是 也是 都是 还有 但是 不过 可是 因为 "
    "所以 如果 而且 虽然 然后 或者 以及 可以 已经 的话 对 就 都 还 呢 吗 啊 会 能 要 没 说 里 中"
)
_ALEFS = "\u0627\u0623\u0625\u0622"  # Writers of Arabic often leave out or misplace the hamza.
_ARABIC_SIGNS = dict.fromkeys([0x640, *range(0x64B, 0x653), 0x670])
_FOLDS = {
    "ar": {**_ARABIC_SIGNS, **dict.fromkeys(map(ord, _ALEFS), _ALEFS[0])},
    "fa": {**_ARABIC_SIGNS, 0x64A: "\u06cc", 0x643: "\u06a9"},
    "he": dict.fromkeys([*range(0x591, 0x5BE), 0x5BF, 0x5C1, 0x5C2, 0x5C7]),
}
_DIGIT, _ONE_WORD = re.compile(r"\d"), re.compile(r"[^\s'.-]{2,}")
_ELISION = r"^(?:[cdjlmnst]|\w*qu|\w*ll|un|quest)'"
_CLITICS = {"en": r"'(?:s|d|m|ll|ve|re)$|^\w+n't$", "tr": r"'.*"}
_CLITICS |= dict.fromkeys(("fr", "it", "ca"), _ELISION)


def language_codes(language: Any) -> tuple[str, ...]:
    """Check `TextAnalyzer`'s `language`, and drop any regions: "pt-BR" is "pt"."""
    given = re.findall(r"[^\s,;+]+", language) if isinstance(language, str) else language
    if language is None:
        return ()
    given = sorted(given) if isinstance(given, set | frozenset) else given
    codes = (
        [re.split("[-_]", str(c))[0].lower() for c in given] if isinstance(given, Iterable) else []
    )
    if not codes or not _KNOWN.issuperset(codes):
        raise ValueError(
            f"language must be one of {', '.join(sorted(_KNOWN))}, or several; got {language!r}. "
            "None (--language none) keeps the words of any language as written."
        )
    return tuple(dict.fromkeys(codes))


class Spelling:
    """Turns a word into the one form that stands for its variants, in these languages."""

    def __init__(self, codes: tuple[str, ...]) -> None:
        self._is_turkish = codes[:1] == ("tr",)
        self._is_english = codes == ("en",)
        self._folds: dict[int, Any] = {0x130: "i"}
        for code in codes[::-1]:
            self._folds |= _FOLDS.get(code, {})
        clitics = "|".join(_CLITICS[code] for code in codes if code in _CLITICS)
        self._clitics = re.compile(clitics or "^'", re.IGNORECASE)
        self._dictionaries = tuple(code for code in codes if code in SUPPORTED_LANGUAGES)
        self._lookup, self._rules = DictionaryLookupStrategy(), RulesStrategy()

    def lower(self, word: str) -> str:
        word = word.replace("I", "\u0131") if self._is_turkish else word
        return (word if word.isascii() else word.translate(self._folds)).lower()

    def without_clitics(self, word: str) -> str:
        return self._clitics.sub("", word) if "'" in word else word

    def lemma(self, word: str) -> str:
        """In lower case. The dictionaries tell some names by their capitals."""
        if self._is_english and word.isascii() and word.isalpha():  # The full search is far slower.
            lemma = self._lookup.get_lemma(word, "en") or self._rules.get_lemma(word.lower(), "en")
            return (lemma if lemma and lemma.isalpha() and len(lemma) > 1 else word).lower()
        plain = self.lower(word)
        if not self._dictionaries or _DIGIT.search(word):
            return plain
        if "ar" in self._dictionaries and "\u0600" < word[0] < "\u0700":
            alef = re.compile(f"^((?:[\u0648\u0628\u0641]?\u0627\u0644)?){_ALEFS[0]}")
            forms = (plain, *(alef.sub(rf"\g<1>{other}", plain) for other in _ALEFS[1:]))
            word = next((form for form in forms if simplemma.is_known(form, "ar")), plain)
        elif "I" in word or "\u0130" in word:
            word = plain if self._is_turkish else word.replace("\u0130", "I")
        lemma = simplemma.lemmatize(word, self._dictionaries)
        return self.lower(lemma) if _ONE_WORD.fullmatch(lemma) else plain


@cache
def stop_list(code: str) -> frozenset[str]:
    """Return a language's stop words as its library spells them, or none."""
    if code == "en":
        return ENGLISH_STOP_WORDS | frozenset(_ENGLISH_FILLERS.split())
    listed = stop_words.safe_get_stop_words(code)  # Some lists have stray punctuation.
    listed = [*listed, *_CHINESE_FILLERS.split() * (code == "zh")]
    return frozenset(unicodedata.normalize("NFKC", word).strip('",\ufeff ') for word in listed)


def other_languages(documents: Sequence[list[str]], codes: Sequence[str]) -> Counter[str]:
    """Count the documents, as words, that hold far more stop words of some other language."""
    own = frozenset().union(*map(stop_list, codes))
    lists = {code: stop_list(code) - own for code in stop_words.LANGUAGE_MAPPING}
    votes = Counter[str]()
    for words in map(set, documents):
        code = max(lists, key=lambda code: len(lists[code] & words))
        if len(lists[code] & words) >= max(2, 2 * len(own & words), 0.1 * len(words)):
            votes[code] += 1
    return votes
