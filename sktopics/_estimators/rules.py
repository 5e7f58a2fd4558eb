"""The rules for the parameters that only topic models have."""

from typing import Any

import numpy as np
import torch

from sktopics._base.checks import Rule
from sktopics.embeddings import WordVectors


def _is_word_lists(value: Any) -> bool:
    """Return whether the value is a sequence of collections. A plain list of words is not."""
    if not isinstance(value, list | tuple | np.ndarray):
        return False
    return all(np.iterable(words) and not isinstance(words, str) for words in value)


WORD_LISTS = Rule('a list of lists of words, such as [["film", "actor"]],', _is_word_lists)
DEVICE = Rule("a device's name", lambda value: isinstance(value, str | torch.device))
CALLBACKS = Rule("a list of skorch callbacks", lambda value: isinstance(value, list | tuple))
VECTORS = Rule(
    "an array with one row for each column of X, WordVectors (see WordVectors.from_file)",
    lambda value: isinstance(value, WordVectors | list) or hasattr(value, "__array__"),
)
