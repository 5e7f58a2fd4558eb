"""Coherence, diversity, purity and heading accuracy, and a scorer for tuning without labels."""

from sktopics.metrics._coherence import best_half, coherence
from sktopics.metrics._diversity import (
    align_topics,
    embedding_inverted_rbo,
    inverted_rbo,
    topic_diversity,
)
from sktopics.metrics._headings import heading_accuracy
from sktopics.metrics._purity import purity
from sktopics.metrics._scorer import make_topic_scorer

__all__ = [
    "align_topics",
    "best_half",
    "coherence",
    "embedding_inverted_rbo",
    "heading_accuracy",
    "inverted_rbo",
    "make_topic_scorer",
    "purity",
    "topic_diversity",
]
