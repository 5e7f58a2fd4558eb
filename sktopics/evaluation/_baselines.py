"""The classical models to compare with."""

from typing import Any

from sklearn.decomposition import NMF, LatentDirichletAllocation, TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline


def baselines(n_components: int = 10) -> dict[str, Any]:
    """Return scikit-learn's LDA on counts, and its NMF and LSI on tf-idf, ready for `evaluate`.

    Parameters
    ----------
    n_components : int, default=10
        The number of topics, which `evaluate` replaces unless its ``n_topics`` is None.

    Returns
    -------
    dict of str to estimator
        New, unfitted estimators that take counts.

    Examples
    --------
    >>> from sktopics.evaluation import baselines
    >>> list(baselines())
    ['LDA', 'NMF', 'LSI']
    """
    return {
        "LDA": LatentDirichletAllocation(n_components),
        "NMF": make_pipeline(TfidfTransformer(), NMF(n_components, init="nndsvda", max_iter=1000)),
        "LSI": make_pipeline(TfidfTransformer(), TruncatedSVD(n_components)),
    }
