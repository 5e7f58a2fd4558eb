"""Coherence, diversity and purity of topics, and a scorer for tuning without labels."""

from sktopics.metrics._coherence import best_half, coherence
from sktopics.metrics._diversity import (
    align_topics,
    embedding_inverted_rbo,
    inverted_rbo,
    topic_diversity,
)
from sktopics.metrics._purity import purity

__all__ = [
    "align_topics",
    "best_half",
    "coherence",
    "embedding_inverted_rbo",
    "inverted_rbo",
    "purity",
    "topic_diversity",
]
