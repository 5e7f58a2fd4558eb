"""Group many topics into a few themes."""

from typing import Any

import numpy as np
from scipy.cluster.hierarchy import leaves_list

from sktopics._analysis.arguments import shorten
from sktopics._analysis.hierarchy import cut, n_themes, topic_hierarchy
from sktopics._estimators.wrappers import ModelParts
from sktopics.report._masks import Masks

_FEWEST_TOPICS, _N_WORDS = 10, 5


def describe_themes(parts: ModelParts, shares: np.ndarray, masks: Masks) -> list[dict[str, Any]]:
    """Return each theme's words, share and topics: the largest first, and alike topics together."""
    if parts.n_topics < _FEWEST_TOPICS:
        return []
    tree, count = topic_hierarchy(parts), n_themes(parts.n_topics)
    groups, order = cut(tree, count), leaves_list(tree)
    # A broad theme's own top words would be those of its most uniform branch, so each has its say.
    branches = cut(tree, min(3 * count, parts.n_topics))
    sizes, words = np.bincount(branches, shares) + 1e-9, _top_words(parts, branches, shares)
    themes = []
    for theme in np.argsort(-np.bincount(groups, shares), kind="stable"):
        own = np.unique(branches[groups == theme])
        claims = sizes[own, None] / np.arange(1, 2 * words.shape[1], 2)
        best = dict.fromkeys(words[own].ravel()[np.argsort(-claims, axis=None, kind="stable")])
        shown = [shorten(masks.word(word), 40) for word in list(best)[:_N_WORDS]]
        themes.append(
            {
                "words": ", ".join(shown),
                "share": float(shares[groups == theme].sum()),
                "topics": order[groups[order] == theme].tolist(),
            }
        )
    return themes


def _top_words(parts: ModelParts, groups: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Groups x words, for a cut through the hierarchy."""
    count = groups.max() + 1
    if hasattr(parts.topic_step, "edits_"):
        from sktopics.editing import reduce_topics  # so that LDA and NMF do not wait for torch

        weights = reduce_topics(parts.topic_step, count).components_
    else:
        weights = (np.equal.outer(range(count), groups) * (shares + 1e-9)) @ parts.topic_word()
    return parts.words[np.argsort(-weights, axis=1, kind="stable")[:, :_N_WORDS]]
