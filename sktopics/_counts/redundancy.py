"""Find words that only repeat what other words say, as those of a signature or a quotation do.

Twelve words that always come together are one piece of evidence. Counted as twelve, they bind the
documents of one author or thread into a group, and then become its top words.
"""

import numpy as np
from scipy.sparse import csr_array

from sktopics._base.jit import kernel
from sktopics._counts.matrix import column_sums

# Words in fewer documents than this share their documents by chance, and are not measured.
_MIN_DOCUMENTS = 3

# Words in a larger share of the documents are not measured: if they come together, it is a subject.
# In long documents, all of a subject's common words do, and discounting them blurs the topics.
_MAX_DOCUMENT_SHARE = 0.05

# Two words agree in a band of this many min-hashes with their Jaccard similarity to this power.
_HASHES_PER_BAND = 3

# Each band gives one estimate of a word's redundancy, and these are averaged.
_N_BANDS = 16

# Words of a signature occur once in a document; words of its subject recur. But where fewer than
# this share of all words recur, as in titles, it says little that a word does not.
_LOW_REPEAT_RATE = 0.15

# Added to a number of documents, so that a rate measured on few of them is shrunk towards 0.
_PRIOR_DOCUMENTS = 3

# How steeply a word is discounted for the words that nearly always come with it.
_REDUNDANCY_POWER = 1.2

# How steeply a word is discounted for coming with words that never recur in a document. It keeps
# many writers' names, and lines of underscores, out of the headings of 50 topics of 20 Newsgroups.
_SIGNATURE_POWER = 8

# A word that this share of the documents use three times or more is their subject. It gets no
# discount, whatever it comes with.
_SUBJECT_SHARE = 1 / 3

# So many words that always come together keep their whole weight, as a name or a phrase has that
# many. A longer block, such as a signature, weighs only as much in all.
_FULL_WEIGHT_BLOCK = 3


def echo_discounts(X: csr_array) -> np.ndarray:
    """Return a factor for each column's weight, which is below 1 in a long block of words."""
    return np.minimum(_FULL_WEIGHT_BLOCK / redundancy_in_corpus(X), 1)


def redundancy_in_corpus(X: csr_array) -> np.ndarray:
    """Estimate, for each column, how many columns have the same documents, itself included.

    That is the sum of its cubed Jaccard similarities with all columns. Two columns agree in three
    min-hashes with just that chance, so the sum is the expected number of columns in its bucket,
    and no pair is ever compared. Very rare and very common words get 1.
    """
    n_documents = column_sums(X, presence=True)
    is_measured = n_documents >= _MIN_DOCUMENTS
    is_measured &= n_documents <= _MAX_DOCUMENT_SHARE * X.shape[0]
    min_hashes = _min_hash_columns(X, is_measured)

    # A random linear combination turns the hashes of a band into one key.
    multipliers = np.random.default_rng(1).integers(2**64, size=_HASHES_PER_BAND, dtype=np.uint64)
    summed_sizes = np.zeros(len(min_hashes))
    for band in np.hsplit(min_hashes, _N_BANDS):
        _, buckets, sizes = np.unique(band @ multipliers, return_inverse=True, return_counts=True)
        summed_sizes += sizes[buckets]

    redundancy = np.ones(X.shape[1], np.float32)
    redundancy[is_measured] = summed_sizes / _N_BANDS
    return redundancy


def discounts_in_group(X: csr_array) -> np.ndarray:
    """Return a factor from 0 to 1 for each word, which is low if it only comes with the others.

    `X` holds one group's documents, and only a few columns, since it is made dense. With ``c`` the
    correlations between the words' presence, and ``once`` near 1 for a word that never recurs::

        factor[v] = (1 + sum_u c[v, u]^6)^-1.2 * (1 + sum_u (c[v, u] once[u])^3)^-8

    The high powers part a subject's words, which correlate by up to 0.5, from a signature's, which
    do so by 0.8 or more. The second term finds looser companions, such as the name above a
    signature, which replies also use without it. A word that all the documents use does not vary,
    and so keeps 1.
    """
    counts = X.toarray()
    present = (counts > 0).astype(np.float32)
    n_using = present.sum(axis=0)
    correlations = _positive_correlations(present)
    once = _lack_of_repeats(n_using, n_repeating=(counts > 1).sum(axis=0))

    cubes = correlations * correlations * correlations
    factors = (1 + np.square(cubes).sum(axis=1)) ** -_REDUNDANCY_POWER
    factors *= (1 + cubes @ once**3) ** -_SIGNATURE_POWER

    n_using_often = (counts > 2).sum(axis=0)
    n_for_a_subject = _SUBJECT_SHARE * (len(counts) + _PRIOR_DOCUMENTS)
    exemption = np.minimum(n_using_often / n_for_a_subject, 1)
    return factors + (1 - factors) * exemption**2


def _positive_correlations(present: np.ndarray) -> np.ndarray:
    """Return the correlations between the columns, with 0 on the diagonal and for negative ones."""
    centred = present - present.sum(axis=0) / max(len(present), 1)
    products = centred.T @ centred
    # Adding 1 shrinks a correlation that rests on only one or two documents.
    norms = np.sqrt(products.diagonal() + 1)
    correlations = (products / norms / norms[:, None]).clip(0)
    np.fill_diagonal(correlations, 0)
    return correlations


def _lack_of_repeats(n_using: np.ndarray, n_repeating: np.ndarray) -> np.ndarray:
    """Return, from 0 to 1, how much less often than usual each word recurs within a document.

    The arguments count the documents that use each word, and those that use it more than once.
    """
    usual_rate = n_repeating.sum() / max(n_using.sum(), 1)
    missing_repeats = (usual_rate * n_using - n_repeating).clip(0)
    return missing_repeats / ((n_using + _PRIOR_DOCUMENTS) * (usual_rate + _LOW_REPEAT_RATE))


def _min_hash_columns(X: csr_array, is_measured: np.ndarray) -> np.ndarray:
    """Return the min-hashes of the measured columns' sets of documents: columns x hashes."""
    n_hashes = _N_BANDS * _HASHES_PER_BAND
    document_hashes = np.random.default_rng(0).integers(2**32, size=(X.shape[0], n_hashes))
    places = np.where(is_measured, np.cumsum(is_measured) - 1, -1)
    min_hashes = np.full((is_measured.sum(), n_hashes), 2**32 - 1, np.uint32)
    _take_minima(X.indptr, X.indices, places, document_hashes.astype(np.uint32), min_hashes)
    return min_hashes


@kernel
def _take_minima(
    offsets: np.ndarray,
    columns: np.ndarray,
    places: np.ndarray,
    document_hashes: np.ndarray,
    min_hashes: np.ndarray,
) -> None:
    """Lower each column's row of `min_hashes`, in place, to the least hashes of its documents.

    `places` gives each column's row there, or -1 if it has none.
    """
    for row in range(len(document_hashes)):
        hashes = document_hashes[row]
        for column in columns[offsets[row] : offsets[row + 1]]:
            if places[column] >= 0:
                least = min_hashes[places[column]]
                for h in range(len(hashes)):
                    least[h] = min(least[h], hashes[h])
