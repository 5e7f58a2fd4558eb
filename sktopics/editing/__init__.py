"""Name, merge, drop, split, add and nest the topics of a fitted model.

Each edit takes either model, bare, in a `TopicVectorizer` or as a pipeline's last step. It returns
a new fitted model of the same kind, and leaves the old one as it was.
"""

from sktopics._analysis.hierarchy import topic_hierarchy
from sktopics.editing._growing import add_topics, split_topic
from sktopics.editing._regrouping import drop_topics, merge_topics, reduce_topics, rename_topics

__all__ = [
    "add_topics",
    "drop_topics",
    "merge_topics",
    "reduce_topics",
    "rename_topics",
    "split_topic",
    "topic_hierarchy",
]
