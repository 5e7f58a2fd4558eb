"""The four files that `fit` and `edit` write."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import sktopics
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._base.files import atomic_paths
from sktopics._cli.claims import claim_outputs
from sktopics._cli.formats import check_folder_name
from sktopics._cli.labels import classifier_in, classifier_input, print_classes
from sktopics._cli.output import (
    EXCERPT_LENGTH,
    open_csv,
    print_topics,
    report_options,
    say,
    write_csv,
)
from sktopics._estimators.parts import topic_words
from sktopics.datasets import Documents
from sktopics.inspection import document_table, topic_table
from sktopics.report import TopicReport

_RESULTS = ("model.sktopics", "topics.csv", "documents.csv", "report.html")
_WORDS_BESIDE_A_DOCUMENT = 3  # of its topic


def claim_results(options: Namespace, inputs: list[Any]) -> None:
    """Check, before any work, that the results can go to `--out` and harm none of `inputs`."""
    check_folder_name(options.out)
    claim_outputs(_result_paths(options), options, inputs)


def write_results(
    options: Namespace,
    model: Any,
    corpus: ModelledCorpus,
    documents: Documents,
    labels: np.ndarray | None,
    settings: dict[str, str],
    stability: Any = None,
) -> None:
    """Learn any labels, write all four files or none, and print the topics.

    `corpus` is what the model makes of the `documents`. The report lists the `settings`.
    """
    if labels is not None:
        say(options, "Learning the classes.")
        X = classifier_input(corpus.by_text(), documents.texts)
        model = sktopics.TopicClassifier.from_topics(model, X, labels, unlabelled=())
    say(options, "Writing the results.")
    topics = topic_table(model, corpus, stability=stability)
    if "name" in topics:  # It goes last, and is blank where there is none, as `edit` reads it back.
        topics = topics.drop(columns="name").assign(name=corpus.parts.names)
    report = _make_report(options, model, corpus, documents, settings, stability)

    paths = _result_paths(options)
    with atomic_paths(paths) as (model_file, topics_file, documents_file, report_file):
        sktopics.save(model, model_file)
        with open_csv(topics_file) as file:
            write_csv(topics.reset_index(), file)
        with open_csv(documents_file) as file:
            write_csv(tabulate_rows(model, corpus, documents, labels), file)
        report.write_html(report_file)

    print_topics(topics)
    n_without_topic = np.count_nonzero(~corpus.has_topic)
    if n_without_topic:
        say(options, f"The shares leave out {n_without_topic:,} document(s) that fit no topic.")
    if labels is not None:
        print_classes(model, labels)
    say(options, f"Wrote {', '.join(_RESULTS)}. Open {paths[-1]} in a browser.")


def tabulate_rows(
    model: Any, corpus: ModelledCorpus, documents: Documents, labels: np.ndarray | None = None
) -> pd.DataFrame:
    """Return the table of documents.csv, which has a row for each row of the user's file."""
    corpus = corpus.by_text()
    placed = document_table(model, corpus).reset_index(drop=True)
    headings = dict(enumerate(topic_words(corpus.parts, _WORDS_BESIDE_A_DOCUMENT)))

    table = pd.DataFrame({"id": documents.ids})
    if documents.groups is not None:
        table["group"] = documents.groups
    if documents.dates is not None:
        table["date"] = documents.dates
    table = table.join(placed[["topic", "proportion"]])
    table["words"] = placed["topic"].map(headings)
    table["n_words"] = corpus.lengths.astype(int)
    table["excerpt"] = [" ".join(text[:EXCERPT_LENGTH].split()) for text in documents.texts]
    proportions = pd.DataFrame(corpus.proportions).add_prefix("topic_")
    table = table.join([proportions, placed[["name", "fit"]]])
    if labels is not None:
        table = table.assign(label=labels)
    classifier = classifier_in(model)
    if classifier is not None:
        table = table.join(classifier.prediction_table(classifier_input(corpus, documents.texts)))
    return table


def _result_paths(options: Namespace) -> list[Path]:
    return [options.out / name for name in _RESULTS]


def _make_report(
    options: Namespace,
    model: Any,
    corpus: ModelledCorpus,
    documents: Documents,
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
        stability=stability,
        settings={"source": source, "text column": ", ".join(documents.text_columns), **settings},
        **report_options(options),
    )
