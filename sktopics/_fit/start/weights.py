"""Compute first weights, in closed form, with which an encoder reproduces the clusters."""

import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from sktopics._fit.start.clusters import Clusters
from sktopics._topics.scores import standardised

# The root mean square that each kind of feature adds to a unit of the input layer.
_SCORES_SPREAD = 0.3
_DIRECTIONS_SPREAD = 0.15
# That root mean square is measured on this many units, since all units have about the same.
_N_MEASURED_UNITS = 32

# In a latent point, the length of a document's cluster scores beside its unit spectral point.
_SCORES_LENGTH = 0.5
# Each principal axis is divided by its spread to this power. 0 keeps the spreads, 1 evens them out.
_WHITENING_POWER = 0.5
# This share of the largest variance is added to each, so that whitening does not blow up noise.
_VARIANCE_FLOOR = 1e-3

# The least squares are penalised for at least this rate of dropout, which keeps the weights small.
_MIN_DROPOUT = 0.05
# This share of the random weights stays, to tell apart topics that got no cluster.
_RANDOM_WEIGHTS_KEPT = 0.05


def start_input_layer(table: Tensor, clusters: Clusters, generator: torch.Generator) -> None:
    """Add the cluster profiles and the singular directions to a first layer, words x units.

    Both are mixed at random into all units, so that dropout cannot erase any one of them. The first
    singular direction is left out, as it is mostly the corpus's mean.
    """
    profiles = clusters.profiles - clusters.profiles.mean(dim=1, keepdim=True)
    _mix_into_units(table, profiles, _SCORES_SPREAD, clusters, generator)
    _mix_into_units(table, clusters.projection[:, 1:], _DIRECTIONS_SPREAD, clusters, generator)


def _mix_into_units(
    table: Tensor, features: Tensor, spread: float, clusters: Clusters, generator: torch.Generator
) -> None:
    """Add a random mixture of the columns of `features` to each unit's column of `table`.

    The mixtures are scaled so that the example documents' outputs have `spread` as their root mean
    square. `features` has a row for each of the clusters' words.
    """
    mixing = torch.randn(features.shape[1], table.shape[1], generator=generator, dtype=table.dtype)
    mixtures = features @ mixing.to(table)
    measured = torch.zeros_like(table[:, :_N_MEASURED_UNITS])
    measured.index_copy_(0, clusters.words, mixtures[:, :_N_MEASURED_UNITS])
    raw_spread = float((clusters.inputs @ measured).square().mean().sqrt())
    scale = spread / raw_spread if raw_spread > 1e-9 else 0
    table.index_add_(0, clusters.words, mixtures, alpha=scale)


def latent_points(clusters: Clusters, size: int) -> Tensor:
    """Return a point in `size` dimensions for each example document, of length ``sqrt(size)``.

    Its coordinates are the leading principal components, partly whitened, of the documents' cluster
    scores and spectral points side by side.
    """
    scores = _SCORES_LENGTH * normalize(standardised(clusters.scores))
    features = torch.cat([scores, clusters.points], dim=1)
    n_missing = max(0, size - features.shape[1])
    features = pad(features - features.mean(dim=0), (0, n_missing))

    variances, axes = torch.linalg.eigh((features.T @ features).cpu())  # in rising order
    variances = variances[-size:].to(features)
    axes = axes[:, -size:].to(features)
    spreads = (variances.clamp_min(0) + _VARIANCE_FLOOR * variances[-1] + 1e-12).sqrt()
    return normalize(features @ (axes / spreads**_WHITENING_POWER)) * size**0.5


def fit_linear_layer(
    weight: Tensor, bias: Tensor, inputs: Tensor, targets: Tensor, dropout: float
) -> None:
    """Set a layer's `weight` and `bias` so that it maps `inputs` to `targets`, by least squares.

    Dropout at the rate p on the inputs amounts to a ridge penalty on each input's weights, of
    p / (1 - p) times that input's sum of squares.
    """
    mean = inputs.mean(dim=0)
    centred = inputs - mean
    rate = max(dropout, _MIN_DROPOUT)
    ridge = inputs.square().sum(dim=0) * rate / (1 - rate) + 1e-6
    system = (centred.T @ centred + ridge.diag()).double()
    solution = torch.linalg.solve(system, (centred.T @ targets).double()).float()
    weight.mul_(_RANDOM_WEIGHTS_KEPT).add_(solution.T)
    bias.copy_(targets.mean(dim=0) - weight @ mean)
