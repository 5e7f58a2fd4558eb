"""First weights, in closed form, with which an encoder reproduces the clusters."""

import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from sktopics._fit.start.clusters import Clusters
from sktopics._topics.scores import standardised

_TOPICS_SHARE = 0.5  # the length of a document's topic scores, beside its unit spectral point
_WHITENING = 0.5  # 0 keeps each direction's spread, and 1 makes all the same


def start_input(table: Tensor, clusters: Clusters, generator: torch.Generator) -> None:
    """Let a first layer, words x units, see the cluster scores and the corpus's main directions.

    Both are mixed at random into all units, so that dropout cannot erase any one of them.
    """
    profiles = clusters.profiles - clusters.profiles.mean(dim=1, keepdim=True)
    for features, spread in ((profiles, 0.3), (clusters.projection[:, 1:], 0.15)):
        shape = features.shape[1], table.shape[1]
        rows = features @ torch.randn(shape, generator=generator, dtype=table.dtype).to(table)
        probe = torch.zeros_like(table[:, :32]).index_copy_(0, clusters.words, rows[:, :32])
        size = float((clusters.inputs @ probe).square().mean().sqrt())
        table.index_add_(0, clusters.words, rows, alpha=spread / size if size > 1e-9 else 0)


def start_points(clusters: Clusters, size: int) -> Tensor:
    """Documents x `size`: the main directions of their scores and spectral points together."""
    scores = _TOPICS_SHARE * normalize(standardised(clusters.scores))
    both = torch.cat([scores, clusters.points], dim=1)
    both = pad(both - both.mean(dim=0), (0, max(0, size - both.shape[1])))
    squares, axes = (
        part[..., -size:].to(both) for part in torch.linalg.eigh((both.T @ both).cpu())
    )
    spreads = (squares.clamp_min(0) + 1e-3 * squares[-1] + 1e-12).sqrt()
    return normalize(both @ (axes / spreads**_WHITENING)) * size**0.5


def start_output(
    weight: Tensor, bias: Tensor, hidden: Tensor, target: Tensor, dropout: float
) -> None:
    """Fit a linear layer by least squares, with the ridge penalty that dropout amounts to."""
    mean = hidden.mean(dim=0)
    centred = hidden - mean
    rate = max(dropout, 0.05)
    ridge = hidden.square().sum(dim=0) * rate / (1 - rate) + 1e-6
    system = (centred.T @ centred + ridge.diag()).double()
    solved = torch.linalg.solve(system, (centred.T @ target).double()).float()
    # A trace of the random weights stays, to tell apart topics that got no cluster.
    weight.mul_(0.05).add_(solved.T)
    bias.copy_(target.mean(dim=0) - weight @ mean)
