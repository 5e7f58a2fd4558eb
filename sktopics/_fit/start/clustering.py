"""Group a sample of documents into one cluster for each topic.

1. k-means on the documents' singular directions finds several clusters for each topic.
2. A few rounds of reassignment on the words themselves sharpen those clusters.
3. The most alike are merged, until there is one for each topic.
4. More rounds of reassignment sharpen the merged clusters.
5. If one of them then holds only unrelated documents, steps 3 and 4 are tried again, with its parts
   made cheap to merge into others.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize

from sktopics._counts.rows import SparseRows, empty_table
from sktopics._fit.start.kmeans import closeness, kmeans
from sktopics._fit.start.merging import find_leftovers, merge_clusters, merge_in_stages
from sktopics._fit.start.spectrum import Spectrum
from sktopics._fit.strays import stray_thresholds
from sktopics._topics.scores import SEED_BONUS, row_argmax

# In the sums of a cluster or a topic, a labelled document counts as this many more documents.
LABEL_BONUS = 2

# k-means sees only this many documents, which bounds its cost, or more if there are many topics.
_KMEANS_DOCUMENTS = 6000
_KMEANS_DOCUMENTS_PER_TOPIC = 50

_ROUNDS_BEFORE_MERGING = 3
_ROUNDS_AFTER_MERGING = 8
_ROUNDS_AFTER_A_STAGE = 1  # of `nested_clusters`, which has many

# Few fits need the second try. On 20 Newsgroups it gives a subject the topic that would otherwise
# go to a few posts of encoded files.
_MERGING_TRIES = 2

# Taken from a labelled document's scores for the clusters of other classes. Scores are about as
# large as cosines, so this keeps it out of those clusters.
_OTHER_CLASS_PENALTY = 10


@dataclass(frozen=True)
class Partition:
    """Clusters of documents, described by their words."""

    sums: Tensor  # words x clusters: the summed tf-idf rows that the profiles were computed from
    profiles: Tensor  # words x clusters: `tfidf @ profiles` scores a document for each cluster
    assignments: Tensor  # each document's best cluster under these profiles


def cluster_documents(
    spectrum: Spectrum,
    n_clusters: int,
    n_topics: int,
    seeds: Tensor,
    classes: Tensor,
    generator: torch.Generator,
) -> Partition:
    """Return a partition of the spectrum's documents into `n_topics` clusters.

    Parameters
    ----------
    spectrum : Spectrum
        The documents, as tf-idf rows and as points.
    n_clusters : int
        Number of clusters before merging. With seed words or classes it must equal `n_topics`,
        since merging would not keep their clusters in place.
    n_topics : int
        Number of clusters after merging.
    seeds : Tensor of shape (n_words, n_seeded)
        Ones at the words around which the first clusters must form.
    classes : Tensor of shape (n_documents, n_classes)
        Ones at the labelled documents, around which the next clusters must form.
    generator : torch.Generator
        The CPU's source of randomness.
    """
    points = spectrum.points
    pinned = _pinned_centres(spectrum, seeds, classes)
    n_sampled = max(_KMEANS_DOCUMENTS, _KMEANS_DOCUMENTS_PER_TOPIC * n_topics)
    sampled = torch.randperm(len(points), generator=generator)[:n_sampled]
    centres = kmeans(points[sampled], n_clusters, pinned, generator)

    refiner = _Refiner(spectrum.tfidf, seeds, classes)
    assignments = refiner.assign(closeness(points, centres))
    if n_clusters == n_topics:
        return refiner.refine(assignments, n_topics, _ROUNDS_BEFORE_MERGING + _ROUNDS_AFTER_MERGING)
    assignments = refiner.refine(assignments, n_clusters, _ROUNDS_BEFORE_MERGING).assignments
    return _merge_and_refine(refiner, assignments, n_clusters, n_topics)


def nested_clusters(
    spectrum: Spectrum, n_clusters: int, numbers: list[int], generator: torch.Generator
) -> Iterator[tuple[int, Tensor]]:
    """Yield each of `numbers`, with the documents' assignments to that many clusters.

    All of them result from merging the same `n_clusters`, which is quicker than a start for each.
    """
    no_seeds = spectrum.points.new_zeros(len(spectrum.words), 0)
    no_classes = spectrum.points.new_zeros(len(spectrum.points), 0)
    partition = cluster_documents(spectrum, n_clusters, n_clusters, no_seeds, no_classes, generator)
    assignments = partition.assignments
    refiner = _Refiner(spectrum.tfidf, no_seeds, no_classes)
    sums = refiner.sum_clusters(assignments, n_clusters)
    for number, groups in merge_in_stages(spectrum.tfidf, assignments, sums, numbers):
        yield number, refiner.refine(groups[assignments], number, _ROUNDS_AFTER_A_STAGE).assignments


def describe_clusters(
    spectrum: Spectrum, assignments: Tensor, n_topics: int, seeds: Tensor, classes: Tensor
) -> Partition:
    """Return the words of clusters that were found another way.

    A document that is assigned `n_topics` has no cluster yet. The other arguments are those of
    `cluster_documents`.
    """
    refiner = _Refiner(spectrum.tfidf, seeds, classes)
    sums = refiner.sum_clusters(assignments, n_topics + 1)[:, :n_topics].contiguous()
    sizes = refiner.count_clusters(assignments, n_topics + 1)[:n_topics]
    return refiner.describe(sums, sizes, profiles=torch.empty_like(sums))


def _pinned_centres(spectrum: Spectrum, seeds: Tensor, classes: Tensor) -> Tensor:
    """Return a centre for each list of seed words, and then one for each class.

    Each is a mean of documents' points: weighted by their tf-idf of the seed words, or taken over
    the documents of the class.
    """
    document_weights = classes
    if seeds.shape[1]:
        document_weights = torch.cat([spectrum.tfidf @ seeds, classes], dim=1)
    return normalize(document_weights, p=1, dim=0).T @ spectrum.points


class _Refiner:
    """Improve clusters by rounds like those of k-means, on the documents' words.

    A cluster's profile takes the place of its centre. It is the square root of the cluster's word
    shares, so that its many distinctive words outweigh its few common ones.
    """

    def __init__(self, tfidf: SparseRows, seeds: Tensor, classes: Tensor) -> None:
        self.tfidf = tfidf
        self.seeds = seeds
        self.n_words, self.n_seeded = seeds.shape
        self.device = tfidf.values.device

        labelled = classes.sum(dim=1, keepdim=True)  # 1 or 0 for each document
        self.document_weights = 1 + LABEL_BONUS * labelled[:, 0]
        self.weighted_values = tfidf.values * self.document_weights.index_select(0, tfidf.rows)
        self.class_clusters = slice(self.n_seeded, self.n_seeded + classes.shape[1])
        self.class_penalties = _OTHER_CLASS_PENALTY * (labelled - classes)

    def refine(self, assignments: Tensor, n_clusters: int, max_rounds: int) -> Partition:
        """Return the partition after rounds of computing profiles and reassigning documents."""
        profiles = empty_table(self.n_words, n_clusters, device=self.device)
        for _ in range(max_rounds):
            sums = self.sum_clusters(assignments, n_clusters)
            partition = self.describe(sums, self.count_clusters(assignments, n_clusters), profiles)
            if torch.equal(partition.assignments, assignments):
                break
            assignments = partition.assignments
        return partition

    def describe(self, sums: Tensor, sizes: Tensor, profiles: Tensor) -> Partition:
        """Return the partition that follows from these totals. `profiles` is overwritten."""
        torch.sqrt(sums, out=profiles)
        profiles /= sums.sum(dim=0).sqrt().clamp_min(1e-12)
        profiles[:, : self.n_seeded] += SEED_BONUS * self.seeds
        scores = (self.tfidf @ profiles).sub_(stray_thresholds(sums, sizes))
        return Partition(sums, profiles, self.assign(scores))

    def count_clusters(self, assignments: Tensor, n_clusters: int) -> Tensor:
        """Return each cluster's number of documents, which count as they do in its sum."""
        sizes = self.document_weights.new_zeros(n_clusters)
        return sizes.index_add_(0, assignments, self.document_weights)

    def sum_clusters(self, assignments: Tensor, n_clusters: int) -> Tensor:
        """Return the sum of the tf-idf rows of each cluster's documents, as words x clusters."""
        cells = self.tfidf.columns * n_clusters + assignments.index_select(0, self.tfidf.rows)
        sums = empty_table(self.n_words, n_clusters, device=self.device).zero_()
        sums.view(-1).index_add_(0, cells, self.weighted_values)
        return sums

    def assign(self, scores: Tensor) -> Tensor:
        """Return each document's best cluster, never that of another class. Changes `scores`."""
        scores[:, self.class_clusters] -= self.class_penalties
        return row_argmax(scores)


def _merge_and_refine(
    refiner: _Refiner, assignments: Tensor, n_clusters: int, n_topics: int
) -> Partition:
    """Return the partition into `n_topics` that results from merging these clusters.

    A merged cluster of unrelated documents wastes a topic. The clusters that went into it are then
    marked as weak, and the merging starts over.
    """
    tfidf = refiner.tfidf
    cluster_sums = refiner.sum_clusters(assignments, n_clusters)
    is_weak = assignments.new_zeros(n_clusters, dtype=torch.bool)
    for _ in range(_MERGING_TRIES):
        topic_of_cluster = merge_clusters(tfidf, assignments, cluster_sums, n_topics, is_weak)
        topics = refiner.refine(topic_of_cluster[assignments], n_topics, _ROUNDS_AFTER_MERGING)
        is_leftover = find_leftovers(
            tfidf, topics.assignments, refiner.sum_clusters(topics.assignments, n_topics)
        )
        is_newly_weak = is_leftover[topic_of_cluster] & ~is_weak
        if not is_newly_weak.any():
            break
        is_weak |= is_newly_weak
    return topics
