"""The map of the documents."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.manifold import TSNE
from sklearn.metrics import euclidean_distances
from sklearn.utils import check_random_state

from sktopics._analysis.arguments import as_list
from sktopics._analysis.corpus import read_corpus
from sktopics._analysis.layout import MIN_SPREAD, embed, snap_to_cells
from sktopics._analysis.names import topic_labels
from sktopics._base.checks import COUNT
from sktopics.plotting._figures import (
    LABEL_SIZE,
    as_label,
    import_pyplot,
    make_panel,
    topic_colour,
)

# Up to this many documents are placed as topics are, with settings that suit few points.
_FEW_DOCUMENTS = 100
# Half of scikit-learn's default, for speed.
_TSNE_ITERATIONS = 500

# Up to this many topics are labelled with two words, and more with one.
_FEW_TOPICS = 10
_LABEL_LENGTH = 18

# A new figure's height, in inches, grows with the square root of the number of labels.
_HEIGHT_PER_ROOT = 1.15
_MIN_HEIGHT = 6.5
_FIGURE_ASPECT = 1.25
# The part of the panel that stays empty on each side.
_MARGIN = 0.03

# Labels go into cells of about their own size, in inches, so that none overlap.
_LABEL_WIDTH = 1.45
_LABEL_HEIGHT = 0.26
_CELL_ASPECT = 4.5  # that shape, in the panel's unit square
_MIN_CELLS_PER_LABEL = 1.5


class DocumentMapDisplay:
    """A t-SNE map of the documents' topic proportions, coloured by each one's topic.

    Parameters
    ----------
    embedding : array-like of shape (n_documents, 2)
        The documents' coordinates.
    topics : array-like of shape (n_documents,)
        Each document's topic.
    names : sequence of str, default=None
        A name for every topic of the model.

    Attributes
    ----------
    ax_ : Axes
    figure_ : Figure

    Examples
    --------
    >>> display = DocumentMapDisplay([[0, 0], [0, 1], [5, 5]], [0, 0, 1], names=["cat", "ship"])
    >>> [text.get_text() for text in display.plot().ax_.texts]
    ['0 cat', '1 ship']
    """

    def __init__(
        self, embedding: ArrayLike, topics: ArrayLike, *, names: Sequence[str] | None = None
    ) -> None:
        self.embedding = np.asarray(embedding, dtype=float)
        self.topics = np.array(as_list(topics, len(self.embedding), "topics"))
        self.names = names

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        X: Any,
        *,
        max_documents: int = 2000,
        names: Any = None,
        vocabulary: Any = None,
        random_state: Any = 0,
        ax: Any = None,
    ) -> Self:
        """Map documents as a fitted model sees them. Those without a known word are left out.

        If the model splits texts, each point is a passage or a sentence.

        Parameters
        ----------
        model, X, names, vocabulary
            As in :func:`sktopics.inspection.topic_table`.
        max_documents : int, default=2000
            A larger corpus is sampled.
        random_state : int, RandomState or None, default=0
            Seeds the sample and t-SNE.
        ax : Axes, default=None
            By default a new figure is made.
        """
        COUNT.check(max_documents, "max_documents")
        import_pyplot()  # Fail before the slow part.
        corpus = read_corpus(model, X, vocabulary)
        rng = check_random_state(random_state)
        shuffled = rng.permutation(np.flatnonzero(corpus.illustrating))
        rows = np.sort(shuffled[:max_documents])
        embedding = _embed_documents(corpus.proportions[rows], rng)
        n_words = 2 if corpus.parts.n_topics <= _FEW_TOPICS else 1
        labels = topic_labels(corpus.parts, names, n_words)
        return cls(embedding, corpus.nearest_topics[rows], names=labels).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or on a new figure."""
        shown_topics = np.unique(self.topics)
        height = max(_MIN_HEIGHT, _HEIGHT_PER_ROOT * np.sqrt(len(shown_topics)))
        width = _FIGURE_ASPECT * height
        panel = make_panel(ax, (width, height))

        points = _scale_to_unit_square(self.embedding)
        colours = [topic_colour(topic) for topic in self.topics]
        panel.scatter(*points.T, s=13, c=colours, alpha=0.75, linewidth=0)

        anchors = np.array([_central_point(points[self.topics == k]) for k in shown_topics])
        positions = _place_labels(anchors, width * height)
        for topic, anchor, position in zip(shown_topics, anchors, positions, strict=True):
            self._draw_label(panel, topic, anchor, position)
        panel.set(xlim=(0, 1), ylim=(0, 1))
        panel.set_axis_off()
        self.ax_ = panel
        self.figure_ = panel.figure
        return self

    def _draw_label(self, panel: Any, topic: int, anchor: np.ndarray, position: np.ndarray) -> None:
        """Write a topic's label at `position`, with a line to its documents at `anchor`."""
        colour = topic_colour(topic)
        panel.plot(*np.transpose([anchor, position]), color=colour, linewidth=0.8)
        text = f"{topic}" if self.names is None else f"{topic} {self.names[topic]}"
        label = as_label(text, _LABEL_LENGTH)
        box = {"boxstyle": "round,pad=0.2", "facecolor": (1, 1, 1, 0.85), "edgecolor": colour}
        panel.text(*position, label, ha="center", va="center", size=LABEL_SIZE, bbox=box)


def _embed_documents(proportions: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """Return two coordinates for each document, by t-SNE on their Hellinger distances."""
    roots = np.sqrt(proportions, dtype=float)
    are_identical = np.ptp(roots, axis=0).max() < MIN_SPREAD
    if len(roots) <= _FEW_DOCUMENTS or are_identical:
        return embed(euclidean_distances(roots))
    return TSNE(max_iter=_TSNE_ITERATIONS, random_state=rng).fit_transform(roots)


def _scale_to_unit_square(points: np.ndarray) -> np.ndarray:
    """Return the points, stretched along each axis to fill the unit square but for a margin."""
    shifted = points - points.min(axis=0)
    return _MARGIN + (1 - 2 * _MARGIN) * shifted / np.maximum(shifted.max(axis=0), 1e-9)


def _central_point(points: np.ndarray) -> np.ndarray:
    """Return the point nearest the median, which itself may fall between two clusters."""
    distances = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    return points[distances.argmin()]


def _place_labels(anchors: np.ndarray, figure_area: float) -> np.ndarray:
    """Return a position near each anchor, such that labels there do not overlap."""
    n_labels = len(anchors)
    n_cells = max(figure_area / (_LABEL_WIDTH * _LABEL_HEIGHT), _MIN_CELLS_PER_LABEL * n_labels)
    positions, _ = snap_to_cells(
        anchors, cells_per_point=n_cells / n_labels, cell_aspect=_CELL_ASPECT, stretch=False
    )
    return positions
