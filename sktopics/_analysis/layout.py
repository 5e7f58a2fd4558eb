"""Place topics or documents on a plane, for the plots and the report."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.manifold import TSNE
from sklearn.metrics import euclidean_distances
from sklearn.preprocessing import normalize

from sktopics._estimators.parts import ModelParts

# Points that spread less than this lie in one place.
MIN_SPREAD = 1e-6
# A map of topics has this many cells for each, so that the empty ones show the gaps between them.
CELLS_PER_TOPIC = 1.7

# Fewer points have too few neighbours for t-SNE.
_MIN_TSNE_POINTS = 8
# t-SNE's exact method takes time in the square of the number of points.
_MAX_EXACT_POINTS = 300
_MAX_PERPLEXITY = 15
# The standard deviation of t-SNE's starting points, as for scikit-learn's own start.
_START_SCALE = 1e-4
# The learning rate is the number of points over t-SNE's early exaggeration, as is usual. But
# scikit-learn's floor of 50 scatters so few points.
_EARLY_EXAGGERATION = 12
_MIN_LEARNING_RATE = 2.0
# Keeps the cells of one or two points from filling the whole square.
_MIN_CELLS = 9


def topic_distances(parts: ModelParts) -> NDArray[np.float64]:
    """Return the distances between topics: of their embeddings if any, or else Hellinger's."""
    embeddings = getattr(parts.topic_step, "topic_embeddings_", None)
    vectors = np.sqrt(parts.topic_word()) if embeddings is None else normalize(embeddings)
    return euclidean_distances(vectors.astype(np.float64))


def embed(distances: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return two coordinates for each point, from a square matrix of distances.

    They are t-SNE's, started from classical scaling so that they need no seed. For very few
    points they are that start itself.
    """
    n_points = len(distances)
    start = _classical_scaling(distances)
    if n_points < _MIN_TSNE_POINTS or start.std() < MIN_SPREAD:
        return start
    tsne = TSNE(
        perplexity=min(_MAX_PERPLEXITY, (n_points - 1) / 3),  # It takes 3 x so many neighbours.
        metric="precomputed",
        init=_START_SCALE * start / start.std(),
        learning_rate=max(n_points / _EARLY_EXAGGERATION, _MIN_LEARNING_RATE),
        method="exact" if n_points <= _MAX_EXACT_POINTS else "barnes_hut",
        random_state=0,
    )
    return tsne.fit_transform(distances).astype(np.float64)


def _classical_scaling(distances: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the points' two principal coordinates, from their double-centred squared distances."""
    n_points = len(distances)
    centring = np.eye(n_points) - 1 / n_points
    values, vectors = np.linalg.eigh(-0.5 * centring @ distances**2 @ centring)
    largest_first = (vectors * np.sqrt(values.clip(0)))[:, ::-1]
    n_axes = min(n_points, 2)
    coordinates = np.zeros((n_points, 2))
    coordinates[:, :n_axes] = largest_first[:, :n_axes]
    return coordinates


def snap_to_cells(
    points: NDArray[np.float64],
    *,
    cells_per_point: float,
    cell_aspect: float = 1.0,
    stretch: bool = True,
) -> tuple[NDArray[np.float64], tuple[float, float]]:
    """Move the points as little as possible to separate cells of a brick pattern.

    Return the centre of each point's cell, and the width and height of a cell. What is drawn inside
    a cell overlaps nothing. The pattern fills the unit square, with cells about `cell_aspect` times
    as wide as high. Without `stretch`, the points must lie in that square already.
    """
    n_cells = max(len(points) * cells_per_point, _MIN_CELLS)
    centres, cell_size = _brick_pattern(n_cells, cell_aspect)
    if stretch:
        extent = np.ptp(points, axis=0)
        middle = points.min(axis=0) + extent / 2
        points = 0.5 + (points - middle) / np.maximum(extent, MIN_SPREAD) * (1 - cell_size)
    _, cells = linear_sum_assignment(cdist(points, centres, "sqeuclidean"))
    width, height = cell_size.tolist()
    return centres[cells], (width, height)


def _brick_pattern(n_cells: float, cell_aspect: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the centres of at least `n_cells` cells in the unit square, and a cell's size.

    Every second row is shifted by half a cell.
    """
    n_columns = int(np.ceil(np.sqrt(n_cells / cell_aspect)))
    n_rows = int(np.ceil(n_cells / n_columns))
    cell_size = np.array([1 / (n_columns + 0.5), 1 / n_rows])
    columns, rows = np.meshgrid(np.arange(n_columns), np.arange(n_rows))
    x = columns + 0.5 + rows % 2 / 2
    y = rows + 0.5
    return np.column_stack([x.ravel(), y.ravel()]) * cell_size, cell_size
