"""Make up documents for the topics that a chunk lacks, so that training does not forget them.

A network that sees only one subject for a while learns to give that topic to everything.
"""

import numpy as np
import torch
from scipy import sparse

from sktopics._topics.state import FittedState


def stand_ins(state: FittedState, X: sparse.csr_array) -> sparse.csr_array:
    """Documents that give each topic at least its usual number, in a chunk the size of `X`.

    Their words are drawn from the teacher's tally, so no earlier document is needed.
    """
    rng = np.random.default_rng([state.trainer.seed, 6, state.trainer.n_steps])
    numbers = _shortfalls(state, X, rng)
    n_made = int(numbers.sum())
    n_words = X.shape[1]
    if not n_made:
        return sparse.csr_array((0, n_words), dtype=np.float32)
    length = round(X.nnz / np.count_nonzero(np.diff(X.indptr)))
    # The tally adds up tf-idf. Without the idf, it tells how often a topic's documents use a word.
    idf = torch.from_numpy(state.statistics.idf).to(state.device).clamp_min(1e-6)
    words = []
    for topic in np.flatnonzero(numbers):
        totals = (state.teacher_sums[:n_words, topic] / idf).cumsum(dim=0)
        draws = 1 - rng.random(numbers[topic] * length, dtype=np.float32)
        words.append(torch.searchsorted(totals, torch.from_numpy(draws).to(totals) * totals[-1]))
    columns = torch.cat(words).cpu().numpy().astype(X.indices.dtype)
    rows = np.arange(n_made, dtype=X.indices.dtype).repeat(length)
    ones = np.ones(len(rows), np.float32)
    return sparse.csr_array((ones, (rows, columns)), shape=(n_made, n_words))


def _shortfalls(state: FittedState, X: sparse.csr_array, rng: np.random.Generator) -> np.ndarray:
    """How many documents each topic is short of. Fractions are rounded up or down by lot."""
    sizes = state.teacher_sums[-1].cpu().numpy()
    has_words = np.diff(X.indptr) > 0
    if not (has_words.any() and sizes.any()):
        return np.zeros(len(sizes), int)
    topics = state.unedited(X).argmax(axis=1)[has_words]
    usual = len(topics) * sizes / sizes.sum()
    lacking = np.maximum(usual - np.bincount(topics, minlength=len(sizes)), 0)
    return (lacking + rng.random(len(sizes))).astype(int)
