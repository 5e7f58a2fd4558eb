"""Choose the words that get a column, by the numbers of documents that use them."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np

from sktopics._words.reasons import NO_ROOM, TOO_COMMON, TOO_RARE
from sktopics.text._stream import document_frequencies

# For min_df="auto": the fewest documents that a word needs, by the least size of the corpus.
_MIN_DF_BY_SIZE = {1000: 5, 50: 2, 0: 1}

# For max_df="auto". In a smaller corpus, a word of most documents may well be a subject's.
_MAX_DF = 0.5
_LEAST_SIZE_FOR_MAX_DF = 200

# With max_df="auto", a common word stays if this share of the documents has nothing but common
# words, and uses it. "Delivery" may be the whole answer of most people, and is then their subject.
_LEAST_EMPTIED_SHARE = 0.05

_MAX_FEATURES = 20_000  # for max_features="auto"


@dataclass(frozen=True)
class WordLimits:
    """The limits of a `TextVectorizer`, with values in place of "auto"."""

    min_df: float
    max_df: float
    max_features: int | None
    is_max_df_automatic: bool

    @classmethod
    def for_corpus(cls, vectorizer: Any, n_documents: int, *, is_stream: bool) -> Self:
        """Return the limits for a corpus, or for a chunk of a stream, of so many documents."""
        min_df = vectorizer.min_df
        if min_df == "auto":
            min_df = next(df for size, df in _MIN_DF_BY_SIZE.items() if n_documents >= size)
        max_df = vectorizer.max_df
        if max_df == "auto":
            is_limited = n_documents >= _LEAST_SIZE_FOR_MAX_DF and not is_stream
            max_df = _MAX_DF if is_limited else 1.0
        max_features = vectorizer.max_features
        if max_features == "auto":
            max_features = None if is_stream else _MAX_FEATURES
        return cls(min_df, max_df, max_features, vectorizer.max_df == "auto")

    def least_documents(self, n_documents: int) -> float:
        """Return `min_df` as a number of documents."""
        return _as_number(self.min_df, n_documents)

    def find_reasons(self, counts: Any, is_spared: np.ndarray, is_kept: np.ndarray) -> np.ndarray:
        """Return why each column of `counts` is beyond the limits, or "" if it is within them.

        The automatic `max_df` does not apply to the columns that `is_spared` marks. No limit
        applies to those that `is_kept` marks.
        """
        n_documents = counts.shape[0]
        frequencies = document_frequencies(counts)
        is_frequent = frequencies >= self.least_documents(n_documents)
        is_common = frequencies > _as_number(self.max_df, n_documents)
        if self.is_max_df_automatic and is_common.any():
            is_emptied = counts @ (is_frequent & ~is_common) == 0
            n_emptied = document_frequencies(counts[is_emptied])
            is_common &= ~is_spared & (n_emptied < _LEAST_EMPTIED_SHARE * n_documents)

        reasons = np.full(counts.shape[1], "", object)
        reasons[is_common] = TOO_COMMON
        reasons[~is_frequent] = TOO_RARE
        reasons[is_kept] = ""
        if self.max_features is not None:
            columns = np.flatnonzero((reasons == "") & ~is_kept)
            room = max(self.max_features - int(is_kept.sum()), 0)
            totals = counts.sum(axis=0)[columns]
            reasons[columns[np.argsort(-totals, kind="stable")[room:]]] = NO_ROOM
        return reasons


def _as_number(limit: float, n_documents: int) -> float:
    """Return a limit as a number of documents. As in scikit-learn, a float is a share of them."""
    return limit if isinstance(limit, Integral) else limit * n_documents
