"""Choose the terms that head a topic, from its weights for all the terms that the model knows.

A model may count "my" and "still", and both "credit card" and "card". A reader wants neither the
function words, unless one is the subject, nor a phrase's words beside the phrase.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator

from sktopics.text import TextAnalyzer, TextVectorizer

# A word such as "will" is a topic's subject if it has this share of the first term's weight,
_LEAST_LEADING_SHARE = 0.7
# and this many times the weight that all other topics together give it.
_LEAST_EXCLUSIVITY = 4

# A phrase stands in for one of its words if it has more than this share of that word's weight.
_LEAST_PHRASE_SHARE = 0.5


class HeadingRules:
    """The rules for a vocabulary of `words`, which `vectorizer` counted.

    The words of a vectorizer that is not this library's are simply ranked by their weights.
    """

    def __init__(self, words: Sequence[str], vectorizer: Any) -> None:
        function_words, phrases = _describe_terms(vectorizer)
        columns = {}
        if function_words or phrases:
            columns = {word: column for column, word in enumerate(words)}
        hidden = sorted(function_words.keys() & columns.keys())
        self._hidden = np.array([columns[word] for word in hidden], int)
        self._may_be_subject = np.array([function_words[word] for word in hidden], bool)
        self._parts: dict[int, set[int]] = {}
        self._phrases: dict[int, list[int]] = {}  # for each part
        for phrase in sorted(phrases.keys() & columns.keys()):
            parts = {columns[part] for part in phrases[phrase] if part in columns}
            self._parts[columns[phrase]] = parts
            for part in parts:
                self._phrases.setdefault(part, []).append(columns[phrase])

    def find_hidden(self, probabilities: np.ndarray) -> list[set[int]]:
        """Return, for each topic, the columns of the function words that are not its subject."""
        own = probabilities[:, self._hidden]
        leads = own >= _LEAST_LEADING_SHARE * probabilities.max(axis=1, keepdims=True)
        is_exclusive = own >= _LEAST_EXCLUSIVITY * (own.sum(axis=0) - own)
        is_subject = self._may_be_subject & leads & is_exclusive & (len(probabilities) > 1)
        return [set(self._hidden[~flags].tolist()) for flags in is_subject]

    def choose(
        self, ranked: Iterable[int], weights: np.ndarray, hidden: set[int], n: int
    ) -> list[int]:
        """Return up to `n` columns to show for one topic, from those `ranked` best first.

        A shorter list is always the start of a longer one.
        """
        shown: list[int] = []
        covered: set[int] = set()  # those that are shown, or are a part of one that is
        for column in ranked:
            if column in covered or column in hidden:
                continue
            column = self._longest_form(column, weights, shown, covered)
            parts = self._parts.get(column, set())
            if parts.isdisjoint(shown):
                shown.append(column)
                covered |= {column, *parts}
            if len(shown) == n:
                break
        return shown

    def _longest_form(
        self, column: int, weights: np.ndarray, shown: list[int], covered: set[int]
    ) -> int:
        """Return the phrase in which the topic mostly uses a term, or else the term itself."""
        phrases = [
            phrase
            for phrase in self._phrases.get(column, ())
            if phrase not in covered and self._parts[phrase].isdisjoint(shown)
        ]
        best = max(phrases, key=weights.__getitem__, default=None)
        if best is None or weights[best] <= _LEAST_PHRASE_SHARE * weights[column]:
            return column
        return self._longest_form(best, weights, shown, covered)


def _describe_terms(vectorizer: Any) -> tuple[Mapping[str, bool], Mapping[str, list[str]]]:
    """Return whether each function word may be a subject, and the parts of each phrase."""
    if isinstance(vectorizer, FrozenEstimator):
        return _describe_terms(vectorizer.estimator)
    if isinstance(vectorizer, TextVectorizer):
        return vectorizer.function_words_, vectorizer.phrases_
    analyzer = getattr(vectorizer, "analyzer", None)
    if isinstance(analyzer, TextAnalyzer):
        return analyzer.list_function_words(), {}
    return {}, {}
