"""The analyzer for scikit-learn's vectorizers."""

from collections.abc import Collection
from dataclasses import dataclass
from operator import is_
from typing import Any

from sklearn.base import BaseEstimator

from sktopics._words.finder import WordFinder
from sktopics._words.languages import language_codes
from sktopics._words.lines import Boilerplate, stored_lines
from sktopics._words.markup import check_text, check_texts, strip_markup


class TextAnalyzer(BaseEstimator):
    """Turn a text, in any script, into the words that tell what it is about.

    Pass it as ``CountVectorizer(analyzer=...)``. The vectorizer then ignores its own
    ``stop_words``, ``token_pattern`` and ``ngram_range``. It drops markup, links, addresses,
    handles, attachments and numbers, and finds words with ICU's word breaker, also where a script
    has no spaces. Nothing is downloaded.

    Parameters
    ----------
    language : str, sequence of str or None, default="en"
        A code such as ``"de"`` or ``"zh"``, or several, for lemmas and stop words. Acronyms such as
        "UN" and "WHO" outrank the stop lists, except in text that is all capitals. None keeps
        every word as written, in lower case.
    stop_words : collection of str, default=None
        More words to ignore, in any letter case. A word is dropped if it or its lemma is listed.
    boilerplate : collection of str, default=None
        Lines to ignore, such as those of :func:`find_boilerplate`. They match by their letters
        alone, as whole lines or as a text's last sentences. Since they quote documents, a saved
        or pickled analyzer has digests in their place, which match the same lines.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> TextAnalyzer()("<p>The Fed met the WHO about 5G masts</p> https://t.co/Qx7 @ann")
    ['fed', 'meet', 'who', '5g', 'mast']
    >>> vectorizer = CountVectorizer(analyzer=TextAnalyzer("zh")).fit(["球队昨晚赢得了比赛"])
    >>> list(vectorizer.vocabulary_)
    ['球队', '昨晚', '赢得', '比赛']
    """

    def __init__(
        self,
        language: str | Collection[str] | None = "en",
        *,
        stop_words: Collection[str] | None = None,
        boilerplate: Collection[str] | None = None,
    ) -> None:
        self.language = language
        self.stop_words = stop_words
        self.boilerplate = boilerplate

    def __call__(self, text: str) -> list[str]:
        """Return the words of `text`, in order."""
        return self._rules().find_words(self.clean(text))

    def clean(self, text: str) -> str:
        """Return `text` without its markup, links, attachments and boilerplate."""
        text = strip_markup(check_text(text))
        boilerplate = self._rules().boilerplate
        return boilerplate.remove_from(text) if boilerplate.digests else text

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters. With `deep`, which wrappers keep, `boilerplate` is digests."""
        parameters = super().get_params(deep)
        if deep:
            parameters["boilerplate"] = self._stored_boilerplate()
        return parameters

    def __getstate__(self) -> dict[str, Any]:
        state = {key: value for key, value in super().__getstate__().items() if key != "_made"}
        return state | {"boilerplate": self._stored_boilerplate()}

    def _stored_boilerplate(self) -> Any:
        """Anything but lines is left as it is, to be refused when the analyzer is used."""
        lines = self.boilerplate
        if isinstance(lines, str) or not isinstance(lines, Collection):
            return lines
        return stored_lines(lines) if all(isinstance(line, str) for line in lines) else lines

    def _rules(self) -> "_Rules":
        """Made anew when a parameter is set."""
        parameters, rules = (
            (self.language, self.stop_words, self.boilerplate),
            vars(self).get("_made"),
        )
        if rules is None or not all(map(is_, parameters, rules.parameters)):
            words, lines = (() if given is None else given for given in parameters[1:])
            finder = WordFinder(language_codes(self.language), check_texts(words, "stop_words"))
            rules = _Rules(parameters, finder, Boilerplate.of(check_texts(lines, "boilerplate")))
            self._made = rules
        return rules


@dataclass(frozen=True)
class _Rules:
    parameters: tuple[Any, ...]
    find_words: WordFinder
    boilerplate: Boilerplate
