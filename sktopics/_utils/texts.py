"""The check that everything which takes several texts shares."""

from typing import Any


def refuse_one_string(texts: Any) -> None:
    """Its letters would pass for documents."""
    if isinstance(texts, str | bytes):
        raise ValueError("Expected a collection of documents, got one string. Pass [text].")
