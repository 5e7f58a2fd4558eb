"""Sharpen topic proportions, so that a document counts mostly for its largest topic."""

from typing import Any, TypeVar

# The power for `sharpen` when a model counts the documents of each topic.
SHARE_POWER = 2


# The power for `sharpen` when a topic's words are summed. It is high, so that a document adds
# its words mostly to its largest topic.
MEMBER_POWER = 4


Rows = TypeVar("Rows", bound=Any)  # a NumPy array or a tensor


def sharpen(proportions: Rows, power: float) -> Rows:
    """Return the rows raised to a power, and scaled to sum to 1 again."""
    raised = proportions**power
    raised /= raised.sum(axis=1, keepdims=True)
    return raised
