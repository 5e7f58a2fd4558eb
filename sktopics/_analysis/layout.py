"""Place the topics on a plane, for the plots and the report."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.manifold import TSNE
from sklearn.metrics import euclidean_distances
from sklearn.preprocessing import normalize

from sktopics._estimators.wrappers import ModelParts


def topic_distances(parts: ModelParts) -> NDArray[np.float64]:
    """Return distances between topic embeddings if the model has them, or else Hellinger's."""
    embeddings = getattr(parts.topic_step, "topic_embeddings_", None)
    vectors = np.sqrt(parts.topic_word()) if embeddings is None else normalize(embeddings)
    return euclidean_distances(vectors.astype(np.float64))


def embed(distances: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return t-SNE coordinates, started from classical scaling so that they need no seed."""
    n = len(distances)
    centring = np.eye(n) - 1 / n
    values, vectors = np.linalg.eigh(-0.5 * centring @ distances**2 @ centring)
    start = np.zeros((n, 2))
    start[:, :n] = (vectors * np.sqrt(values.clip(0)))[:, ::-1][:, :2]
    if n < 8 or start.std() < 1e-6:  # Too few neighbours for t-SNE.
        return start
    tsne = TSNE(
        perplexity=min(15, (n - 1) / 3),
        metric="precomputed",
        init=1e-4 * start / start.std(),
        learning_rate=max(n / 12, 2.0),  # The default, at least 50, scatters so few points.
        method="exact" if n <= 300 else "barnes_hut",
        random_state=0,
    )
    return tsne.fit_transform(distances).astype(np.float64)


def snap_to_cells(
    points: NDArray[np.float64],
    cell_aspect: float = 1.0,
    cells_per_point: float = 2.0,
    *,
    stretch: bool = True,
) -> tuple[NDArray[np.float64], tuple[float, float]]:
    """Move the points as little as possible to separate cells of a brick pattern.

    The pattern fills the unit square, with cells `cell_aspect` times as wide as high. Return the
    chosen cells' centres and the size of a cell. What is drawn inside a cell overlaps nothing.
    Without `stretch`, the points are taken to lie in that square already.
    """
    n_cells = max(len(points) * cells_per_point, 9)
    n_columns = int(np.ceil(np.sqrt(n_cells / cell_aspect)))
    n_rows = int(np.ceil(n_cells / n_columns))
    size = np.array([1 / (n_columns + 0.5), 1 / n_rows])
    column, row = np.meshgrid(np.arange(n_columns), np.arange(n_rows))
    centres = np.column_stack([(column + 0.5 + row % 2 / 2).ravel(), (row + 0.5).ravel()]) * size
    if stretch:
        extent = np.ptp(points, axis=0)
        middle = points.min(axis=0) + extent / 2
        points = 0.5 + (points - middle) / np.maximum(extent, 1e-6) * (1 - size)
    _, cells = linear_sum_assignment(cdist(points, centres, "sqeuclidean"))
    return centres[cells], (float(size[0]), float(size[1]))
