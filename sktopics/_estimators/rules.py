"""The rules for the parameters that only topic models have."""

import torch

from sktopics._base.checks import Rule
from sktopics.embeddings import WordVectors

DEVICE = Rule("a device's name", lambda value: isinstance(value, str | torch.device))
CALLBACKS = Rule("a list of skorch callbacks", lambda value: isinstance(value, list | tuple))
VECTORS = Rule(
    "an array with one row for each column of X, WordVectors (see WordVectors.from_file)",
    lambda value: isinstance(value, WordVectors | list) or hasattr(value, "__array__"),
)
