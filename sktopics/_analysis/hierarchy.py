"""Nest topics by the likeness of their words."""

from typing import Any

import numpy as np
from scipy.cluster.hierarchy import linkage
from sklearn.preprocessing import normalize

from sktopics._estimators.wrappers import split_model

_MOST_ALIKE = 0.9  # so that the first pair joins a little above 0, and the last at up to 1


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
    if hasattr(parts.topic_step, "_centroids"):  # top words stress what sets topics apart
        shares = normalize(parts.topic_step._centroids().T, "l1")
    else:
        shares = parts.topic_word()
    roots = np.sqrt(shares, dtype=float)
    overlaps = roots @ roots.T + 1e-9
    usual = overlaps.sum(axis=1) - overlaps.diagonal()
    likeness = (overlaps / usual / usual[:, None])[np.triu_indices(len(roots), 1)]
    return linkage(1 - _MOST_ALIKE * likeness / likeness.max(), "average")


def cut(tree: np.ndarray, n_groups: int) -> np.ndarray:
    """Each leaf's group, numbered by their first leaves. SciPy's cuts miss the count on ties."""
    n_leaves = len(tree) + 1
    nodes, firsts = np.arange(n_leaves), np.arange(n_leaves)
    for step, pair in enumerate(tree[: n_leaves - n_groups, :2]):
        members = np.flatnonzero(np.isin(nodes, pair))
        nodes[members], firsts[members] = n_leaves + step, members[0]
    return np.unique(firsts, return_inverse=True)[1]


def n_themes(n_topics: int) -> int:
    """How many groups to show: three for five topics, and a dozen for a hundred or more."""
    return min(round(1.3 * n_topics**0.5), 12, n_topics)
