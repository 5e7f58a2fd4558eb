"""The rules by which a split or an addition gives a document to its new parts.

A rule goes by the document's words alone. A model file holds a rule's table but not the constants
here, so changing one changes the results of saved models.
"""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse import csr_array
from torch.nn.functional import softplus

from sktopics._topics.placement import as_shares
from sktopics._topics.scores import TEMPERATURE, standardised

# The power of a document's fits to a split's pieces. It is high, so that most of the split topic's
# proportion goes to one piece.
_SPLIT_POWER = 40

# Added to each piece's weight, so that a document with no known word is divided evenly.
_LEAST_PIECE_WEIGHT = np.float32(1e-6)

# Words that few topics share count for more, by the power that held when the topic was grown.
_PURITY_POWER = 0.6

# Lower scores are raised to this, so that no proportion is rounded to 0.
_LEAST_SCORE = -15

# The least divisor.
_TINY = 1e-30


@dataclass(frozen=True)
class EditRule:
    """How one split or addition scores documents for its `n_new` new parts.

    `profiles` is a table of words x columns, whose last `n_new` columns are the new parts'. It has
    one of three forms:

    - A split has only those columns, and ``tfidf @ profiles`` gives documents' fits to them.
    - An addition has only those columns too. Each holds a topic's word shares, times the square of
      a factor on its scores. The model's centroids stand for the earlier topics, which saves room.
    - An addition from an older file has the earlier topics' columns first, and ``tfidf @ profiles``
      gives the fits to all.
    """

    profiles: np.ndarray
    n_new: int
    replaced: list[int]  # the parts of the topic that a split divides. An addition has none

    @property
    def is_split(self) -> bool:
        """Whether this is a split, and not an addition."""
        return bool(self.replaced)

    @property
    def holds_earlier_topics(self) -> bool:
        """Whether `profiles` has columns for the earlier topics too."""
        return self.profiles.shape[1] > self.n_new

    def divide(self, tfidf: csr_array) -> np.ndarray:
        """Return how a split divides its topic: documents x pieces, with rows that sum to 1."""
        fits = tfidf @ self.profiles
        relative_fits = fits / np.maximum(fits.max(axis=1, keepdims=True), _TINY)
        return as_shares(relative_fits**_SPLIT_POWER + _LEAST_PIECE_WEIGHT)

    def extend(self, base: np.ndarray, tfidf: csr_array, centroids: np.ndarray) -> np.ndarray:
        """Return the proportions `base` of the earlier topics, with an addition's appended.

        The documents are scored for the earlier and the new topics together, and the scores become
        proportions as a network's do. The new topics keep theirs, and the earlier topics share the
        rest in the ratios of `base`. `centroids` is words x earlier topics.
        """
        profiles = self.profiles
        if not self.holds_earlier_topics:
            profiles = self._join_profiles(centroids)
        fits = torch.from_numpy(tfidf @ profiles)
        scores = (standardised(fits) / TEMPERATURE).clamp_min(_LEAST_SCORE)
        proportions = as_shares(softplus(scores).square().numpy())
        earlier, new = np.hsplit(proportions, [-self.n_new])
        return np.hstack([base * earlier.sum(axis=1, keepdims=True), new])

    def _join_profiles(self, centroids: np.ndarray) -> np.ndarray:
        """Return the table that scores documents: words x (earlier topics, then new ones).

        An entry is the root of the word's share of the topic, times a power of the word's purity,
        which is 1 if only one topic uses the word and less the more topics share it.
        """
        table = np.hstack([column_shares(centroids), self.profiles])
        shares = column_shares(table)
        purity = np.linalg.norm(shares, axis=1) / np.maximum(shares.sum(axis=1), _TINY)
        return np.sqrt(table) * purity[:, None] ** _PURITY_POWER


def column_shares(table: np.ndarray) -> np.ndarray:
    """Return the table with each column scaled to sum to 1. A column of zeros stays so."""
    return table / np.maximum(table.sum(axis=0), _TINY)
