"""The display of the topics' shares."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from sktopics._analysis.arguments import choose_topics, topic_labels
from sktopics._analysis.groups import is_dates
from sktopics._estimators.wrappers import split_model
from sktopics.inspection import prevalence
from sktopics.plotting._figures import (
    colour,
    distinct_literals,
    literal,
    numbered,
    one_panel,
    panels,
    pyplot,
    tidy,
)

_MEASURES = {"adjusted": "Share of documents mainly about the topic", "mean": "Mean proportion"}
_COVERED = {
    "sampling": "the sampling of documents, not refits",
    "sampling and refits": "the sampling of documents and refits",
}


def _percent(value: float, position: Any) -> str:
    return f"{100 * value:.3g}%"


def _with_gaps(rows: pd.DataFrame) -> pd.DataFrame:
    """Add a blank row wherever periods are missing, so that no line crosses them."""
    starts = pd.to_datetime(rows["group"])
    steps = starts.diff()
    blanks = pd.DataFrame({"group": (starts - steps / 2)[steps > 1.5 * steps.min()]})
    return pd.concat([rows.assign(group=starts), blanks]).sort_values("group")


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
        method: str = "adjusted",
        n_refits: int = 0,
        y: Any = None,
        topics: Any = None,
        names: Any = None,
        vocabulary: Any = None,
        kind: str = "auto",
        ax: Any = None,
        cluster: Any = None,
    ) -> Self:
        """Plot the prevalence of a fitted model's topics.

        Parameters
        ----------
        model, X, by, freq, confidence, method, n_refits, y, cluster
            As in :func:`sktopics.inspection.prevalence`.
        topics : sequence of int, default=None
            The topics to show. By default all.
        names, vocabulary
            As in :func:`sktopics.inspection.topic_table`.
        kind, ax
            As in :meth:`plot`.
        """
        parts = split_model(model, vocabulary)
        labels, chosen = topic_labels(parts, names, 2), choose_topics(topics, parts.n_topics)
        table = prevalence(
            parts,
            X,
            by,
            freq=freq,
            confidence=confidence,
            method=method,
            n_refits=n_refits,
            y=y,
            cluster=cluster,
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
        if kind not in ("auto", "intervals", "heatmap"):
            raise ValueError(f"kind must be 'auto', 'intervals' or 'heatmap', got {kind!r}.")
        topics = self.table["topic"].unique()
        titles = [numbered(k, self.names) for k in topics]
        is_whole = set(self.table["group"]) == {"all"} and np.size(ax) == 1
        if kind == "heatmap" or (kind == "auto" and len(topics) > 20 and not is_whole):
            self._draw_heat_map(ax, topics, titles)
        elif is_whole:
            self._draw_corpus(ax, titles)
        else:
            self._draw_intervals(ax, titles)
        self.figure_ = self.axes_[0].figure
        return self

    def _measure(self) -> str:
        """What a share is. A table of the user's own making may not say."""
        return _MEASURES.get(self.table.iloc[0].get("method"), "Share")

    def _caption(self) -> str:
        covered = self.table.iloc[0].get("interval")
        return self._measure() + (f"\nIntervals cover {_COVERED[covered]}" if covered else "")

    def _draw_corpus(self, ax: Any, titles: list[str]) -> None:
        panel = one_panel(None if ax is None else np.ravel(ax)[0], (6, 1.1 + 0.22 * len(titles)))
        rows = self.table.assign(title=titles).sort_values("share", kind="stable")
        places = range(len(rows))
        panel.barh(places, rows["share"], color=[colour(k, 0.72) for k in rows["topic"]])
        panel.hlines(places, rows["low"], rows["high"], color="0.15", lw=1.2)
        panel.set_yticks(places, [literal(title) for title in rows["title"]])
        panel.xaxis.set_major_formatter(_percent)
        panel.set_xlabel(self._caption(), size=9)
        panel.margins(y=0.02)
        tidy(panel)
        self.axes_ = np.array([panel], dtype=object)

    def _draw_intervals(self, ax: Any, titles: list[str]) -> None:
        is_time, n_groups = is_dates(self.table["group"]), self.table["group"].nunique()
        size = (2.7, 1.9) if is_time else (2.5, 0.7 + 0.16 * n_groups)
        self.axes_, n_columns = panels(ax, len(titles), size)
        from matplotlib import dates, ticker

        for i, (topic, rows) in enumerate(self.table.groupby("topic", sort=False)):
            rows = _with_gaps(rows) if is_time else rows
            panel, share = self.axes_[i], rows["share"]
            if is_time:
                low, high = rows["low"].fillna(share), rows["high"].fillna(share)
                panel.fill_between(rows["group"], low, high, color=colour(topic, 0.85), lw=0)
                panel.plot(rows["group"], share, ".-", color=colour(topic), ms=4)
                locator = dates.AutoDateLocator(minticks=2, maxticks=5)
                panel.xaxis.set(
                    major_locator=locator, major_formatter=dates.ConciseDateFormatter(locator)
                )
                # One thin period's wide interval should not flatten the line.
                panel.set_ylim(0, max(min(1.05 * high.max(), 1.6 * share.max()), 0.01))
            else:
                places = range(len(rows))
                panel.barh(places, share, color=colour(topic, 0.72))
                panel.hlines(places, rows["low"], rows["high"], color="0.15", lw=1.2)
                first = i % n_columns == 0
                panel.set_yticks(
                    places, distinct_literals(rows["group"]) if first else [""] * len(rows)
                )
                panel.set(xlim=(0, None), ylim=(len(rows) - 0.4, -0.6))
            (panel.yaxis if is_time else panel.xaxis).set(
                major_locator=ticker.MaxNLocator(4, steps=[1, 2, 5, 10]),
                major_formatter=ticker.FuncFormatter(_percent),
            )
            panel.set_title(literal(titles[i], 24), loc="left", size=10)
            tidy(panel)
        # The rest of a figure that the user brought is theirs.
        label = self.axes_[0].figure.supxlabel if ax is None else self.axes_[-1].set_xlabel
        label(self._caption(), size=9)

    def _draw_heat_map(self, ax: Any, topics: np.ndarray, titles: list[str]) -> None:
        groups = pd.Series(self.table["group"].unique())
        shares = self.table.pivot(index="topic", columns="group", values="share").loc[
            topics, groups
        ]
        panel = one_panel(ax, (4.5 + 0.25 * len(groups), 2.2 + 0.16 * len(topics)))
        norm = pyplot().matplotlib.colors.PowerNorm(0.6, vmin=0)
        image = panel.imshow(shares, cmap="Blues", norm=norm, aspect="auto", interpolation="none")
        labels = groups.dt.strftime("%Y-%m-%d") if is_dates(groups) else distinct_literals(groups)
        panel.set_xticks(range(len(groups)), list(labels), rotation=90)
        panel.set_yticks(range(len(topics)), [literal(title) for title in titles])
        panel.tick_params(labelsize=9, length=0, labeltop=True, labelbottom=len(topics) > 40)
        shrink = min(1, 20 / len(topics))
        panel.figure.colorbar(image, ax=panel, label=self._measure(), shrink=shrink)
        self.axes_ = np.array([panel], dtype=object)
