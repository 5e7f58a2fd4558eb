"""Embed a sample of documents in a few dimensions, by a randomised SVD.

This runs in torch, on its threads. scikit-learn's SVD would set a second thread pool spinning
against torch's.
"""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse import csr_array, diags_array
from sklearn.preprocessing import normalize as unit_rows
from torch import Tensor
from torch.nn.functional import normalize

from sktopics._counts.matrix import column_sums
from sktopics._counts.rows import SparseRows

# Only the commonest words take part, which bounds the cost.
_MAX_WORDS = 40_000

# Columns are divided by their sums to this power, so that common words do not dominate.
_COLUMN_POWER = 0.4
# A column's sum counts as at least this share of the mean, so that its factor stays finite.
_MIN_COLUMN_SUM = 1e-3

_POWER_ITERATIONS = 5
# Directions beyond the rank that the iterations carry along, for the accuracy of the others.
_OVERSAMPLING = 10

# A singular value below this share of the largest is taken for rounding error.
_MIN_SINGULAR_VALUE = 1e-3
# A second singular value below this share of the first is too small to be the unit of the others.
_MIN_SECOND_VALUE = 1e-2


@dataclass(frozen=True)
class Spectrum:
    """A sample of documents, and their places along its leading singular directions."""

    words: Tensor  # the columns of the vocabulary that `tfidf` and `projection` cover
    tfidf: SparseRows  # documents x words
    projection: Tensor  # words x rank
    points: Tensor  # documents x rank: the rows of `tfidf @ projection`, scaled to length 1


def compute_spectrum(
    tfidf: csr_array,
    rank: int,
    required_words: np.ndarray,
    value_power: float,
    generator: torch.Generator,
    device: torch.device,
) -> Spectrum:
    """Return the spectrum of these rows, over their commonest columns and `required_words`.

    A direction counts by its singular value to the power `value_power`. Weak ones thus fade
    smoothly, and the exact rank matters little.
    """
    words = np.union1d(_commonest_words(tfidf), required_words)
    tfidf = tfidf[:, words]
    sums = column_sums(tfidf)
    sums = np.maximum(sums, _MIN_COLUMN_SUM * sums.mean())
    column_scales = sums.astype(np.float32) ** -_COLUMN_POWER
    scaled = SparseRows.from_csr(unit_rows(tfidf @ diags_array(column_scales)), device)

    basis = _leading_subspace(scaled, len(words), rank + _OVERSAMPLING, generator)
    values, axes = _principal_axes(scaled @ basis)
    weighted_axes = axes[:, :rank] * _direction_weights(values[:rank], value_power)
    projection = basis @ weighted_axes * torch.from_numpy(column_scales).to(device)[:, None]

    rows = SparseRows.from_csr(tfidf, device)
    return Spectrum(
        words=torch.from_numpy(words).to(device),
        tfidf=rows,
        projection=projection,
        points=normalize(rows @ projection),
    )


def _commonest_words(tfidf: csr_array) -> np.ndarray:
    """Return the columns that the most documents use, and none that is unused."""
    frequencies = column_sums(tfidf, presence=True)
    commonest = np.argsort(-frequencies, kind="stable")[:_MAX_WORDS]
    return commonest[frequencies[commonest] > 0]


def _leading_subspace(x: SparseRows, n_words: int, size: int, generator: torch.Generator) -> Tensor:
    """Return an orthonormal basis, words x `size`, near the leading right singular vectors of `x`.

    A random basis is multiplied by ``x.T @ x`` and made orthonormal again, several times.
    """
    transposed = x.transposed(n_words)
    basis = torch.randn(n_words, size, generator=generator, dtype=torch.float32)
    basis = basis.to(x.values.device)
    for _ in range(_POWER_ITERATIONS):
        basis = transposed @ (x @ basis)
        lengths, axes = _principal_axes(basis)
        basis = basis @ (axes * _reciprocals(lengths))
    return basis


def _direction_weights(values: Tensor, power: float) -> Tensor:
    """Return the factors that turn each direction's spread into a power of its singular value.

    The first direction is mostly the corpus's mean, so it counts no more than the second.
    """
    largest = values[1] if values[1] > _MIN_SECOND_VALUE * values[0] else values[0]
    return (values.clamp_max(largest) / largest) ** power * _reciprocals(values)


def _principal_axes(x: Tensor) -> tuple[Tensor, Tensor]:
    """Return the singular values, largest first, and right singular vectors of a tall matrix."""
    gram = (x.T @ x).cpu().double()  # It is small, so a GPU would be no quicker.
    squares, axes = torch.linalg.eigh(gram)
    return squares.flip(0).clamp_min(0).sqrt().to(x), axes.flip(1).to(x)


def _reciprocals(values: Tensor) -> Tensor:
    """Return one over each singular value, or 0 where it is negligible beside the first."""
    return torch.where(values > _MIN_SINGULAR_VALUE * values[0], 1 / values, 0.0)
