"""Choose a device, and know how much memory it has."""

import os
from pathlib import Path

import psutil
import torch

# Where versions 2 and 1 of Linux's control groups state a container's limit.
_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def resolve_device(device: str | torch.device, distributed: bool = False) -> torch.device:
    """Return the device that the estimator's `device` stands for on this machine.

    A GPU always comes with its number, so that it equals the device of a tensor that is there.
    """
    name = str(device)
    n_gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if name.startswith("mps"):
        raise ValueError("Apple's GPUs (device='mps') are not supported, so choose 'cpu'.")
    choices = ["auto", "cpu"]
    if n_gpus:
        choices.append("cuda")
        choices.extend(f"cuda:{number}" for number in range(n_gpus))
    if name not in choices:
        raise ValueError(
            f"device={name!r} is not available on this machine. "
            f"Choose one of {', '.join(map(repr, choices))}."
        )
    if name == "auto":
        name = "cuda" if n_gpus else "cpu"
    if name == "cuda":
        return torch.device("cuda", _own_gpu(n_gpus, distributed))
    return torch.device(name)


def _own_gpu(n_gpus: int, distributed: bool) -> int:
    """Return the number of this process's GPU: its local rank, or else torch's current one.

    A scheduler may show each rank only its own GPU, so with one GPU the rank is ignored.
    """
    rank = os.environ.get("LOCAL_RANK")
    if not distributed or n_gpus == 1 or rank is None:
        return torch.cuda.current_device() if torch.cuda.is_initialized() else 0
    if int(rank) >= n_gpus:
        raise ValueError(
            f"LOCAL_RANK is {rank}, but this machine has {n_gpus} GPUs. Start one process for each."
        )
    return int(rank)


def memory_of(device: torch.device) -> int:
    """Return the device's whole memory in bytes. For the host, a container's limit counts too."""
    if device.type == "cuda":
        _, total = torch.cuda.mem_get_info(device)
        return total
    limits = [psutil.virtual_memory().total]
    for name in _CGROUP_LIMITS:
        try:
            limits.append(int(Path(name).read_text()))
        except (OSError, ValueError):  # there is no such file, or it says "max"
            continue
    return min(limits)
