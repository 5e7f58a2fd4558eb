"""How much topics differ from each other, and which ones match."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from sktopics.embeddings import WordVectors
from sktopics.metrics._topics import Topics, check_topics, number_words, some


def topic_diversity(topics: Topics) -> float:
    """Return the share of distinct words among all the topics' words.

    Parameters
    ----------
    topics : list of list of str
        Each topic's words. All are used.

    Returns
    -------
    float
        1 if no two topics share a word; 1 / n_topics if all are the same.

    Examples
    --------
    >>> from sktopics.metrics import topic_diversity
    >>> topic_diversity([["cat", "dog"], ["cat", "law"]])
    0.75
    """
    words = [word for topic in check_topics(topics) for word in topic]
    return len(set(words)) / len(words)


def inverted_rbo(topics: Topics, *, p: float = 0.9) -> float:
    """Return IRBO: 1 minus the mean rank-biased overlap of all pairs of topics.

    For two lists of k words, whose first d have X_d in common::

        RBO = (1 - p) / p * sum_d p^d X_d / d + p^k X_k / k

    Parameters
    ----------
    topics : list of list of str
        Two or more topics of equally many words, best first.
    p : float, default=0.9
        Between 0 and 1. The lower it is, the more the first words count.

    Returns
    -------
    float
        0 for identical topics, 1 for topics with no word in common.

    Examples
    --------
    >>> from sktopics.metrics import inverted_rbo
    >>> round(inverted_rbo([list("abcd"), list("baef"), list("ghac")]), 5)
    0.63025
    """
    _, ranks = _rank_table(check_topics(topics))
    return _one_minus_mean(_rbo(_shared_words(ranks, ranks), ranks.shape[1], p))


def embedding_inverted_rbo(topics: Topics, vectors: Any, *, p: float = 0.9) -> float:
    """Return wI-C: IRBO with the likeness of word-vector centroids in place of shared words.

    As in OCTIS, X_d of `inverted_rbo` becomes 1 - arccos(c_d) / pi, where c_d is the cosine between
    the centroids of the two topics' first d word vectors. **The range is narrow**: identical
    ten-word topics score 0.73, and topics at right angles 0.86. Compare values only for the same
    vectors and number of words.

    Parameters
    ----------
    topics : list of list of str
        Two or more topics of equally many words, best first.
    vectors : WordVectors, dict of str to array, or gensim KeyedVectors
        A word without a vector is left out of its centroids, with a warning.
    p : float, default=0.9
        As in `inverted_rbo`.

    Returns
    -------
    float
        Higher means more diverse.

    Examples
    --------
    >>> from sktopics.metrics import embedding_inverted_rbo
    >>> vectors = {"cat": [1, 0], "dog": [1, 0.2], "tax": [0, 1], "law": [0.1, 1]}
    >>> round(embedding_inverted_rbo([["cat", "dog"], ["tax", "law"]], vectors), 3)
    0.704
    """
    words, ranks = _rank_table(check_topics(topics))
    if not isinstance(vectors, WordVectors):
        from_gensim = hasattr(vectors, "index_to_key") or hasattr(vectors, "wv")
        vectors = (WordVectors.from_gensim if from_gensim else WordVectors.from_mapping)(vectors)
    rows, found = vectors.lookup(words)
    missing = [word for word, known in zip(words, found, strict=True) if not known]
    if not found.any():
        raise ValueError(f"No topic word has a vector ({some(missing)}). Check case and language.")
    if missing:
        warnings.warn(
            f"{len(missing)} topic word(s) have no vector and are left out: {some(missing)}.",
            stacklevel=2,
        )
    centroids = np.cumsum(rows[ranks.T], axis=0, dtype=np.float64)
    norms = np.linalg.norm(centroids, axis=2, keepdims=True)
    centroids /= np.where(norms > 0, norms, 1)
    likeness = (1 - np.arccos(np.clip(c @ c.T, -1, 1)) / np.pi for c in centroids)
    return _one_minus_mean(_rbo(likeness, ranks.shape[1], p))


def align_topics(topics: Topics, others: Topics, *, p: float = 0.9) -> list[tuple[int, int, float]]:
    """Pair two models' topics, by taking the unpaired two of highest rank-biased overlap in turn.

    Parameters
    ----------
    topics, others : list of list of str
        The two models' topics, all of equally many words, best first. The numbers of topics may
        differ; those left over appear in no pair.
    p : float, default=0.9
        As in `inverted_rbo`.

    Returns
    -------
    list of (int, int, float)
        Each pair's index in `topics`, index in `others` and RBO, the closest pair first.

    Examples
    --------
    >>> from sktopics.metrics import align_topics
    >>> pairs = align_topics([["cat", "dog"], ["tax", "law"]], [["tax", "law"], ["dog", "cat"]])
    >>> [(i, j, round(rbo, 2)) for i, j, rbo in pairs]
    [(1, 0, 1.0), (0, 1, 0.9)]
    """
    first = check_topics(topics)
    _, ranks = _rank_table(first + check_topics(others))
    rbo = _rbo(_shared_words(ranks[: len(first)], ranks[len(first) :]), ranks.shape[1], p)
    pairs = []
    for _ in range(min(rbo.shape)):
        i, j = divmod(int(rbo.argmax()), rbo.shape[1])
        pairs.append((i, j, float(rbo[i, j])))
        rbo[i, :] = rbo[:, j] = -1
    return pairs


def _rank_table(topics: list[list[Any]]) -> tuple[list[Any], np.ndarray]:
    """The distinct words, and a topics x ranks table of indices into them."""
    sizes = sorted({len(topic) for topic in topics})
    if len(sizes) > 1:
        raise ValueError(
            f"Topics have from {sizes[0]} to {sizes[-1]} words, and ranks compare only between "
            f"lists of one length. Cut each to its first {sizes[0]}."
        )
    numbers, spelt = number_words(topics)
    return list(numbers), np.array(spelt)


def _shared_words(left: np.ndarray, right: np.ndarray) -> Iterator[np.ndarray]:
    """Yield X_d for every pair of a left and a right topic, for d = 1, 2, ..."""
    n_words = max(left.max(), right.max()) + 1

    def head(ranks: np.ndarray, depth: int) -> sparse.csr_array:
        words = ranks[:, :depth].flatten()
        rows = np.arange(len(ranks) + 1) * depth
        return sparse.csr_array((np.ones(len(words)), words, rows), shape=(len(ranks), n_words))

    for depth in range(1, left.shape[1] + 1):
        yield (head(left, depth) @ head(right, depth).T).toarray()


def _rbo(overlaps: Iterable[np.ndarray], n_ranks: int, p: float) -> np.ndarray:
    if not 0 < p < 1:
        raise ValueError(f"p must lie strictly between 0 and 1; got {p!r}.")
    depths = np.arange(1, n_ranks + 1)
    weights = (1 - p) * p ** (depths - 1) / depths
    weights[-1] += p**n_ranks / n_ranks
    return np.clip(sum(w * x for w, x in zip(weights, overlaps, strict=True)), 0, 1)


def _one_minus_mean(rbo: np.ndarray) -> float:
    if len(rbo) < 2:
        raise ValueError("This metric compares pairs of topics, so it needs at least two topics.")
    return float(1 - rbo[np.triu_indices(len(rbo), 1)].mean())
