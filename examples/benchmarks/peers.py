"""Other libraries' models, wrapped for the benchmarks.

Install them with `pip install pot tomotopy` and `pip install --no-deps topmost`.
"""

import importlib
import importlib.util
import sys
import types
import warnings

import numpy as np
import torch
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin


class GibbsLDA(TransformerMixin, BaseEstimator):
    """tomotopy's collapsed Gibbs sampler. `workers=0` uses all cores."""

    def __init__(self, n_components=10, sweeps=1000, workers=1, random_state=0):
        self.n_components = n_components
        self.sweeps = sweeps
        self.workers = workers
        self.random_state = random_state

    def fit(self, X, y=None):
        import tomotopy

        self.X_ = sparse.csr_array(X)
        self.model_ = tomotopy.LDAModel(k=self.n_components, seed=self.random_state)
        for tokens in filter(None, _tokens(self.X_)):
            self.model_.add_doc(tokens)
        with warnings.catch_warnings(action="ignore"):  # several workers are not reproducible
            self.model_.train(self.sweeps, workers=self.workers)
        self.components_ = np.zeros((self.n_components, X.shape[1]))
        columns = [int(word) for word in self.model_.used_vocabs]
        for k in range(self.n_components):
            self.components_[k, columns] = self.model_.get_topic_word_dist(k)
        return self

    def transform(self, X):
        """The sampler's own proportions for the training matrix, and inferred ones otherwise."""
        X = sparse.csr_array(X)
        Z = np.full((X.shape[0], self.n_components), 1 / self.n_components)
        used = np.diff(X.indptr) > 0
        if X.shape == self.X_.shape and (X - self.X_).count_nonzero() == 0:
            Z[used] = [document.get_topic_dist() for document in self.model_.docs]
        else:
            documents = [self.model_.make_doc(tokens) for tokens in filter(None, _tokens(X))]
            Z[used] = self.model_.infer(documents, workers=1)[0]
        return Z


def _tokens(X):
    tokens = np.repeat(X.indices, X.data.astype(int)).astype(str)
    return [part.tolist() for part in np.split(tokens, np.cumsum(X.sum(axis=1, dtype=int))[:-1])]


def topmost_class(name):
    """One of TopMost's basic models, imported without the package's heavy dependencies."""
    root = importlib.util.find_spec("topmost").submodule_search_locations[0]
    package = types.ModuleType("topmost_models")
    package.__path__ = [f"{root}/models/basic"]
    sys.modules.setdefault("topmost_models", package)
    module = f"{name}.{name}" if name in ("NSTM", "ECRTM") else name
    return getattr(importlib.import_module(f"topmost_models.{module}"), name)


class TopMost(TransformerMixin, BaseEstimator):
    """A TopMost network, trained as TopMost's own trainer does: Adam, on dense batches."""

    def __init__(
        self,
        name="ProdLDA",
        n_components=10,
        epochs=200,
        options=None,
        device="cpu",
        random_state=0,
    ):
        self.name = name
        self.n_components = n_components
        self.epochs = epochs
        self.options = options
        self.device = device
        self.random_state = random_state

    def fit(self, X, y=None):
        torch.manual_seed(self.random_state)
        cls = topmost_class(self.name)
        self.model_ = cls(X.shape[1], num_topics=self.n_components, **(self.options or {}))
        self.model_.to(self.device).train()
        adam = torch.optim.Adam(self.model_.parameters(), lr=0.002)
        dense = self._dense(X)
        for _ in range(self.epochs):
            for rows in torch.randperm(len(dense)).tensor_split(-(-len(dense) // 200)):
                adam.zero_grad()
                self.model_(dense[rows])["loss"].backward()
                adam.step()
        beta = self.model_.eval().get_beta().numpy(force=True)
        self.components_ = beta - beta.min()
        return self

    def transform(self, X):
        with torch.no_grad():
            return self.model_.get_theta(self._dense(X)).numpy(force=True)

    def _dense(self, X):
        return torch.from_numpy(X.astype(np.float32).toarray()).to(self.device)
