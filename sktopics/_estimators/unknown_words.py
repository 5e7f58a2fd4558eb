"""Count the words of each text that a vectorizer has no column for."""

from collections.abc import Callable, Iterable
from copy import copy
from math import ceil
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.frozen import FrozenEstimator

# What `max_df` dropped is not rare, and a vectorizer keeps no list of it. Such words are short.
_LONGEST_COMMON_WORD = 4


def vectorize(
    vectorizer: Any, texts: Iterable[Any], *, fit: bool = False
) -> tuple[Any, np.ndarray | None]:
    """Return the vectorizer's output, and each text's number of distinct unknown words.

    The texts are split only once. The numbers are None if the vectorizer cannot tell them.
    """
    if isinstance(vectorizer, FrozenEstimator):
        return vectorize(vectorizer.estimator, texts)
    method = "fit_transform" if fit and hasattr(vectorizer, "fit_transform") else "transform"
    if not (hasattr(vectorizer, "build_analyzer") and hasattr(vectorizer, "max_df")):
        return getattr(vectorizer, method)(texts), None
    analyze, is_word, sizes = vectorizer.build_analyzer(), _word_test(vectorizer), []

    def noting(text: Any) -> list[Any]:
        terms = list(analyze(text))
        sizes.append(sum(map(is_word, set(terms))) if is_word else len(set(terms)))
        return terms

    twin = copy(vectorizer)
    twin.build_analyzer = lambda: noting
    output = getattr(twin, method)(texts)
    del twin.build_analyzer
    if fit:
        vars(vectorizer).update(vars(twin))
    if not sparse.issparse(output) or output.shape != (len(sizes), len(twin.vocabulary_)):
        return output, None  # a subclass with ways of its own
    counted = np.ones(output.shape[1], int)
    if is_word:
        counted[list(twin.vocabulary_.values())] = list(map(is_word, twin.vocabulary_))
    return output, np.array(sizes, int) - (output != 0) @ counted


def _word_test(vectorizer: Any) -> Callable[[Any], bool] | None:
    """Which terms count against a text when they are unknown. None stands for all."""
    has_phrases = vectorizer.analyzer == "word" and vectorizer.ngram_range[1] > 1
    drops_common = isinstance(vectorizer.max_df, Integral) or vectorizer.max_df < 1
    if not (has_phrases or drops_common):
        return None
    shortest = 1 + _LONGEST_COMMON_WORD * drops_common
    return lambda term: len(text := str(term)) >= shortest and not (has_phrases and " " in text)


def vocabulary_cut(vectorizer: Any, n_documents: float, documents: np.ndarray) -> int:
    """About how many documents a word needed to get a column, given those of the words that did."""
    least = vectorizer.min_df
    cut = least * (1 if isinstance(least, Integral) else n_documents)
    if vectorizer.fixed_vocabulary_ or len(vectorizer.vocabulary_) == vectorizer.max_features:
        cut = max(cut, np.quantile(documents[documents > 0], 0.1))
    return max(ceil(cut), 1)
