"""A bounded cache for what the word rules work out."""

from collections.abc import Callable
from typing import TypeVar

# A cache of this many spellings is emptied, so that an endless stream of texts fills no memory.
_MOST_CACHED = 500_000

# A longer key is unlikely to come again.
_LONGEST_KEY = 64

_Key = TypeVar("_Key", str, bytes, tuple)
_Value = TypeVar("_Value")


class Cache(dict[_Key, _Value]):
    """A dictionary that calls a function for each key that it lacks, and keeps the result.

    A lookup is quicker than with `functools.lru_cache`, which would also keep keys of any length.
    """

    def __init__(self, function: Callable[[_Key], _Value]) -> None:
        self._function: Callable[[_Key], _Value] = function

    def __missing__(self, key: _Key) -> _Value:
        value = self._function(key)
        if len(self) > _MOST_CACHED:
            self.clear()
        if len(key) <= _LONGEST_KEY:
            self[key] = value
        return value
