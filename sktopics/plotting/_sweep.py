"""The display of a sweep over the number of topics."""

from typing import TYPE_CHECKING, Any, Self

from sktopics.plotting._figures import colour, panels, tidy

if TYPE_CHECKING:
    from sktopics.evaluation import TopicSweep

_TITLES = {
    "score": "Held-out score",
    "coherence": "Coherence (NPMI)",
    "diversity": "Diversity",
    "stability": "Stability",
    "merit": "Merit",
}
_MAX_TICKS = 6


class TopicSweepDisplay:
    """Held-out score, coherence, diversity, stability and merit against the number of topics.

    Parameters
    ----------
    sweep : TopicSweep
        From :func:`sktopics.evaluation.sweep_topics`. A dashed line marks its suggestion.

    Attributes
    ----------
    axes_ : ndarray of Axes
        One for each of the five figures.
    figure_ : Figure

    Examples
    --------
    >>> from sklearn.decomposition import NMF
    >>> from sktopics.datasets import make_topics
    >>> from sktopics.evaluation import sweep_topics
    >>> X = make_topics(400, 120, 4, random_state=0).counts
    >>> sweep = sweep_topics(NMF(init="nndsvda", tol=0.01), X, n_topics=[2, 4, 8], progress=False)
    >>> TopicSweepDisplay.from_results(sweep).axes_[-1].get_title("left")
    'Merit: 4 topics suggested'
    """

    def __init__(self, sweep: "TopicSweep") -> None:
        if not hasattr(sweep, "suggestion"):
            raise TypeError(f"Pass what sweep_topics returned, not a {type(sweep).__name__}.")
        self.sweep = sweep

    @classmethod
    def from_results(cls, sweep: "TopicSweep", *, ax: Any = None) -> Self:
        """Plot a sweep.

        Parameters
        ----------
        sweep : TopicSweep
            As for the class.
        ax : array-like of five Axes, default=None
            By default a new figure is made.
        """
        return cls(sweep).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, which holds five Axes, or on a new figure."""
        table, best = self.sweep.table, self.sweep.suggestion
        numbers = table.index.tolist()
        # Labelled ticks start from the suggestion, and keep their distance on the log scale.
        gap, ticks = (numbers[-1] / numbers[0]) ** (1 / (_MAX_TICKS + 1)), [best]
        for k in numbers:
            if all(max(k / tick, tick / k) > gap for tick in ticks):
                ticks.append(k)
        self.axes_, _ = panels(ax, len(_TITLES), (2.5, 2.3))
        self.figure_ = self.axes_[0].figure
        for panel, (column, title) in zip(self.axes_, _TITLES.items(), strict=True):
            panel.plot(numbers, table[column], ".-", color=colour(0))
            panel.axvline(best, color="0.5", linestyle="--", linewidth=1, zorder=0)
            panel.set(xscale="log", xlim=(numbers[0] / 1.15, numbers[-1] * 1.15), xlabel="Topics")
            panel.minorticks_off()
            panel.set_xticks(sorted(ticks), map(str, sorted(ticks)))
            if column in ("diversity", "stability", "merit"):
                panel.set_ylim(0, 1.05)
            note = f": {best} topics suggested" if column == "merit" else ""
            panel.set_title(title + note, loc="left", size=10)
            tidy(panel)
        return self
