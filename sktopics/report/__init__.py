"""One self-contained HTML page that explains a fitted topic model."""

from sktopics.report._report import TopicReport

__all__ = ["TopicReport"]
