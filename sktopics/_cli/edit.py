"""`sktopics edit`: change a saved model's topics, and write the results of `fit`."""

from argparse import Namespace
from collections import Counter
from dataclasses import replace
from typing import Any

from sktopics import TopicVectorizer, editing
from sktopics._analysis.arguments import check_topic_numbers
from sktopics._analysis.corpus import ModelledCorpus, read_corpus
from sktopics._cli.findings import Findings
from sktopics._cli.inputs import load_text_model, model_path
from sktopics._cli.labels import classifier_in, labels_to_learn, learn_classes, read_labels
from sktopics._cli.names import name_tables, with_typed_names
from sktopics._cli.output import say
from sktopics._cli.record import Record
from sktopics._cli.remembered import read_as_before, read_usable_variables, remember_options
from sktopics._cli.results import claim_results, write_results
from sktopics._estimators.splitting import Splitter
from sktopics._estimators.wrappers import split_model
from sktopics._topics.edits import successors_of

_EDITS_BEYOND_NAMES = ("split", "merge", "drop", "reduce", "add")

# A file that holds this share of the earlier texts counts as the same documents.
_MOST_TEXTS = 0.5


def run(options: Namespace) -> None:
    """Run the command."""
    path = model_path(options)
    typed_names = name_tables(options, path)
    model = load_text_model(path)
    record = Record.beside(path)
    changes_topics = any(getattr(options, edit) for edit in _EDITS_BEYOND_NAMES)
    keeps_classes = not (changes_topics or options.label_column)
    remembered = remember_options(options, record)
    is_by_sentence = split_model(model).splitter == Splitter("sentences")
    claim_results(options, [options.file, path, *typed_names], is_by_sentence)
    n_topics = split_model(model).n_topics
    _check_numbers(options, n_topics)
    model = with_typed_names(model, typed_names, options)
    inputs = read_as_before(options, record, remembered)
    documents = inputs.documents
    variables = read_usable_variables(options, inputs, remembered)

    labels = None
    if documents.labels is not None and keeps_classes:
        labels = read_labels(documents.labels, options)
    elif documents.labels is not None:  # Any earlier classes are learned anew.
        labels = labels_to_learn(documents, options)
        model = TopicVectorizer.from_fitted(model)
    elif classifier_in(model) and changes_topics:
        raise ValueError(
            "The model's classes were learned from its topics as they are. Add --label-column, "
            "to learn them again after this edit."
        )

    edited = _reshape(model, documents.texts, options)
    new_numbers = [_new_numbers(topic, model, edited) for topic in range(n_topics)]
    edited = editing.rename_topics(edited, _names(options, new_numbers))
    corpus = read_corpus(edited, documents.texts).sampled_with(variables.cluster, variables.weights)
    findings = Findings(edited, corpus, inputs, labels, variables.outcome, record.settings)
    if labels is not None and not keeps_classes:
        classifier = learn_classes(options, edited, corpus, documents, labels)
        findings = replace(findings, model=classifier, has_new_classes=True)
    write_results(options, replace(findings, method=_choose_method(record, corpus), earlier=record))

    moves = [
        f"{old} -> {' and '.join(map(str, new)) or 'dropped'}"
        for old, new in enumerate(new_numbers)
        if new != [old]
    ]
    if moves:
        say(options, f"Use the new numbers from now on: {', '.join(moves)}.")


def _choose_method(record: Record, corpus: ModelledCorpus) -> str:
    """Return the kind of share: as before for the same documents, and `report`'s for others."""
    earlier = record.snapshot
    if earlier and earlier.checksums and earlier.share_found_in(corpus.given_texts) < _MOST_TEXTS:
        return corpus.choose_count("auto")
    return record.method


def _reshape(model: Any, texts: list[str], options: Namespace) -> Any:
    """Return the model after all edits but names. The options' numbers are those of `model`."""
    edited = model
    for topic, n_pieces in options.split:  # A split moves no number.
        edited = editing.split_topic(edited, topic, texts, n_pieces)
    if options.merge:
        edited = editing.merge_topics(edited, options.merge)
    if options.drop:
        dropped = [_new_numbers(topic, model, edited)[0] for topic in _dropped(options)]
        edited = editing.drop_topics(edited, dropped)
    if options.reduce:
        edited = editing.reduce_topics(edited, options.reduce)
    if options.add:
        edited = editing.add_topics(edited, texts, options.add)
    return edited


def _new_numbers(topic: int, model: Any, edited: Any) -> list[int]:
    """Return the topics of `edited` that a topic of `model` has become."""
    n_earlier_edits = len(split_model(model).topic_step.edits_)
    return successors_of(topic, split_model(edited).topic_step.edits_[n_earlier_edits:])


def _names(options: Namespace, new_numbers: list[list[int]]) -> dict[int, str]:
    """Return each `--name` under its topic's new number."""
    names: dict[int, str] = {}
    for topic, name in options.name:
        earlier_name = names.setdefault(new_numbers[topic][0], name)
        if earlier_name != name:
            raise ValueError(
                f"Topic {topic} would be called both {earlier_name!r} and {name!r}. Give one "
                "--name for each topic, or for each merged group."
            )
    return names


def _dropped(options: Namespace) -> set[int]:
    return {topic for topics in options.drop for topic in topics}


def _check_numbers(options: Namespace, n_topics: int) -> None:
    """Refuse, before any work, numbers that are unknown or that ask for two things at once."""
    dropped = _dropped(options)
    named = {topic for topic, _ in options.name}
    merged = [topic for group in options.merge for topic in set(group)]
    split = [topic for topic, _ in options.split]
    changed = [*merged, *dropped, *split]
    check_topic_numbers([*changed, *named], n_topics)
    for topic, n_edits in Counter(changed).items():
        if n_edits > 1:
            raise ValueError(
                f"Topic {topic} is in more than one --merge, --drop or --split. Choose one, or "
                "edit the result again."
            )
    if dropped & named:
        raise ValueError(
            f"Topic {min(dropped & named)} is both named and dropped. Every number in one command "
            "means the topic as it was before the command."
        )
