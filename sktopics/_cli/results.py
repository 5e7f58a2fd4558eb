"""The files that `fit` and `edit` write."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import sktopics
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._base.files import atomic_paths
from sktopics._cli.answers import compare_groups, describe_trends, print_drivers
from sktopics._cli.claims import claim_outputs
from sktopics._cli.formats import check_folder_name
from sktopics._cli.labels import classifier_input, print_classes
from sktopics._cli.output import (
    BYTE_ORDER_MARK,
    open_csv,
    print_topics,
    report_options,
    say,
    write_csv,
)
from sktopics._cli.tables import tabulate_rows, tabulate_sentences
from sktopics.datasets import Documents
from sktopics.inspection import topic_table
from sktopics.report import TopicReport

_RESULTS = ("model.sktopics", "topics.csv", "documents.csv", "report.html")
# The tables that only some runs write, and how each one's header begins.
_FURTHER_TABLES = {
    "sentences.csv": "id,start,end,sentence,topic,name,",
    "drivers.csv": "topic,documents,mean,effect,low,high,",
    "trends.csv": "topic,change,low,high,q_value,",
    "effects.csv": "topic,term,estimate,low,high,",
}


def claim_results(options: Namespace, inputs: list[Any], is_by_sentence: bool) -> None:
    """Check, before any work, that the results can go to `--out` and harm none of `inputs`."""
    check_folder_name(options.out)
    is_wanted = {
        "sentences.csv": is_by_sentence,
        "drivers.csv": options.outcome_column,
        "trends.csv": options.date_column,
        "effects.csv": options.group_column,
    }
    names = [*_RESULTS, *(name for name in _FURTHER_TABLES if is_wanted[name])]
    claim_outputs([options.out / name for name in names], options, inputs)


def write_results(
    options: Namespace,
    model: Any,
    corpus: ModelledCorpus,
    documents: Documents,
    labels: np.ndarray | None,
    outcome: pd.Series | None,
    settings: dict[str, str],
    stability: Any = None,
) -> None:
    """Learn any labels, write all the files or none, and print the topics.

    `corpus` is what the model makes of the `documents`. The report lists the `settings`.
    """
    if labels is not None:
        say(options, "Learning the classes.")
        X = classifier_input(corpus, documents.texts)
        model = sktopics.TopicClassifier.from_topics(model, X, labels, unlabelled=())
    say(options, "Writing the results.")
    topics = topic_table(model, corpus, stability=stability)
    if "name" in topics:  # It follows the figures, and is blank where there is none.
        topics = topics.drop(columns="name").assign(name=corpus.parts.names)
        topics["share_of"] = topics.pop("share_of")
    report = _make_report(options, model, corpus, documents, outcome, settings, stability)
    further = _make_further_tables(options, corpus, documents, report)

    paths = [options.out / name for name in (*_RESULTS, *further)]
    with atomic_paths(paths) as (model_file, topics_file, documents_file, report_file, *others):
        sktopics.save(model, model_file)
        with open_csv(topics_file) as file:
            write_csv(topics.reset_index(), file)
        with open_csv(documents_file) as file:
            write_csv(tabulate_rows(model, corpus, documents, labels), file)
        report.write_html(report_file)
        for table, table_file in zip(further.values(), others, strict=True):
            with open_csv(table_file) as file:
                write_csv(table, file)
    for name in _FURTHER_TABLES.keys() - further.keys():
        _remove_earlier_table(options, name)

    print_topics(topics)
    _describe_shares(options, corpus)
    if "drivers" in report.tables:
        print_drivers(report.tables["drivers"], options.outcome_column)
    if "trends" in report.tables:
        describe_trends(options, report.tables["trends"])
    elif options.date_column:
        say(options, "There are no trends: too few texts have a topic and different dates.")
    if labels is not None:
        print_classes(model, labels)
    names = ", ".join(path.name for path in paths)
    say(options, f"Wrote {names}. Open {options.out / 'report.html'} in a browser.")


def _make_further_tables(
    options: Namespace, corpus: ModelledCorpus, documents: Documents, report: TopicReport
) -> dict[str, pd.DataFrame]:
    """Return those of `_FURTHER_TABLES` that this run has, by their files' names."""
    tables = {f"{name}.csv": table for name, table in report.tables.items()}
    if corpus.is_by_sentence:
        tables["sentences.csv"] = tabulate_sentences(corpus, documents)
    if documents.groups is not None:
        tables["effects.csv"] = compare_groups(options, corpus, documents.groups)
    return {name: tables[name] for name in _FURTHER_TABLES if tables.get(name) is not None}


def _remove_earlier_table(options: Namespace, name: str) -> None:
    """Remove a further table of the results that were just overwritten, if they had it."""
    path = options.out / name
    if not (options.overwrite and path.is_file()) or path.samefile(options.file):
        return
    with path.open("rb") as file:
        is_ours = file.readline().startswith(f"{BYTE_ORDER_MARK}{_FURTHER_TABLES[name]}".encode())
    if is_ours:
        path.unlink()


def _describe_shares(options: Namespace, corpus: ModelledCorpus) -> None:
    """Say what the printed shares are of."""
    method = corpus.choose_method("auto")
    message = f"A share is of the {corpus.describe_share(method)}."
    n_without_topic = np.count_nonzero(~corpus.has_topic)
    if method == "mentions":
        message += " A text may mention several, so the shares need not add up to 100%."
    elif n_without_topic:
        message += f" The shares leave out {n_without_topic:,} document(s) that fit no topic."
    if corpus.text_weights is not None:
        message += " They are weighted."
    say(options, message)


def _make_report(
    options: Namespace,
    model: Any,
    corpus: ModelledCorpus,
    documents: Documents,
    outcome: pd.Series | None,
    settings: dict[str, str],
    stability: Any,
) -> TopicReport:
    source = options.file.absolute().name
    return TopicReport(
        model,
        corpus,
        title=options.title or f"Topics in {Path(source.removesuffix('.gz')).stem}",
        ids=documents.ids,
        groups=documents.groups,
        dates=documents.dates,
        outcome=outcome,
        stability=stability,
        settings={"source": source, "text column": ", ".join(documents.text_columns), **settings},
        **report_options(options),
    )
