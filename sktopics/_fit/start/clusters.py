"""Hold the clusters of a sample of documents, which a network's first weights reproduce."""

from dataclasses import dataclass, replace
from typing import Self

import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from sktopics._counts.rows import SparseRows
from sktopics._topics.scores import row_argmax


@dataclass(frozen=True)
class Clusters:
    """One cluster for each topic, with example documents on which to fit a network's layers.

    Attributes
    ----------
    words : Tensor of shape (n_words,)
        The columns of the vocabulary that `sums`, `profiles` and `projection` cover.
    sums : Tensor of shape (n_words, n_topics)
        The sum of the tf-idf rows of each cluster's documents.
    profiles : Tensor of shape (n_words, n_topics)
        ``tfidf @ profiles`` scores a document for each cluster.
    projection : Tensor of shape (n_words, rank)
        The leading singular directions of the corpus.
    inputs : SparseRows
        The example documents, weighted as the network sees them, over the whole vocabulary.
    scores : Tensor of shape (n_examples, n_topics)
        The examples' scores for the clusters.
    points : Tensor of shape (n_examples, rank)
        The examples' unit vectors along the singular directions.
    labels : Tensor of shape (n_examples,)
        The examples' class numbers, with -1 for an unlabelled one.
    are_voted : bool
        Whether these are the teacher's topics, and so what training will aim at.
    """

    words: Tensor
    sums: Tensor
    profiles: Tensor
    projection: Tensor
    inputs: SparseRows
    scores: Tensor
    points: Tensor
    labels: Tensor
    are_voted: bool = False

    def renumber(self, earlier: Tensor, n_fixed: int) -> Self:
        """Return the clusters in the order that agrees best with an earlier model's topics.

        `earlier` holds that model's scores for the examples. Topics and clusters are matched one to
        one, so that as many examples as possible keep their number. The first `n_fixed` clusters
        stay where they are.
        """
        n_topics = self.scores.shape[1]
        pairs = row_argmax(earlier) * n_topics + row_argmax(self.scores)
        overlaps = torch.bincount(pairs, minlength=n_topics**2).view(n_topics, n_topics)
        free_overlaps = overlaps[n_fixed:, n_fixed:].cpu().numpy()
        _, matches = linear_sum_assignment(free_overlaps, maximize=True)
        order = torch.tensor([*range(n_fixed), *(n_fixed + matches)], device=pairs.device)
        return replace(
            self,
            sums=self.sums[:, order],
            profiles=self.profiles[:, order],
            scores=self.scores[:, order],
        )
