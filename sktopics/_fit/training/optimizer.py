"""Adam that can leave alone the rows of a word table that a batch did not touch."""

from collections.abc import Callable, Mapping
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from sktopics._base.jit import AHEAD, fetch_row, kernel, spread
from sktopics._counts.rows import empty_table

_BETAS, _EPS = (0.9, 0.999), 1e-8
_WORK_PER_THREAD = 400_000
_EVERY_ROW = np.empty(0, np.int64)


class Move(NamedTuple):
    """One weight's part in a step. The rate and epsilon hold the corrections for bias."""

    param: Tensor
    mean: Tensor
    square: Tensor
    grad: Tensor
    rate: float
    eps: float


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
            mean, square = (empty_table(*param.shape, device=param.device).zero_() for _ in "ms")
            self.state[param] = {"step": 0, "mean": mean, "square": square}
        return self.state[param]

    def zero_grad(self, set_to_none: bool = True) -> None:
        for group in self.param_groups:
            for param in group["params"]:
                param.grad = None

    def step(self, closure: Callable[[], Any] | None = None) -> Any:  # type: ignore[override]
        loss = None if closure is None else closure()
        for group in self.param_groups:
            params, betas = [p for p in group["params"] if p.grad is not None], group["betas"]
            if moves := [self._move(param, group["lr"], betas) for param in params]:
                update = compiled_update if params[0].is_cpu else torch_update
                update(moves, 1 - betas[0], 1 - betas[1], group["lazy"])
        return loss

    def _move(self, param: Any, lr: float, betas: tuple[float, float]) -> Move:
        state = self.state_of(param)
        state["step"] += 1
        root = (1 - betas[1] ** state["step"]) ** 0.5
        rate = self.scale * lr * root / (1 - betas[0] ** state["step"])
        rate *= self.own_scales.get(param, 1)
        return Move(param.detach(), state["mean"], state["square"], param.grad, rate, _EPS * root)


def torch_update(moves: list[Move], fast: float, slow: float, lazy: bool) -> None:
    """`fast` and `slow` are one minus each beta. A GPU takes a list of tensors in one launch."""
    params, means, squares, grads, rates, epsilons = map(list, zip(*moves, strict=True))
    new_squares = torch._foreach_mul(grads, grads)
    if lazy:
        used = [g.reshape(len(g), -1).any(dim=1).view(-1, *[1] * (g.ndim - 1)) for g in grads]
        for move, new_square, rows in zip(moves, new_squares, used, strict=True):
            move.mean.lerp_(move.grad, rows * fast)
            move.square.lerp_(new_square, rows * slow)
        means = list(map(torch.mul, means, used))
    else:
        torch._foreach_lerp_(means, grads, fast)
        torch._foreach_lerp_(squares, new_squares, slow)
    del new_squares
    roots = torch._foreach_sqrt(squares)
    torch._foreach_add_(roots, epsilons)
    torch._foreach_addcdiv_(params, means, roots, [-rate for rate in rates])


def compiled_update(moves: list[Move], fast: float, slow: float, lazy: bool) -> None:
    for param, mean, square, grad, rate, eps in moves:
        rows = _EVERY_ROW
        if grad.is_sparse:
            rows, grad = grad._indices()[0].numpy(), grad._values()
        if grad.numel() == 0:
            continue
        width = param.numel() // len(param) if lazy else param.numel()
        tables = [t.numpy().reshape(-1, width) for t in (param, mean, square, grad.contiguous())]
        work = partial(_adam, *tables, rows, *map(np.float32, (rate, eps, fast, slow)), lazy)
        n_threads = min(torch.get_num_threads(), grad.numel() // _WORK_PER_THREAD)
        spread(work, len(tables[-1]), n_threads)


@kernel
def _adam(
    params: np.ndarray,
    means: np.ndarray,
    squares: np.ndarray,
    grads: np.ndarray,
    rows: np.ndarray,
    rate: np.float32,
    eps: np.float32,
    fast: np.float32,
    slow: np.float32,
    lazy: bool,
    start: int,
    stop: int,
) -> None:
    zero, tiny = np.float32(0), np.float32(1e-30)
    for i in range(start, stop):
        row = rows[i] if len(rows) else i
        if i + AHEAD < len(rows):
            fetch_row(params, rows[i + AHEAD])
            fetch_row(means, rows[i + AHEAD])
            fetch_row(squares, rows[i + AHEAD])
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
