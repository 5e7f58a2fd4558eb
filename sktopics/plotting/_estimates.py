"""The displays of effects, drivers and trends: a row for each topic, with its interval."""

from typing import Any, Self

import numpy as np
import pandas as pd

from sktopics._analysis.arguments import one_or_several
from sktopics._analysis.intervals import SIGNIFICANCE
from sktopics._readers.names import list_names
from sktopics.inspection import drivers, effects, trends
from sktopics.plotting._figures import (
    LABEL_SIZE,
    TITLE_SIZE,
    as_label,
    label_y_axis,
    make_panel,
    make_panels,
    simplify_frame,
    topic_colour,
)

_LEGEND = f"Filled: clear after correcting for all topics (q < {SIGNIFICANCE})"
_POINTS_PER_SHARE = 100
_NAME_LENGTH = 36

# In inches: a panel's width with the topics' names and without, a row's height, and the rest's.
_WIDTH = 7
_BARE_WIDTH = 3.6
_ROW_HEIGHT = 0.22
_FRAME_HEIGHT = 1.3


class EffectsDisplay:
    """How each topic's share differs with a formula's terms, one panel a term.

    Parameters
    ----------
    table : DataFrame
        From :func:`sktopics.inspection.effects`, or some of its rows.

    Attributes
    ----------
    axes_ : ndarray of Axes
    figure_ : Figure

    Examples
    --------
    >>> figures = {"estimate": [0.2, -0.2], "low": [0.1, -0.3], "high": [0.3, -0.1]}
    >>> table = pd.DataFrame({"topic": [0, 1], "term": "treated", **figures, "q_value": 0.01})
    >>> EffectsDisplay(table).plot().axes_[0].get_title(loc="left")
    'treated'
    """

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        X: Any,
        data: Any,
        formula: str,
        *,
        terms: Any = None,
        ax: Any = None,
        **options: Any,
    ) -> Self:
        """Plot a fitted model's effects.

        Parameters
        ----------
        model, X, data, formula, **options
            As in :func:`sktopics.inspection.effects`.
        terms, ax
            As in :meth:`plot`.
        """
        return cls(effects(model, X, data, formula, **options)).plot(ax, terms=terms)

    def plot(self, ax: Any = None, *, terms: Any = None) -> Self:
        """Draw the effects. The topics are in the order of their effects in the first panel.

        Parameters
        ----------
        ax : Axes or array-like of Axes, default=None
            One for each term. By default a new figure is made.
        terms : str or sequence of str, default=None
            The terms to show. By default all but the intercept.
        """
        known = self.table["term"].unique().tolist()
        if terms is None:
            terms = [term for term in known if term != "Intercept"] or known
        terms = one_or_several(terms)
        if not terms or not set(terms) <= set(known):
            raise ValueError(f"terms must be from {list_names(known)}, got {terms!r}.")

        by_term = dict(list(self.table.set_index("topic", drop=False).groupby("term")))
        order = by_term[terms[0]].sort_values("estimate", ascending=False).index
        width = _WIDTH if len(terms) == 1 else _BARE_WIDTH + (_WIDTH - _BARE_WIDTH) / len(terms)
        panels, n_columns = make_panels(ax, len(terms), (width, _height(len(order))))
        for position, (term, panel) in enumerate(zip(terms, panels, strict=True)):
            rows = by_term[term].reindex(order).assign(topic=order)
            is_labelled = position % n_columns == 0
            _draw_estimates(panel, rows, "estimate", _POINTS_PER_SHARE, is_labelled=is_labelled)
            panel.set_title(as_label(term, _NAME_LENGTH), loc="left", size=TITLE_SIZE)

        caption = f"Difference in the {_describe_share(self.table)}, in points\n{_LEGEND}"
        if ax is None:
            panels[0].figure.supxlabel(caption, size=LABEL_SIZE)
        else:  # The figure is the caller's, so only the given axes may change.
            panels[-1].set_xlabel(caption, size=LABEL_SIZE)
        self.axes_ = panels
        self.figure_ = panels[0].figure
        return self


class DriversDisplay:
    """How an outcome goes with each topic, with the lowest on top.

    Parameters
    ----------
    table : DataFrame
        From :func:`sktopics.inspection.drivers`, or some of its rows.

    Attributes
    ----------
    ax_ : Axes
    figure_ : Figure

    Examples
    --------
    >>> figures = {"effect": [0.4, -1.0], "low": [-0.1, -1.3], "high": [0.9, -0.7]}
    >>> table = pd.DataFrame({"topic": [0, 1], **figures, "q_value": [0.1, 0.01]})
    >>> [label.get_text() for label in DriversDisplay(table).plot().ax_.get_yticklabels()]
    ['Topic 1', 'Topic 0']
    """

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table

    @classmethod
    def from_estimator(
        cls, model: Any, X: Any, outcome: Any, *, ax: Any = None, **options: Any
    ) -> Self:
        """Plot the drivers of an outcome.

        Parameters
        ----------
        model, X, outcome, **options
            As in :func:`sktopics.inspection.drivers`.
        ax
            As in :meth:`plot`.
        """
        return cls(drivers(model, X, outcome, **options)).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw the drivers.

        Parameters
        ----------
        ax : Axes, default=None
            By default a new figure is made.
        """
        self.ax_ = make_panel(ax, size=(_WIDTH, _height(len(self.table))))
        self.figure_ = self.ax_.figure
        _draw_estimates(self.ax_, self.table.sort_values("effect"), "effect", 1)
        caption = "Difference in the outcome where a text mentions the topic"
        if "compared_with" in self.table:
            caption += f",\nagainst {self.table['compared_with'].iloc[0]}"
        self.ax_.set_xlabel(f"{caption}\n{_LEGEND}", size=LABEL_SIZE)
        return self


class TrendsDisplay:
    """How far each topic's share has risen or fallen, with a mark on those that jumped lately.

    For a topic's share in each period, see :class:`PrevalenceDisplay`.

    Parameters
    ----------
    table : DataFrame
        From :func:`sktopics.inspection.trends`, or some of its rows.

    Attributes
    ----------
    ax_ : Axes
    figure_ : Figure

    Examples
    --------
    >>> figures = {"change": [0.2, -0.2], "low": [0.1, -0.3], "high": [0.3, -0.1]}
    >>> table = pd.DataFrame({"topic": [1, 0], **figures, "q_value": 0.01})
    >>> [label.get_text() for label in TrendsDisplay(table).plot().ax_.get_yticklabels()]
    ['Topic 1', 'Topic 0']
    """

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table

    @classmethod
    def from_estimator(
        cls, model: Any, X: Any, dates: Any, *, ax: Any = None, **options: Any
    ) -> Self:
        """Plot the trends of a fitted model's topics.

        Parameters
        ----------
        model, X, dates, **options
            As in :func:`sktopics.inspection.trends`.
        ax
            As in :meth:`plot`.
        """
        return cls(trends(model, X, dates, **options)).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw the changes, with the largest rise on top.

        Parameters
        ----------
        ax : Axes, default=None
            By default a new figure is made.
        """
        rows = self.table.sort_values("change", ascending=False)
        self.ax_ = make_panel(ax, size=(_WIDTH, _height(len(rows))))
        self.figure_ = self.ax_.figure
        _draw_estimates(self.ax_, rows, "change", _POINTS_PER_SHARE)
        for position in np.flatnonzero(rows.get("jumped", [])):
            row = rows.iloc[position]
            self.ax_.annotate(
                f"jumped from {row['before']:.0%} to {row['last']:.0%}",
                xy=(1, position),
                xycoords=self.ax_.get_yaxis_transform(),
                verticalalignment="center",
                size=LABEL_SIZE,
            )
        caption = f"Change in the {_describe_share(rows)}, in points"
        if "start" in rows:
            caption += f",\nfrom {rows['start'].iloc[0]:%Y-%m-%d} to {rows['end'].iloc[0]:%Y-%m-%d}"
        self.ax_.set_xlabel(f"{caption}\n{_LEGEND}", size=LABEL_SIZE)
        return self


def _height(n_rows: int) -> float:
    return _FRAME_HEIGHT + _ROW_HEIGHT * n_rows


def _describe_share(table: pd.DataFrame) -> str:
    """Return what a share is. A table that the user made may not say."""
    return f"share of {table['share_of'].iloc[0]}" if "share_of" in table else "share"


def _draw_estimates(
    panel: Any, rows: pd.DataFrame, column: str, scale: float, *, is_labelled: bool = True
) -> None:
    """Draw each row's `column` times `scale` as a dot on its interval, the first row on top."""
    positions = range(len(rows))
    colours = [topic_colour(topic) for topic in rows["topic"]]
    pairs = zip(colours, rows["q_value"], strict=True)
    fills = [colour if q_value < SIGNIFICANCE else "white" for colour, q_value in pairs]
    panel.axvline(0, color="0.6", linewidth=0.8)
    panel.hlines(positions, scale * rows["low"], scale * rows["high"], colors=colours)
    panel.scatter(scale * rows[column], positions, facecolors=fills, edgecolors=colours, zorder=3)

    titles = [f"Topic {topic}" for topic in rows["topic"]]
    if "name" in rows:
        titles = [f"{row.topic}: {row.name}" for row in rows.itertuples()]
    label_y_axis(panel, [as_label(title, _NAME_LENGTH) for title in titles], is_shown=is_labelled)
    panel.set_ylim(len(rows) - 0.4, -0.6)
    simplify_frame(panel)
