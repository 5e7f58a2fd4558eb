"""Figures of a fitted topic model, in the style of scikit-learn's displays. Needs matplotlib."""

from sktopics.plotting._comparison import ModelComparisonDisplay
from sktopics.plotting._document_map import DocumentMapDisplay
from sktopics.plotting._estimates import DriversDisplay, EffectsDisplay, TrendsDisplay
from sktopics.plotting._hierarchy import TopicHierarchyDisplay
from sktopics.plotting._prevalence import PrevalenceDisplay
from sktopics.plotting._sweep import TopicSweepDisplay
from sktopics.plotting._topic_map import TopicMapDisplay
from sktopics.plotting._topics import TopWordsDisplay
from sktopics.plotting._training import TrainingCurveDisplay

__all__ = [
    "DocumentMapDisplay",
    "DriversDisplay",
    "EffectsDisplay",
    "ModelComparisonDisplay",
    "PrevalenceDisplay",
    "TopWordsDisplay",
    "TopicHierarchyDisplay",
    "TopicMapDisplay",
    "TopicSweepDisplay",
    "TrainingCurveDisplay",
    "TrendsDisplay",
]
