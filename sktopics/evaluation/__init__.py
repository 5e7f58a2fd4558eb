"""Compare topic models under the protocol of the S2WTM or the NSTM paper."""

from sktopics.evaluation._baselines import baselines
from sktopics.evaluation._evaluate import evaluate, summarize

__all__ = ["baselines", "evaluate", "summarize"]
