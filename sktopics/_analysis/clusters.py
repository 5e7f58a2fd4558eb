"""Find the documents that are not independent of each other, and so count as one cluster."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from sktopics._analysis.arguments import as_series
from sktopics._analysis.variables import name_of
from sktopics._counts.copies import copy_numbers
from sktopics._counts.matrix import membership_matrix

# Equal documents with fewer distinct words than this do not count as copies: many people write
# a short answer, such as "Too expensive", independently.
_MIN_WORDS_OF_A_COPY = 3


def number_origins(cluster: Any, n_documents: int) -> np.ndarray:
    """Number the values of `cluster` from 0. Each missing value gets a number of its own."""
    values = as_series(cluster, n_documents, name_of(cluster, "cluster"))
    codes, labels = pd.factorize(values)
    is_missing = codes < 0
    codes[is_missing] = len(labels) + np.arange(is_missing.sum())
    return codes


def number_clusters(counts: sparse.csr_array, origins: np.ndarray | None) -> np.ndarray:
    """Give each document a number that it shares with its copies and the others of its origin.

    `origins` numbers each document's text or writer from 0. Copies are sought among the summed
    counts of each origin, since one passage that many texts share would otherwise join them all.
    """
    if origins is None:
        return copy_numbers(counts, _MIN_WORDS_OF_A_COPY)
    origin_counts = (membership_matrix(origins) @ counts).sorted_indices().astype(np.float32)
    return copy_numbers(origin_counts, _MIN_WORDS_OF_A_COPY)[origins]
