"""Exact transport on circles of circumference 1, vectorised in torch."""

import math

import torch
from torch import Tensor
from torch.fft import irfft, rfft
from torch.nn.functional import mse_loss

# Below this squared length a point's shadow on a plane has no angle, and gets no gradient.
MIN_SQUARED_RADIUS = 1e-12


def places(points: Tensor, planes: Tensor) -> Tensor:
    """Each point's place, from -1/2 to 1/2, on each circle, of shape (circles, points)."""
    shadows = (planes.permute(2, 0, 1).flatten(0, 1) @ points.T).unflatten(0, (2, -1))
    flat = torch.linalg.vector_norm(shadows.detach(), dim=0) < MIN_SQUARED_RADIUS**0.5
    a, b = shadows.unbind()
    return torch.atan2(b.masked_fill(flat, 0), a.masked_fill(flat, 1)) / (2 * math.pi)


def circle_costs(u: Tensor, v: Tensor | None) -> Tensor:
    """Squared Wasserstein distance between matching rows; `v=None` is the uniform law."""
    u = u.sort(dim=1).values
    n = u.shape[1]
    ranks = torch.arange(n, device=u.device)
    if v is None:
        # The closed form, as a variance, which loses no digits when the distance is small.
        gaps = u - (ranks.to(u.dtype) + 0.5) / n
        return (gaps - gaps.mean(dim=1, keepdim=True)).square().mean(dim=1) + 1 / (12 * n * n)

    v = v.sort(dim=1).values
    unrolled = torch.cat([v - 1, v, v + 1], dim=1)
    with torch.no_grad():
        # From shift k to k + 1 the cost changes by 2 v[k] + 1 - 2 sum_i u[i] gaps[i + k], where
        # the gaps of v repeat. One transform gives that for all k, and the cost is convex in k.
        gaps = unrolled[:, n : 2 * n + 1].diff()
        sums = irfft(rfft(u).conj() * rfft(gaps), n)
        falls = unrolled[:, : 2 * n].unflatten(1, (2, n)) - sums[:, None] < -0.5
        best = falls.sum(dim=(1, 2))[:, None]
    return mse_loss(u, unrolled.gather(1, best + ranks), reduction="none").mean(dim=1)
