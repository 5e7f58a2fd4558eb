"""The first and last steps of every edit: check its arguments, and build the model to return.

An edit works on the `FittedState` of the topic step, which may be inside other estimators.
"""

from copy import deepcopy
from dataclasses import replace
from typing import Any

from sklearn.base import clone

from sktopics._estimators.base import BaseTopicModel
from sktopics._estimators.classifier.estimator import TopicClassifier
from sktopics._estimators.vectorizer import TopicVectorizer
from sktopics._estimators.wrappers import running_order, split_model, walk
from sktopics._topics.state import FittedState


def get_state(model: Any) -> FittedState:
    """Return the state of the model's topic step, which must be one of this library's models."""
    return _find_topic_step(model)._state


def get_editable_state(model: Any) -> FittedState:
    """Return the state of the model's topic step, for an edit that changes its topics.

    Refuse a model in which anything else was fitted to those topics, and so would become wrong.
    """
    step = _find_topic_step(model)
    if any(hasattr(wrapper, "best_estimator_") for wrapper in walk(model)):
        raise ValueError("A search's scores would no longer hold. Edit its best_estimator_.")
    last_step = _last_step(model)
    if isinstance(last_step, TopicClassifier):
        raise ValueError(
            "A TopicClassifier was fitted to its topics as they are, and would be wrong after "
            "this edit. Edit TopicVectorizer.from_fitted(classifier), and then call "
            "TopicClassifier.from_topics(edited, X, y). Only rename_topics takes it whole."
        )
    if last_step is not step:
        raise ValueError(
            f"The model's {type(last_step).__name__} was fitted to the topics as they are, and "
            "would be wrong after this edit. Edit the steps up to the topics, as in "
            "edited = merge_topics(model[:-1], ...), then fit the rest again, as in "
            "make_pipeline(FrozenEstimator(edited), LinearSVC()).fit(X, y). Only rename_topics "
            "takes the whole model."
        )
    return step._state


def copy_with_state(model: Any, state: FittedState) -> Any:
    """Return a deep copy of `model` whose topic step has the edited `state`.

    The copy's parameters follow the edit too, so that its clones have as many topics as it has.
    """
    step = _find_topic_step(model)
    changes = _changed_parameters(step._state, state)
    # A stream keeps a sample of documents to start its topics afresh, which would undo the edit.
    state = replace(state, fixed=state.fixed | changes, reservoir=None)
    edited_step = step._with_state(state).set_params(**changes)
    if hasattr(step, "_sklearn_output_config"):  # `set_output` changes this dict in place
        edited_step._sklearn_output_config = dict(step._sklearn_output_config)

    # `deepcopy` takes an object's copy from this memo, by its id, and notes there those it makes.
    memo = {id(step): edited_step}
    vectorizers = _vectorizers_around(step, model)
    for vectorizer in vectorizers:
        memo[id(vectorizer.encoder)] = vectorizer.encoder  # shared, as between clones
        # Its parameter `model` holds an unfitted estimator, or else `step` itself, frozen.
        template = _last_step(vectorizer.model)
        if template is not step:
            memo[id(template)] = clone(template).set_params(**changes)
    result = deepcopy(model, memo)
    for vectorizer in vectorizers:
        # Otherwise its next `partial_fit` would take the changes for the user's.
        memo[id(vectorizer)]._note_parameters()
    return result


def _find_topic_step(model: Any) -> BaseTopicModel:
    step = split_model(model).topic_step
    if not isinstance(step, BaseTopicModel):
        raise TypeError(
            f"Only this library's models can be edited, and not {type(step).__name__}. To show "
            "names for its topics, pass names= to the tables, the figures and the report."
        )
    return step


def _last_step(model: Any) -> Any:
    return list(running_order(model))[-1]


def _vectorizers_around(step: BaseTopicModel, model: Any) -> list[TopicVectorizer]:
    """Return each `TopicVectorizer` in `model` that holds this topic step."""
    return [
        estimator
        for estimator in walk(model)
        if isinstance(estimator, TopicVectorizer) and step in running_order(estimator)
    ]


def _changed_parameters(before: FittedState, after: FittedState) -> dict[str, Any]:
    """Return the values that the topic step's parameters must take after one edit."""
    if len(after.edits.history) == len(before.edits.history):
        return {}  # only names have changed
    changes: dict[str, Any] = {"n_components": len(after.edits.names)}
    if before.fixed["seed_words"]:
        became = after.edits.history[-1]["became"]
        changes["seed_words"] = _move_seed_words(before.fixed["seed_words"], became)
    return changes


def _move_seed_words(
    seed_words: list[list[str]], became: list[list[int]]
) -> list[list[str]] | None:
    """Return the lists of seed words after an edit that turned topic k into ``became[k]``.

    A topic's seed words go to the topic that took its place, or are dropped with it. The seeded
    topics are the first, both before an edit and after it, so the lists leave no gap.
    """
    words_by_topic: dict[int, list[str]] = {}
    for words, new_topics in zip(seed_words, became, strict=False):
        if new_topics:
            words_by_topic.setdefault(new_topics[0], []).extend(words)
    return list(words_by_topic.values()) or None
