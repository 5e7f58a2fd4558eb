"""Adam that can leave alone the rows of a word table that a batch did not touch."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

import numpy as np
import torch
from torch import Tensor

from sktopics._utils.jit import kernel, spread

_BETAS, _EPS = (0.9, 0.999), 1e-8
_WORK_PER_THREAD = 400_000
_EVERY_ROW = np.empty(0, np.int64)
Step = tuple[float, float, float, float, bool]  # rate, epsilon, one minus each beta, and lazy


class RowAdam(torch.optim.Optimizer):
    """Adam. In a group with `lazy=True`, a row with no gradient keeps its value and moments.

    Sparse and dense gradients give the same step, on the compiled path and the torch one.
    """

    # These multiply the learning rate, which stays the schedulers' to set: for all, and for some.
    scale = 1.0
    own_scales: Mapping[Tensor, float] = MappingProxyType({})

    def __init__(self, params: Any, lr: float) -> None:
        super().__init__(params, {"lr": lr, "betas": _BETAS, "lazy": False})

    # torch's versions of the next two methods import its compiler, which takes over a second.
    def add_param_group(self, param_group: dict[str, Any]) -> None:
        self.param_groups.append({**self.defaults, **param_group})
        for param in param_group["params"]:
            if param.requires_grad:
                self.state_of(param)

    def state_of(self, param: Tensor) -> dict[str, Any]:
        """A weight that is frozen at first gets its moments when it first trains."""
        if param not in self.state:
            moments = {name: torch.zeros_like(param) for name in ("mean", "square")}
            self.state[param] = {"step": 0, **moments}
        return self.state[param]

    def zero_grad(self, set_to_none: bool = True) -> None:
        for group in self.param_groups:
            for param in group["params"]:
                param.grad = None

    def step(self, closure: Callable[[], Any] | None = None) -> Any:  # type: ignore[override]
        loss = None if closure is None else closure()
        for group in self.param_groups:
            for param in group["params"]:
                if param.grad is None:
                    continue
                state, betas = self.state_of(param), group["betas"]
                state["step"] += 1
                root = (1 - betas[1] ** state["step"]) ** 0.5
                rate = self.scale * group["lr"] * root / (1 - betas[0] ** state["step"])
                rate *= self.own_scales.get(param, 1)
                update = compiled_update if param.device.type == "cpu" else torch_update
                step = (rate, _EPS * root, 1 - betas[0], 1 - betas[1], group["lazy"])
                update(param.detach(), state["mean"], state["square"], param.grad, step)
        return loss


def torch_update(param: Tensor, mean: Tensor, square: Tensor, grad: Tensor, step: Step) -> None:
    rate, eps, fast, slow, lazy = step
    used: Any = 1.0
    if lazy:
        used = grad.ne(0).view(len(grad), -1).any(dim=1).to(grad.dtype)
        used = used.view(-1, *[1] * (grad.ndim - 1))
    mean.lerp_(grad, used * fast)
    square.lerp_(grad * grad, used * slow)
    param.addcdiv_(mean * used if lazy else mean, square.sqrt().add_(eps), value=-rate)


def compiled_update(param: Tensor, mean: Tensor, square: Tensor, grad: Tensor, step: Step) -> None:
    rate, eps, fast, slow, lazy = step
    rows = _EVERY_ROW
    if grad.is_sparse:
        rows, grad = grad._indices()[0].numpy(), grad._values()
    if grad.numel() == 0:
        return
    width = param.numel() // len(param) if lazy else param.numel()
    p, m, v, g = (t.numpy().reshape(-1, width) for t in (param, mean, square, grad.contiguous()))
    scalars = (*map(np.float32, (rate, eps, fast, slow)), lazy)
    n_threads = min(torch.get_num_threads(), g.size // _WORK_PER_THREAD)
    spread(lambda start, stop: _adam(p, m, v, g, rows, start, stop, *scalars), len(g), n_threads)


@kernel
def _adam(
    params: np.ndarray,
    means: np.ndarray,
    squares: np.ndarray,
    grads: np.ndarray,
    rows: np.ndarray,
    start: int,
    stop: int,
    rate: np.float32,
    eps: np.float32,
    fast: np.float32,
    slow: np.float32,
    lazy: bool,
) -> None:
    zero, tiny = np.float32(0), np.float32(1e-30)
    for i in range(start, stop):
        row = rows[i] if len(rows) else i
        param, mean, square, grad = params[row], means[row], squares[row], grads[i]
        used = not lazy
        for j in range(len(grad) if lazy else 0):
            if grad[j] != 0:
                used = True
                break
        for j in range(len(grad) if used else 0):
            m = mean[j] + fast * (grad[j] - mean[j])
            v = square[j] + slow * (grad[j] * grad[j] - square[j])
            # The moments of a dead unit would decay into denormal floats, which are very slow.
            mean[j] = zero if abs(m) < tiny else m
            square[j] = zero if v < tiny else v
            param[j] -= rate * m / (np.sqrt(v) + eps)
