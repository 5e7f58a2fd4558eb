"""NPMI and C_V coherence."""

import warnings
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from sktopics.metrics._cooccurrence import count_documents, count_windows, is_counts
from sktopics.metrics._diversity import topic_diversity
from sktopics.metrics._topics import Topics, check_topics, some

_EPSILON = 1e-12
_WINDOWS = {"npmi": 10, "cv": 110}


def coherence(
    topics: Topics,
    texts: Any,
    *,
    measure: str = "npmi",
    counting: str = "exact",
    vocabulary: Any = None,
    window_size: int | None = None,
) -> np.ndarray:
    """Measure how much each topic's words keep company in a reference corpus.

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
    values, absent = score_topics(topics, texts, measure, counting, vocabulary, window_size)
    _warn_of(absent)
    return values


def _warn_of(absent: list[Any]) -> None:
    if absent:
        warnings.warn(
            f"{len(absent)} topic word(s) are absent from the reference texts, so their pairs "
            f"score -1: {some(absent)}. Tokenise the texts as the model's were, or use more texts.",
            stacklevel=3,
        )


def check_options(measure: str, counting: str) -> None:
    """Reject an unknown measure or way of counting."""
    if measure not in _WINDOWS:
        raise ValueError(f"measure must be 'npmi' or 'cv'; got {measure!r}.")
    if counting not in ("exact", "gensim"):
        raise ValueError(f"counting must be 'exact' or 'gensim'; got {counting!r}.")


def score_topics(
    topics: Topics,
    texts: Any,
    measure: str,
    counting: str,
    vocabulary: Any = None,
    window_size: int | None = None,
) -> tuple[np.ndarray, list[Any]]:
    """Return the coherences and the absent words, which are no surprise in held-out texts."""
    check_options(measure, counting)
    checked = check_topics(topics, min_words=2)
    if window_size is not None and not (isinstance(window_size, Integral) and window_size >= 2):
        raise ValueError(f"window_size must be a whole number from 2 up; got {window_size!r}.")
    like_gensim = counting == "gensim"
    if is_counts(texts, vocabulary):
        if window_size is not None:
            raise ValueError("A count matrix has no word order: drop window_size, or pass tokens.")
        tables, n_windows = count_documents(checked, texts, vocabulary)
    else:
        window = int(window_size or _WINDOWS[measure])
        tables, n_windows = count_windows(checked, texts, window, like_gensim=like_gensim)
    if not n_windows:
        raise ValueError("texts holds no documents. If it is a generator, it may be used up.")

    summarise = _mean_of_pairs if measure == "npmi" else _mean_cosine
    values, absent = [], []
    for words, table in zip(checked, tables, strict=True):
        seen = table.diagonal() > 0
        absent += [word for word, found in zip(words, seen, strict=True) if not found]
        shares = table[np.ix_(seen, seen)] / n_windows
        npmi = np.log((shares + _EPSILON) / np.outer(shares.diagonal(), shares.diagonal()))
        npmi /= -np.log(shares + _EPSILON)
        if not like_gensim:
            npmi[shares == 1] = 1
        values.append(summarise(npmi, len(words)))
    return np.clip(values, -1, 1), list(dict.fromkeys(absent))


def _mean_of_pairs(npmi: np.ndarray, n_words: int) -> float:
    pairs, seen_pairs = n_words * (n_words - 1), npmi.size - len(npmi)
    return (npmi.sum() - npmi.trace() - (pairs - seen_pairs)) / pairs


def _mean_cosine(npmi: np.ndarray, n_words: int) -> float:
    total = npmi.sum(axis=0)
    norms = np.linalg.norm(npmi, axis=1) * np.linalg.norm(total)
    cosines = np.divide(npmi @ total, norms, out=np.zeros(len(npmi)), where=norms > 0)
    return (cosines.sum() - (n_words - len(npmi))) / n_words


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
    checked = check_topics(topics, min_words=2)
    values, absent = score_topics([t[:10] for t in checked], texts, "npmi", counting, vocabulary)
    _warn_of(absent)
    best = np.argsort(-values, kind="stable")[: (len(checked) + 1) // 2]
    return BestHalf(float(values[best].mean()), topic_diversity([checked[k][:25] for k in best]))
