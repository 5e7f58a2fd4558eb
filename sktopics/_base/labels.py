"""Read class labels: which documents have none, and which spellings are one class.

Labels are compared by their *keys*, which ignore letter case, spacing and a final full stop.
"""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import column_or_1d

UNLABELLED = ("-1",)  # scikit-learn's mark for a document that has no label

# The keys of an empty cell, and of a missing value that NumPy, pandas, Excel or a database has
# turned into text.
_MISSING = {"", "nan", "<na>", "#n/a", "\\n"}

# A label on more of the documents than this is likelier to mean "unlabelled" than to be a class.
_LARGEST_CLASS_SHARE = 2 / 3


def tidy_label(text: str) -> str:
    """Remove spare spaces, and write a whole number such as 1.0 without its decimal."""
    single_spaced = " ".join(text.split())
    return re.sub(r"^(-?\d+)[.,]0$", r"\1", single_spaced)


def label_key(label: Any) -> str:
    """Return what is left of a label without its letter case, spacing and final full stop."""
    key = tidy_label(unicodedata.normalize("NFKC", str(label))).casefold()
    return key.removesuffix(".") or key  # A lone full stop stays.


def parse_labels(
    y: Any, *, unlabelled: Collection[str] = UNLABELLED, classes: Iterable[Any] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """Return which documents have a label, and those labels with one spelling for each class.

    Missing values and blank text are never labels, and nor are the texts or numbers in
    `unlabelled`. `classes` are those that a model has already learned: any spelling of one of them
    becomes that class. Other labels take their commonest spelling.
    """
    codes, uniques = pd.factorize(_as_column(y))  # A missing value gets the code -1.
    spellings = uniques.tolist()
    counts = np.bincount(codes[codes >= 0], minlength=len(spellings))
    no_label = _MISSING | {label_key(marker) for marker in unlabelled}

    kinds = {isinstance(label, str) for label in spellings if label_key(label) not in no_label}
    if len(kinds) > 1:
        raise ValueError("y mixes strings and numbers. Apart from -1, use one kind of label.")

    resolved = _resolve_spellings(spellings, counts, no_label, classes)
    labels = np.array([*resolved, None], dtype=object)[codes]  # The code -1 picks the last None.
    is_labelled = ~pd.isna(labels)
    # Going through a list lets NumPy choose a type of strings or numbers.
    return is_labelled, np.array(labels[is_labelled].tolist())


def _resolve_spellings(
    spellings: list[Any], counts: np.ndarray, no_label: set[str], classes: Iterable[Any]
) -> list[Any]:
    """Return the label that each spelling stands for, given how many documents have each.

    That is a known class with its key, or else None if its key is in `no_label`, or else the
    commonest spelling with its key.
    """
    known = {label: label for label in classes}
    label_by_key: dict[str, Any] = dict.fromkeys(no_label)
    for label in known:
        label_by_key[label_key(label)] = label
    for place in np.argsort(-counts, kind="stable"):
        label_by_key.setdefault(label_key(spellings[place]), spellings[place])
    # Two known classes may share a key, so an exact match comes first.
    return [known.get(spelling, label_by_key[label_key(spelling)]) for spelling in spellings]


def count_keys(y: Any) -> Counter[str]:
    """Count the documents of each `label_key`. Those with a missing value count under ""."""
    counts: Counter[str] = Counter()
    for label, count in pd.Series(_as_column(y)).value_counts(dropna=False).items():
        if pd.isna(label) or label_key(label) in _MISSING:
            counts[""] += count
        else:
            counts[label_key(label)] += count
    return counts


def are_numbers(keys: Iterable[str]) -> bool:
    """Return whether all these keys, apart from "", are whole numbers."""
    return all(re.fullmatch(r"[-+]?\d+", key) for key in keys if key)


def is_signed_scale(keys: Collection[str]) -> bool:
    """Return whether the keys are a scale that holds -1, such as -1, 0 and 1, or -2 to 2."""
    if "-1" not in keys or not are_numbers(keys):
        return False
    numbers = [int(key) for key in keys if key]
    return min(numbers) < -1 or max(numbers) == 1


def warn_if_minus_one_is_a_class(y: Any) -> None:
    """Warn where -1, which marks an unlabelled document, seems to be meant as a class.

    Two classes 0 and 1 with unlabelled documents look like a scale too. They are told from one by
    having -1 in most of the documents, and no other mark of a missing label.
    """
    counts = count_keys(y)
    is_mostly_minus_one = counts["-1"] > _LARGEST_CLASS_SHARE * counts.total()
    has_only_zero_and_one = set(counts) <= {"-1", "0", "1"}
    if is_signed_scale(counts) and not (is_mostly_minus_one and has_only_zero_and_one):
        warnings.warn(
            f"-1 marks an unlabelled document, so {counts['-1']:,} label(s) are not learned, "
            "though they look like part of a scale. If -1 is a class, give the classes names, "
            'such as "negative". If it is not, mark those documents with None or NaN.',
            stacklevel=3,
        )


def _as_column(y: Any) -> np.ndarray:
    """Return the labels as an array of shape (n_documents,), with their missing values intact."""
    if isinstance(y, list | tuple | pd.Series | pd.api.extensions.ExtensionArray):
        y = np.array(y, dtype=object)  # or NumPy would turn a None among strings into "None"
    column = column_or_1d(y, warn=True)
    if column.dtype == object and not all(map(pd.api.types.is_scalar, column)):
        raise ValueError("Each document must have exactly one label.")
    return column
