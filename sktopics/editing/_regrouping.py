"""The edits that need no documents: renaming, merging and dropping topics."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from sktopics._analysis.arguments import by_topic, check_topic_numbers, one_or_several
from sktopics._analysis.hierarchy import cut_tree, topic_hierarchy
from sktopics._base.checks import COUNT
from sktopics._topics.placement import DROPPED
from sktopics.editing._pruning import undo_merged_splits
from sktopics.editing._wrapping import copy_with_state, get_editable_state, get_state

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
    state = get_state(model)
    new_names = list(state.edits.names)
    for topic, name in enumerate(by_topic(names, len(new_names), "names")):
        if name is None:
            continue
        if not isinstance(name, str):
            raise TypeError(f"A name must be text, but topic {topic}'s is {name!r}.")
        new_names[topic] = " ".join(name.split()) or None
    edits = replace(state.edits, names=new_names)
    return copy_with_state(model, replace(state, edits=edits))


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
    n_topics = len(get_editable_state(model).edits.names)
    lowest_members = np.arange(n_topics)
    for members in _check_groups(groups, n_topics):
        lowest_members[members] = min(members)
    _, new_numbers = np.unique(lowest_members, return_inverse=True)
    return _renumber_topics(model, "merge", new_numbers)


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
    n_present = len(get_editable_state(model).edits.names)
    COUNT.check(n_topics, "n_topics")
    if n_topics > n_present:
        raise ValueError(
            f"n_topics is {n_topics}, but the model has only {n_present} topics. For more, use "
            "split_topic or add_topics."
        )
    new_numbers = cut_tree(topic_hierarchy(model), n_topics)
    return _renumber_topics(model, "merge", new_numbers)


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
    n_topics = len(get_editable_state(model).edits.names)
    kept = np.setdiff1d(np.arange(n_topics), check_topic_numbers(topics, n_topics))
    if not len(kept):
        raise ValueError("That would drop every topic. Keep at least one.")
    new_numbers = np.full(n_topics, DROPPED)
    new_numbers[kept] = np.arange(len(kept))
    return _renumber_topics(model, "drop", new_numbers)


def _check_groups(groups: Any, n_topics: int) -> list[list[int]]:
    """Return the groups to merge as lists of topic numbers. Refuse overlaps and lone topics."""
    groups = one_or_several(groups)
    if groups and not any(np.iterable(group) for group in groups):
        groups = [groups]  # one group, such as [1, 4]
    checked = []
    seen: set[int] = set()
    for group in groups:
        members = check_topic_numbers(group, n_topics)
        if len(set(members)) < 2:
            raise ValueError(
                f"A group needs two topics or more, as in [[1, 4]], but one is {members}."
            )
        shared = seen.intersection(members)
        if shared:
            raise ValueError(
                f"The groups overlap in topic {min(shared)}. Join them, or choose one."
            )
        seen.update(members)
        checked.append(members)
    return checked


def _renumber_topics(model: Model, edit: str, new_numbers: np.ndarray) -> Model:
    """Return a copy of the model in which topic k has the number ``new_numbers[k]``, or DROPPED.

    Topics that get the same number are merged. `edit` is the name that `edits_` records.
    """
    state = get_editable_state(model)
    edits = state.edits.renumber_topics(edit, new_numbers.tolist())
    state = undo_merged_splits(replace(state, edits=edits))
    return copy_with_state(model, state)
