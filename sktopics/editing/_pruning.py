"""Remove the parts that merges have made needless, so that a model does not grow with its edits."""

from dataclasses import replace
from itertools import combinations

import numpy as np
from torch import Tensor

from sktopics._base.torch_modes import plain_torch
from sktopics._topics import by_part
from sktopics._topics.edit_rules import column_shares
from sktopics._topics.edits import Edits
from sktopics._topics.placement import DIVIDED
from sktopics._topics.state import FittedState

# Fusing two added parts can move a few documents, so a model keeps this many more than it needs.
_SPARE_ADDITIONS = 4


@plain_torch()
def with_splits_undone(state: FittedState) -> FittedState:
    """Undo each split whose pieces are all in one topic again. No document's topic changes."""
    owners = list(state.edits.owners)
    needless: list[int] = []
    for split in reversed(state.edits.lineage.splits):
        topics = {owners[piece] for piece in split.pieces}
        if len(topics) == 1 and (topic := topics.pop()) >= 0:
            needless += split.pieces
            for part in split.replaced:
                owners[part] = topic
    return _without(replace(state, edits=replace(state.edits, owners=owners)), needless)


def with_additions_fused(state: FittedState) -> FittedState:
    """Fuse the most alike of the added parts that share a topic, until only a few are spare."""
    while True:
        shares = _added_shares(state.edits)
        groups = _grouped(state.edits, list(shares))
        if len(shares) - len(groups) <= _SPARE_ADDITIONS:
            return state
        roots = {part: np.sqrt(column_shares(column)) for part, column in shares.items()}
        pairs = [pair for group in groups for pair in combinations(group, 2)]
        overlaps = [roots[first] @ roots[second] for first, second in pairs]
        state = _fused(state, *pairs[np.argmax(overlaps)])


def _added_shares(edits: Edits) -> dict[int, np.ndarray]:
    """Each added part's column of its gate, where that holds weighted word shares."""
    return {
        part: rule.profiles[:, column]
        for rule, parts in edits.made()
        if not (rule.replaced or rule.has_rivals)
        for column, part in enumerate(parts)
    }


def _grouped(edits: Edits, parts: list[int]) -> list[list[int]]:
    """Group the parts that are in the same topic, or were dropped, or were split together."""
    groups: dict[tuple[int, ...], list[int]] = {}
    for part in parts:
        fate = [edits.owners[part]]
        if fate == [DIVIDED]:
            fate += next(split.pieces for split in edits.lineage.splits if part in split.replaced)
        groups.setdefault(tuple(fate), []).append(part)
    return list(groups.values())


def _fused(state: FittedState, kept: int, gone: int) -> FittedState:
    """One added part takes over another's words and sums. It is as strong as the stronger."""
    shares = _added_shares(state.edits)
    strength = max(shares[kept].sum(), shares[gone].sum())
    rules = []
    for rule, parts in state.edits.made():
        profiles = rule.profiles
        if kept in parts:
            profiles = profiles.copy()
            profiles[:, parts.index(kept)] = strength * column_shares(shares[kept] + shares[gone])
        rules.append(replace(rule, profiles=profiles))

    def summed(table: Tensor) -> Tensor:
        table = table.clone()
        table[..., kept] += table[..., gone]
        return table

    state = replace(
        state,
        edits=replace(state.edits, rules=rules),
        profiles=by_part.changed(state.profiles, summed),
        sums=by_part.changed(state.sums, summed),
    )
    return _without(state, [gone])


def _without(state: FittedState, parts: list[int]) -> FittedState:
    kept = [part for part in range(len(state.edits.owners)) if part not in parts]
    return replace(
        state,
        edits=state.edits.without(parts),
        profiles=by_part.taking(state.profiles, kept),
        sums=by_part.taking(state.sums, kept),
    )
