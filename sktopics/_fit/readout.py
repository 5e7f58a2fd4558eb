"""Add documents to the running sums from which topics' words and fit scores follow."""

from dataclasses import replace

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from sktopics._counts.rows import AllReduce, SparseRows
from sktopics._topics import by_part
from sktopics._topics.readout.documents import TopicSums
from sktopics._topics.readout.headings import Headings
from sktopics._topics.state import FittedState


def read_out(
    state: FittedState,
    parts: list[int],
    X: sparse.csr_array,
    theta: np.ndarray,
    keep: float,
    all_reduce: AllReduce,
) -> FittedState:
    """Return a state whose `profiles` and `sums` cover just these parts, with `X` added to them.

    Parameters
    ----------
    state : FittedState
        The model. If its readout has no sums yet, they begin empty.
    parts : list of int
        The parts to read out. In a model with no edits, those are all of its topics.
    X : sparse matrix of shape (n_documents, n_words)
        Counts. Empty rows are ignored.
    theta : ndarray of shape (n_documents, len(parts))
        The documents' proportions of those parts.
    keep : float
        The factor by which the earlier sums are multiplied first.
    all_reduce : callable
        Sums a tensor over the training processes.
    """
    n_words = X.shape[1]
    device = state.device
    profiles = by_part.select_parts(state.profiles, parts)
    sums = by_part.select_parts(state.sums, parts)
    seeds = _find_seeds(state.network.seeds, parts)

    rows_with_words = np.flatnonzero(np.diff(X.indptr))
    if len(rows_with_words) < X.shape[0]:
        X = X[rows_with_words]
        theta = theta[rows_with_words]
    tfidf = SparseRows.from_csr(state.statistics.weigh(X, "log-tfidf"), device)
    proportions = torch.from_numpy(theta).to(device)

    profiles = profiles.add_documents(tfidf, proportions, keep, all_reduce)
    if state.fixed["readout"] == "documents":
        if not isinstance(sums, TopicSums):
            sums = TopicSums.empty(n_words, len(parts), device)
        sums = sums.add_documents(X, tfidf, proportions, seeds, keep, all_reduce)
    elif state.fixed["readout"] == "headings":
        if not isinstance(sums, Headings):
            sums = Headings.empty(n_words, len(parts), device)
        sums = sums.add_documents(
            X, tfidf, proportions, profiles.centroids, state.statistics, seeds, keep, all_reduce
        )
    return replace(state, profiles=profiles, sums=sums)


def _find_seeds(is_seed: Tensor, parts: list[int]) -> Tensor:
    """Return two rows: the seed words' columns, and the places of their topics in `parts`.

    `is_seed` is words x seeded topics, which are the network's first, and holds 0 and 1.
    """
    n_seeded = is_seed.shape[1]
    if not n_seeded:
        return is_seed.new_zeros(2, 0, dtype=torch.long)
    topic_to_part = torch.from_numpy(np.equal.outer(np.arange(n_seeded), parts)).to(is_seed)
    return (is_seed @ topic_to_part).nonzero().T
