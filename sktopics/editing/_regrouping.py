"""Edits that need no documents."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from sktopics._analysis.arguments import by_topic
from sktopics._analysis.hierarchy import cut, topic_hierarchy
from sktopics._base.checks import COUNT
from sktopics._topics.placement import DROPPED
from sktopics.editing._pruning import with_splits_undone
from sktopics.editing._wrapping import check_topics, state_of, with_state

Model = TypeVar("Model")


def rename_topics(model: Model, names: Any) -> Model:
    """Give topics names, which the model keeps in `topic_names_` and shows wherever they appear.

    Parameters
    ----------
    model : fitted estimator
        Either model: bare, in a `TopicVectorizer`, or anywhere in a pipeline or a search.
    names : sequence of str, mapping, Series or DataFrame
        One for each topic, or some by topic number, or the table of
        :func:`sktopics.llm.name_topics`. None or a missing value leaves a topic's name as it is,
        and "" removes it.

    Returns
    -------
    estimator
        A new model of the same kind.

    Examples
    --------
    >>> from sktopics import S2WTMTransformer
    >>> model = S2WTMTransformer(2, random_state=0).fit([[3, 0], [0, 3]])
    >>> rename_topics(model, {1: "Billing"}).topic_names_
    [None, 'Billing']
    """
    state = state_of(model, renames=True)
    new = list(state.edits.names)
    for topic, name in enumerate(by_topic(names, len(new), "names")):
        if not (name is None or isinstance(name, str)):
            raise TypeError(f"A name must be text, but topic {topic}'s is {name!r}.")
        if name is not None:
            new[topic] = " ".join(name.split()) or None
    return with_state(model, replace(state, edits=replace(state.edits, names=new)))


def merge_topics(model: Model, groups: Any) -> Model:
    """Make one topic of each group.

    It takes the place of its lowest member, and has just its members' documents. Its proportion
    and its share are the sums of theirs, and their names are joined. The other topics keep their
    order, their documents and their words, and the numbers close up.

    Parameters
    ----------
    model : fitted estimator
        Either model: bare, in a `TopicVectorizer`, or as a pipeline's last step.
    groups : sequence of sequence of int
        Such as ``[[1, 4], [2, 7, 9]]``. One group may also be given as ``[1, 4]``.

    Returns
    -------
    estimator
        A new model of the same kind.

    Examples
    --------
    >>> from sktopics import S2WTMTransformer
    >>> model = S2WTMTransformer(3, random_state=0).fit([[3, 0, 0], [0, 3, 0], [0, 0, 3]])
    >>> merge_topics(model, [[0, 2]]).topic_origins_
    [[0, 2], [1]]
    """
    n_topics = len(state_of(model).edits.names)
    groups = list(groups) if np.iterable(groups) and not isinstance(groups, str) else [groups]
    places, seen = np.arange(n_topics), set[int]()
    for group in groups if any(map(np.iterable, groups)) or not groups else [groups]:
        members = check_topics(group, n_topics)
        if len(set(members)) < 2:
            raise ValueError(
                f"A group needs two topics or more, as in [[1, 4]], but one is {members}."
            )
        if shared := sorted(seen & set(members)):
            raise ValueError(f"The groups overlap in topic {shared[0]}. Join them, or choose one.")
        places[members], seen = min(members), seen | set(members)
    return _regrouped(model, "merge", np.unique(places, return_inverse=True)[1])


def reduce_topics(model: Model, n_topics: int) -> Model:
    """Merge the most alike topics, as :func:`topic_hierarchy` does, until `n_topics` are left.

    Parameters
    ----------
    model : fitted estimator
        As in :func:`merge_topics`.
    n_topics : int
        From 1 up to the number that the model has.

    Returns
    -------
    estimator
        A new model of the same kind. Its `topic_origins_` tell what was merged.

    Examples
    --------
    >>> from sktopics import S2WTMTransformer
    >>> model = S2WTMTransformer(3, random_state=0).fit([[3, 0, 0], [0, 3, 0], [0, 0, 3]])
    >>> reduce_topics(model, 2).components_.shape
    (2, 3)
    """
    n_now = len(state_of(model).edits.names)
    COUNT.check(n_topics, "n_topics")
    if n_topics > n_now:
        raise ValueError(
            f"n_topics is {n_topics}, but the model has only {n_now} topics. For more, use "
            "split_topic or add_topics."
        )
    return _regrouped(model, "merge", cut(topic_hierarchy(model), n_topics))


def drop_topics(model: Model, topics: Any) -> Model:
    """Remove topics. The others keep their order and their words, and the numbers close up.

    Rows of `transform` still sum to 1. A dropped topic's document gets -1 from `predict`, and is
    left out of shares, if that topic was half as large again as any other in it. If not, it goes
    to the next largest. Every other document keeps its topic.

    Parameters
    ----------
    model : fitted estimator
        As in :func:`merge_topics`.
    topics : int or sequence of int
        Their numbers.

    Returns
    -------
    estimator
        A new model of the same kind.

    Examples
    --------
    >>> from sktopics import S2WTMTransformer
    >>> model = S2WTMTransformer(3, random_state=0).fit([[3, 0, 0], [0, 3, 0], [0, 0, 3]])
    >>> drop_topics(model, [1]).edits_
    [{'edit': 'drop', 'became': [[0], [], [1]]}]
    """
    n_topics = len(state_of(model).edits.names)
    is_kept = ~np.isin(np.arange(n_topics), check_topics(topics, n_topics))
    if not is_kept.any():
        raise ValueError("That would drop every topic. Keep at least one.")
    return _regrouped(model, "drop", np.where(is_kept, np.cumsum(is_kept) - 1, DROPPED))


def _regrouped(model: Model, edit: str, targets: np.ndarray) -> Model:
    state = state_of(model)
    state = replace(state, edits=state.edits.regrouped(edit, targets.tolist()))
    return with_state(model, with_splits_undone(state))
