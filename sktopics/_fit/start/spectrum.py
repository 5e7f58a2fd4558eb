"""A low-dimensional picture of a sample of documents, by a randomised SVD.

This runs in torch, on its threads. scikit-learn's SVD and k-means would set a second thread
pool spinning against torch's, and its k-means changes the process's thread limits meanwhile.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from scipy.sparse import csr_array, diags_array
from sklearn.preprocessing import normalize as unit_rows
from torch import Tensor
from torch.nn.functional import normalize

from sktopics._counts.matrix import column_sums
from sktopics._counts.rows import SparseRows

_MAX_WORDS = 40_000
_ROUNDS = 5
_COLUMN_POWER = 0.4  # columns are divided by their sums to this power, to tame common words


@dataclass(frozen=True)
class Spectrum:
    words: Tensor  # the vocabulary's columns that the matrices below cover
    by_document: SparseRows  # the sample, in tf-idf weights
    projection: Tensor  # words x rank
    points: Tensor  # documents x rank: the unit rows of `by_document @ projection`

    @classmethod
    def of(
        cls,
        tfidf: csr_array,
        rank: int,
        keep: np.ndarray,
        fading: float,
        generator: torch.Generator,
        device: torch.device,
    ) -> Self:
        """Embed the rows, over their commonest words and the columns in `keep`.

        A direction counts by its singular value to the power `fading`. Weak ones thus fade
        smoothly, and the exact rank matters little.
        """
        frequency = column_sums(tfidf, presence=True)
        common = np.argsort(-frequency, kind="stable")[:_MAX_WORDS]
        words = np.union1d(common[frequency[common] > 0], keep)
        tfidf = tfidf[:, words]
        sums = column_sums(tfidf)
        scale = np.maximum(sums, 1e-3 * sums.mean()).astype(np.float32) ** -_COLUMN_POWER
        scaled = unit_rows(tfidf @ diags_array(scale))
        forward = SparseRows.from_csr(scaled, device)
        back = forward.transposed(len(words))

        basis = torch.randn(len(words), rank + 10, generator=generator, dtype=torch.float32)
        basis = basis.to(device)
        for _ in range(_ROUNDS):
            basis = back @ (forward @ basis)
            lengths, turn = _principal_axes(basis)
            basis = basis @ (turn * _inverse(lengths))
        values, turn = (part[..., :rank] for part in _principal_axes(forward @ basis))
        # The first direction is mostly the corpus's mean. It counts no more than the second.
        top = values[1] if values[1] > 1e-2 * values[0] else values[0]
        weights = (values.clamp_max(top) / top) ** fading * _inverse(values)
        projection = basis @ (turn * weights) * torch.from_numpy(scale).to(device)[:, None]
        by_document = SparseRows.from_csr(tfidf, device)
        points = normalize(by_document @ projection)
        return cls(torch.from_numpy(words).to(device), by_document, projection, points)


def _principal_axes(x: Tensor) -> tuple[Tensor, Tensor]:
    """Singular values, largest first, and right singular vectors of a tall matrix."""
    squares, axes = torch.linalg.eigh((x.T @ x).cpu().double())  # small, so a GPU is no quicker
    return squares.flip(0).clamp_min(0).sqrt().to(x), axes.flip(1).to(x)


def _inverse(values: Tensor) -> Tensor:
    return torch.where(values > 1e-3 * values[0], 1 / values, 0.0)
