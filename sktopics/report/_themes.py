"""Describe the themes into which many topics are gathered, and find words that head each."""

from typing import Any

import numpy as np

from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.themes import find_themes

# Fewer topics are easy enough to read without themes.
_MIN_TOPICS = 10
_N_HEADING_WORDS = 5


def describe_themes(
    corpus: ModelledCorpus, method: str, topics: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Return each theme's `words`, `share` and `topics`, with the largest theme first.

    `topics` is as from `describe_topics`.
    """
    if len(topics) < _MIN_TOPICS:
        return []
    shares = corpus.shares(method)
    themes = []
    for members in find_themes(corpus.parts):
        share = shares[members].sum()
        if method == "mentions":  # A text counts once, however many of the topics it mentions.
            mentions_any = corpus.mentions[:, members].any(axis=1)
            share = np.average(mentions_any, weights=corpus.by_text().weights)
        words = _choose_heading_words([topics[number] for number in members], shares[members])
        themes.append({"words": ", ".join(words), "share": float(share), "topics": members})
    return sorted(themes, key=lambda theme: -theme["share"])


def _choose_heading_words(members: list[dict[str, Any]], shares: np.ndarray) -> list[str]:
    """Return the names or words that head a theme, taken from its topics in proportion to shares.

    A theme's own top words would all come from its most uniform topic. So a topic's words score its
    share over 1, 3, 5 and so on (Sainte-Laguë's method), and the best scores are taken.
    """
    scored = []
    for topic, share in zip(members, shares, strict=True):
        words = [topic["name"]] if topic["named"] else topic["words"][:_N_HEADING_WORDS]
        scored += [(share / (2 * rank + 1), word) for rank, word in enumerate(words)]
    ranked = [word for _, word in sorted(scored, key=lambda pair: -pair[0])]
    return list(dict.fromkeys(ranked))[:_N_HEADING_WORDS]
