"""Measure how much topics differ from each other, and find the ones that match."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from sktopics._base.checks import Rule, is_number
from sktopics._counts.word_lists import Topics, check_topics, number_words, quote_first_words
from sktopics.embeddings import WordVectors

# The p of rank-biased overlap: the factor by which each rank counts less than the one before.
_PERSISTENCE = Rule(
    "a number strictly between 0 and 1", lambda value: is_number(value) and 0 < value < 1
)
# Marks a topic that already has its partner. It is below every rank-biased overlap.
_PAIRED = -1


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
    _, ranked = _tabulate_ranks(check_topics(topics))
    overlaps = _count_shared_words(ranked, ranked)
    rbo = _compute_rbo(overlaps, ranked.shape[1], p)
    return 1 - _average_over_pairs(rbo)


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
    words, ranked = _tabulate_ranks(check_topics(topics))
    word_vectors = _look_up_vectors(words, vectors)
    overlaps = _compare_centroids(ranked, word_vectors)
    rbo = _compute_rbo(overlaps, ranked.shape[1], p)
    return 1 - _average_over_pairs(rbo)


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
    word_lists = check_topics(topics)
    n_topics = len(word_lists)
    _, ranked = _tabulate_ranks(word_lists + check_topics(others))
    overlaps = _count_shared_words(ranked[:n_topics], ranked[n_topics:])
    rbo = _compute_rbo(overlaps, ranked.shape[1], p)

    pairs = []
    for _ in range(min(rbo.shape)):
        topic, other = divmod(int(rbo.argmax()), rbo.shape[1])
        pairs.append((topic, other, float(rbo[topic, other])))
        rbo[topic, :] = _PAIRED
        rbo[:, other] = _PAIRED
    return pairs


def _tabulate_ranks(topics: list[list[Any]]) -> tuple[list[Any], np.ndarray]:
    """Return the distinct words, and a table of topics x ranks that holds indices into them."""
    sizes = [len(topic) for topic in topics]
    if min(sizes) != max(sizes):
        raise ValueError(
            f"Topics have from {min(sizes)} to {max(sizes)} words, and ranks compare only between "
            f"lists of one length. Cut each to its first {min(sizes)}."
        )
    numbers, numbered_topics = number_words(topics)
    return list(numbers), np.array(numbered_topics)


def _count_shared_words(left: np.ndarray, right: np.ndarray) -> Iterator[np.ndarray]:
    """Yield, for d = 1, 2, ..., how many of their first d words each two topics have in common.

    `left` and `right` are tables of topics x ranks. Each result is left topics x right topics.
    """
    n_words = max(left.max(), right.max()) + 1
    for depth in range(1, left.shape[1] + 1):
        left_words = _mark_words(left[:, :depth], n_words)
        right_words = _mark_words(right[:, :depth], n_words)
        yield (left_words @ right_words.T).toarray()


def _mark_words(ranked: np.ndarray, n_words: int) -> sparse.csr_array:
    """Return a matrix of topics x words, with a 1 for each entry of a table of topics x ranks."""
    n_topics, depth = ranked.shape
    row_starts = np.arange(n_topics + 1) * depth
    return sparse.csr_array(
        (np.ones(ranked.size), ranked.flatten(), row_starts), shape=(n_topics, n_words)
    )


def _look_up_vectors(words: list[Any], vectors: Any) -> np.ndarray:
    """Return a row for each word. One without a vector gets zeros, and a warning."""
    rows, has_vector = _as_word_vectors(vectors).lookup(words)
    missing = [words[index] for index in np.flatnonzero(~has_vector)]
    examples = quote_first_words(missing)
    if not has_vector.any():
        raise ValueError(f"No topic word has a vector ({examples}). Check case and language.")
    if missing:
        warnings.warn(
            f"{len(missing)} topic word(s) have no vector and are left out: {examples}.",
            stacklevel=3,
        )
    return rows


def _as_word_vectors(vectors: Any) -> WordVectors:
    if isinstance(vectors, WordVectors):
        return vectors
    if hasattr(vectors, "index_to_key") or hasattr(vectors, "wv"):
        return WordVectors.from_gensim(vectors)
    return WordVectors.from_mapping(vectors)


def _compare_centroids(ranked: np.ndarray, word_vectors: np.ndarray) -> Iterator[np.ndarray]:
    """Yield, for d = 1, 2, ..., how alike the centroids of each two topics' first d words are.

    The likeness is ``1 - angle / pi``. Each result is topics x topics.
    """
    # Depths x topics x dimensions. A sum of vectors has the direction of their centroid.
    directions = np.cumsum(word_vectors[ranked.T], axis=0, dtype=np.float64)
    norms = np.linalg.norm(directions, axis=2, keepdims=True)
    directions /= np.where(norms > 0, norms, 1)
    for at_depth in directions:
        cosines = np.clip(at_depth @ at_depth.T, -1, 1)
        yield 1 - np.arccos(cosines) / np.pi


def _compute_rbo(overlaps: Iterable[np.ndarray], n_ranks: int, p: float) -> np.ndarray:
    """Return the rank-biased overlaps, from the overlaps X_d at the depths d = 1 to k = `n_ranks`.

    That is ``(1 - p) / p * sum_d p^d X_d / d + p^k X_k / k``.
    """
    _PERSISTENCE.check(p, "p")
    depths = np.arange(1, n_ranks + 1)
    weights = (1 - p) * p ** (depths - 1) / depths
    weights[-1] += p**n_ranks / n_ranks
    rbo = sum(weight * overlap for weight, overlap in zip(weights, overlaps, strict=True))
    return np.clip(rbo, 0, 1)


def _average_over_pairs(rbo: np.ndarray) -> float:
    """Return the mean of a table of topics x topics over the pairs of different topics."""
    if len(rbo) < 2:
        raise ValueError("This metric compares pairs of topics, so it needs at least two topics.")
    return float(rbo[np.triu_indices(len(rbo), 1)].mean())
