"""Choose the number of topics, from one clustering of a sample of the documents.

Many small clusters are merged, a pair at a time, as in the start. At a range of numbers K, this
measures how much a document's cluster tells about its words, and takes the K with the best::

    merit = information / K ** power

So twice as many topics must tell 13% to 23% more. Cutting one subject in two tells next to nothing.
"""

import math

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._counts.rows import SparseRows
from sktopics._counts.statistics import WordStatistics
from sktopics._fit.neighbours.guide import are_short, cohesion
from sktopics._fit.start.clustering import nested_clusters
from sktopics._fit.start.spectrum import compute_spectrum

# A small cluster of news is one story, which is no subject, and a small cluster of requests is a
# subject. So the power falls as the smallest clusters' cohesion rises, if the texts are short.
_BROAD_POWER = 0.3
_NARROW_POWER = 0.18
_BROAD_COHESION = 0.12
_NARROW_COHESION = 0.22

_FEWEST_TOPICS = 2

# Each number that is tried is about this factor above the one before, and at least 1 above it.
_STEP_FACTOR = 1.08

# The first clusters are this many times the most topics, so that those too result from merging.
_CLUSTERS_PER_TOPIC = 1.5

# The spectrum has a direction for each topic that there may be, and at least this many.
_MIN_DIRECTIONS = 16
# A direction counts by its singular value to this power.
_VALUE_POWER = 2

# The weights that are tried for a cluster's word shares, in their mixture with the corpus's.
_CLUSTER_WEIGHTS = (0.3, 0.5, 0.7, 0.85, 0.95)

# Added to a word's uses in the other documents, so that none has a share of zero in the corpus.
_SMOOTHING = 0.5


def choose_number(
    sample: csr_array, statistics: WordStatistics, fewest: int, device: torch.device
) -> int:
    """Return a number of topics from `fewest` up, for these counts of documents that have words.

    It is at most the root of the number of documents, unless `fewest` is more. It depends on no
    seed, so a fit that resumes from a checkpoint finds it again.
    """
    fewest = max(fewest, min(_FEWEST_TOPICS, sample.shape[0]))
    most = math.isqrt(sample.shape[0])
    if most <= fewest:
        return fewest

    generator = torch.Generator().manual_seed(0)
    tfidf = statistics.weigh(sample, "log-tfidf")
    spectrum = compute_spectrum(
        tfidf,
        rank=max(most, _MIN_DIRECTIONS),
        required_words=np.arange(0),
        value_power=_VALUE_POWER,
        generator=generator,
        device=device,
    )
    discounts = torch.from_numpy(statistics.discounts).to(device)[spectrum.words]
    presence = spectrum.tfidf.with_values(discounts[spectrum.tfidf.columns])

    n_clusters = math.ceil(_CLUSTERS_PER_TOPIC * most)
    numbers = _numbers_to_try(fewest, most)
    stages = dict(nested_clusters(spectrum, n_clusters, numbers, generator))
    power = _choose_power(tfidf, stages[most].numpy(force=True))
    merits = {}
    for number, assignments in stages.items():
        information = measure_information(presence, assignments, len(spectrum.words), number)
        merits[number] = max(information, 0) / number**power
    return max(numbers, key=merits.__getitem__)  # of equals, the fewest


def measure_information(
    presence: SparseRows, assignments: Tensor, n_words: int, n_clusters: int
) -> float:
    """Return the mean gain, in nats a word, from predicting a document's words by its cluster.

    The prediction mixes the cluster's word shares with the corpus's, in the best of a few ways, and
    is compared with the corpus's alone. Both leave out the document itself.
    """
    uses = presence.values
    clusters = assignments[presence.rows]
    lengths = presence.sum_rows(uses)[presence.rows]
    sums = uses.new_zeros(n_words, n_clusters)
    sums.view(-1).index_add_(0, presence.columns * n_clusters + clusters, uses)

    uses_in_cluster = (sums[presence.columns, clusters] - uses).clamp_min(0)
    cluster_shares = uses_in_cluster / (sums.sum(dim=0)[clusters] - lengths).clamp_min(1)
    uses_in_corpus = sums.sum(dim=1)[presence.columns] - uses + _SMOOTHING
    corpus_shares = uses_in_corpus / (uses.sum() - lengths).clamp_min(1)

    weights = uses.new_tensor(_CLUSTER_WEIGHTS)[:, None]
    gains = (weights * cluster_shares / corpus_shares + 1 - weights).log()
    return float((gains @ (uses / lengths)).max()) / len(presence)


def _choose_power(tfidf: csr_array, finest_clusters: np.ndarray) -> float:
    """Return the power of the number of topics by which their information is divided."""
    if not are_short(tfidf):
        return _BROAD_POWER
    cohesions = [_BROAD_COHESION, _NARROW_COHESION]
    powers = [_BROAD_POWER, _NARROW_POWER]
    return float(np.interp(cohesion(tfidf, finest_clusters), cohesions, powers))


def _numbers_to_try(fewest: int, most: int) -> list[int]:
    """Return rising numbers of topics, with wider gaps among the larger ones."""
    numbers = [fewest]
    while numbers[-1] < most:
        following = max(int(_STEP_FACTOR * numbers[-1]), numbers[-1] + 1)
        numbers.append(min(following, most))
    return numbers
