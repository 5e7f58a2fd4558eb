"""Join the sentences that continue one another, so that a fit learns from whole statements.

"I sent money to Spain. It has been three days" is one request. Apart, many such second sentences
would make a topic of days and weeks, in place of a real subject. The corpus shows which sentences
continue another: their words follow its words more often than chance would have it. The clauses
of one sentence are judged by whether their words often share a clause elsewhere.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.stats import ks_2samp

from sktopics._counts.matrix import column_sums, membership_matrix, with_data

# Only so many of the commonest words are compared, in tables of words x words.
_MOST_WORDS = 1500

# With fewer pairs of neighbours than this, the tables below say too little, and none are joined.
_LEAST_NEIGHBOURS = 1000

# These are added to the count that a pair of words has, and to the count that chance would give it,
# so that a rare pair says little: for words that follow each other, and for words of one sentence.
_PRIOR_FOLLOWING = 20
_PRIOR_TOGETHER = 1

# Neighbours must outscore random pairs at this level of significance, or none are joined.
_SIGNIFICANCE = 1e-3

# The share of the neighbours that outscore random pairs understates the share that belong together,
# since their scores overlap. So this multiple of it is joined.
_JOINED_PER_EXCESS = 1.4

# At most this share are joined. In reviews, more would blur the aspects.
_MOST_JOINED_SHARE = 0.15

# For each joined pair, the fit leaves out this many of the next best, which may be one statement or
# two. That adds about 0.01 of F1 on bank customers' requests.
_DOUBTFUL_PER_JOINED = 1.5

# If this share of the clauses are more alike than random pairs, all are taken for one statement, as
# in requests: "I paid, but the money came back". Below it, proportionally fewer are joined.
_CLAUSE_EXCESS_TO_JOIN_ALL = 0.4

# One subject may also follow another by habit, as in the answers to a form. The words of two
# subjects seldom share a sentence, so a pair whose score for that is below this stays apart.
_LEAST_LIKENESS = -3.5

_N_RANDOM_PAIRS = 30_000
_PAIRS_PER_BLOCK = 10_000


def find_statements(
    counts: csr_array, sources: np.ndarray, opens_sentence: np.ndarray
) -> csr_array:
    """Return statements x sentences, with ones for the sentences that each statement is made of.

    `counts` has a row for each sentence or clause, and `sources` gives its text. One is in no
    statement if it is doubtful whether it stands alone.
    """
    rows = np.flatnonzero(np.diff(counts.indptr))
    are_neighbours = sources[rows[:-1]] == sources[rows[1:]]
    first = rows[:-1][are_neighbours]
    second = rows[1:][are_neighbours]
    statements = np.arange(len(sources))
    if len(first) < _LEAST_NEIGHBOURS:
        return membership_matrix(statements)

    words = _commonest_words(counts)
    random_pairs = np.random.default_rng(0).choice(rows, (2, _N_RANDOM_PAIRS))
    likeness = _likeness_of_words(words)
    likenesses = _score_pairs(words, first, second, likeness)
    joined, doubtful = _judge_neighbours(words, len(rows), first, second, random_pairs)

    clauses = np.flatnonzero(~opens_sentence[second])
    random_likenesses = _score_pairs(words, random_pairs[0], random_pairs[1], likeness)
    excess = _excess(likenesses[clauses], random_likenesses)
    n_joined_clauses = int(len(clauses) * excess / _CLAUSE_EXCESS_TO_JOIN_ALL)
    joined_clauses = clauses[np.argsort(-likenesses[clauses], kind="stable")[:n_joined_clauses]]

    are_alike = np.flatnonzero(likenesses >= _LEAST_LIKENESS)
    joined = np.intersect1d(np.union1d(joined, joined_clauses), are_alike)
    doubtful = np.intersect1d(np.setdiff1d(doubtful, joined), are_alike)
    for pair in joined:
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
    words: csr_array, n_rows: int, first: np.ndarray, second: np.ndarray, random_pairs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs of neighbours to join, and the doubtful ones, as places in `first`.

    `n_rows` counts the sentences that have words.
    """
    shares = words.sum(axis=0) / n_rows
    observed = (words[first].T @ words[second]).toarray()
    expected = np.outer(shares, shares) * len(first)
    # A pair of neighbours is in the table, so it is taken out again for its own score.
    table = _log_ratios(observed - 1, expected, _PRIOR_FOLLOWING)
    scores = _score_pairs(words, first, second, table)
    table = _log_ratios(observed, expected, _PRIOR_FOLLOWING)
    random_scores = _score_pairs(words, random_pairs[0], random_pairs[1], table)

    joined_share = min(_JOINED_PER_EXCESS * _excess(scores, random_scores), _MOST_JOINED_SHARE)
    n_joined = int(joined_share * len(scores))
    n_doubtful = int(_DOUBTFUL_PER_JOINED * n_joined)
    ranked = np.argsort(-scores, kind="stable")
    return ranked[:n_joined], ranked[n_joined : n_joined + n_doubtful]


def _excess(scores: np.ndarray, random_scores: np.ndarray) -> float:
    """Return the share of the scores that are higher than random ones, or 0 if chance explains it.

    That is Kolmogorov and Smirnov's statistic: the largest excess above any one score.
    """
    if len(scores) < 2:
        return 0.0
    test = ks_2samp(scores, random_scores, alternative="less", method="asymp")
    return float(test.statistic) if test.pvalue < _SIGNIFICANCE else 0.0


def _likeness_of_words(words: csr_array) -> np.ndarray:
    """Return words x words: the log of how much more often than by chance two share a sentence."""
    together = (words.T @ words).toarray()
    np.fill_diagonal(together, 0)
    n_pairs = together.sum(axis=0)
    expected = np.outer(n_pairs, n_pairs) / max(n_pairs.sum(), 1)
    likeness = _log_ratios(together, expected, _PRIOR_TOGETHER)
    np.fill_diagonal(likeness, 0)
    return likeness


def _log_ratios(observed: np.ndarray, expected: np.ndarray, prior: float) -> np.ndarray:
    return np.log((np.maximum(observed, 0) + prior) / (expected + prior))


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
