"""The display of the topics' words."""

from collections.abc import Sequence
from typing import Any, Self

import pandas as pd

from sktopics._analysis.arguments import choose_topics
from sktopics._analysis.names import has_names, topic_labels
from sktopics._base.checks import COUNT
from sktopics._estimators.wrappers import split_model
from sktopics.plotting._figures import TITLE_SIZE, as_label, make_panels, topic_colour, topic_title

# The size of a new panel, in inches.
_PANEL_WIDTH = 2.1
_TITLE_HEIGHT = 0.4
_WORD_HEIGHT = 0.19

# The characters that fit across a panel.
_WORD_LENGTH = 20
_TITLE_LENGTH = 22

# Places across a panel, in lengths of its longest bar.
_WORD_START = 0.02
_PERCENTAGE_END = 1.28
_PANEL_END = 1.36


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
        probabilities = parts.topic_word()
        headings = parts.top_columns(probabilities, n_words)
        rows = []
        for topic in choose_topics(topics, parts.n_topics):
            for column in headings[topic]:
                rows.append((topic, parts.words[column], probabilities[topic, column]))
        table = pd.DataFrame(rows, columns=["topic", "word", "probability"])
        # Without names the titles are only numbers, since the bars show the words.
        labels = topic_labels(parts, names, n_words=2) if has_names(parts, names) else None
        return cls(table, names=labels).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, which holds one Axes for each topic, or on a new figure."""
        by_topic = self.table.groupby("topic", sort=False)
        max_words = by_topic.size().max()
        size = (_PANEL_WIDTH, _TITLE_HEIGHT + _WORD_HEIGHT * max_words)
        self.axes_, _ = make_panels(ax, len(by_topic), size)
        self.figure_ = self.axes_[0].figure
        for panel, (topic, rows) in zip(self.axes_, by_topic, strict=True):
            _draw_words(panel, rows, topic_colour(topic, lightness=0.82))
            title = as_label(topic_title(topic, self.names), _TITLE_LENGTH)
            panel.set_title(title, loc="left", size=TITLE_SIZE, weight="bold", pad=3)
            panel.set_ylim(max_words - 0.2, -0.5)
            panel.set_axis_off()
        return self


def _draw_words(panel: Any, rows: pd.DataFrame, colour: Any) -> None:
    """Draw a bar for each word, with the word on it and its probability to the right."""
    longest = rows["probability"].max()
    panel.barh(range(len(rows)), rows["probability"], height=0.86, color=colour)
    # The texts lie inside the panel, so the figure's layout need not measure them.
    style = {"va": "center", "in_layout": False}
    for rank, row in enumerate(rows.itertuples()):
        word = as_label(row.word, _WORD_LENGTH)
        percentage = f"{row.probability:.1%}"
        panel.text(_WORD_START * longest, rank, word, size=10, **style)
        panel.text(
            _PERCENTAGE_END * longest, rank, percentage, size=8, color="0.4", ha="right", **style
        )
    panel.set_xlim(0, _PANEL_END * longest)
