"""A trainer's progress as plain values and arrays, for model files and checkpoints."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from sktopics._fit.training.trainer import Trainer


def get_state(net: Trainer, moments: bool = True) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The arrays may share the net's memory."""
    values = {
        "n_steps": net.n_steps,
        "position": net.position,
        "losses": list(net.losses),
        "rates": [float(group["lr"]) for group in net.optimizer_.param_groups],
        "adam_steps": [state["step"] for state in _adam_states(net).values()],
    }
    kept = {name: t for name, t in _tensors(net).items() if moments or not name.startswith("adam.")}
    return values, {name: tensor.numpy(force=True) for name, tensor in kept.items()}


def set_state(net: Trainer, values: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """A weight whose moments `arrays` lacks starts Adam afresh. "rates" is for older releases."""
    for name, param in net.module_.named_parameters():
        if f"adam.mean.{name}" in arrays:
            net.optimizer_.state_of(param)
    for name, tensor in _tensors(net).items():
        if name in arrays and arrays[name].shape == tensor.shape:
            tensor.copy_(torch.from_numpy(np.require(arrays[name], np.float32, "W")))
        elif name in arrays or not name.startswith("adam."):
            raise ValueError(f"The array {name!r} is missing or has the wrong shape.")
    for (name, state), step in zip(_adam_states(net).items(), values["adam_steps"], strict=True):
        state["step"] = int(step) if f"adam.square.{name}" in arrays else 0
    net.n_steps, net.position = int(values["n_steps"]), int(values["position"])
    net.set_losses(values["losses"])


def _adam_states(net: Trainer) -> dict[str, dict[str, Any]]:
    """By the weights' names, in the order of a file: those that a callback unfroze are last."""
    names = {param: name for name, param in net.module_.named_parameters()}
    params = [p for group in net.optimizer_.param_groups for p in group["params"]]
    params.sort(key=lambda param: names[param] not in net.trained)
    return {names[p]: net.optimizer_.state[p] for p in params if p in net.optimizer_.state}


def _tensors(net: Trainer) -> dict[str, Tensor]:
    tensors = {f"network.{k}": v for k, v in net.module_.state_dict().items()}
    for name, state in _adam_states(net).items():
        tensors |= {f"adam.{moment}.{name}": state[moment] for moment in ("mean", "square")}
    return {**tensors, "loss_sum": net.loss_sum}
