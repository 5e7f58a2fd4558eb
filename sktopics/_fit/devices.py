"""Choose a device, and know how much memory it has."""

import os
from pathlib import Path

import psutil
import torch

_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def resolve_device(device: str | torch.device, distributed: bool = False) -> torch.device:
    """With the GPU's number, so that the result equals the device of a tensor that is there."""
    name, n_gpus = str(device), torch.cuda.device_count() if torch.cuda.is_available() else 0
    if name.startswith("mps"):
        raise ValueError("Apple's GPUs (device='mps') are not supported, so choose 'cpu'.")
    choices = ["auto", "cpu", *["cuda"][:n_gpus], *(f"cuda:{i}" for i in range(n_gpus))]
    if name not in choices:
        raise ValueError(
            f"device={name!r} is not available on this machine. "
            f"Choose one of {', '.join(map(repr, choices))}."
        )
    if name not in ("auto", "cuda") or not n_gpus:
        return torch.device("cpu" if name == "auto" else name)
    rank = os.environ.get("LOCAL_RANK") if distributed and n_gpus > 1 else None
    if rank is not None and int(rank) >= n_gpus:
        raise ValueError(
            f"LOCAL_RANK is {rank}, but this machine has {n_gpus} GPUs. Start one process for each."
        )
    current = torch.cuda.current_device() if torch.cuda.is_initialized() else 0
    return torch.device("cuda", current if rank is None else int(rank))


def memory_of(device: torch.device) -> int:
    """The device's memory in bytes. For the host, a container's limit counts too."""
    if device.type == "cuda":
        return torch.cuda.mem_get_info(device)[1]
    limits = [psutil.virtual_memory().total]
    for name in _CGROUP_LIMITS:
        try:
            limits.append(int(Path(name).read_text()))
        except (OSError, ValueError):
            continue
    return min(limits)
