"""Pick and place the columns of a state's running sums, which have one for each part."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

Sums = TypeVar("Sums", bound=Any)  # `Profiles`, a readout's sums, or None

_WHOLE_CORPUS = ("fits", "overall")  # the fields that have no columns


def changed(sums: Sums, change: Callable[..., Tensor], *others: Any) -> Sums:
    """Apply `change` to each table of `sums`, together with the same table of the `others`."""
    if sums is None:
        return sums
    tables = {}
    for name in (item.name for item in fields(sums) if item.name not in _WHOLE_CORPUS):
        given = [_as_tensor(getattr(each, name)) for each in (sums, *others)]
        table = change(*given).contiguous()
        tables[name] = table if isinstance(getattr(sums, name), Tensor) else table.numpy()
    return replace(sums, **tables)


def taking(sums: Sums, columns: Sequence[int]) -> Sums:
    """The sums of these parts."""
    return changed(sums, lambda table: _columns(table, columns))


def putting(sums: Sums, columns: Sequence[int], new: Sums) -> Sums:
    """`sums`, with these parts' columns replaced by the last ones of `new`."""

    def put(table: Tensor, source: Tensor) -> Tensor:
        return table.index_copy(-1, _index(columns, table), source[..., -len(columns) :])

    return changed(sums, put, new)


def with_totals(sums: Sums, source: Sums) -> Sums:
    """`sums`, with what `source` knows of the whole corpus."""
    totals = {name: getattr(source, name) for name in _WHOLE_CORPUS if hasattr(source, name)}
    return replace(sums, **totals) if totals else sums


def _as_tensor(table: Tensor | np.ndarray) -> Tensor:
    return table if isinstance(table, Tensor) else torch.from_numpy(table.copy())


def _columns(table: Tensor, columns: Sequence[int]) -> Tensor:
    is_all = list(columns) == list(range(table.shape[-1]))
    return table if is_all else table.index_select(-1, _index(columns, table))


def _index(columns: Sequence[int], table: Tensor) -> Tensor:
    return torch.tensor(list(columns), dtype=torch.long).to(table.device)
