"""What the training loop hands to a network in each step."""

from dataclasses import dataclass

import torch
from torch import Tensor

from sktopics._counts.rows import SparseRows


@dataclass(frozen=True)
class Batch:
    """What a network needs for one training step."""

    words: SparseRows  # documents x words, weighted
    labels: Tensor | None  # class numbers, with -1 for an unlabelled document
    generator: torch.Generator | None  # the step's only source of randomness
    sparse_gradients: bool = False  # whether tables of words may get sparse gradients
    scores: Tensor | None = None  # documents x topics: the targets. A row of zeros has no target

    def __len__(self) -> int:
        return len(self.words)
