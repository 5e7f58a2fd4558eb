"""Choose a device, and know how much memory it has."""

from pathlib import Path

import psutil
import torch

_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def resolve_device(device: str | torch.device) -> torch.device:
    gpus = []
    if torch.cuda.is_available():
        gpus = ["cuda", *(f"cuda:{i}" for i in range(torch.cuda.device_count()))]
    if torch.backends.mps.is_available():
        gpus.append("mps")
    choices = ["auto", "cpu", *gpus]
    if str(device) not in choices:
        raise ValueError(
            f"device={str(device)!r} is not available on this machine. "
            f"Choose one of {', '.join(map(repr, choices))}."
        )
    return torch.device([*gpus, "cpu"][0] if device == "auto" else device)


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
