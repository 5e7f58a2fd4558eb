"""The rules by which a split or an addition gives a document to its new parts.

They go by the document's words alone. Saved models depend on the constants here.
"""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse import csr_array
from torch.nn.functional import softplus

from sktopics._topics.placement import as_shares
from sktopics._topics.scores import TEMPERATURE, standardised

_SPLIT_POWER = 40  # high, so that most of a split topic's proportion goes to one piece
_PURITY_POWER = 0.6  # words that few topics share count for more, as when the topic was grown
_TINY = 1e-30


@dataclass(frozen=True)
class EditRule:
    """A split, if it has `replaced` parts, and otherwise an addition.

    The last `n_new` columns of `profiles` are those of the new parts. An addition compares them
    with the earlier topics. If it `has_rivals`, it holds their columns too, and all columns are
    ready to score documents. If not, the model's centroids stand for them, which takes no room,
    and its own columns are word shares, each times the square of a factor on the topic's scores.
    """

    profiles: np.ndarray  # words x columns
    n_new: int
    replaced: list[int]

    @property
    def has_rivals(self) -> bool:
        return self.profiles.shape[1] > self.n_new

    def divide(self, tfidf: csr_array) -> np.ndarray:
        """Documents x pieces: how a split divides its topic. Rows sum to 1."""
        fits = tfidf @ self.profiles
        ratios = fits / np.maximum(fits.max(axis=1, keepdims=True), _TINY)
        return as_shares(ratios**_SPLIT_POWER + np.float32(1e-6))

    def extend(self, base: np.ndarray, tfidf: csr_array, centroids: np.ndarray) -> np.ndarray:
        """Append an addition's proportions to those of the earlier base topics, which all shrink.

        `centroids` has a column for each of those.
        """
        fits = tfidf @ (self.profiles if self.has_rivals else self._beside(centroids))
        scores = (standardised(torch.from_numpy(fits)) / TEMPERATURE).clamp_min(-15)
        old, new = np.hsplit(as_shares(softplus(scores).square().numpy()), [-self.n_new])
        return np.hstack([base * old.sum(axis=1, keepdims=True), new])

    def _beside(self, centroids: np.ndarray) -> np.ndarray:
        """Words x (the earlier base topics, then the new ones), ready to score documents."""
        table = np.hstack([column_shares(centroids), self.profiles])
        shares = column_shares(table)
        purity = np.linalg.norm(shares, axis=1) / np.maximum(shares.sum(axis=1), _TINY)
        return np.sqrt(table) * purity[:, None] ** _PURITY_POWER


def column_shares(table: np.ndarray) -> np.ndarray:
    return table / np.maximum(table.sum(axis=0), _TINY)
