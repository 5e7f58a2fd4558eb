"""Adam that can leave alone the rows of a word table that a batch did not touch.

    mean   += (1 - beta1) * (grad - mean)
    square += (1 - beta2) * (grad**2 - square)
    weight -= rate * mean / (sqrt(square) + eps)

Adam's corrections for the bias of the first steps are folded into `rate` and `eps`.
"""

from collections.abc import Callable, Mapping
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from sktopics._base.jit import PREFETCH_DISTANCE, fetch_row, kernel, spread
from sktopics._topics.progress import Moments

_BETAS = (0.9, 0.999)  # torch's defaults for Adam
_EPS = 1e-8  # torch's default too
_ENTRIES_A_THREAD = 400_000  # of a gradient. For fewer, a further thread costs more than it saves
# Smaller moments become zero. A dead unit's would decay into denormal floats, which are very slow.
_SMALLEST_MOMENT = 1e-30
_EVERY_ROW = np.empty(0, np.int64)  # the kernel's `rows` for a dense gradient


class Update(NamedTuple):
    """All that a step needs to update one weight."""

    weight: Tensor
    mean: Tensor
    square: Tensor
    grad: Tensor
    rate: float
    eps: float


class RowAdam(torch.optim.Optimizer):
    """Adam. In a group with `lazy=True`, a row with no gradient keeps its value and moments.

    Sparse and dense gradients give the same step, on the compiled path and the torch one. A
    weight's `state` holds the fields of `Moments`.
    """

    # These multiply the groups' learning rates, which stay the user's schedulers' to set.
    scale = 1.0  # for every weight
    weight_scales: Mapping[Tensor, float] = MappingProxyType({})  # for some, on top of that

    def __init__(self, params: Any, lr: float) -> None:
        super().__init__(params, {"lr": lr, "betas": _BETAS, "lazy": False})

    # torch's versions of the next two methods import its compiler, which takes over a second.
    def add_param_group(self, param_group: dict[str, Any]) -> None:
        self.param_groups.append({**self.defaults, **param_group})

    def zero_grad(self, set_to_none: bool = True) -> None:
        for group in self.param_groups:
            for weight in group["params"]:
                weight.grad = None

    def step(self, closure: Callable[[], Any] | None = None) -> Any:  # type: ignore[override]
        """Update each weight that has a gradient, and return what the closure returned."""
        loss = None if closure is None else closure()
        for group in self.param_groups:
            weights = [weight for weight in group["params"] if weight.grad is not None]
            if not weights:
                continue
            beta1, beta2 = group["betas"]
            updates = [self._next_update(weight, group["lr"], beta1, beta2) for weight in weights]
            apply = compiled_update if weights[0].is_cpu else torch_update
            apply(updates, 1 - beta1, 1 - beta2, group["lazy"])
        return loss

    def _next_update(self, weight: Any, lr: float, beta1: float, beta2: float) -> Update:
        """Count a step of this weight, and return its update."""
        if weight not in self.state:  # it was frozen until now
            self.state[weight] = dict(vars(Moments.zeros(weight)))
        state = self.state[weight]
        state["step"] += 1
        mean_correction = 1 - beta1 ** state["step"]
        root_correction = (1 - beta2 ** state["step"]) ** 0.5
        rate = self.scale * lr * root_correction / mean_correction
        rate *= self.weight_scales.get(weight, 1)
        eps = _EPS * root_correction
        return Update(weight.detach(), state["mean"], state["square"], weight.grad, rate, eps)


def torch_update(updates: list[Update], mean_rate: float, square_rate: float, lazy: bool) -> None:
    """Apply the updates with torch, on any device. The two rates are one minus each beta.

    With `_foreach` operations, a GPU takes a whole list of tensors in one launch.
    """
    weights, means, squares, grads, rates, epsilons = map(list, zip(*updates, strict=True))
    squared_grads = torch._foreach_mul(grads, grads)
    if lazy:
        means = []
        for update, squared_grad in zip(updates, squared_grads, strict=True):
            mask = _rows_with_gradient(update.grad)
            update.mean.lerp_(update.grad, mask * mean_rate)
            update.square.lerp_(squared_grad, mask * square_rate)
            means.append(update.mean * mask)
    else:
        torch._foreach_lerp_(means, grads, mean_rate)
        torch._foreach_lerp_(squares, squared_grads, square_rate)
    del squared_grads  # they are as large as the model, and so are the roots
    roots = torch._foreach_sqrt(squares)
    torch._foreach_add_(roots, epsilons)
    torch._foreach_addcdiv_(weights, means, roots, [-rate for rate in rates])


def _rows_with_gradient(grad: Tensor) -> Tensor:
    """Return a mask of the rows that are not all zero, in a shape that broadcasts to `grad`."""
    mask = grad.reshape(len(grad), -1).any(dim=1)
    return mask.view((-1,) + (1,) * (grad.ndim - 1))


def compiled_update(
    updates: list[Update], mean_rate: float, square_rate: float, lazy: bool
) -> None:
    """Apply the updates on the CPU, in one pass each. The two rates are one minus each beta."""
    for weight, mean, square, grad, rate, eps in updates:
        rows = _EVERY_ROW
        if grad.is_sparse:
            rows = grad._indices()[0].numpy()
            grad = grad._values()
        if grad.numel() == 0:
            continue
        # A weight that is not updated lazily is one long row to the kernel.
        width = weight.numel() // len(weight) if lazy else weight.numel()
        grads = grad.contiguous().numpy().reshape(-1, width)
        update_span = partial(
            _adam,
            weight.numpy().reshape(-1, width),
            mean.numpy().reshape(-1, width),
            square.numpy().reshape(-1, width),
            grads,
            rows,
            np.float32(rate),
            np.float32(eps),
            np.float32(mean_rate),
            np.float32(square_rate),
            lazy,
        )
        n_threads = min(torch.get_num_threads(), grad.numel() // _ENTRIES_A_THREAD)
        spread(update_span, len(grads), n_threads)


@kernel
def _adam(
    weights: np.ndarray,
    means: np.ndarray,
    squares: np.ndarray,
    grads: np.ndarray,
    rows: np.ndarray,
    rate: np.float32,
    eps: np.float32,
    mean_rate: np.float32,
    square_rate: np.float32,
    lazy: bool,
    start: int,
    stop: int,
) -> None:
    """Apply the gradients from `start` to `stop`. `grads[i]` is for row `rows[i]`, or else `i`."""
    zero = np.float32(0)
    smallest = np.float32(_SMALLEST_MOMENT)
    for i in range(start, stop):
        row = rows[i] if len(rows) else i
        if i + PREFETCH_DISTANCE < len(rows):
            fetch_row(weights, rows[i + PREFETCH_DISTANCE])
            fetch_row(means, rows[i + PREFETCH_DISTANCE])
            fetch_row(squares, rows[i + PREFETCH_DISTANCE])
        grad = grads[i]
        if lazy:
            has_gradient = False
            for j in range(len(grad)):
                if grad[j] != 0:
                    has_gradient = True
                    break
            if not has_gradient:
                continue
        weight = weights[row]
        mean = means[row]
        square = squares[row]
        for j in range(len(grad)):
            new_mean = mean[j] + mean_rate * (grad[j] - mean[j])
            new_square = square[j] + square_rate * (grad[j] * grad[j] - square[j])
            mean[j] = zero if abs(new_mean) < smallest else new_mean
            square[j] = zero if new_square < smallest else new_square
            weight[j] -= rate * new_mean / (np.sqrt(new_square) + eps)
