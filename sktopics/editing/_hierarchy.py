"""Nest topics by the likeness of their words."""

from typing import Any

import numpy as np
from scipy.cluster.hierarchy import linkage
from sklearn.metrics import euclidean_distances
from sklearn.preprocessing import normalize

from sktopics._estimator.base import BaseTopicModel
from sktopics._pipeline import split_model


def topic_hierarchy(model: Any) -> np.ndarray:
    """Nest the topics, from the most alike pair up to one group of all.

    A topic is the square root of its documents' word distribution, less the mean over all topics,
    at unit length. Ward's rule then joins them. LDA and NMF give their `components_` instead.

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
    if isinstance(parts.topic_step, BaseTopicModel):  # top words stress what sets topics apart
        state = parts.topic_step._state
        shares = normalize((state.profiles.centroids @ state.edits.members()).T, "l1")
    else:
        shares = parts.topic_word()
    roots = np.sqrt(shares)
    distances = euclidean_distances(normalize(roots - roots.mean(axis=0)))
    return linkage(distances[np.triu_indices(len(roots), 1)], "ward")


def cut(tree: np.ndarray, n_groups: int) -> np.ndarray:
    """Each leaf's group, numbered by their first leaves. SciPy's cuts miss the count on ties."""
    n_leaves = len(tree) + 1
    nodes, firsts = np.arange(n_leaves), np.arange(n_leaves)
    for step, pair in enumerate(tree[: n_leaves - n_groups, :2]):
        members = np.flatnonzero(np.isin(nodes, pair))
        nodes[members], firsts[members] = n_leaves + step, members[0]
    return np.unique(firsts, return_inverse=True)[1]
