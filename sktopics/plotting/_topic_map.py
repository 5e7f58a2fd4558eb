"""The map of the topics."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sktopics._analysis.corpus import read_corpus
from sktopics._analysis.layout import CELLS_PER_TOPIC, embed, snap_to_cells, topic_distances
from sktopics._analysis.names import topic_labels
from sktopics._estimators.wrappers import split_model
from sktopics.plotting._figures import LABEL_SIZE, as_label, make_panel, topic_colour

# A label has a line for each of its words. With many topics, it gets one word fewer.
_MAX_LINES = 3
_LINE_LENGTH = 13
_MANY_TOPICS = 40

# Each topic has a cell, which holds its marker above its label. Lengths are in inches.
_CELL_ASPECT = 1.3
_CELL_WIDTH = 1.05
_MARKER_HEIGHT = 0.5
_LINE_HEIGHT = 0.16
_MIN_FIGURE_WIDTH = 5.5
_MIN_FIGURE_HEIGHT = 4

# The areas of the largest topic's marker and of the smallest marker, in square points.
_MAX_AREA = 620
_MIN_AREA = 30
# In points: a label starts this far below its marker, or below the number if that is larger.
_LABEL_GAP = 2
_NUMBER_RADIUS = 5


class TopicMapDisplay:
    """A t-SNE map of the topics, each labelled with its top words.

    It shows the topic embeddings of a model that has them, as in the NSTM paper, and otherwise
    the Hellinger distances between word distributions. Fewer than eight topics are placed by
    classical scaling. Each topic then moves to a free place nearby, so that no labels overlap.

    Parameters
    ----------
    embedding : array-like of shape (n_topics, 2)
        The topics' coordinates.
    labels : sequence of str
        Each topic's label, in which ", " starts a new line.
    shares : array-like of shape (n_topics,), default=None
        The topics' shares, for the markers' areas.
    share_of : str, default=None
        What they are shares of, for a caption.

    Attributes
    ----------
    ax_ : Axes
    figure_ : Figure

    Examples
    --------
    >>> display = TopicMapDisplay([[0, 0], [1, 1]], ["cat, purr", "ship, sail"]).plot()
    >>> [text.get_text() for text in display.ax_.texts][:2]
    ['0', 'cat\\npurr']
    """

    def __init__(
        self,
        embedding: ArrayLike,
        labels: Sequence[str],
        *,
        shares: ArrayLike | None = None,
        share_of: str | None = None,
    ) -> None:
        self.embedding = np.asarray(embedding, dtype=float)
        self.labels = labels
        self.shares = shares
        self.share_of = share_of

    @classmethod
    def from_estimator(
        cls, model: Any, X: Any = None, *, names: Any = None, vocabulary: Any = None, ax: Any = None
    ) -> Self:
        """Map the topics of a fitted model.

        Parameters
        ----------
        model, names, vocabulary
            As in :func:`sktopics.inspection.topic_table`.
        X : documents, default=None
            If given, a marker's area shows the topic's share of them.
        ax : Axes, default=None
            By default a new figure is made, which grows with the number of topics.
        """
        parts = split_model(model, vocabulary)
        n_words = _MAX_LINES if parts.n_topics <= _MANY_TOPICS else _MAX_LINES - 1
        labels = topic_labels(parts, names, n_words)
        display = cls(embed(topic_distances(parts)), labels)
        if X is not None:
            corpus = read_corpus(model, X, vocabulary)
            method = corpus.choose_method("auto")
            display.shares = corpus.shares(method)
            display.share_of = corpus.describe_share(method)
        return display.plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or on a new figure."""
        labels = [_break_into_lines(label) for label in self.labels]
        n_lines = 1 + max(label.count("\n") for label in labels)
        centres, (cell_width, cell_height) = snap_to_cells(
            self.embedding, cells_per_point=CELLS_PER_TOPIC, cell_aspect=_CELL_ASPECT
        )
        width = max(_CELL_WIDTH / cell_width, _MIN_FIGURE_WIDTH)
        height = max((_MARKER_HEIGHT + _LINE_HEIGHT * n_lines) / cell_height, _MIN_FIGURE_HEIGHT)
        panel = make_panel(ax, (width, height))

        areas = self._marker_areas()
        colours = [topic_colour(topic, lightness=0.8) for topic in range(len(labels))]
        panel.scatter(*centres.T, s=areas, c=colours, linewidth=0, clip_on=False)
        for topic, (centre, label) in enumerate(zip(centres, labels, strict=True)):
            _label_marker(panel, centre, areas[topic], topic, label)
        # Labels hang below their markers, so the view is shifted down by a quarter of a cell.
        panel.set(xlim=(0, 1), ylim=(-cell_height / 4, 1 - cell_height / 4))
        panel.set_axis_off()
        if self.share_of is not None:
            panel.set_title(f"Area: share of {self.share_of}", loc="left", size=LABEL_SIZE)
        self.ax_ = panel
        self.figure_ = panel.figure
        return self

    def _marker_areas(self) -> np.ndarray:
        """Return each marker's area, in proportion to its topic's share if there are shares."""
        shares = np.ones(len(self.labels)) if self.shares is None else np.asarray(self.shares)
        largest = shares.max() or 1  # All are 0 if no document has a topic.
        return np.maximum(_MAX_AREA * shares / largest, _MIN_AREA)


def _break_into_lines(label: str) -> str:
    """Return the first words of a label such as "cat, purr", one on each line."""
    words = label.split(", ")[:_MAX_LINES]
    return "\n".join(as_label(word, _LINE_LENGTH) for word in words)


def _label_marker(panel: Any, centre: np.ndarray, area: float, topic: int, label: str) -> None:
    """Write a topic's number on its marker, and its label below."""
    panel.text(*centre, str(topic), ha="center", va="center", size=LABEL_SIZE, weight="bold")
    radius = max(np.sqrt(area) / 2, _NUMBER_RADIUS)
    offset = (0, -_LABEL_GAP - radius)
    panel.annotate(
        label, centre, offset, textcoords="offset points", ha="center", va="top", size=LABEL_SIZE
    )
