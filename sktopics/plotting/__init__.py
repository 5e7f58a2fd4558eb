"""Figures of a fitted topic model, in the style of scikit-learn's displays. Needs matplotlib."""

from sktopics.plotting._hierarchy import TopicHierarchyDisplay
from sktopics.plotting._maps import DocumentMapDisplay, TopicMapDisplay
from sktopics.plotting._prevalence import PrevalenceDisplay
from sktopics.plotting._scores import ModelComparisonDisplay, TrainingCurveDisplay
from sktopics.plotting._sweep import TopicSweepDisplay
from sktopics.plotting._topics import TopWordsDisplay

__all__ = [
    "DocumentMapDisplay",
    "ModelComparisonDisplay",
    "PrevalenceDisplay",
    "TopWordsDisplay",
    "TopicHierarchyDisplay",
    "TopicMapDisplay",
    "TopicSweepDisplay",
    "TrainingCurveDisplay",
]
