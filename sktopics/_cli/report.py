"""`sktopics report`: apply a saved model to new documents, and compare them with earlier ones."""

import warnings
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np

from sktopics._analysis.changes import Comparison
from sktopics._analysis.corpus import read_corpus
from sktopics._analysis.intervals import SHOWN_CONFIDENCE
from sktopics._analysis.snapshots import Snapshot, snapshot_of_proportions
from sktopics._cli.answers import check_scale
from sktopics._cli.findings import Findings
from sktopics._cli.inputs import load_text_model, model_path
from sktopics._cli.names import name_tables, with_typed_names
from sktopics._cli.record import Record, identify_topics
from sktopics._cli.remembered import read_as_before, read_usable_variables, remember_options
from sktopics._cli.results import claim_results, write_results
from sktopics._estimators.parts import ModelParts
from sktopics._estimators.splitting import Splitter
from sktopics._estimators.wrappers import split_model
from sktopics.datasets import read_documents

# A table of proportions does not tell how many of the fitted texts would have had no topic if they
# had been new. For a small fit, it can be this share of them.
_MOST_LOST_IF_NEW = 0.1


def run(options: Namespace) -> None:
    """Run the command."""
    path = model_path(options)
    typed_names = name_tables(options, path)
    model = load_text_model(path)
    parts = split_model(model)
    record = Record.beside(path)
    remembered = remember_options(options, record)
    is_by_sentence = parts.splitter == Splitter("sentences")
    claim_results(options, [options.file, path, *typed_names], is_by_sentence)
    before = _find_snapshot(record, parts, options)
    model = with_typed_names(model, typed_names, options)
    inputs = read_as_before(options, record, remembered)
    variables = read_usable_variables(options, inputs, remembered)
    is_same_outcome = options.outcome_column == record.options.get("outcome_column")
    note = check_scale(variables.outcome, record.top_rating) if is_same_outcome else None

    corpus = read_corpus(model, inputs.documents.texts)
    corpus = corpus.sampled_with(variables.cluster, variables.weights)
    findings = Findings(model, corpus, inputs, None, variables.outcome, record.settings)
    method = corpus.choose_count("auto")
    findings = replace(findings, note=note, method=method, earlier=record)
    if before is not None:
        findings = replace(findings, comparison=Comparison.of(before, corpus, SHOWN_CONFIDENCE))
    write_results(options, findings)


def _find_snapshot(record: Record, parts: ModelParts, options: Namespace) -> Snapshot | None:
    """Return the earlier documents' figures, or None if the model was saved without results."""
    if record.snapshot is not None:
        if record.topics != identify_topics(parts):
            raise _other_model_error(options)
        return record.snapshot
    if record.folder is not None and (record.folder / "documents.csv").is_file():
        return _read_snapshot(record.folder / "documents.csv", parts.n_topics, options)
    warnings.warn(
        f"{options.model} has no earlier results beside it, so there is nothing to compare with.",
        stacklevel=1,
    )
    return None


def _read_snapshot(path: Path, n_topics: int, options: Namespace) -> Snapshot:
    """Return what a documents.csv tells of its documents, for results that have no record."""
    rows: list[list[str]] = []
    table = read_documents(path, text_column="topic", on_row=lambda row: rows.append(list(row)))
    places = [place for place, name in enumerate(table.columns) if _is_proportion(name)]
    if len(places) != n_topics:
        raise _other_model_error(options)
    try:  # A spreadsheet may have saved the table with decimal commas.
        proportions = np.array([[row[k].replace(",", ".") for k in places] for row in rows], float)
    except (ValueError, IndexError):
        raise _other_model_error(options) from None
    has_topic = np.array([cell != "" for cell in table.texts])
    return snapshot_of_proportions(proportions, has_topic, SHOWN_CONFIDENCE, _MOST_LOST_IF_NEW)


def _is_proportion(column: str) -> bool:
    return column.startswith("topic_") and column.removeprefix("topic_").isdecimal()


def _other_model_error(options: Namespace) -> ValueError:
    return ValueError(
        f"The results beside {model_path(options)} are not those of its topics, or have been "
        f"changed. Make them again with: sktopics edit {options.model} EARLIER_FILE --out FOLDER"
    )
