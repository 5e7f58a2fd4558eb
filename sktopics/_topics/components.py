"""Read the topics' word distributions, and the network's weights, from a fitted state.

The running sums have a column for each part. The leaves are the parts that no edit has split, and
a topic is one leaf or the merger of several.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from sklearn.preprocessing import normalize

from sktopics._base.torch_modes import plain_torch
from sktopics._topics import by_part
from sktopics._topics.edit_rules import column_shares
from sktopics._topics.edits import Edits
from sktopics._topics.readout.headings import Headings
from sktopics._topics.state import FittedState

# So much of the whole corpus's distribution is added to each topic's. It keeps every entry
# positive, and puts the words that training never met last.
_CORPUS_TRACE = 1e-6
_TINY = 1e-30  # a floor that float32 still holds


@plain_torch()
@torch.no_grad()
def topic_components(state: FittedState) -> np.ndarray:
    """Return topics x words: each topic's word distribution, positive and summing to 1."""
    sums = by_part.select_parts(state.sums, state.edits.lineage.leaves)
    if sums is None:
        topics = _decoded_leaves(state)
    elif isinstance(sums, Headings):
        topics = np.ascontiguousarray(sums.topics(state.statistics).numpy())
    else:
        topics = np.ascontiguousarray(sums.topics())
    topics /= np.maximum(topics.sum(axis=1, keepdims=True), _TINY)
    if state.edits.history:
        topics = leaf_shares(state).T @ topics
        if isinstance(sums, Headings):
            _reread_merged_topics(state, sums, topics)
    topics += np.maximum(_CORPUS_TRACE * state.statistics.shares(), _TINY).astype(np.float32)
    topics /= topics.sum(axis=1, keepdims=True, dtype=np.float64).astype(np.float32)
    return topics


@plain_torch()
@torch.no_grad()
def network_attribute(state: FittedState, name: str) -> np.ndarray:
    """Return a copy of one of the network's `attributes`, as the estimator shows it.

    A table of words gets a row for each column of the input. The table of topics gets a row for
    each topic after the edits.
    """
    network = state.network
    rows = network.attributes()[name].detach().numpy().copy()
    if name.startswith("word_"):
        return state.columns.widened(rows.T).T
    if not state.edits.history or name != network.topic_attribute:
        return rows

    def place_topics(word_shares: np.ndarray) -> np.ndarray:
        return network.place_topics(torch.from_numpy(word_shares)).numpy()

    return leaf_shares(state).T @ _rows_for_leaves(state, rows, place_topics)


def fitted_components(state: FittedState) -> np.ndarray:
    """Return the fit's own topics x the input's columns, as if there had been no edit."""
    unedited = replace(state, edits=Edits.none(state.edits.n_fitted))
    return state.columns.widened(topic_components(unedited), shares=True)


def topic_centroids(state: FittedState) -> np.ndarray:
    """Return words x topics: the summed log-tf-idf of each topic's documents."""
    lineage = state.edits.lineage
    return state.profiles.centroids.numpy()[:, lineage.leaves] @ lineage.members()


def leaf_shares(state: FittedState) -> np.ndarray:
    """Return leaves x topics: each leaf's share of its topic's documents."""
    lineage = state.edits.lineage
    sizes = state.profiles.sizes[lineage.leaves] + 1 / len(lineage.leaves)
    return column_shares(lineage.members() * sizes[:, None]).astype(np.float32)


def part_word_shares(state: FittedState, parts: np.ndarray) -> np.ndarray:
    """Return these parts x words: each word's share of the log-tf-idf of the part's documents."""
    return column_shares(state.profiles.centroids.numpy()[:, parts]).T


def _decoded_leaves(state: FittedState) -> np.ndarray:
    """Return leaves x words: what the decoder predicts for a document of each leaf alone."""
    pure_documents = torch.eye(state.network.n_topics, dtype=torch.float32)
    logits = state.network.word_logits(pure_documents)
    unseen = torch.from_numpy(~state.statistics.seen)
    predictions = logits.masked_fill_(unseen, -torch.inf).softmax(dim=1).numpy()
    return _rows_for_leaves(state, predictions, lambda word_shares: word_shares)


def _reread_merged_topics(state: FittedState, leaf_sums: Headings, topics: np.ndarray) -> None:
    """Overwrite the row of each merged topic with the headings of its leaves' pooled documents.

    The mean of the leaves' rows would favour the narrowest leaf.
    """
    members = state.edits.lineage.members()
    is_merged = members.sum(axis=0) > 1
    if is_merged.any():
        pooled = leaf_sums.sum_groups(members).topics(state.statistics).numpy()
        topics[is_merged] = normalize(pooled[is_merged], "l1")


def _rows_for_leaves(
    state: FittedState, network_rows: np.ndarray, make_rows: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Return a row for each leaf, given one for each of the network's topics.

    The network has no row for a leaf that an edit made. `make_rows` gets those leaves' word shares.
    """
    leaves = np.array(state.edits.lineage.leaves)
    is_made = leaves >= len(network_rows)
    rows = network_rows[np.where(is_made, 0, leaves)]
    if is_made.any():
        rows[is_made] = make_rows(part_word_shares(state, leaves[is_made]))
    return rows
