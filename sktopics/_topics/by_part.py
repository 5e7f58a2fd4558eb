"""Select and replace the columns of a model's running sums.

The sums are dataclasses (`Profiles`, `Headings`, `TopicSums`) whose tables have a column for each
part: a topic of the network, or one that an edit made. Every function here treats all such tables
of a dataclass alike. A model whose readout keeps no sums has None, which is passed through.
"""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

Sums = TypeVar("Sums", bound=Any)

# The fields that describe the whole corpus, and have no column for each part.
_CORPUS_FIELDS = ("fits", "overall")


def map_tables(sums: Sums, function: Callable[..., Tensor], *others: Any) -> Sums:
    """Return `sums` with each table replaced by ``function(table, *the same table of others)``.

    The function gets tensors, with the parts on their last axis. A NumPy field stays an array.
    """
    if sums is None:
        return sums
    tables: dict[str, Tensor | np.ndarray] = {}
    for field in fields(sums):
        if field.name in _CORPUS_FIELDS:
            continue
        table = getattr(sums, field.name)
        other_tables = [_as_tensor(getattr(other, field.name)) for other in others]
        result = function(_as_tensor(table), *other_tables).contiguous()
        tables[field.name] = result if isinstance(table, Tensor) else result.numpy()
    return replace(sums, **tables)


def select_parts(sums: Sums, columns: Sequence[int]) -> Sums:
    """Return the sums of just these parts, in this order."""

    def select(table: Tensor) -> Tensor:
        if list(columns) == list(range(table.shape[-1])):
            return table
        return table.index_select(-1, _as_index(columns, table.device))

    return map_tables(sums, select)


def replace_parts(sums: Sums, columns: Sequence[int], new: Sums) -> Sums:
    """Return `sums` with these parts' columns replaced by the last columns of `new`."""

    def put(table: Tensor, source: Tensor) -> Tensor:
        last_columns = source[..., -len(columns) :]
        return table.index_copy(-1, _as_index(columns, table.device), last_columns)

    return map_tables(sums, put, new)


def with_totals(sums: Sums, source: Sums) -> Sums:
    """Return `sums` with the fields that describe the whole corpus taken from `source`."""
    if sums is None:
        return sums
    totals = {name: getattr(source, name) for name in _CORPUS_FIELDS if hasattr(source, name)}
    return replace(sums, **totals)


def _as_tensor(table: Tensor | np.ndarray) -> Tensor:
    if isinstance(table, Tensor):
        return table
    return torch.from_numpy(table.copy())  # torch warns of an array that is read-only


def _as_index(columns: Sequence[int], device: torch.device) -> Tensor:
    return torch.tensor(list(columns), dtype=torch.long).to(device)
