"""Nest topics by the likeness of their words."""

from typing import Any

import numpy as np
from scipy.cluster.hierarchy import linkage
from sklearn.preprocessing import normalize

from sktopics._estimators.parts import ModelParts
from sktopics._estimators.wrappers import split_model

# Likeness is scaled to this maximum. A pair joins at 1 minus its likeness, so the first join lies
# a little above 0, where a dendrogram can show it, and the last at up to 1.
_MAX_LIKENESS = 0.9
# Added to every overlap, so that topics with no word in common cause no division by zero.
_MIN_OVERLAP = 1e-9
# The number of themes is this factor times the square root of the number of topics.
_THEMES_PER_ROOT = 1.3
# About as many as a reader takes in at once.
_MAX_THEMES = 12


def topic_hierarchy(model: Any) -> np.ndarray:
    """Nest the topics, from the most alike pair up to one group of all.

    Two topics' likeness is the overlap of their documents' words (the Bhattacharyya coefficient),
    over the product of each one's mean overlap with the rest, so that a broad topic is not like
    every other. Groups join by their mean likeness, so a topic like no other stays alone for long.
    LDA and NMF give their `components_` for the words.

    Parameters
    ----------
    model : fitted estimator
        As in :func:`sktopics.inspection.topic_table`.

    Returns
    -------
    ndarray of shape (n_topics - 1, 4)
        A linkage matrix for :mod:`scipy.cluster.hierarchy`, whose leaves are the topic numbers.

    Examples
    --------
    >>> from sklearn.decomposition import NMF
    >>> model = NMF(3, random_state=0).fit([[3, 0, 0], [0, 3, 0], [0, 0, 3]])
    >>> topic_hierarchy(model).shape
    (2, 4)
    """
    parts = split_model(model)
    if parts.n_topics == 1:
        return np.empty((0, 4))
    return link_topics(topic_likeness(parts))


def topic_likeness(parts: ModelParts) -> np.ndarray:
    """Return topics x topics: the likeness that `topic_hierarchy` describes."""
    roots = np.sqrt(_word_distributions(parts), dtype=float)
    overlaps = roots @ roots.T + _MIN_OVERLAP
    overlap_with_others = overlaps.sum(axis=1) - overlaps.diagonal()
    return overlaps / overlap_with_others / overlap_with_others[:, None]


def link_topics(likeness: np.ndarray) -> np.ndarray:
    """Return the linkage matrix in which groups join by their mean likeness."""
    pairs = likeness[np.triu_indices(len(likeness), 1)]
    return linkage(1 - _MAX_LIKENESS * pairs / pairs.max(), "average")


def _word_distributions(parts: ModelParts) -> np.ndarray:
    """Return topics x words: how each topic's documents use the words, in rows that sum to 1.

    The `components_` of our own models stress what sets topics apart, which hides what they share.
    So those models give the mean of each topic's documents.
    """
    if hasattr(parts.topic_step, "_centroids"):
        return normalize(parts.topic_step._centroids().T, "l1")
    return parts.topic_word()


def cut_tree(tree: np.ndarray, n_groups: int) -> np.ndarray:
    """Cut a linkage matrix into exactly `n_groups` groups, and return each leaf's group.

    Groups are numbered in the order of their first leaves. This replays the joins one by one,
    because SciPy's cuts give another number of groups where joins have equal heights.
    """
    n_leaves = len(tree) + 1
    nodes = np.arange(n_leaves)  # the highest node so far above each leaf
    first_leaves = np.arange(n_leaves)  # the first leaf below that node
    for step, joined in enumerate(tree[: n_leaves - n_groups, :2]):
        members = np.flatnonzero(np.isin(nodes, joined))
        nodes[members] = n_leaves + step
        first_leaves[members] = members[0]
    _, groups = np.unique(first_leaves, return_inverse=True)
    return groups


def count_themes(n_topics: int) -> int:
    """Return how many groups to show: three for five topics, and a dozen for a hundred or more."""
    return min(round(_THEMES_PER_ROOT * n_topics**0.5), _MAX_THEMES, n_topics)
