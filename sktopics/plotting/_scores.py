"""Displays of training and of evaluation results."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sktopics._estimators.wrappers import split_model
from sktopics.plotting._figures import colour, literal, one_panel, panels, tidy

_TITLES = {
    "npmi": "Coherence (NPMI)",
    "diversity": "Diversity",
    "nmi": "Clustering (NMI)",
    "heading_accuracy": "Heading accuracy",
    "svm_accuracy": "SVM accuracy",
    "fit_seconds": "Seconds to fit (lower is better)",
}


class TrainingCurveDisplay:
    """The training loss in each epoch.

    Parameters
    ----------
    losses : array-like of shape (n_epochs,)
        The loss of each epoch.
    name : str, default=None
        The curve's entry in the legend.

    Attributes
    ----------
    line_ : Line2D
    ax_ : Axes
    figure_ : Figure

    Examples
    --------
    >>> TrainingCurveDisplay([3.0, 2.0, 1.5]).plot().line_.get_xdata().tolist()
    [1, 2, 3]
    """

    def __init__(self, losses: ArrayLike, *, name: str | None = None) -> None:
        self.losses = np.asarray(losses, dtype=float)
        self.name = name

    @classmethod
    def from_estimator(cls, model: Any, *, name: str | None = None, ax: Any = None) -> Self:
        """Plot the `loss_curve_` of a fitted model.

        Parameters
        ----------
        model : fitted estimator
            A topic model that records its loss, bare or in a pipeline.
        name : str, default=None
            The curve's entry in the legend. By default the model's class.
        ax : Axes, default=None
            Pass another display's `ax_` to compare fits.
        """
        step = split_model(model).topic_step
        if not hasattr(step, "loss_curve_"):
            raise ValueError(
                f"{type(step).__name__} keeps no loss_curve_. Record a loss after each "
                "partial_fit, and pass those to TrainingCurveDisplay(losses).plot()."
            )
        return cls(step.loss_curve_, name=name or type(step).__name__).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or on a new figure."""
        self.ax_ = one_panel(ax, (6, 3.6))
        self.figure_ = self.ax_.figure
        epochs = np.arange(1, len(self.losses) + 1)
        (self.line_,) = self.ax_.plot(epochs, self.losses, ".-" if len(epochs) <= 30 else "-")
        self.ax_.set(xlabel="Epoch", ylabel="Training loss")
        self.ax_.locator_params(axis="x", integer=True, min_n_ticks=1)
        if self.name is not None:
            self.line_.set_label(literal(self.name, 50))
            self.ax_.legend(frameon=False)
        tidy(self.ax_)
        return self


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
        metrics = [name for name in _TITLES if name in runs]
        if self.metrics is not None:
            metrics = [self.metrics] if isinstance(self.metrics, str) else list(self.metrics)
        if runs.empty or not metrics or not {"model", *metrics} <= set(runs):
            raise ValueError(
                f"runs needs rows, a 'model' column and the columns of metrics={self.metrics!r}. "
                f"It has {list(runs)}."
            )
        keys = [
            k for k in ("corpus", "protocol", "n_topics") if k in runs and runs[k].nunique() > 1
        ]
        groups = runs.groupby(["model", *keys], sort=False, dropna=False)
        labels = [literal(", ".join(map(str, key)), 40) for key, _ in groups]
        models = list(runs["model"].unique())
        self.axes_, n_columns = panels(ax, len(metrics), (2.6, 0.6 + 0.32 * len(groups)))
        self.figure_ = self.axes_[0].figure
        for i, (panel, metric) in enumerate(zip(self.axes_, metrics, strict=True)):
            for place, (key, rows) in enumerate(groups):
                values = rows[metric].dropna()
                if values.empty:
                    continue
                panel.barh(place, values.median(), 0.7, color=colour(models.index(key[0]), 0.75))
                panel.plot(values, [place] * len(values), ".", color="0.2", ms=4)
                end, text = (max(values.max(), 0), place), f"{values.median():.3g}"
                panel.annotate(text, end, (5, 0), textcoords="offset points", va="center", size=9)
            panel.set_yticks(
                range(len(labels)), labels if i % n_columns == 0 else [""] * len(labels)
            )
            panel.set_ylim(len(labels) - 0.5, -0.5)
            panel.margins(x=0.35)
            panel.locator_params(axis="x", nbins=4)
            panel.set_title(_TITLES.get(metric, literal(metric)), loc="left", size=10)
            tidy(panel)
        return self
