"""The files that `fit`, `edit` and `report` write."""

import os
import shlex
import subprocess
from argparse import Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import sktopics
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.groups import describe_span
from sktopics._analysis.intervals import SHOWN_CONFIDENCE
from sktopics._analysis.snapshots import take_snapshot
from sktopics._base.files import atomic_paths, scratch_folder
from sktopics._cli import answers
from sktopics._cli.claims import claim_outputs
from sktopics._cli.findings import Findings
from sktopics._cli.formats import check_folder_name
from sktopics._cli.labels import print_classes
from sktopics._cli.output import (
    BYTE_ORDER_MARK,
    open_csv,
    print_topics,
    report_options,
    say,
    write_csv,
)
from sktopics._cli.record import RECORD_FILE, Record, identify_topics
from sktopics._cli.remembered import options_to_remember
from sktopics._cli.sheets import documents_step, further_steps
from sktopics._cli.tables import tabulate_rows, tabulate_sentences
from sktopics._cli.workbook_process import workbook_steps
from sktopics.inspection import topic_table
from sktopics.report import TopicReport

_RESULTS = (
    "model.sktopics",
    "topics.csv",
    "documents.csv",
    "report.html",
    "results.xlsx",
    RECORD_FILE,
)
# The tables that only some runs write, and how each one's header begins.
_FURTHER_TABLES = {
    "sentences.csv": "id,start,end,sentence,topic,name,",
    "drivers.csv": "topic,documents,mean,effect,low,high,",
    "trends.csv": "topic,change,low,high,q_value,",
    "effects.csv": "topic,term,estimate,low,high,",
    "changes.csv": "topic,before,after,low,high,",
}
# The settings of a fit that still hold after any edit.
_KEPT_FACTS = ("language", "encoder")


def claim_results(options: Namespace, inputs: list[Any], is_by_sentence: bool) -> None:
    """Check, before any work, that the results can go to `--out` and harm none of `inputs`."""
    check_folder_name(options.out)
    is_wanted = {
        "sentences.csv": is_by_sentence,
        "drivers.csv": options.outcome_column,
        "trends.csv": options.date_column,
        "effects.csv": options.group_column,
        "changes.csv": options.command == "report",
    }
    names = [*_RESULTS, *(name for name in _FURTHER_TABLES if is_wanted[name])]
    claim_outputs([options.out / name for name in names], options, inputs)


def write_results(options: Namespace, findings: Findings) -> None:
    """Write all the files or none, and print the topics and the answers."""
    say(options, "Writing the results.")
    findings = replace(findings, method=findings.corpus.choose_method(findings.method))
    with scratch_folder(options.out / "results.xlsx", mode=0o700) as folder:
        tables = _write_files(options, findings, folder)
        further = [name for name in _FURTHER_TABLES if Path(name).stem in tables]
        names = [*_RESULTS, *further]
        with atomic_paths([options.out / name for name in names]) as scratches:
            for name, scratch in zip(names, scratches, strict=True):
                (folder / name).replace(scratch)
    for name in _FURTHER_TABLES.keys() - further:
        _remove_earlier_table(options, name)

    _print_answers(options, findings, tables)
    say(options, f"Wrote {', '.join(names)}. Open {options.out / 'report.html'} in a browser.")


def _write_files(options: Namespace, findings: Findings, folder: Path) -> dict[str, pd.DataFrame]:
    """Write the results into a scratch folder, and return their tables."""
    documents, rows = findings.inputs
    with workbook_steps(folder / "results.xlsx", rows.n_bytes) as add_step:
        by_row = tabulate_rows(findings.model, findings.corpus, documents, findings.labels)
        add_step(documents_step(options, findings, by_row))
        report = _make_report(options, findings)
        tables = {"documents": by_row, **_make_tables(options, findings, report)}
        for step in (*further_steps(findings, tables, report), None):
            add_step(step)

        sktopics.save(findings.model, folder / "model.sktopics")
        for name in ("topics.csv", "documents.csv", *_FURTHER_TABLES):
            if Path(name).stem in tables:
                with open_csv(folder / name) as file:
                    write_csv(tables[Path(name).stem], file)
        report.write_html(folder / "report.html")
        _make_record(options, findings).write(folder / RECORD_FILE)
    return tables


def _make_report(options: Namespace, findings: Findings) -> TopicReport:
    documents = findings.inputs.documents
    source = options.file.absolute().name
    facts = {"source": source, "text column": ", ".join(documents.text_columns)}
    return TopicReport(
        findings.model,
        findings.corpus,
        title=options.title or f"Topics in {Path(source.removesuffix('.gz')).stem}",
        ids=documents.ids,
        groups=documents.groups,
        dates=documents.dates,
        outcome=findings.outcome,
        stability=findings.stability,
        method=findings.method,
        settings=facts | findings.settings,
        note=findings.note,
        before=findings.comparison,
        how_to_add=partial(_command_that_adds, options),
        **report_options(options),
    )


def _make_tables(
    options: Namespace, findings: Findings, report: TopicReport
) -> dict[str, pd.DataFrame]:
    """Return this run's tables but that of the documents, by the names of their files or sheets."""
    corpus = findings.corpus
    documents = findings.inputs.documents
    topics = topic_table(
        findings.model, corpus, stability=findings.stability, method=findings.method
    )
    if "name" in topics:  # It follows the figures, and is blank where there is none.
        topics = topics.drop(columns="name").assign(name=corpus.parts.names)
        topics["share_of"] = topics.pop("share_of")
    tables = {"topics": topics.reset_index(), **report.tables}
    if corpus.is_by_sentence:
        tables["sentences"] = tabulate_sentences(corpus, documents)
    if documents.groups is not None:
        effects = answers.compare_groups(options, corpus, documents.groups, findings.method)
        if effects is not None:
            tables["effects"] = effects
    return tables


def _make_record(options: Namespace, findings: Findings) -> Record:
    corpus = findings.corpus
    documents = findings.inputs.documents
    source = options.file.absolute().name
    method = corpus.choose_count("auto")
    if findings.comparison is not None and findings.comparison.after.method == method:
        snapshot = findings.comparison.after
    else:
        snapshot = take_snapshot(corpus, method, SHOWN_CONFIDENCE)
    span = None
    if documents.dates is not None and documents.dates.notna().any():
        span = describe_span(documents.dates.min(), documents.dates.max())
    return Record(
        file=source,
        options=options_to_remember(options, findings.earlier),
        text_columns=list(documents.text_columns),
        settings={name: fact for name, fact in findings.settings.items() if name in _KEPT_FACTS},
        method=findings.method,
        top_rating=answers.find_top_rating(findings.outcome),
        topics=identify_topics(corpus.parts),
        snapshot=replace(snapshot, source=source, span=span),
    )


def _command_that_adds(options: Namespace, n_topics: int) -> str:
    """Return the command that gives so many new subjects of these results topics of their own."""
    folder = options.out if options.out.name not in ("", "..") else options.out.resolve()
    words = [
        "sktopics",
        "edit",
        folder,
        options.file,
        "--add",
        n_topics,
        "--out",
        f"{folder}-added",
    ]
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(map(str, words))


def _remove_earlier_table(options: Namespace, name: str) -> None:
    """Remove a further table of the results that were just overwritten, if they had it."""
    path = options.out / name
    if not (options.overwrite and path.is_file()) or path.samefile(options.file):
        return
    with path.open("rb") as file:
        is_ours = file.readline().startswith(f"{BYTE_ORDER_MARK}{_FURTHER_TABLES[name]}".encode())
    if is_ours:
        path.unlink()


def _print_answers(options: Namespace, findings: Findings, tables: dict[str, pd.DataFrame]) -> None:
    print_topics(tables["topics"].set_index("topic"))
    _describe_shares(options, findings.corpus, findings.method)
    if "changes" in tables:
        subjects = tables["new subjects"]
        answers.print_changes(tables["changes"])
        command = _command_that_adds(options, len(subjects))
        answers.print_new_subjects(tables["no topic"], subjects, command)
    if "drivers" in tables:
        answers.print_drivers(tables["drivers"], options.outcome_column)
    if "trends" in tables:
        answers.describe_trends(options, tables["trends"])
    elif options.date_column:
        say(options, "There are no trends: too few texts have a topic and different dates.")
    if findings.has_new_classes:
        assert findings.labels is not None
        print_classes(findings.model, findings.labels)


def _describe_shares(options: Namespace, corpus: ModelledCorpus, method: str) -> None:
    """Say what the printed shares are of."""
    message = f"A share is of the {corpus.describe_share(method)}."
    n_without_topic = np.count_nonzero(~corpus.has_topic)
    if method == "mentions":
        message += " A text may mention several, so the shares need not add up to 100%."
    elif n_without_topic:
        message += f" The shares leave out {n_without_topic:,} document(s) that fit no topic."
    if corpus.text_weights is not None:
        message += " They are weighted."
    say(options, message)
