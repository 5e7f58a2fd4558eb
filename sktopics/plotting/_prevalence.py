"""The display of the topics' shares."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from sktopics._analysis.arguments import choose_topics
from sktopics._analysis.groups import is_dates
from sktopics._analysis.names import topic_labels
from sktopics._base.checks import one_of
from sktopics._estimators.wrappers import split_model
from sktopics.inspection import prevalence
from sktopics.plotting._figures import (
    LABEL_SIZE,
    TITLE_SIZE,
    as_distinct_labels,
    as_label,
    import_pyplot,
    label_y_axis,
    make_panel,
    make_panels,
    simplify_frame,
    topic_colour,
    topic_title,
)

_KIND = one_of("auto", "intervals", "heatmap")

# What the caption says for each value of the table's `method` and `interval`.
_MEASURES = {
    "adjusted": "Share of documents mainly about the topic",
    "main": "Share of documents whose main topic it is",
    "mean": "Mean proportion",
    "mentions": "Share of texts that mention the topic",
}
_COVERAGE = {
    "sampling": "the sampling of documents, not refits",
    "sampling and refits": "the sampling of documents and refits",
    "sampling and the model's mistakes": "the sampling of documents and the model's mistakes",
}

# With more topics than this, `kind="auto"` draws a heat map.
_MAX_PANELS = 20
_TITLE_LENGTH = 24
_BAR_LIGHTNESS = 0.72
# The height of a row of bars or of a heat map, in inches.
_ROW_HEIGHT = 0.16

# A trend's axis ends at most this many times above the largest share, so that one thin period's
# wide interval does not flatten the line. It reaches at least the share below.
_MAX_HEADROOM = 1.6
_MIN_AXIS_END = 0.01
# A step between periods that is this many times the shortest skips one. Months differ less.
_GAP_RATIO = 1.5

# A heat map's colours follow this power of the share, which makes small shares visible.
_COLOUR_POWER = 0.6
# A heat map of more topics is so tall that it needs the groups' labels below it too.
_TALL_HEAT_MAP = 40
# The colour bar is as tall as this many rows at most.
_COLOUR_BAR_ROWS = 20


class PrevalenceDisplay:
    """The topics' shares by group or over time, one panel a topic, with confidence intervals.

    Parameters
    ----------
    table : DataFrame
        From :func:`sktopics.inspection.prevalence`.
    names : sequence of str, default=None
        A name for every topic of the model.

    Attributes
    ----------
    axes_ : ndarray of Axes
        One for each topic, or a single one for a heat map or the whole corpus.
    figure_ : Figure

    Examples
    --------
    >>> shares = {"share": [0.2, 0.6], "low": [0.1, 0.5], "high": [0.3, 0.7]}
    >>> table = pd.DataFrame({"group": ["home", "port"], "topic": 0, **shares})
    >>> len(PrevalenceDisplay(table).plot().axes_)
    1
    """

    def __init__(self, table: pd.DataFrame, *, names: Sequence[str] | None = None) -> None:
        self.table = table
        self.names = names

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        X: Any,
        by: Any = None,
        *,
        freq: str = "auto",
        confidence: float = 0.95,
        method: str = "auto",
        n_refits: int = 0,
        y: Any = None,
        topics: Any = None,
        names: Any = None,
        vocabulary: Any = None,
        kind: str = "auto",
        ax: Any = None,
        cluster: Any = None,
        weights: Any = None,
        checked: Any = None,
    ) -> Self:
        """Plot the prevalence of a fitted model's topics.

        Parameters
        ----------
        model, X, by, freq, confidence, method, n_refits, y, cluster, weights, checked
            As in :func:`sktopics.inspection.prevalence`.
        topics : sequence of int, default=None
            The topics to show. By default all.
        names, vocabulary
            As in :func:`sktopics.inspection.topic_table`.
        kind, ax
            As in :meth:`plot`.
        """
        parts = split_model(model, vocabulary)
        labels = topic_labels(parts, names, n_words=2)
        chosen = choose_topics(topics, parts.n_topics)
        table = prevalence(
            model,
            X,
            by,
            freq=freq,
            confidence=confidence,
            method=method,
            n_refits=n_refits,
            y=y,
            cluster=cluster,
            weights=weights,
            checked=checked,
        )
        table = table.set_index("topic").loc[chosen].reset_index()
        return cls(table, names=labels).plot(ax, kind=kind)

    def plot(self, ax: Any = None, *, kind: str = "auto") -> Self:
        """Draw the shares.

        Parameters
        ----------
        ax : Axes or array-like of Axes, default=None
            One for each panel. By default a new figure is made.
        kind : {"auto", "intervals", "heatmap"}, default="auto"
            A heat map is one panel and shows no intervals. "auto" takes it for groups of
            more than 20 topics.
        """
        _KIND.check(kind, "kind")
        topics = self.table["topic"].unique()
        titles = [topic_title(topic, self.names) for topic in topics]
        # The whole corpus fits in one panel, unless the caller brought axes for each topic.
        is_one_panel = set(self.table["group"]) == {"all"} and np.size(ax) == 1
        is_crowded = len(topics) > _MAX_PANELS and not is_one_panel
        if kind == "heatmap" or (kind == "auto" and is_crowded):
            panels = [self._draw_heat_map(ax, topics, titles)]
        elif is_one_panel:
            panels = [self._draw_whole_corpus(ax, titles)]
        else:
            panels = list(self._draw_each_topic(ax, titles))
        self.axes_ = np.array(panels, dtype=object)
        self.figure_ = panels[0].figure
        return self

    def _measure(self) -> str:
        """Return what a share is. A table that the user made may not say."""
        return _MEASURES.get(self.table.iloc[0].get("method"), "Share")

    def _caption(self) -> str:
        """Return what a share is and, if the table says, what its interval covers."""
        interval = self.table.iloc[0].get("interval")
        if not interval:
            return self._measure()
        return f"{self._measure()}\nIntervals cover {_COVERAGE[interval]}"

    def _draw_whole_corpus(self, ax: Any, titles: list[str]) -> Any:
        """Draw a bar for each topic in one panel, the largest on top, and return the panel."""
        if ax is not None:
            ax = np.ravel(ax)[0]
        panel = make_panel(ax, size=(6, 1.1 + 0.22 * len(titles)))
        rows = self.table.assign(title=titles).sort_values("share", kind="stable")
        _draw_bars(panel, rows, [topic_colour(topic, _BAR_LIGHTNESS) for topic in rows["topic"]])
        label_y_axis(panel, [as_label(title) for title in rows["title"]])
        panel.xaxis.set_major_formatter(_format_percent)
        panel.set_xlabel(self._caption(), size=LABEL_SIZE)
        panel.margins(y=0.02)
        simplify_frame(panel)
        return panel

    def _draw_each_topic(self, ax: Any, titles: list[str]) -> np.ndarray:
        """Draw a panel for each topic, with its trend or its groups, and return the panels."""
        is_over_time = is_dates(self.table["group"])
        n_groups = self.table["group"].nunique()
        size = (2.7, 1.9) if is_over_time else (2.5, 0.7 + _ROW_HEIGHT * n_groups)
        panels, n_columns = make_panels(ax, len(titles), size)
        for position, (topic, rows) in enumerate(self.table.groupby("topic", sort=False)):
            panel = panels[position]
            if is_over_time:
                _draw_trend(panel, rows, topic)
            else:
                _draw_groups(panel, rows, topic, is_labelled=position % n_columns == 0)
            panel.set_title(as_label(titles[position], _TITLE_LENGTH), loc="left", size=TITLE_SIZE)
            simplify_frame(panel)

        if ax is None:
            panels[0].figure.supxlabel(self._caption(), size=LABEL_SIZE)
        else:  # The figure is the caller's, so only the given axes may change.
            panels[-1].set_xlabel(self._caption(), size=LABEL_SIZE)
        return panels

    def _draw_heat_map(self, ax: Any, topics: np.ndarray, titles: list[str]) -> Any:
        """Draw the shares as a grid of topics x groups in one panel, and return the panel."""
        groups = pd.Series(self.table["group"].unique())
        shares = self.table.pivot(index="topic", columns="group", values="share")
        shares = shares.loc[topics, groups]
        panel = make_panel(ax, size=(4.5 + 0.25 * len(groups), 2.2 + _ROW_HEIGHT * len(topics)))
        norm = import_pyplot().matplotlib.colors.PowerNorm(_COLOUR_POWER, vmin=0)
        image = panel.imshow(shares, cmap="Blues", norm=norm, aspect="auto", interpolation="none")

        if is_dates(groups):
            group_labels = groups.dt.strftime("%Y-%m-%d").tolist()
        else:
            group_labels = as_distinct_labels(groups)
        panel.set_xticks(range(len(groups)), group_labels, rotation=90)
        label_y_axis(panel, [as_label(title) for title in titles])
        is_tall = len(topics) > _TALL_HEAT_MAP
        panel.tick_params(labelsize=LABEL_SIZE, length=0, labeltop=True, labelbottom=is_tall)
        shrink = min(1, _COLOUR_BAR_ROWS / len(topics))
        panel.figure.colorbar(image, ax=panel, label=self._measure(), shrink=shrink)
        return panel


def _draw_bars(panel: Any, rows: pd.DataFrame, colours: Any) -> None:
    """Draw each row's share as a horizontal bar, with a line across its interval."""
    positions = range(len(rows))
    panel.barh(positions, rows["share"], color=colours)
    panel.hlines(positions, rows["low"], rows["high"], color="0.15", linewidth=1.2)


def _draw_groups(panel: Any, rows: pd.DataFrame, topic: int, *, is_labelled: bool) -> None:
    """Draw one topic's share of each group, with the first group on top."""
    _draw_bars(panel, rows, topic_colour(topic, _BAR_LIGHTNESS))
    label_y_axis(panel, as_distinct_labels(rows["group"]), is_shown=is_labelled)
    panel.set(xlim=(0, None), ylim=(len(rows) - 0.4, -0.6))
    _show_percentages(panel.xaxis)


def _draw_trend(panel: Any, rows: pd.DataFrame, topic: int) -> None:
    """Draw one topic's share over time as a line, with its interval as a band."""
    from matplotlib import dates

    rows = _add_gaps(rows)
    share = rows["share"]
    low = rows["low"].fillna(share)
    high = rows["high"].fillna(share)
    band_colour = topic_colour(topic, lightness=0.85)
    panel.fill_between(rows["group"], low, high, color=band_colour, linewidth=0)
    panel.plot(rows["group"], share, ".-", color=topic_colour(topic), markersize=4)

    locator = dates.AutoDateLocator(minticks=2, maxticks=5)
    panel.xaxis.set(major_locator=locator, major_formatter=dates.ConciseDateFormatter(locator))
    axis_end = min(1.05 * high.max(), _MAX_HEADROOM * share.max())
    panel.set_ylim(0, max(axis_end, _MIN_AXIS_END))
    _show_percentages(panel.yaxis)


def _add_gaps(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows with a blank one wherever periods are missing, so that the line breaks."""
    starts = pd.to_datetime(rows["group"])
    steps = starts.diff()
    midpoints = starts - steps / 2
    blanks = pd.DataFrame({"group": midpoints[steps > _GAP_RATIO * steps.min()]})
    return pd.concat([rows.assign(group=starts), blanks]).sort_values("group")


def _show_percentages(axis: Any) -> None:
    """Give an axis of shares a few round ticks, written as percentages."""
    from matplotlib import ticker

    axis.set_major_locator(ticker.MaxNLocator(4, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(_format_percent)


def _format_percent(share: float, tick_number: Any) -> str:
    """Return a share as a percentage. matplotlib also passes the number of the tick."""
    return f"{100 * share:.3g}%"
