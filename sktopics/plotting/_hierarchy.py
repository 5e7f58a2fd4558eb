"""The dendrogram of the topics."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.cluster.hierarchy import leaves_list

from sktopics._analysis.arguments import topic_labels
from sktopics._analysis.hierarchy import cut, n_themes, topic_hierarchy
from sktopics._base.checks import COUNT
from sktopics._estimators.wrappers import split_model
from sktopics.plotting._figures import colour, literal, numbered, one_panel


class TopicHierarchyDisplay:
    """A tree in which the most alike topics join first, coloured by theme.

    Parameters
    ----------
    linkage : ndarray of shape (n_topics - 1, 4)
        From :func:`sktopics.editing.topic_hierarchy`.
    names : sequence of str, default=None
        A name for every topic.

    Attributes
    ----------
    ax_ : Axes
    figure_ : Figure

    Examples
    --------
    >>> display = TopicHierarchyDisplay(np.array([[0, 1, 0.5, 2]]), names=["Cats", "Dogs"]).plot()
    >>> [label.get_text() for label in display.ax_.get_yticklabels()]
    ['0: Cats', '1: Dogs']
    """

    def __init__(self, linkage: np.ndarray, *, names: Sequence[str] | None = None) -> None:
        self.linkage = linkage
        self.names = names

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        *,
        n_groups: int | None = None,
        names: Any = None,
        vocabulary: Any = None,
        ax: Any = None,
    ) -> Self:
        """Plot the hierarchy of a fitted model's topics.

        Parameters
        ----------
        model, names, vocabulary
            As in :func:`sktopics.inspection.topic_table`.
        n_groups, ax
            As in :meth:`plot`.
        """
        parts = split_model(model, vocabulary)
        display = cls(topic_hierarchy(parts), names=topic_labels(parts, names, 3))
        return display.plot(ax, n_groups=n_groups)

    def plot(self, ax: Any = None, *, n_groups: int | None = None) -> Self:
        """Draw the tree.

        Parameters
        ----------
        ax : Axes, default=None
            By default a new figure is made.
        n_groups : int, default=None
            The number of colours: they mark what :func:`sktopics.editing.reduce_topics` would
            merge to leave so many topics. By default they are the report's themes.
        """
        tree, n_topics = np.asarray(self.linkage, dtype=float), len(self.linkage) + 1
        n_groups = n_themes(n_topics) if n_groups is None else n_groups
        COUNT.check(n_groups, "n_groups")
        order = leaves_list(tree) if len(tree) else np.zeros(1, int)
        groups = cut(tree, min(n_groups, n_topics))
        turns = np.cumsum(np.diff(groups[order], prepend=-1) != 0)  # so that neighbours differ
        places, heights = np.argsort(order).tolist(), [0.0] * n_topics
        colours: list[Any] = [colour(turns[place], 0.36) for place in places]
        self.ax_ = panel = one_panel(ax, (7, 0.9 + 0.19 * n_topics))
        for step, (left, right, height, _) in enumerate(tree):
            a, b = int(left), int(right)
            colours.append(colours[a] if step < n_topics - n_groups else "0.6")
            corners = [heights[a], height, height, heights[b]], np.repeat([places[a], places[b]], 2)
            panel.plot(*corners, color=colours[-1], lw=1.2)
            places.append((places[a] + places[b]) / 2)
            heights.append(height)
        titles = [numbered(k, self.names) for k in order]
        panel.set_yticks(range(n_topics), [literal(title, 40) for title in titles])
        for topic, label in zip(order, panel.get_yticklabels(), strict=True):
            label.set_color(colours[topic])
        panel.set(xlim=(0, None), ylim=(n_topics - 0.4, -0.6), xticks=[])
        panel.set_xlabel("Alike topics join first, on the left", size=9)
        panel.spines[:].set_visible(False)
        panel.tick_params(labelsize=9, length=0)
        self.figure_ = panel.figure
        return self
