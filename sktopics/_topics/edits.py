"""How an edited model's topics follow from its network's.

An edit never touches the network. Its outputs are the first parts of a document, and each split or
addition is a gate that makes more. Each part then belongs to a topic, or has been dropped or
divided. Running sums are kept for every part, so that a merge loses nothing and can undo a split.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from sktopics._topics.edit_rules import EditRule
from sktopics._topics.placement import DIVIDED, Lineage, Placement, Split


@dataclass(frozen=True)
class Edits:
    rules: list[EditRule]
    owners: list[int]  # each part's topic, or DROPPED or DIVIDED
    names: list[str | None]  # for each topic
    history: list[dict[str, Any]]  # each edit, and what it made of each topic

    @classmethod
    def none(cls, n_topics: int) -> Self:
        return cls([], list(range(n_topics)), [None] * n_topics, [])

    @property
    def is_edited(self) -> bool:
        return bool(self.history) or any(self.names)

    @property
    def n_fitted(self) -> int:
        """The number of the network's topics."""
        return len(self.owners) - sum(rule.n_new for rule in self.rules)

    @cached_property
    def lineage(self) -> Lineage:
        splits = [Split(rule.replaced, parts) for rule, parts in self.made() if rule.replaced]
        return Lineage(self.owners, splits)

    def made(self) -> Iterator[tuple[EditRule, list[int]]]:
        """Each gate, with the parts that it makes."""
        first = self.n_fitted
        for rule in self.rules:
            yield rule, list(range(first, first + rule.n_new))
            first += rule.n_new

    def origins(self) -> list[list[int]]:
        """For each topic, the fit's own topics that it comes from."""
        origins: list[list[int]] = [[] for _ in self.names]
        for first in range(self.n_fitted):
            for topic in heirs_of(first, self.history):
                origins[topic].append(first)
        return origins

    def place(self, fitted: np.ndarray, tfidf: csr_array, centroids: np.ndarray) -> Placement:
        """Pass the network's proportions through the gates. `centroids` is words x parts."""
        base = fitted
        divisions = []
        for rule in self.rules:
            if rule.replaced:
                divisions.append(rule.divide(tfidf))
            else:
                earlier = self.lineage.base[: base.shape[1]]
                base = rule.extend(base, tfidf, centroids[:, earlier])
        return Placement(self.lineage, base, divisions)

    def regrouped(self, edit: str, targets: list[int]) -> Self:
        """Give each topic a new number, which others may share, or DROPPED."""
        owners = [owner if owner < 0 else targets[owner] for owner in self.owners]
        names = [
            _joined([name for name, to in zip(self.names, targets, strict=True) if to == topic])
            for topic in range(max(targets) + 1)
        ]
        step = {"edit": edit, "became": [[to] if to >= 0 else [] for to in targets]}
        return replace(self, owners=owners, names=names, history=[*self.history, step])

    def including(self, rule: EditRule) -> Self:
        """Give the gate's new parts topics at the end. A split's first keeps the old number."""
        n_topics = len(self.names)
        kept = [self.owners[part] for part in rule.replaced[:1]]
        new = list(range(n_topics, n_topics + rule.n_new - len(kept)))
        became = [[topic, *new] if topic in kept else [topic] for topic in range(n_topics)]
        step = {"edit": "split" if kept else "add", "became": became}
        owners = [DIVIDED if owner in kept else owner for owner in self.owners]
        names = self.names + [None] * len(new)
        return type(self)([*self.rules, rule], owners + kept + new, names, [*self.history, step])

    def without(self, parts: Collection[int]) -> Self:
        """Remove parts that gates made, and number the rest anew. A gate left with none goes."""
        kept = [part for part in range(len(self.owners)) if part not in parts]
        rules = []
        for rule, made in self.made():
            columns = [column for column, part in enumerate(made) if part not in parts]
            if columns:
                replaced = [kept.index(part) for part in rule.replaced if part not in parts]
                profiles = rule.profiles if len(columns) == len(made) else rule.profiles[:, columns]
                rules.append(EditRule(profiles, len(columns), replaced))
        return replace(self, rules=rules, owners=[self.owners[part] for part in kept])

    def pack(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        rules = [{"n_new": rule.n_new, "replaced": rule.replaced} for rule in self.rules]
        values = {"owners": self.owners, "names": self.names, "history": self.history}
        arrays = {f"gates.{i}": rule.profiles for i, rule in enumerate(self.rules)}
        return {"gates": rules, **values}, arrays

    @classmethod
    def unpack(cls, values: dict[str, Any], arrays: dict[str, Any], sizes: dict[str, Any]) -> Self:
        """A file may be a stranger's, so all that later code relies on is checked."""
        rules = []
        divided = []
        n_parts = sizes["n_topics"]
        for i, item in enumerate(values["gates"]):
            rule = EditRule(
                arrays[f"gates.{i}"].astype(np.float32), item["n_new"], item["replaced"]
            )
            _require(rule.profiles.ndim == 2 and len(rule.profiles) == sizes["n_words"])
            _require(bool((rule.profiles >= 0).all()))
            _require(_are_numbers([rule.n_new], 1, rule.profiles.shape[1] + 1))
            _require(_are_numbers(rule.replaced, 0, n_parts))
            _require(not (rule.replaced and rule.has_rivals))
            rules.append(rule)
            divided += rule.replaced
            n_parts += rule.n_new
        edits = cls(rules, values["owners"], values["names"], values["history"])
        n_topics = len(edits.names)
        _require(isinstance(edits.names, list) and n_topics > 0)
        _require(all(name is None or isinstance(name, str) for name in edits.names))
        _require(len(edits.owners) == n_parts and _are_numbers(edits.owners, DIVIDED, n_topics))
        _require(sorted(divided) == np.flatnonzero(np.equal(edits.owners, DIVIDED)).tolist())
        _require(set(range(n_topics)) <= set(edits.owners))
        _require(bool(edits.history) or (not rules and edits.owners == list(range(n_parts))))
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


def _joined(names: list[str | None]) -> str | None:
    """A merged topic's name. One of its members' would hide the others."""
    given = list(dict.fromkeys(name for name in names if name))
    return " + ".join(given if len(given) <= 3 else [*given[:2], f"{len(given) - 2} more"]) or None


def _are_numbers(values: Any, least: int, end: int) -> bool:
    return isinstance(values, list) and all(type(v) is int and least <= v < end for v in values)


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("The record of edits does not match the network.")
