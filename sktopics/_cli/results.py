"""The four files that `fit` and `edit` write."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import sktopics
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._base.files import atomic_paths
from sktopics._cli.claims import claim_outputs
from sktopics._cli.formats import check_folder_name
from sktopics._cli.labels import Labels, print_classes, with_predictions
from sktopics._cli.output import (
    document_table,
    open_csv,
    print_topics,
    report_options,
    say,
    write_csv,
)
from sktopics._cli.passages import Rows
from sktopics.inspection import topic_table
from sktopics.report import TopicReport

_RESULTS = ("model.sktopics", "topics.csv", "documents.csv", "report.html")


def result_paths(options: Namespace) -> list[Path]:
    return [options.out / name for name in _RESULTS]


def claim_results(options: Namespace, inputs: list[Any]) -> None:
    """Check, before any work, that the results can go to `--out` and harm none of `inputs`."""
    check_folder_name(options.out)
    claim_outputs(result_paths(options), options, inputs)


def write_results(
    options: Namespace,
    model: Any,
    corpus: ModelledCorpus,
    rows: Rows,
    notes: dict[str, str],
    labels: Labels | None,
    stability: Any = None,
) -> None:
    """Write them all or none, and print the topics. `notes` go among the report's settings."""
    by_document = rows.by_document(corpus)
    table = document_table(by_document, rows.documents)
    if labels:
        say(options, "Learning the classes.")
        model, table = labels.classifier(model, by_document), table.assign(label=labels.given())
    say(options, "Writing the results.")
    topics = topic_table(model, corpus, stability=stability)
    if "name" in topics:  # last, and blank where there is none, as `edit` reads it back
        topics = topics.drop(columns="name").assign(name=corpus.parts.names)
    source, paths = options.file.absolute().name, result_paths(options)
    documents = rows.units
    report = TopicReport(
        model,
        corpus,
        title=options.title or f"Topics in {Path(source.removesuffix('.gz')).stem}",
        note=rows.note,
        texts=documents.texts,
        ids=documents.ids,
        groups=documents.groups,
        dates=documents.dates,
        cluster=rows.sources,
        stability=stability,
        settings={"source": source, "text column": ", ".join(documents.text_columns), **notes},
        **report_options(options),
    )
    with atomic_paths(paths) as scratch:
        sktopics.save(model, scratch[0])
        with open_csv(scratch[1]) as file:
            write_csv(topics.reset_index(), file)
        with open_csv(scratch[2]) as file:
            write_csv(with_predictions(table, model, by_document), file)
        report.write_html(scratch[3])
    print_topics(topics)
    if n_unplaced := int((~corpus.has_topic).sum()):
        say(options, f"The shares leave out {n_unplaced:,} document(s) that fit no topic.")
    if labels:
        print_classes(model, labels)
    say(options, f"Wrote {', '.join(_RESULTS)}. Open {paths[3]} in a browser.")
