"""Generate corpora whose topics are known."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import Bunch, check_random_state

from sktopics._base.checks import COUNT, POSITIVE, SHARE, Rule, is_number, whole_number

# Documents are drawn in chunks of about this many tokens, or proportions, to bound the memory.
_CHUNK_CELLS = 1 << 21

_LENGTH = Rule("a number of 1 or more", lambda value: is_number(value) and value >= 1)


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
    COUNT.check(n_documents, "n_documents")
    COUNT.check(n_topics, "n_topics")
    whole_number(n_topics).check(n_words, "n_words")
    _LENGTH.check(document_length, "document_length")
    POSITIVE.check(doc_topic_prior, "doc_topic_prior")
    SHARE.check(noise, "noise")
    seed = None
    if random_state is not None:
        seed = check_random_state(random_state).randint(np.iinfo(np.int32).max)
    rng = np.random.default_rng(seed)

    components = _draw_topics(n_topics, n_words, noise, rng)
    doc_topics = np.empty((n_documents, n_topics), dtype=np.float32)
    chunks = []
    chunk_size = max(int(_CHUNK_CELLS / max(document_length, n_topics)), 1)
    for start in range(0, n_documents, chunk_size):
        stop = min(start + chunk_size, n_documents)
        proportions = rng.dirichlet(np.full(n_topics, doc_topic_prior), stop - start)
        doc_topics[start:stop] = proportions
        chunks.append(_draw_counts(proportions, components, document_length, rng))
    counts = sparse.vstack(chunks, format="csr")

    n_digits = len(str(n_words - 1))
    words = [f"word{column:0{n_digits}}" for column in range(n_words)]
    return Bunch(
        data=counts,
        counts=counts,
        vocabulary=np.array(words, dtype=object),
        target=doc_topics.argmax(axis=1),
        components=components,
        doc_topics=doc_topics,
    )


def _draw_topics(n_topics: int, n_words: int, noise: float, rng: np.random.Generator) -> np.ndarray:
    """Return topics by words. Each topic owns a random part of the words, with Zipf's weights."""
    components = np.full((n_topics, n_words), noise / n_words)
    for topic, own_words in enumerate(np.array_split(rng.permutation(n_words), n_topics)):
        weights = 1 / np.arange(2, len(own_words) + 2)
        components[topic, own_words] += (1 - noise) * weights / weights.sum()
    return components


def _draw_counts(
    proportions: np.ndarray, components: np.ndarray, mean_length: float, rng: np.random.Generator
) -> sparse.csr_matrix:
    """Return the word counts of documents that mix the topics in these proportions.

    Each document's tokens are first divided among the topics. Then each topic draws the words for
    all its tokens at once, so no array of documents by words is needed.
    """
    n_documents = len(proportions)
    n_topics, n_words = components.shape
    lengths = 1 + rng.poisson(mean_length - 1, n_documents)
    n_tokens = rng.multinomial(lengths, proportions).T  # topics by documents

    # Each token's document and word, with the tokens in the order of their topics.
    rows = np.tile(np.arange(n_documents, dtype=np.int32), n_topics).repeat(n_tokens.ravel())
    words_by_topic = [
        rng.choice(n_words, n_tokens[topic].sum(), p=components[topic]) for topic in range(n_topics)
    ]
    columns = np.concatenate(words_by_topic)
    ones = np.ones(len(rows), dtype=np.int32)
    return sparse.csr_matrix((ones, (rows, columns)), shape=(n_documents, n_words))
