"""Derive word vectors from the counts, by placing each word among the documents that use it."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import normalize, pad

from sktopics._counts.matrix import row_blocks
from sktopics._counts.rows import AllReduce, SparseRows
from sktopics._fit.start.spectrum import Spectrum

# The length of the random part of a unit vector. In a very small corpus, it keeps every dimension
# in use and all words apart.
_NOISE_LENGTH = 0.05

# In the second round, new words are also placed by the other new words of their documents.
_PLACING_ROUNDS = 2


def derive_vectors(
    spectrum: Spectrum, n_words: int, size: int, generator: torch.Generator
) -> Tensor:
    """Return word vectors, `n_words` x `size`, with zeros for the words outside the spectrum.

    A word's vector is the direction of the tf-idf weighted sum of its documents' centred points.
    No word-by-word matrix is formed, so long documents cost only their length.
    """
    points = spectrum.points[:, :size]
    by_word = spectrum.tfidf.transposed(len(spectrum.words))
    vectors = normalize(by_word @ (points - points.mean(dim=0)))
    vectors = pad(vectors, (0, size - vectors.shape[1]))
    noise = torch.empty(vectors.shape, dtype=vectors.dtype)
    noise.normal_(std=_NOISE_LENGTH / size**0.5, generator=generator)
    vectors += noise.to(vectors)
    return vectors.new_zeros(n_words, size).index_copy_(0, spectrum.words, vectors)


def place_new_words(
    tfidf: csr_array,
    vectors: Tensor,
    new_words: np.ndarray,
    rng: np.random.Generator,
    all_reduce: AllReduce,
) -> None:
    """Fill the rows `new_words` of `vectors`, which are zero, from the documents that use them.

    A document points along the weighted sum of its words' unit vectors, and a new word along the
    weighted sum of its documents. New words begin as short random vectors, so a group of them that
    never meets a known word still gathers around one direction of its own. In the end they get the
    median length of the known words.
    """
    device = vectors.device
    size = vectors.shape[1]
    new_rows = torch.from_numpy(new_words).to(device)
    draws = rng.standard_normal((len(new_words), size), dtype=np.float32)
    noise = _NOISE_LENGTH * normalize(torch.from_numpy(draws).to(device))
    directions = normalize(vectors).index_copy_(0, new_rows, noise)

    uses = tfidf[:, new_words]
    has_new_word = np.flatnonzero(np.diff(uses.indptr))
    by_word = SparseRows.from_csr(uses[has_new_word], device).transposed(len(new_words))
    documents = tfidf[has_new_word]
    document_directions = noise.new_empty(len(has_new_word), size)
    for _ in range(_PLACING_ROUNDS):
        for rows, block in row_blocks(documents):
            document_directions[rows] = normalize(SparseRows.from_csr(block, device) @ directions)
        sums = all_reduce(by_word @ document_directions)
        directions[new_rows] = normalize(normalize(sums) + noise)
    vectors[new_rows] = directions[new_rows] * _median_length(vectors)


def _median_length(vectors: Tensor) -> float:
    """Return the median length of the rows that are not zero, or 1 if all are."""
    lengths = vectors.norm(dim=1).numpy(force=True)
    return float(np.median(lengths[lengths > 0])) if lengths.any() else 1.0
