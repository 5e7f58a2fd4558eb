"""Keep the modes that a caller has set for torch from reaching the library's own arithmetic.

Each of these modes belongs to one thread, and is restored on leaving.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch

_AUTOCAST_DEVICES = ("cpu", "cuda", "mps", "xpu")


@contextmanager
def without_autocast() -> Iterator[None]:
    """Turn autocast off for the block, so that it computes in the tensors' own precision."""
    with ExitStack() as modes:
        for device in _AUTOCAST_DEVICES:
            if torch.is_autocast_enabled(device):
                modes.enter_context(torch.autocast(device, enabled=False))
        yield


@contextmanager
def plain_torch() -> Iterator[None]:
    """Run the block without autocast or inference mode, and with the CPU as the default device."""
    with ExitStack() as modes:
        modes.enter_context(without_autocast())
        if torch.is_inference_mode_enabled():
            modes.enter_context(torch.inference_mode(False))
        # Setting a default device slows every operation, so it is done only to override another.
        # In torch 2.6, `get_default_device` does not see the device of a `with` block.
        if not torch.empty(0).is_cpu:
            modes.enter_context(torch.device("cpu"))
        yield
