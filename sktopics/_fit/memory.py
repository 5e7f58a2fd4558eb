"""Refuse a model that cannot fit in memory, before any of it is allocated."""

from typing import Any

import torch

from sktopics._counts.rows import CPU
from sktopics._fit.devices import memory_of
from sktopics._fit.spec import Spec

_FLOAT_BYTES = 4
_FLOATS_A_WEIGHT = 4  # the weight, its gradient, and Adam's two moments
_TABLES_OF_SUMS = 10  # words x topics each: the teacher's, the readout's, and their copies
_FLOATS_A_WORD = 20  # on the host, for the word totals and what is computed from them


def check_memory(
    spec: Spec, sizes: dict[str, Any], n_columns: int, batch_rows: int, device: torch.device
) -> None:
    """Raise a `MemoryError` if a network of these sizes is too large for the device or the host.

    The host needs room for the whole model too, which moves there when it is read.
    """
    n_weights = spec.network.count_weights(sizes)
    n_words = sizes["n_words"]
    model_floats = _FLOATS_A_WEIGHT * n_weights + _TABLES_OF_SUMS * n_words * spec.n_components
    floats = {device: model_floats, CPU: model_floats}  # one item, if the device is the CPU
    if spec.n_sampled_words is None or device.type != "cpu":  # a step has a logit for every word
        floats[device] += batch_rows * n_words
    components_floats = n_columns * spec.n_components
    floats[CPU] += components_floats + _FLOATS_A_WORD * n_words
    for place, n_floats in floats.items():
        needed = _FLOAT_BYTES * n_floats
        available = memory_of(place)
        if needed > available:
            raise MemoryError(
                f"This model needs about {needed / 2**30:,.1f} GiB ({n_weights:,} weights, for "
                f"{n_columns:,} columns), but device '{place}' has "
                f"{available / 2**30:,.1f} GiB. Lower the number of columns (the "
                f"vectorizer's max_features or n_features), n_components, or "
                f"{spec.network.width_parameters}."
            )
