"""Refuse a model that cannot fit in memory, before any of it is allocated."""

from typing import Any

import torch

from sktopics._estimator.spec import Spec
from sktopics._training.devices import memory_of


def check_memory(spec: Spec, sizes: dict[str, Any], batch_rows: int, device: torch.device) -> None:
    weights, n_words = spec.network.count_weights(sizes), sizes["n_words"]
    # Weights, two moments and a gradient; the tally, the other sums and their copies; logits.
    exact = spec.n_sampled_words is None or device.type != "cpu"
    on_device = 4 * (4 * weights + exact * batch_rows * n_words)
    on_host = 4 * (3 * weights + 10 * n_words * spec.n_components + 20 * n_words)
    needs = {device: on_device, torch.device("cpu"): on_host}
    if device.type == "cpu":
        needs[device] = on_device + on_host - 12 * weights
    for place, need in needs.items():
        if need > memory_of(place):
            raise MemoryError(
                f"This model needs about {need / 2**30:,.1f} GiB ({weights:,} weights, for "
                f"{n_words:,} columns), but device '{place}' has "
                f"{memory_of(place) / 2**30:,.1f} GiB. Lower the number of columns (the "
                f"vectorizer's max_features or n_features), n_components, or {spec.network.widths}."
            )
