"""The dendrogram of the topics."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.cluster.hierarchy import leaves_list

from sktopics._analysis.hierarchy import count_themes, cut_tree, topic_hierarchy
from sktopics._analysis.names import topic_labels
from sktopics._base.checks import COUNT
from sktopics._estimators.wrappers import split_model
from sktopics.plotting._figures import (
    LABEL_SIZE,
    as_label,
    label_y_axis,
    make_panel,
    topic_colour,
    topic_title,
)

# The size of a new figure, in inches.
_WIDTH = 7
_MARGINS_HEIGHT = 0.9
_TOPIC_HEIGHT = 0.19

_TITLE_LENGTH = 40
# Dark enough for text.
_LIGHTNESS = 0.36
# Grey, for the joins between groups.
_UPPER_JOIN_COLOUR = "0.6"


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
        display = cls(topic_hierarchy(parts), names=topic_labels(parts, names))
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
        tree = np.asarray(self.linkage, dtype=float)
        n_topics = len(tree) + 1
        if n_groups is None:
            n_groups = count_themes(n_topics)
        COUNT.check(n_groups, "n_groups")
        n_groups = min(n_groups, n_topics)

        order = leaves_list(tree) if n_topics > 1 else np.zeros(1, int)
        rows = np.argsort(order)  # each topic's row, from the top
        # Colours follow the groups' order down the figure, so that neighbours differ.
        starts_group = np.diff(cut_tree(tree, n_groups)[order], prepend=-1) != 0
        colours = [topic_colour(number, _LIGHTNESS) for number in np.cumsum(starts_group)[rows]]

        panel = make_panel(ax, (_WIDTH, _MARGINS_HEIGHT + _TOPIC_HEIGHT * n_topics))
        _draw_joins(panel, tree, rows, colours, n_groups)
        titles = [as_label(topic_title(topic, self.names), _TITLE_LENGTH) for topic in order]
        label_y_axis(panel, titles)
        for topic, label in zip(order, panel.get_yticklabels(), strict=True):
            label.set_color(colours[topic])
        panel.set(xlim=(0, None), ylim=(n_topics - 0.4, -0.6), xticks=[])
        panel.set_xlabel("Alike topics join first, on the left", size=LABEL_SIZE)
        panel.spines[:].set_visible(False)
        panel.tick_params(labelsize=LABEL_SIZE, length=0)
        self.ax_ = panel
        self.figure_ = panel.figure
        return self


def _draw_joins(
    panel: Any, tree: np.ndarray, rows: np.ndarray, leaf_colours: list[Any], n_groups: int
) -> None:
    """Draw a bracket for each join of the linkage matrix. Inside a group it has that colour.

    As in the matrix, nodes are numbered with the leaves first, and then one for each join.
    """
    n_leaves = len(rows)
    x = [0.0] * n_leaves
    y = rows.tolist()
    colours = list(leaf_colours)
    for step, (first, second) in enumerate(tree[:, :2].astype(int)):
        height = tree[step, 2]
        is_within_group = step < n_leaves - n_groups
        colour = colours[first] if is_within_group else _UPPER_JOIN_COLOUR
        corners_x = [x[first], height, height, x[second]]
        corners_y = [y[first], y[first], y[second], y[second]]
        panel.plot(corners_x, corners_y, color=colour, linewidth=1.2)
        x.append(height)
        y.append((y[first] + y[second]) / 2)
        colours.append(colour)
