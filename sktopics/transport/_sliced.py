"""Compute sliced Wasserstein distances, on the sphere and in Euclidean space."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn.functional import normalize

from sktopics._base.checks import COUNT, whole_number
from sktopics._base.torch_modes import without_autocast
from sktopics.transport._circle import vectorised_distance
from sktopics.transport._circle_kernels import value_and_gradients


def random_planes(
    n_projections: int,
    n_dimensions: int,
    *,
    generator: torch.Generator | None = None,
    dtype: torch.dtype = torch.float32,
    device: torch.device | str | None = None,
) -> Tensor:
    """Draw uniformly random orthonormal pairs, each of which spans a great circle.

    Parameters
    ----------
    n_projections : int
        Number of pairs.
    n_dimensions : int
        Dimension of the space, at least 2.
    generator : torch.Generator, optional
        Source of randomness. The default is torch's global generator.
    dtype : torch.dtype, default=torch.float32
        Type of the result.
    device : torch.device or str, optional
        Device of the result.

    Returns
    -------
    Tensor of shape (n_projections, n_dimensions, 2)
    """
    whole_number(2).check(n_dimensions, "The number of dimensions around a great circle")
    COUNT.check(n_projections, "n_projections")
    first, second = _draw_gaussians((2, n_projections, n_dimensions), generator, dtype, device)
    first = normalize(first, dim=1)
    for _ in range(
        2
    ):  # The second Gram-Schmidt step repairs the rounding of nearly parallel draws.
        along_first = (first * second).sum(dim=1, keepdim=True)
        second = normalize(second.addcmul(first, along_first, value=-1), dim=1)
    return torch.stack([first, second], dim=2)


@without_autocast()
def spherical_sliced_wasserstein(
    x: Tensor,
    y: Tensor | None,
    *,
    n_projections: int = 100,
    planes: Tensor | None = None,
    generator: torch.Generator | None = None,
) -> Tensor:
    r"""Squared spherical sliced-Wasserstein distance between two samples.

    .. math:: SSW_2^2 = \frac{1}{M} \sum_{m=1}^M \min_k \frac{1}{n} \sum_i (u_{m,i} - v_{m,i+k})^2

    Here :math:`u_m` and :math:`v_m` are the sorted places of the samples on great circle
    :math:`m`, whose circumference is 1, and :math:`v_{m,i+n} = v_{m,i} + 1`. Each circle is
    solved exactly. POT's ``sliced_wasserstein_sphere`` is the square root of this value.

    Parameters
    ----------
    x : Tensor of shape (n, d)
        Points on the unit sphere, in float32 or float64. A point at right angles to a plane
        counts as place 0 on its circle, and gets no gradient from it.
    y : Tensor of shape (n, d), or None
        The other sample. None stands for the uniform law, which has a closed form.
    n_projections : int, default=100
        Number of random circles.
    planes : Tensor of shape (projections, d, 2), optional
        Orthonormal pairs to use instead of random ones. Overrides `n_projections`. If they require
        a gradient, the CPU takes the slower torch path too, which gives them one.
    generator : torch.Generator, optional
        Source of the random circles. The default is torch's global generator.

    Returns
    -------
    Tensor
        A differentiable scalar.

    Examples
    --------
    >>> import torch
    >>> east, north = torch.tensor([[1.0, 0.0]]), torch.tensor([[0.0, 1.0]])
    >>> spherical_sliced_wasserstein(east, north)  # a quarter turn, squared
    tensor(0.0625)
    """
    _check_samples(x, y)
    if planes is None:
        planes = random_planes(
            n_projections, x.shape[1], generator=generator, dtype=x.dtype, device=x.device
        )
    else:
        planes = torch.as_tensor(planes, dtype=x.dtype, device=x.device)
        if planes.shape[1:] != (x.shape[1], 2) or len(planes) == 0:
            raise ValueError(
                f"planes must have shape (projections, {x.shape[1]}, 2), got {tuple(planes.shape)}."
            )
    if not x.is_cpu or planes.requires_grad:
        return vectorised_distance(x, y, planes)
    if y is None:
        return _CompiledDistance.apply(planes, x)
    return _CompiledDistance.apply(planes, x, y)


class _CompiledDistance(torch.autograd.Function):
    """Run the CPU's kernels, which compute the gradients together with the value."""

    @staticmethod
    def forward(ctx: Any, planes: Tensor, *samples: Tensor) -> Tensor:
        value, gradients = value_and_gradients(
            samples=[sample.numpy(force=True) for sample in samples],
            needs_gradient=list(ctx.needs_input_grad[1:]),
            planes=planes.contiguous().numpy(),
            n_threads=torch.get_num_threads(),
        )
        ctx.gradients = torch.from_numpy(gradients)
        return planes.new_tensor(value)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        return None, *(ctx.gradients * upstream)


@without_autocast()
def sliced_wasserstein(
    x: Tensor,
    y: Tensor,
    *,
    n_projections: int = 100,
    directions: Tensor | None = None,
    generator: torch.Generator | None = None,
) -> Tensor:
    r"""Squared Euclidean sliced-Wasserstein distance between two samples.

    .. math:: SW_2^2 = \frac{1}{M} \sum_{m=1}^M \frac{1}{n} \sum_i (u_{m,i} - v_{m,i})^2

    Here :math:`u_m` and :math:`v_m` are the samples' sorted coordinates along direction :math:`m`.

    Parameters
    ----------
    x, y : Tensor of shape (n, d)
        The samples, in float32 or float64.
    n_projections : int, default=100
        Number of random directions.
    directions : Tensor of shape (projections, d), optional
        Unit vectors to use instead of random ones. Overrides `n_projections`.
    generator : torch.Generator, optional
        Source of the random directions. The default is torch's global generator.

    Returns
    -------
    Tensor
        A differentiable scalar.
    """
    _check_samples(x, y)
    if directions is None:
        COUNT.check(n_projections, "n_projections")
        draws = _draw_gaussians((n_projections, x.shape[1]), generator, x.dtype, x.device)
        directions = normalize(draws, dim=1)
    directions = torch.as_tensor(directions, dtype=x.dtype, device=x.device)
    if directions.shape[1:] != x.shape[1:] or len(directions) == 0:
        raise ValueError(
            f"directions must have shape (projections, {x.shape[1]}), "
            f"got {tuple(directions.shape)}."
        )
    u = (directions @ x.T).sort(dim=1).values
    v = (directions @ y.T).sort(dim=1).values
    return (u - v).square().mean()


def _draw_gaussians(
    shape: tuple[int, ...],
    generator: torch.Generator | None,
    dtype: torch.dtype,
    device: torch.device | str | None,
) -> Tensor:
    """Return standard normal draws on `device`, even if the generator belongs to another."""
    source = device if generator is None else generator.device
    return torch.randn(shape, generator=generator, dtype=dtype, device=source).to(device)


def _check_samples(x: Tensor, y: Tensor | None) -> None:
    """Raise an error unless `x` is a matrix of floats, and `y` is None or just like it."""
    samples = [x] if y is None else [x, y]
    for sample in samples:
        if not isinstance(sample, Tensor) or sample.dtype not in (torch.float32, torch.float64):
            raise TypeError(
                "Samples must be float32 or float64 tensors. "
                "Convert with torch.as_tensor(sample, dtype=torch.float32)."
            )
    if x.ndim != 2 or len(x) == 0:
        raise ValueError(f"x must have shape (points, dimensions), got {tuple(x.shape)}.")
    if y is None:
        return
    if y.shape != x.shape:
        raise ValueError(
            f"The samples must have the same size, got {tuple(x.shape)} and {tuple(y.shape)}. "
            "Draw as many points for y as x has."
        )
    if y.dtype != x.dtype or y.device != x.device:
        raise ValueError("The samples differ in dtype or device. Pass y.to(x).")
