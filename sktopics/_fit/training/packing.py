"""A network's weights and training progress as JSON values and arrays.

Model files and checkpoints both hold them in this form.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from sktopics._topics.network import is_word_table
from sktopics._topics.progress import Moments, TrainingProgress
from sktopics._topics.state import Arrays, Values


def pack_training(
    network: nn.Module, progress: TrainingProgress, *, with_moments: bool = True
) -> tuple[Values, Arrays]:
    """Return the values and arrays for a file. The arrays may share the tensors' memory."""
    names = _in_file_order(progress.moments, network, progress)
    values = {
        "n_steps": progress.n_steps,
        "position": progress.position,
        "losses": list(progress.losses),
        "adam_steps": [progress.moments[name].step for name in names],
    }
    tensors = {f"network.{name}": tensor for name, tensor in network.state_dict().items()}
    if with_moments:
        for name in names:
            tensors[f"adam.mean.{name}"] = progress.moments[name].mean
            tensors[f"adam.square.{name}"] = progress.moments[name].square
    tensors["loss_sum"] = progress.loss_sum
    return values, {name: tensor.numpy(force=True) for name, tensor in tensors.items()}


def unpack_training(
    network: nn.Module, progress: TrainingProgress, values: Values, arrays: Arrays
) -> TrainingProgress:
    """Overwrite the tensors of `network` and `progress` from a file, and return its progress."""
    for name, tensor in network.state_dict().items():
        _fill(tensor, arrays, f"network.{name}")
    _fill(progress.loss_sum, arrays, "loss_sum")
    return replace(
        progress,
        moments=_unpack_moments(network, progress, values["adam_steps"], arrays),
        n_steps=int(values["n_steps"]),
        losses=[float(loss) for loss in values["losses"]],
        position=int(values["position"]),
    )


def _unpack_moments(
    network: nn.Module, progress: TrainingProgress, steps: list[int], arrays: Arrays
) -> dict[str, Moments]:
    """Return Adam's saved moments. A weight whose moments the file lacks starts Adam afresh."""
    moments = dict(progress.moments)
    if not any(name.startswith("adam.") for name in arrays):  # saved with training_state=False
        return moments
    for name, weight in network.named_parameters():
        if name not in moments and f"adam.mean.{name}" in arrays:  # a callback unfroze it
            moments[name] = Moments.zeros(weight)
    for name, step in zip(_in_file_order(moments, network, progress), steps, strict=True):
        if f"adam.mean.{name}" in arrays:
            _fill(moments[name].mean, arrays, f"adam.mean.{name}")
        if f"adam.square.{name}" in arrays:
            _fill(moments[name].square, arrays, f"adam.square.{name}")
            moments[name] = replace(moments[name], step=int(step))
    return moments


def _in_file_order(
    names: Iterable[str], network: nn.Module, progress: TrainingProgress
) -> list[str]:
    """Return these weights' names in the order of a file's "adam_steps".

    It is the network's order, but with the lazily updated word tables after the other weights, and
    the weights that a callback unfroze after all those that train by default.
    """

    def place(name: str) -> tuple[bool, bool]:
        return name not in progress.trainable, progress.lazy_updates and is_word_table(name)

    wanted = set(names)
    return sorted((name for name, _ in network.named_parameters() if name in wanted), key=place)


def _fill(tensor: Tensor, arrays: Arrays, name: str) -> None:
    """Overwrite the tensor with the array of this name, which must have its shape."""
    if name not in arrays or arrays[name].shape != tensor.shape:
        raise ValueError(f"The array {name!r} is missing or has the wrong shape.")
    tensor.copy_(torch.from_numpy(np.require(arrays[name], np.float32, "W")))
