"""Word vectors from the counts: a word lies among the documents that use it."""

from collections.abc import Callable

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from torch import Tensor

from sktopics._start.spectrum import Spectrum
from sktopics._utils.matrix import row_blocks

_NOISE = 0.05  # keeps every dimension alive, and words apart, in a very small corpus


def derive_vectors(
    spectrum: Spectrum, n_words: int, size: int, generator: torch.Generator
) -> Tensor:
    """The mean spectral position of each word's documents, or zeros outside the sample.

    No word-by-word matrix is formed, so long documents cost only their length.
    """
    points = spectrum.points[:, :size]
    found = torch.nn.functional.normalize(spectrum.by_word @ (points - points.mean(dim=0)))
    found = torch.nn.functional.pad(found, (0, size - found.shape[1]))
    found += torch.empty_like(found).normal_(std=_NOISE / size**0.5, generator=generator)
    return found.new_zeros(n_words, size).index_copy_(0, spectrum.words, found)


def place_words(
    X: csr_array,
    vectors: np.ndarray,
    new: np.ndarray,
    rng: np.random.Generator,
    total: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """Vectors for the columns `new`, whose rows of `vectors` are zero, from their contexts.

    New words start faintly at random. A group of them that never meets a known word then
    still gathers around one direction of its own.
    """
    lengths = np.linalg.norm(vectors, axis=1)
    typical = np.median(lengths[lengths > 0]) if lengths.any() else 1.0
    known = normalize(vectors)
    start = normalize(rng.standard_normal((len(new), vectors.shape[1]), dtype=np.float32))
    known[new] = _NOISE * start
    is_new = np.zeros(len(vectors), np.float32)
    is_new[new] = 1
    X = X[X @ is_new > 0]
    for _ in range(2):
        sums = np.zeros_like(start)
        for _, block in row_blocks(X, 65_536):
            sums += block[:, new].T @ normalize(block @ known)
        known[new] = normalize(normalize(total(sums)) + _NOISE * start)
    return known[new] * typical
