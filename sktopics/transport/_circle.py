"""Exact transport on circles of circumference 1, vectorised in torch."""

import math

import torch
from torch import Tensor

# Below this squared length a point's shadow on a plane has no angle, and gets no gradient.
MIN_SQUARED_RADIUS = 1e-12


def places(points: Tensor, planes: Tensor) -> Tensor:
    """Each point's place in [0, 1] on each circle, of shape (circles, points)."""
    a, b = planes[..., 0] @ points.T, planes[..., 1] @ points.T
    flat = a * a + b * b < MIN_SQUARED_RADIUS
    turns = torch.atan2(b.masked_fill(flat, 0), a.masked_fill(flat, 1)) / (2 * math.pi)
    return turns + (turns < 0)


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
    unrolled = torch.cat([v - 1, v, v + 1, v[:, :1] + 2], dim=1)
    with torch.no_grad():
        # The cost is convex in the shift: bisect for the first shift from which it rises.
        low = torch.zeros(len(u), 1, dtype=torch.long, device=u.device)
        high = low + 2 * n
        for _ in range((2 * n).bit_length()):
            middle = (low + high) // 2
            here, ahead = unrolled.gather(1, middle + ranks), unrolled.gather(1, middle + ranks + 1)
            falls = ((ahead - here) * (ahead + here - 2 * u)).sum(dim=1, keepdim=True) < 0
            low = torch.where(falls, torch.minimum(middle + 1, high), low)
            high = torch.where(falls, high, middle)
    return (u - unrolled.gather(1, low + ranks)).square().mean(dim=1)
