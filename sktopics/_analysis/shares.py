"""Estimate the topics' shares of some documents, with intervals."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sktopics._analysis.intervals import design_effects, student_interval, wilson_interval
from sktopics._counts.matrix import SHARE_POWER
from sktopics._topics.placement import Placement, as_shares

# A document's proportions, raised to a power, are its chances of being mainly about each topic.
# A short text's proportions mostly show the model's doubt, so its power is low. A long text's are
# a true mixture, whose largest part is nearly sure to be the main one, so its power is high.
_WORDS_A_POWER = 15  # distinct words that raise the power by 1
_LOWEST_POWER = 1.7
_HIGHEST_POWER = 12
_POWER_DOUBT = 1.5  # the intervals allow for a power that is this many times too high or too low

_PRIOR_DOCUMENTS = 2  # keep a tiny group from handing all to a rare topic that it hardly has
_MOST_ROUNDS = 100
_TOLERANCE = 1e-6


def check_method(method: Any) -> None:
    if method not in ("adjusted", "mean"):
        raise ValueError(f"method must be 'adjusted' or 'mean', got {method!r}.")


def powers_for(n_distinct_words: np.ndarray) -> np.ndarray:
    """The power that turns each document's proportions into chances."""
    return np.clip(n_distinct_words / _WORDS_A_POWER, _LOWEST_POWER, _HIGHEST_POWER)


def raised(proportions: np.ndarray, powers: np.ndarray) -> np.ndarray:
    """Each row to its own power, as shares."""
    relative = np.divide(proportions, proportions.max(axis=1, keepdims=True), dtype=float)
    return as_shares(np.power(relative, powers[:, None], out=relative))


@dataclass(frozen=True, eq=False)
class Group:
    """Some documents that have a topic."""

    placement: Placement
    powers: np.ndarray
    prior: np.ndarray  # the base topics' shares that the model presumes

    def shares(self, method: str) -> np.ndarray:
        """Each topic's share."""
        if method == "mean":
            return self.placement.proportions().mean(axis=0, dtype=float)
        return self._adjusted_shares(self.powers)

    def shares_with_intervals(
        self, method: str, clusters: np.ndarray, confidence: float
    ) -> np.ndarray:
        """Rows of shares, lows and highs. The last two are NaN for a single cluster."""
        if (clusters == clusters[0]).all():
            shares = self.shares(method).clip(0, 1)
            return np.stack([shares, np.full_like(shares, np.nan), np.full_like(shares, np.nan)])
        estimate = self._mean_with_interval if method == "mean" else self._adjusted_with_interval
        shares, low, high = estimate(clusters, confidence)
        shares = shares.clip(0, 1)
        return np.stack([shares, low.clip(0, shares), high.clip(shares, 1)])

    def _mean_with_interval(
        self, clusters: np.ndarray, confidence: float
    ) -> tuple[np.ndarray, ...]:
        proportions = self.placement.proportions().astype(float)
        n_documents = len(proportions)
        variances = proportions.var(axis=0, ddof=1) / n_documents
        variances *= design_effects(proportions, clusters, confidence)
        shares = proportions.mean(axis=0)
        return shares, *student_interval(shares, np.sqrt(variances), n_documents - 1, confidence)

    def _adjusted_with_interval(
        self, clusters: np.ndarray, confidence: float
    ) -> tuple[np.ndarray, ...]:
        """Wilson's interval, for as many sure and independent documents as would tell the same.

        It is widened by how far the share moves if the powers are wrong. That does not shrink with
        more documents, so it is what large groups of short, noisy texts depend on.
        """
        others = [self._adjusted_shares(self.powers * f) for f in (1 / _POWER_DOUBT, _POWER_DOUBT)]
        chances, presumed = self._adjusted_chances(self.powers)
        presumed = self.placement.carry(np.broadcast_to(presumed, chances.shape)).mean(axis=0)
        chances = self.placement.carry(chances)
        n_documents = len(chances)
        shares = chances.mean(axis=0).clip(0, 1)

        doubt = np.maximum(shares - np.einsum("dk,dk->k", chances, chances) / n_documents, 0)
        sureness = np.maximum(1 - doubt / np.maximum(presumed * (1 - presumed), 1e-12), 1e-6)
        n_effective = n_documents * sureness / design_effects(chances, clusters, confidence)
        low, high = wilson_interval(shares, n_effective, confidence)

        low = shares - np.hypot(shares - low, shares - np.min([shares, *others], axis=0))
        high = shares + np.hypot(high - shares, np.max([shares, *others], axis=0) - shares)
        low[n_documents * shares < 1] = 0  # less than one document may be none
        high[n_documents * (1 - shares) < 1] = 1
        return shares, low, high

    def _adjusted_shares(self, powers: np.ndarray) -> np.ndarray:
        chances, _ = self._adjusted_chances(powers)
        return self.placement.carry(chances).mean(axis=0)

    def _adjusted_chances(self, powers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each document's chances of each base topic, and the shares that those presume.

        A model that is unsure of a document leans on the shares of its training corpus. This puts
        the group's own shares in their place until nothing changes (Saerens, Latinne and
        Decaestecker 2002).
        """
        prior = self.prior
        chances = raised(self.placement.base, powers)
        # A power below the one that the prior was counted with must weaken only what the words
        # say, and not the prior too, or small topics would grow.
        chances *= prior ** np.maximum(1 - powers / SHARE_POWER, 0)[:, None]
        n_documents = len(chances)
        shares = prior
        for _ in range(_MOST_ROUNDS):
            presumed = n_documents * shares + _PRIOR_DOCUMENTS * prior
            presumed /= n_documents + _PRIOR_DOCUMENTS
            ratios = presumed / prior
            totals = chances @ ratios
            before = shares
            shares = ratios * ((1 / totals) @ chances) / n_documents
            if np.abs(shares - before).max() < _TOLERANCE:
                break
        chances *= ratios
        chances /= totals[:, None]
        return chances, presumed
