"""Add documents to the running sums from which topics' words and fit scores follow."""

from dataclasses import replace

import numpy as np
import torch
from scipy import sparse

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
    """Return a state with the sums of these `parts` alone, to which the documents are added.

    `theta` has their proportions of those parts. `running` is as for the sums.
    """
    state = replace(state, profiles=by_part.taking(state.profiles, parts))
    sums, readout, device = by_part.taking(state.sums, parts), state.fixed["readout"], state.device
    shape, sources = (X.shape[1], theta.shape[1]), np.arange(state.network.seeds.shape[1])
    to_parts = torch.from_numpy(np.equal.outer(sources, parts))
    seeds = state.network.seeds.new_zeros(2, 0, dtype=torch.long)
    if len(sources):
        seeds = (state.network.seeds @ to_parts.to(state.network.seeds)).nonzero().T
    if len(rows := np.flatnonzero(np.diff(X.indptr))) < X.shape[0]:
        X, theta = X[rows], theta[rows]
    tfidf = SparseRows.from_csr(state.statistics.weigh(X, "log-tfidf"), device)
    shares = torch.from_numpy(theta).to(device)
    profiles = state.profiles.including(tfidf, shares, keep, all_reduce)
    if readout == "documents":
        sums = sums if isinstance(sums, TopicSums) else TopicSums.empty(*shape, device)
        sums = sums.including(X, tfidf, shares, seeds, keep, all_reduce)
    elif readout == "headings":
        sums = sums if isinstance(sums, Headings) else Headings.empty(*shape, device)
        sums = sums.including(X, tfidf, shares, profiles, state.statistics, seeds, keep, all_reduce)
    return replace(state, profiles=profiles, sums=sums)
