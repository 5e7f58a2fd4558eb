"""The `document_embeddings` of one call."""

import numpy as np

from sktopics._fit.process_group import ProcessGroup


class Encoded:
    """Documents are named by their origins: their rows in what was given, or else -1."""

    def __init__(
        self, vectors: np.ndarray | None, process_group: ProcessGroup, has_targets: bool
    ) -> None:
        widths = set(process_group.gather(0 if vectors is None else vectors.shape[1])) - {0}
        if len(widths) > 1:
            raise ValueError("The ranks' document_embeddings differ in width. Use one encoder.")
        if widths and not has_targets:
            raise ValueError(
                "document_embeddings shape the training targets, which target_weight=0 turns off. "
                "Raise target_weight, or leave the embeddings out."
            )
        self.given, self.width = vectors, max(widths, default=0)

    def among(self, origins: np.ndarray) -> np.ndarray:
        """The places of those that have a vector."""
        if self.given is None:
            return np.arange(0)
        return np.flatnonzero(np.append(~np.isnan(self.given[:, 0]), False)[origins])

    def vectors(self, origins: np.ndarray) -> np.ndarray | None:
        """With NaN for any that has none, or None if no rank has any."""
        if not self.width:
            return None
        vectors = np.full((len(origins), self.width), np.nan, np.float32)
        if self.given is not None:
            vectors[origins >= 0] = self.given[origins[origins >= 0]]
        return vectors
