"""The warnings of a fit that a program may want to filter, or to turn into errors."""

from sklearn.exceptions import ConvergenceWarning

__all__ = ["RepeatedTopicsWarning", "SpareTopicsWarning", "UnknownSeedWordsWarning"]


class RepeatedTopicsWarning(ConvergenceWarning):
    """Two or more topics have the same top words."""


class SpareTopicsWarning(UserWarning):
    """There are more topics than documents to learn from."""


class UnknownSeedWordsWarning(UserWarning):
    """Some seed words are not in the documents' vocabulary, and are ignored."""
