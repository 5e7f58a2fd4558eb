"""Find words that only repeat what other words say, as those of a signature or a quotation do.

Twelve words that always come together are one piece of evidence. Counted as twelve, they bind the
documents of one author or thread into a topic, and then head it.
"""

import numpy as np
from scipy.sparse import csr_array

from sktopics._base.jit import kernel
from sktopics._counts.matrix import column_sums

# Rarer words share their documents by chance. Commoner ones that come together are a subject.
_FEWEST_DOCUMENTS, _LARGEST_SHARE = 3, 0.05
_BANDS, _BAND_WIDTH = 16, 3
# A writer comes back to a subject's words, and signs once. Where the topic's words are repeated in
# fewer of their documents than this, as in titles, being used once says little.
_FEW_REPEATS = 0.15
_ECHO_POWER, _SIGNATURE_POWER = 1.2, 8
_DWELLING = 1 / 3  # what so many of a topic's documents say thrice is its subject, echo or not


def redundancy_in_corpus(X: csr_array) -> np.ndarray:
    """For each column, about how many columns have the same documents, itself included.

    That is the sum of its cubed Jaccard similarities. Two columns agree in three min-hashes with
    just that chance, so no pair is ever compared.
    """
    n_documents, echoes = column_sums(X, presence=True), np.ones(X.shape[1], np.float32)
    is_judged = (n_documents >= _FEWEST_DOCUMENTS) & (n_documents <= _LARGEST_SHARE * X.shape[0])
    places = np.where(is_judged, np.cumsum(is_judged) - 1, -1)
    hashes = np.full((is_judged.sum(), _BANDS * _BAND_WIDTH), 2**32 - 1, np.uint32)
    draws = np.random.default_rng(0).integers(2**32, size=(X.shape[0], hashes.shape[1]))
    _least_draws(X.indptr, X.indices, places, draws.astype(np.uint32), hashes)
    mixers = np.random.default_rng(1).integers(2**64, size=_BAND_WIDTH, dtype=np.uint64)
    sizes = np.zeros(len(hashes))
    for band in np.hsplit(hashes, _BANDS):
        _, buckets, counts = np.unique(band @ mixers, return_inverse=True, return_counts=True)
        sizes += counts[buckets]
    echoes[is_judged] = sizes / _BANDS
    return echoes


@kernel
def _least_draws(
    offsets: np.ndarray,
    columns: np.ndarray,
    places: np.ndarray,
    draws: np.ndarray,
    hashes: np.ndarray,
) -> None:
    for row in range(len(draws)):
        for column in columns[offsets[row] : offsets[row + 1]]:
            if places[column] >= 0:
                least, draw = hashes[places[column]], draws[row]
                for h in range(len(draw)):
                    least[h] = min(least[h], draw[h])


def discounts_in_topic(X: csr_array) -> np.ndarray:
    """For a few columns of one topic's documents, 1 or less, by their correlations there.

    A word loses worth to its close companions, and to looser ones that documents never repeat.
    That finds the name above a signature, which replies also use without it. Words that all of
    the documents use do not vary, and so echo nothing.
    """
    counts = X.toarray()
    present = (counts > 0).astype(np.float32)
    uses, repeats = present.sum(axis=0), (counts > 1).sum(axis=0)
    present -= uses / max(len(present), 1)
    products = present.T @ present
    spreads = np.sqrt(products.diagonal() + 1)  # the 1 discounts what one or two documents show
    correlations = (products / spreads / spreads[:, None]).clip(0)
    np.fill_diagonal(correlations, 0)
    usual = repeats.sum() / max(uses.sum(), 1)
    unrepeated = (usual * uses - repeats).clip(0) / ((uses + 3) * (usual + _FEW_REPEATS))
    # A subject's words correlate by up to 0.5, and a signature's by 0.8 or more.
    cubes = correlations * correlations * correlations
    worth = (1 + np.square(cubes).sum(axis=1)) ** -_ECHO_POWER
    worth *= (1 + cubes @ unrepeated**3) ** -_SIGNATURE_POWER
    dwelt_on = np.minimum((counts > 2).sum(axis=0) / (_DWELLING * (len(counts) + 3)), 1)
    return worth + (1 - worth) * dwelt_on**2
