"""Bring the record of edits in a file of format 3 up to date.

A *part* is a topic of the network, an added topic, or a piece that a split made. A *leaf* is a part
that no split has divided. Format 3 numbered only the leaves, and kept running sums only for them.
Now every part keeps its number, so the divided ones are put back, with sums that are estimated from
those of their pieces.
"""

from typing import Any

import numpy as np

from sktopics._topics.placement import DIVIDED, DROPPED, Split

# The arrays whose last axis had an entry for each leaf, and now has one for each part.
_ARRAYS_BY_PART = (
    "profiles.centroids",
    "profiles.sizes",
    "sums.centroids",
    "sums.usage",
    "sums.mass",
)

# The least that a column's sum counts as, so that a column of zeros stays zero when it is scaled.
_LEAST_SUM = 1e-30

# Added to each part's share of a word, so that a word which none of them uses is divided evenly.
_SMOOTHING = 1e-12


def restore_divided_parts(state: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """Number all parts in the record of edits, and give each its running sums, in place."""
    edits = state["edits"]
    word_shares = _word_shares_of_parts(edits["gates"], arrays)
    n_parts = word_shares.shape[1]
    leaves, splits = _renumber_rules(edits["gates"], n_network_topics=arrays["tally"].shape[1])

    owners = [DIVIDED] * n_parts
    for leaf, owner in zip(leaves, edits["owners"], strict=True):
        owners[leaf] = max(owner, DROPPED)
    edits["owners"] = owners

    for name in arrays.keys() & _ARRAYS_BY_PART:
        arrays[name] = _sums_of_parts(arrays[name], leaves, splits, word_shares)


def _word_shares_of_parts(rules: list[dict[str, Any]], arrays: dict[str, np.ndarray]) -> np.ndarray:
    """Return each part's distribution over the words, of shape (n_words, n_parts).

    The teacher's sums have those of the network's topics. The array of each split or addition ends
    with the square roots of those of the parts that it made.
    """
    n_words = len(arrays["profiles.centroids"])
    blocks = [_normalize_columns(arrays["tally"][:n_words])]
    for number, rule in enumerate(rules):
        table = arrays[f"gates.{number}"]
        if not 0 < rule["n_new"] <= table.shape[1]:
            raise ValueError("An edit's number of new topics does not match its array.")
        roots = table[:, -rule["n_new"] :]
        blocks.append(_normalize_columns(roots**2))
    return np.hstack(blocks)


def _renumber_rules(
    rules: list[dict[str, Any]], n_network_topics: int
) -> tuple[list[int], list[Split]]:
    """Make each rule name the parts that it replaced, and return the leaves and the splits.

    A rule records one split or addition. It gave places among the leaves of its time.
    """
    n_parts = n_network_topics
    leaves = list(range(n_parts))
    splits = []
    for rule in rules:
        new_parts = list(range(n_parts, n_parts + rule["n_new"]))
        n_parts += len(new_parts)
        replaced = [leaves[place] for place in rule["replaced"]]
        rule["replaced"] = replaced
        leaves = [part for part in leaves if part not in replaced] + new_parts
        if replaced:
            splits.append(Split(replaced, new_parts))
    return leaves, splits


def _sums_of_parts(
    sums_of_leaves: np.ndarray, leaves: list[int], splits: list[Split], word_shares: np.ndarray
) -> np.ndarray:
    """Return running sums for all parts. Those that a split replaced share its pieces' total.

    A sum over documents is divided evenly among them, and a word's sum by how much each uses it.
    """
    n_parts = word_shares.shape[1]
    sums = np.zeros((*sums_of_leaves.shape[:-1], n_parts), sums_of_leaves.dtype)
    sums[..., leaves] = sums_of_leaves
    for split in reversed(splits):  # A later split may have divided an earlier one's pieces.
        total = sums[..., split.pieces].sum(axis=-1, keepdims=True)
        if total.ndim == 1:
            sums[split.replaced] = total * (1 / len(split.replaced))
        else:
            portions = _normalize_columns(word_shares[:, split.replaced].T + _SMOOTHING).T
            sums[..., split.replaced] = total * portions
    return sums


def _normalize_columns(table: np.ndarray) -> np.ndarray:
    return table / np.maximum(table.sum(axis=0), _LEAST_SUM)
