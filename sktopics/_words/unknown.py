"""Count documents' terms, and with them the words that the vocabulary has no column for.

A text that is mostly unknown words fits no topic, however well its few known words do.
"""

from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

# A word that `max_df` dropped is common, and must not count against a text. A vectorizer keeps no
# list of such words, so an unknown word of up to this many letters is taken to be one.
_LONGEST_COMMON_WORD = 4


class WordCounts(NamedTuple):
    """The words of some texts."""

    counts: Any
    """A sparse matrix of shape (n_documents, n_words)."""
    n_unknown: Any
    """Each document's number of distinct words that have no column."""


class UnknownWords:
    """Notes each document's distinct words on their way to a vectorizer, to compare afterwards.

    With `has_ngrams`, terms of several words are left out, since most of those are always new.
    """

    def __init__(self, max_df: float, has_ngrams: bool) -> None:
        drops_common_words = isinstance(max_df, Integral) or max_df < 1
        self.shortest_word = _LONGEST_COMMON_WORD + 1 if drops_common_words else 0
        self.has_ngrams = has_ngrams
        self.takes_every_term = not (drops_common_words or has_ngrams)
        self.n_distinct: list[int] = []

    def note(self, documents: Iterable[Iterable[Any]]) -> Iterator[list[Any]]:
        """Yield each document's terms, and note how many distinct words they hold."""
        for document in documents:
            terms = list(document)
            distinct = set(terms)
            if self.takes_every_term:
                self.n_distinct.append(len(distinct))
            else:
                self.n_distinct.append(sum(map(self._is_word, distinct)))
            yield terms

    def missing_from(self, counts: Any, vocabulary: dict[Any, int]) -> np.ndarray:
        """Return how many of each noted document's distinct words are not in its row of counts."""
        is_word = np.ones(counts.shape[1], int)
        if not self.takes_every_term:
            is_word[list(vocabulary.values())] = list(map(self._is_word, vocabulary))
        return np.array(self.n_distinct, int) - (counts != 0) @ is_word

    def _is_word(self, term: Any) -> bool:
        text = str(term)
        return len(text) >= self.shortest_word and not (self.has_ngrams and " " in text)
