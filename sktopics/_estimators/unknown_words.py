"""Run any vectorizer on texts, and learn how many words of each it has no column for."""

from collections.abc import Iterable
from copy import copy
from math import ceil
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.frozen import FrozenEstimator

from sktopics._words.unknown import UnknownWords, WordCounts
from sktopics.text import TextVectorizer

# With these parameters, a scikit-learn vectorizer takes each document as a list of terms.
_FOR_LISTS_OF_TERMS = {
    "input": "content",
    "analyzer": iter,
    "preprocessor": None,
    "tokenizer": None,
    "stop_words": None,
    "token_pattern": None,
    "ngram_range": (1, 1),
    "lowercase": False,
}

# Where `max_features` or a given vocabulary chose the words, `min_df` does not tell how many
# documents a word needed. The estimate is then this quantile of the kept words' documents.
_CUT_QUANTILE = 0.1


def count_words(vectorizer: Any, texts: Iterable[Any]) -> WordCounts:
    """Return a fitted vectorizer's output. `n_unknown` is None if it cannot be told."""
    if isinstance(vectorizer, FrozenEstimator):
        return count_words(vectorizer.estimator, texts)
    if isinstance(vectorizer, TextVectorizer):
        return vectorizer.count(texts)
    return _run(vectorizer, "transform", texts)[1]


def fit_and_count_words(vectorizer: Any, texts: Iterable[Any]) -> tuple[Any, WordCounts]:
    """Fit a vectorizer, which may change it. Return the fitted one, and its output."""
    if isinstance(vectorizer, FrozenEstimator) or not hasattr(vectorizer, "fit_transform"):
        return vectorizer, count_words(vectorizer, texts)
    if isinstance(vectorizer, TextVectorizer):
        return vectorizer, vectorizer.fit_count(texts)
    return _run(vectorizer, "fit_transform", texts)


def _run(vectorizer: Any, method: str, texts: Iterable[Any]) -> tuple[Any, WordCounts]:
    """Call that method. Return the vectorizer as it is afterwards, and the output."""
    if type(vectorizer) in (CountVectorizer, TfidfVectorizer):
        return _run_on_terms(vectorizer, method, texts)
    if not isinstance(vectorizer, CountVectorizer) or vectorizer.input == "file":
        return vectorizer, WordCounts(getattr(vectorizer, method)(texts), None)
    # A subclass may count in ways of its own, so its terms are found in a second pass.
    texts = list(texts)
    output = getattr(vectorizer, method)(texts)
    if not sparse.issparse(output) or output.shape != (len(texts), len(vectorizer.vocabulary_)):
        return vectorizer, WordCounts(output, None)
    unknown = _unknown_words_of(vectorizer)
    for _ in unknown.note(map(vectorizer.build_analyzer(), texts)):
        pass
    return vectorizer, WordCounts(output, unknown.missing_from(output, vectorizer.vocabulary_))


def _run_on_terms(vectorizer: Any, method: str, texts: Iterable[Any]) -> tuple[Any, WordCounts]:
    """Find each text's terms just once, and let a copy of the vectorizer count those."""
    unknown = _unknown_words_of(vectorizer)
    terms = unknown.note(map(vectorizer.build_analyzer(), texts))
    own_parameters = {name: getattr(vectorizer, name) for name in _FOR_LISTS_OF_TERMS}
    counter = copy(vectorizer).set_params(**_FOR_LISTS_OF_TERMS)
    output = getattr(counter, method)(terms)
    n_unknown = unknown.missing_from(output, counter.vocabulary_)
    return counter.set_params(**own_parameters), WordCounts(output, n_unknown)


def _unknown_words_of(vectorizer: CountVectorizer) -> UnknownWords:
    has_ngrams = vectorizer.analyzer == "word" and vectorizer.ngram_range[1] > 1
    return UnknownWords(vectorizer.max_df, has_ngrams)


def vocabulary_cut(vectorizer: Any, n_documents: float, documents: np.ndarray) -> int:
    """Estimate how many documents a word needed to get a column.

    `documents` has the number of training documents of each word that did get one.
    """
    if isinstance(vectorizer, TextVectorizer):
        min_df = vectorizer.min_df_
        is_cut_otherwise = len(vectorizer.vocabulary_) == vectorizer.max_features_
    else:
        min_df = vectorizer.min_df
        is_full = len(vectorizer.vocabulary_) == vectorizer.max_features
        is_cut_otherwise = is_full or vectorizer.vocabulary is not None
    cut = min_df if isinstance(min_df, Integral) else min_df * n_documents
    if is_cut_otherwise:
        cut = max(cut, np.quantile(documents[documents > 0], _CUT_QUANTILE))
    return max(ceil(cut), 1)
