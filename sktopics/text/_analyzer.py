"""Turn a text into words, as the analyzer of one of scikit-learn's vectorizers."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter, is_
from typing import Any

from sklearn.base import BaseEstimator

from sktopics._base.checks import FLAG
from sktopics._words.accents import strip_accents
from sktopics._words.finder import WordFinder
from sktopics._words.frames import strip_frames
from sktopics._words.languages import language_codes
from sktopics._words.lines import Boilerplate, stored_lines
from sktopics._words.markup import check_text, check_texts, strip_markup
from sktopics._words.word import Case, Kind, Word

_TERMS = attrgetter("terms")
_PARAMETERS = attrgetter("language", "stop_words", "keep_words", "boilerplate", "drop_frames")


@dataclass(frozen=True)
class _Rules:
    """What an analyzer builds from its parameters, and the parameters that it was built from."""

    parameters: tuple[Any, ...]
    find_words: WordFinder
    boilerplate: Boilerplate


class TextAnalyzer(BaseEstimator):
    """Turn a text, in any script, into the words that tell what it is about.

    Pass it as ``CountVectorizer(analyzer=...)``. The vectorizer then ignores its own
    ``stop_words``, ``token_pattern`` and ``ngram_range``. It drops markup, links, addresses,
    handles, attachments, numbers, fillers and function words, and joins a negator to its word. It
    finds words with ICU's word breaker, also where a script has no spaces. Nothing is downloaded.

    :class:`TextVectorizer` has the same rules, and adds what only a corpus can tell.

    Parameters
    ----------
    language : str, sequence of str or None, default="en"
        A code such as ``"de"`` or ``"zh"``, or several, for lemmas, function words and negation.
        Acronyms such as "UN" and "WHO" are no function words, except in text that is all capitals.
        None keeps every word as written, in lower case.
    stop_words : collection of str, default=None
        More words and phrases to ignore, in any letter case. A word is dropped if it or its lemma
        is listed.
    keep_words : collection of str, default=None
        Words and phrases that always count, each as one term in the spelling given here.
    boilerplate : collection of str, default=None
        Lines to ignore, such as those of :func:`find_boilerplate`. They match by their letters
        alone, as whole lines or as a text's last sentences. Since they quote documents, a saved
        or pickled analyzer has digests in their place, which match the same lines.
    drop_frames : bool, default=True
        Whether to ignore time stamps, the speaker after a chat's stamp, the headers of quoted mail,
        and the markup of ticket systems.

    Attributes
    ----------
    spellings_ : dict of str to str
        Only in a model that an earlier release fitted: for a word, the term that its vocabulary
        has, or "" for none. Such an analyzer gives single words only. A clone of it does not.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> TextAnalyzer()("<p>The Fed met the WHO about 5G masts</p> https://t.co/Qx7 @ann")
    ['fed', 'meet', 'who', '5g', 'mast']
    >>> TextAnalyzer()("My bills aren't right, and the Wi-Fi at check-in 😡")
    ['bill', 'not right', 'wifi', 'check-in', '😡']
    >>> vectorizer = CountVectorizer(analyzer=TextAnalyzer("zh")).fit(["球队昨晚赢得了比赛"])
    >>> list(vectorizer.vocabulary_)
    ['球队', '昨晚', '赢得', '比赛']
    """

    def __init__(
        self,
        language: str | Collection[str] | None = "en",
        *,
        stop_words: Collection[str] | None = None,
        keep_words: Collection[str] | None = None,
        boilerplate: Collection[str] | None = None,
        drop_frames: bool = True,
    ) -> None:
        self.language = language
        self.stop_words = stop_words
        self.keep_words = keep_words
        self.boilerplate = boilerplate
        self.drop_frames = drop_frames

    def __call__(self, text: str) -> list[str]:
        """Return the terms of `text`, in order."""
        return self._terms_of(self._finder()(self.clean(text)))

    def _terms_of(self, words: list[Word]) -> list[str]:
        if hasattr(self, "spellings_"):
            return _respell(words, self.spellings_)
        return list(chain.from_iterable(filter(None, map(_TERMS, words))))

    def clean(self, text: str) -> str:
        """Return `text` without its markup, links, attachments, frames and boilerplate."""
        return self._clean(text)[0]

    def _clean(self, text: str) -> tuple[str, bool]:
        """Return what `clean` does, and whether the text had frames."""
        boilerplate = self._get_rules().boilerplate
        text = strip_markup(check_text(text))
        unframed = strip_frames(text) if self.drop_frames else text
        return boilerplate.remove_from(unframed), unframed != text

    def _finder(self) -> WordFinder:
        """Return the function from a clean text to its tokens."""
        return self._get_rules().find_words

    def forms_of(self, token: str) -> set[str]:
        """Return the forms of one word. Two words are the same term if they share a form."""
        words = self._finder()(token)
        forms = {token.lower(), *self._terms_of(words)}
        for word in words:
            forms |= {word.written, word.key, strip_accents(word.written)}
        return forms - {""}

    def list_function_words(self) -> dict[str, bool]:
        """Return the terms that count but that headings hide, and whether each may be a subject.

        They are words such as "get" and "up", and negators that stand alone.
        """
        if hasattr(self, "spellings_"):  # Its topics keep the headings that they had.
            return {}
        reader = self._finder().reader
        kept = set() if self.keep_words is None else set(map(str.lower, self.keep_words))
        terms = (reader.light_words | reader.negation.negators) - kept
        return {term: term not in reader.never_subjects for term in sorted(terms)}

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
        if rules is None or not all(map(is_, rules.parameters, _PARAMETERS(self))):
            rules = self._build_rules()
            self._rules = rules
        return rules

    def _build_rules(self) -> _Rules:
        """Check the parameters, and return the rules that follow from them."""
        codes = language_codes(self.language)
        ignored = [] if self.stop_words is None else check_texts(self.stop_words, "stop_words")
        kept = [] if self.keep_words is None else check_texts(self.keep_words, "keep_words")
        FLAG.check_parameter(self, "drop_frames")
        lines = [] if self.boilerplate is None else check_texts(self.boilerplate, "boilerplate")
        return _Rules(_PARAMETERS(self), WordFinder(codes, ignored, kept), Boilerplate.of(lines))


def _respell(words: Iterable[Word], spellings: dict[str, str]) -> list[str]:
    """Return the terms of single words, as far as `spellings` has none other for them."""
    terms = []
    for word in words:
        if word.parts:
            terms += _respell(word.parts, spellings)
        elif word.is_name:
            is_listed = word.case == Case.TITLE and spellings.get(word.written) == ""
            terms += [] if is_listed else [word.written]
        elif word.kind not in (Kind.IGNORED, Kind.GAP, Kind.EMOJI):
            term = spellings.get(word.written, spellings.get(word.lemma))
            terms += word.terms if term is None else term.split()
    return terms
