"""Measure NPMI and C_V coherence. The counting is done in `sktopics._counts`."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from sktopics._counts.coherence import score_topics
from sktopics._counts.word_lists import Topics, check_topics, quote_first_words
from sktopics.metrics._diversity import topic_diversity

# The NSTM paper takes coherence over this many top words of a topic,
_BEST_HALF_COHERENCE_WORDS = 10
# and diversity over this many.
_BEST_HALF_DIVERSITY_WORDS = 25


def coherence(
    topics: Topics,
    texts: Any,
    *,
    measure: str = "npmi",
    counting: str = "exact",
    vocabulary: Any = None,
    window_size: int | None = None,
) -> np.ndarray:
    """Measure how often each topic's words occur together in a reference corpus.

    With p the share of windows that hold a word or a pair, and e = 1e-12::

        NPMI(a, b) = log((p_ab + e) / (p_a p_b)) / -log(p_ab + e)

    Windows slide one token at a time and never cross documents. A document shorter than the
    window, even an empty one, is one window. In the output of a vectorizer's analyzer, an n-gram
    stands where its first word does.

    Parameters
    ----------
    topics : list of list of str
        Each topic's words. All are used; ten a topic is the custom.
    texts : iterable of list of str, or matrix of shape (n_documents, n_words)
        The reference corpus. Token lists are read once, so a generator serves. In a count matrix,
        sparse or dense, each document is one window.
    measure : {"npmi", "cv"}, default="npmi"
        ``"npmi"`` is the mean NPMI over the topic's word pairs. ``"cv"`` (Röder et al. 2015) is the
        mean cosine between each word's vector of NPMIs and the sum of those vectors.
    counting : {"exact", "gensim"}, default="exact"
        ``"gensim"`` gives the values of gensim's ``CoherenceModel``, for comparison with published
        figures. gensim forgets a word when one copy leaves the window while another is still
        inside, and scores a pair that is in every window -1 where ``"exact"`` scores it +1.
    vocabulary : sequence of str or dict of str to int, optional
        The words of a count matrix's columns; by default a data frame's column names. Without
        it, `topics` must hold column numbers.
    window_size : int, optional
        Tokens in a window: by default 10 for ``"npmi"`` and 110 for ``"cv"``.

    Returns
    -------
    ndarray of shape (n_topics,)
        One value per topic, from -1 to 1. Higher is better.

    Warns
    -----
    UserWarning
        If a word is absent from `texts`. Its pairs score -1. In C_V its own cosine is -1, and it
        is left out of the other words' vectors, where its -1s would make them look alike.

    Examples
    --------
    >>> from sktopics.metrics import coherence
    >>> texts = [["cat", "dog"], ["dog", "cat", "vet"], ["tax", "law"], ["law", "vet"]]
    >>> coherence([["cat", "dog"], ["cat", "vet"], ["cat", "law"]], texts).round(2)
    array([ 1.  ,  0.  , -0.95])
    """
    values, absent_words = score_topics(
        topics,
        texts,
        measure=measure,
        counting=counting,
        vocabulary=vocabulary,
        window_size=window_size,
    )
    _warn_of_absent_words(absent_words)
    return values


class BestHalf(NamedTuple):
    """The two figures of `best_half`."""

    coherence: float
    diversity: float


def best_half(
    topics: Topics, texts: Any, *, counting: str = "exact", vocabulary: Any = None
) -> BestHalf:
    """Score the more coherent half of the topics, as the NSTM paper does.

    Parameters
    ----------
    topics : list of list of str
        Each topic's top 25 words, best first. Of an odd number of topics, the larger half counts.
    texts, counting, vocabulary
        As in `coherence`.

    Returns
    -------
    coherence : float
        The mean NPMI, over each topic's first ten words, of the better half of the topics.
    diversity : float
        The share of distinct words among the first 25 of each of those topics.

    Examples
    --------
    >>> from sktopics.metrics import best_half
    >>> texts = [["cat", "dog"], ["dog", "cat", "vet"], ["tax", "law"], ["law", "vet"]]
    >>> best_half([["cat", "dog"], ["cat", "law"]], texts)
    BestHalf(coherence=1.0, diversity=1.0)
    """
    word_lists = check_topics(topics, min_words=2)
    first_words = [words[:_BEST_HALF_COHERENCE_WORDS] for words in word_lists]
    values, absent_words = score_topics(
        first_words, texts, counting=counting, vocabulary=vocabulary
    )
    _warn_of_absent_words(absent_words)

    n_best = (len(word_lists) + 1) // 2
    best = np.argsort(-values, kind="stable")[:n_best]
    best_topics = [word_lists[topic][:_BEST_HALF_DIVERSITY_WORDS] for topic in best]
    return BestHalf(float(values[best].mean()), topic_diversity(best_topics))


def _warn_of_absent_words(absent_words: list[Any]) -> None:
    """Warn the caller of a public function, if any topic word is in none of the texts."""
    if absent_words:
        warnings.warn(
            f"{len(absent_words)} topic word(s) are absent from the reference texts, so their "
            f"pairs score -1: {quote_first_words(absent_words)}. Tokenise the texts as the "
            "model's were, or use more texts.",
            stacklevel=3,
        )
