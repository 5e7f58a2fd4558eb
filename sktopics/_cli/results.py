"""The files that `fit` and `edit` write."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

import sktopics
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._base.files import atomic_paths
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
_SENTENCES = "sentences.csv"  # a further result of a model of sentences
_SENTENCES_HEADER = f"{BYTE_ORDER_MARK}id,start,end,sentence,topic,name,".encode()


def claim_results(options: Namespace, inputs: list[Any], is_by_sentence: bool) -> None:
    """Check, before any work, that the results can go to `--out` and harm none of `inputs`."""
    check_folder_name(options.out)
    claim_outputs(_result_paths(options, is_by_sentence), options, inputs)


def write_results(
    options: Namespace,
    model: Any,
    corpus: ModelledCorpus,
    documents: Documents,
    labels: np.ndarray | None,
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
    report = _make_report(options, model, corpus, documents, settings, stability)

    paths = _result_paths(options, corpus.is_by_sentence)
    with atomic_paths(paths) as (model_file, topics_file, documents_file, report_file, *others):
        sktopics.save(model, model_file)
        with open_csv(topics_file) as file:
            write_csv(topics.reset_index(), file)
        with open_csv(documents_file) as file:
            write_csv(tabulate_rows(model, corpus, documents, labels), file)
        report.write_html(report_file)
        for sentences_file in others:
            with open_csv(sentences_file) as file:
                write_csv(tabulate_sentences(corpus, documents), file)
    if not corpus.is_by_sentence:
        _remove_earlier_sentences(options)

    print_topics(topics)
    _describe_shares(options, corpus)
    if labels is not None:
        print_classes(model, labels)
    names = ", ".join(path.name for path in paths)
    say(options, f"Wrote {names}. Open {options.out / 'report.html'} in a browser.")


def _remove_earlier_sentences(options: Namespace) -> None:
    """Remove the table of sentences of the results that were just overwritten, if they had one."""
    path = options.out / _SENTENCES
    if not (options.overwrite and path.is_file()) or path.samefile(options.file):
        return
    with path.open("rb") as file:
        is_ours = file.readline().startswith(_SENTENCES_HEADER)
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
    say(options, message)


def _result_paths(options: Namespace, is_by_sentence: bool) -> list[Path]:
    names = [*_RESULTS, _SENTENCES] if is_by_sentence else _RESULTS
    return [options.out / name for name in names]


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
