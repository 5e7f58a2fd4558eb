"""Intervals for the difference between the shares of two independent sets of texts.

Each set is summed up by its shares and their *sizes*: how many independent, equally weighted texts
would give a share as precisely. That is all that must be kept of last month's texts.

A share gets Jeffreys' interval, which holds even for a topic with one or two texts. The interval of
a difference combines the two by Newcombe's (1998) rule::

    low  = after - before - hypot(after - low of after, high of before - before)
    high = after - before + hypot(high of after - after, before - low of before)
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import special, stats

from sktopics._analysis.shares import Estimate


def joint_confidence(confidence: float, n_intervals: int) -> float:
    """Return the level that each interval needs, if all are to hold at once (Šidák's rule)."""
    return float(confidence ** (1 / n_intervals))


class SizedShares(NamedTuple):
    """Shares, and the size behind each. A size is NaN where a share has no interval."""

    share: np.ndarray
    size: np.ndarray

    @classmethod
    def behind(cls, estimate: Estimate, confidence: float) -> Self:
        """Return the sizes at which Wilson's interval would be as wide as an estimate's.

        So whatever has widened it, such as weights, clusters or refits, carries over. The end that
        is used is the one toward a half, since the other may be cut off at 0 or 1.
        """
        end = np.where(estimate.share < 0.5, estimate.high, estimate.low)
        z = special.ndtri((1 + confidence) / 2)
        with np.errstate(divide="ignore", invalid="ignore"):
            size = z**2 * end * (1 - end) / np.square(end - estimate.share)
        return cls(estimate.share, np.where(np.isfinite(size), size, np.nan))

    def margins(self, confidence: float) -> tuple[np.ndarray, np.ndarray]:
        """Return how far Jeffreys' interval reaches below each share, and how far above it."""
        posterior = stats.beta(self.size * self.share + 0.5, self.size * (1 - self.share) + 0.5)
        tail = (1 - confidence) / 2
        below = self.share - posterior.ppf(tail)
        above = posterior.isf(tail) - self.share
        return below.clip(min=0), above.clip(min=0)


def difference_interval(
    before: SizedShares, after: SizedShares, confidence: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the ends of the interval for each share's rise from `before` to `after`."""
    below_before, above_before = before.margins(confidence)
    below_after, above_after = after.margins(confidence)
    difference = after.share - before.share
    low = difference - np.hypot(below_after, above_before)
    high = difference + np.hypot(above_after, below_before)
    return low, high
