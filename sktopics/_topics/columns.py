"""The columns of a model's input, and which of them have a row in its tables.

A hashing vectorizer gives a million columns, of which a corpus uses few. Such a model is narrow:
it has a row for each column in use, and before those a spare one that stands for all the others.
The spare row never meets a word, so a column that comes into use begins as a copy of it.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from sktopics._fit.process_group import ProcessGroup

_WIDE, _LITTLE_USED = 2**15, 0.5  # columns, and the share in use, at which a model is narrow


@dataclass(frozen=True)
class Columns:
    count: int
    names: np.ndarray | None  # a data frame's, which later frames must repeat
    words: np.ndarray | None
    used: np.ndarray | None = None  # a narrow model's, in order

    @property
    def n_rows(self) -> int:
        return self.count if self.used is None else len(self.used) + 1

    def chosen_for(self, X: csr_array, process_group: ProcessGroup) -> Self:
        """The columns of a model that begins with these documents."""
        if self.count < _WIDE:
            return self
        narrow = replace(self, used=np.empty(0, np.int64)).including(X, process_group)
        return narrow if narrow.n_rows < _LITTLE_USED * self.count else self

    def including(self, X: csr_array, process_group: ProcessGroup) -> Self:
        """With a row for each word of these documents too."""
        if self.used is None:
            return self
        met = np.concatenate(process_group.gather(pd.unique(X.indices)))
        new = np.unique(met[self.rows_of(met) == 0])
        return replace(self, used=np.insert(self.used, self.used.searchsorted(new), new))

    def rows_of(self, columns: np.ndarray) -> np.ndarray:
        if self.used is None:
            return columns
        places = self.used.searchsorted(columns)
        return ((places + 1) * (np.append(self.used, -1)[places] == columns)).astype(columns.dtype)

    def narrowed(self, X: csr_array) -> csr_array:
        """The counts as the model reads them. A document may have the spare row several times."""
        if self.used is None:
            return X
        return csr_array((X.data, self.rows_of(X.indices), X.indptr), (X.shape[0], self.n_rows))

    def widened(self, table: np.ndarray, *, shares: bool = False) -> np.ndarray:
        """Give the last axis an item for each column. Unused ones divide the spare's `shares`."""
        if self.used is None:
            return table
        wide = np.empty((*table.shape[:-1], self.count), table.dtype)
        wide[...] = table[..., :1] / (max(self.count - len(self.used), 1) if shares else 1)
        wide[..., self.used] = table[..., 1:]
        return wide
