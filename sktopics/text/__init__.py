"""From real text to words: any script, no markup or boilerplate, and long texts as passages."""

from sktopics._words.segments import Passages, split_passages
from sktopics.text._analyzer import TextAnalyzer
from sktopics.text._boilerplate import find_boilerplate

__all__ = ["Passages", "TextAnalyzer", "find_boilerplate", "split_passages"]
