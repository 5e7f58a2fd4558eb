"""The processes that train one model together."""

from inspect import signature
from typing import Any, TypeVar

import numpy as np
import torch
from torch import distributed, nn
from torch.nn.parallel import DistributedDataParallel

T = TypeVar("T")


class Team:
    """A single process."""

    rank, size = 0, 1

    def total(self, array: np.ndarray) -> np.ndarray:
        """The sum of every member's array."""
        return array

    def gather(self, item: T) -> list[T]:
        """Every member's item, in the order of their ranks."""
        return [item]

    def wrap(self, module: nn.Module) -> nn.Module:
        """The module to call in a training step."""
        return module

    def agree(self, module: nn.Module) -> None:
        """Give every member the first one's buffers."""


class DistributedTeam(Team):
    """The ranks of torch.distributed's default process group."""

    def __init__(self, device: torch.device) -> None:
        if not (distributed.is_available() and distributed.is_initialized()):
            raise RuntimeError(
                "distributed=True needs a process group. Start the script with torchrun, and "
                "call torch.distributed.init_process_group() before fit."
            )
        self.rank, self.size = distributed.get_rank(), distributed.get_world_size()
        self._device = device

    def total(self, array: np.ndarray) -> np.ndarray:
        tensor = torch.tensor(np.ascontiguousarray(array), device=self._device)
        distributed.all_reduce(tensor)
        return tensor.numpy(force=True)

    def gather(self, item: T) -> list[T]:
        items: list[Any] = [None] * self.size
        distributed.all_gather_object(items, item)
        return items

    def wrap(self, module: nn.Module) -> nn.Module:
        self.agree(module)
        # Buffers need not be sent at every step. torch renamed the option that says so.
        renamed = "forward_sync_buffers" in signature(DistributedDataParallel).parameters
        options: dict[str, Any] = {
            "forward_sync_buffers" if renamed else "broadcast_buffers": False
        }
        return DistributedDataParallel(module, **options)

    def agree(self, module: nn.Module) -> None:
        for buffer in module.buffers():
            if buffer.numel():
                distributed.broadcast(buffer, 0)
