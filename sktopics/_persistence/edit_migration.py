"""Bring the record of edits in a file of format 3 up to date.

There, a split took the parts that it replaced out of the numbering, and out of the running sums.
They are put back, with sums that are estimated from those of their pieces.
"""

from typing import Any

import numpy as np

from sktopics._topics.placement import DIVIDED, DROPPED, Split

_BY_PART = (
    "profiles.centroids",
    "profiles.sizes",
    "sums.centroids",
    "sums.usage",
    "sums.mass",
)


def restore_divided_parts(state: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    edits = state["edits"]
    word_shares = _shares(arrays["tally"][: len(arrays["profiles.centroids"])])
    leaves = list(range(word_shares.shape[1]))
    splits = []
    for number, rule in enumerate(edits["gates"]):
        first = word_shares.shape[1]
        roots = arrays[f"gates.{number}"][:, -rule["n_new"] :]
        word_shares = np.hstack([word_shares, _shares(roots**2)])
        made = list(range(first, word_shares.shape[1]))
        rule["replaced"] = [leaves[place] for place in rule["replaced"]]
        leaves = [part for part in leaves if part not in rule["replaced"]] + made
        if rule["replaced"]:
            splits.append(Split(rule["replaced"], made))

    n_parts = word_shares.shape[1]
    owners = dict(zip(leaves, edits["owners"], strict=True))
    edits["owners"] = [
        max(owners[part], DROPPED) if part in owners else DIVIDED for part in range(n_parts)
    ]
    for name in arrays.keys() & _BY_PART:
        table = np.zeros((*arrays[name].shape[:-1], n_parts), arrays[name].dtype)
        table[..., leaves] = arrays[name]
        for split in reversed(splits):
            whole = table[..., split.pieces].sum(axis=-1, keepdims=True)
            table[..., split.replaced] = whole * _portions(word_shares[:, split.replaced], whole)
        arrays[name] = table


def _shares(table: np.ndarray) -> np.ndarray:
    return table / np.maximum(table.sum(axis=0), 1e-30)


def _portions(word_shares: np.ndarray, whole: np.ndarray) -> np.ndarray | float:
    """Divide each word among the parts as they use it. Documents are divided evenly."""
    if whole.ndim == 1:
        return 1 / word_shares.shape[1]
    return _shares(word_shares.T + 1e-12).T
