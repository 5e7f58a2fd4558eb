"""The columns of a model's input, and which of them have a row in its word tables.

A hashing vectorizer gives a million columns, of which a corpus uses few. Such a model is narrow:
it has a row for each column in use, and before those a spare row that stands for all the others.
The spare row never meets a word, so a column that comes into use begins as a copy of it.
"""

from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

_FEWEST_COLUMNS_TO_NARROW = 2**15  # smaller tables cost little, however few rows are in use
_MOST_SHARE_IN_USE = 0.5  # with more of its columns in use, a narrow model would save little


class Processes(Protocol):
    """The processes that train one model together, each on its own documents."""

    def gather(self, item: Any) -> list[Any]:
        """Return every process's item."""


@dataclass(frozen=True)
class Columns:
    """The number of the input's columns, what they are called, and which are in use."""

    count: int
    names: np.ndarray | None  # a data frame's, which later frames must repeat
    words: np.ndarray | None  # the word of each column, if known
    used: np.ndarray | None = None  # a narrow model's columns in use, in rising order

    @property
    def n_rows(self) -> int:
        """The number of rows in each of the model's word tables."""
        return self.count if self.used is None else len(self.used) + 1

    def chosen_for(self, X: csr_array, process_group: Processes) -> Self:
        """Return the columns of a model that begins with `X`: narrow ones, if it uses few."""
        if self.count < _FEWEST_COLUMNS_TO_NARROW:
            return self
        narrow = replace(self, used=np.empty(0, np.int64)).add_used(X, process_group)
        return narrow if narrow.n_rows < _MOST_SHARE_IN_USE * self.count else self

    def add_used(self, X: csr_array, process_group: Processes) -> Self:
        """Return the columns with those in use too that `X` uses, on any process."""
        if self.used is None:
            return self
        met = np.concatenate(process_group.gather(pd.unique(X.indices)))
        new = np.unique(met[self.rows_of(met) == 0])
        return replace(self, used=np.insert(self.used, self.used.searchsorted(new), new))

    def rows_of(self, columns: np.ndarray) -> np.ndarray:
        """Return each column's row in the word tables. One that is not in use gets the spare, 0."""
        if self.used is None:
            return columns
        places = self.used.searchsorted(columns)
        is_used = np.append(self.used, -1)[places] == columns  # a place may be past the end
        return np.where(is_used, places + 1, 0).astype(columns.dtype)

    def narrowed(self, X: csr_array) -> csr_array:
        """Return `X` with a column for each table row. A document may have the spare repeatedly."""
        if self.used is None:
            return X
        return csr_array((X.data, self.rows_of(X.indices), X.indptr), (X.shape[0], self.n_rows))

    def widened(self, table: np.ndarray, *, shares: bool = False) -> np.ndarray:
        """Return `table`, whose last axis has an item a table row, with an item a column.

        An unused column gets the spare row's item, or an equal part of it if the items are `shares`
        whose sum must stay.
        """
        if self.used is None:
            return table
        spare = table[..., :1]
        if shares:
            spare = spare / max(self.count - len(self.used), 1)
        wide = np.empty((*table.shape[:-1], self.count), table.dtype)
        wide[...] = spare
        wide[..., self.used] = table[..., 1:]
        return wide
