"""What the displays share: figures, panels, colours and labels."""

import colorsys
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from sktopics._analysis.abbreviations import abbreviate, shorten
from sktopics._base.optional import require

# Sizes of text, in points.
LABEL_SIZE = 9
TITLE_SIZE = 10

# The characters of a label, unless a display has room for another number.
_LABEL_LENGTH = 28

# A new figure puts up to this many panels in a row, or more if that makes its grid square.
_PANELS_PER_ROW = 5
# In inches: room for a caption, across a figure and below its panels.
_MIN_FIGURE_WIDTH = 4
_CAPTION_HEIGHT = 0.3

# Topic 0 is blue. Each next hue is a golden angle further on, so close numbers get distant hues.
_FIRST_HUE = 0.58
_GOLDEN_ANGLE = 0.381966
_SATURATION = 0.6
# Successive topics take these in turn, which separates those whose hues are close.
_LIGHTNESSES = (0.45, 0.6, 0.36)


def import_pyplot() -> Any:
    """Return `matplotlib.pyplot`, or raise an error that says how to install it."""
    return require("matplotlib.pyplot", "plot", "Plotting")


def make_panel(ax: Any, size: tuple[float, float]) -> Any:
    """Return the caller's `ax`, or else the axes of a new figure of `size` inches."""
    if ax is None:
        _, ax = import_pyplot().subplots(figsize=size, layout="constrained")
    return ax


def make_panels(ax: Any, count: int, size: tuple[float, float]) -> tuple[np.ndarray, int]:
    """Return a flat array of `count` axes, and how many of them stand in one row.

    They are the caller's `ax`, or else those of a new figure that gives each `size` inches.
    """
    if ax is not None:
        axes = np.atleast_2d(np.array(ax, dtype=object))
        if axes.size < count:
            raise ValueError(f"This plot has {count} panels, but ax holds {axes.size} axes.")
        return axes.ravel()[:count], axes.shape[1]

    max_columns = max(_PANELS_PER_ROW, round(math.sqrt(count)))
    n_rows = math.ceil(count / max_columns)
    n_columns = math.ceil(count / n_rows)  # so that the rows are about equally full
    panel_width, panel_height = size
    width = max(panel_width * n_columns, _MIN_FIGURE_WIDTH)
    height = panel_height * n_rows + _CAPTION_HEIGHT
    figure = import_pyplot().figure(figsize=(width, height), layout="constrained")
    grid = figure.add_gridspec(n_rows, n_columns)
    panels = [figure.add_subplot(grid[position]) for position in range(count)]
    return np.array(panels, dtype=object), n_columns


def simplify_frame(panel: Any) -> None:
    """Leave only the left and bottom sides of a panel's frame, and make its tick labels small."""
    panel.spines[["top", "right"]].set_visible(False)
    panel.tick_params(labelsize=LABEL_SIZE)


def label_y_axis(panel: Any, labels: Sequence[str], *, is_shown: bool = True) -> None:
    """Put a tick at 0, 1, 2 and so on for each label. Unless `is_shown`, the ticks are blank."""
    panel.set_yticks(range(len(labels)), labels if is_shown else [""] * len(labels))


def topic_colour(topic: int, lightness: float | None = None) -> tuple[float, float, float]:
    """Return a topic's colour as red, green and blue. Its hue is the same in every display."""
    if lightness is None:
        lightness = _LIGHTNESSES[topic % len(_LIGHTNESSES)]
    hue = (_FIRST_HUE + _GOLDEN_ANGLE * topic) % 1
    return colorsys.hls_to_rgb(hue, lightness, _SATURATION)


def topic_title(topic: int, names: Sequence[str] | None) -> str:
    """Return a topic's number, with its name if there are names."""
    if names is None:
        return f"Topic {topic}"
    return f"{topic}: {names[topic]}"


def as_label(value: Any, limit: int = _LABEL_LENGTH) -> str:
    """Return `value` as one short line that matplotlib does not read as mathematics."""
    return _escape_dollars(shorten(_as_one_line(value), limit))


def as_distinct_labels(values: Iterable[Any]) -> list[str]:
    """Return a label for each value, shortened so that different values still look different."""
    return [_escape_dollars(_as_one_line(text)) for text in abbreviate(values, _LABEL_LENGTH)]


def _as_one_line(value: Any) -> str:
    return " ".join(str(value).split())


def _escape_dollars(text: str) -> str:
    return text.replace("$", r"\$")
