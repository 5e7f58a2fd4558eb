"""Measure the agreement between clusters and known labels."""

from typing import Any

import numpy as np
from sklearn.metrics.cluster import contingency_matrix


def purity(labels_true: Any, labels_pred: Any) -> float:
    """Return the share of documents that carry the commonest label of their cluster.

    Purity rises with the number of clusters, so read it beside scikit-learn's
    ``normalized_mutual_info_score``.

    Parameters
    ----------
    labels_true : array-like of shape (n_documents,)
        The known labels.
    labels_pred : array-like of shape (n_documents,)
        The clusters, such as ``model.transform(X).argmax(axis=1)``.

    Returns
    -------
    float
        Above 0 and at most 1.

    Examples
    --------
    >>> from sktopics.metrics import purity
    >>> purity(["pets", "pets", "law", "law"], [0, 0, 0, 1])
    0.75
    """
    labels = np.asarray(labels_true)
    clusters = np.asarray(labels_pred)
    if labels.ndim != 1 or labels.shape != clusters.shape or len(labels) == 0:
        raise ValueError(
            f"purity needs one label and one cluster per document; got shapes {labels.shape} and "
            f"{clusters.shape}. For topic proportions, pass their argmax(axis=1)."
        )
    label_cluster_counts = contingency_matrix(labels, clusters, sparse=True)
    return float(label_cluster_counts.max(axis=0).sum() / len(labels))
