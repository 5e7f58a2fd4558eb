"""Agreement between clusters and known labels."""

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
    true, predicted = np.asarray(labels_true), np.asarray(labels_pred)
    if true.ndim != 1 or true.shape != predicted.shape or not len(true):
        raise ValueError(
            f"purity needs one label and one cluster per document; got shapes {true.shape} and "
            f"{predicted.shape}. For topic proportions, pass their argmax(axis=1)."
        )
    return float(contingency_matrix(true, predicted, sparse=True).max(axis=0).sum() / len(true))
