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
    codes = language_codes(language)
    pieces = []
    sources = []
    for position, text in enumerate(check_texts(texts)):
        clauses: list[str] = []
        for sentence in find_sentences(text, codes):
            clauses += find_clauses(sentence, codes)
        for piece in clauses or [""]:
            pieces.append(piece)
            sources.append(position)
    return Passages(pieces, np.array(sources, dtype=int))
