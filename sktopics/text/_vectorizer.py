"""The default way from raw texts to counts."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
from sklearn.utils.validation import check_is_fitted

from sktopics._base.checks import AUTO, COUNT, FLAG, NONE, SHARE, WHOLE, Rule
from sktopics._base.progress import progress_bar
from sktopics._base.texts import as_text_column
from sktopics._words.language_warnings import warn_of_missing_stop_lists, warn_of_other_languages
from sktopics._words.languages import language_codes
from sktopics._words.markup import check_texts
from sktopics._words.unknown import UnknownWords, WordCounts
from sktopics.text._analyzer import TextAnalyzer
from sktopics.text._boilerplate import find_boilerplate
from sktopics.text._limits import WordLimits


def _is_ngram_range(value: Any) -> bool:
    is_pair = isinstance(value, tuple | list) and len(value) == 2
    return is_pair and all(map(COUNT.accepts, value)) and value[0] <= value[1]


_RULES = {
    "drop_boilerplate": FLAG,
    "min_df": WHOLE | SHARE | AUTO,
    "max_df": COUNT | SHARE | AUTO,
    "max_features": COUNT | AUTO | NONE,
    "ngram_range": Rule("two rising whole numbers from 1 up, such as (1, 2)", _is_ngram_range),
    "verbose": FLAG | WHOLE,
}


# Like scikit-learn's vectorizers, it has no `set_output`, since its output is always sparse.
class TextVectorizer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Turn raw texts into the word counts that topics are best found in.

    It learns from the corpus which lines are boilerplate, and which words are too rare or too
    common to keep. The words are those of :class:`TextAnalyzer`. It is the default vectorizer of
    :class:`~sktopics.TopicVectorizer`, :class:`~sktopics.TopicClassifier` and every command.

    Parameters
    ----------
    language : str, sequence of str or None, default="en"
        A code such as ``"de"``, or several, for lemmas and stop words. None keeps every word as
        written, in lower case. A fit warns if many of the texts are in another language.
    stop_words : collection of str or "english", default=None
        More words to ignore. "english" is scikit-learn's list.
    drop_boilerplate : bool, default=True
        Whether to ignore the footers, signatures and empty answers that
        :func:`find_boilerplate` finds in the texts of the fit.
    empty_answers : collection of str, default=None
        More whole answers that say nothing, beside "No comment" and the like.
    min_df : int, float or "auto", default="auto"
        The fewest documents that a word must be in, as a number or a share. "auto" is 5, but 2
        below 1,000 documents and 1 below 50.
    max_df : int, float or "auto", default="auto"
        The most documents that a word may be in. "auto" is half of them, from 200 documents up.
        It spares a word that is all that a twentieth of the documents say.
    max_features : int, "auto" or None, default="auto"
        Keep only this many of the commonest words. "auto" is 20,000.
    ngram_range : pair of int, default=(1, 1)
        The fewest and the most words in a term. ``(1, 2)`` also counts pairs of neighbours.
    verbose : int, default=0
        Above 0, a fit shows a progress bar.

    Attributes
    ----------
    vocabulary_ : dict of str to int
        The column of each term.
    analyzer_ : TextAnalyzer
        What finds a text's words. Its `boilerplate` has the lines that are ignored.
    min_df_, max_df_, max_features_ : int, float or None
        The limits that the fit applied.

    Examples
    --------
    >>> meals = ["soups", "rice", "fish", "tea", "pies"]
    >>> texts = [f"The {meal} was <b>cold</b>\\nSent from my phone" for meal in meals]
    >>> vectorizer = TextVectorizer().fit(texts)
    >>> vectorizer.get_feature_names_out().tolist()
    ['cold', 'fish', 'pie', 'rice', 'soup', 'tea']
    >>> vectorizer.analyzer_.boilerplate
    {'Sent from my phone': 5}
    """

    vocabulary_: dict[str, int]
    analyzer_: TextAnalyzer
    min_df_: float
    max_df_: float
    max_features_: int | None

    def __init__(
        self,
        language: str | Collection[str] | None = "en",
        *,
        stop_words: Collection[str] | None = None,
        drop_boilerplate: bool = True,
        empty_answers: Collection[str] | None = None,
        min_df: float | str = "auto",
        max_df: float | str = "auto",
        max_features: int | str | None = "auto",
        ngram_range: tuple[int, int] = (1, 1),
        verbose: int = 0,
    ) -> None:
        self.language = language
        self.stop_words = stop_words
        self.drop_boilerplate = drop_boilerplate
        self.empty_answers = empty_answers
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.ngram_range = ngram_range
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the boilerplate and the vocabulary from an iterable of texts. `y` is ignored."""
        self.fit_count(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit, and give the texts' counts. The words of each text are found once."""
        return self.fit_count(X).counts

    def transform(self, X: Any) -> Any:
        """Give the texts' counts, as a sparse matrix of shape (n_documents, n_words)."""
        check_is_fitted(self)
        return self._counter().transform(map(self.build_analyzer(), _column(X)))

    def fit_count(
        self, X: Any, *, analyzer: TextAnalyzer | None = None, seed_words: Iterable[str] = ()
    ) -> WordCounts:
        """Fit, and give the texts' `counts` and `n_unknown`, as :meth:`count` does.

        Parameters
        ----------
        X : iterable of str
            The documents.
        analyzer : TextAnalyzer, default=None
            One from :meth:`learn_analyzer`, if the boilerplate is to come from other texts, such
            as the whole texts of which `X` holds passages.
        seed_words : iterable of str, default=()
            Words that ``max_df="auto"`` must not drop, since topics are to grow around them.
        """
        self._check_parameters()
        texts = check_texts(_column(X))
        if analyzer is None:
            analyzer = self.learn_analyzer(texts)
        limits = WordLimits.for_corpus(self, len(texts), is_stream=False)
        unknown = UnknownWords(limits.max_df, self._has_ngrams)
        spared = {form for word in seed_words for form in (word.lower(), *analyzer(word))}
        counts, words = _count_within(limits, unknown.note(self._terms_of(texts, analyzer)), spared)
        self._adopt(analyzer, limits, words)
        return WordCounts(counts, unknown.missing_from(counts, self.vocabulary_))

    def count(self, X: Any) -> WordCounts:
        """Give the texts' `counts`, and `n_unknown`, the numbers of their words with no column.

        The topic models take both, and unknown words count against a text's fit.
        """
        check_is_fitted(self)
        unknown = UnknownWords(self.max_df_, self._has_ngrams)
        counts = self._counter().transform(unknown.note(map(self.build_analyzer(), _column(X))))
        return WordCounts(counts, unknown.missing_from(counts, self.vocabulary_))

    def partial_fit(self, X: Any, y: Any = None, *, analyzer: TextAnalyzer | None = None) -> Self:
        """Add the words of one chunk of a stream to the end of the vocabulary.

        The first chunk alone gives the boilerplate, unless `analyzer` is given. `min_df` and
        `max_df` apply within each chunk. A chunk may be all on one subject, and later subjects
        need words too, so "auto" sets no `max_df` and no `max_features` here.
        """
        self._check_parameters()
        texts = check_texts(_column(X))
        limits = WordLimits.for_corpus(self, len(texts), is_stream=True)
        is_first_chunk = not hasattr(self, "vocabulary_")
        if not is_first_chunk:
            analyzer = self.analyzer_
        elif analyzer is None:
            analyzer = self.learn_analyzer(texts)
        _, words = _count_within(limits, self._terms_of(texts, analyzer), spared=set())
        if is_first_chunk:
            self._adopt(analyzer, limits, words)
        else:
            self._add_words(words, limits.max_features)
        return self

    def learn_analyzer(self, X: Any) -> TextAnalyzer:
        """Give the analyzer that a fit on these texts would use. The vectorizer does not change."""
        self._check_parameters()
        texts = check_texts(_column(X))
        stop_words = self.stop_words
        if isinstance(stop_words, str) and stop_words == "english":
            stop_words = ENGLISH_STOP_WORDS
        if stop_words is not None:
            stop_words = sorted(check_texts(stop_words, "stop_words"))
        codes = language_codes(self.language)
        if not stop_words:
            warn_of_missing_stop_lists(codes)
        if codes:
            warn_of_other_languages(texts, codes, TextAnalyzer(None))
        boilerplate = None
        if self.drop_boilerplate:
            empty_answers = () if self.empty_answers is None else self.empty_answers
            boilerplate = find_boilerplate(texts, empty_answers=empty_answers) or None
        return TextAnalyzer(self.language, stop_words=stop_words, boilerplate=boilerplate)

    def build_analyzer(self) -> Callable[[str], list[str]]:
        """Give the function that turns a text into its terms, in order."""
        check_is_fitted(self)
        return partial(_terms, self.analyzer_, self.ngram_range)

    def vocabulary_forms(self, words: Iterable[str]) -> list[str]:
        """Spell words as the vocabulary does, such as "ship" for "Ships", each one once.

        A word that gives no term is returned as it is.
        """
        check_is_fitted(self)
        forms = [form for word in check_texts(words, "words") for form in self._forms_of(word)]
        return list(dict.fromkeys(forms))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Give the term of each column. `input_features` is ignored."""
        check_is_fitted(self)
        return self._counter().get_feature_names_out()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags

    @property
    def _has_ngrams(self) -> bool:
        return self.ngram_range[1] > 1

    def _check_parameters(self) -> None:
        for name, rule in _RULES.items():
            rule.check_parameter(self, name)

    def _counter(self) -> CountVectorizer:
        """Return a vectorizer that counts lists of terms in the fitted columns."""
        counter = CountVectorizer(analyzer=iter)
        counter.vocabulary_ = self.vocabulary_  # As a parameter, it would be checked in each call.
        return counter

    def _terms_of(self, texts: list[str], analyzer: TextAnalyzer) -> Iterable[list[str]]:
        """Yield each text's terms, with any progress bar."""
        if not self.verbose:  # Even a disabled bar would start a thread.
            yield from (_terms(analyzer, self.ngram_range, text) for text in texts)
            return
        with progress_bar(texts, desc="Counting words", unit=" documents") as shown:
            yield from (_terms(analyzer, self.ngram_range, text) for text in shown)

    def _adopt(self, analyzer: TextAnalyzer, limits: WordLimits, words: list[str]) -> None:
        """Set the fitted attributes, unless there is no word."""
        if not words:
            raise ValueError(
                "No word is left after dropping stop words, boilerplate, and the words in too few "
                f"or too many documents (min_df={limits.min_df}, max_df={limits.max_df}). Check "
                "the texts and their language, lower min_df, or set drop_boilerplate=False."
            )
        self.analyzer_ = analyzer
        self.min_df_ = limits.min_df
        self.max_df_ = limits.max_df
        self.max_features_ = limits.max_features
        self.vocabulary_ = {word: column for column, word in enumerate(words)}

    def _add_words(self, words: list[str], max_features: int | None) -> None:
        """Append those of the words that are new, as far as there is room."""
        new = [word for word in words if word not in self.vocabulary_]
        n_columns = len(self.vocabulary_)
        if max_features is not None:
            new = new[: max(max_features - n_columns, 0)]
        self.vocabulary_ = self.vocabulary_ | {w: i for i, w in enumerate(new, start=n_columns)}

    def _forms_of(self, word: str) -> list[str]:
        lemmas = self.analyzer_(word)
        # An acronym is in the vocabulary as written, though alone it may look like another word:
        # "WHO" like a stop word, and "AIDS" like a plural.
        has_counted_lemma = any(lemma in self.vocabulary_ for lemma in lemmas)
        is_plain_word = word.islower() and has_counted_lemma
        if word.lower() in self.vocabulary_ and not is_plain_word:
            return [word.lower()]
        if " ".join(lemmas) in self.vocabulary_:
            return [" ".join(lemmas)]
        return lemmas or [word]


def _column(X: Any) -> Any:
    return as_text_column(X, "TextVectorizer")


def _count_within(
    limits: WordLimits, documents: Iterable[list[str]], spared: set[str]
) -> tuple[Any, list[str]]:
    """Count lists of terms. Return the counts of the terms within the limits, and those terms."""
    counter = CountVectorizer(analyzer=iter)
    try:
        counts = counter.fit_transform(documents)
    except ValueError:  # No document has a term. The texts and the analyzer were checked before.
        return None, []
    terms = counter.get_feature_names_out()
    is_spared = np.zeros(len(terms), bool)
    is_spared[[counter.vocabulary_[term] for term in spared & counter.vocabulary_.keys()]] = True
    columns = limits.choose_columns(counts, is_spared)
    return counts[:, columns], terms[columns].tolist()


def _terms(analyzer: TextAnalyzer, ngram_range: tuple[int, int], text: str) -> list[str]:
    """Return the text's words, and its runs of neighbouring words, as `ngram_range` asks."""
    words = analyzer(text)
    shortest, longest = ngram_range
    if longest == 1:
        return words
    return [
        " ".join(words[start : start + length])
        for length in range(shortest, longest + 1)
        for start in range(len(words) - length + 1)
    ]
