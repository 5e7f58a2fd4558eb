"""Tell when a stream's topics no longer suit its documents.

Training moves topics only a little, so the documents that place them decide what they are about.
They are placed again when the stream's sample has grown enough, or is about other things.
"""

import math

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from sktopics._counts.statistics import WordStatistics
from sktopics._topics.reservoir import Reservoir

# The topics are placed again when the sample has grown by this factor. All the placings together
# then cost three times the last one.
_SAMPLE_GROWTH = 1.5
# New documents on another subject deserve a topic once they amount to this much of an average one.
_TOPIC_FRACTION = 0.5
_STANDARD_ERRORS = 3  # by which they must pass that, lest chance alone move the topics
_MEASUREMENTS_A_TOPIC = 10  # of drift, while as many documents arrive as an average topic has
_SMALLEST_SIZE = 1e-6  # so that a topic with no documents is not divided by zero


def needs_placing(
    sample: Reservoir, n_entered: int, statistics: WordStatistics, teacher_sums: Tensor
) -> bool:
    """Return whether to place the topics afresh, now that `n_entered` documents joined `sample`.

    If m of its n new documents are on another subject, as far away as the topics lie from the
    corpus's mean, they move the mean of the new ones by m / n of that distance. So n times that
    move, over the topics' distance, estimates m. `statistics` include the latest chunk.
    """
    if not n_entered:
        return False
    if len(sample) >= _SAMPLE_GROWTH * sample.n_placed:
        return True
    topic_size = len(sample) / teacher_sums.shape[1]
    n_new = int(np.count_nonzero(sample.is_new))
    # Measuring reads the whole sample, which is too much work for every chunk of one document.
    interval = math.ceil(topic_size / _MEASUREMENTS_A_TOPIC)
    if n_new // interval == (n_new - n_entered) // interval:
        return False
    tfidf = statistics.weigh(sample.X, "log-tfidf")
    drift = n_new * _least_distance(tfidf, sample.is_new)
    topic_distance = _topic_distance(teacher_sums, n_words=tfidf.shape[1])
    return drift > _TOPIC_FRACTION * topic_size * topic_distance


def _least_distance(tfidf: sparse.csr_array, is_new: np.ndarray) -> float:
    """Return a lower confidence bound for the distance between new and old documents' means.

    The squared distance is a sum over pairs of documents. Without the pairs of a document with
    itself it has no bias, and its variance follows from the cosines of other pairs (Chen and Qin
    2010).
    """
    n_new = np.count_nonzero(is_new)
    n_old = len(is_new) - n_new
    if min(n_new, n_old) < 2:
        return 0.0
    weights = np.where(is_new, 1 / n_new, -1 / n_old)
    own_pairs = weights**2 @ tfidf.power(2).sum(axis=1)
    squared_distance = np.square(weights @ tfidf).sum() - own_pairs
    partners = np.random.default_rng(0).permutation(len(is_new))
    is_other = partners != np.arange(len(partners))
    cosines = np.where(is_other, tfidf.multiply(tfidf[partners]).sum(axis=1), 0)
    standard_error = math.sqrt(2 * cosines.var()) * (1 / n_new + 1 / n_old)
    return math.sqrt(max(squared_distance - _STANDARD_ERRORS * standard_error, 0))


def _topic_distance(teacher_sums: Tensor, n_words: int) -> float:
    """Return the root mean square distance of a document's topic's mean from the corpus's mean.

    Its square is the mean squared length of the topics' means, less that of the corpus's mean.
    """
    sums = teacher_sums[:n_words]
    sizes = teacher_sums[-1].clamp_min(_SMALLEST_SIZE)
    topics_square = (torch.linalg.vector_norm(sums, dim=0).square() / sizes).sum() / sizes.sum()
    corpus_square = (sums.sum(dim=1) / sizes.sum()).square().sum()
    return float((topics_square - corpus_square).clamp_min(0).sqrt())
