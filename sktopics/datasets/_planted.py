"""Generate corpora whose topics are known."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import Bunch, check_random_state, check_scalar

_CHUNK_CELLS = 1 << 21


def make_topics(
    n_documents: int = 1000,
    n_words: int = 500,
    n_topics: int = 5,
    *,
    document_length: float = 50,
    doc_topic_prior: float = 0.1,
    noise: float = 0.05,
    random_state: Any = None,
) -> Bunch:
    """Generate a sparse corpus from planted topics.

    The vocabulary is dealt out at random among the topics, and each weighs its own words by Zipf's
    law. A document draws its topic proportions from a Dirichlet distribution, and each of its words
    from that mixture. Time and memory follow the number of tokens, not documents x words.

    Parameters
    ----------
    n_documents : int, default=1000
    n_words : int, default=500
        The size of the vocabulary, at least `n_topics`.
    n_topics : int, default=5
    document_length : float, default=50
        The mean number of tokens in a document. Lengths are 1 plus a Poisson draw.
    doc_topic_prior : float, default=0.1
        The Dirichlet's concentration. The lower it is, the fewer topics a document mixes.
    noise : float, default=0.05
        The share of each topic that is spread evenly over the whole vocabulary.
    random_state : int, RandomState or None, default=None
        An int gives the same corpus at every call.

    Returns
    -------
    Bunch
        - ``data``, ``counts``: csr_matrix of int32 of shape (n_documents, n_words). One matrix
          under both names.
        - ``vocabulary``: ndarray of str of shape (n_words,).
        - ``target``: ndarray of int of shape (n_documents,). Each document's largest topic.
        - ``components``: ndarray of shape (n_topics, n_words). The planted topics. Rows sum to 1.
        - ``doc_topics``: ndarray of float32 of shape (n_documents, n_topics). The planted
          proportions. Rows sum to 1.

    Examples
    --------
    >>> from sktopics.datasets import make_topics
    >>> corpus = make_topics(200, 60, 3, random_state=0)
    >>> corpus.counts.shape, corpus.components.shape
    ((200, 60), (3, 60))
    """
    check_scalar(n_documents, "n_documents", Integral, min_val=1)
    check_scalar(n_topics, "n_topics", Integral, min_val=1)
    check_scalar(n_words, "n_words", Integral, min_val=n_topics)
    check_scalar(document_length, "document_length", Real, min_val=1)
    check_scalar(doc_topic_prior, "doc_topic_prior", Real, min_val=0, include_boundaries="neither")
    check_scalar(noise, "noise", Real, min_val=0, max_val=1)
    if not np.isfinite([document_length, doc_topic_prior, noise]).all():
        raise ValueError("document_length, doc_topic_prior and noise must be finite.")
    seed = None if random_state is None else check_random_state(random_state).randint(2**31 - 1)
    rng = np.random.default_rng(seed)

    components = np.full((n_topics, n_words), noise / n_words)
    for topic, own in enumerate(np.array_split(rng.permutation(n_words), n_topics)):
        weights = 1 / np.arange(2, len(own) + 2)
        components[topic, own] += (1 - noise) * weights / weights.sum()

    doc_topics = np.empty((n_documents, n_topics), dtype=np.float32)
    chunks = []
    size = max(int(_CHUNK_CELLS / max(document_length, n_topics)), 1)
    for start in range(0, n_documents, size):
        n = min(size, n_documents - start)
        proportions = rng.dirichlet(np.full(n_topics, doc_topic_prior), n)
        doc_topics[start : start + n] = proportions
        draws = rng.multinomial(1 + rng.poisson(document_length - 1, n), proportions).T
        rows = np.tile(np.arange(n, dtype=np.int32), n_topics).repeat(draws.ravel())
        words = [rng.choice(n_words, d.sum(), p=p) for d, p in zip(draws, components, strict=True)]
        ones = np.ones(len(rows), dtype=np.int32)
        chunks.append(sparse.csr_matrix((ones, (rows, np.concatenate(words))), (n, n_words)))
    counts = sparse.vstack(chunks, format="csr")
    digits = len(str(n_words - 1))
    return Bunch(
        data=counts,
        counts=counts,
        vocabulary=np.array([f"word{i:0{digits}}" for i in range(n_words)], dtype=object),
        target=doc_topics.argmax(axis=1),
        components=components,
        doc_topics=doc_topics,
    )
