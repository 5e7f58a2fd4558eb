"""Learn the rule of a split or an addition from documents, in the way that a fit finds topics.

The documents are clustered as at a fit's start. The clusters are then refined as a fit's targets
are: in each round, every document votes for the topics whose other documents it resembles.
"""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._counts.rows import CPU
from sktopics._fit.process_group import ProcessGroup
from sktopics._fit.start.start import Start
from sktopics._fit.targets.leave_out import compiled_leave_out
from sktopics._fit.targets.teacher import Teacher, TeacherSample
from sktopics._topics.edit_rules import EditRule
from sktopics._topics.state import FittedState

# A document is compared with the others of its topic, so a new topic needs at least this many.
MIN_DOCUMENTS_PER_TOPIC = 2

# The rounds of voting, which are the most that a fit has.
_N_ROUNDS = 20

# The clustering makes this many clusters for each new topic, and then merges the most alike.
_CLUSTERS_PER_TOPIC = 3

# Added topics start from this share of the documents: those that fit the old topics worst.
_STARTING_SHARE = 0.3

# An added topic with few documents has met few of its words. So its scores are raised by this power
# of the ratio of the median old topic's size to its own. Learned from 500 documents, it then leads
# 68% of its subject's new documents, and not 61%.
_SIZE_RATIO_POWER = 0.04

# That ratio counts up to this. Otherwise a topic that is added to a model of 100,000 documents
# would take several percent of them, even with no new subject.
_MAX_SIZE_RATIO = 30

# In the later rounds, a document joins an added topic only with this many times its best old fit.
# If there is no new subject, fewer documents then leave their topics.
_JOINING_MARGIN = 1.15

# If fewer documents than this would join an added topic, it keeps the votes that it had.
# Otherwise a topic that is learned from a handful of documents could end with none.
_MIN_JOINERS = 5

# An added topic only repeats an old one if its documents have this share of their fit without it.
_REPEATED_FIT = 0.85

# The scores of such a topic are divided by this, so that it takes few documents from the old one.
_REPEAT_PENALTY = 2


def learn_split(state: FittedState, X: csr_array, n_new: int, replaced: list[int]) -> EditRule:
    """Return the rule that divides a topic into `n_new` pieces, of which the largest is first.

    `X` holds the topic's documents, and `replaced` its parts.
    """
    tfidf = state.statistics.weigh(X, "log-tfidf")
    no_old_topics = np.zeros((X.shape[1] + 1, 0), np.float32)
    teacher = _NewTopicsTeacher(tfidf, _cluster_documents(state, X, n_new), no_old_topics, n_new)
    teacher.vote(_N_ROUNDS)
    profiles = teacher.profiles()[:, teacher.new_topics_by_size()]
    return EditRule(profiles.numpy(), n_new, replaced)


def learn_addition(state: FittedState, X: csr_array, n_new: int) -> EditRule:
    """Return the rule that adds `n_new` topics, of which the largest is first.

    The documents of `X` that fit the model worst are clustered to start the new topics. All
    documents then vote, between the model's base topics and the new ones.
    """
    old = state.base_profiles()
    old_sums = np.vstack([old.centroids.numpy(), old.sizes], dtype=np.float32)
    fits = old.scores(X, None, state.statistics)
    n_starting = max(int(_STARTING_SHARE * len(fits)), MIN_DOCUMENTS_PER_TOPIC * n_new)
    worst_rows = np.argsort(fits, kind="stable")[:n_starting]

    # The other documents begin with old topic 0. Votes for old topics are not counted.
    first_topics = np.zeros(len(fits), int)
    first_topics[worst_rows] = len(old.sizes) + _cluster_documents(state, X[worst_rows], n_new)

    tfidf = state.statistics.weigh(X, "log-tfidf")
    teacher = _NewTopicsTeacher(tfidf, first_topics, old_sums, n_new)
    teacher.vote(_N_ROUNDS // 2)
    teacher.vote_strictly(_N_ROUNDS // 2)
    teacher.penalise_repeated_topics()
    shares = teacher.scaled_word_shares()[:, teacher.new_topics_by_size()]
    return EditRule(shares.numpy(), n_new, replaced=[])


def _cluster_documents(state: FittedState, X: csr_array, n_clusters: int) -> np.ndarray:
    """Return each document's cluster, from the clustering with which a fit starts."""
    if n_clusters == 1:
        return np.zeros(X.shape[0], int)
    generator = torch.Generator().manual_seed(state.seed % 2**63)
    no_seeds = np.zeros((2, 0), int)
    no_labels = np.full(X.shape[0], -1)
    start = Start(
        X, state.statistics, n_clusters, _CLUSTERS_PER_TOPIC, no_seeds, no_labels, generator
    )
    clusters = start.clusters("log-tfidf")
    tfidf = state.statistics.weigh(X, "log-tfidf")[:, clusters.words.numpy()]
    return (tfidf @ clusters.profiles.numpy()).argmax(axis=1)


class _NewTopicsTeacher(Teacher):
    """A teacher whose old topics are fixed, and whose new ones have no handicap for being small.

    Parameters
    ----------
    tfidf : sparse matrix of shape (n_documents, n_words)
        The documents that vote.
    first_topics : ndarray of shape (n_documents,)
        Each document's first vote. The new topics are numbered after the old ones.
    old_sums : ndarray of shape (n_words + 1, n_old)
        The old topics' centroids, with their numbers of documents as a last row.
    n_new : int
        The number of new topics.
    """

    def __init__(
        self, tfidf: csr_array, first_topics: np.ndarray, old_sums: np.ndarray, n_new: int
    ) -> None:
        self.n_old = old_sums.shape[1]
        n_documents, n_words = tfidf.shape
        sample = TeacherSample(np.arange(n_documents), tfidf, None, first_topics)
        fixed_sums = torch.from_numpy(np.pad(old_sums, ((0, 0), (0, n_new))))
        no_seeds = torch.zeros(n_words, 0, dtype=torch.float32)
        one_process = ProcessGroup(CPU, together=False)
        super().__init__(sample, n_documents, fixed_sums, no_seeds, one_process)

    def vote_strictly(self, n_rounds: int) -> None:
        """Vote again, but let a document join a new topic only if it fits that clearly best.

        With soft votes alone, a new topic would gather every stray document.
        """
        for _ in range(n_rounds):
            best_old_fits, new_fits = self._old_and_new_fits()
            is_best_new = new_fits == new_fits.amax(dim=1, keepdim=True)
            joins = is_best_new & (new_fits > _JOINING_MARGIN * best_old_fits)
            is_too_small = joins.sum(dim=0) < _MIN_JOINERS
            votes = self._documents_votes().clone()
            votes[:, self.n_old :] = torch.where(is_too_small, votes[:, self.n_old :], joins)
            self.set_votes(votes)

    def penalise_repeated_topics(self) -> None:
        """Lower the scores of new topics whose documents fit the old topics nearly as well.

        Such a topic comes about when the documents hold no new subject.
        """
        best_old_fits, new_fits = self._old_and_new_fits()
        votes = self._documents_votes()[:, self.n_old :]
        summed_old_fits = (best_old_fits * votes).sum(dim=0)
        summed_new_fits = (new_fits * votes).sum(dim=0)
        is_repeated = summed_old_fits > _REPEATED_FIT * summed_new_fits
        self.topic_scales[self.n_old :][is_repeated] /= _REPEAT_PENALTY

    def new_topics_by_size(self) -> list[int]:
        """Return the new topics' numbers, from the largest topic to the smallest."""
        sizes = self.teacher_sums[-1, self.n_old :]
        return (self.n_old + sizes.argsort(descending=True, stable=True)).tolist()

    def scaled_word_shares(self) -> Tensor:
        """Return words x topics: each topic's word shares, times the square of its scores' factor.

        `topic_scales` is that factor over the root of the topic's total.
        """
        return self.teacher_sums[: self.n_words] * self.topic_scales.square()

    def set_votes(self, votes: Tensor) -> None:
        """Sum the votes for the new topics alone, and raise the scores of small new topics."""
        votes[:, : self.n_old] = 0
        super().set_votes(votes)
        self.handicap.zero_()
        if self.n_old:
            sizes = self.teacher_sums[-1].clamp_min(1)
            ratios = sizes[: self.n_old].median() / sizes[self.n_old :]
            self.topic_scales[self.n_old :] *= ratios.clamp(1, _MAX_SIZE_RATIO) ** _SIZE_RATIO_POWER

    def _documents_votes(self) -> Tensor:
        """Return the votes of documents x topics, less the spare row that `Teacher` keeps last."""
        return self.votes[:-1]

    def _old_and_new_fits(self) -> tuple[Tensor, Tensor]:
        """Return each document's best fit to an old topic, and its fits to the new topics.

        A document's own vote is taken out of a new topic before it is compared with that topic.
        """
        votes = self._documents_votes()
        fits = compiled_leave_out(self.by_document, votes, self.teacher_sums, self.word_weights)
        old_fits, new_fits = (fits * self.topic_scales).tensor_split([self.n_old], dim=1)
        return old_fits.amax(dim=1, keepdim=True), new_fits
