"""Edits that make new topics from documents."""

import warnings
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._base.checks import COUNT, whole_number
from sktopics._base.torch_modes import plain_torch
from sktopics._counts.copies import without_floods
from sktopics._counts.matrix import sample_rows
from sktopics._counts.rows import CPU
from sktopics._counts.statistics import WordStatistics
from sktopics._estimators.inputs import check_counts
from sktopics._estimators.wrappers import split_model
from sktopics._fit.process_group import ProcessGroup
from sktopics._fit.readout import read_out
from sktopics._topics import by_part
from sktopics._topics.edit_rules import EditRule
from sktopics._topics.profiles import Profiles
from sktopics._topics.readout.documents import TopicSums
from sktopics._topics.state import FittedState
from sktopics.editing._new_rules import adding_rule, splitting_rule
from sktopics.editing._pruning import with_additions_fused
from sktopics.editing._wrapping import check_topics, state_of, with_state

Model = TypeVar("Model")

_MOST_ROWS, _MOST_ENTRIES = 60_000, 4_000_000
_MUCH_UNKNOWN = 0.4  # of the distinct words of the new topics' texts
_WELL = 0.8  # of a document's new fit: an old one as high as this shows no new subject


def split_topic(model: Model, topic: int, X: Any, n_topics: int = 2) -> Model:
    """Cut a topic into narrower ones, by clustering the documents that it leads.

    The largest keeps the topic's number and name, and the others go at the end. Their proportions
    and shares add up to the old topic's. Every other proportion and share stays as it was, and no
    document enters or leaves. Merging the pieces again undoes the split.

    Parameters
    ----------
    model : fitted estimator
        As in :func:`merge_topics`.
    topic : int
        Its number.
    X : sequence of str, or matrix of shape (n_documents, n_words)
        Documents, as `model` takes them. Those of other topics are ignored.
    n_topics : int, default=2
        How many topics it becomes.

    Returns
    -------
    estimator
        A new model of the same kind.

    Examples
    --------
    >>> from sktopics import S2WTMTransformer, TopicVectorizer
    >>> texts = ["cat purrs", "cat naps", "cat purrs, naps", "ship sails", "ship sinks"] * 4
    >>> model = TopicVectorizer(S2WTMTransformer(1, random_state=0)).fit(texts)
    >>> split_topic(model, 0, texts).predict(["cat naps", "ship sails"]).tolist()
    [0, 1]
    """
    state = state_of(model)
    (topic,) = check_topics([topic], len(state.edits.names))
    whole_number(2).check(n_topics, "n_topics")
    counts = state.columns.narrowed(_read(model, X)[0])
    counts = counts[np.flatnonzero(counts @ state.statistics.seen)]
    counts = _sample(counts[state.place(counts).topics() == topic], model)
    if counts.shape[0] < 2 * n_topics:
        raise ValueError(
            f"Topic {topic} leads {counts.shape[0]} of these documents, too few to split it in "
            f"{n_topics}. Pass the documents that the model was fitted on, or lower n_topics."
        )
    replaced = [part for part, owner in enumerate(state.edits.owners) if owner == topic]
    with plain_torch():
        state = _grown(state, splitting_rule(state, counts, n_topics, replaced), counts)
    return with_state(model, state)


def add_topics(model: Model, X: Any, n_topics: int = 1) -> Model:
    """Add topics, at the end, for the documents that the present ones do not describe.

    Documents on the old subjects keep their topics. The vocabulary stays as it is.

    Parameters
    ----------
    model : fitted estimator
        As in :func:`merge_topics`.
    X : sequence of str, or matrix of shape (n_documents, n_words)
        Documents, as `model` takes them, of which some dozens or more are on a new subject. The
        rest may be on the old ones.
    n_topics : int, default=1
        How many topics to add.

    Returns
    -------
    estimator
        A new model of the same kind.

    Warns
    -----
    UserWarning
        If the vocabulary lacks much of the new texts, or if they hold no new subject.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sktopics import S2WTMTransformer, TopicVectorizer
    >>> old, new = ["cat purrs", "cat naps"] * 5, ["ship sails", "ship sinks"] * 5
    >>> words = CountVectorizer(vocabulary="cat purrs naps ship sails sinks".split())
    >>> model = TopicVectorizer(S2WTMTransformer(1, random_state=0), words).fit(old)
    >>> add_topics(model, old + new).predict(["cat naps", "ship sinks"]).tolist()
    [0, 1]
    """
    before = state_of(model)
    COUNT.check(n_topics, "n_topics")
    everything, n_unknown = _read(model, X)
    with plain_torch():
        before = with_additions_fused(before)
        if before.columns.used is not None:  # the new subject's words need rows
            before = before.copy(
                before.columns.including(everything, ProcessGroup(CPU, False)), CPU
            )
            everything = before.columns.narrowed(everything)
    counts = _sample(everything[np.flatnonzero(np.diff(everything.indptr))], model)
    if counts.shape[0] < 2 * n_topics:
        raise ValueError(
            f"{counts.shape[0]} of these documents hold a word that the model knows, too few for "
            f"{n_topics} new topic(s). Pass more, or fit a new model if their words are all new."
        )
    state = replace(before, statistics=_meeting(before, counts))
    with plain_torch():
        state = _grown(state, adding_rule(state, counts, n_topics), counts)
    is_new = state.place(everything).topics() >= len(before.edits.names)
    if n_unknown is not None:  # a text with no known word may well be on the new subject
        is_lost = is_new | (np.diff(everything.indptr) == 0)
        lacking = n_unknown[is_lost].sum()
        if (share := lacking / max(lacking + everything[is_lost].nnz, 1)) > _MUCH_UNKNOWN:
            warnings.warn(
                f"The vocabulary lacks {share:.0%} of the words of the new texts, and an edit "
                "cannot add any. The new topics use the rest. For better ones, fit a new model on "
                "the old and new texts together.",
                stacklevel=2,
            )
    old, new = (_base_fits(each, everything[is_new]) for each in (before, state))
    if not is_new.any() or np.median(old) > _WELL * np.median(new):
        warnings.warn(
            "These documents seem to hold no new subject: those of the new topics fit the old ones "
            "about as well. To divide a topic, use split_topic.",
            stacklevel=2,
        )
    return with_state(model, state)


def _read(model: Any, X: Any) -> tuple[csr_array, np.ndarray | None]:
    """What the topic step receives, and the texts' numbers of unknown words."""
    parts = split_model(model)
    X = X if hasattr(X, "shape") or isinstance(X, str) else list(X)
    parts.check_takes(X)
    output, n_unknown = parts.vectorize(X)
    return check_counts(parts.topic_step, parts.features(output), reset=False), n_unknown


def _sample(X: csr_array, model: Any) -> csr_array:
    step = split_model(model).topic_step
    if X.shape[0] and step.max_copies:
        X = X[without_floods(X, None, step.max_copies, step.n_components)]
    return X[sample_rows(X, np.random.default_rng(0), _MOST_ROWS, _MOST_ENTRIES)]


def _meeting(state: FittedState, X: csr_array) -> WordStatistics:
    """Totals that know the words of `X`. Known words keep theirs, or old topics would shift."""
    old = state.statistics
    new, _ = old.including(X, state.fixed["weighting"], lambda sums: sums)
    scale, names = old.n_documents / new.n_documents, ("documents", "counts", "weights")
    totals = {n: np.where(old.seen, getattr(old, n), scale * getattr(new, n)) for n in names}
    return replace(old, **totals)


@plain_torch()
def _base_fits(state: FittedState, X: csr_array) -> np.ndarray:
    """The documents' fits to all base topics, dropped or not."""
    return state.base_profiles().scores(X, None, state.statistics)


def _grown(state: FittedState, rule: EditRule, X: csr_array) -> FittedState:
    """Pass the state through the gate. The new parts' sums come from `X`."""
    edits = state.edits.including(rule)
    placement = replace(state, edits=edits).place(X)
    parts = edits.lineage.leaves if rule.replaced else edits.lineage.base
    theta = placement.parts(placement.base)[:, parts]
    blank = Profiles.empty(X.shape[1], len(edits.owners))
    read = read_out(replace(state, profiles=blank, sums=None), parts, X, theta, 0.0, lambda x: x)
    sizes = np.maximum(read.profiles.sizes[-rule.n_new :], 1e-9)
    if rule.replaced:  # the parts together are as large as the topic was, however many are in `X`
        scale = state.profiles.sizes[rule.replaced].sum() / sizes.sum()
    else:  # the gate presumes no small topic, so shares must not be raised as if it did
        scale = np.maximum(state.base_profiles().sizes.mean() / sizes, 1)

    def joined(old: Tensor, new: Tensor) -> Tensor:
        scaled = torch.as_tensor(scale) * new[..., -rule.n_new :]
        return torch.cat([old, scaled.to(old)], dim=-1)

    profiles = by_part.changed(state.profiles, joined, read.profiles)
    sums = by_part.changed(state.sums, joined, read.sums)
    if isinstance(sums, TopicSums) and isinstance(read.sums, TopicSums) and not rule.replaced:
        sums = replace(sums, overall=sums.overall + read.sums.overall)
    return replace(state, edits=edits, profiles=profiles, sums=sums)
