"""Take the topic step's state out of a model, and put an edited one into a copy."""

from copy import deepcopy
from dataclasses import replace
from numbers import Integral
from typing import Any

from sklearn.base import clone

from sktopics._estimators.base import BaseTopicModel
from sktopics._estimators.classifier.estimator import TopicClassifier
from sktopics._estimators.vectorizer import TopicVectorizer
from sktopics._estimators.wrappers import running_order, split_model, walk
from sktopics._topics.state import FittedState


def state_of(model: Any, *, renames: bool = False) -> FittedState:
    """Refuse a model that the edit would make wrong."""
    step = split_model(model).topic_step
    if not isinstance(step, BaseTopicModel):
        raise TypeError(
            f"Only this library's models can be edited, and not {type(step).__name__}. To show "
            "names for its topics, pass names= to the tables, the figures and the report."
        )
    if renames:
        return step._state
    if any(hasattr(wrapper, "best_estimator_") for wrapper in walk(model)):
        raise ValueError("A search's scores would no longer hold. Edit its best_estimator_.")
    if (last := list(running_order(model))[-1]) is not step:
        if isinstance(last, TopicClassifier):
            raise ValueError(
                "A TopicClassifier was fitted to its topics as they are, and would be wrong after "
                "this edit. Edit its model_, then fit TopicClassifier(FrozenEstimator(edited), "
                "FrozenEstimator(classifier.vectorizer_)). Only rename_topics takes it whole."
            )
        raise ValueError(
            f"The model's {type(last).__name__} was fitted to the topics as they are, and would be "
            "wrong after this edit. Edit the steps up to the topics, as in "
            "edited = merge_topics(model[:-1], ...), then fit the rest again, as in "
            "make_pipeline(FrozenEstimator(edited), LinearSVC()).fit(X, y). Only rename_topics "
            "takes the whole model."
        )
    return step._state


def with_state(model: Any, state: FittedState) -> Any:
    """A copy of `model` whose parameters, and so its clones, follow the edit too."""
    step = split_model(model).topic_step
    changes: dict[str, Any] = {}
    if len(state.edits.history) > len(step._state.edits.history):
        became = state.edits.history[-1]["became"]
        changes = {"n_components": len(state.edits.names)}
        if seed_words := step._state.fixed["seed_words"]:
            changes["seed_words"] = _moved(seed_words, became)
    state = replace(state, fixed=state.fixed | changes, reservoir=None)
    edited = step._with_state(state).set_params(**changes)
    if hasattr(step, "_sklearn_output_config"):  # `set_output` changes it in place
        edited._sklearn_output_config = dict(step._sklearn_output_config)
    known = {id(step): edited}
    vectorizers = (item for item in walk(model) if isinstance(item, TopicVectorizer))
    holders = [item for item in vectorizers if step in running_order(item)]
    for holder in holders:  # its parameter is unfitted, unless it is frozen and so is `step`
        known[id(holder.encoder)] = holder.encoder  # shared, as between clones
        inner = list(running_order(holder.model))[-1]
        known.setdefault(id(inner), clone(inner).set_params(**changes))
    result = deepcopy(model, known)
    for holder in holders:
        known[id(holder)]._note_parameters()
    return result


def check_topics(topics: Any, n_topics: int) -> list[int]:
    """One topic number or several, as a list."""
    items = (
        list(topics) if hasattr(topics, "__iter__") and not isinstance(topics, str) else [topics]
    )
    for item in items:
        if (
            not isinstance(item, Integral)
            or isinstance(item, bool)
            or not 0 <= int(item) < n_topics
        ):
            raise ValueError(
                f"There is no topic {item if isinstance(item, Integral) else repr(item)}. This "
                f"model's topics have the numbers 0 to {n_topics - 1}."
            )
    return [int(item) for item in items]


def _moved(seed_words: list[list[str]], became: list[list[int]]) -> list[list[str]] | None:
    """Seeded topics are the first, before an edit and after it."""
    moved: dict[int, list[str]] = {}
    for words, heirs in zip(seed_words, became, strict=False):
        if heirs:
            moved.setdefault(heirs[0], []).extend(words)
    return list(moved.values()) or None
