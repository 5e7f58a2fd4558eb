"""Draw samples from S2WTM's priors, by looking up tabulated quantiles.

Rejection sampling would make the host wait for a GPU, and torch's own distributions draw from the
global generator.
"""

import numpy as np
import torch
from scipy.special import gammaincinv
from torch import Tensor, nn
from torch.nn.functional import normalize

_N_QUANTILES = 8192

# The density of a von Mises-Fisher angle is integrated in this many steps,
_N_ANGLE_STEPS = 20_000
# up to this multiple of the typical angle, sqrt(dimensions / concentration).
_ANGLE_RANGE = 10


class Prior(nn.Module):
    """A distribution that the encoder's points are drawn toward.

    Parameters
    ----------
    name : {"mixture", "vmf", "uniform", "dirichlet"}
        Von Mises-Fisher distributions at both ends of every axis, one on the first axis, the
        uniform distribution on the sphere, or a symmetric Dirichlet distribution.
    n_dimensions : int
        Number of a point's coordinates.
    concentration : float
        The von Mises-Fisher kappa, or the Dirichlet's alpha.
    """

    quantiles: Tensor

    def __init__(self, name: str, n_dimensions: int, concentration: float) -> None:
        super().__init__()
        self.name = name
        self.n_dimensions = n_dimensions
        self.concentration = concentration
        levels = (np.arange(_N_QUANTILES) + 0.5) / _N_QUANTILES
        if name == "dirichlet":
            quantiles = np.log(gammaincinv(concentration + 1, levels))
        else:
            quantiles = _vmf_angle_quantiles(levels, n_dimensions, concentration)
        self.register_buffer("quantiles", torch.from_numpy(quantiles).float(), persistent=False)

    def sample(self, n: int, generator: torch.Generator | None) -> Tensor | None:
        """Return `n` random points, or None for the uniform prior, whose distance needs none."""
        if self.name == "uniform":
            return None
        if self.name == "dirichlet":
            return self._sample_dirichlet(n, generator)
        return self._sample_von_mises_fisher(n, generator)

    def _sample_dirichlet(self, n: int, generator: torch.Generator | None) -> Tensor:
        """Return rows of Gamma(c) draws, each divided by its sum.

        Gamma(c) is Gamma(c + 1) * U^(1 / c) for a uniform U, and -log U is exponential. Working
        in logarithms keeps a small c from underflowing.
        """
        exponentials = self.quantiles.new_empty(n, self.n_dimensions)
        exponentials.exponential_(generator=generator)
        levels = self._draw_integers(_N_QUANTILES, (n, self.n_dimensions), generator)
        return (self.quantiles[levels] - exponentials / self.concentration).softmax(dim=1)

    def _sample_von_mises_fisher(self, n: int, generator: torch.Generator | None) -> Tensor:
        """Return points at a random angle from a pole, in a uniformly random direction."""
        angles = self.quantiles[self._draw_integers(_N_QUANTILES, (n, 1), generator)]
        # The poles are the axes' positive ends, and then their negative ends.
        n_poles = 2 * self.n_dimensions if self.name == "mixture" else 1
        poles = self._draw_integers(n_poles, (n, 1), generator)
        axes = poles % self.n_dimensions
        signs = 1 - 2 * (poles // self.n_dimensions)
        noise = self.quantiles.new_empty(n, self.n_dimensions).normal_(generator=generator)
        tangents = normalize(noise.scatter_(1, axes, 0.0), dim=1)
        return (tangents * angles.sin()).scatter_(1, axes, signs * angles.cos())

    def _draw_integers(
        self, high: int, shape: tuple[int, int], generator: torch.Generator | None
    ) -> Tensor:
        return torch.randint(high, shape, generator=generator, device=self.quantiles.device)


def _vmf_angle_quantiles(levels: np.ndarray, n_dimensions: int, kappa: float) -> np.ndarray:
    """Return quantiles of the angle between a von Mises-Fisher draw and its pole.

    The angle's density is proportional to ``exp(kappa cos) sin^(n_dimensions - 2)``.
    """
    largest_angle = min(np.pi, _ANGLE_RANGE * np.sqrt(n_dimensions / kappa))
    edges = np.linspace(0, largest_angle, _N_ANGLE_STEPS + 1)
    angles = (edges[1:] + edges[:-1]) / 2
    log_density = kappa * np.cos(angles) + (n_dimensions - 2) * np.log(np.sin(angles))
    cumulative = np.concatenate([[0], np.cumsum(np.exp(log_density - log_density.max()))])
    return np.interp(levels, cumulative / cumulative[-1], edges)
