"""Cut texts into sentences and clauses, so that each piece is about one thing."""

from collections.abc import Collection, Iterable

import numpy as np

from sktopics._words.clauses import find_clauses
from sktopics._words.languages import language_codes
from sktopics._words.markup import check_texts
from sktopics._words.segments import Passages
from sktopics._words.sentences import find_sentences


def split_sentences(
    texts: Iterable[str], language: str | Collection[str] | None = "en"
) -> Passages:
    """Cut texts into their sentences, list items, and clauses that have a subject of their own.

    Nothing is lost but spaces and the markers of lists, and every text gives at least one piece.
    A run of over 60 words with no punctuation is cut into parts of about 20.

    Parameters
    ----------
    texts : iterable of str
        The documents, in any script.
    language : str, sequence of str or None, default="en"
        Their language, whose function words tell a clause from a few words that lean on another.

    Returns
    -------
    texts : list of str
        The pieces, in order.
    sources : ndarray of int
        For each piece, the position of the text that it came from.

    Examples
    --------
    >>> review = "Dr. Lee was kind, but the wifi never worked. small but clean"
    >>> split_sentences([review]).texts
    ['Dr. Lee was kind,', 'but the wifi never worked.', 'small but clean']
    """
    pieces, sources, _ = cut_into_clauses(check_texts(texts), language_codes(language))
    return Passages(pieces, sources)


def cut_into_clauses(
    texts: list[str], codes: tuple[str, ...]
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Return the pieces, each one's text, and whether each opens a sentence."""
    pieces: list[str] = []
    sources = []
    opens_sentence = []
    for position, text in enumerate(texts):
        for sentence in list(find_sentences(text, codes)) or [""]:
            for number, clause in enumerate(find_clauses(sentence, codes)):
                pieces.append(clause)
                sources.append(position)
                opens_sentence.append(number == 0)
    return pieces, np.array(sources, dtype=int), np.array(opens_sentence, dtype=bool)
