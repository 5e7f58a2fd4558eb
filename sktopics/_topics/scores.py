"""The scale of a document's scores for the topics, which the fit and the edits share."""

import torch
from torch import Tensor
from torch.nn.functional import layer_norm

# Standardised scores are divided by this before they become proportions. It makes a document's
# largest topic clear, and still leaves its lesser ones visible.
TEMPERATURE = 0.7

# Added to a seed word's entry in its topic's profile, which has unit length.
SEED_BONUS = 0.5


def standardised(scores: Tensor) -> Tensor:
    """Return documents' scores for the topics, with mean 0 and variance 1 in each row."""
    return layer_norm(scores, scores.shape[1:], eps=1e-12)


def row_argmax(scores: Tensor) -> Tensor:
    """Return the column of each row's largest score."""
    if scores.is_cpu:  # NumPy's argmax is several times quicker than torch's.
        return torch.from_numpy(scores.numpy().argmax(axis=1))
    return scores.argmax(dim=1)
