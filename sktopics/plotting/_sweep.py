"""The display of a sweep over the number of topics."""

from typing import TYPE_CHECKING, Any, Self

from sktopics.plotting._figures import TITLE_SIZE, make_panels, simplify_frame, topic_colour

if TYPE_CHECKING:
    from sktopics.evaluation import TopicSweep

# The columns of the sweep's table that get a panel, with their titles.
_TITLES = {
    "score": "Held-out score",
    "coherence": "Coherence (NPMI)",
    "diversity": "Diversity",
    "stability": "Stability",
    "merit": "Merit",
}
# The columns that run from 0 to 1.
_BOUNDED = ("diversity", "stability", "merit")

# In inches.
_PANEL_SIZE = (2.5, 2.3)
# About as many labels as fit below a panel.
_MAX_TICKS = 6
# The logarithmic axis reaches this factor beyond the first and the last number of topics.
_AXIS_MARGIN = 1.15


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
        table = self.sweep.table
        suggestion = self.sweep.suggestion
        numbers = table.index.tolist()
        ticks = _choose_ticks(numbers, suggestion)
        limits = (numbers[0] / _AXIS_MARGIN, numbers[-1] * _AXIS_MARGIN)
        titles = {**_TITLES, "merit": f"{_TITLES['merit']}: {suggestion} topics suggested"}

        self.axes_, _ = make_panels(ax, len(titles), _PANEL_SIZE)
        self.figure_ = self.axes_[0].figure
        for panel, (column, title) in zip(self.axes_, titles.items(), strict=True):
            panel.plot(numbers, table[column], ".-", color=topic_colour(0))
            panel.axvline(suggestion, color="0.5", linestyle="--", linewidth=1, zorder=0)
            panel.set(xscale="log", xlim=limits, xlabel="Topics")
            panel.minorticks_off()
            panel.set_xticks(ticks, [str(tick) for tick in ticks])
            if column in _BOUNDED:
                panel.set_ylim(0, 1.05)
            panel.set_title(title, loc="left", size=TITLE_SIZE)
            simplify_frame(panel)
        return self


def _choose_ticks(numbers: list[int], suggestion: int) -> list[int]:
    """Return the numbers to label: the suggestion, and others well apart on a logarithmic axis."""
    min_ratio = (numbers[-1] / numbers[0]) ** (1 / (_MAX_TICKS + 1))
    ticks = [suggestion]
    for number in numbers:
        if all(max(number / tick, tick / number) > min_ratio for tick in ticks):
            ticks.append(number)
    return sorted(ticks)
