"""Group many topics into a few themes, and find words that head each theme."""

from typing import Any

import numpy as np
from scipy.cluster.hierarchy import leaves_list

from sktopics._analysis.abbreviations import shorten
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.hierarchy import count_themes, cut_tree, topic_hierarchy
from sktopics._estimators.parts import ModelParts
from sktopics.report._masks import Masks
from sktopics.report._words import WORD_LENGTH

# Fewer topics are easy enough to read without themes.
_MIN_TOPICS = 10
_N_HEADING_WORDS = 5
# A finer cut of the hierarchy divides a theme into this many branches, on average.
_BRANCHES_PER_THEME = 3
# Added to shares, so that topics without documents still give their words.
_MIN_SHARE = 1e-9


def describe_themes(corpus: ModelledCorpus, method: str, masks: Masks) -> list[dict[str, Any]]:
    """Return each theme's `words`, `share` and `topics`, with the largest theme first.

    A theme's topics are in the order of the dendrogram, so that alike ones stand together.
    """
    parts = corpus.parts
    if parts.n_topics < _MIN_TOPICS:
        return []
    shares = corpus.shares(method)
    tree = topic_hierarchy(parts)
    order = leaves_list(tree)
    n_themes = count_themes(parts.n_topics)
    theme_of_topic = cut_tree(tree, n_themes)
    branch_of_topic = cut_tree(tree, min(_BRANCHES_PER_THEME * n_themes, parts.n_topics))
    branch_shares = np.bincount(branch_of_topic, weights=shares) + _MIN_SHARE
    branch_words = _top_words_of_branches(parts, branch_of_topic, shares)

    themes = []
    for theme in np.unique(theme_of_topic):
        is_member = theme_of_topic == theme
        branches = np.unique(branch_of_topic[is_member])
        words = _choose_heading_words([branch_words[n] for n in branches], branch_shares[branches])
        share = shares[is_member].sum()
        if method == "mentions":  # A text counts once, however many of the topics it mentions.
            mentions_any = corpus.mentions[:, is_member].any(axis=1)
            share = np.average(mentions_any, weights=corpus.by_text().weights)
        themes.append(
            {
                "words": ", ".join(shorten(masks.mask_word(word), WORD_LENGTH) for word in words),
                "share": float(share),
                "topics": order[is_member[order]].tolist(),
            }
        )
    return sorted(themes, key=lambda theme: -theme["share"])


def _top_words_of_branches(
    parts: ModelParts, branch_of_topic: np.ndarray, shares: np.ndarray
) -> list[list[str]]:
    """Return the top words that each branch would have as one topic.

    A model that can be edited merges the topics itself. For others, this mixes the topics' word
    probabilities by their shares.
    """
    n_branches = branch_of_topic.max() + 1
    if hasattr(parts.topic_step, "edits_"):
        from sktopics.editing import reduce_topics  # Here, so that LDA and NMF need no torch.

        weights = reduce_topics(parts.topic_step, n_branches).components_
    else:
        is_member = np.equal.outer(range(n_branches), branch_of_topic)
        weights = np.where(is_member, shares + _MIN_SHARE, 0) @ parts.topic_word()
    return [
        parts.words[columns].tolist() for columns in parts.top_columns(weights, _N_HEADING_WORDS)
    ]


def _choose_heading_words(branch_words: list[list[str]], branch_shares: np.ndarray) -> list[str]:
    """Return the words that head a theme, taken from its branches in proportion to their shares.

    A broad theme's own top words would all come from its most uniform branch. So a branch's words
    score its share over 1, 3, 5 and so on (Sainte-Laguë's method), and the best scores are taken.
    """
    scored = [
        (share / (2 * rank + 1), word)
        for words, share in zip(branch_words, branch_shares, strict=True)
        for rank, word in enumerate(words)
    ]
    ranked = [word for _, word in sorted(scored, key=lambda pair: -pair[0])]
    return list(dict.fromkeys(ranked))[:_N_HEADING_WORDS]
