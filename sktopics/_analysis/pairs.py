"""Count the texts that mention each pair of topics, and how many chance would give."""

import numpy as np
import pandas as pd
from scipy import sparse, stats

# The expected counts are fitted in this many rounds, which is far more than they need.
_N_ROUNDS = 200
_TINY = 1e-12


def tabulate_pairs(mentions: np.ndarray, weights: np.ndarray) -> pd.DataFrame:
    """Return the table of `inspection.pair_table`, given texts x topics.

    The texts' `weights` count in the shares. The test for chance counts texts.
    """
    matrix = sparse.csr_array(mentions).astype(float)
    shares = ((matrix.T * weights) @ matrix).toarray() / weights.sum()
    together = (matrix.T @ matrix).toarray()
    np.fill_diagonal(together, 0)
    topics, others = np.triu_indices(len(together), k=1)
    observed = together[topics, others]
    expected = _expected_counts(together)[topics, others]
    p_values = stats.poisson.sf(observed - 1, expected)
    table = pd.DataFrame(
        {
            "topic": topics,
            "other": others,
            "documents": observed.astype(int),
            "share": shares[topics, others],
            "lift": observed / np.maximum(expected, _TINY),
            "q_value": stats.false_discovery_control(p_values),
        }
    )
    table = table[table["documents"] > 0]
    return table.sort_values("documents", ascending=False, kind="stable", ignore_index=True)


def _expected_counts(together: np.ndarray) -> np.ndarray:
    """Return the counts of pairs if each topic had as many partners as it has, but no favourites.

    A long text mentions many topics, so under plain independence every pair would seem linked. Here
    a pair's count is the product of two weights, which are scaled until each topic's total is met
    (Goodman's quasi-independence).
    """
    totals = together.sum(axis=0)
    weights = np.sqrt(totals)
    for _ in range(_N_ROUNDS):
        others = np.maximum(weights.sum() - weights, _TINY)
        weights = np.sqrt(weights * totals / others)
    return np.outer(weights, weights)
