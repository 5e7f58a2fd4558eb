"""Build the classical models to compare with."""

from typing import Any

from sklearn.decomposition import NMF, LatentDirichletAllocation, TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline

# Five times scikit-learn's default, so that NMF seldom stops before it converges.
_NMF_ITERATIONS = 1000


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
    nmf = NMF(n_components, init="nndsvda", max_iter=_NMF_ITERATIONS)
    return {
        "LDA": LatentDirichletAllocation(n_components),
        "NMF": make_pipeline(TfidfTransformer(), nmf),
        "LSI": make_pipeline(TfidfTransformer(), TruncatedSVD(n_components)),
    }
