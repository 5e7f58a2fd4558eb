"""Hold the tokens of many documents as one array of numbers, so that NumPy can work on them."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import compress, count
from typing import Generic, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

_Item = TypeVar("_Item", bound=Hashable)
_New = TypeVar("_New", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Stream(Generic[_Item]):
    """Documents, laid end to end."""

    items: list[_Item]
    """The tokens. Some may be there twice, or occur nowhere."""
    numbers: np.ndarray
    """For each position, the number of its token in `items`."""
    bounds: np.ndarray
    """The position at which each document starts, and last the number of positions."""

    @staticmethod
    def of(documents: Iterable[Iterable[_New]]) -> "Stream[_New]":
        """Return the stream of these documents, which are read once."""
        numbering = defaultdict[_New, int](count().__next__)
        numbers = array("i")
        bounds = [0]
        for document in documents:
            numbers.fromlist(list(map(numbering.__getitem__, document)))
            bounds.append(len(numbers))
        return Stream(list(numbering), np.asarray(numbers, np.int32), np.array(bounds))

    @property
    def n_documents(self) -> int:
        """The number of documents."""
        return len(self.bounds) - 1

    def rename(self, function: Callable[[_Item], _New]) -> "Stream[_New]":
        """Return the stream with another token for each one, at the same position."""
        return self.renamed_by(Stream.of([map(function, self.items)]))

    def renamed_by(self, table: "Stream[_New]") -> "Stream[_New]":
        """Return the stream with the n-th token of `table` in place of the n-th of `items`."""
        return Stream(table.items, table.numbers[self.numbers], self.bounds)

    def rewrite(self, replacements: Mapping[int, Iterable[_Item]]) -> "Stream[_Item]":
        """Return the stream with one token or several in place of some, given by their numbers."""
        if not replacements:
            return self
        table = Stream.of(replacements.values())  # Each of its documents is one replacement.
        rows = np.full(len(self.items), -1)
        rows[list(replacements)] = np.arange(len(replacements))
        stays = rows < 0
        items = list(compress(self.items, stays.tolist()))
        numbers = (np.cumsum(stays, dtype=np.int32) - 1)[self.numbers]
        new_numbers = table.numbers + np.int32(len(items))

        places = np.flatnonzero(~stays[self.numbers])
        rows = rows[self.numbers[places]]
        numbers[places] = new_numbers[table.bounds[rows]]

        # The tokens after the first of each replacement are inserted.
        n_added = np.diff(table.bounds)[rows] - 1
        ranks = np.arange(n_added.sum()) - np.repeat(np.cumsum(n_added) - n_added, n_added)
        added = new_numbers[np.repeat(table.bounds[rows], n_added) + ranks + 1]
        places = np.repeat(places, n_added)
        bounds = self.bounds + np.searchsorted(places, self.bounds)
        return Stream(items + table.items, np.insert(numbers, places + 1, added), bounds)

    def replace_at(self, positions: np.ndarray, tokens: list[_Item]) -> "Stream[_Item]":
        """Return the stream with these tokens at these positions."""
        table = Stream.of([tokens])
        numbers = self.numbers.copy()
        numbers[positions] = table.numbers + len(self.items)
        return Stream(self.items + table.items, numbers, self.bounds).compact()

    def select(self, is_wanted: np.ndarray) -> "Stream[_Item]":
        """Return the stream of only some tokens. `is_wanted` has a flag for each of `items`."""
        positions = np.flatnonzero(is_wanted[self.numbers])
        return Stream(self.items, self.numbers[positions], np.searchsorted(positions, self.bounds))

    def sample(self, share: float) -> "Stream[_Item]":
        """Return the stream of about this share of the documents, which are always the same."""
        is_chosen = np.random.default_rng(0).random(self.n_documents) < share
        lengths = np.diff(self.bounds)
        bounds = np.concatenate([[0], np.cumsum(lengths[is_chosen])])
        return Stream(self.items, self.numbers[np.repeat(is_chosen, lengths)], bounds)

    def compact(self) -> "Stream[_Item]":
        """Return the stream with `items` that all occur, and all differ."""
        occurs = self.totals() > 0
        distinct = Stream.of([compress(self.items, occurs.tolist())])
        renumbering = np.zeros(len(self.items), np.int32)
        renumbering[occurs] = distinct.numbers
        return Stream(distinct.items, renumbering[self.numbers], self.bounds)

    def flags(self, test: Callable[[_Item], object]) -> np.ndarray:
        """Return whether each of `items` passes the test."""
        return np.fromiter(map(test, self.items), bool, len(self.items))

    def totals(self) -> np.ndarray:
        """Return how often each of `items` occurs."""
        return np.bincount(self.numbers, minlength=len(self.items))

    def counts(self) -> sparse.csr_array:
        """Return the matrix of documents x `items`."""
        entries = (np.ones(len(self.numbers), np.int32), self.numbers.copy(), self.bounds.copy())
        counts = sparse.csr_array(entries, shape=(self.n_documents, len(self.items)))
        counts.sum_duplicates()
        return counts

    def documents_at(self, positions: np.ndarray) -> np.ndarray:
        """Return the document that each position is in."""
        return np.searchsorted(self.bounds, positions, side="right") - 1

    def runs_at(self, starts: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the distinct runs of `length` tokens from these starts, and which one each has.

        The runs are an array of shape (n_runs, length), with the numbers of their tokens.
        """
        which = self.numbers[starts].astype(np.int64)
        for offset in range(1, length):
            which, _ = pd.factorize(which * len(self.items) + self.numbers[starts + offset])
        an_example = np.zeros(which.max(initial=-1) + 1, np.int64)
        an_example[which] = starts
        return self.numbers[an_example[:, None] + np.arange(length)], which


def document_frequencies(counts: sparse.csr_array) -> np.ndarray:
    """Return the number of documents that use each column."""
    return np.bincount(counts.indices, minlength=counts.shape[1])
