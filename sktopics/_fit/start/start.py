"""Everything that a network's first weights are computed from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._counts.rows import CPU, SparseRows
from sktopics._counts.statistics import WordStatistics
from sktopics._fit.start.clusters import Clusters, cluster_profiles
from sktopics._fit.start.spectrum import Spectrum

_REGRESSION_ROWS = 8000
_FADING, _FINE_FADING = 4, 2  # small clusters lie along weak directions
_MOST_SPARE, _LEAST_MEMBERS = 300, 8  # clusters beyond the topics, and documents for each cluster


@dataclass
class Start:
    """A sample of the corpus. Its spectrum is computed only if something asks for it."""

    sample: csr_array
    statistics: WordStatistics
    n_topics: int
    per_topic: int  # clusters
    seeds: np.ndarray  # of shape (2, seed words): columns, and their topics
    labels: np.ndarray  # class numbers, with -1 for an unlabelled document
    generator: torch.Generator  # the CPU's, so that every device starts from the same draws
    device: torch.device = CPU

    @cached_property
    def spectrum(self) -> Spectrum:
        rank = max(min(4 * self.n_topics, self.n_topics + 64), 16) + 1
        tfidf = self.statistics.weigh(self.sample, "log-tfidf")
        fading = _FINE_FADING if self.per_topic > 1 else _FADING
        return Spectrum.of(tfidf, rank, self.seeds[0], fading, self.generator, self.device)

    def clusters(self, weighting: str) -> Clusters:
        spectrum = self.spectrum
        seeds = self._seeds()
        classes = self._classes(self.n_topics - seeds.shape[1])
        k = self.n_topics
        many = min(self.per_topic * k, k + _MOST_SPARE, self.sample.shape[0] // _LEAST_MEMBERS)
        if many < k or seeds.shape[1] or classes.shape[1]:
            many = k  # spare clusters would take a pinned one's documents
        sums, profiles = cluster_profiles(spectrum, many, k, seeds, classes, self.generator)
        some = torch.randperm(self.sample.shape[0], generator=self.generator)
        some = some[: max(_REGRESSION_ROWS, 50 * self.n_topics)]
        weighted = self.statistics.weigh(self.sample[some.numpy()], weighting)
        inputs, labels = SparseRows.from_csr(weighted, self.device), self.labels[some.numpy()]
        some = some.to(self.device)
        scores = (spectrum.by_document @ profiles)[some]
        sampled = inputs, scores, spectrum.points[some], torch.from_numpy(labels).to(self.device)
        return Clusters(spectrum.words, sums, profiles, spectrum.projection, *sampled)

    def _seeds(self) -> Tensor:
        columns, topics = torch.from_numpy(self.seeds).to(self.device)
        words = self.spectrum.words
        marks = self.spectrum.points.new_zeros(len(words), self.seeds[1].max(initial=-1) + 1)
        marks[torch.searchsorted(words, columns), topics] = 1
        return marks

    def _classes(self, n_free: int) -> Tensor:
        """Documents x classes, or no columns if there is not a free topic for each class."""
        present = np.unique(self.labels[self.labels >= 0])
        present = present if len(present) <= n_free else present[:0]
        return torch.from_numpy(self.labels[:, None] == present).to(self.device, torch.float32)
