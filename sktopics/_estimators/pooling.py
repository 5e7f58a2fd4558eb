"""What a model makes of some documents, and how a text's result follows from its pieces'."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from sktopics._counts.matrix import membership_matrix
from sktopics._estimators.splitting import Pieces
from sktopics._topics.placement import Placement

_EMPTY_PIECE_LENGTH = 1e-9  # so that a text with no known word still has a mean


@dataclass(frozen=True, eq=False)
class PlacedDocuments:
    """Each field has a row for each document."""

    counts: sparse.csr_array
    placement: Placement  # the proportions, before any edits and after them
    fits: np.ndarray  # as from `score_samples`, or NaN if the model has none
    earns_topic: np.ndarray  # whether it fits well enough for a topic, even a dropped one

    @classmethod
    def stack(cls, blocks: Sequence[Self]) -> Self:
        """Join one model's results for several blocks of documents."""
        return cls(
            counts=sparse.vstack([block.counts for block in blocks], format="csr"),
            placement=Placement.stack([block.placement for block in blocks]),
            fits=np.concatenate([block.fits for block in blocks]),
            earns_topic=np.concatenate([block.earns_topic for block in blocks]),
        )

    def predictions(self) -> np.ndarray:
        """Return each document's topic, or -1 if it fits none."""
        return np.where(self.earns_topic, self.placement.topics(), -1)

    def pool(self, pieces: Pieces) -> Self:
        """Return a row for each text, where these rows are its `pieces`.

        A text earns a topic if any sentence does, or if passages with half of its words do. Its
        proportions are then the mean of those pieces', by length, and otherwise of all its pieces'.
        """
        sources = pieces.sources
        members = membership_matrix(sources)
        lengths = np.asarray(self.counts.sum(axis=1), dtype=np.float64).ravel()
        lengths = np.maximum(lengths, _EMPTY_PIECE_LENGTH)
        text_lengths = members @ lengths
        earning_lengths = members @ (lengths * self.earns_topic)
        if pieces.are_sentences:
            earns_topic = earning_lengths > 0
        else:
            earns_topic = earning_lengths >= text_lengths / 2
        is_averaged = self.earns_topic | ~earns_topic[sources]
        weights = np.where(is_averaged, lengths, 0)
        weights /= (members @ weights)[sources]
        return type(self)(
            counts=members @ self.counts,
            placement=self.placement.pool(members @ sparse.diags_array(weights)),
            fits=members @ (lengths * self.fits) / text_lengths,
            earns_topic=earns_topic,
        )


def sum_by_text(counts: Any, sources: np.ndarray) -> sparse.csr_array:
    """Add up the counts of each text's pieces."""
    return membership_matrix(sources) @ sparse.csr_array(counts)
