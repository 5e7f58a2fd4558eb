"""Samplers for S2WTM's priors.

They invert a tabulated distribution function. Rejection sampling would make the host wait for
a GPU, and torch's own distributions draw from the global generator.
"""

import numpy as np
import torch
from scipy.special import gammaincinv
from torch import Tensor, nn
from torch.nn.functional import normalize

_LEVELS = (np.arange(8192) + 0.5) / 8192


class Prior(nn.Module):
    quantiles: Tensor

    def __init__(self, name: str, n_dimensions: int, concentration: float) -> None:
        super().__init__()
        self.name, self.n_dimensions, self.concentration = name, n_dimensions, concentration
        if name == "dirichlet":
            table = np.log(gammaincinv(concentration + 1, _LEVELS))
        else:
            table = _vmf_angles(n_dimensions, concentration)
        self.register_buffer("quantiles", torch.from_numpy(table).float(), persistent=False)

    def sample(self, n: int, generator: torch.Generator | None) -> Tensor | None:
        """Draw `n` points. The uniform prior gives None: its distance needs no sample."""
        if self.name == "uniform":
            return None
        d, device = self.n_dimensions, self.quantiles.device

        def integers(high: int, width: int) -> Tensor:
            return torch.randint(high, (n, width), generator=generator, device=device)

        noise = self.quantiles.new_empty(n, d)
        if self.name == "dirichlet":
            # Gamma(c) is Gamma(c + 1) * U^(1/c). Logarithms keep a small c from underflowing.
            boost = noise.exponential_(generator=generator) / self.concentration
            return (self.quantiles[integers(len(_LEVELS), d)] - boost).softmax(dim=1)
        angle = self.quantiles[integers(len(_LEVELS), 1)]
        pole = integers(2 * d if self.name == "mixture" else 1, 1)
        axis, sign = pole % d, 1 - 2 * (pole // d)
        tangent = normalize(noise.normal_(generator=generator).scatter_(1, axis, 0.0), dim=1)
        return (tangent * angle.sin()).scatter_(1, axis, sign * angle.cos())


def _vmf_angles(d: int, kappa: float) -> np.ndarray:
    """Quantiles of the angle to the mean, whose density is exp(kappa cos) sin^(d - 2)."""
    edges = np.linspace(0, min(np.pi, 10 * np.sqrt(d / kappa)), 20_001)
    angles = (edges[1:] + edges[:-1]) / 2
    log_density = kappa * np.cos(angles) + (d - 2) * np.log(np.sin(angles))
    mass = np.concatenate([[0], np.cumsum(np.exp(log_density - log_density.max()))])
    return np.interp(_LEVELS, mass / mass[-1], edges)
