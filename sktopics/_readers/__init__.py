"""Read documents from the files that people keep them in."""

from sktopics._readers.read import Documents, iter_documents, read_column_names, read_documents

__all__ = ["Documents", "iter_documents", "read_column_names", "read_documents"]
