"""Link documents to their nearest neighbours, and average values along those links."""

import torch
from torch import Tensor

from sktopics._counts.rows import SparseRows

# The link to the neighbour of rank r, counted from 0, has the weight 1 / (r + this).
_RANK_OFFSET = 2

_SINKHORN_ROUNDS = 8


class NeighbourGraph:
    """A symmetric matrix of weights, whose rows and columns each sum to about 1.

    Sinkhorn's scaling brings the sums there. Without it, a document that is near to many would
    draw the neighbourhoods of several subjects together.

    Parameters
    ----------
    neighbours : Tensor of shape (n_documents, n_neighbours)
        The rows of each document's neighbours, nearest first.
    """

    def __init__(self, neighbours: Tensor) -> None:
        n_documents, n_neighbours = neighbours.shape
        device = neighbours.device
        sources = torch.arange(n_documents, device=device).repeat_interleave(n_neighbours)
        targets = neighbours.flatten()
        ranks = torch.arange(n_neighbours, device=device, dtype=torch.float32)
        weights = (1 / (ranks + _RANK_OFFSET)).repeat(2 * n_documents)

        # Each link runs both ways. A pair of mutual neighbours becomes one entry.
        pairs = torch.cat([sources * n_documents + targets, targets * n_documents + sources])
        pairs, entries = pairs.unique(return_inverse=True)
        weights = weights.new_zeros(len(pairs)).index_add_(0, entries, weights)
        links = SparseRows.from_entries(
            n_documents, pairs // n_documents, pairs % n_documents, weights
        )

        for _ in range(_SINKHORN_ROUNDS):
            scales = links.sum_rows(weights).rsqrt()
            weights = weights * scales[links.rows] * scales[links.columns]
        self.links = links.with_values(weights / links.sum_rows(weights)[links.rows])

    def average(self, values: Tensor, n_steps: int) -> Tensor:
        """Replace each document's row by the weighted mean of its neighbours', so many times."""
        for _ in range(n_steps):
            values = self.links @ values
        return values
