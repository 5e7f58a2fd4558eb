"""Follow documents from a model's base topics, through its splits and merges, to its topics.

The *base topics* are the network's and the added ones. No merge, split, drop or rename changes
them, so whatever is decided or estimated on them, and then carried on, survives those edits.
A *part* is a base topic or a piece that a split made. Parts are numbered as they were made.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

# What a part can have in place of a topic's number.
DROPPED = -1
DIVIDED = -2

_TRACE = 1e-30
_TIE_BREAK = 1e-12  # far below the precision of proportions
_CLEAR_LEAD = 1.5  # a document with this much more of a dropped topic than of any other has none


@dataclass(frozen=True)
class Split:
    replaced: list[int]  # the parts of the topic that was split
    pieces: list[int]


@dataclass(frozen=True)
class Lineage:
    """How the topics descend from the base topics. It is the same for all documents."""

    owners: list[int]  # each part's topic, or DROPPED or DIVIDED
    splits: list[Split]

    @property
    def n_topics(self) -> int:
        return max(self.owners) + 1

    @cached_property
    def base(self) -> list[int]:
        """The parts that are base topics. The network's come first."""
        pieces = {piece for split in self.splits for piece in split.pieces}
        return [part for part in range(len(self.owners)) if part not in pieces]

    @cached_property
    def leaves(self) -> list[int]:
        """The parts that no split has divided."""
        return [part for part, owner in enumerate(self.owners) if owner != DIVIDED]

    @cached_property
    def is_plain(self) -> bool:
        """Whether the topics are just the base topics."""
        return self.owners == list(range(len(self.owners)))

    def members(self) -> np.ndarray:
        """Leaves x topics, with a 1 at each leaf's topic."""
        owners = np.take(self.owners, self.leaves)
        return np.equal.outer(owners, np.arange(self.n_topics)).astype(np.float32)

    def dropped_base(self) -> list[int]:
        """The places, among the base topics, of those of which nothing is left."""
        is_gone = np.equal(self.owners, DROPPED)
        for split in reversed(self.splits):
            is_gone[split.replaced] = is_gone[split.pieces].all()
        return np.flatnonzero(is_gone[self.base]).tolist()


@dataclass(frozen=True, eq=False)
class Placement:
    """Where some documents lie among the base topics, and how each split divides them."""

    lineage: Lineage
    base: np.ndarray  # documents x base topics: proportions
    divisions: list[np.ndarray]  # for each split, documents x pieces: rows that sum to 1

    @classmethod
    def unedited(cls, proportions: np.ndarray) -> Self:
        return cls(Lineage(list(range(proportions.shape[1])), []), proportions, [])

    @classmethod
    def stacked(cls, blocks: Sequence[Self]) -> Self:
        """Join one model's placements of several blocks of documents."""
        by_split = zip(*(block.divisions for block in blocks), strict=True)
        divisions = [np.vstack(arrays) for arrays in by_split]
        return cls(blocks[0].lineage, np.vstack([block.base for block in blocks]), divisions)

    def taking(self, rows: Any) -> Self:
        """The placement of these documents alone."""
        divisions = [division[rows] for division in self.divisions]
        return type(self)(self.lineage, self.base[rows], divisions)

    def pooled(self, weights: csr_array) -> Self:
        """The placement of weighted means of the documents. Each row of `weights` sums to 1."""
        parts = self.parts(self.base)
        divisions = []
        for split, division in zip(self.lineage.splits, self.divisions, strict=True):
            whole = parts[:, split.replaced].sum(axis=1, keepdims=True, dtype=float)
            divisions.append(as_shares(weights @ (division * (whole + _TRACE))).astype(np.float32))
        return type(self)(self.lineage, (weights @ self.base).astype(np.float32), divisions)

    def parts(self, weights: np.ndarray) -> np.ndarray:
        """Documents x parts, from any weights of the documents over the base topics."""
        if not self.lineage.splits:
            return weights
        parts = np.zeros((len(weights), len(self.lineage.owners)), weights.dtype)
        parts[:, self.lineage.base] = weights
        for split, division in zip(self.lineage.splits, self.divisions, strict=True):
            parts[:, split.pieces] = parts[:, split.replaced].sum(axis=1, keepdims=True) * division
        return parts

    def carry(self, weights: np.ndarray) -> np.ndarray:
        """Documents x topics, from any weights of the documents over the base topics.

        A merged topic gets the sum of its members, and a split's pieces divide what the topic had.
        What a dropped topic had goes to the others in proportion, so each row keeps its sum.
        """
        lineage = self.lineage
        if lineage.is_plain:
            return weights
        topics = self.parts(weights)[:, lineage.leaves] @ lineage.members()
        if DROPPED in lineage.owners:
            return as_shares(topics + _TRACE) * weights.sum(axis=1, keepdims=True)
        return topics

    def proportions(self) -> np.ndarray:
        return self.carry(self.base)

    def topics(self) -> np.ndarray:
        """Each document's topic, or DROPPED.

        The largest base topic decides, and then the largest piece of each split that it is in.
        The largest of `proportions` would not do: a merged topic's sum would draw documents away
        from other topics, and a split's pieces would lose theirs.

        A document of a dropped topic goes to the next largest, if that is nearly as large.
        """
        leaders = np.take(self.lineage.base, self.base.argmax(axis=1))
        for split, division in zip(self.lineage.splits, self.divisions, strict=True):
            is_inside = np.isin(leaders, split.replaced)
            leaders[is_inside] = np.take(split.pieces, division[is_inside].argmax(axis=1))
        topics = np.take(self.lineage.owners, leaders)
        rows = np.flatnonzero(topics == DROPPED)
        if len(rows):
            topics[rows] = self.taking(rows)._next_topics()
        return topics

    def _next_topics(self) -> np.ndarray:
        """Each document's largest topic that was not dropped, or DROPPED if that is too small.

        A split's largest piece counts for as much as the largest part that it replaced, so no
        later split or merge changes the answer.
        """
        lineage = self.lineage
        sizes = np.zeros((len(self.base), len(lineage.owners)))
        sizes[:, lineage.base] = _over_largest(self.base)
        for split, division in zip(lineage.splits, self.divisions, strict=True):
            largest = sizes[:, split.replaced].max(axis=1, keepdims=True)
            sizes[:, split.pieces] = largest * _over_largest(division)
        sizes[:, np.less(lineage.owners, 0)] = 0
        is_close = _CLEAR_LEAD * sizes.max(axis=1) >= 1
        return np.where(is_close, np.take(lineage.owners, sizes.argmax(axis=1)), DROPPED)


def _over_largest(rows: np.ndarray) -> np.ndarray:
    """Divide each row by its largest entry. Of equal entries, the first comes out larger."""
    rows = rows * (1 - _TIE_BREAK * np.arange(rows.shape[1]))
    return rows / rows.max(axis=1, keepdims=True)


def as_shares(rows: np.ndarray) -> np.ndarray:
    return rows / rows.sum(axis=1, keepdims=True)
