"""Compare topic models under either paper's protocol, and test their topics and their number."""

from sktopics.evaluation._baselines import baselines
from sktopics.evaluation._evaluate import evaluate, summarize
from sktopics.evaluation._stability import topic_stability
from sktopics.evaluation._sweep import TopicSweep, sweep_topics

__all__ = ["TopicSweep", "baselines", "evaluate", "summarize", "sweep_topics", "topic_stability"]
