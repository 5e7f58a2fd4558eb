"""Find the documents that are not independent of each other, and so count as one cluster."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from sktopics._analysis.groups import as_series
from sktopics._counts.copies import copy_numbers

# Distinct words. People write a shorter answer, such as "Too expensive", without copying anyone.
_SHORTEST_COPY = 3


def number_origins(cluster: Any, n_documents: int) -> np.ndarray:
    """Number the values of `cluster` from 0. Each missing value gets a number of its own."""
    codes, labels = pd.factorize(as_series(cluster, n_documents, "cluster"))
    is_missing = codes < 0
    codes[is_missing] = len(labels) + np.arange(is_missing.sum())
    return codes


def number_clusters(counts: sparse.csr_array, origins: np.ndarray | None) -> np.ndarray:
    """Give each document a number that it shares with its copies and the others of its origin.

    `origins` numbers each document's text or writer from 0. Copies are sought among whole texts,
    as one passage that many texts share would otherwise join them all.
    """
    if origins is None:
        return copy_numbers(counts, _SHORTEST_COPY)
    members = sparse.csr_array((np.ones(len(origins)), (origins, np.arange(len(origins)))))
    whole_texts = (members @ counts).sorted_indices().astype(np.float32)
    return copy_numbers(whole_texts, _SHORTEST_COPY)[origins]
