"""Measure whether topics' words describe their documents."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from sktopics._counts.matrix import membership_matrix
from sktopics._counts.reference import is_count_matrix, iter_token_lists, mark_presence
from sktopics._counts.word_lists import Topics, check_topics, number_words

# Sums of fractions are rounded to this many decimals, so that rounding errors break no tie.
_TIE_DECIMALS = 9
# The class of a topic that no training document goes to. It differs from -1, which pandas gives to
# a label that the training documents lack, so that the two never match.
_NO_CLASS = -2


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
    word_lists = check_topics(topics)
    if (train_texts is None) != (train_labels is None):
        raise ValueError("Pass both train_texts and train_labels, or neither.")

    present = _mark_topic_words(word_lists, texts, vocabulary)
    labels = _check_labels(labels, present.shape[0])
    assignments = _assign_documents(word_lists, present)
    if train_texts is None:
        train_labels = labels
        train_assignments = assignments
    else:
        train_present = _mark_topic_words(word_lists, train_texts, vocabulary)
        train_labels = _check_labels(train_labels, train_present.shape[0])
        train_assignments = _assign_documents(word_lists, train_present)

    train_classes, class_labels = pd.factorize(train_labels, sort=True)
    topic_classes = _find_commonest_classes(train_assignments, train_classes)
    document_classes = pd.Index(class_labels).get_indexer(labels)
    is_correct = topic_classes[assignments.col] == document_classes[assignments.row]
    return float(assignments.data[is_correct].sum() / len(labels))


def _check_labels(labels: Any, n_documents: int) -> np.ndarray:
    """Return the labels as an array, after checking that each document has one."""
    labels = np.asarray(labels)
    if labels.shape != (n_documents,) or n_documents == 0 or pd.isna(labels).any():
        raise ValueError(
            f"Each document needs a label, but there are {n_documents} documents and "
            f"{np.count_nonzero(pd.notna(labels))} labels. Leave out documents that have none."
        )
    return labels


def _mark_topic_words(topics: list[list[Any]], texts: Any, vocabulary: Any) -> sparse.sparray:
    """Return a matrix of documents x the topics' distinct words, with a 1 for each that is held."""
    numbers, _ = number_words(topics)
    if is_count_matrix(texts, vocabulary):
        return mark_presence(numbers, texts, vocabulary)
    held_words = []
    for tokens in iter_token_lists(texts):
        held_words.append([numbers[word] for word in numbers.keys() & set(tokens)])
    return _mark_columns(held_words, len(numbers))


def _assign_documents(topics: list[list[Any]], present: sparse.sparray) -> sparse.coo_array:
    """Return a matrix of documents x topics, with the part of each document that goes to each.

    `present` marks the topics' distinct words in each document. A document is shared equally among
    the topics of whose words it holds most. One that holds none of them has a row of zeros.
    """
    numbers, numbered_topics = number_words(topics)
    topic_words = _mark_columns(numbered_topics, len(numbers))
    n_held = (present @ topic_words.T).tocoo()
    documents = n_held.row
    most_held = n_held.max(axis=1).toarray().ravel()
    is_best = (n_held.data > 0) & (n_held.data == most_held[documents])
    n_tied = np.bincount(documents[is_best], minlength=n_held.shape[0])
    parts = np.zeros(len(documents))
    parts[is_best] = 1 / n_tied[documents[is_best]]
    return sparse.coo_array((parts, (documents, n_held.col)), shape=n_held.shape)


def _find_commonest_classes(assignments: sparse.coo_array, classes: np.ndarray) -> np.ndarray:
    """Return the commonest class among each topic's documents. A tie goes to the lowest."""
    class_members = membership_matrix(classes)
    class_topic_counts = (class_members @ assignments).toarray().round(_TIE_DECIMALS)
    has_documents = class_topic_counts.any(axis=0)
    return np.where(has_documents, class_topic_counts.argmax(axis=0), _NO_CLASS)


def _mark_columns(rows: list[list[int]], n_columns: int) -> sparse.csr_array:
    """Return a sparse matrix with a 1 in each of the columns that are listed for a row."""
    columns = np.array([column for row in rows for column in row], dtype=int)
    row_starts = np.cumsum([0] + [len(row) for row in rows])
    ones = np.ones(len(columns), dtype=int)
    return sparse.csr_array((ones, columns, row_starts), shape=(len(rows), n_columns))
