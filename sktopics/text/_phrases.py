"""Learn a corpus's phrases: two or three words that mean one thing, such as "credit card".

Words that share a subject also share documents, so being frequent together makes no phrase. A run
of words is one if most documents that have both its first and its last word have them in this
run, and chance cannot explain that.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse, stats

from sktopics._words.reader import PARTICLES, WordReader
from sktopics._words.word import Case, Kind
from sktopics.text._function_words import find_empty
from sktopics.text._lexicon import Terms
from sktopics.text._stream import Stream, document_frequencies

# Of the documents that have both words, this share must have them in the run.
_LEAST_ADJACENT_SHARE = 0.6

# The chance of so many documents with the run, if their words stood in any order.
_SIGNIFICANCE = 1e-4

# The run must be in this share of the documents of its rarer word. That saves time, too.
_LEAST_SHARE_OF_RARER = 0.1

# A phrase stands between this many different pairs of neighbours,
_LEAST_CONTEXTS = 2
# or else between function words or marks, in this many documents that are no copies of each other.
_LEAST_DIFFERENT_DOCUMENTS = 4

# Words that have capitals in this share of their runs are a name, which needs no test of chance.
_LEAST_CAPITALISED_SHARE = 0.9

# In what people write, fewer words than this share repeat the word before them.
_MOST_DOUBLED_SHARE = 0.1

# After a verb, these are usually prepositions. "Log in" is a phrase only since "login" is a word.
_AMBIGUOUS_PARTICLES = ("in", "on")

# The function words that may stand inside a phrase: "bank of america", "tarjeta de crédito".
_LINKS = ("à", "da", "de", "del", "di", "do", "du", "of", "van", "von")


def learn_phrases(terms: Terms, least_documents: float, reader: WordReader) -> dict[str, int]:
    """Return the key of each phrase in `terms`, which has none yet, and its number of documents."""
    keys = terms.keys
    if _lacks_order(keys):
        return {}
    counts = terms.counts()
    least_documents = max(least_documents, _LEAST_CONTEXTS)
    is_frequent = document_frequencies(counts) >= least_documents
    is_content = terms.is_of_kind(Kind.CONTENT) & ~terms.is_kept
    is_link = keys.flags(_LINKS.__contains__)
    if reader.lacks_a_list:
        is_link = find_empty(counts, keys.items)
        is_content &= ~is_link
    is_light = terms.is_of_kind(Kind.LIGHT)
    is_particle = keys.flags(PARTICLES.__contains__) & ("en" in reader.codes)
    is_first = is_frequent & (is_content | is_light) & ~is_particle
    is_middle = is_frequent & (is_content | is_link)
    is_last = is_frequent & (is_content | is_particle)

    starts = np.flatnonzero(is_first[keys.numbers])
    pair_starts = starts[is_last[keys.numbers[starts + 1]]]
    triple_starts = starts[is_middle[keys.numbers[starts + 1]]]
    triple_starts = triple_starts[(is_frequent & is_content)[keys.numbers[triple_starts + 2]]]

    judge = _Judge(terms, counts, is_content, least_documents)
    phrases = {}
    for run, n_documents in [*judge.find(pair_starts, 2), *judge.find(triple_starts, 3)]:
        words = [keys.items[number] for number in run]
        closed = "".join(words)
        if words[-1] not in _AMBIGUOUS_PARTICLES or reader.spelling.is_known(closed):
            phrases[" ".join(words)] = n_documents
    return phrases


def _lacks_order(keys: Stream[str]) -> bool:
    """Return whether the texts were spelled out from counts, as in "card card fee fee fee"."""
    is_word = keys.flags(bool)[keys.numbers]
    n_doubled = np.count_nonzero(is_word[1:] & (keys.numbers[1:] == keys.numbers[:-1]))
    return bool(n_doubled > _MOST_DOUBLED_SHARE * np.count_nonzero(is_word))


def list_ngrams(terms: Terms, ngram_range: tuple[int, int], least_documents: float) -> set[str]:
    """Return the keys of the runs of several words, in this range, that enough documents have."""
    keys = terms.keys
    has_key = keys.flags(bool)
    starts = np.flatnonzero(has_key[keys.numbers])
    ngrams = set()
    for length in range(2, ngram_range[1] + 1):
        starts = starts[has_key[keys.numbers[starts + length - 1]]]
        runs, which = keys.runs_at(starts, length)
        is_frequent = (
            _count_distinct(which, keys.documents_at(starts), len(runs)) >= least_documents
        )
        if length >= ngram_range[0]:
            ngrams |= {" ".join(keys.items[number] for number in run) for run in runs[is_frequent]}
    return ngrams


class _Judge:
    """Applies the tests of a phrase to runs of words, the cheapest first."""

    def __init__(
        self, terms: Terms, counts: sparse.csr_array, is_content: np.ndarray, least: float
    ) -> None:
        self._keys = terms.keys
        self._words = terms.words
        self._by_key = sparse.csr_array(counts.T)
        self._lengths = np.maximum(counts @ is_content, 2)
        self._frequencies = document_frequencies(counts)
        self._least_documents = least
        self._is_content = is_content
        # Documents with the same content words have the same fingerprint.
        codes = np.random.default_rng(0).integers(2**40, size=len(is_content))
        self._fingerprints = counts @ (codes * is_content)

    def find(self, starts: np.ndarray, length: int) -> Iterator[tuple[list[int], int]]:
        """Yield each phrase among the runs from these starts: its keys, and how many have it."""
        keys = self._keys
        runs, which = keys.runs_at(starts, length)
        n_documents = _count_distinct(which, keys.documents_at(starts), len(runs))
        rarer = np.minimum(self._frequencies[runs[:, 0]], self._frequencies[runs[:, -1]])
        least = np.maximum(self._least_documents, _LEAST_SHARE_OF_RARER * rarer)
        is_candidate = (n_documents >= least) & (runs != np.roll(runs, 1, axis=1)).all(axis=1)
        starts = starts[is_candidate[which]]
        which = which[is_candidate[which]]

        is_candidate &= self._stands_free(starts, length, which, len(runs))

        has_capital = self._words.flags(lambda word: word.case == Case.TITLE)
        numbers = self._words.numbers
        is_capitalised = has_capital[numbers[starts]] & has_capital[numbers[starts + length - 1]]
        n_capitalised = np.bincount(which[is_capitalised], minlength=len(runs))
        n_uses = np.bincount(which, minlength=len(runs))
        is_name = n_capitalised >= _LEAST_CAPITALISED_SHARE * n_uses

        runs = runs[is_candidate]
        n_documents = n_documents[is_candidate]
        n_with_both, chance = self._in_any_order(runs)
        p_values = stats.binom.sf(n_documents - 1, n_with_both, chance)
        is_fixed = n_documents >= _LEAST_ADJACENT_SHARE * n_with_both
        is_sure_name = is_name[is_candidate] & (n_documents == n_with_both)
        is_phrase = is_fixed & ((p_values < _SIGNIFICANCE) | is_sure_name)
        return zip(runs[is_phrase].tolist(), n_documents[is_phrase].tolist(), strict=True)

    def _stands_free(
        self, starts: np.ndarray, length: int, which: np.ndarray, n_runs: int
    ) -> np.ndarray:
        """Return whether each run is more than a piece of a sentence that was copied.

        It is if its neighbours vary, or if they are no content words and its documents vary.
        """
        keys = self._keys
        # Position -1 is the end of the last document, so the first has a neighbour like any other.
        before = keys.numbers[starts - 1].astype(np.int64)
        after = keys.numbers[starts + length]
        n_contexts = _count_distinct(which, before * len(keys.items) + after, n_runs)

        is_bounded = ~self._is_content[before] & ~self._is_content[after]
        fingerprints = self._fingerprints[keys.documents_at(starts[is_bounded])]
        n_different = _count_distinct(which[is_bounded], fingerprints, n_runs)
        return (n_contexts >= _LEAST_CONTEXTS) | (n_different >= _LEAST_DIFFERENT_DOCUMENTS)

    def _in_any_order(self, runs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return how many documents have each run's two ends, and their chance of the run.

        Among n content words in any order, one directly follows another with a chance of 1 / n.
        """
        both = self._by_key[runs[:, 0]].multiply(self._by_key[runs[:, -1]])
        n_with_both = np.diff(both.indptr)
        chances = np.minimum(both.data / self._lengths[both.indices], 1)
        rows = np.repeat(np.arange(len(runs)), n_with_both)
        return n_with_both, np.bincount(rows, chances, len(runs)) / np.maximum(n_with_both, 1)


def _count_distinct(which: np.ndarray, values: np.ndarray, n_runs: int) -> np.ndarray:
    """Return, for each run, the number of distinct values among its occurrences."""
    codes, distinct = pd.factorize(values)
    pairs = pd.unique(which * len(distinct) + codes)
    return np.bincount(pairs // max(len(distinct), 1), minlength=n_runs)
