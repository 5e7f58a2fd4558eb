"""Estimate the topics' shares of some documents. Each way gives rows of shares, lows and highs."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special, stats

from sktopics._utils.matrix import SHARE_POWER, sharpened

_PRIOR_DOCUMENTS = 2  # keep a tiny group from handing all to a rare topic that it hardly has
_MOST_ROUNDS, _TOLERANCE = 100, 1e-6


def check_method(method: Any) -> None:
    if method not in ("adjusted", "mean"):
        raise ValueError(f"method must be 'adjusted' or 'mean', got {method!r}.")


def adjusted_shares(
    proportions: np.ndarray,
    prior: np.ndarray,
    confidence: float,
    carry: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """The share of the documents that are mainly about each topic.

    A model that is unsure of a document leans on the shares of its training corpus. This puts the
    group's own shares in their place until nothing changes (Saerens, Latinne and Decaestecker
    2002). The interval is Wilson's, for as many certain documents as would tell the same.

    `proportions` and `prior` are of the base topics, and `carry` is `Placement.carry`.
    """
    chances, n, shares = sharpened(proportions.astype(float), SHARE_POWER), len(proportions), prior
    for _ in range(_MOST_ROUNDS):
        presumed = (n * shares + _PRIOR_DOCUMENTS * prior) / (n + _PRIOR_DOCUMENTS)
        ratios, before = presumed / prior, shares
        totals = chances @ ratios
        shares = ratios * ((1 / totals) @ chances) / n
        if np.abs(shares - before).max() < _TOLERANCE:
            break
    chances *= ratios
    chances /= totals[:, None]
    presumed = carry(np.broadcast_to(presumed, chances.shape)).mean(axis=0)
    chances = carry(chances)
    shares = chances.mean(axis=0)
    doubt = np.maximum(shares - np.einsum("dk,dk->k", chances, chances) / n, 0)
    certain = n * np.maximum(1 - doubt / np.maximum(presumed * (1 - presumed), 1e-12), 1e-6)
    shares, z2 = shares.clip(0, 1), special.ndtri((1 + confidence) / 2) ** 2
    middle = (certain * shares + z2 / 2) / (certain + z2)
    reach = np.sqrt(z2 * (certain * shares * (1 - shares) + z2 / 4)) / (certain + z2)
    low = np.where(n * shares < 1, 0, middle - reach)  # less than one document may be none
    high = np.where(n * (1 - shares) < 1, 1, middle + reach)
    return _stacked(shares, low, high, n)


def mean_shares(proportions: np.ndarray, confidence: float) -> np.ndarray:
    """The mean proportions, with Student's interval on the logit scale."""
    n, shares = len(proportions), proportions.mean(axis=0, dtype=float)
    error = proportions.std(axis=0, dtype=float) / np.sqrt(max(n - 1, 1))
    inner = shares.clip(1e-12, 1 - 1e-12)
    reach = stats.t.ppf((1 + confidence) / 2, max(n - 1, 1)) * error / (inner * (1 - inner))
    low, high = (special.expit(special.logit(inner) + way * reach) for way in (-1, 1))
    return _stacked(shares, low, high, n)


def _stacked(shares: np.ndarray, low: np.ndarray, high: np.ndarray, n: int) -> np.ndarray:
    rows = np.stack([shares, low.clip(0, shares), high.clip(shares, 1)])
    if n == 1:
        rows[1:] = np.nan
    return rows
