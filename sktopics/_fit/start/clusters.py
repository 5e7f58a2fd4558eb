"""Cluster a sample of documents, to give the networks a sound place to start."""

from dataclasses import dataclass, replace
from typing import Self

import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor
from torch.nn.functional import normalize

from sktopics._counts.rows import SparseRows, empty_table
from sktopics._fit.start.merging import leftovers, merged
from sktopics._fit.start.spectrum import Spectrum
from sktopics._topics.scores import SEED_BONUS

_KMEANS_ROWS, _KMEANS_ROUNDS = 6000, 20
_ROUNDS_BEFORE_MERGING, _ROUNDS_AFTER_MERGING, _MERGING_TRIES = 3, 8, 2
LABEL_BONUS = 2  # a labelled document counts as this many more


@dataclass(frozen=True)
class Clusters:
    """A clustering of sampled documents, which a network can be set up to reproduce."""

    words: Tensor  # the columns that the next three cover
    sums: Tensor  # words x topics: each cluster's summed tf-idf
    profiles: Tensor  # words x topics: tf-idf @ profiles scores a document for each cluster
    projection: Tensor  # words x rank: the corpus's main directions
    inputs: SparseRows  # some documents, as the network sees them
    scores: Tensor  # their scores
    points: Tensor  # their unit vectors along the main directions
    labels: Tensor  # their class numbers, or -1

    def renumbered(self, earlier: Tensor, n_fixed: int) -> Self:
        """Number each cluster as the topic in which these earlier scores put its documents."""
        n_topics = self.scores.shape[1]
        pairs = _argmax(earlier) * n_topics + _argmax(self.scores)
        shared = torch.bincount(pairs, minlength=n_topics**2).view(n_topics, n_topics)
        _, free = linear_sum_assignment(shared[n_fixed:, n_fixed:].cpu().numpy(), maximize=True)
        order = torch.tensor([*range(n_fixed), *(n_fixed + free)], device=pairs.device)
        parts = {name: getattr(self, name)[:, order] for name in ("sums", "profiles", "scores")}
        return replace(self, **parts)


def cluster_profiles(
    spectrum: Spectrum,
    n_clusters: int,
    n_topics: int,
    seeds: Tensor,
    classes: Tensor,
    generator: torch.Generator,
) -> tuple[Tensor, Tensor]:
    """Return each cluster's summed tf-idf and its profile, both words x topics.

    k-means in the spectral picture finds `n_clusters` groups. Further rounds on the words
    themselves sharpen them, and merge them into `n_topics`, again if that gave a topic to mere
    leftovers. There a profile is the root of the centroid, so that a cluster's many telling words
    outweigh its few common ones. `seeds` (words x seeded topics) marks the words around which the
    first clusters must form. `classes` (documents x classes) marks the labelled documents, around
    which the next ones form. With either of those, nothing can be merged.
    """
    points, n_seeded = spectrum.points, seeds.shape[1]
    anchors = torch.cat([spectrum.by_document @ seeds, classes], dim=1) if n_seeded else classes
    pinned = normalize(anchors, p=1, dim=0).T @ points
    labelled = classes.sum(dim=1, keepdim=True)
    some = torch.randperm(len(points), generator=generator)[: max(_KMEANS_ROWS, 50 * n_topics)]
    scores = _closeness(points, _kmeans(points[some], n_clusters, pinned, generator))
    tfidf, n_words = spectrum.by_document, len(spectrum.words)
    values = tfidf.values * (1 + LABEL_BONUS * labelled[:, 0]).index_select(0, tfidf.rows)

    def summed(members: Tensor, count: int) -> Tensor:
        places = tfidf.columns * count + members.index_select(0, tfidf.rows)
        sums = empty_table(n_words, count, device=values.device).zero_()
        return sums.view(-1).index_add_(0, places, values).view(n_words, count)

    def refined(members: Tensor, count: int, n_rounds: int) -> tuple[Tensor, Tensor, Tensor]:
        """The last round's sums and profiles, and each document's cluster by those."""
        profiles = empty_table(n_words, count, device=values.device)
        for _ in range(n_rounds):
            sums = summed(members, count)
            torch.sqrt(sums, out=profiles).div_(sums.sum(dim=0).sqrt().clamp_min(1e-12))
            profiles[:, :n_seeded] += SEED_BONUS * seeds
            members, before = chosen(tfidf @ profiles), members
            if torch.equal(members, before):
                break
        return sums, profiles, members

    def chosen(scores: Tensor) -> Tensor:
        # A labelled document joins no other class's cluster.
        scores[:, n_seeded : len(pinned)] -= 10 * (labelled - classes)
        return _argmax(scores)

    if n_clusters == n_topics:
        return refined(chosen(scores), n_topics, _ROUNDS_BEFORE_MERGING + _ROUNDS_AFTER_MERGING)[:2]
    small = refined(chosen(scores), n_clusters, _ROUNDS_BEFORE_MERGING)[2]
    small_sums, weak = summed(small, n_clusters), small.new_zeros(n_clusters, dtype=torch.bool)
    for _ in range(_MERGING_TRIES):
        groups = merged(tfidf, small, small_sums, n_topics, weak)
        sums, profiles, members = refined(groups[small], n_topics, _ROUNDS_AFTER_MERGING)
        found = leftovers(tfidf, members, summed(members, n_topics))[groups]
        if not (found & ~weak).any():
            break
        weak |= found
    return sums, profiles


def _kmeans(points: Tensor, n_topics: int, pinned: Tensor, generator: torch.Generator) -> Tensor:
    """The centres of the best of several runs. The `pinned` centres do not move."""
    runs = []
    for centres in _spread_out(points, n_topics, pinned, generator):
        labels = None
        for _ in range(_KMEANS_ROUNDS):
            closeness = _closeness(points, centres)
            previous, labels = labels, _argmax(closeness)
            if previous is not None and torch.equal(previous, labels):
                break
            sizes = torch.bincount(labels, minlength=n_topics)[:, None]
            means = torch.zeros_like(centres).index_add_(0, labels, points) / sizes
            centres = torch.where(sizes > 0, means, centres)
            centres[: len(pinned)] = pinned
        runs.append((float(closeness.amax(dim=1).sum()), centres))
    return max(runs, key=lambda run: run[0])[1]


def _spread_out(
    points: Tensor, n_topics: int, pinned: Tensor, generator: torch.Generator
) -> Tensor:
    """Greedy k-means++ starts for all runs at once, of shape (runs, topics, rank)."""
    n_runs, n_trials = min(max(200 // n_topics, 2), 10), 4
    runs = torch.arange(n_runs, device=points.device)
    centres = points.new_empty(n_runs, n_topics, points.shape[1])
    centres[:, : len(pinned)] = pinned
    gaps = points.new_full((n_runs, len(points)), 2.0)
    if len(pinned):
        gaps = (0.5 - _closeness(points, pinned).amax(dim=1)).expand_as(gaps)
    for k in range(len(pinned), n_topics):
        drawn = torch.multinomial(gaps.clamp_min(1e-9).cpu(), n_trials, True, generator=generator)
        drawn = drawn.to(points.device)
        trials = torch.minimum(1 - points[drawn] @ points.T, gaps[:, None])
        best = trials.sum(dim=2).argmin(dim=1)
        centres[:, k], gaps = points[drawn[runs, best]], trials[runs, best]
    return centres


def _closeness(points: Tensor, centres: Tensor) -> Tensor:
    """For unit points, one half minus half the squared distance."""
    return torch.addmm(centres.square().sum(dim=1), points, centres.T, beta=-0.5)


def _argmax(scores: Tensor) -> Tensor:
    if scores.is_cpu:  # NumPy's is several times quicker
        return torch.from_numpy(scores.numpy().argmax(axis=1))
    return scores.argmax(dim=1)
