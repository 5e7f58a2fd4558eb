"""Read what is known about each text beside its words: an outcome, a weight or a cluster."""

import warnings
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from sktopics._analysis.arguments import as_series
from sktopics._readers.numbers import parse_numbers


class TooLittleDataError(ValueError):
    """The input is valid, but the texts that count are too few or too alike for a regression."""


def name_of(values: Any, argument: str) -> str:
    """Return what a message calls an argument: by its column too, if it is a named Series."""
    column = values.name if isinstance(values, pd.Series) else None
    return argument if column in (None, argument) else f"{argument} {column!r}"


def check_same_index(**arguments: Any) -> None:
    """Refuse pandas arguments whose indexes differ, since values go with texts by position."""
    labelled = [
        (name_of(values, argument), values.index)
        for argument, values in arguments.items()
        if isinstance(values, pd.Series | pd.DataFrame)
    ]
    for name, index in labelled[1:]:
        first_name, first_index = labelled[0]
        # Lengths that differ get a message of their own.
        if len(index) == len(first_index) and not index.equals(first_index):
            raise ValueError(
                f"The index of {name} is not that of {first_name}, so their rows may not belong "
                "together. Take both from one frame, or align them with .loc[texts.index]. If the "
                "order is right, use .reset_index(drop=True) on both."
            )


def read_numbers(values: Any, n_texts: int, argument: str) -> pd.Series:
    """Return a float for each text, or NaN. The result is named for messages, as by `name_of`."""
    name = name_of(values, argument)
    series = as_series(values, n_texts, name)
    if series.dtype.kind in "biuf":
        numbers = series.to_numpy(float, na_value=np.nan)
        if not np.isinf(numbers).any():
            return pd.Series(numbers, name=name)

    def error(position: int, cell: str, problem: str) -> ValueError:
        return ValueError(f"{cell} in {name}, at position {position}, {problem}.")

    filled = series.astype(object).where(series.notna(), "")
    cells = [cell if isinstance(cell, Number) else str(cell) for cell in filled]
    advice = "Convert the column to numbers, as pandas.read_csv does with decimal= and thousands="
    return pd.Series(parse_numbers(cells, None, error, advice), name=name)


def read_outcome(outcome: Any, n_texts: int) -> pd.Series:
    """Return each text's outcome as by `read_numbers`. Refuse one that does not vary."""
    numbers = read_numbers(outcome, n_texts, "outcome")
    check_varies(numbers)
    return numbers


def check_varies(outcome: pd.Series) -> None:
    """Refuse an outcome that has fewer than two different values."""
    known = outcome.dropna()
    if known.empty:
        raise ValueError(f"The {outcome.name} is missing for every text. Choose another column.")
    if known.min() == known.max():
        raise ValueError(
            f"The {outcome.name} is constant: it is {known.iloc[0]:g} for every text that counts, "
            "so no topic can go with more or less of it. Choose a column that varies."
        )


def read_weights(weights: Any, n_texts: int) -> pd.Series:
    """Return each text's weight as by `read_numbers`, scaled so that the least above 0 is 1.

    So only the weights' ratios matter, and the lightest text counts as one document.
    """
    numbers = read_numbers(weights, n_texts, "weights")
    negative = numbers[numbers < 0]
    if len(negative):
        raise ValueError(
            f"{len(negative):,} of the {numbers.name} are negative, such as {negative.iloc[0]:g}. "
            "A weight says how many people a text stands for. Correct them, or make them 0 to "
            "leave those texts out."
        )
    if not (numbers > 0).any():
        raise ValueError(f"The {numbers.name} are all 0 or missing. Choose another column.")
    return numbers / numbers[numbers > 0].min()


def report_missing(columns: dict[str, pd.Series]) -> None:
    """Warn of the texts that lack a value in any of these named columns. Refuse it if all do."""
    is_missing = pd.DataFrame({name: values.isna() for name, values in columns.items()})
    n_lacking = is_missing.any(axis=1).sum()
    if n_lacking == 0:
        return
    counts = ", ".join(f"{n:,} in {name}" for name, n in is_missing.sum().items() if n)
    if n_lacking == len(is_missing):
        raise ValueError(f"Every text has a missing value: {counts}. Choose other columns.")
    warnings.warn(
        f"{n_lacking:,} of {len(is_missing):,} texts are left out for a missing value: {counts}.",
        stacklevel=4,
    )
