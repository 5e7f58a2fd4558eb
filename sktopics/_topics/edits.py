"""The record of a model's edits, from which its topics follow.

An edit never touches the network. The network's topics are the first *parts*, and each split or
addition is an `EditRule` that makes more. Each part belongs to a topic, or has been dropped, or has
been divided by a split. A merge only gives several parts the same topic. Running sums are kept for
every part, so that a merge loses nothing and can undo a split.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from sktopics._topics.edit_rules import EditRule
from sktopics._topics.placement import DIVIDED, DROPPED, Lineage, Placement, Split

# A merged topic's name has at most this many items. The last counts any names that are left out.
_MAX_JOINED_NAMES = 3


@dataclass(frozen=True)
class Edits:
    """All that has been done to a model's topics since it was fitted.

    An entry of `history` is ``{"edit": kind, "became": lists}``, where ``lists[k]`` has the
    numbers, after that edit, of what was topic k before it.
    """

    rules: list[EditRule]  # the splits and additions, in the order in which they were made
    owners: list[int]  # each part's topic, or DROPPED or DIVIDED
    names: list[str | None]  # each topic's name
    history: list[dict[str, Any]]  # an entry for each merge, drop, split and addition

    @classmethod
    def none(cls, n_topics: int) -> Self:
        """Return the record of a model that has not been edited."""
        return cls(rules=[], owners=list(range(n_topics)), names=[None] * n_topics, history=[])

    @property
    def is_edited(self) -> bool:
        """Whether any topic has been changed or named."""
        return bool(self.history) or any(self.names)

    @property
    def n_fitted(self) -> int:
        """The number of the network's topics."""
        return len(self.owners) - sum(rule.n_new for rule in self.rules)

    @cached_property
    def lineage(self) -> Lineage:
        """How the parts descend from each other, and which topic each belongs to."""
        splits = []
        for rule, parts in self.rules_with_parts():
            if rule.is_split:
                splits.append(Split(rule.replaced, parts))
        return Lineage(self.owners, splits)

    def rules_with_parts(self) -> Iterator[tuple[EditRule, list[int]]]:
        """Yield each rule, with the numbers of the parts that it makes."""
        first = self.n_fitted
        for rule in self.rules:
            yield rule, list(range(first, first + rule.n_new))
            first += rule.n_new

    def origins(self) -> list[list[int]]:
        """Return, for each topic, the network's topics that it comes from."""
        origins: list[list[int]] = [[] for _ in self.names]
        for fitted_topic in range(self.n_fitted):
            for topic in successors_of(fitted_topic, self.history):
                origins[topic].append(fitted_topic)
        return origins

    def place(self, fitted: np.ndarray, tfidf: csr_array, centroids: np.ndarray) -> Placement:
        """Apply the rules to some documents, and return where they lie among the parts.

        `fitted` holds their proportions of the network's topics, and `tfidf` their log-tf-idf rows.
        `centroids` is the model's, words x parts.
        """
        base = fitted
        divisions = []
        for rule in self.rules:
            if rule.is_split:
                divisions.append(rule.divide(tfidf))
            else:
                earlier_topics = self.lineage.base[: base.shape[1]]
                base = rule.extend(base, tfidf, centroids[:, earlier_topics])
        return Placement(self.lineage, base, divisions)

    def renumber_topics(self, edit: str, targets: list[int]) -> Self:
        """Return the record after a merge or a drop, whose kind `edit` names.

        Topic k gets the number ``targets[k]``, which others may share, or is DROPPED.
        """
        owners = [owner if owner < 0 else targets[owner] for owner in self.owners]
        members_names: list[list[str | None]] = [[] for _ in range(max(targets) + 1)]
        became: list[list[int]] = []
        for name, target in zip(self.names, targets, strict=True):
            if target == DROPPED:
                became.append([])
            else:
                became.append([target])
                members_names[target].append(name)
        return replace(
            self,
            owners=owners,
            names=[_join_names(names) for names in members_names],
            history=[*self.history, {"edit": edit, "became": became}],
        )

    def add_rule(self, rule: EditRule) -> Self:
        """Return the record after a split or an addition.

        Each new part is a new topic at the end, but a split's first keeps the old topic's number.
        """
        n_topics = len(self.names)
        became = [[topic] for topic in range(n_topics)]
        if rule.is_split:
            edit = "split"
            old_topic = self.owners[rule.replaced[0]]
            new_topics = list(range(n_topics, n_topics + rule.n_new - 1))
            became[old_topic] += new_topics
            owners = [DIVIDED if owner == old_topic else owner for owner in self.owners]
            owners += [old_topic, *new_topics]
        else:
            edit = "add"
            new_topics = list(range(n_topics, n_topics + rule.n_new))
            owners = self.owners + new_topics
        return type(self)(
            rules=[*self.rules, rule],
            owners=owners,
            names=self.names + [None] * len(new_topics),
            history=[*self.history, {"edit": edit, "became": became}],
        )

    def remove_parts(self, parts: Collection[int]) -> Self:
        """Return the record without these parts, which rules made, and with the rest renumbered.

        A rule that is left with no part is removed too.
        """
        kept = [part for part in range(len(self.owners)) if part not in parts]
        rules = []
        for rule, own_parts in self.rules_with_parts():
            columns = [column for column, part in enumerate(own_parts) if part not in parts]
            if not columns:
                continue
            profiles = rule.profiles
            if len(columns) < len(own_parts):
                profiles = profiles[:, columns]
            replaced = [kept.index(part) for part in rule.replaced if part not in parts]
            rules.append(EditRule(profiles, len(columns), replaced))
        return replace(self, rules=rules, owners=[self.owners[part] for part in kept])

    def pack(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Return the values and the arrays for a model file, which calls the rules "gates"."""
        values = {
            "gates": [{"n_new": rule.n_new, "replaced": rule.replaced} for rule in self.rules],
            "owners": self.owners,
            "names": self.names,
            "history": self.history,
        }
        arrays = {f"gates.{number}": rule.profiles for number, rule in enumerate(self.rules)}
        return values, arrays

    @classmethod
    def unpack(cls, values: dict[str, Any], arrays: dict[str, Any], sizes: dict[str, Any]) -> Self:
        """Rebuild the record from what `pack` returned, for a network of these `sizes`.

        The file may be a stranger's, so all that later code relies on is checked.
        """
        rules = []
        n_parts = sizes["n_topics"]
        for number, item in enumerate(values["gates"]):
            profiles = arrays[f"gates.{number}"].astype(np.float32)
            rule = EditRule(profiles, item["n_new"], item["replaced"])
            _check_rule(rule, sizes["n_words"], n_parts)
            rules.append(rule)
            n_parts += rule.n_new
        edits = cls(rules, values["owners"], values["names"], values["history"])
        _check_topics(edits, n_parts)
        _check_history(edits, sizes["n_topics"])
        return edits


def successors_of(topic: int, history: list[dict[str, Any]]) -> list[int]:
    """Return the topics that `topic` has become after these edits, each an entry of a history.

    The one that took its place comes first. A dropped topic has become none.
    """
    topics = [topic]
    for edit in history:
        successors = []
        for old_topic in topics:
            successors += edit["became"][old_topic]
        topics = list(dict.fromkeys(successors))
    return topics


def _join_names(names: list[str | None]) -> str | None:
    """Return a merged topic's name, such as "a + b". One member's name would hide the others."""
    items = list(dict.fromkeys(name for name in names if name))
    if len(items) > _MAX_JOINED_NAMES:
        n_shown = _MAX_JOINED_NAMES - 1
        items = [*items[:n_shown], f"{len(items) - n_shown} more"]
    return " + ".join(items) or None


def _check_rule(rule: EditRule, n_words: int, n_earlier_parts: int) -> None:
    """Refuse a rule from a file unless its table and its parts fit the model."""
    _require(rule.profiles.ndim == 2 and len(rule.profiles) == n_words)
    _require(bool((rule.profiles >= 0).all()))
    _require(_are_in_range([rule.n_new], 1, rule.profiles.shape[1] + 1))
    _require(_are_in_range(rule.replaced, 0, n_earlier_parts))
    _require(not (rule.is_split and rule.holds_earlier_topics))


def _check_topics(edits: Edits, n_parts: int) -> None:
    """Refuse a record from a file unless each part has an owner, and each topic has a part."""
    n_topics = len(edits.names)
    _require(isinstance(edits.names, list) and n_topics > 0)
    _require(all(name is None or isinstance(name, str) for name in edits.names))
    _require(len(edits.owners) == n_parts and _are_in_range(edits.owners, DIVIDED, n_topics))
    _require(set(range(n_topics)) <= set(edits.owners))

    replaced = [part for rule in edits.rules for part in rule.replaced]
    divided = [part for part, owner in enumerate(edits.owners) if owner == DIVIDED]
    _require(sorted(replaced) == divided)


def _check_history(edits: Edits, n_fitted: int) -> None:
    """Refuse a record from a file unless its history leads from `n_fitted` topics to its own."""
    if not edits.history:
        _require(not edits.rules and edits.owners == list(range(n_fitted)))
    n_topics = len(edits.names)
    for edit in reversed(edits.history):
        _require(all(_are_in_range(topics, 0, n_topics) for topics in edit["became"]))
        n_topics = len(edit["became"])
    _require(n_topics == n_fitted)


def _are_in_range(values: Any, start: int, stop: int) -> bool:
    """Return whether `values` is a list of plain integers from `start` up to `stop`."""
    if not isinstance(values, list):
        return False
    return all(type(value) is int and start <= value < stop for value in values)


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("The record of edits does not match the network.")
