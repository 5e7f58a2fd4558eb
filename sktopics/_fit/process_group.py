"""The processes that train one model together."""

from inspect import signature
from typing import Any

import numpy as np
import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel


class ProcessGroup:
    """The ranks of torch.distributed's default process group if `together`, or else this process.

    A fit is written once for both. Every rank must call the same methods in the same order.
    """

    def __init__(self, device: torch.device, together: bool) -> None:
        if together and not (distributed.is_available() and distributed.is_initialized()):
            raise RuntimeError(
                "distributed=True needs a process group. Start the script with torchrun, and "
                "call torch.distributed.init_process_group() before fit."
            )
        self.device = device
        self.together = together
        self.rank = distributed.get_rank() if together else 0
        self.size = distributed.get_world_size() if together else 1

    def total(self, array: np.ndarray) -> np.ndarray:
        """Return the sum of every rank's array."""
        if not self.together:
            return array
        tensor = torch.tensor(np.ascontiguousarray(array), device=self.device)
        return self.all_reduce(tensor).numpy(force=True)

    def all_reduce(self, tensor: Tensor) -> Tensor:
        """Overwrite a tensor on the device with the sum of every rank's, and return it."""
        if self.together:
            distributed.all_reduce(tensor)
        return tensor

    def gather(self, item: Any) -> list[Any]:
        """Return every rank's item, in the order of the ranks."""
        items = [item] * self.size
        if self.together:
            # NCCL sends objects from the current GPU, which would be the first for every rank.
            gpu = self.device if self.device.type == "cuda" else -1  # -1 selects none
            with torch.cuda.device(gpu):
                distributed.all_gather_object(items, item)
        return items

    def wrap(self, module: nn.Module) -> nn.Module:
        """Return what a training step calls, so that the ranks' gradients are averaged.

        The result serves only as long as no weight is frozen or unfrozen.
        """
        if not self.together or not any(weight.requires_grad for weight in module.parameters()):
            return module
        self.broadcast_buffers(module)
        # Buffers need not be sent at every step. Newer torch has another name for that option.
        options: dict[str, Any] = {"broadcast_buffers": False}
        if "forward_sync_buffers" in signature(DistributedDataParallel).parameters:
            options = {"forward_sync_buffers": False}
        return DistributedDataParallel(module, **options)

    def broadcast_buffers(self, module: nn.Module) -> None:
        """Overwrite the module's buffers on every rank with the first rank's."""
        if not self.together:
            return
        for buffer in module.buffers():
            if buffer.numel():
                distributed.broadcast(buffer, 0)
