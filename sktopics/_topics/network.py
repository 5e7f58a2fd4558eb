"""What a fitted state needs of its network, and how the network is copied."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any, ClassVar, Protocol

import torch
from torch import Tensor, nn

from sktopics._counts.rows import SparseRows, copy_table


class Network(Protocol):
    """The weights of a fitted model, for inference only.

    `sktopics._fit.networks.network.TopicNetwork` implements this, and describes each member.
    """

    topic_attribute: ClassVar[str | None]
    n_words: int
    n_topics: int
    seeds: Tensor

    def topic_logits(self, x: SparseRows) -> Tensor: ...

    def word_logits(self, theta: Tensor) -> Tensor: ...

    def place_topics(self, shares: Tensor) -> Tensor: ...

    def attributes(self) -> dict[str, Tensor]: ...

    def word_tables(self) -> list[Tensor]: ...

    def named_parameters(self) -> Iterator[tuple[str, nn.Parameter]]: ...

    def buffers(self) -> Iterator[Tensor]: ...


def copy_network(network: Network, device: torch.device, rows: Tensor | None = None) -> Network:
    """Return a copy on `device` that shares no tensor with the network.

    With `rows`, the copy's word `i` is the network's word `rows[i]`.
    """
    rows_by_table = {} if rows is None else dict.fromkeys(network.word_tables(), rows)
    copies: dict[int, Any] = {}  # `deepcopy` takes these in place of the objects with these ids
    for _, weight in network.named_parameters():
        values = copy_table(weight, device, rows_by_table.get(weight))
        copies[id(weight)] = nn.Parameter(values, weight.requires_grad)
    for buffer in network.buffers():
        copies[id(buffer)] = copy_table(buffer, device, rows_by_table.get(buffer))
    result = deepcopy(network, copies)
    if rows is not None:
        result.n_words = len(rows)
    return result


def is_word_table(name: str) -> bool:
    """Return whether a network's parameter of this dotted name has a row for each word."""
    last_name = name.rpartition(".")[2]
    return last_name.startswith("word_")
