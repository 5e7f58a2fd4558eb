"""Read class labels: which documents have none, and which spellings are one class."""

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
# Where few labels are known, more of the documents than this are unlabelled.
_LARGEST_CLASS_SHARE = 2 / 3


def tidy_label(text: str) -> str:
    """Remove spare spaces, and write a whole number such as 1.0 without its decimal."""
    return re.sub(r"^(-?\d+)[.,]0$", r"\1", " ".join(text.split()))


def label_key(label: Any) -> str:
    """Return what is left of a label without its letter case, spacing and final full stop."""
    key = tidy_label(unicodedata.normalize("NFKC", str(label))).casefold()
    return key.removesuffix(".") or key


def parse_labels(
    y: Any, *, unlabelled: Collection[str] = UNLABELLED, classes: Iterable[Any] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """Return which documents have a label, and those labels with one spelling for each class.

    Missing values and blank text are never labels, and nor are the texts or numbers in
    `unlabelled`. `classes` are those that a model has already learned: any spelling of one of them
    becomes that class. Other labels take their commonest spelling.
    """
    codes, distinct = pd.factorize(_as_column(y))  # A missing value gets the code -1.
    distinct = distinct.tolist()
    counts = np.bincount(codes[codes >= 0], minlength=len(distinct))
    known = {label: label for label in classes}
    no_label = _MISSING | {label_key(marker) for marker in unlabelled}

    # For each key, the label that stands for it: None, a known class, or the commonest spelling.
    spellings: dict[str, Any] = dict.fromkeys(no_label)
    spellings.update({label_key(label): label for label in known})
    for code in np.argsort(-counts, kind="stable"):
        spellings.setdefault(label_key(distinct[code]), distinct[code])
    resolved = [known.get(label, spellings[label_key(label)]) for label in distinct]

    labels = np.array([*resolved, None], dtype=object)[codes]
    labelled = ~pd.isna(labels)
    is_text = {isinstance(label, str) for label in distinct if label_key(label) not in no_label}
    if len(is_text) > 1:
        raise ValueError("y mixes strings and numbers. Apart from -1, use one kind of label.")
    return labelled, np.array(labels[labelled].tolist())


def count_keys(y: Any) -> Counter[str]:
    """Count the documents of each `label_key`. Those with a missing value count under ""."""
    counts: Counter[str] = Counter()
    for label, count in pd.Series(_as_column(y)).value_counts(dropna=False).items():
        key = "" if pd.isna(label) else label_key(label)
        counts["" if key in _MISSING else key] += count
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
    if isinstance(y, list | tuple | pd.Series | pd.api.extensions.ExtensionArray):
        y = np.array(y, dtype=object)  # or NumPy would turn a None among strings into "None"
    column = column_or_1d(y, warn=True)
    if column.dtype == object and not all(map(pd.api.types.is_scalar, column)):
        raise ValueError("Each document must have exactly one label.")
    return column
