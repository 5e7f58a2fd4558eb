"""Compute the spectrum and the clusters that a network's first weights follow from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._counts.rows import CPU, SparseRows
from sktopics._counts.statistics import WordStatistics
from sktopics._fit.neighbours.guide import find_guide
from sktopics._fit.start.clustering import Partition, cluster_documents, describe_clusters
from sktopics._fit.start.clusters import Clusters
from sktopics._fit.start.regrouping import regroup
from sktopics._fit.start.spectrum import Spectrum, compute_spectrum

# The spectrum has this many directions for each topic, within the next two limits.
_DIRECTIONS_PER_TOPIC = 4
_MAX_DIRECTIONS_BEYOND_TOPICS = 64
_MIN_DIRECTIONS = 16

# A direction counts by its singular value to this power.
_VALUE_POWER = 4
# Small clusters lie along weak directions, so those count for more when there are spare clusters.
# That finds about one more of the small subjects of Reuters.
_VALUE_POWER_WITH_SPARE_CLUSTERS = 2

# Limits on the clusters that are made before merging.
_MAX_CLUSTERS_BEYOND_TOPICS = 300
_MIN_DOCUMENTS_PER_CLUSTER = 8

# A network's layers are fitted by least squares on this many documents, or more for many topics.
_EXAMPLES = 8000
_EXAMPLES_PER_TOPIC = 50


@dataclass
class Start:
    """A sample of the corpus, whose spectrum and clusters are computed on demand.

    Attributes
    ----------
    sample : csr_array of shape (n_documents, n_words)
        Word counts.
    statistics : WordStatistics
        The corpus's word totals, by which the counts are weighted.
    n_topics : int
        Number of topics.
    clusters_per_topic : int
        Number of clusters to make for each topic, before they are merged.
    seeds : ndarray of shape (2, n_seed_words)
        The seed words' columns, and their topics.
    labels : ndarray of shape (n_documents,)
        Class numbers, with -1 for an unlabelled document.
    generator : torch.Generator
        A generator of the CPU, so that every device starts from the same draws.
    device : torch.device
        Where to compute.
    vectors : ndarray of shape (n_documents, size) or None
        A sentence encoder's, with rows of NaN where it gave none.
    uses_neighbours : bool
        Whether short documents are grouped again by their neighbours, where those help.
    """

    sample: csr_array
    statistics: WordStatistics
    n_topics: int
    clusters_per_topic: int
    seeds: np.ndarray
    labels: np.ndarray
    generator: torch.Generator
    device: torch.device = CPU
    vectors: np.ndarray | None = None
    uses_neighbours: bool = False

    @cached_property
    def spectrum(self) -> Spectrum:
        """The sample's places along its leading singular directions."""
        n_directions = min(
            _DIRECTIONS_PER_TOPIC * self.n_topics, self.n_topics + _MAX_DIRECTIONS_BEYOND_TOPICS
        )
        return compute_spectrum(
            self.statistics.weigh(self.sample, "log-tfidf"),
            rank=max(n_directions, _MIN_DIRECTIONS) + 1,  # The first is mostly the corpus's mean.
            required_words=self.seeds[0],
            value_power=_VALUE_POWER_WITH_SPARE_CLUSTERS
            if self.clusters_per_topic > 1
            else _VALUE_POWER,
            generator=self.generator,
            device=self.device,
        )

    def clusters(self, weighting: str) -> Clusters:
        """Return one cluster for each topic, with example documents in the network's weighting."""
        spectrum = self.spectrum
        seeds = self._seed_indicators()
        classes = self._class_indicators(n_free_topics=self.n_topics - seeds.shape[1])
        n_clusters = self._n_clusters(n_pinned=seeds.shape[1] + classes.shape[1])
        partition = cluster_documents(
            spectrum, n_clusters, self.n_topics, seeds, classes, self.generator
        )
        if self.uses_neighbours:
            partition = self._follow_neighbours(partition, seeds, classes)

        n_examples = max(_EXAMPLES, _EXAMPLES_PER_TOPIC * self.n_topics)
        examples = torch.randperm(self.sample.shape[0], generator=self.generator)[:n_examples]
        inputs = self.statistics.weigh(self.sample[examples.numpy()], weighting)
        labels = self.labels[examples.numpy()]
        examples = examples.to(self.device)
        return Clusters(
            words=spectrum.words,
            sums=partition.sums,
            profiles=partition.profiles,
            projection=spectrum.projection,
            inputs=SparseRows.from_csr(inputs, self.device),
            scores=(spectrum.tfidf @ partition.profiles)[examples],
            points=spectrum.points[examples],
            labels=torch.from_numpy(labels).to(self.device),
        )

    def _follow_neighbours(self, partition: Partition, seeds: Tensor, classes: Tensor) -> Partition:
        """Return the clusters that neighbours give, or `partition` if they would not help."""
        tfidf = self.statistics.weigh(self.sample, "log-tfidf")
        topics = partition.assignments
        discounts = self.statistics.discounts
        guide = find_guide(tfidf, discounts, self.vectors, topics, self.n_topics)
        if guide is None or not guide.leads:
            return partition
        rows = torch.from_numpy(guide.rows).to(self.device)
        n_pinned = seeds.shape[1] + classes.shape[1]
        regrouped = regroup(guide.points, topics[rows], n_pinned, self.generator)
        assignments = torch.full_like(topics, self.n_topics)
        assignments[rows] = regrouped
        return describe_clusters(self.spectrum, assignments, self.n_topics, seeds, classes)

    def _n_clusters(self, n_pinned: int) -> int:
        """Return the number of clusters to make before merging, at least one for each topic."""
        if n_pinned:  # Spare clusters would take documents from those of seed words or classes.
            return self.n_topics
        n_clusters = min(
            self.clusters_per_topic * self.n_topics,
            self.n_topics + _MAX_CLUSTERS_BEYOND_TOPICS,
            self.sample.shape[0] // _MIN_DOCUMENTS_PER_CLUSTER,
        )
        return max(n_clusters, self.n_topics)

    def _seed_indicators(self) -> Tensor:
        """Return ones at the seed words, as the spectrum's words x seeded topics."""
        columns, topics = torch.from_numpy(self.seeds).to(self.device)
        words = self.spectrum.words
        n_seeded = self.seeds[1].max(initial=-1) + 1
        indicators = self.spectrum.points.new_zeros(len(words), n_seeded)
        indicators[torch.searchsorted(words, columns), topics] = 1
        return indicators

    def _class_indicators(self, n_free_topics: int) -> Tensor:
        """Return ones at each document's class, as documents x the classes in the sample.

        There are no columns unless each class can have a topic of its own.
        """
        classes = np.unique(self.labels[self.labels >= 0])
        if len(classes) > n_free_topics:
            classes = classes[:0]
        return torch.from_numpy(self.labels[:, None] == classes).to(self.device, torch.float32)
