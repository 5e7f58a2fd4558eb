"""Dense vectors of words and of documents."""

from sktopics.embeddings._documents import encode_documents
from sktopics.embeddings._vectors import WordVectors

__all__ = ["WordVectors", "encode_documents"]
