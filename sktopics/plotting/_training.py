"""The display of the training loss."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sktopics._estimators.wrappers import split_model
from sktopics.plotting._figures import as_label, make_panel, simplify_frame

# In inches.
_FIGURE_SIZE = (6, 3.6)
# Up to this many epochs get a dot each. More would crowd the line.
_MAX_DOTS = 30
_NAME_LENGTH = 50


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
        panel = make_panel(ax, _FIGURE_SIZE)
        epochs = np.arange(1, len(self.losses) + 1)
        style = ".-" if len(epochs) <= _MAX_DOTS else "-"
        (self.line_,) = panel.plot(epochs, self.losses, style)
        panel.set(xlabel="Epoch", ylabel="Training loss")
        panel.locator_params(axis="x", integer=True, min_n_ticks=1)
        if self.name is not None:
            self.line_.set_label(as_label(self.name, _NAME_LENGTH))
            panel.legend(frameon=False)
        simplify_frame(panel)
        self.ax_ = panel
        self.figure_ = panel.figure
        return self
