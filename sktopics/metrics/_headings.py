"""Whether topics' words describe their documents."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from sktopics.metrics._cooccurrence import is_counts, presence, token_lists
from sktopics.metrics._topics import Topics, check_topics, number_words


def heading_accuracy(
    topics: Topics,
    texts: Any,
    labels: Any,
    *,
    train_texts: Any = None,
    train_labels: Any = None,
    vocabulary: Any = None,
) -> float:
    """Measure how well a reader could sort documents by the topics' words alone.

    A document goes to the topic of whose words it holds most, and ties share it equally. With
    none of them it goes nowhere, and counts as wrong. Each topic stands for the commonest label
    among the training documents that go to it. Unlike coherence, this does not reward the words
    of a signature or of one thread.

    Parameters
    ----------
    topics : list of list of str
        Each topic's words. All are used; ten a topic is the custom.
    texts : iterable of list of str, or matrix of shape (n_documents, n_words)
        The documents to sort, as tokens or counts. Best are some that the fit did not see.
    labels : array-like of shape (n_documents,)
        Their labels.
    train_texts, train_labels : default=None
        The documents that decide what each topic stands for. By default `texts` do, which
        flatters a model of many topics.
    vocabulary : sequence of str or dict of str to int, optional
        As in `coherence`.

    Returns
    -------
    float
        The share of `texts` that reach their own label, from 0 to 1.

    Examples
    --------
    >>> from sktopics.metrics import heading_accuracy
    >>> texts = [["cat", "vet"], ["dog", "law"], ["tax", "law"], ["court"]]
    >>> heading_accuracy([["cat", "dog"], ["tax", "law"]], texts, ["pets", "pets", "law", "law"])
    0.625
    """
    checked = check_topics(topics)
    if (train_texts is None) != (train_labels is None):
        raise ValueError("Pass both train_texts and train_labels, or neither.")
    places, labels = taught = _sorted(checked, texts, labels, vocabulary)
    if train_texts is not None:
        taught = _sorted(checked, train_texts, train_labels, vocabulary)
    codes, classes = pd.factorize(taught[1], sort=True)
    votes = sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes))))) @ taught[0]
    votes = votes.toarray().round(9)
    stands_for = np.where(votes.any(axis=0), votes.argmax(axis=0), -2)
    own = pd.Index(classes).get_indexer(labels)
    return float(places.data[stands_for[places.col] == own[places.row]].sum() / len(labels))


def _sorted(
    topics: list[list[Any]], texts: Any, labels: Any, vocabulary: Any
) -> tuple[sparse.coo_array, np.ndarray]:
    """Documents x topics, with the part of each document that goes to each, and the labels."""
    numbers, spelt = number_words(topics)
    if is_counts(texts, vocabulary):
        present = presence(numbers, texts, vocabulary)
    else:
        found = [[numbers[w] for w in numbers.keys() & set(text)] for text in token_lists(texts)]
        present = _marks(found, len(numbers))
    labels = np.asarray(labels)
    if labels.shape != (present.shape[0],) or not len(labels) or pd.isna(labels).any():
        raise ValueError(
            f"Each document needs a label, but there are {present.shape[0]} documents and "
            f"{np.count_nonzero(pd.notna(labels))} labels. Leave out documents that have none."
        )
    held = (present @ _marks(spelt, len(numbers)).T).tocoo()
    best = (held.data > 0) & (held.data == held.max(axis=1).toarray().ravel()[held.row])
    parts = best / np.maximum(np.bincount(held.row, best)[held.row], 1)
    return sparse.coo_array((parts, (held.row, held.col)), shape=held.shape), labels


def _marks(rows: list[list[int]], n_columns: int) -> sparse.csr_array:
    columns = np.array([column for row in rows for column in row], int)
    offsets = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(columns), int), columns, offsets), (len(rows), n_columns))
