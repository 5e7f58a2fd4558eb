"""`sktopics edit`: change a saved model's topics, and write the four results of `fit`."""

from argparse import Namespace
from collections import Counter
from typing import Any

from sklearn.pipeline import make_pipeline

from sktopics import editing
from sktopics._analysis.corpus import read_corpus
from sktopics._cli.inputs import load_text_model, model_path, read_with_groups
from sktopics._cli.labels import Labels, classifier_in
from sktopics._cli.names import names_table, with_typed_names
from sktopics._cli.output import say
from sktopics._cli.passages import Rows
from sktopics._cli.results import claim_results, write_results
from sktopics._estimators.wrappers import ModelParts, split_model
from sktopics._topics.edits import heirs_of
from sktopics.editing._wrapping import check_topics

_RESHAPING = ("split", "merge", "drop", "reduce", "add")


def run(options: Namespace) -> None:
    """Run the command."""
    path = model_path(options)
    typed_names = names_table(options, path)
    claim_results(options, [options.file, path, typed_names])
    model = load_text_model(path)
    parts = split_model(model)
    _check_numbers(options, parts.n_topics)
    model = with_typed_names(model, typed_names, options)
    rows = Rows.as_fitted(read_with_groups(options), parts.vectorizer)
    if labels := Labels.read(rows.documents, options):
        model = _topics_alone(parts := split_model(model))
    elif classifier_in(model) and any(getattr(options, edit) for edit in _RESHAPING):
        raise ValueError(
            "The model's classes were learned from its topics as they are. Add --label-column, "
            "to learn them again after this edit."
        )
    n_earlier = len(_edits(model))

    def now(topic: int) -> list[int]:
        """What has become of a topic that the user saw."""
        return heirs_of(topic, _edits(model)[n_earlier:])

    for topic, n_topics in options.split:  # this moves no number
        model = editing.split_topic(model, topic, rows.units.texts, n_topics)
    if options.merge:
        model = editing.merge_topics(model, options.merge)
    if dropped := [now(topic)[0] for topics in options.drop for topic in topics]:
        model = editing.drop_topics(model, dropped)
    if options.reduce:
        model = editing.reduce_topics(model, options.reduce)
    if options.add:
        model = editing.add_topics(model, rows.units.texts, options.add)
    names: dict[int, str] = {}
    for topic, name in options.name:
        if names.setdefault(now(topic)[0], name) != name:
            raise ValueError(
                f"Topic {topic} would be called both {names[now(topic)[0]]!r} and {name!r}. Give "
                "one --name for each topic, or for each merged group."
            )
    model = editing.rename_topics(model, names)

    write_results(options, model, read_corpus(model, rows.units.texts), rows, {}, labels)
    if moves := [(old, now(old)) for old in range(parts.n_topics) if now(old) != [old]]:
        told = (f"{old} -> {' and '.join(map(str, new)) or 'dropped'}" for old, new in moves)
        say(options, f"Use the new numbers from now on: {', '.join(told)}.")


def _topics_alone(parts: ModelParts) -> Any:
    if len(parts.steps) != 1:
        raise ValueError(
            "--label-column needs a model with only a vectorizer before its topics. For this one, "
            "use TopicClassifier in Python."
        )
    return make_pipeline(*parts.steps, parts.topic_step)


def _edits(model: Any) -> list[dict[str, Any]]:
    return split_model(model).topic_step.edits_


def _check_numbers(options: Namespace, n_topics: int) -> None:
    """Refuse, before any work, numbers that are unknown or that ask for two things at once."""
    dropped = {topic for topics in options.drop for topic in topics}
    named = {topic for topic, _ in options.name}
    changed = [topic for group in options.merge for topic in set(group)]
    changed += [*dropped, *(topic for topic, _ in options.split)]
    check_topics([*changed, *named], n_topics)
    if twice := [topic for topic, count in Counter(changed).items() if count > 1]:
        raise ValueError(
            f"Topic {twice[0]} is in more than one --merge, --drop or --split. Choose one, or "
            "edit the result again."
        )
    if lost := sorted(dropped & named):
        raise ValueError(
            f"Topic {lost[0]} is both named and dropped. Every number in one command means the "
            "topic as it was before the command."
        )
