"""Clean up a column of labels as people type it, where a cell such as NA may or may not be one."""

import warnings
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from sktopics._base.labels import (
    are_numbers,
    count_keys,
    is_signed_scale,
    label_key,
    parse_labels,
    tidy_label,
)
from sktopics._base.texts import refuse_one_string

# What people and programs write in place of an empty cell. Each may also be a class.
_MARKERS = {"-1", "na", "n/a", "null", "none", "?", "-", "."}

# Those that often are a class: North America, not applicable, and no severity.
_LIKELY_CLASSES = {"na", "n/a", "none"}


class CleanLabels(NamedTuple):
    """What :func:`clean_labels` returns."""

    labels: np.ndarray
    """Each row's class, as text, or None."""
    respelled: dict[str, str]
    """Each other spelling of a class, and the one that stands for it."""
    marker_classes: list[str]
    """The cells, such as "NA", that could have meant no label, and were read as classes."""


def clean_labels(
    cells: Iterable[Any], *, unlabelled: Collection[str] | None = None, name: str = "the labels"
) -> CleanLabels:
    """Read a column of typed labels as ``sktopics fit --label-column`` does.

    Spellings that differ in letter case, spacing or a final full stop become one class. An empty
    cell is no label. The markers -1, NA, N/A, None, NULL, ?, - and . may be classes or not, which
    is told from the rest of the column.

    Parameters
    ----------
    cells : iterable
        One for each row, such as the `labels` of :func:`read_documents`.
    unlabelled : collection of str, default=None
        The cells that mean no label, to settle the question. With ``[]``, every marker is a class.
    name : str, default="the labels"
        What messages call the column.

    Returns
    -------
    CleanLabels

    Raises
    ------
    ValueError
        If a marker could as well be a class as not.

    Examples
    --------
    >>> cleaned = clean_labels(["Billing", "billing.", "Billing", "", "NA"])
    >>> cleaned.labels.tolist()
    ['Billing', 'Billing', 'Billing', None, 'NA']
    >>> cleaned.respelled, cleaned.marker_classes
    ({'billing.': 'Billing'}, ['NA'])
    """
    refuse_one_string(cells)
    texts = ["" if pd.isna(cell) else tidy_label(str(cell)) for cell in cells]
    marker_classes: list[str] = []
    if isinstance(unlabelled, str):
        unlabelled = [unlabelled]
    elif unlabelled is None:
        markers = [text for text in dict.fromkeys(texts) if label_key(text) in _MARKERS]
        if markers and _are_classes(markers, count_keys(texts), name):
            marker_classes = markers
        unlabelled = [marker for marker in markers if marker not in marker_classes]
    is_labelled, found = parse_labels(texts, unlabelled=unlabelled)
    labels = np.full(len(texts), None, dtype=object)
    labels[is_labelled] = found.tolist()
    pairs = zip(texts, labels, strict=True)
    respelled = {text: label for text, label in pairs if label not in (None, text)}
    return CleanLabels(labels, respelled, marker_classes)


def _are_classes(markers: list[str], counts: Counter[str], name: str) -> bool:
    """Return whether the markers are classes. Warn if they are not, and raise if it is unclear."""
    subject = f"In {name}, {' or '.join(map(repr, markers))}"
    for_a_class = "For a class, pass unlabelled=[], so that only an empty cell means no label."
    reading = _reading_of_markers(counts)
    if reading == "ambiguous":
        raise ValueError(
            f"{subject} could be a class, or could mean no label. {for_a_class} Otherwise pass "
            f"unlabelled={markers}."
        )
    if reading == "no label":
        message = f"{subject} counts as no label, since no cell is empty. {for_a_class}"
        warnings.warn(message, stacklevel=3)
    return reading == "class"


def _reading_of_markers(counts: Counter[str]) -> Literal["class", "no label", "ambiguous"]:
    """Decide what the markers mean in a column that has each `label_key` this many times."""
    keys = _MARKERS & set(counts)
    has_empty_cells = counts[""] > 0
    is_scale = is_signed_scale(counts) or {"-", "+"} <= set(counts)
    if has_empty_cells or is_scale:
        return "class"
    # In a column that is to be learned, most rows usually have no label.
    if sum(counts[key] for key in keys) > counts.total() / 2:
        return "no label"
    # "None" is an ordinary word, and -1 among numbers is an ordinary number.
    if keys == {"none"} or are_numbers(counts):
        return "class"
    return "ambiguous" if keys & _LIKELY_CLASSES else "no label"
