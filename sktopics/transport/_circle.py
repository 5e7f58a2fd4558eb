"""Solve transport exactly on circles of circumference 1, vectorised in torch."""

import math

import torch
from torch import Tensor
from torch.fft import irfft, rfft
from torch.nn.functional import mse_loss

# Below this squared length, a point's projection on a plane has no angle, and gets no gradient.
MIN_SQUARED_RADIUS = 1e-12


def vectorised_distance(x: Tensor, y: Tensor | None, planes: Tensor) -> Tensor:
    """Return the squared spherical sliced distance on any device. A `y` of None is uniform."""
    if y is None:
        return _costs_to_uniform(_places(x, planes)).mean()
    return _costs_between(_places(x, planes), _places(y, planes)).mean()


def _places(points: Tensor, planes: Tensor) -> Tensor:
    """Return each point's place, from -1/2 to 1/2, on each plane's circle, as circles x points."""
    axes = planes.permute(2, 0, 1).flatten(0, 1)  # all first axes, then all second ones
    coordinates = (axes @ points.T).unflatten(0, (2, -1))
    has_no_angle = torch.linalg.vector_norm(coordinates.detach(), dim=0) < MIN_SQUARED_RADIUS**0.5
    first, second = coordinates.unbind()
    angles = torch.atan2(second.masked_fill(has_no_angle, 0), first.masked_fill(has_no_angle, 1))
    return angles / (2 * math.pi)


def _costs_to_uniform(u: Tensor) -> Tensor:
    """Return the squared Wasserstein distance between each row of places and the uniform law.

    The closed form is written as a variance, which loses no digits when the distance is small.
    """
    u = u.sort(dim=1).values
    n = u.shape[1]
    ranks = torch.arange(n, device=u.device)
    gaps = u - (ranks.to(u.dtype) + 0.5) / n
    return (gaps - gaps.mean(dim=1, keepdim=True)).square().mean(dim=1) + 1 / (12 * n * n)


def _costs_between(u: Tensor, v: Tensor) -> Tensor:
    """Return the squared Wasserstein distance between matching rows of places.

    With both rows sorted, and `v` unrolled over three turns, the best plan matches ``u[i]`` with
    ``unrolled[i + k]`` for one shift k.
    """
    u = u.sort(dim=1).values
    v = v.sort(dim=1).values
    n = u.shape[1]
    unrolled = torch.cat([v - 1, v, v + 1], dim=1)
    with torch.no_grad():
        # From shift k to k + 1, the cost changes by 2 v[k] + 1 - 2 sum_i u[i] steps[i + k], where
        # the steps of v repeat in each turn. One Fourier transform gives that sum for all k. The
        # cost is convex in k, so the best shift is the number of those changes that are negative.
        steps = unrolled[:, n : 2 * n + 1].diff()
        sums = irfft(rfft(u).conj() * rfft(steps), n)
        cost_falls = unrolled[:, : 2 * n].unflatten(1, (2, n)) - sums[:, None] < -0.5
        best_shifts = cost_falls.sum(dim=(1, 2))[:, None]
    partners = unrolled.gather(1, best_shifts + torch.arange(n, device=u.device))
    return mse_loss(u, partners, reduction="none").mean(dim=1)
