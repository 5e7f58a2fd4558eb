"""The display that compares models' scores."""

from collections.abc import Sequence
from typing import Any, Self

import pandas as pd

from sktopics.plotting._figures import (
    LABEL_SIZE,
    TITLE_SIZE,
    as_label,
    label_y_axis,
    make_panels,
    simplify_frame,
    topic_colour,
)

# The metrics that are shown by default, with their panels' titles.
_TITLES = {
    "npmi": "Coherence (NPMI)",
    "diversity": "Diversity",
    "nmi": "Clustering (NMI)",
    "heading_accuracy": "Heading accuracy",
    "svm_accuracy": "SVM accuracy",
    "fit_seconds": "Seconds to fit (lower is better)",
}
# Runs that differ in any of these columns are not comparable, and never share a bar.
_CONDITIONS = ("corpus", "protocol", "n_topics")

# The size of a new panel, in inches.
_PANEL_WIDTH = 2.6
_MARGINS_HEIGHT = 0.6
_BAR_HEIGHT = 0.32
_LABEL_LENGTH = 40


class ModelComparisonDisplay:
    """Models side by side, one panel a metric: a bar for the median and a dot for each seed.

    Parameters
    ----------
    runs : DataFrame
        From :func:`sktopics.evaluation.evaluate`, or any table with a `model` column. Rows that
        differ in `corpus`, `protocol` or `n_topics` get bars of their own.
    metrics : sequence of str, default=None
        The columns to show. By default coherence, diversity, NMI, accuracy and time.

    Attributes
    ----------
    axes_ : ndarray of Axes
        One for each metric.
    figure_ : Figure

    Examples
    --------
    >>> runs = pd.DataFrame({"model": ["a", "a", "b"], "npmi": [0.25, 0.75, 0.1]})
    >>> display = ModelComparisonDisplay.from_results(runs)
    >>> [float(bar.get_width()) for bar in display.axes_[0].patches]
    [0.5, 0.1]
    """

    def __init__(self, runs: pd.DataFrame, *, metrics: Sequence[str] | None = None) -> None:
        self.runs = runs
        self.metrics = metrics

    @classmethod
    def from_results(
        cls, runs: pd.DataFrame, *, metrics: Sequence[str] | None = None, ax: Any = None
    ) -> Self:
        """Plot a table of results.

        Parameters
        ----------
        runs, metrics
            As for the class.
        ax : array-like of Axes, default=None
            One for each metric. By default a new figure is made.
        """
        return cls(runs, metrics=metrics).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, which holds one Axes for each metric, or on a new figure."""
        runs = self.runs
        metrics = self._choose_metrics()
        varied = [name for name in _CONDITIONS if name in runs and runs[name].nunique() > 1]
        bars = list(runs.groupby(["model", *varied], sort=False, dropna=False))
        labels = [as_label(", ".join(map(str, key)), _LABEL_LENGTH) for key, _ in bars]
        models = list(runs["model"].unique())

        size = (_PANEL_WIDTH, _MARGINS_HEIGHT + _BAR_HEIGHT * len(bars))
        self.axes_, n_columns = make_panels(ax, len(metrics), size)
        self.figure_ = self.axes_[0].figure
        for number, (panel, metric) in enumerate(zip(self.axes_, metrics, strict=True)):
            for position, (key, rows) in enumerate(bars):
                colour = topic_colour(models.index(key[0]), lightness=0.75)
                _draw_scores(panel, position, rows[metric].dropna(), colour)
            label_y_axis(panel, labels, is_shown=number % n_columns == 0)
            panel.set_ylim(len(labels) - 0.5, -0.5)
            panel.margins(x=0.35)  # room for the medians beside the bars
            panel.locator_params(axis="x", nbins=4)
            panel.set_title(_TITLES.get(metric, as_label(metric)), loc="left", size=TITLE_SIZE)
            simplify_frame(panel)
        return self

    def _choose_metrics(self) -> list[str]:
        """Return the columns to show, or raise an error if the table lacks what a plot needs."""
        if self.metrics is None:
            metrics = [name for name in _TITLES if name in self.runs]
        elif isinstance(self.metrics, str):
            metrics = [self.metrics]
        else:
            metrics = list(self.metrics)
        if self.runs.empty or not metrics or not {"model", *metrics} <= set(self.runs):
            raise ValueError(
                f"runs needs rows, a 'model' column and the columns of metrics={self.metrics!r}. "
                f"It has {list(self.runs)}."
            )
        return metrics


def _draw_scores(panel: Any, position: int, scores: pd.Series, colour: Any) -> None:
    """Draw a bar for the median score and a dot for each, and write the median to their right."""
    if scores.empty:
        return
    median = scores.median()
    panel.barh(position, median, height=0.7, color=colour)
    panel.plot(scores, [position] * len(scores), ".", color="0.2", markersize=4)
    panel.annotate(
        f"{median:.3g}",
        xy=(max(scores.max(), 0), position),
        xytext=(5, 0),
        textcoords="offset points",
        va="center",
        size=LABEL_SIZE,
    )
