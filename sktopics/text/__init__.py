"""From real text to counts: any script, no markup or boilerplate, and texts cut into pieces."""

from sktopics._words.pieces import split_sentences
from sktopics._words.segments import Passages, split_passages
from sktopics._words.unknown import WordCounts
from sktopics.text._analyzer import TextAnalyzer
from sktopics.text._boilerplate import find_boilerplate
from sktopics.text._vectorizer import TextVectorizer

__all__ = [
    "Passages",
    "TextAnalyzer",
    "TextVectorizer",
    "WordCounts",
    "find_boilerplate",
    "split_passages",
    "split_sentences",
]
