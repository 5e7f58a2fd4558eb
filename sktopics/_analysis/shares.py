"""Estimate the topics' shares of some documents, with intervals.

There are four methods. "mentions" counts the texts that mention each topic, and "main" those that
have it as their main one. "mean" is the mean of the documents' proportions. "adjusted" estimates
the share of the documents that are mainly about each topic, in two steps:

1. A document's proportions, raised to a power and scaled to sum to 1, are its *chances* of being
   mainly about each topic. A short text's proportions mostly show the model's uncertainty, so its
   power is low. A long text's are a true mixture, whose largest part is nearly sure to be the main
   one, so its power is high.
2. A model that is unsure of a document leans on the shares of its training corpus. The group's own
   shares replace those, in rounds, until nothing changes (Saerens, Latinne and Decaestecker 2002).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.utils import gen_batches

from sktopics._analysis.intervals import (
    effective_sizes,
    student_interval,
    weighted_mean,
    widen_interval,
    wilson_interval,
)
from sktopics._base.checks import one_of
from sktopics._topics.placement import Placement, as_shares
from sktopics._topics.sharpening import SHARE_POWER

METHOD = one_of("auto", "adjusted", "main", "mean", "mentions")
# The methods that are plain counts of texts.
COUNTS = ("main", "mentions")

# A document's power is its number of distinct words over this, within the next two limits.
_WORDS_PER_POWER = 15
_MIN_POWER = 1.7
_MAX_POWER = 12  # without it, the intervals of long, mixed texts hold the truth less often
# The intervals allow for powers that are too high or too low by this factor.
_POWER_UNCERTAINTY = 1.5

# The training corpus's shares count as this many documents of a group. That keeps a tiny group
# from handing everything to a rare topic that it hardly has. In groups of five, it cuts the error
# by up to a tenth.
_PRIOR_DOCUMENTS = 2
# The rounds end when no share moves by `_TOLERANCE`, or else after `_MAX_ROUNDS`.
_TOLERANCE = 1e-6
_MAX_ROUNDS = 100

# Floors that keep the effective number of documents defined and above 0.
_MIN_VARIANCE = 1e-12
_MIN_CERTAINTY = 1e-6

# Chances are computed for so many documents at a time, which bounds the memory for copies.
ROWS_PER_BLOCK = 16_384


class Estimate(NamedTuple):
    """Each topic's share, and the two ends of its confidence interval."""

    share: np.ndarray
    low: np.ndarray
    high: np.ndarray


def chance_powers(n_distinct_words: np.ndarray) -> np.ndarray:
    """Return the power that turns each document's proportions into its chances."""
    return np.clip(n_distinct_words / _WORDS_PER_POWER, _MIN_POWER, _MAX_POWER)


def main_topic_chances(proportions: np.ndarray, powers: np.ndarray) -> np.ndarray:
    """Return the documents' chances: each row raised to its own power, and scaled to sum to 1."""
    # With a largest entry of 1, no row can underflow to zeros.
    relative = np.divide(proportions, proportions.max(axis=1, keepdims=True), dtype=float)
    np.power(relative, powers[:, None], out=relative)
    return as_shares(relative)


@dataclass(frozen=True, eq=False)
class Group:
    """Some documents, each of which has a topic, whose shares are to be estimated."""

    placement: Placement  # the documents' proportions of the base topics, and any edits
    powers: np.ndarray  # from `chance_powers`, one for each document
    prior: np.ndarray  # the base topics' shares that the model presumes
    weights: np.ndarray  # how many documents each one stands for

    def shares(self, method: str) -> np.ndarray:
        """Return each topic's share of these documents."""
        if method == "mean":
            return weighted_mean(self.placement.proportions(), self.weights)
        return self._adjusted_shares(self.powers)

    def presumed_shares(self) -> np.ndarray:
        """Return the base topics' shares that replace the model's prior for these documents."""
        _, presumed = self._adjusted_chances(self.powers)
        return presumed

    def chances(self, presumed: np.ndarray) -> np.ndarray:
        """Return each document's chances of each base topic, if those have these shares."""
        return as_shares(self._chances_under_prior(self.powers) * (presumed / self.prior))

    def estimate(self, method: str, clusters: np.ndarray, confidence: float) -> Estimate:
        """Return each topic's share of these documents, with its interval.

        Documents with the same number in `clusters` are not independent. If all of them are in one
        cluster, the intervals are NaN.
        """
        if (clusters == clusters[0]).all():
            shares = self.shares(method).clip(0, 1)
            unknown = np.full_like(shares, np.nan)
            return Estimate(shares, unknown, unknown)
        if method == "mean":
            shares, low, high = self._estimate_mean(clusters, confidence)
        else:
            shares, low, high = self._estimate_adjusted(clusters, confidence)
        shares = shares.clip(0, 1)
        return Estimate(shares, low.clip(0, shares), high.clip(shares, 1))

    def _estimate_mean(self, clusters: np.ndarray, confidence: float) -> Estimate:
        """Return the mean proportions, with Student's interval."""
        proportions = self.placement.proportions().astype(float)
        n_documents = len(proportions)
        shares = weighted_mean(proportions, self.weights)
        variances = weighted_mean(np.square(proportions - shares), self.weights)
        variances *= n_documents / (n_documents - 1)
        variances /= effective_sizes(proportions, self.weights, clusters, confidence)
        low, high = student_interval(shares, np.sqrt(variances), n_documents - 1, confidence)
        return Estimate(shares, low, high)

    def _estimate_adjusted(self, clusters: np.ndarray, confidence: float) -> Estimate:
        """Return the adjusted shares, with Wilson's interval.

        The interval is that of as many certain, independent documents as would tell the same. It is
        then widened by how far the share moves if the powers are wrong. That part does not shrink
        with more documents, so it decides the width for large groups of short, noisy texts.
        """
        with_lower_powers = self._adjusted_shares(self.powers * (1 / _POWER_UNCERTAINTY))
        with_higher_powers = self._adjusted_shares(self.powers * _POWER_UNCERTAINTY)
        chances, presumed = self._adjusted_chances(self.powers)
        # From the base topics to the topics as they are after any edits.
        presumed = self.placement.carry(np.broadcast_to(presumed, chances.shape))
        presumed = weighted_mean(presumed, self.weights)
        chances = self.placement.carry(chances)
        n_documents = len(chances)
        shares = weighted_mean(chances, self.weights).clip(0, 1)

        n_effective = effective_sizes(chances, self.weights, clusters, confidence)
        n_effective *= _certainty(chances, self.weights, shares, presumed)
        low, high = wilson_interval(shares, n_effective, confidence)

        variants = [shares, with_lower_powers, with_higher_powers]
        below = shares - np.min(variants, axis=0)
        above = np.max(variants, axis=0) - shares
        low, high = widen_interval(shares, low, high, below, above)

        # A topic with less than one document may have none, and one that lacks less may have all.
        low[n_documents * shares < 1] = 0
        high[n_documents * (1 - shares) < 1] = 1
        return Estimate(shares, low, high)

    def _adjusted_shares(self, powers: np.ndarray) -> np.ndarray:
        """Return each topic's adjusted share, if the documents have these powers."""
        chances, _ = self._adjusted_chances(powers)
        return weighted_mean(self.placement.carry(chances), self.weights)

    def _chances_under_prior(self, powers: np.ndarray) -> np.ndarray:
        """Return each document's chances of each base topic, up to a factor of its own."""
        chances = np.empty(self.placement.base.shape)
        for rows in gen_batches(len(chances), ROWS_PER_BLOCK):
            chances[rows] = main_topic_chances(self.placement.base[rows], powers[rows])
            # The prior was counted with `SHARE_POWER`. A lower power weakens both what the words
            # say and the prior that is in the proportions. Restore the prior, or small topics would
            # grow: on short texts, the error of the shares would be about a third larger.
            chances[rows] *= self.prior ** np.maximum(1 - powers[rows] / SHARE_POWER, 0)[:, None]
        return chances

    def _adjusted_chances(self, powers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each document's chances of each base topic, and the shares that those presume.

        This is expectation-maximisation. Each round multiplies the chances by the ratio of the
        presumed shares to the model's prior, and takes their mean as the next estimate.
        """
        chances = self._chances_under_prior(powers)
        n_documents = self.weights.sum()
        shares = self.prior
        for _ in range(_MAX_ROUNDS):
            presumed = n_documents * shares + _PRIOR_DOCUMENTS * self.prior
            presumed /= n_documents + _PRIOR_DOCUMENTS
            ratios = presumed / self.prior
            # The mean of the reweighted, normalised chances, without forming that matrix.
            row_sums = chances @ ratios
            previous = shares
            shares = ratios * ((self.weights / row_sums) @ chances) / n_documents
            if np.abs(shares - previous).max() < _TOLERANCE:
                break
        chances *= ratios
        chances /= row_sums[:, None]
        return chances, presumed


def estimate_counted(
    is_counted: np.ndarray, weights: np.ndarray, clusters: np.ndarray, confidence: float
) -> Estimate:
    """Return the share of these texts that count for each topic, with Wilson's interval.

    `is_counted` is texts x topics. `clusters` is as in `Group.estimate`.
    """
    shares = weighted_mean(is_counted, weights).clip(0, 1)
    if (clusters == clusters[0]).all():
        unknown = np.full_like(shares, np.nan)
        return Estimate(shares, unknown, unknown)
    n_effective = effective_sizes(is_counted, weights, clusters, confidence)
    low, high = wilson_interval(shares, n_effective, confidence)
    return Estimate(shares, low.clip(0, shares), high.clip(shares, 1))


def _certainty(
    chances: np.ndarray, weights: np.ndarray, shares: np.ndarray, presumed: np.ndarray
) -> np.ndarray:
    """Return, for each topic, how much a document tells compared with one whose topic is known.

    Before its words are read, whether a document has the topic has the variance ``p * (1 - p)``,
    for the presumed share p. Afterwards it has ``c * (1 - c)``, for its chance c. The certainty is
    the part of the variance that reading removes, on average.
    """
    mean_square = np.einsum("d,dk,dk->k", weights, chances, chances) / weights.sum()
    variance_after = np.maximum(shares - mean_square, 0)
    variance_before = np.maximum(presumed * (1 - presumed), _MIN_VARIANCE)
    return np.maximum(1 - variance_after / variance_before, _MIN_CERTAINTY)
