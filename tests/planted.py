"""A block corpus whose right answer is plain, independent of the library's own generator."""

import numpy as np
from scipy import sparse
from sklearn.metrics import homogeneity_score, normalized_mutual_info_score


def blocks(n=200, k=4, width=25, length=20, noise=0.15, seed=0):
    """Document i draws from block i % k of the columns, with some words from anywhere."""
    rng = np.random.default_rng(seed)
    y = np.arange(n) % k
    ranks = 1 / np.arange(3, width + 3)
    columns = y[:, None] * width + rng.choice(width, (n, length), p=ranks / ranks.sum())
    columns = np.where(
        rng.random((n, length)) < noise, rng.integers(0, k * width, (n, length)), columns
    )
    entries = (np.ones(n * length, np.int64), (np.repeat(np.arange(n), length), columns.ravel()))
    return sparse.csr_array(entries, shape=(n, k * width)), y


def words(k=4, width=25):
    return [f"b{block}w{i}" for block in range(k) for i in range(width)]


def texts(X, vocabulary):
    return [" ".join(np.repeat(vocabulary, row)) for row in X.toarray()]


def nmi(model, X, y):
    return normalized_mutual_info_score(y, model.transform(X).argmax(axis=1))


def homogeneity(model, X, y):
    return homogeneity_score(y, model.transform(X).argmax(axis=1))


def assert_proportions(Z, shape):
    assert Z.shape == shape and Z.dtype == np.float32
    assert np.isfinite(Z).all() and (Z >= 0).all()
    np.testing.assert_allclose(Z.sum(axis=1), 1, atol=1e-5)


def spread_out(X, n_columns=2**16):
    """The counts among many more columns, as a hashing vectorizer gives them, and their places."""
    places = np.sort(np.random.default_rng(0).choice(n_columns, X.shape[1], replace=False))
    return sparse.csr_array((X.data, places[X.indices], X.indptr), (X.shape[0], n_columns)), places


def requests(n=1600, n_things=4, n_own=6, n_fillers=40, seed=0):
    """Short texts on `n_things` squared subjects, each a thing and an action, as in "card lost".

    A text has its thing, its action, one of its subject's own words and one that says nothing.
    The last two are rarer, so tf-idf makes much of them.
    """
    rng = np.random.default_rng(seed)
    n_subjects = n_things**2
    y = np.arange(n) % n_subjects
    things, actions = divmod(y, n_things)
    own = y * n_own + rng.integers(n_own, size=n)
    fillers = rng.integers(n_fillers, size=n)
    parts = [
        (things, n_things),
        (actions, n_things),
        (own, n_subjects * n_own),
        (fillers, n_fillers),
    ]
    return sparse.csr_array(np.hstack([np.eye(size, dtype=int)[words] for words, size in parts])), y
