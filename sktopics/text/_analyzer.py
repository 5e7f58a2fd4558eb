"""Turn a text into words, as the analyzer of one of scikit-learn's vectorizers."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sklearn.base import BaseEstimator

from sktopics._words.finder import WordFinder
from sktopics._words.languages import language_codes
from sktopics._words.lines import Boilerplate, stored_lines
from sktopics._words.markup import check_text, check_texts, strip_markup


@dataclass(frozen=True)
class _Rules:
    """What an analyzer builds from its parameters, and the parameters that it was built from."""

    language: Any
    stop_words: Any
    lines: Any
    find_words: WordFinder
    boilerplate: Boilerplate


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
        return self._get_rules().find_words(self.clean(text))

    def clean(self, text: str) -> str:
        """Return `text` without its markup, links, attachments and boilerplate."""
        text = strip_markup(check_text(text))
        boilerplate = self._get_rules().boilerplate
        return boilerplate.remove_from(text) if boilerplate.digests else text

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters. With `deep`, `boilerplate` has digests in place of its lines.

        Wrappers ask for the deep parameters and may keep them, so those must quote no document.
        """
        parameters = super().get_params(deep)
        if deep:
            parameters["boilerplate"] = self._stored_boilerplate()
        return parameters

    def __getstate__(self) -> dict[str, Any]:
        """Return what to pickle: the parameters, with digests for lines, and no cached words."""
        state = dict(super().__getstate__())
        state.pop("_rules", None)
        state["boilerplate"] = self._stored_boilerplate()
        return state

    def _stored_boilerplate(self) -> Any:
        """Return `boilerplate` with digests in place of its lines.

        A value that is no collection of lines is returned as it is. It is refused at first use.
        """
        lines = self.boilerplate
        if isinstance(lines, str) or not isinstance(lines, Collection):
            return lines
        if not all(isinstance(line, str) for line in lines):
            return lines
        return stored_lines(lines)

    def _get_rules(self) -> _Rules:
        """Return the rules for the present parameters. They are built anew once one is set.

        An analyzer has no `fit` in which to build them. The parameters are compared by identity,
        since this runs for every text.
        """
        rules: _Rules | None = getattr(self, "_rules", None)
        if (
            rules is None
            or rules.language is not self.language
            or rules.stop_words is not self.stop_words
            or rules.lines is not self.boilerplate
        ):
            rules = self._build_rules()
            self._rules = rules
        return rules

    def _build_rules(self) -> _Rules:
        """Check the parameters, and return the rules that follow from them."""
        codes = language_codes(self.language)
        ignored = [] if self.stop_words is None else check_texts(self.stop_words, "stop_words")
        lines = [] if self.boilerplate is None else check_texts(self.boilerplate, "boilerplate")
        return _Rules(
            language=self.language,
            stop_words=self.stop_words,
            lines=self.boilerplate,
            find_words=WordFinder(codes, ignored),
            boilerplate=Boilerplate.of(lines),
        )
