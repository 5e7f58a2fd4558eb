"""Give a fitted state rows for new words, as a stream and an added topic need."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._base.torch_modes import plain_torch
from sktopics._counts.statistics import WordStatistics
from sktopics._topics.network import Network, copy_network, is_word_table
from sktopics._topics.progress import TrainingProgress
from sktopics._topics.reservoir import Reservoir
from sktopics._topics.state import FittedState


@plain_torch()
def add_words(state: FittedState, words: list[str]) -> FittedState:
    """Return the state with a last column, and blank rows, for each new word."""
    assert state.columns.words is not None
    n_old = state.columns.count
    n_new = len(words)
    n_words = n_old + n_new

    def pad(table: Tensor) -> Tensor:
        """Return the table with rows of zeros after its words, which other rows may follow."""
        blank = table.new_zeros(n_new, *table.shape[1:])
        return torch.cat([table[:n_old], blank, table[n_old:]])

    sums: Any = state.sums
    if sums is not None:
        names = [field.name for field in fields(sums) if field.name != "mass"]  # that is by topic
        sums = replace(sums, **{name: pad(getattr(sums, name)) for name in names})
    network, progress = _widen_network(state, n_words)
    vocabulary = np.append(state.columns.words, np.array(words, object))
    rules = [
        replace(rule, profiles=np.pad(rule.profiles, ((0, n_new), (0, 0))))
        for rule in state.edits.rules
    ]
    return replace(
        state,
        edits=replace(state.edits, rules=rules),
        columns=replace(state.columns, count=n_words, words=vocabulary),
        sizes=state.sizes | {"n_words": n_words},
        network=network,
        progress=progress,
        statistics=_widen_statistics(state.statistics, n_new),
        teacher_sums=pad(state.teacher_sums),
        profiles=replace(state.profiles, centroids=pad(state.profiles.centroids)),
        sums=sums,
        reservoir=state.reservoir and _widen_sample(state.reservoir, n_words),
    )


def _widen_network(state: FittedState, n_words: int) -> tuple[Network, TrainingProgress]:
    """Return copies of the network and its progress, with rows of zeros up to `n_words`."""
    n_old = state.network.n_words
    rows = torch.arange(n_words, device=state.device).clamp_max(n_old - 1)  # repeats the last
    network = copy_network(state.network, state.device, rows)
    progress = state.progress.copy(state.device, rows)
    for table in network.word_tables():
        table.detach()[n_old:] = 0
    for name, moments in progress.moments.items():
        if is_word_table(name):
            moments.mean[n_old:] = 0
            moments.square[n_old:] = 0
    return network, progress


def _widen_statistics(statistics: WordStatistics, n_new: int) -> WordStatistics:
    """Return the totals followed by those of `n_new` words that no document has used."""
    unused = WordStatistics.empty(n_new)
    totals = {}
    for field in fields(statistics):
        name = field.name
        if name != "n_documents":
            totals[name] = np.append(getattr(statistics, name), getattr(unused, name))
    return replace(statistics, **totals)


def _widen_sample(reservoir: Reservoir, n_words: int) -> Reservoir:
    """Return the sample with empty columns up to `n_words`."""
    X = reservoir.X
    return replace(reservoir, X=csr_array((X.data, X.indices, X.indptr), (X.shape[0], n_words)))
