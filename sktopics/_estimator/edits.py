"""How an edited model's topics follow from its network's.

An edit never touches the network. Its outputs are the first *parts* of a document. Each split or
addition is a gate that cuts parts into new ones. Then each part belongs to a topic, or has been
dropped. Running sums are kept for parts, so that merging and dropping lose nothing.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import torch
from scipy.sparse import csr_array
from torch.nn.functional import softplus

from sktopics._start.clusters import TEMPERATURE, standardised

SPLIT, ADDED = -1, -2
_SPLIT_POWER = 40  # high, so that a split topic's documents are still led by one of its parts
_CLEAR_LEAD = 1.5  # a document with this much more of a dropped topic than of any other has none


@dataclass(frozen=True)
class Gate:
    """Gives new parts a share of some old ones, by a document's words alone."""

    profiles: np.ndarray  # words x (the old parts, unless some are replaced; then the new ones)
    n_new: int
    replaced: list[int]  # the parts that are split, and so end. With none, all give up a share

    def apply(self, parts: np.ndarray, tfidf: csr_array) -> np.ndarray:
        fits = tfidf @ self.profiles
        if self.replaced:  # two standardised scores would tell only which is larger
            shares = (fits / np.maximum(fits.max(axis=1, keepdims=True), 1e-30)) ** _SPLIT_POWER
            shares = _as_shares(shares + np.float32(1e-6))
            whole = parts[:, self.replaced].sum(axis=1, keepdims=True)
            return np.hstack([np.delete(parts, self.replaced, axis=1), whole * shares])
        scores = (standardised(torch.from_numpy(fits)) / TEMPERATURE).clamp_min(-15)
        old, new = np.hsplit(_as_shares(softplus(scores).square().numpy()), [-self.n_new])
        return np.hstack([parts * old.sum(axis=1, keepdims=True), new])

    def carry(self, items: list[Any], new: list[Any]) -> list[Any]:
        """Turn a list with an item for each part before the gate into one for those after it."""
        return [item for part, item in enumerate(items) if part not in self.replaced] + new


@dataclass(frozen=True)
class Edits:
    gates: list[Gate]
    owners: list[int]  # each part's topic. Each dropped topic has a negative number of its own
    names: list[str | None]  # for each topic
    history: list[dict[str, Any]]  # each edit, and what it made of each topic

    @classmethod
    def none(cls, n_topics: int) -> Self:
        return cls([], list(range(n_topics)), [None] * n_topics, [])

    @property
    def is_edited(self) -> bool:
        return bool(self.history) or any(self.names)

    @property
    def dropped(self) -> list[int]:
        return [part for part, owner in enumerate(self.owners) if owner < 0]

    def members(self) -> np.ndarray:
        """Parts x topics, with a 1 at each part's topic."""
        return np.equal.outer(self.owners, np.arange(len(self.names))).astype(np.float32)

    def sources(self) -> np.ndarray:
        """Each part's number in the network, or else `SPLIT` or `ADDED`."""
        n_gained = sum(gate.n_new - len(gate.replaced) for gate in self.gates)
        numbers = list(range(len(self.owners) - n_gained))
        for gate in self.gates:
            is_added = all(numbers[part] == ADDED for part in gate.replaced)
            numbers = gate.carry(numbers, [ADDED if is_added else SPLIT] * gate.n_new)
        return np.array(numbers)

    def origins(self) -> list[list[int]]:
        """For each topic, the fit's own topics that it comes from."""
        n_fitted = len(self.history[0]["became"]) if self.history else len(self.names)
        origins: list[list[int]] = [[] for _ in self.names]
        for first in range(n_fitted):
            for topic in heirs_of(first, self.history):
                origins[topic].append(first)
        return origins

    def topics(self, parts: np.ndarray) -> np.ndarray:
        """The proportions of topics, from those of parts."""
        if not self.history:
            return parts
        sums = parts @ self.members()
        return _as_shares(sums + np.float32(1e-30)) if self.dropped else sums

    def is_dropped(self, parts: np.ndarray) -> np.ndarray:
        """Which documents belonged only to a topic that is gone."""
        gone = np.equal.outer(self.owners, np.arange(min(self.owners), 0))
        return (parts @ gone).max(axis=1) > _CLEAR_LEAD * (parts @ self.members()).max(axis=1)

    def regrouped(self, edit: str, targets: list[int]) -> Self:
        """Give each topic a new number, which others may share. With -1 it is dropped."""
        lowest = min(0, *self.owners)
        numbers = np.where(np.less(targets, 0), lowest - np.cumsum(np.less(targets, 0)), targets)
        owners = [owner if owner < 0 else int(numbers[owner]) for owner in self.owners]
        names = [
            _joined([name for name, to in zip(self.names, targets, strict=True) if to == topic])
            for topic in range(max(targets) + 1)
        ]
        step = {"edit": edit, "became": [[to] if to >= 0 else [] for to in targets]}
        return replace(self, owners=owners, names=names, history=[*self.history, step])

    def including(self, gate: Gate) -> Self:
        """Give the gate's new parts topics at the end. A split's first keeps the old number."""
        n_topics, kept = len(self.names), [self.owners[part] for part in gate.replaced[:1]]
        new = list(range(n_topics, n_topics + gate.n_new - len(kept)))
        became = [[topic, *new] if topic in kept else [topic] for topic in range(n_topics)]
        step = {"edit": "split" if kept else "add", "became": became}
        owners, names = gate.carry(self.owners, kept + new), self.names + [None] * len(new)
        return type(self)([*self.gates, gate], owners, names, [*self.history, step])

    def pack(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        gates = [{"n_new": gate.n_new, "replaced": gate.replaced} for gate in self.gates]
        arrays = {f"gates.{i}": gate.profiles for i, gate in enumerate(self.gates)}
        return vars(self) | {"gates": gates}, arrays

    @classmethod
    def unpack(cls, values: dict[str, Any], arrays: dict[str, Any], sizes: dict[str, Any]) -> Self:
        """A file may be a stranger's, so all that later code relies on is checked."""
        gates, n_parts = [], sizes["n_topics"]
        for i, item in enumerate(values["gates"]):
            n_new, replaced, profiles = item["n_new"], item["replaced"], arrays[f"gates.{i}"]
            _require(_are_numbers([n_new], 1, profiles.size + 1) and (profiles >= 0).all())
            _require(_are_numbers(replaced, 0, n_parts) and len(set(replaced)) == len(replaced))
            n_parts += n_new - len(replaced)
            _require(profiles.shape == (sizes["n_words"], n_new if replaced else n_parts))
            gates.append(Gate(profiles.astype(np.float32), n_new, replaced))
        edits = cls(gates, values["owners"], values["names"], values["history"])
        n_topics = len(edits.names)
        _require(isinstance(edits.names, list) and n_topics > 0)
        _require(all(name is None or isinstance(name, str) for name in edits.names))
        _require(len(edits.owners) == n_parts and _are_numbers(edits.owners, -n_parts, n_topics))
        _require(set(range(n_topics)) <= set(edits.owners))
        _require(bool(edits.history) or (not gates and edits.owners == list(range(n_parts))))
        for edit in reversed(edits.history):
            _require(all(_are_numbers(heirs, 0, n_topics) for heirs in edit["became"]))
            n_topics = len(edit["became"])
        _require(n_topics == sizes["n_topics"])
        return edits


def heirs_of(topic: int, history: list[dict[str, Any]]) -> list[int]:
    """What these edits made of a topic. One that kept its place comes first."""
    heirs = [topic]
    for edit in history:
        heirs = list(dict.fromkeys(new for old in heirs for new in edit["became"][old]))
    return heirs


def _as_shares(rows: np.ndarray) -> np.ndarray:
    return rows / rows.sum(axis=1, keepdims=True)


def _joined(names: list[str | None]) -> str | None:
    """A merged topic's name. One of its members' would hide the others."""
    given = list(dict.fromkeys(name for name in names if name))
    return " + ".join(given if len(given) <= 3 else [*given[:2], f"{len(given) - 2} more"]) or None


def _are_numbers(values: Any, least: int, end: int) -> bool:
    return isinstance(values, list) and all(type(v) is int and least <= v < end for v in values)


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("The record of edits does not match the network.")
