"""The display of the topics' words."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from sktopics._analysis.arguments import choose_topics, topic_labels
from sktopics._base.checks import COUNT
from sktopics._estimators.wrappers import split_model
from sktopics.plotting._figures import colour, literal, numbered, panels


class TopWordsDisplay:
    """A bar chart of each topic's most probable words.

    Parameters
    ----------
    table : DataFrame
        The columns `topic`, `word` and `probability`, such as
        :func:`sktopics.inspection.relevant_words` returns.
    names : sequence of str, default=None
        A name for every topic of the model.

    Attributes
    ----------
    axes_ : ndarray of Axes
        One for each topic.
    figure_ : Figure

    Examples
    --------
    >>> table = pd.DataFrame({"topic": 0, "word": ["cat", "purr"], "probability": [0.7, 0.3]})
    >>> TopWordsDisplay(table).plot().axes_[0].get_title(loc="left")
    'Topic 0'
    """

    def __init__(self, table: pd.DataFrame, *, names: Sequence[str] | None = None) -> None:
        self.table = table
        self.names = names

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        *,
        n_words: int = 10,
        topics: Any = None,
        names: Any = None,
        vocabulary: Any = None,
        ax: Any = None,
    ) -> Self:
        """Plot the top words of a fitted model.

        Parameters
        ----------
        model, n_words, names, vocabulary
            As in :func:`sktopics.inspection.topic_table`.
        topics : sequence of int, default=None
            The topics to show. By default all.
        ax : array-like of Axes, default=None
            One for each topic. By default a new figure is made, which grows with their number.
        """
        COUNT.check(n_words, "n_words")
        parts = split_model(model, vocabulary)
        weights = parts.topic_word()
        rows = [
            (topic, parts.words[column], weights[topic, column])
            for topic in choose_topics(topics, parts.n_topics)
            for column in np.argsort(-weights[topic], kind="stable")[:n_words]
        ]
        if names is not None or any(parts.names):
            names = topic_labels(parts, names, 2)
        table = pd.DataFrame(rows, columns=["topic", "word", "probability"])
        return cls(table, names=names).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, which holds one Axes for each topic, or on a new figure."""
        groups = self.table.groupby("topic", sort=False)
        most = groups.size().max()
        self.axes_, _ = panels(ax, len(groups), (2.1, 0.4 + 0.19 * most))
        self.figure_ = self.axes_[0].figure
        for panel, (topic, rows) in zip(self.axes_, groups, strict=True):
            widest = rows["probability"].max()
            panel.barh(range(len(rows)), rows["probability"], 0.86, color=colour(topic, 0.82))
            for rank, (word, value) in enumerate(
                zip(rows["word"], rows["probability"], strict=True)
            ):
                style = {"va": "center", "in_layout": False}
                panel.text(0.02 * widest, rank, literal(word, 20), size=10, **style)
                panel.text(
                    1.28 * widest, rank, f"{value:.1%}", size=8, c="0.4", ha="right", **style
                )
            title = numbered(topic, self.names)
            panel.set_title(literal(title, 22), loc="left", size=10, weight="bold", pad=3)
            panel.set(xlim=(0, 1.36 * widest), ylim=(most - 0.2, -0.5))
            panel.set_axis_off()
        return self
