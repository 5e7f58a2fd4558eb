"""How well documents fit a fitted model's topics, and whether that is enough for a topic.

`n_unknown` is each document's number of distinct words that have no column, or None if only its
counts are known.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from sktopics._base.torch_modes import plain_torch
from sktopics._counts.matrix import with_data
from sktopics._topics import by_part
from sktopics._topics.state import FittedState
from sktopics._topics.word_worth import WordWorth

# Documents are the fitted ones if they use this share of the words at least as often as those did.
# Other documents in about the same number do so for half of the words.
_FITTED_WORD_SHARE = 0.95


def document_fits(
    state: FittedState, X: csr_array, n_unknown: np.ndarray | None = None
) -> np.ndarray:
    """Return how well each document fits its best topic, of those that were not dropped."""
    return _best_scores(state, X, n_unknown, ignored=state.edits.lineage.dropped_base())


def judge_documents(
    state: FittedState,
    X: csr_array,
    n_unknown: np.ndarray | None,
    outlier_share: float,
    cut: int | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each document's fit, and whether it earns a topic.

    It earns one if it has a known word and reaches `Profiles.threshold`, which explains the last
    two arguments. Dropped topics count toward that, but not toward the fit that is returned. So
    their words lower a document's fit, but do not cost it another topic.
    """
    fits = _best_scores(state, X, n_unknown, ignored=())
    threshold = state.profiles.threshold(outlier_share, state.statistics, cut)
    has_known_word = X @ state.statistics.seen > 0
    earns_topic = (fits >= threshold) & has_known_word
    if state.edits.lineage.dropped_base():
        fits = document_fits(state, X, n_unknown)
    return fits, earns_topic


def are_fitted_documents(state: FittedState, X: csr_array) -> bool:
    """Return whether `X` seems to be, or to hold, the documents that the model was fitted on."""
    seen = state.statistics.seen
    documents = np.bincount(X.indices, minlength=X.shape[1])
    return bool(np.mean(documents[seen] >= state.statistics.documents[seen]) >= _FITTED_WORD_SHARE)


@plain_torch()
def judge_as_new(
    state: FittedState, X: csr_array, fits: np.ndarray, outlier_share: float, cut: int | None
) -> np.ndarray:
    """Return whether each fitted document would earn a topic if the fit had not seen it.

    Its own words are taken out of its topic. A word that only just got a column would have had
    none, so it has no worth. `fits` and the rest are as in `judge_documents`.
    """
    statistics = state.statistics
    centroids = state.base_profiles().centroids
    as_fitted = WordWorth(centroids, state.edits.lineage.dropped_base())
    worth = as_fitted.sum_by_document(X, statistics, leave_out=False)
    would_be_known = statistics.documents[X.indices] > (cut or 1)
    known = with_data(X, X.data * would_be_known)
    worth_if_new = WordWorth(centroids).sum_by_document(known, statistics, leave_out=True)
    threshold = state.profiles.threshold(outlier_share, statistics, cut)
    return (worth_if_new > 0) & (fits * worth_if_new >= threshold * worth)


@plain_torch()
def _best_scores(
    state: FittedState, X: csr_array, n_unknown: np.ndarray | None, ignored: Sequence[int]
) -> np.ndarray:
    """Return each document's best score against the base topics, without the `ignored` ones.

    Every document is scored against the network's topics. One whose largest topic was added later
    is also scored against the topics as they were after each addition, up to that one, and keeps
    its highest score. An addition thus changes nothing for the documents that it does not take,
    and leaves none of those that it takes without a topic.
    """
    base = state.edits.lineage.base

    def score_against_first(
        n_topics: int, X: csr_array, n_unknown: np.ndarray | None
    ) -> np.ndarray:
        profiles = by_part.select_parts(state.profiles, base[:n_topics])
        left_out = [topic for topic in ignored if topic < n_topics]
        return profiles.scores(X, n_unknown, state.statistics, left_out)

    n_topics = state.edits.n_fitted
    scores = score_against_first(n_topics, X, n_unknown)
    if len(base) == n_topics:
        return scores
    largest = state.place(X).base.argmax(axis=1)
    additions = [rule for rule in state.edits.rules if not rule.replaced]
    for addition in additions:
        rows = np.flatnonzero(largest >= n_topics)
        n_topics += addition.n_new
        unknown = None if n_unknown is None else n_unknown[rows]
        scores[rows] = np.maximum(scores[rows], score_against_first(n_topics, X[rows], unknown))
    return scores
