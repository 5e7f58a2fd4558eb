"""Word vectors from the counts: a word lies among the documents that use it."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import normalize, pad

from sktopics._counts.matrix import row_blocks
from sktopics._counts.rows import AllReduce, SparseRows
from sktopics._fit.start.spectrum import Spectrum

_NOISE = 0.05  # keeps every dimension alive, and words apart, in a very small corpus


def derive_vectors(
    spectrum: Spectrum, n_words: int, size: int, generator: torch.Generator
) -> Tensor:
    """The mean spectral position of each word's documents, or zeros outside the sample.

    No word-by-word matrix is formed, so long documents cost only their length.
    """
    points, by_word = (
        spectrum.points[:, :size],
        spectrum.by_document.transposed(len(spectrum.words)),
    )
    found = normalize(by_word @ (points - points.mean(dim=0)))
    found = pad(found, (0, size - found.shape[1]))
    noise = torch.empty(found.shape, dtype=found.dtype)
    found += noise.normal_(std=_NOISE / size**0.5, generator=generator).to(found)
    return found.new_zeros(n_words, size).index_copy_(0, spectrum.words, found)


def place_words(
    X: csr_array, vectors: Tensor, new: np.ndarray, rng: np.random.Generator, add: AllReduce
) -> None:
    """Give the columns `new`, whose rows of `vectors` are zero, vectors from their contexts.

    New words start faintly at random. A group of them that never meets a known word then
    still gathers around one direction of its own.
    """
    device, lengths = vectors.device, vectors.norm(dim=1).numpy(force=True)
    typical = float(np.median(lengths[lengths > 0])) if lengths.any() else 1.0
    draws = rng.standard_normal((len(new), vectors.shape[1]), dtype=np.float32)
    start, rows = normalize(torch.from_numpy(draws).to(device)), torch.from_numpy(new).to(device)
    known = normalize(vectors).index_copy_(0, rows, _NOISE * start)
    uses = X[:, new]
    contexts = np.flatnonzero(np.diff(uses.indptr))
    by_word = SparseRows.from_csr(uses[contexts], device).transposed(len(new))
    X, places = X[contexts], start.new_empty(len(contexts), start.shape[1])
    for _ in range(2):
        for some, block in row_blocks(X):
            places[some] = normalize(SparseRows.from_csr(block, device) @ known)
        known[rows] = normalize(normalize(add(by_word @ places)) + _NOISE * start)
    vectors[rows] = known[rows] * typical
