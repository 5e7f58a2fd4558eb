"""Give the state of a stream rows for new words."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._base.torch_modes import plain_torch
from sktopics._counts.statistics import WordStatistics
from sktopics._fit.training.trainer import Trainer
from sktopics._topics.state import FittedState


@plain_torch()
def widened(state: FittedState, words: list[str]) -> FittedState:
    """Give every table of an unedited stream a blank row for each of these words."""
    assert state.reservoir is not None and state.columns.words is not None
    n_old = state.columns.count
    n_words = n_old + len(words)

    def padded(table: Tensor) -> Tensor:
        blank = table.new_zeros(len(words), *table.shape[1:])
        return torch.cat([table[:n_old], blank, table[n_old:]])

    sums: Any = state.sums
    if sums is not None:
        by_word = (item.name for item in fields(sums) if item.name != "mass")
        sums = replace(sums, **{name: padded(getattr(sums, name)) for name in by_word})
    old = state.statistics
    new = WordStatistics.empty(len(words))
    by_word = (item.name for item in fields(old) if item.name != "n_documents")
    totals = {name: np.append(getattr(old, name), getattr(new, name)) for name in by_word}
    sample = state.reservoir.X
    sample = csr_array((sample.data, sample.indices, sample.indptr), (sample.shape[0], n_words))
    vocabulary = np.append(state.columns.words, np.array(words, object))
    return replace(
        state,
        columns=replace(state.columns, count=n_words, words=vocabulary),
        sizes=state.sizes | {"n_words": n_words},
        trainer=_widened_trainer(state, n_words),
        statistics=replace(old, **totals),
        teacher_sums=padded(state.teacher_sums),
        profiles=replace(state.profiles, centroids=padded(state.profiles.centroids)),
        sums=sums,
        reservoir=replace(state.reservoir, X=sample),
    )


def _widened_trainer(state: FittedState, n_words: int) -> Trainer:
    n_old = state.network.n_words
    rows = torch.arange(n_words, device=state.device).clamp_max(n_old - 1)
    trainer = state.trainer.copy(state.device, dict.fromkeys(state.network.word_tables(), rows))
    trainer.module_.n_words = n_words
    for table in trainer.module_.word_tables():
        moments = trainer.optimizer_.state.get(table, {}).values()
        for tensor in (table, *filter(torch.is_tensor, moments)):
            tensor.detach()[n_old:] = 0
    return trainer
