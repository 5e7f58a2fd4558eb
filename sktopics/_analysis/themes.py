"""Gather many topics into a few themes of comparable size.

A cut of the hierarchy would not do: it leaves each odd topic alone, and puts most of the others in
one or two large groups. So the themes start as equal stretches of the dendrogram. In each round,
every topic then joins the theme that it is most like, as far as the limits on their sizes allow.
That is an assignment of topics to places in the themes, which has an exact solution.
"""

import math

import numpy as np
from scipy.cluster.hierarchy import leaves_list
from scipy.optimize import linear_sum_assignment

from sktopics._analysis.hierarchy import count_themes, link_topics, topic_likeness
from sktopics._estimators.parts import ModelParts

# A theme has between these two multiples of the mean number of topics.
_MIN_RELATIVE_SIZE = 0.6
_MAX_RELATIVE_SIZE = 1.4

_N_ROUNDS = 10
# The stretches begin at so many different places, and the best result is kept.
_N_STARTS = 4


def find_themes(parts: ModelParts) -> list[list[int]]:
    """Return each theme's topics, in the order of the dendrogram, which keeps alike ones close."""
    likeness = topic_likeness(parts)
    order = leaves_list(link_topics(likeness))
    np.fill_diagonal(likeness, 0)
    n_topics = len(order)
    n_themes = count_themes(n_topics)
    stretches = np.arange(n_topics) * n_themes // n_topics

    results = []
    for start in range(_N_STARTS):
        themes = np.empty(n_topics, dtype=int)
        themes[np.roll(order, start * n_topics // (n_themes * _N_STARTS))] = stretches
        for _ in range(_N_ROUNDS):
            affinities = _find_affinities(likeness, themes, n_themes)
            results.append((affinities[np.arange(n_topics), themes].sum(), themes))
            themes = _assign(affinities)
    _, best = max(results, key=lambda result: result[0])
    return [order[best[order] == theme].tolist() for theme in range(n_themes)]


def _find_affinities(likeness: np.ndarray, themes: np.ndarray, n_themes: int) -> np.ndarray:
    """Return topics x themes: each topic's mean likeness to the theme's other topics."""
    is_member = np.equal.outer(themes, np.arange(n_themes))
    n_others = is_member.sum(axis=0) - is_member
    return likeness @ is_member / np.maximum(n_others, 1)


def _assign(affinities: np.ndarray) -> np.ndarray:
    """Return the theme of each topic that gives the most affinity in all, within the limits."""
    n_topics, n_themes = affinities.shape
    n_least = math.floor(_MIN_RELATIVE_SIZE * n_topics / n_themes + 0.5)
    n_places = math.ceil(_MAX_RELATIVE_SIZE * n_topics / n_themes)
    # A theme's first places are worth more than any difference in affinity, so they are all filled.
    is_needed = np.tile(np.arange(n_places) < n_least, n_themes)
    gains = affinities.repeat(n_places, axis=1) + is_needed * 2 * affinities.max()
    _, places = linear_sum_assignment(gains, maximize=True)
    return places // n_places
