"""Give each document a training target: how well it fits each topic's *other* documents.

Reconstruction alone pulls proportions toward whatever predicts words, such as style and length.
The teacher is a soft clustering that runs beside the network. With x a document's tf-idf row and
its vote a distribution over the topics::

    sums[v, k] = the sum over documents of x[v] * vote[k]
    fit[k]     = sum_v x[v] * weights[v] * sqrt((sums[v, k] - x[v] * vote[k]) / sum_u sums[u, k])
    score      = fit, standardised over the topics, less a handicap for small topics
    next vote  = softmax(score / temperature)

Taking a document's own part out of the sums keeps it from merely confirming the topic that it has.
A short document's score also follows its neighbours', where those help: see `neighbour_scores`.
After some rounds of voting, the network is trained toward the scores.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._counts.rows import CPU, SparseRows, empty_table
from sktopics._fit.process_group import ProcessGroup
from sktopics._fit.start.clustering import LABEL_BONUS
from sktopics._fit.strays import stray_thresholds
from sktopics._fit.targets.leave_out import leave_out_fits
from sktopics._fit.targets.neighbour_scores import NeighbourScores
from sktopics._topics.scores import SEED_BONUS, row_argmax, standardised

# Harder votes stay with the start, and softer ones blur small topics.
_VOTE_TEMPERATURE = 0.35
# Where documents fit several topics about equally, as whole reviews do, soft votes make those
# topics more alike in each round, until they are copies. So the temperature is lowered, by the next
# factor and at most so many times, until the mean document gives its best topic this much.
_MIN_LARGEST_VOTE = 0.7
_COOLING = 0.8
_MAX_COOLINGS = 12

# A word's weight is its purity to this power, so that words that few topics share count for more.
_PURITY_POWER = 0.3

# The weight of a small topic's log size in its scores. Without this handicap, it would swell with
# documents that fit no topic. On Reuters it adds 0.02 to the share of a topic's documents that are
# on its subject.
_SIZE_WEIGHT = 1.0
# Documents that are added to each topic's size, or the small topics of a small corpus would lose
# their own documents to the handicap.
_SIZE_SMOOTHING = 200
# The handicap is at most this share of the highest score that a document can have. A topic that
# loses documents gets a larger handicap and loses more, so with few topics one could end with none.
_MAX_HANDICAP = 0.25

# The weight, in a labelled document's scores, of the log share that its class has in each topic.
_LABEL_WEIGHT = 1.0
# Documents that are added to each class in each topic, so that no share is zero.
_CLASS_SMOOTHING = 0.1


@dataclass(frozen=True)
class TeacherSample:
    """The documents that vote: all those of one call of `fit`, or a sample if they are many."""

    rows: np.ndarray  # their row numbers in the call's corpus
    tfidf: csr_array
    labels: np.ndarray | None  # class numbers, with -1 for an unlabelled document
    topics: np.ndarray  # the topic that each votes for at first


def empty_teacher_sums(sizes: dict[str, Any], device: torch.device = CPU) -> Tensor:
    """Return the teacher's sums of no documents, for a network of these sizes. See `Teacher`."""
    n_rows = sizes["n_words"] + sizes["n_classes"] + 1
    return empty_table(n_rows, sizes["n_topics"], device=device).zero_()


class Teacher:
    """Sum up the documents that vote for each topic, and score documents against those sums.

    All that a teacher holds follows from its arguments, so a checkpoint need not store it.

    Parameters
    ----------
    sample : TeacherSample
        The documents that vote.
    n_documents : int
        Number of documents in the call's corpus, any of which can be scored.
    remembered : Tensor of shape (n_words + n_classes + 1, n_topics)
        The `teacher_sums` of earlier calls, so that a stream needs none of their documents.
    seeds : Tensor of shape (n_words, n_seeded)
        Ones at the seed words of the first topics.
    process_group : ProcessGroup
        The training processes, whose sums are added up.

    Attributes
    ----------
    votes : Tensor of shape (n_sampled + 1, n_topics)
        The sample's votes. The last row stays zero, and serves every document outside the sample.
    teacher_sums : Tensor of shape (n_words + n_classes + 1, n_topics)
        `remembered` plus the sample's sums, weighted by the votes: a row of tf-idf for each word,
        then a row of documents for each class, then a row that counts all documents.
    word_weights : Tensor of shape (n_words,)
        Each word's weight in a fit.
    topic_scales : Tensor of shape (n_topics,)
        One over the root of each topic's total tf-idf, which turns its sums into shares.
    thresholds : Tensor of shape (n_topics,)
        Taken from every document's fits, to keep strays out of small, tight topics.
    handicap : Tensor of shape (n_topics,)
        Added to every document's scores. It is lowest for the smallest topics.
    neighbour_scores : NeighbourScores or None
        If the fit sets this, the sample's scores follow their neighbours from then on.
    """

    def __init__(
        self,
        sample: TeacherSample,
        n_documents: int,
        remembered: Tensor,
        seeds: Tensor,
        process_group: ProcessGroup,
    ) -> None:
        device = process_group.device
        n_sampled, self.n_words = sample.tfidf.shape
        n_rows, n_topics = remembered.shape
        self.process_group = process_group
        self.remembered = remembered
        self.seeds = seeds

        self.by_document = SparseRows.from_csr(sample.tfidf, device)
        # With empty rows after the words, its product with the votes has the shape of the sums.
        self.by_word = self.by_document.transposed(n_rows)
        self.labels = None if sample.labels is None else torch.from_numpy(sample.labels).to(device)

        # For each document of the corpus, its row of `votes`.
        vote_rows = np.full(n_documents + 1, n_sampled)
        vote_rows[sample.rows] = np.arange(n_sampled)
        self.vote_rows = torch.from_numpy(vote_rows).to(device)

        self.votes = remembered.new_zeros(n_sampled + 1, n_topics)
        self.teacher_sums = empty_table(n_rows, n_topics, device=device)
        first_topics = torch.from_numpy(sample.topics).to(device)
        self.set_votes(self.votes[:-1].scatter(1, first_topics[:, None], 1.0))

        self.neighbour_scores: NeighbourScores | None = None

    def vote(self, n_rounds: int) -> None:
        """Replace the sample's votes by the softmax of its scores, and recount, this many times."""
        for _ in range(n_rounds):
            fits = self._word_fits(self.by_document, self.votes[:-1])
            vote_rows = torch.arange(len(fits), device=fits.device)
            scores = self._scores_from_fits(fits, vote_rows, self.labels)
            self.set_votes(_votes_from_scores(scores))

    def scores(self, tfidf: SparseRows, documents: Tensor, labels: Tensor | None) -> Tensor:
        """Return the scores, documents x topics, of the rows `documents` of the call's corpus.

        A document that shares no word with any topic's other documents gets a row of zeros.
        """
        vote_rows = self.vote_rows[documents]
        fits = self._word_fits(tfidf, self.votes[vote_rows])
        return self._scores_from_fits(fits, vote_rows, labels)

    def topics(self) -> Tensor:
        """Return the topic for which each document of the sample votes most."""
        return row_argmax(self.votes[:-1])

    def profiles(self) -> Tensor:
        """Return words x topics, such that ``tfidf @ profiles`` is the fit of new documents."""
        profiles = self.teacher_sums[: self.n_words].sqrt()
        profiles.mul_(self.word_weights[:, None]).mul_(self.topic_scales)
        profiles[:, : self.seeds.shape[1]] += SEED_BONUS * self.seeds
        return profiles

    def adjust_fits(self, fits: Tensor) -> Tensor:
        """Return these fits with the topics' thresholds and handicaps, still on their own scale.

        Standardised, they are the scores of documents that have no label and no neighbours.
        """
        fits = (fits - self.thresholds).clamp_min_(0)
        return fits + self.handicap * fits.std(dim=1, correction=0, keepdim=True)

    def set_votes(self, votes: Tensor) -> None:
        """Take these as the sample's votes, and recompute the attributes that follow from them."""
        if self.labels is not None:
            votes = votes * (1 + LABEL_BONUS * _labelled_mask(self.labels))
        self.votes[:-1] = votes
        sample_sums = self.process_group.all_reduce(self._sum_sample(votes))
        torch.add(sample_sums, self.remembered, out=self.teacher_sums)

        word_sums = self.teacher_sums[: self.n_words]
        inverse_totals = 1 / word_sums.sum(dim=0).clamp_min(1e-6)
        self.topic_scales = inverse_totals.sqrt()
        # The table is large, so the shares go into the memory of the sums that are now spent.
        word_shares = torch.mul(word_sums, inverse_totals, out=sample_sums[: self.n_words])
        self.word_weights = _word_weights(word_shares)
        self.handicap = _size_handicap(self.teacher_sums[-1])
        self.thresholds = stray_thresholds(word_sums, self.teacher_sums[-1])

    def _sum_sample(self, votes: Tensor) -> Tensor:
        """Return this process's part of `teacher_sums`, given its documents' votes."""
        sums = self.by_word @ votes
        if self.labels is not None:
            labelled_votes = votes * _labelled_mask(self.labels)
            sums[self.n_words :].index_add_(0, self.labels.clamp_min(0), labelled_votes)
        sums[-1] = votes.sum(dim=0)
        return sums

    def _word_fits(self, tfidf: SparseRows, votes: Tensor) -> Tensor:
        """Return how well these documents' words fit each topic, with their own votes left out."""
        fits = leave_out_fits(tfidf, votes, self.teacher_sums, self.word_weights).mul_(
            self.topic_scales
        )
        n_seeded = self.seeds.shape[1]
        if n_seeded:
            fits[:, :n_seeded] += SEED_BONUS * (tfidf @ self.seeds)
        return fits

    def _scores_from_fits(self, fits: Tensor, vote_rows: Tensor, labels: Tensor | None) -> Tensor:
        """Return the standardised fits, adjusted for the topics' sizes, neighbours and labels."""
        scores = standardised((fits - self.thresholds).clamp_min_(0)).add_(self.handicap)
        if self.neighbour_scores is not None:
            scores = self.neighbour_scores.blend(scores, self.handicap, vote_rows)
        if labels is not None:
            scores += _LABEL_WEIGHT * self._label_scores(labels)
        shares_words_mask = fits.sum(dim=1, keepdim=True) > 0
        return scores.mul_(shares_words_mask)

    def _label_scores(self, labels: Tensor) -> Tensor:
        """Return the centred log share of each document's class in each topic, or zeros if none."""
        class_sizes = self.teacher_sums[self.n_words : -1] + _CLASS_SMOOTHING
        log_shares = _centred((class_sizes / class_sizes.sum(dim=0)).log())
        return log_shares[labels.clamp_min(0)] * _labelled_mask(labels)


def _votes_from_scores(scores: Tensor) -> Tensor:
    """Return a softmax that is sharp enough to keep topics apart. This overwrites the scores."""
    scored_mask = scores.any(dim=1)  # No temperature makes a row of zeros sharp.
    least_sum = _MIN_LARGEST_VOTE * scored_mask.sum()
    votes = scores.div_(_VOTE_TEMPERATURE).softmax(dim=1)
    for _ in range(_MAX_COOLINGS):
        if (votes.amax(dim=1) * scored_mask).sum() >= least_sum:
            break
        votes = scores.div_(_COOLING).softmax(dim=1)
    return votes


def _labelled_mask(labels: Tensor) -> Tensor:
    """Return a column that, as a factor, keeps labelled documents' rows and zeroes the others."""
    return labels[:, None] >= 0


def _word_weights(word_shares: Tensor) -> Tensor:
    """Return a power of each word's purity, given each topic's word shares as words x topics.

    Purity is the chance that two uses of the word fall in the same topic, were all topics of one
    size: the sum of the squares of its shares, over the square of their sum.
    """
    norms = torch.linalg.vector_norm(word_shares, dim=1)
    root_of_purity = norms / word_shares.sum(dim=1).clamp_min(1e-15)
    return root_of_purity ** (2 * _PURITY_POWER)


def _size_handicap(n_documents: Tensor) -> Tensor:
    """Return each topic's log size relative to the mean size, within limits, and then centred."""
    sizes = n_documents + _SIZE_SMOOTHING
    log_sizes = _SIZE_WEIGHT * (sizes / sizes.mean()).log()
    highest_score = math.sqrt(len(sizes) - 1)  # No standardised value of so many can be higher.
    return _centred(log_sizes.clamp(-_MAX_HANDICAP * highest_score, 0))


def _centred(values: Tensor) -> Tensor:
    """Return the values less their mean over the topics, which are the last axis."""
    return values - values.mean(dim=-1, keepdim=True)
