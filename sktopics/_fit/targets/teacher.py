"""Training targets: how well each document fits each topic's *other* documents.

Reconstruction alone pulls proportions toward whatever predicts words, such as style and length.
doc/models.md gives the formulas.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._base.jit import AHEAD, fetch_row, kernel, spread
from sktopics._counts.rows import CPU, SparseRows, empty_table
from sktopics._fit.process_group import ProcessGroup
from sktopics._fit.start.clusters import LABEL_BONUS
from sktopics._fit.targets.embedding_scores import EmbeddingScores
from sktopics._topics.scores import SEED_BONUS, standardised

_VOTE_TEMPERATURE = 0.35  # harder votes stay with the start, and softer ones blur small topics
_PURITY_POWER = 0.3  # words that few topics share count for more
_SIZE_WEIGHT = 1.0  # of a small topic's log size, lest it swell with stray documents
_SIZE_FLOOR = 200  # documents added to each size, or a small corpus's small topics would starve
_LABEL_WEIGHT = 1.0  # of the log share that a document's class has in a topic
_TRIM = 1 - 1e-6  # so that rounding leaves nothing of a word that only this document uses
_BLOCK = 2**24  # entries x topics at a time, on the torch path
_WORK_PER_THREAD = 2_000_000


@dataclass(frozen=True)
class TeacherSample:
    """The documents of a call that vote: all of them, or a sample of many."""

    rows: np.ndarray  # their places in the call's corpus
    tfidf: csr_array
    labels: np.ndarray | None
    topics: np.ndarray  # their first votes
    vectors: np.ndarray | None = None  # a sentence encoder's, with rows of NaN where it gave none


def empty_teacher_sums(sizes: dict[str, Any], device: torch.device = CPU) -> Tensor:
    n_rows = sizes["n_words"] + sizes["n_classes"] + 1
    return empty_table(n_rows, sizes["n_topics"], device=device).zero_()


class Teacher:
    """Keeps the tally: for each topic, the sum of the documents that voted for it.

    The tally has a row for each word, then one for each class, then one that counts documents.
    Earlier calls are in it as `remembered` sums, so a stream needs none of their documents.
    What it holds follows from its arguments alone, so a checkpoint need not store it.
    """

    def __init__(
        self,
        panel: TeacherSample,
        n_documents: int,
        remembered: Tensor,
        seeds: Tensor,
        process_group: ProcessGroup,
    ) -> None:
        device, (n_voters, n_words) = process_group.device, panel.tfidf.shape
        self.process_group, self.n_words = process_group, n_words
        self.remembered, self.seeds = remembered, seeds
        self.teacher_sums = empty_table(*remembered.shape, device=device)
        self.by_document = SparseRows.from_csr(panel.tfidf, device)
        self.by_word = self.by_document.transposed(len(remembered))
        self.labels = None if panel.labels is None else torch.from_numpy(panel.labels).to(device)
        # A document outside the panel has the last seat, whose votes stay zero.
        seats = np.full(n_documents + 1, n_voters)
        seats[panel.rows] = np.arange(n_voters)
        self.seats = torch.from_numpy(seats).to(device)
        self.votes = self.remembered.new_zeros(n_voters + 1, remembered.shape[1])
        topics = torch.from_numpy(panel.topics).to(device)
        self._count(self.votes[:-1].scatter(1, topics[:, None], 1.0))
        self.advisor: EmbeddingScores | None = None
        if panel.vectors is not None:
            lengths = np.diff(panel.tfidf.indptr)
            self.advisor = EmbeddingScores(
                panel.vectors, lengths, remembered.shape[1], process_group
            )

    def vote(self, n_rounds: int) -> None:
        """Let the panel vote again, this many times."""
        for _ in range(n_rounds):
            votes = self.votes[:-1]
            fits = self._word_fits(self.by_document, votes)
            if self.advisor:
                self.advisor.consult(votes, standardised(fits))
            scores = self._scores(fits, torch.arange(len(fits), device=fits.device), self.labels)
            self._count(scores.div_(_VOTE_TEMPERATURE).softmax(dim=1))

    def scores(self, tfidf: SparseRows, documents: Tensor, labels: Tensor | None) -> Tensor:
        """Documents x topics, for these rows of the call's corpus. Zeros mean no opinion."""
        seats = self.seats[documents]
        return self._scores(self._word_fits(tfidf, self.votes[seats]), seats, labels)

    def profiles(self) -> Tensor:
        """Words x topics: `tfidf @ profiles` is the fit of documents that did not vote."""
        return self.teacher_sums[: self.n_words].sqrt() * self.weights[:, None] * self.scale

    def _count(self, votes: Tensor) -> None:
        if self.labels is not None:
            labelled = self.labels[:, None] >= 0
            votes = votes * (1 + LABEL_BONUS * labelled)
        self.votes[:-1] = votes
        sums = self.by_word @ votes
        if self.labels is not None:
            sums[self.n_words :].index_add_(0, self.labels.clamp_min(0), votes * labelled)
        sums[-1] = votes.sum(dim=0)
        torch.add(self.process_group.all_reduce(sums), self.remembered, out=self.teacher_sums)
        words, sizes = self.teacher_sums[: self.n_words], self.teacher_sums[-1] + _SIZE_FLOOR
        inverse = 1 / words.sum(dim=0).clamp_min(1e-6)
        self.scale = inverse.sqrt()
        # The chance that two uses of a word are in the same topic, were all topics of one size.
        shares = torch.mul(words, inverse, out=sums[: self.n_words])
        purity = torch.linalg.vector_norm(shares, dim=1) / shares.sum(dim=1).clamp_min(1e-15)
        self.weights = purity ** (2 * _PURITY_POWER)
        self.handicap = _centred(_SIZE_WEIGHT * (sizes / sizes.mean()).log().clamp_max(0))

    def _word_fits(self, tfidf: SparseRows, votes: Tensor) -> Tensor:
        leave_out = compiled_leave_out if votes.is_cpu else torch_leave_out
        fits = leave_out(tfidf, votes, self.teacher_sums, self.weights).mul_(self.scale)
        if self.seeds.shape[1]:
            fits[:, : self.seeds.shape[1]] += SEED_BONUS * (tfidf @ self.seeds)
        return fits

    def _scores(self, fits: Tensor, seats: Tensor, labels: Tensor | None) -> Tensor:
        scores = standardised(fits).add_(self.handicap)
        if self.advisor:
            scores = self.advisor.blended(scores, self.handicap, seats)
        known = fits.sum(dim=1, keepdim=True) > 0
        if labels is not None:
            classes = self.teacher_sums[self.n_words : -1] + 0.1
            shares = _centred((classes / classes.sum(dim=0)).log())
            scores += _LABEL_WEIGHT * shares[labels.clamp_min(0)] * (labels[:, None] >= 0)
        return scores.mul_(known)


def _centred(values: Tensor) -> Tensor:
    return values - values.mean(dim=-1, keepdim=True)


def torch_leave_out(x: SparseRows, votes: Tensor, teacher_sums: Tensor, weights: Tensor) -> Tensor:
    """Add up x[d, v] weights[v] sqrt(tally[v, k] - x[d, v] votes[d, k]) over the words v."""
    fits, size = torch.zeros_like(votes), math.ceil(_BLOCK / votes.shape[1])
    parts = (part.split(size) for part in (x.rows, x.columns, x.values[:, None]))
    for rows, columns, values in zip(*parts, strict=True):
        others = teacher_sums[columns].mul_(_TRIM).addcmul_(votes[rows], values, value=-1)
        fits.index_add_(0, rows, others.clamp_min_(0).sqrt_().mul_(values * weights[columns, None]))
    return fits


def compiled_leave_out(
    x: SparseRows, votes: Tensor, teacher_sums: Tensor, weights: Tensor
) -> Tensor:
    fits = torch.zeros_like(votes)
    arrays = [
        t.contiguous().numpy()
        for t in (x.offsets, x.columns, x.values, votes, teacher_sums, weights, fits)
    ]
    n_threads = min(torch.get_num_threads(), len(x.values) * votes.shape[1] // _WORK_PER_THREAD)
    spread(lambda start, stop: _leave_out(*arrays, start, stop), len(x), n_threads)
    return fits


@kernel
def _leave_out(
    offsets: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    votes: np.ndarray,
    teacher_sums: np.ndarray,
    weights: np.ndarray,
    fits: np.ndarray,
    start: int,
    stop: int,
) -> None:
    zero, trim = np.float32(0), np.float32(_TRIM)
    for d in range(start, stop):
        fit, own = fits[d], votes[d]
        for j in range(offsets[d], offsets[d + 1]):
            fetch_row(teacher_sums, columns[min(j + AHEAD, len(columns) - 1)])
            sums, value, weight = (
                teacher_sums[columns[j]],
                values[j],
                values[j] * weights[columns[j]],
            )
            for k in range(len(fit)):
                fit[k] += weight * np.sqrt(max(sums[k] * trim - value * own[k], zero))
