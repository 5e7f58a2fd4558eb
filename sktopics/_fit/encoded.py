"""The `document_embeddings` of one call."""

import numpy as np

from sktopics._fit.process_group import ProcessGroup


class DocumentEmbeddings:
    """A sentence encoder's vectors for the caller's documents, with NaN where it gave none.

    A rank may have none while others have some. The methods take documents' `origins`: their rows
    in the caller's `X`, or -1 for a document that is not from there.
    """

    def __init__(
        self, vectors: np.ndarray | None, process_group: ProcessGroup, are_used: bool
    ) -> None:
        own_width = 0 if vectors is None else vectors.shape[1]
        widths = set(process_group.gather(own_width)) - {0}
        if len(widths) > 1:
            raise ValueError("The ranks' document_embeddings differ in width. Use one encoder.")
        if widths and not are_used:
            raise ValueError(
                "document_embeddings shape the training targets through neighbours, which "
                "target_weight=0 and neighbours=False each turn off. Change that, or leave the "
                "embeddings out."
            )
        self._process_group = process_group
        self._vectors = vectors
        self._width = max(widths, default=0)

    def find_encoded(self, origins: np.ndarray) -> np.ndarray:
        """Return the places in `origins` of the documents that have a vector."""
        if self._vectors is None:
            return np.arange(0)
        has_vector = np.append(~np.isnan(self._vectors[:, 0]), False)  # the last is for origin -1
        return np.flatnonzero(has_vector[origins])

    def vectors_of(self, origins: np.ndarray) -> np.ndarray | None:
        """Return a row for each document, of NaN if it has no vector. None if no rank has any."""
        if not self._width:
            return None
        vectors = np.full((len(origins), self._width), np.nan, np.float32)
        if self._vectors is not None:
            is_given = origins >= 0
            vectors[is_given] = self._vectors[origins[is_given]]
        return vectors

    def gather(self, origins: np.ndarray) -> np.ndarray | None:
        """Return `vectors_of` the documents that each rank names, in the order of the ranks."""
        if not self._width:
            return None
        return np.concatenate(self._process_group.gather(self.vectors_of(origins)))
