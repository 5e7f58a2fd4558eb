"""Refuse a model that cannot fit in memory, before any of it is allocated."""

from typing import Any

import torch

from sktopics._counts.rows import CPU
from sktopics._fit.devices import memory_of
from sktopics._fit.spec import Spec


def check_memory(
    spec: Spec, sizes: dict[str, Any], n_columns: int, batch_rows: int, device: torch.device
) -> None:
    weights, n_words = spec.network.count_weights(sizes), sizes["n_words"]
    # Weights, two moments and a gradient; the tally, the other sums and their copies; logits.
    both = 4 * (4 * weights + 10 * n_words * spec.n_components)
    exact = spec.n_sampled_words is None or device.type != "cpu"
    needs = dict.fromkeys((device, CPU), both)
    needs[device] += 4 * exact * batch_rows * n_words
    needs[CPU] += 4 * (n_columns * spec.n_components + 20 * n_words)
    for place, need in needs.items():
        if need > memory_of(place):
            raise MemoryError(
                f"This model needs about {need / 2**30:,.1f} GiB ({weights:,} weights, for "
                f"{n_columns:,} columns), but device '{place}' has "
                f"{memory_of(place) / 2**30:,.1f} GiB. Lower the number of columns (the "
                f"vectorizer's max_features or n_features), n_components, or {spec.network.widths}."
            )
