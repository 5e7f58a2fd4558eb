"""Optimal-transport losses as pure, differentiable functions of torch tensors.

CPU tensors run on compiled kernels. Tensors on any other device take a vectorised torch path.
"""

from sktopics.transport._sinkhorn import sinkhorn_cost, sinkhorn_objective
from sktopics.transport._sliced import (
    random_planes,
    sliced_wasserstein,
    spherical_sliced_wasserstein,
)

__all__ = [
    "random_planes",
    "sinkhorn_cost",
    "sinkhorn_objective",
    "sliced_wasserstein",
    "spherical_sliced_wasserstein",
]
