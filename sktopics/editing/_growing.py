"""The edits that make new topics from documents: splitting a topic, and adding topics."""

import warnings
from copy import copy
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sktopics._analysis.arguments import check_topic_numbers
from sktopics._analysis.corpus import run_model
from sktopics._analysis.new_subjects import find_new_subjects
from sktopics._base.checks import COUNT, whole_number
from sktopics._base.torch_modes import plain_torch
from sktopics._counts.copies import drop_surplus_copies
from sktopics._counts.matrix import sample_rows
from sktopics._counts.rows import CPU
from sktopics._estimators.base import BaseTopicModel
from sktopics._estimators.inputs import check_counts
from sktopics._estimators.vectorizer import TopicVectorizer
from sktopics._estimators.wrappers import split_model
from sktopics._fit.process_group import ProcessGroup
from sktopics._fit.readout import read_out
from sktopics._topics import by_part
from sktopics._topics.edit_rules import EditRule
from sktopics._topics.profiles import Profiles
from sktopics._topics.readout.documents import TopicSums
from sktopics._topics.state import FittedState
from sktopics.editing._new_rules import MIN_DOCUMENTS_PER_TOPIC, learn_addition, learn_split
from sktopics.editing._pruning import fuse_spare_additions
from sktopics.editing._wrapping import copy_with_state, get_editable_state
from sktopics.text import TextVectorizer

Model = TypeVar("Model")

# New topics are learned from a sample of at most this many documents, which bounds the time.
_MAX_SAMPLE_ROWS = 60_000

# The sample also has at most this many entries, in case the documents are long.
_MAX_SAMPLE_ENTRIES = 4_000_000

# `add_topics` warns if the vocabulary lacks more than this share of the new texts' distinct words.
_MAX_UNKNOWN_SHARE = 0.4

# It also warns if the new topics' documents had more than this share of their fit before the edit.
_MAX_EARLIER_FIT = 0.8

# The least size of a new part, in documents, so that it can be divided by.
_LEAST_SIZE = 1e-9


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
    state = get_editable_state(model)
    (topic,) = check_topic_numbers([topic], len(state.edits.names))
    whole_number(2).check(n_topics, "n_topics")

    counts, _ = _count_words(model, X)
    counts = state.columns.narrowed(counts)
    has_known_word = counts @ state.statistics.seen > 0
    counts = counts[has_known_word]
    is_in_topic = state.place(counts).topics() == topic
    sample = _sample_documents(counts[is_in_topic], model)
    if sample.shape[0] < MIN_DOCUMENTS_PER_TOPIC * n_topics:
        raise ValueError(
            f"Topic {topic} leads {sample.shape[0]} of these documents, too few to split it in "
            f"{n_topics}. Pass the documents that the model was fitted on, or lower n_topics."
        )

    topic_parts = [part for part, owner in enumerate(state.edits.owners) if owner == topic]
    with plain_torch():
        rule = learn_split(state, sample, n_topics, topic_parts)
        state = _add_rule(state, rule, sample)
    return copy_with_state(model, state)


def add_topics(model: Model, X: Any, n_topics: int = 1) -> Model:
    """Add topics, at the end, for the documents that the present ones do not describe.

    Documents on the old subjects keep their topics. A `TopicVectorizer` with a `TextVectorizer`
    gains the words that mark any :func:`~sktopics.inspection.new_subjects`, as its last columns.
    Any other vocabulary stays as it is.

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
    get_editable_state(model)  # This refuses a model that cannot be edited, before any work.
    COUNT.check(n_topics, "n_topics")

    X = _as_rereadable(X)
    model = _with_new_words(model, X)
    before = get_editable_state(model)
    counts, n_unknown = _count_words(model, X)
    with plain_torch():
        before = fuse_spare_additions(before)
        before = _add_word_rows(before, counts)
    counts = before.columns.narrowed(counts)
    sample = _sample_documents(counts[np.flatnonzero(np.diff(counts.indptr))], model)
    if sample.shape[0] < MIN_DOCUMENTS_PER_TOPIC * n_topics:
        raise ValueError(
            f"{sample.shape[0]} of these documents hold a word that the model knows, too few for "
            f"{n_topics} new topic(s). Pass more, or fit a new model if their words are all new."
        )

    after = _count_unseen_words(before, sample)
    with plain_torch():
        rule = learn_addition(after, sample, n_topics)
        after = _add_rule(after, rule, sample)

    is_in_new_topic = after.place(counts).topics() >= len(before.edits.names)
    if n_unknown is not None:
        _warn_of_unknown_words(counts, n_unknown, is_in_new_topic)
    if not _is_new_subject(counts[is_in_new_topic], before, after):
        warnings.warn(
            "These documents seem to hold no new subject: those of the new topics fit the old ones "
            "about as well. To divide a topic, use split_topic.",
            stacklevel=2,
        )
    return copy_with_state(model, after)


def _as_rereadable(X: Any) -> Any:
    """Return the documents as a list, if they might be an iterator."""
    return X if hasattr(X, "shape") or isinstance(X, str) else list(X)


def _with_new_words(model: Any, X: Any) -> Any:
    """Return the model with columns for the telling words of any new subjects, if it can grow."""
    can_grow = (
        isinstance(model, TopicVectorizer)
        and isinstance(model.vectorizer_, TextVectorizer)
        and isinstance(model.model_, BaseTopicModel)
        and model.model_._can_add_words()
    )
    if not can_grow:
        return model
    subjects = find_new_subjects(run_model(split_model(model), X))
    if not subjects.words:
        return model
    vectorizer = model.vectorizer_._with_words_of(subjects.vectorizer, subjects.telling_words)
    words = list(vectorizer.vocabulary_)[len(model.vectorizer_.vocabulary_) :]
    return copy(model)._adopt(vectorizer, model.model_._with_words(words)) if words else model


def _count_words(model: Any, X: Any) -> tuple[csr_array, np.ndarray | None]:
    """Return the matrix that the topic step receives for `X`, and each row's unknown words.

    The second is None unless `X` holds texts. If the model was fitted on pieces of its texts,
    there is a row for each piece.
    """
    parts = split_model(model)
    X = _as_rereadable(X)
    parts.check_takes(X)
    parts, X, _ = parts.cut(X)
    vectorized, n_unknown = parts.vectorize(X)
    counts = check_counts(parts.topic_step, parts.features(vectorized), reset=False)
    return counts, n_unknown


def _sample_documents(X: csr_array, model: Any) -> csr_array:
    """Return the rows to learn from: a bounded sample, with copies limited as in a fit."""
    step = split_model(model).topic_step
    if X.shape[0] and step.max_copies:
        X = X[drop_surplus_copies(X, None, step.max_copies, step.n_components_)]
    rng = np.random.default_rng(0)
    return X[sample_rows(X, rng, _MAX_SAMPLE_ROWS, _MAX_SAMPLE_ENTRIES)]


def _add_word_rows(state: FittedState, X: csr_array) -> FittedState:
    """Return a state whose tables have a row for every column that `X` uses.

    Only a model that keeps rows for just the columns in use, as after hashing, can lack any.
    """
    if state.columns.used is None:
        return state
    columns = state.columns.add_used(X, ProcessGroup(CPU, together=False))
    return state.copy(columns, CPU)


def _count_unseen_words(state: FittedState, X: csr_array) -> FittedState:
    """Return a state whose word totals also cover the words that first occur in `X`.

    Words that were seen keep their totals, or the old topics would shift. So the number of
    documents stays too, and the new words' totals are scaled down to it.
    """
    old = state.statistics
    new, _ = old.add_documents(X, state.fixed["weighting"], lambda sums: sums)
    scale = old.n_documents / new.n_documents
    statistics = replace(
        old,
        documents=np.where(old.seen, old.documents, scale * new.documents),
        counts=np.where(old.seen, old.counts, scale * new.counts),
        weights=np.where(old.seen, old.weights, scale * new.weights),
    )
    return replace(state, statistics=statistics)


def _add_rule(state: FittedState, rule: EditRule, X: csr_array) -> FittedState:
    """Return the state after a split or an addition. The new parts' running sums come from `X`."""
    edits = state.edits.add_rule(rule)
    placement = replace(state, edits=edits).place(X)

    # The new parts come last, and are read out beside the parts that they compete with.
    parts = edits.lineage.leaves if rule.is_split else edits.lineage.base
    theta = placement.parts(placement.base)[:, parts]
    blank = replace(state, profiles=Profiles.empty(X.shape[1], len(edits.owners)), sums=None)
    from_sample = read_out(blank, parts, X, theta, keep=0.0, all_reduce=lambda sums: sums)
    scale = torch.as_tensor(_scale_of_new_parts(state, rule, from_sample.profiles))

    def append_new_parts(table: Tensor, sample_table: Tensor) -> Tensor:
        new_columns = scale * sample_table[..., -rule.n_new :]
        return torch.cat([table, new_columns.to(table)], dim=-1)

    profiles = by_part.map_tables(state.profiles, append_new_parts, from_sample.profiles)
    sums = by_part.map_tables(state.sums, append_new_parts, from_sample.sums)
    if isinstance(sums, TopicSums) and not rule.is_split:
        # An addition's documents are new to the corpus, so they join its totals too.
        assert isinstance(from_sample.sums, TopicSums)
        sums = replace(sums, overall=sums.overall + from_sample.sums.overall)
    return replace(state, edits=edits, profiles=profiles, sums=sums)


def _scale_of_new_parts(state: FittedState, rule: EditRule, from_sample: Profiles) -> np.ndarray:
    """Return the factors that bring the new parts' sums from the sample's size to the model's.

    A split's pieces together become as large as the topic was, however many documents were given.
    An added topic becomes at least as large as the mean base topic. Its rule does not presume that
    it is small, so estimates of its share must not be raised as if the rule did.
    """
    sizes = np.maximum(from_sample.sizes[-rule.n_new :], _LEAST_SIZE)
    if rule.is_split:
        return state.profiles.sizes[rule.replaced].sum() / sizes.sum()
    return np.maximum(state.base_profiles().sizes.mean() / sizes, 1)


def _warn_of_unknown_words(
    counts: csr_array, n_unknown: np.ndarray, is_in_new_topic: np.ndarray
) -> None:
    """Warn the caller of `add_topics` if the vocabulary lacks many of the new subject's words."""
    # A text with no known word may well be on the new subject.
    is_relevant = is_in_new_topic | (np.diff(counts.indptr) == 0)
    n_lacking = n_unknown[is_relevant].sum()
    n_known = counts[is_relevant].nnz
    share = n_lacking / max(n_lacking + n_known, 1)
    if share > _MAX_UNKNOWN_SHARE:
        warnings.warn(
            f"The vocabulary lacks {share:.0%} of the words of the new texts, which this edit "
            "could not add. The new topics use the rest. For better ones, fit a new model on "
            "the old and new texts together.",
            stacklevel=3,
        )


@plain_torch()
def _is_new_subject(X: csr_array, before: FittedState, after: FittedState) -> bool:
    """Return whether the added topics' documents `X` fit clearly better than before the edit.

    Their fits are to all base topics, so a subject that was dropped is not new.
    """
    if not X.shape[0]:
        return False
    old_fits = before.base_profiles().scores(X, None, before.statistics)
    new_fits = after.base_profiles().scores(X, None, after.statistics)
    return bool(np.median(old_fits) <= _MAX_EARLIER_FIT * np.median(new_fits))
