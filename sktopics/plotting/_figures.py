"""What the displays share: figures, panels, colours and literal text."""

import colorsys
import math
from typing import Any

import numpy as np

from sktopics._analysis.arguments import shorten, told_apart
from sktopics._base.optional import require


def pyplot() -> Any:
    """Import pyplot, or say how to install it."""
    return require("matplotlib.pyplot", "plot", "Plotting")


def one_panel(ax: Any, size: tuple[float, float]) -> Any:
    """Return `ax`, or the axes of a new figure of `size` inches."""
    return pyplot().subplots(figsize=size, layout="constrained")[1] if ax is None else ax


def panels(
    ax: Any, count: int, size: tuple[float, float], n_columns: int | None = None
) -> tuple[np.ndarray, int]:
    """Return `count` axes and the number in a row. A new figure gives each `size` inches."""
    if ax is not None:
        axes = np.atleast_2d(np.array(ax, dtype=object))
        if axes.size < count:
            raise ValueError(f"This plot has {count} panels, but ax holds {axes.size} axes.")
        return axes.ravel()[:count], axes.shape[1]
    if n_columns is None:
        n_columns = max(5, round(math.sqrt(count)))
    n_rows = math.ceil(count / n_columns)
    n_columns = math.ceil(count / n_rows)
    inches = (max(size[0] * n_columns, 4), size[1] * n_rows + 0.3)
    figure = pyplot().figure(figsize=inches, layout="constrained")
    grid = figure.add_gridspec(n_rows, n_columns)
    return np.array([figure.add_subplot(grid[i]) for i in range(count)], dtype=object), n_columns


def colour(topic: int, lightness: float | None = None) -> tuple[float, float, float]:
    """Return a topic's colour, the same in every display. Close numbers get distant hues."""
    lightness = (0.45, 0.6, 0.36)[topic % 3] if lightness is None else lightness
    return colorsys.hls_to_rgb((0.58 + 0.381966 * topic) % 1, lightness, 0.6)


def numbered(topic: int, names: Any) -> str:
    """Return a topic's number, with its name if there are any."""
    return f"Topic {topic}" if names is None else f"{topic}: {names[topic]}"


def literal(value: Any, limit: int = 28) -> str:
    """Return `value` as a short label that matplotlib does not read as mathematics."""
    return shorten(" ".join(str(value).split()), limit).replace("$", r"\$")


def distinct_literals(values: Any) -> list[str]:
    """The same for labels that must not be cut until they are alike."""
    return [literal(text, 60) for text in told_apart(values, 28)]


def tidy(ax: Any) -> None:
    """Leave only the left and bottom frame, with small ticks."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=9)
