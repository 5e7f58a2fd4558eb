"""Remove the parts that merges have made needless, so that a model does not grow with its edits.

A *part* is a topic of the network, an added topic, or a piece that a split made. A model keeps
running sums for each part, even when several have been merged into one topic.
"""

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
_MAX_SPARE_ADDITIONS = 4


@plain_torch()
def undo_merged_splits(state: FittedState) -> FittedState:
    """Return the state without the splits whose pieces are all in one topic again.

    The parts that such a split replaced take the pieces' place. No document's topic changes.
    """
    owners = list(state.edits.owners)
    needless_parts: list[int] = []
    # The latest comes first, since undoing it may bring an earlier split's pieces together.
    for split in reversed(state.edits.lineage.splits):
        topic = owners[split.pieces[0]]
        if topic >= 0 and all(owners[piece] == topic for piece in split.pieces):
            needless_parts += split.pieces
            for part in split.replaced:
                owners[part] = topic
    state = replace(state, edits=replace(state.edits, owners=owners))
    return _remove_parts(state, needless_parts)


def fuse_spare_additions(state: FittedState) -> FittedState:
    """Return a state in which few added parts share a topic with another added part.

    While there are too many, the two most alike of those that share a topic become one part.
    """
    while True:
        word_shares = _added_word_shares(state.edits)
        groups = _group_by_topic(state.edits, list(word_shares))
        n_spare = len(word_shares) - len(groups)
        if n_spare <= _MAX_SPARE_ADDITIONS:
            return state
        kept, removed = _most_alike_pair(groups, word_shares)
        state = _fuse_parts(state, kept, removed)


def _added_word_shares(edits: Edits) -> dict[int, np.ndarray]:
    """Map each added part to its column in its rule: word shares, times the part's strength.

    Parts whose rule holds the earlier topics too have no such column, and are never fused.
    """
    word_shares = {}
    for rule, parts in edits.rules_with_parts():
        if rule.is_split or rule.holds_earlier_topics:
            continue
        for column, part in enumerate(parts):
            word_shares[part] = rule.profiles[:, column]
    return word_shares


def _group_by_topic(edits: Edits, parts: list[int]) -> list[list[int]]:
    """Group the parts that are in the same topic, or were dropped, or were split together."""
    split_of_part = {}
    for number, split in enumerate(edits.lineage.splits):
        for part in split.replaced:
            split_of_part[part] = number

    groups: dict[tuple[int, int | None], list[int]] = {}
    for part in parts:
        owner = edits.owners[part]
        split_number = split_of_part[part] if owner == DIVIDED else None
        groups.setdefault((owner, split_number), []).append(part)
    return list(groups.values())


def _most_alike_pair(
    groups: list[list[int]], word_shares: dict[int, np.ndarray]
) -> tuple[int, int]:
    """Return the two parts of one group whose words have the largest Bhattacharyya coefficient."""
    roots = {part: np.sqrt(column_shares(shares)) for part, shares in word_shares.items()}
    pairs = [pair for group in groups for pair in combinations(group, 2)]
    coefficients = [roots[first] @ roots[second] for first, second in pairs]
    return pairs[np.argmax(coefficients)]


def _fuse_parts(state: FittedState, kept: int, removed: int) -> FittedState:
    """Return a state in which one added part has taken over another's words and sums.

    A part's strength is the sum of its column, and the fused part is as strong as the stronger.
    Each part's words count by its documents, so that many small parts cannot wash out a large one.
    """
    word_shares = _added_word_shares(state.edits)
    strength = max(word_shares[kept].sum(), word_shares[removed].sum())
    sizes = state.profiles.sizes + 1  # A part may have no documents.
    pooled = sizes[kept] * column_shares(word_shares[kept])
    pooled = pooled + sizes[removed] * column_shares(word_shares[removed])
    fused_column = strength * column_shares(pooled)
    rules = []
    for rule, parts in state.edits.rules_with_parts():
        if kept in parts:
            profiles = rule.profiles.copy()
            profiles[:, parts.index(kept)] = fused_column
            rule = replace(rule, profiles=profiles)
        rules.append(rule)

    def add_to_kept(table: Tensor) -> Tensor:
        table = table.clone()
        table[..., kept] += table[..., removed]
        return table

    state = replace(
        state,
        edits=replace(state.edits, rules=rules),
        profiles=by_part.map_tables(state.profiles, add_to_kept),
        sums=by_part.map_tables(state.sums, add_to_kept),
    )
    return _remove_parts(state, [removed])


def _remove_parts(state: FittedState, parts: list[int]) -> FittedState:
    """Return the state with these parts taken out of its record of edits and its running sums."""
    kept = [part for part in range(len(state.edits.owners)) if part not in parts]
    return replace(
        state,
        edits=state.edits.remove_parts(parts),
        profiles=by_part.select_parts(state.profiles, kept),
        sums=by_part.select_parts(state.sums, kept),
    )
