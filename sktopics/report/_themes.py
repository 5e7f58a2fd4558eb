"""Group many topics into a few themes."""

from typing import Any

import numpy as np
from scipy.cluster.hierarchy import leaves_list

from sktopics._estimator.base import BaseTopicModel
from sktopics._pipeline import ModelParts
from sktopics.editing import reduce_topics, topic_hierarchy
from sktopics.editing._hierarchy import cut, n_themes
from sktopics.inspection._arguments import shorten

_FEWEST_TOPICS, _N_WORDS = 5, 4


def describe_themes(parts: ModelParts, shares: np.ndarray) -> list[dict[str, Any]]:
    """Return each theme's words, share and topics: the largest first, and alike topics together."""
    if parts.n_topics < _FEWEST_TOPICS:
        return []
    tree, count = topic_hierarchy(parts), n_themes(parts.n_topics)
    groups, order = cut(tree, count), leaves_list(tree)
    members = np.equal.outer(range(count), groups)
    if isinstance(parts.topic_step, BaseTopicModel):
        weights = reduce_topics(parts.topic_step, count).components_
    else:
        weights = (members * (shares + 1e-9)) @ parts.topic_word()
    best = parts.words[np.argsort(-weights, axis=1, kind="stable")[:, :_N_WORDS]]
    return [
        {
            "words": ", ".join(shorten(word, 40) for word in best[theme]),
            "share": float(members[theme] @ shares),
            "topics": order[groups[order] == theme].tolist(),
        }
        for theme in np.argsort(-(members @ shares), kind="stable")
    ]
