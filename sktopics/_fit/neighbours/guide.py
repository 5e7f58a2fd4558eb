"""Decide, without labels, whether a corpus should follow its neighbours, and how far.

Averaging over neighbours finds the dense groups of a corpus. Where subjects are narrow, as in
requests and tickets, those groups are the subjects. Where they are broad, as in news, the groups
are single stories, and words alone find better topics. A sentence encoder knows which stories
belong together, so its neighbours help with short texts of either kind.
"""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._counts.matrix import membership_matrix
from sktopics._fit.neighbours.points import DocumentPoints

# Only so many documents are linked, which bounds the cost.
MAX_DOCUMENTS = 20_000

# A text is short up to this many distinct words. A longer one's own words tell enough.
_SHORT_TEXT_WORDS = 18

# Subjects are narrow from this cohesion up. News, titles and abstracts have 0.01 to 0.07, and
# requests 0.18 to 0.36.
_NARROW_COHESION = 0.12

# With fewer topics, a word's profile over them says too little to find neighbours by.
_MIN_TOPICS = 8
# With fewer documents for each topic, any grouping of them is cohesive.
_MIN_DOCUMENTS_PER_TOPIC = 8

# Neighbours that count for less than this only correct the words' topics.
_MIN_STRENGTH_TO_LEAD = 0.7

# The length of a trusted encoder's vector in a document's point, where its words have length 1.
_NARROW_ENCODER_LENGTH = 1.5
_BROAD_ENCODER_LENGTH = 2.5


@dataclass(frozen=True)
class Guide:
    """The documents that are linked to their neighbours, and how much that should count."""

    rows: np.ndarray  # their places among the documents that `find_guide` was given
    points: DocumentPoints
    strength: float  # above 0, and at most 1
    leads: bool  # whether neighbours decide the topics, and do not merely correct the words


def find_guide(
    tfidf: csr_array,
    discounts: np.ndarray,
    vectors: np.ndarray | None,
    topics: Tensor,
    n_topics: int,
) -> Guide | None:
    """Return the guide of these documents, or None if their neighbours would not help.

    The arguments are those of `DocumentPoints`, for any number of documents.
    """
    is_encoded = np.zeros(len(topics), bool) if vectors is None else ~np.isnan(vectors[:, 0])
    rows = _choose_documents(is_encoded)
    if n_topics < 2 or len(rows) <= n_topics:
        return None
    tfidf = tfidf[rows]
    topics = topics[torch.from_numpy(rows).to(topics.device)]
    is_narrow = has_narrow_subjects(tfidf, topics.numpy(force=True), n_topics)
    has_vectors = bool(is_encoded.any())
    if not is_narrow and not has_vectors:
        return None

    vectors = vectors[rows] if vectors is not None and has_vectors else None
    points = DocumentPoints(
        tfidf,
        discounts,
        vectors,
        topics,
        n_topics,
        encoder_length=_NARROW_ENCODER_LENGTH if is_narrow else _BROAD_ENCODER_LENGTH,
    )
    strength = 1.0 if is_narrow else points.trust
    leads = strength >= _MIN_STRENGTH_TO_LEAD and are_short(tfidf)
    return Guide(rows, points, strength, leads) if strength else None


def has_narrow_subjects(tfidf: csr_array, topics: np.ndarray, n_topics: int) -> bool:
    """Return whether the texts are short, and those of each of many topics are worded alike."""
    if n_topics < _MIN_TOPICS or len(topics) < _MIN_DOCUMENTS_PER_TOPIC * n_topics:
        return False
    return are_short(tfidf) and cohesion(tfidf, topics) >= _NARROW_COHESION


def are_short(tfidf: csr_array) -> bool:
    """Return whether most of the documents are short texts."""
    return bool(np.median(np.diff(tfidf.indptr)) <= _SHORT_TEXT_WORDS)


def cohesion(tfidf: csr_array, topics: np.ndarray) -> float:
    """Return the mean cosine of two documents of one topic, for the median document's topic."""
    sums = membership_matrix(topics) @ tfidf
    sizes = np.bincount(topics)
    summed_cosines = sums.multiply(sums).sum(axis=1) - sizes  # less each document's with itself
    by_topic = summed_cosines / np.maximum(sizes * (sizes - 1), 1)
    return float(np.median(by_topic[topics]))


def _choose_documents(is_encoded: np.ndarray) -> np.ndarray:
    """Return the sorted rows of a random sample, for which encoded documents are taken first."""
    order = np.random.default_rng(0).permutation(len(is_encoded))
    order = order[np.argsort(~is_encoded[order], kind="stable")]
    return np.sort(order[:MAX_DOCUMENTS])
