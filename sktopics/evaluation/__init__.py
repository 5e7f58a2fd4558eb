"""Compare topic models under a paper's protocol, and test their topics and how many to fit."""

from sktopics.evaluation._baselines import baselines
from sktopics.evaluation._evaluate import evaluate
from sktopics.evaluation._stability import topic_stability
from sktopics.evaluation._summarize import summarize
from sktopics.evaluation._sweep import TopicSweep, sweep_topics

__all__ = ["TopicSweep", "baselines", "evaluate", "summarize", "sweep_topics", "topic_stability"]
