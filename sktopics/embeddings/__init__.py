"""Word vectors, looked up by word."""

from sktopics.embeddings._vectors import WordVectors

__all__ = ["WordVectors"]
