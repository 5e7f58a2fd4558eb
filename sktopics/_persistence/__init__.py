"""Keep a fitted model in one file that holds no code."""

from sktopics._persistence.files import load, save

__all__ = ["load", "save"]
