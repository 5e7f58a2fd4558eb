"""Let the vocabulary of a stream of texts grow, so that later subjects have words of their own."""

from copy import copy
from dataclasses import fields, replace
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from torch import Tensor

from sktopics._estimator.base import BaseTopicModel
from sktopics._estimator.fitted import Fitted
from sktopics._estimator.holder import Holder
from sktopics._statistics import WordStatistics
from sktopics._training.trainer import Trainer
from sktopics._utils.torch_modes import plain_torch
from sktopics.embeddings import WordVectors


def can_grow(vectorizer: Any, model: Any) -> bool:
    """Whether the model is a stream that may yet place new topics, and nothing fixes its words."""
    if type(vectorizer) is not CountVectorizer or not isinstance(model, BaseTopicModel):
        return False
    if vectorizer.fixed_vocabulary_ or vectorizer.max_features or vectorizer.input == "file":
        return False
    if model.distributed:  # each rank would meet other words
        return False
    state = model._held.latest
    vectors = state.fixed.get("embeddings")
    has_row_for_each_word = not (vectors is None or isinstance(vectors, WordVectors))
    return state.reservoir is not None and not has_row_for_each_word


def with_words_of(
    texts: list[Any], vectorizer: CountVectorizer, model: BaseTopicModel
) -> tuple[CountVectorizer, BaseTopicModel]:
    """Return both with the texts' new words as their last columns. The given ones do not change.

    A word is new if the vectorizer lacks it, but would keep it if it were fitted on these texts.
    """
    try:
        found = clone(vectorizer).fit(texts).get_feature_names_out()
    except ValueError:  # no word is within its limits. A faulty text fails again when it is counted
        return vectorizer, model
    new = [word for word in found if word not in vectorizer.vocabulary_]
    if not new:
        return vectorizer, model
    columns = {word: column for column, word in enumerate(new, len(vectorizer.vocabulary_))}
    vectorizer = copy(vectorizer)
    vectorizer.vocabulary_ = vectorizer.vocabulary_ | columns
    model = copy(model)
    model._adopt(Holder(_widened(model._held.latest, new)))
    return vectorizer, model


@plain_torch()
def _widened(state: Fitted, words: list[str]) -> Fitted:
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
        tally=padded(state.tally),
        profiles=replace(state.profiles, centroids=padded(state.profiles.centroids)),
        sums=sums,
        reservoir=replace(state.reservoir, X=sample),
    )


def _widened_trainer(state: Fitted, n_words: int) -> Trainer:
    n_old = state.network.n_words
    rows = torch.arange(n_words, device=state.device).clamp_max(n_old - 1)
    trainer = state.trainer.copy(state.device, dict.fromkeys(state.network.word_tables(), rows))
    trainer.module_.n_words = n_words
    for table in trainer.module_.word_tables():
        moments = trainer.optimizer_.state.get(table, {}).values()
        for tensor in (table, *filter(torch.is_tensor, moments)):
            tensor.detach()[n_old:] = 0
    return trainer
