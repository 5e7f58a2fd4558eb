"""Decide which topics each text brings up.

A sentence mentions its own topic and no other. A whole text or a passage may hold several subjects,
and its proportions cannot tell which: the more else it says, the smaller each becomes. So beside
its own topic, it mentions each one for which its words give a fixed amount of further evidence::

    lift[word, topic] = log(p(word | topic) / p(word))
    evidence[topic] = sum over its distinct words of how far their lift exceeds, by a margin,
                      that under the topics found so far
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from sktopics._counts.matrix import membership_matrix, row_blocks
from sktopics._estimators.counting import analyzer_of
from sktopics._estimators.parts import ModelParts
from sktopics._estimators.splitting import Pieces, find_small_talk

# This share of each topic's word probabilities is replaced by the corpus's, so no lift is infinite.
_CORPUS_SHARE = 0.1

# Lifts are in units of a topic's typical word's. A word's must exceed the others' by this margin.
_MARGIN = 0.25

# A mention needs this much evidence, times the root of a training document's distinct words. Where
# documents are long, stray words of any topic are common, so a subject needs more of them.
_EVIDENCE_PER_ROOT_WORD = 0.7

# The distinct words of a training document, for a model that does not record them.
_PRESUMED_WORDS = 20

_ROWS_PER_BLOCK = 256
_TINY = 1e-30


def find_mentions(
    parts: ModelParts,
    counts: csr_array,
    topics: np.ndarray,
    texts: Sequence[str] | None,
    pieces: Pieces | None,
) -> np.ndarray:
    """Return texts x topics: whether each text mentions each topic.

    `counts`, `topics` (-1 for none) and any `texts` have a row for each text, or for each of any
    `pieces`.
    """
    mentions = np.equal.outer(topics, np.arange(parts.n_topics))
    if pieces is None or not pieces.are_sentences:
        _add_further_topics(mentions, parts, csr_array(counts))
        if texts is not None:
            mentions[find_small_talk(texts, analyzer_of(parts.vectorizer))] = False
    if pieces is None:
        return mentions
    return (membership_matrix(pieces.sources) @ csr_array(mentions)).astype(bool).toarray()


def _add_further_topics(mentions: np.ndarray, parts: ModelParts, counts: csr_array) -> None:
    """Mark, in place, the topics that the rows' words show beside those already marked."""
    step = parts.topic_step
    if hasattr(step, "_centroids"):  # Its `components_` favour the words that make a good heading.
        lifts = _word_lifts(step._centroids())
        counts = step._narrowed(counts)
        n_words = step._mean_distinct_words()
    else:
        lifts = _word_lifts(parts.topic_word().T)
        n_words = _PRESUMED_WORDS
    least_evidence = _EVIDENCE_PER_ROOT_WORD * np.sqrt(n_words)

    for rows, block in row_blocks(counts, _ROWS_PER_BLOCK):
        found = mentions[rows]
        entries = block.tocoo()
        entry_rows = entries.row[entries.data > 0]
        entry_lifts = lifts[entries.col[entries.data > 0]]
        explained = (entry_lifts * found[entry_rows]).max(axis=1, initial=0)
        # Each round adds a row's best topic, and only the rows that got one go on.
        while len(entry_rows):
            gains = entry_lifts - (explained + _MARGIN)[:, None]
            evidence = membership_matrix(entry_rows) @ np.maximum(gains, 0, out=gains)
            best = evidence.argmax(axis=1)
            is_enough = evidence.max(axis=1) >= least_evidence
            found[np.flatnonzero(is_enough), best[is_enough]] = True
            best_lifts = entry_lifts[np.arange(len(entry_rows)), best[entry_rows]]
            goes_on = is_enough[entry_rows]
            explained = np.maximum(explained, best_lifts)[goes_on]
            entry_lifts = entry_lifts[goes_on]
            entry_rows = entry_rows[goes_on]


def _word_lifts(weights: np.ndarray) -> np.ndarray:
    """Turn weights of words x topics into lifts, in units of a topic's typical word's."""
    probabilities = weights / np.maximum(weights.sum(axis=0), _TINY)
    overall = np.maximum(weights.sum(axis=1, keepdims=True) / weights.sum(), _TINY)
    lifts = np.log((1 - _CORPUS_SHARE) * probabilities / overall + _CORPUS_SHARE)
    typical = (probabilities * np.maximum(lifts, 0)).sum(axis=0).mean()
    # With one topic, or with equal ones, every lift is 0 but for rounding.
    return (lifts / max(typical, _CORPUS_SHARE)).astype(np.float32)
