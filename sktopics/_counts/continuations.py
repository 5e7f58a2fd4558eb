"""Join the sentences that continue one another, so that a fit learns from whole statements.

"I sent money to Spain. It has been three days" is one request. Apart, many such second sentences
would make a topic of days and weeks, in place of a real subject. The corpus shows which sentences
continue another: their words follow its words more often than chance would have it.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.stats import ks_2samp

from sktopics._counts.matrix import column_sums, membership_matrix, with_data

# Only so many of the commonest words are compared, in tables of words x words.
_MOST_WORDS = 1500

# This is added to the count that a pair of words has, and to the count that chance would give it,
# so that a rare pair says little.
_PRIOR_COUNT = 8

# Neighbours must outscore random pairs at this level of significance, or none are joined.
_SIGNIFICANCE = 1e-3

# At most this share of the neighbours are joined. In reviews, more would blur the aspects.
_MOST_JOINED_SHARE = 0.15

# For each joined pair, the fit leaves out this many of the next best, which may be one statement or
# two. That adds about 0.01 of F1 on bank customers' requests.
_DOUBTFUL_PER_JOINED = 1.2

# One subject may also follow another by habit, as in the answers to a form. The words of two
# subjects seldom share a sentence, so a pair whose score for that is below this stays apart.
_LEAST_LIKENESS = -1.5

_N_RANDOM_PAIRS = 30_000
_PAIRS_PER_BLOCK = 10_000


def find_statements(counts: csr_array, sources: np.ndarray) -> csr_array:
    """Return statements x sentences, with ones for the sentences that each statement is made of.

    `counts` has a row for each sentence, and `sources` gives its text. A sentence is in no
    statement if it is doubtful whether it stands alone.
    """
    rows = np.flatnonzero(np.diff(counts.indptr))
    are_neighbours = sources[rows[:-1]] == sources[rows[1:]]
    first = rows[:-1][are_neighbours]
    second = rows[1:][are_neighbours]
    statements = np.arange(len(sources))
    if not len(first):
        return membership_matrix(statements)

    joined, doubtful = _judge_neighbours(_commonest_words(counts), rows, first, second)
    for pair in np.sort(joined):
        statements[second[pair]] = statements[first[pair]]
    left_out = statements[np.concatenate([first[doubtful], second[doubtful]])]
    return membership_matrix(statements)[np.setdiff1d(statements, left_out)]


def _commonest_words(counts: csr_array) -> csr_array:
    """Return which of the commonest words each sentence has."""
    frequencies = column_sums(counts, presence=True)
    columns = np.argsort(-frequencies, kind="stable")[:_MOST_WORDS]
    common = counts[:, columns[frequencies[columns] > 0]]
    return with_data(common, np.ones(common.nnz, np.float32))


def _judge_neighbours(
    words: csr_array, rows: np.ndarray, first: np.ndarray, second: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs of neighbours to join, and the doubtful ones, as places in `first`.

    `rows` are all the sentences that have words.
    """
    shares = words.sum(axis=0) / len(rows)
    observed = (words[first].T @ words[second]).toarray()
    expected = np.outer(shares, shares) * len(first)
    # A pair of neighbours is in the table, so it is taken out again for its own score.
    scores = _score_pairs(words, first, second, _log_ratios(observed - 1, expected))
    lefts, rights = np.random.default_rng(0).choice(rows, (2, _N_RANDOM_PAIRS))
    random_scores = _score_pairs(words, lefts, rights, _log_ratios(observed, expected))

    # The test's statistic is the largest excess of neighbours over random pairs above any score.
    test = ks_2samp(scores, random_scores, alternative="less", method="asymp")
    excess = test.statistic if test.pvalue < _SIGNIFICANCE else 0
    n_joined = int(min(excess, _MOST_JOINED_SHARE) * len(scores))
    n_doubtful = int(_DOUBTFUL_PER_JOINED * n_joined)
    ranked = np.argsort(-scores, kind="stable")
    joined = ranked[:n_joined]
    doubtful = ranked[n_joined : n_joined + n_doubtful]

    are_alike = _score_pairs(words, first, second, _likeness_of_words(words)) >= _LEAST_LIKENESS
    return joined[are_alike[joined]], doubtful[are_alike[doubtful]]


def _likeness_of_words(words: csr_array) -> np.ndarray:
    """Return words x words: the log of how much more often than by chance two share a sentence."""
    together = (words.T @ words).toarray()
    np.fill_diagonal(together, 0)
    n_pairs = together.sum(axis=0)
    likeness = _log_ratios(together, np.outer(n_pairs, n_pairs) / max(n_pairs.sum(), 1))
    np.fill_diagonal(likeness, 0)
    return likeness


def _log_ratios(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return np.log((np.maximum(observed, 0) + _PRIOR_COUNT) / (expected + _PRIOR_COUNT))


def _score_pairs(
    words: csr_array, first: np.ndarray, second: np.ndarray, table: np.ndarray
) -> np.ndarray:
    """Return, for each pair of sentences, the table's sum over their pairs of words.

    It is divided by the root of the number of those, so that long and short sentences vary alike.
    """
    scores = np.zeros(len(first))
    for start in range(0, len(first), _PAIRS_PER_BLOCK):
        block = slice(start, start + _PAIRS_PER_BLOCK)
        left = words[first[block]].tocoo()
        right = words[second[block][left.row]].tocoo()  # a row for each entry of `left`
        values = table[left.col[right.row], right.col]
        scores[block] = np.bincount(left.row[right.row], values, minlength=left.shape[0])
    lengths = np.diff(words.indptr)
    return scores / np.sqrt(np.maximum(lengths[first] * lengths[second], 1))
