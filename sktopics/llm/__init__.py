"""Ask a language model to rate topics, spot intruders and give names.

A judge is any callable from a prompt to text. Nothing is sent anywhere but to the judge you pass.
"""

from sktopics.llm._judge import CachedJudge
from sktopics.llm._openai import OpenAIJudge
from sktopics.llm._tasks import find_intruders, name_topics, rate_topics
from sktopics.llm._transformers import TransformersJudge

__all__ = [
    "CachedJudge",
    "OpenAIJudge",
    "TransformersJudge",
    "find_intruders",
    "name_topics",
    "rate_topics",
]
