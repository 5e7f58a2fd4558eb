"""Follow documents from a model's base topics, through its splits and merges, to its topics.

- The *base topics* are the network's and the added ones. No merge, split, drop or rename changes
  them, so whatever is decided or estimated on them, and then carried on, survives those edits.
- A *piece* is one of the narrower topics that a split made.
- A *part* is a base topic or a piece. Parts are numbered in the order in which they were made.
- A *leaf* is a part that no split has divided. Each topic that the user sees is a set of leaves.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

# What a part has in place of a topic's number if its topic was dropped.
DROPPED = -1

# What a part has in place of a topic's number if a split has replaced it with pieces.
DIVIDED = -2

# Added to weights that may all be 0, so that they can be scaled to sum to 1.
_TINY = 1e-30

# A relative step that orders equal proportions. It is far below their precision.
_TIE_BREAK = 1e-12

# A document with over this many times as much of a dropped topic as of any other gets no topic.
_CLEAR_LEAD = 1.5


@dataclass(frozen=True)
class Split:
    """The parts that one split divided, and the parts that it made."""

    replaced: list[int]
    pieces: list[int]


@dataclass(frozen=True)
class Lineage:
    """How the topics descend from the base topics. It is the same for all documents."""

    owners: list[int]  # each part's topic, or DROPPED or DIVIDED
    splits: list[Split]  # in the order in which they were made

    @property
    def n_topics(self) -> int:
        """The number of topics after all edits."""
        return max(self.owners) + 1

    @cached_property
    def base(self) -> list[int]:
        """The parts that are base topics. The network's come first."""
        pieces = {piece for split in self.splits for piece in split.pieces}
        return [part for part in range(len(self.owners)) if part not in pieces]

    @cached_property
    def leaves(self) -> list[int]:
        """The parts that no split has divided, dropped ones included."""
        return [part for part, owner in enumerate(self.owners) if owner != DIVIDED]

    @cached_property
    def is_plain(self) -> bool:
        """Whether the topics are just the base topics."""
        return self.owners == list(range(len(self.owners)))

    def members(self) -> np.ndarray:
        """Return a matrix of leaves x topics, with a 1 at each leaf's topic and 0 elsewhere."""
        owners = np.take(self.owners, self.leaves)
        return np.equal.outer(owners, np.arange(self.n_topics)).astype(np.float32)

    def dropped_base(self) -> list[int]:
        """Return the places in `base` of the topics that were dropped, or whose pieces all were."""
        is_gone = np.equal(self.owners, DROPPED)
        for split in reversed(self.splits):
            is_gone[split.replaced] = is_gone[split.pieces].all()
        return np.flatnonzero(is_gone[self.base]).tolist()


@dataclass(frozen=True, eq=False)
class Placement:
    """Where some documents lie among the base topics, and how each split divides them."""

    lineage: Lineage
    base: np.ndarray  # documents x base topics: proportions
    divisions: list[np.ndarray]  # for each split, documents x pieces, with rows that sum to 1

    @classmethod
    def unedited(cls, proportions: np.ndarray) -> Self:
        """Return the placement of documents with these proportions, in a model with no edits."""
        lineage = Lineage(owners=list(range(proportions.shape[1])), splits=[])
        return cls(lineage, base=proportions, divisions=[])

    @classmethod
    def stack(cls, blocks: Sequence[Self]) -> Self:
        """Join one model's placements of several blocks of documents."""
        lineage = blocks[0].lineage
        base = np.vstack([block.base for block in blocks])
        divisions = []
        for number in range(len(lineage.splits)):
            divisions.append(np.vstack([block.divisions[number] for block in blocks]))
        return cls(lineage, base, divisions)

    def select_rows(self, rows: Any) -> Self:
        """Return the placement of these documents alone."""
        divisions = [division[rows] for division in self.divisions]
        return type(self)(self.lineage, self.base[rows], divisions)

    def pool(self, weights: csr_array) -> Self:
        """Return the placement of weighted means of the documents, such as of a text's passages.

        `weights` is means x documents, with rows that sum to 1. In a mean's division of a split
        topic, each document counts as far as it has that topic.
        """
        parts = self.parts(self.base)
        divisions = []
        for split, division in zip(self.lineage.splits, self.divisions, strict=True):
            split_topic = parts[:, split.replaced].sum(axis=1, keepdims=True, dtype=float)
            pieces = weights @ (division * (split_topic + _TINY))
            divisions.append(as_shares(pieces).astype(np.float32))
        base = (weights @ self.base).astype(np.float32)
        return type(self)(self.lineage, base, divisions)

    def parts(self, weights: np.ndarray) -> np.ndarray:
        """Return weights of documents x parts, given any weights of documents x base topics.

        A split's pieces divide the weight of the parts that it replaced, which keep theirs too.
        """
        if not self.lineage.splits:
            return weights
        parts = np.zeros((len(weights), len(self.lineage.owners)), weights.dtype)
        parts[:, self.lineage.base] = weights
        for split, division in zip(self.lineage.splits, self.divisions, strict=True):
            split_topic = parts[:, split.replaced].sum(axis=1, keepdims=True)
            parts[:, split.pieces] = split_topic * division
        return parts

    def carry(self, weights: np.ndarray) -> np.ndarray:
        """Return weights of documents x topics, given any weights of documents x base topics.

        A merged topic gets the sum of its members, and a split's pieces divide what the topic had.
        What a dropped topic had goes to the others in proportion, so each row keeps its sum.
        """
        lineage = self.lineage
        if lineage.is_plain:
            return weights
        topics = self.parts(weights)[:, lineage.leaves] @ lineage.members()
        if DROPPED in lineage.owners:
            return as_shares(topics + _TINY) * weights.sum(axis=1, keepdims=True)
        return topics

    def proportions(self) -> np.ndarray:
        """Return the documents' proportions of the topics."""
        return self.carry(self.base)

    def topics(self) -> np.ndarray:
        """Return each document's topic, or DROPPED.

        The largest base topic decides, and then the largest piece of each split that it is in.
        The largest of `proportions` would not do: a merged topic's sum would draw documents away
        from other topics, and a split's pieces would lose theirs.

        A document of a dropped topic goes to the next largest, if that is nearly as large.
        """
        leading_parts = np.take(self.lineage.base, self.base.argmax(axis=1))
        for split, division in zip(self.lineage.splits, self.divisions, strict=True):
            is_divided = np.isin(leading_parts, split.replaced)
            largest_pieces = division[is_divided].argmax(axis=1)
            leading_parts[is_divided] = np.take(split.pieces, largest_pieces)
        topics = np.take(self.lineage.owners, leading_parts)

        dropped_rows = np.flatnonzero(topics == DROPPED)
        if len(dropped_rows):
            topics[dropped_rows] = self.select_rows(dropped_rows)._largest_remaining_topics()
        return topics

    def _largest_remaining_topics(self) -> np.ndarray:
        """Return each document's largest topic that was not dropped, or DROPPED if it is too small.

        A split's largest piece counts for as much as the largest part that it replaced, so no
        later split or merge changes the answer.
        """
        lineage = self.lineage
        sizes = np.zeros((len(self.base), len(lineage.owners)))
        sizes[:, lineage.base] = _divide_by_largest(self.base)
        for split, division in zip(lineage.splits, self.divisions, strict=True):
            largest_replaced = sizes[:, split.replaced].max(axis=1, keepdims=True)
            sizes[:, split.pieces] = largest_replaced * _divide_by_largest(division)

        sizes[:, np.isin(lineage.owners, [DROPPED, DIVIDED])] = 0
        topics = np.take(lineage.owners, sizes.argmax(axis=1))
        is_large_enough = _CLEAR_LEAD * sizes.max(axis=1) >= 1
        return np.where(is_large_enough, topics, DROPPED)


def as_shares(rows: np.ndarray) -> np.ndarray:
    """Return the rows scaled to sum to 1."""
    return rows / rows.sum(axis=1, keepdims=True)


def _divide_by_largest(rows: np.ndarray) -> np.ndarray:
    """Divide each row by its largest entry. Of equal entries, the first comes out larger."""
    rows = rows * (1 - _TIE_BREAK * np.arange(rows.shape[1]))
    return rows / rows.max(axis=1, keepdims=True)
