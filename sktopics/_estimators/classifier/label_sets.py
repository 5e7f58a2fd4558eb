"""Read several labels for each document: an indicator matrix, lists, or cells such as "a; b"."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from sktopics._base.labels import label_key, parse_labels

# A semicolon always parts two labels. These others may also lie inside one, as in "Fees, other".
_SEMICOLON = "[;\uff1b]"
_DOUBTFUL_SEPARATORS = (r"\|", "[,\uff0c\u3001]", r"\n")

_COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)


class LabelSets(NamedTuple):
    """The labels of some documents."""

    classes: np.ndarray
    indicators: np.ndarray
    """Documents x classes: 1 or 0, and -1 throughout for an unlabelled document."""


def read_label_sets(
    y: Any, unlabelled: Collection[str], known: Sequence[Any] | None = None
) -> LabelSets | None:
    """Return the labels in `y`, or None if it has at most one for each document.

    `known` are the classes of a model that has learned several for each. With them, the result is
    never None, and its first classes are those.
    """
    if sparse.issparse(y):
        y = y.toarray()
    if not isinstance(y, list | tuple | pd.DataFrame):
        y = np.asarray(y, dtype=None if isinstance(y, np.ndarray) else object)
        if y.ndim == 0:
            return None
    table = _as_numbers(y)
    if table is not None:
        return _read_indicators(table, y.columns if isinstance(y, pd.DataFrame) else None, known)

    cells = list(map(_unwrapped, y.to_numpy(object) if isinstance(y, pd.DataFrame) else y))
    lists = _split_cells(cells, known)
    has_several = any(labels is not None and len(labels) > 1 for labels in lists)
    has_lists = any(isinstance(cell, _COLLECTIONS) for cell in cells)
    if known is None and not (has_several or has_lists):
        return None
    return _read_lists(lists, unlabelled, known or [])


def _unwrapped(cell: Any) -> Any:
    """Return the item of a collection of one, such as a row of a table of one column."""
    return next(iter(cell)) if isinstance(cell, _COLLECTIONS) and len(cell) == 1 else cell


def _as_numbers(y: Any) -> np.ndarray | None:
    """Return `y` as floats, if it is a table of numbers with several columns."""
    try:
        if np.ndim(y) != 2 or np.shape(y)[1] < 2:
            return None
        return pd.DataFrame(y).astype("Float64").to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):  # Its rows differ in length, or it holds words.
        return None


def _read_indicators(table: np.ndarray, names: Any, known: Sequence[Any] | None) -> LabelSets:
    """Return the labels of an indicator matrix. Beside a 0 or a 1, a missing value is a 0."""
    is_unlabelled = (np.isnan(table) | (table == -1)).all(axis=1)
    if not np.isin(np.nan_to_num(table[~is_unlabelled]), (0, 1)).all():
        raise ValueError(
            "A y of several columns must be an indicator matrix: 1 where a document has the "
            "column's label, and 0 where it has not. Fill the whole row of an unlabelled document "
            "with -1 or NaN. For classes that exclude each other, pass one column."
        )
    classes = np.arange(table.shape[1]) if names is None else np.array(list(names))
    if len(set(classes)) < len(classes):
        raise ValueError("Two columns of y have the same name. Give each label one column.")
    if known is not None:
        if len(known) != len(classes):
            raise ValueError(f"y has {len(classes)} columns, but there are {len(known)} classes.")
        if names is not None and set(names) == set(known):
            table = table[:, [list(names).index(label) for label in known]]
        classes = np.array(known)
    indicators = np.where(is_unlabelled[:, None], -1, table == 1).astype(np.int8)
    return LabelSets(classes, indicators)


def _split_cells(cells: list[Any], known: Sequence[Any] | None) -> list[list[Any] | None]:
    """Return each cell's labels, or None for a cell that is missing."""
    texts = {cell for cell in cells if isinstance(cell, str)}
    separators = [pattern for pattern in _DOUBTFUL_SEPARATORS if _separates(pattern, texts, known)]
    separator = re.compile("|".join([_SEMICOLON, *separators]))
    lists: list[list[Any] | None] = []
    for cell in cells:
        if isinstance(cell, str):
            lists.append(_parts(separator, cell) or None)
        elif isinstance(cell, _COLLECTIONS):
            lists.append(list(cell))
        else:
            lists.append(None if pd.isna(cell) else [cell])
    return lists


def _parts(separator: str | re.Pattern[str], cell: str) -> list[str]:
    return [part.strip() for part in re.split(separator, cell) if part.strip()]


def _separates(separator: str, cells: set[str], known: Sequence[Any] | None) -> bool:
    """Return whether a doubtful separator stands between labels in these distinct cells.

    It does if, in most cells that have it, one part is also a whole cell and all occur elsewhere.
    """
    if known is not None:
        return not any(re.search(separator, str(label)) for label in known)
    if any(re.search(_SEMICOLON, cell) for cell in cells):
        return False
    all_keys = {tuple(map(label_key, _parts(separator, cell))) for cell in cells}
    n_cells = Counter(chain.from_iterable(map(set, all_keys)))
    are_lists = [
        all(n_cells[key] > 1 for key in keys) and any((key,) in all_keys for key in keys)
        for keys in all_keys
        if len(keys) > 1
    ]
    return sum(are_lists) > len(are_lists) / 2


def _read_lists(
    lists: list[list[Any] | None], unlabelled: Collection[str], known: Sequence[Any]
) -> LabelSets:
    """Return the labels of these lists. An empty list means that no label applies."""
    sizes = np.array([len(labels or ()) for labels in lists])
    rows = np.repeat(np.arange(len(lists)), sizes)
    spellings = [label for labels in lists for label in labels or ()]
    is_label, labels = parse_labels(spellings, unlabelled=unlabelled, classes=known)
    classes = [*known, *sorted(set(labels.tolist()) - set(known))]

    indicators = np.zeros((len(lists), len(classes)), np.int8)
    indicators[rows[is_label], pd.Index(classes).get_indexer(labels)] = 1
    is_empty_list = np.array([labels == [] for labels in lists])
    indicators[~indicators.any(axis=1) & ~is_empty_list] = -1
    return LabelSets(np.array(classes), indicators)
