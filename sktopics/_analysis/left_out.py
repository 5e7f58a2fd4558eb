"""Say in plain sentences what a fitted vectorizer left out, for the commands and the report."""

from typing import Any, NamedTuple

from sktopics._words.reasons import EXPLANATIONS


class LeftOut(NamedTuple):
    """The words that were left out for one reason."""

    n_words: int
    why: str
    examples: list[str]
    """The commonest of them. There are none of rare words."""


def list_left_out(vectorizer: Any, n_examples: int) -> list[LeftOut]:
    """Return a row for each reason, or none if the vectorizer keeps no such record."""
    rows = []
    for reason, explanation in EXPLANATIONS.items():
        if n_words := getattr(vectorizer, "n_left_out_", {}).get(reason):
            words = [word for word, why in vectorizer.left_out_.items() if why == reason]
            rows.append(LeftOut(n_words, explanation, words[:n_examples]))
    return rows
