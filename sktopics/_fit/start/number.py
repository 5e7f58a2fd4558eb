"""Choose the number of topics, from one clustering of a sample of the documents.

Many small clusters are merged, a pair at a time, as in the start. At a range of numbers K, this
measures how much a document's cluster tells about its words, and takes the K with the best::

    merit = information / K ** power

So twice as many topics must tell 13% to 23% more. Cutting one subject in two tells next to nothing.
If subjects are broad, fewer topics with nearly the same merit are preferred.
"""

import math

import numpy as np
import torch
from scipy.sparse import csr_array

from sktopics._counts.statistics import WordStatistics
from sktopics._fit.information import measure_information
from sktopics._fit.neighbours.guide import are_short, cohesion
from sktopics._fit.start.clustering import nested_clusters
from sktopics._fit.start.spectrum import compute_spectrum

# A small cluster of news is one story, which is no subject, and a small cluster of requests is a
# subject. So the power falls as the smallest clusters' cohesion rises, if the texts are short.
_BROAD_POWER = 0.3
_NARROW_POWER = 0.18
_BROAD_COHESION = 0.12
_NARROW_COHESION = 0.22

# Where subjects are broad, the merit is often level over a wide range, as from 13 to 90 topics for
# the sentences of reviews. More topics than a reader takes in at once must then gain this share.
_BROAD_TOLERANCE = 0.05
_READABLE_TOPICS = 20

# The merit is level if it stays within that share up to this multiple of the best number. Past a
# true number of subjects, it falls sooner.
_LEVEL_RANGE = 1.3

_FEWEST_TOPICS = 2

# Each number that is tried is about this factor above the one before, and at least 1 above it.
_STEP_FACTOR = 1.08

# The first clusters are this many times the most topics, so that those too result from merging.
_CLUSTERS_PER_TOPIC = 1.5

# The spectrum has a direction for each topic that there may be, and at least this many.
_MIN_DIRECTIONS = 16
# A direction counts by its singular value to this power.
_VALUE_POWER = 2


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
    breadth = _measure_breadth(tfidf, stages[most].numpy(force=True))
    power = _NARROW_POWER + breadth * (_BROAD_POWER - _NARROW_POWER)
    merits = {}
    for number, assignments in stages.items():
        information = measure_information(presence, assignments, len(spectrum.words), number)
        merits[number] = max(information, 0) / number**power
    return _choose_by_merit(merits, tolerance=breadth * _BROAD_TOLERANCE)


def _choose_by_merit(merits: dict[int, float], tolerance: float) -> int:
    """Return the number with the best merit or, if that is no peak, fewer that are as good."""
    numbers = sorted(merits)
    best = max(numbers, key=merits.__getitem__)  # of equals, the fewest
    level = [number for number in numbers if merits[number] >= (1 - tolerance) * merits[best]]
    if level[-1] < _LEVEL_RANGE * best:
        return best
    return next(number for number in level if number >= min(best, _READABLE_TOPICS))


def _measure_breadth(tfidf: csr_array, finest_clusters: np.ndarray) -> float:
    """Return how broad the corpus's subjects are, from 0 for requests to 1 for news."""
    if not are_short(tfidf):
        return 1.0
    cohesions = [_BROAD_COHESION, _NARROW_COHESION]
    return float(np.interp(cohesion(tfidf, finest_clusters), cohesions, [1, 0]))


def _numbers_to_try(fewest: int, most: int) -> list[int]:
    """Return rising numbers of topics, with wider gaps among the larger ones."""
    numbers = [fewest]
    while numbers[-1] < most:
        following = max(int(_STEP_FACTOR * numbers[-1]), numbers[-1] + 1)
        numbers.append(min(following, most))
    return numbers
