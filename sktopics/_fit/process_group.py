"""The processes that train one model together."""

from inspect import signature
from typing import Any

import numpy as np
import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel


class ProcessGroup:
    """The ranks of torch.distributed's default process group, or else this process alone."""

    def __init__(self, device: torch.device, together: bool) -> None:
        if together and not (distributed.is_available() and distributed.is_initialized()):
            raise RuntimeError(
                "distributed=True needs a process group. Start the script with torchrun, and "
                "call torch.distributed.init_process_group() before fit."
            )
        self.device, self.together = device, together
        self.rank = distributed.get_rank() if together else 0
        self.size = distributed.get_world_size() if together else 1

    def total(self, array: np.ndarray) -> np.ndarray:
        """The sum of every member's array."""
        if not self.together:
            return array
        tensor = torch.tensor(np.ascontiguousarray(array), device=self.device)
        return self.all_reduce(tensor).numpy(force=True)

    def all_reduce(self, tensor: Tensor) -> Tensor:
        """Like `total`, in place, for a tensor on the device."""
        if self.together:
            distributed.all_reduce(tensor)
        return tensor

    def gather(self, item: Any) -> list[Any]:
        """Every member's item, in the order of their ranks."""
        items = [item] * self.size
        if self.together:
            # NCCL sends objects from the current device, which would be the first for every rank.
            with torch.cuda.device(self.device if self.device.type == "cuda" else -1):
                distributed.all_gather_object(items, item)
        return items

    def wrap(self, module: nn.Module) -> nn.Module:
        """The module to call in a training step, as long as the same weights train."""
        if not (self.together and any(param.requires_grad for param in module.parameters())):
            return module
        self.agree(module)
        # Buffers need not be sent at every step. torch renamed the option that says so.
        renamed = "forward_sync_buffers" in signature(DistributedDataParallel).parameters
        options: Any = {"forward_sync_buffers" if renamed else "broadcast_buffers": False}
        return DistributedDataParallel(module, **options)

    def agree(self, module: nn.Module) -> None:
        """Give every member the first one's buffers."""
        for buffer in module.buffers():
            if self.together and buffer.numel():
                distributed.broadcast(buffer, 0)
