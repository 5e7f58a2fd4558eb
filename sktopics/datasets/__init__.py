"""Corpora: the papers', SciPy's docstrings, planted ones, and your own files."""

from sktopics._readers import Documents, iter_documents, read_documents
from sktopics._readers.labels import CleanLabels, clean_labels
from sktopics.datasets._fetch import fetch_corpus, list_corpora
from sktopics.datasets._lemmas import LemmaAnalyzer
from sktopics.datasets._planted import make_topics
from sktopics.datasets._scipy_docs import load_scipy_docs

__all__ = [
    "CleanLabels",
    "Documents",
    "LemmaAnalyzer",
    "clean_labels",
    "fetch_corpus",
    "iter_documents",
    "list_corpora",
    "load_scipy_docs",
    "make_topics",
    "read_documents",
]
