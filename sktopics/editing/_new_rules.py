"""Find the new topics among some documents, with the clustering and the voting of a fit."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._counts.rows import CPU
from sktopics._fit.process_group import ProcessGroup
from sktopics._fit.start.start import Start
from sktopics._fit.targets.teacher import Teacher, TeacherSample, compiled_leave_out
from sktopics._topics.edit_rules import EditRule
from sktopics._topics.state import FittedState

_ROUNDS, _CLUSTERS_PER_TOPIC = 20, 3
# A topic of few documents has met few of its words, so its scores are raised a little.
_FEW_POWER, _MOST_RATIO = 0.04, 30
_MARGIN, _FEWEST = 1.15, 5  # the lead that joins a document, and the fewest that a topic keeps
_REPEAT = 0.85  # a new topic that an old one matches this well only repeats it
_STRANGEST = 0.3  # the share of the documents, by their fit, that the new topics grow from


class _Voting(Teacher):
    """Only the last `n_new` topics learn, and none has a handicap for being small."""

    def __init__(self, tfidf: csr_array, votes: np.ndarray, old: np.ndarray, n_new: int) -> None:
        self.n_old, process_group = old.shape[1], ProcessGroup(CPU, together=False)
        panel = TeacherSample(np.arange(len(votes)), tfidf, None, votes)
        no_seeds = torch.zeros(tfidf.shape[1], 0, dtype=torch.float32)
        remembered = torch.from_numpy(np.pad(old, ((0, 0), (0, n_new))))
        super().__init__(panel, len(votes), remembered, no_seeds, process_group)

    def _count(self, votes: Tensor) -> None:
        votes[:, : self.n_old] = 0
        super()._count(votes)
        self.handicap.zero_()
        if self.n_old:
            sizes = self.teacher_sums[-1].clamp_min(1)
            ratios = sizes[: self.n_old].median() / sizes[self.n_old :]
            self.scale[self.n_old :] *= ratios.clamp(1, _MOST_RATIO) ** _FEW_POWER

    def _fits(self) -> tuple[Tensor, Tensor]:
        """Each document's best fit to an old topic, and its fits to the new ones without it."""
        fits = compiled_leave_out(
            self.by_document, self.votes[:-1], self.teacher_sums, self.weights
        )
        old, new = (fits * self.scale).tensor_split([self.n_old], dim=1)
        return old.amax(dim=1, keepdim=True), new

    def grow(self) -> None:
        """After some open rounds, a document must fit a new topic clearly better to join it.

        The topic would otherwise gather every stray. With no new subject to find, it may still come
        to repeat an old one, and is then held back.
        """
        self.vote(_ROUNDS // 2)
        for _ in range(_ROUNDS // 2):
            (old, new), votes = self._fits(), self.votes[:-1].clone()
            joins = (new == new.amax(dim=1, keepdim=True)) & (new > _MARGIN * old)
            earlier = votes[:, self.n_old :]
            votes[:, self.n_old :] = torch.where(joins.sum(dim=0) < _FEWEST, earlier, joins)
            self._count(votes)
        (old, new), votes = self._fits(), self.votes[:-1, self.n_old :]
        repeats = (old * votes).sum(dim=0) > _REPEAT * (new * votes).sum(dim=0)
        self.scale[self.n_old :][repeats] /= 2

    def largest_first(self) -> list[int]:
        """The new topics' columns, by size."""
        order = self.teacher_sums[-1, self.n_old :].argsort(descending=True, stable=True)
        return (self.n_old + order).tolist()

    def weighted_shares(self) -> Tensor:
        """Words x topics: each topic's word shares, times the square of its scores' factor."""
        return self.teacher_sums[: self.n_words] * self.scale.square()


def splitting_rule(state: FittedState, X: csr_array, n_new: int, replaced: list[int]) -> EditRule:
    """`X` holds the documents of the topic that has the `replaced` parts."""
    tfidf, nothing = state.statistics.weigh(X, "log-tfidf"), _tally(state)[:, :0]
    voting = _Voting(tfidf, _clusters(state, X, n_new), nothing, n_new)
    voting.vote(_ROUNDS)
    return EditRule(voting.profiles()[:, voting.largest_first()].numpy(), n_new, replaced)


def adding_rule(state: FittedState, X: csr_array, n_new: int) -> EditRule:
    """The documents that fit worst start the new topics, and all then vote for old or new."""
    tfidf, old = state.statistics.weigh(X, "log-tfidf"), _tally(state)
    order = np.argsort(state.base_profiles().scores(X, None, state.statistics), kind="stable")
    rows, votes = order[: max(int(_STRANGEST * len(order)), 2 * n_new)], np.zeros(len(order), int)
    votes[rows] = old.shape[1] + _clusters(state, X[rows], n_new)
    voting = _Voting(tfidf, votes, old, n_new)
    voting.grow()
    return EditRule(voting.weighted_shares()[:, voting.largest_first()].numpy(), n_new, [])


def _tally(state: FittedState) -> np.ndarray:
    """The base topics' documents so far, as the teacher keeps them."""
    profiles = state.base_profiles()
    return np.vstack([profiles.centroids.numpy(), profiles.sizes], dtype=np.float32)


def _clusters(state: FittedState, X: csr_array, n_clusters: int) -> np.ndarray:
    if n_clusters == 1:
        return np.zeros(X.shape[0], int)
    generator = torch.Generator().manual_seed(state.seed % 2**63)
    no_seeds, no_labels = np.zeros((2, 0), int), np.full(X.shape[0], -1)
    start = Start(
        X, state.statistics, n_clusters, _CLUSTERS_PER_TOPIC, no_seeds, no_labels, generator
    )
    clusters = start.clusters("log-tfidf")
    tfidf = state.statistics.weigh(X, "log-tfidf")[:, clusters.words.numpy()]
    return (tfidf @ clusters.profiles.numpy()).argmax(axis=1)
