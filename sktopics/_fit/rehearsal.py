"""Make up documents for the topics that a chunk lacks, so that training does not forget them.

A network that sees only one subject for a while learns to give that topic to everything.
"""

import numpy as np
import torch
from scipy import sparse

from sktopics._topics.progress import RandomStream
from sktopics._topics.state import FittedState

_SMALLEST_IDF = 1e-6  # a word that training never met has an idf of 0, and sums of 0


def rehearsal_documents(state: FittedState, X: sparse.csr_array) -> sparse.csr_array:
    """Return the counts of documents that give each topic its usual number in the chunk `X`.

    They have the chunk's mean length. Their words are drawn from the teacher's sums, so no earlier
    document is needed. Those sums add up tf-idf, so without the idf they tell how often a topic's
    documents use each word.
    """
    rng = state.progress.generator(RandomStream.REHEARSAL)
    n_lacking = _count_lacking(state, X, rng)
    n_made = int(n_lacking.sum())
    n_words = X.shape[1]
    if not n_made:
        return sparse.csr_array((0, n_words), dtype=np.float32)
    length = round(X.nnz / np.count_nonzero(np.diff(X.indptr)))
    idf = torch.from_numpy(state.statistics.idf).to(state.device).clamp_min(_SMALLEST_IDF)
    words = []
    for topic in np.flatnonzero(n_lacking):
        cumulative = (state.teacher_sums[:n_words, topic] / idf).cumsum(dim=0)
        # A draw of 0 could pick a word that the topic never uses, so these lie in (0, 1].
        draws = 1 - rng.random(n_lacking[topic] * length, dtype=np.float32)
        levels = torch.from_numpy(draws).to(cumulative) * cumulative[-1]
        words.append(torch.searchsorted(cumulative, levels))
    columns = torch.cat(words).cpu().numpy().astype(X.indices.dtype)
    rows = np.arange(n_made, dtype=X.indices.dtype).repeat(length)
    ones = np.ones(len(rows), np.float32)
    return sparse.csr_array((ones, (rows, columns)), shape=(n_made, n_words))


def _count_lacking(state: FittedState, X: sparse.csr_array, rng: np.random.Generator) -> np.ndarray:
    """Return how many documents each topic is short of its usual share of the chunk.

    A fraction of a document is rounded up with that probability.
    """
    sizes = state.teacher_sums[-1].cpu().numpy()
    has_words = np.diff(X.indptr) > 0
    if not (has_words.any() and sizes.any()):
        return np.zeros(len(sizes), int)
    topics = state.network_proportions(X).argmax(axis=1)[has_words]
    usual = len(topics) * sizes / sizes.sum()
    lacking = np.maximum(usual - np.bincount(topics, minlength=len(sizes)), 0)
    return (lacking + rng.random(len(sizes))).astype(int)
