"""The default way from raw texts to counts."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import nullcontext
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from sktopics._base.checks import AUTO, COUNT, FLAG, NONE, SHARE, WHOLE, Rule
from sktopics._base.progress import progress_bar
from sktopics._base.texts import as_text_column
from sktopics._words.markup import check_texts
from sktopics._words.unknown import WordCounts
from sktopics._words.word import Word
from sktopics.text._analyzer import TextAnalyzer
from sktopics.text._corpus_analyzer import analyzer_for
from sktopics.text._counter import TermCounter
from sktopics.text._learning import Learner
from sktopics.text._limits import WordLimits
from sktopics.text._stream import Stream
from sktopics.text._tokens import read_tokens
from sktopics.text._vocabulary import Vocabulary

# New texts are counted so many at a time, which bounds the memory.
_BATCH_TEXTS = 20_000


def _is_ngram_range(value: Any) -> bool:
    is_pair = isinstance(value, tuple | list) and len(value) == 2
    return is_pair and all(map(COUNT.accepts, value)) and value[0] <= value[1]


_RULES = {
    "drop_boilerplate": FLAG,
    "phrases": FLAG,
    "min_df": WHOLE | SHARE | AUTO,
    "max_df": COUNT | SHARE | AUTO,
    "max_features": COUNT | AUTO | NONE,
    "ngram_range": Rule("two rising whole numbers from 1 up, such as (1, 2)", _is_ngram_range),
    "verbose": FLAG | WHOLE,
}


# Like scikit-learn's vectorizers, it has no `set_output`, since its output is always sparse.
class TextVectorizer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Turn raw texts into the word counts that topics are best found in.

    It has the word rules of :class:`TextAnalyzer`, and learns the rest from the corpus: boilerplate
    and speakers, phrases, names, which function words count, and which words are too rare or too
    common. Each term is shown in a form that people wrote. It is the default vectorizer of
    :class:`~sktopics.TopicVectorizer`, :class:`~sktopics.TopicClassifier` and every command.

    Parameters
    ----------
    language : str, sequence of str or None, default="en"
        A code such as ``"de"``, or several, for lemmas, function words and negation. None keeps
        every word as written, in lower case. A fit warns if many of the texts are in another
        language.
    stop_words : collection of str or "english", default=None
        Words and phrases that are always removed, in all their forms. "english" is scikit-learn's
        list.
    keep_words : collection of str, default=None
        Words and phrases that no list, rule or limit removes, and that headings may show.
    phrases : bool, default=True
        Whether to learn phrases such as "credit card". A phrase counts beside its words.
    drop_boilerplate : bool, default=True
        Whether to ignore time stamps, mail headers and ticket markup, and the footers, signatures,
        speakers and empty answers that :func:`find_boilerplate` finds in the texts of the fit.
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
        The fewest and the most words in a term. ``(1, 2)`` also counts all pairs of neighbours,
        in place of learned phrases, and no function words.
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
    function_words_ : dict of str to bool
        The terms that count, but that headings hide. True marks one that may also be a subject, as
        "will" may, and is shown where it is one.
    phrases_ : dict of str to list of str
        Each term of several words, with the terms that are a part of it.
    left_out_ : dict of str to str
        Each word that was left out, commonest first, and why: "stop word", "filler", "function
        word" or "too common". Rare words are not kept, since they may be personal.
    n_left_out_ : dict of str to int
        The number of words for each of those reasons, and for "too rare" (`min_df`) and "no room"
        (`max_features`).
    n_documents_, n_empty_documents_, n_framed_documents_ : int
        The number of documents, of those that have no term, and of those from which time stamps,
        mail headers or ticket markup were taken. In a stream, these and the two attributes above
        describe the last chunk.
    keys_ : list of str
        For each column, what the spellings of its term have in common.
    spellings_ : dict of str to str
        The key of each spelling that the corpus showed to be a name, or a form of another term.

    Examples
    --------
    >>> meals = ["soups", "rice", "fish", "tea", "pies"]
    >>> texts = [f"The {meal} was <b>cold</b>\\nSent from my phone" for meal in meals]
    >>> vectorizer = TextVectorizer().fit(texts)
    >>> vectorizer.get_feature_names_out().tolist()
    ['cold', 'fish', 'pies', 'rice', 'soups', 'tea']
    >>> vectorizer.analyzer_.boilerplate
    {'Sent from my phone': 5}
    >>> vectorizer.left_out_
    {'the': 'function word', 'was': 'function word'}
    """

    vocabulary_: dict[str, int]
    analyzer_: TextAnalyzer
    min_df_: float
    max_df_: float
    max_features_: int | None
    function_words_: dict[str, bool]
    left_out_: dict[str, str]
    n_left_out_: dict[str, int]
    n_documents_: int
    n_empty_documents_: int
    n_framed_documents_: int
    keys_: list[str]
    spellings_: dict[str, str]

    def __init__(
        self,
        language: str | Collection[str] | None = "en",
        *,
        stop_words: Collection[str] | None = None,
        keep_words: Collection[str] | None = None,
        phrases: bool = True,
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
        self.keep_words = keep_words
        self.phrases = phrases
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
        return self.count(X).counts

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
            Words and phrases that topics are to grow around. Each becomes a term, which no list
            and no automatic `max_df` removes.
        """
        return self._learn(X, analyzer, seed_words, Vocabulary(), is_stream=False)

    def count(self, X: Any) -> WordCounts:
        """Give the texts' `counts`, and `n_unknown`, the numbers of their words with no column.

        The topic models take both, and unknown words count against a text's fit.
        """
        check_is_fitted(self)
        texts = map(self.analyzer_.clean, _column(X))
        batches: list[WordCounts] = []
        while not batches or batches[-1].counts.shape[0] == _BATCH_TEXTS:
            batch = islice(texts, _BATCH_TEXTS)
            batches.append(self._counter.count(self._tokens_of(batch, self.analyzer_)))
        if len(batches) == 1:
            return batches[0]
        counts, n_unknown = zip(*batches, strict=True)
        return WordCounts(sparse.vstack(counts, format="csr"), np.concatenate(n_unknown))

    def partial_fit(
        self,
        X: Any,
        y: Any = None,
        *,
        analyzer: TextAnalyzer | None = None,
        seed_words: Iterable[str] = (),
    ) -> Self:
        """Add the words of one chunk of a stream to the end of the vocabulary.

        The first chunk alone gives the boilerplate, unless `analyzer` is given. `min_df` and
        `max_df` apply within each chunk. A chunk may be all on one subject, and later subjects
        need words too, so "auto" sets no `max_df` and no `max_features` here. `analyzer` and
        `seed_words` are as in :meth:`fit_count`.
        """
        if hasattr(self, "vocabulary_"):
            self._learn(X, self.analyzer_, seed_words, self._vocabulary(), is_stream=True)
        else:
            self._learn(X, analyzer, seed_words, Vocabulary(), is_stream=True)
        return self

    def learn_analyzer(self, X: Any) -> TextAnalyzer:
        """Give the analyzer that a fit on these texts would use. The vectorizer does not change."""
        self._check_parameters()
        return analyzer_for(self, check_texts(_column(X)))

    def build_analyzer(self) -> Callable[[str], list[str]]:
        """Give the function that turns a text into its terms, in order.

        A phrase follows its first word. Words that the vocabulary does not know are listed too.
        """
        check_is_fitted(self)
        return self._list_terms

    def vocabulary_forms(self, words: Iterable[str]) -> list[str]:
        """Spell words and phrases as the vocabulary does, such as "ship" for "Ships", each once.

        One that has no column is returned as it is.
        """
        check_is_fitted(self)
        return list(dict.fromkeys(map(self._form_of, check_texts(words, "words"))))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Give the term of each column. `input_features` is ignored."""
        check_is_fitted(self)
        return np.array(sorted(self.vocabulary_, key=self.vocabulary_.__getitem__), object)

    @property
    def phrases_(self) -> dict[str, list[str]]:
        """Each term of several words, with the terms that are a part of it."""
        check_is_fitted(self)
        return self._counter.list_phrases()

    def __getstate__(self) -> dict[str, Any]:
        """Return what to pickle, which is nothing that was cached."""
        state = dict(super().__getstate__())
        state.pop("_counter", None)
        return state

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

    @cached_property
    def _counter(self) -> TermCounter:
        return TermCounter(self.analyzer_._finder(), self._vocabulary(), self._has_ngrams)

    def _vocabulary(self) -> Vocabulary:
        """Return what the fitted attributes hold."""
        forms = dict(zip(self.keys_, self.get_feature_names_out(), strict=True))
        return Vocabulary(
            forms, self.spellings_, self.function_words_, self.left_out_, self.n_left_out_
        )

    def _with_words_of(self, other: Self, words: Iterable[str]) -> Self:
        """Return a copy with a last column for each of these words of `other` that it lacks.

        Words that the fit left out for any reason but their rarity stay out.
        """
        own = self._vocabulary()
        forms = {other.keys_[other.vocabulary_[word]]: word for word in words}
        known = {*own.forms, *own.spellings, *self.vocabulary_, *own.left_out}
        forms = {key: word for key, word in forms.items() if known.isdisjoint([key, word])}
        spellings = {spelling: key for spelling, key in other.spellings_.items() if key in forms}
        grown = copy(self)
        grown._adopt(replace(own, forms=own.forms | forms, spellings=spellings | own.spellings))
        return grown

    def _tokens_of(self, clean_texts: Iterable[str], analyzer: TextAnalyzer) -> Stream[Word]:
        return read_tokens(analyzer._finder(), clean_texts, self._has_ngrams)

    def _learn(
        self,
        X: Any,
        analyzer: TextAnalyzer | None,
        seed_words: Iterable[str],
        earlier: Vocabulary,
        is_stream: bool,
    ) -> WordCounts:
        """Add the texts' terms to the `earlier` ones, and count them. A failure changes nothing."""
        self._check_parameters()
        texts = check_texts(_column(X))
        if analyzer is None:
            analyzer = self.learn_analyzer(texts)
        had_frames: list[bool] = []
        tokens = self._tokens_of(self._clean_all(texts, analyzer, had_frames), analyzer)

        limits = WordLimits.for_corpus(self, len(texts), is_stream=is_stream)
        find_words = analyzer._finder()
        seeds = list(map(find_words, check_texts(seed_words, "seed_words")))
        learner = Learner(find_words.reader, limits, self.ngram_range, self.phrases, seeds)
        vocabulary = learner.learn(tokens, earlier)
        if not vocabulary.forms:
            raise ValueError(
                "No word is left after dropping stop words, boilerplate, and the words in too few "
                f"or too many documents (min_df={limits.min_df}, max_df={limits.max_df}). Check "
                "the texts and their language, lower min_df, or set drop_boilerplate=False."
            )

        if not earlier.forms:
            self.analyzer_ = analyzer
            self.min_df_ = limits.min_df
            self.max_df_ = limits.max_df
            self.max_features_ = limits.max_features
        self._adopt(vocabulary)
        words = self._counter.count(tokens)
        self.n_documents_ = len(texts)
        self.n_empty_documents_ = int(np.count_nonzero(words.counts.getnnz(axis=1) == 0))
        self.n_framed_documents_ = sum(had_frames)
        return words

    def _clean_all(
        self, texts: list[str], analyzer: TextAnalyzer, had_frames: list[bool]
    ) -> Iterator[str]:
        """Yield the clean texts, with any progress bar, and note whether each had frames."""
        shown: Any = nullcontext(texts)  # Even a disabled bar would start a thread.
        if self.verbose:
            shown = progress_bar(texts, desc="Counting words", unit=" documents")
        with shown as each_text:
            for clean, has_frames in map(analyzer._clean, each_text):
                had_frames.append(has_frames)
                yield clean

    def _adopt(self, vocabulary: Vocabulary) -> None:
        self.vocabulary_ = {form: column for column, form in enumerate(vocabulary.forms.values())}
        self.keys_ = list(vocabulary.forms)
        self.spellings_ = vocabulary.spellings
        self.function_words_ = vocabulary.function_words
        self.left_out_ = vocabulary.left_out
        self.n_left_out_ = vocabulary.n_left_out
        self.__dict__.pop("_counter", None)

    def _list_terms(self, text: str) -> list[str]:
        return self._counter.list_terms(self.analyzer_.clean(text))

    def _form_of(self, word: str) -> str:
        # An acronym or a name that was typed in lower case may look like another word: "who" like
        # a function word, and "aids" like a plural.
        if word in self.vocabulary_:
            return word
        form = self._counter.form_of(word)
        if form is None and word.lower() in self.vocabulary_:
            return word.lower()
        return form or word


def _column(X: Any) -> Any:
    return as_text_column(X, "TextVectorizer")
