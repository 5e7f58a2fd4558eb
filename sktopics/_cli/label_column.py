"""Read the cells of `--label-column`, where a text such as NA or -1 may or may not be a class."""

import warnings
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np

from sktopics._base.labels import (
    are_numbers,
    count_keys,
    is_signed_scale,
    label_key,
    parse_labels,
    tidy_label,
)
from sktopics._cli.output import from_text, say

# What people and programs write in place of an empty cell. Each may also be a class.
_MARKERS = {"-1", "na", "n/a", "null", "none", "?", "-", "."}
# Those that often are one: North America, not applicable, and no severity.
_LIKELY_CLASSES = {"na", "n/a", "none"}


def read_label_column(
    column: Sequence[str | None], options: Namespace
) -> tuple[np.ndarray, np.ndarray]:
    """Return which rows have a label, and those labels. Say how doubtful cells were read."""
    cells = [tidy_label(from_text(cell or "")) for cell in column]
    unlabelled = options.unlabelled or _markers_of_no_label(cells, options)
    labelled, labels = parse_labels(cells, unlabelled=unlabelled)
    written = np.array(cells, dtype=object)[labelled]
    for cell, label in dict(zip(written, labels.tolist(), strict=True)).items():
        if cell != label:
            say(options, f"Read the label {cell!r} as {label!r}.")
    return labelled, labels


def _markers_of_no_label(cells: list[str], options: Namespace) -> list[str]:
    """Return the markers that stand for empty cells in this column, and tell the user."""
    counts = count_keys(cells)
    markers = [cell for cell in dict.fromkeys(cells) if label_key(cell) in _MARKERS]
    if not markers:
        return []
    subject = f"In {options.label_column!r}, {' or '.join(map(repr, markers))}"
    as_class = 'add --unlabelled "", so that only an empty cell means no label'
    as_no_label = "add " + " ".join(f'--unlabelled="{marker}"' for marker in markers)

    reading = _reading_of_markers(counts)
    if reading == "ambiguous":
        raise ValueError(
            f"{subject} could be a class, or could mean no label. For a class, {as_class}. "
            f"Otherwise {as_no_label}."
        )
    if reading == "class":
        say(options, f"{subject} counts as a class. If it means no label, {as_no_label}.")
        return []
    warnings.warn(
        f"{subject} counts as no label, since no cell is empty. For a class, {as_class}.",
        stacklevel=1,
    )
    return markers


def _reading_of_markers(counts: Counter[str]) -> Literal["class", "no label", "ambiguous"]:
    """Decide what the markers mean in a column that has each `label_key` this many times."""
    keys = _MARKERS & set(counts)
    has_empty_cells = counts[""] > 0
    is_scale = is_signed_scale(counts) or {"-", "+"} <= set(counts)
    if has_empty_cells or is_scale:
        return "class"
    # A column that is to be learned usually has few labels.
    if sum(counts[key] for key in keys) > counts.total() / 2:
        return "no label"
    # "None" is an ordinary word, and -1 among numbers is an ordinary number.
    if keys == {"none"} or are_numbers(counts):
        return "class"
    return "ambiguous" if keys & _LIKELY_CLASSES else "no label"
