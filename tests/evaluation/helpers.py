import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import NMF

from sktopics.datasets import make_topics


def labelled_corpus():
    """Planted topics with tokens and a 60/20/20 split, as `fetch_corpus` gives them."""
    corpus = make_topics(100, 45, 3, document_length=20, doc_topic_prior=0.6, random_state=0)
    rng = np.random.default_rng(0)
    rows = corpus.counts.toarray()
    corpus.tokens = [rng.permutation(corpus.vocabulary.repeat(row)).tolist() for row in rows]
    corpus.data = [" ".join(tokens) for tokens in corpus.tokens]
    corpus.split = np.repeat(["train", "val", "test"], [60, 20, 20])
    return corpus


def nmf(n_components=3, random_state=0):
    return NMF(n_components, init="random", tol=0.02, random_state=random_state)


class Spy(TransformerMixin, BaseEstimator):
    """NMF that records each fit in `fits`, and is interrupted once `budget` fits are recorded."""

    fits = None
    budget = np.inf

    def __init__(self, n_components=2, *, setting=None, random_state=None):
        self.n_components = n_components
        self.setting = setting
        self.random_state = random_state

    def fit(self, X, y=None, *, vocabulary=None):
        if len(Spy.fits) >= Spy.budget:
            raise KeyboardInterrupt
        Spy.fits.append({"model": self, "X": X, "y": y, "vocabulary": vocabulary})
        self.model_ = nmf(self.n_components, self.random_state).fit(X)
        self.components_, self.transformed_ = self.model_.components_, []
        return self

    def transform(self, X):
        self.transformed_.append(X.shape[0])
        return self.model_.transform(X)

    def embed(self, X, *, normalize=True):
        return self.transform(X) * normalize
