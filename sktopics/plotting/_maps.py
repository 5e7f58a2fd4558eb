"""Maps of the topics and of the documents."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.manifold import TSNE
from sklearn.metrics import euclidean_distances
from sklearn.utils import check_random_state

from sktopics._analysis.arguments import one_each, topic_labels
from sktopics._analysis.corpus import read_corpus
from sktopics._analysis.layout import embed, snap_to_cells, topic_distances
from sktopics._base.checks import COUNT
from sktopics._estimators.wrappers import split_model
from sktopics.plotting._figures import colour, literal, one_panel, pyplot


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
        self, embedding: ArrayLike, labels: Sequence[str], *, shares: ArrayLike | None = None
    ) -> None:
        self.embedding = np.asarray(embedding, dtype=float)
        self.labels = labels
        self.shares = shares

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
        labels = topic_labels(parts, names, 3 if parts.n_topics <= 40 else 2)
        shares = None if X is None else read_corpus(parts, X).shares()
        return cls(embed(topic_distances(parts)), labels, shares=shares).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or on a new figure."""
        labels = ["\n".join(literal(w, 13) for w in label.split(", ")[:3]) for label in self.labels]
        lines = 1 + max(label.count("\n") for label in labels)
        centres, (width, height) = snap_to_cells(self.embedding, 1.3, cells_per_point=1.7)
        self.ax_ = one_panel(ax, (max(1.05 / width, 5.5), max((0.5 + 0.16 * lines) / height, 4)))
        self.figure_ = self.ax_.figure
        shares = np.ones(len(labels)) if self.shares is None else np.asarray(self.shares)
        areas = np.maximum(620 * shares / (shares.max() or 1), 30)
        colours = [colour(topic, 0.8) for topic in range(len(labels))]
        self.ax_.scatter(*centres.T, s=areas, c=colours, lw=0, clip_on=False)
        for topic, (centre, label) in enumerate(zip(centres, labels, strict=True)):
            self.ax_.text(*centre, str(topic), ha="center", va="center", size=9, weight="bold")
            below = (0, -2 - max(np.sqrt(areas[topic]) / 2, 5))
            self.ax_.annotate(
                label, centre, below, textcoords="offset points", ha="center", va="top", size=9
            )
        self.ax_.set(xlim=(0, 1), ylim=(-height / 4, 1 - height / 4))
        self.ax_.set_axis_off()
        return self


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
        self.topics = np.array(one_each(topics, len(self.embedding), "topics", "documents"))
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
        pyplot()  # Fail before the slow part.
        corpus, rng = read_corpus(model, X, vocabulary), check_random_state(random_state)
        rows = np.sort(rng.permutation(np.flatnonzero(corpus.illustrating))[:max_documents])
        roots = np.sqrt(corpus.proportions[rows], dtype=float)
        if len(rows) <= 100 or np.ptp(roots, axis=0).max() < 1e-6:
            embedding = embed(euclidean_distances(roots))
        else:
            embedding = TSNE(max_iter=500, random_state=rng).fit_transform(roots)
        labels = topic_labels(corpus.parts, names, 2 if corpus.parts.n_topics <= 10 else 1)
        return cls(embedding, corpus.nearest_topics[rows], names=labels).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or on a new figure."""
        present = np.unique(self.topics)
        side = max(6.5, 1.15 * np.sqrt(len(present)))
        self.ax_ = one_panel(ax, (1.25 * side, side))
        self.figure_ = self.ax_.figure
        points = self.embedding - self.embedding.min(axis=0)
        points = 0.03 + 0.94 * points / np.maximum(points.max(axis=0), 1e-9)
        colours = [colour(topic) for topic in self.topics]
        self.ax_.scatter(*points.T, s=13, c=colours, alpha=0.75, lw=0)
        homes = np.array([_central(points[self.topics == topic]) for topic in present])
        # Cells of about 1.45 by 0.26 inches, which is the size of a label.
        n_cells = max(1.25 * side * side / (1.45 * 0.26), 1.5 * len(present))
        places, _ = snap_to_cells(homes, 4.5, n_cells / len(present), stretch=False)
        for topic, home, place in zip(present, homes, places, strict=True):
            label = f"{topic}" if self.names is None else f"{topic} {self.names[topic]}"
            self.ax_.plot(*np.transpose([home, place]), color=colour(topic), lw=0.8)
            box = {"boxstyle": "round,pad=0.2", "fc": (1, 1, 1, 0.85), "ec": colour(topic)}
            self.ax_.text(*place, literal(label, 18), ha="center", va="center", size=9, bbox=box)
        self.ax_.set(xlim=(0, 1), ylim=(0, 1))
        self.ax_.set_axis_off()
        return self


def _central(points: np.ndarray) -> np.ndarray:
    """Return the point nearest the median, which itself may fall between two clusters."""
    return points[np.linalg.norm(points - np.median(points, axis=0), axis=1).argmin()]
