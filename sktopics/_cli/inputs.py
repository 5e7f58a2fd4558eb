"""Read the documents and the model that a command's options name."""

from argparse import Namespace
from pathlib import Path
from typing import Any, NamedTuple

import sktopics
from sktopics._cli.input_rows import InputRows, check_width
from sktopics._cli.output import EXCERPT_LENGTH, say
from sktopics._estimators.registry import model_class
from sktopics._estimators.wrappers import split_model
from sktopics._readers import read_column_names
from sktopics._readers.columns import name_key
from sktopics.datasets import Documents, read_documents

# The columns of documents.csv and topics.csv that look like documents, and what each really holds.
_RESULT_TEXTS = {"excerpt": "only the start of each text", "words": "the topics' top words"}

# Columns of figures in those tables.
_RESULT_FIGURES = ("proportion", "n_words", "topic_0", "fit", "share", "coherence")

# This many of them mark a table of results. Others may have been deleted, and one may be chance.
_LEAST_RESULT_FIGURES = 2


class Inputs(NamedTuple):
    """A file's documents, and all its cells for the workbook."""

    documents: Documents
    rows: InputRows


def reading_options(options: Namespace) -> dict[str, Any]:
    """Return the arguments that `read_documents` and `iter_documents` share."""
    return {
        "text_column": options.text_column,
        "id_column": getattr(options, "id_column", None),  # `evaluate` has no such flag.
        "file_format": options.format,
        "encoding": options.encoding,
        "header": options.header is not False,
        "sheet": options.sheet,
        "quoted": options.quoted,
    }


def describe_source(documents: Documents) -> str:
    """Return the column and the encoding that the reader chose, so that a wrong guess is seen."""
    description = "column " + " and ".join(map(repr, documents.text_columns))
    if documents.encoding:
        description += f", read as {documents.encoding}"
    return description


def describe_skipped(documents: Documents) -> str:
    """Return a space and a sentence on the rows that were no documents, or "" if none were."""
    if not documents.skipped:
        return ""
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in documents.skipped.items())
    return f" Skipped {documents.skipped.total():,} row(s): {reasons}."


def read_all(path: Path, options: Namespace, **columns: Any) -> Documents:
    """Read a whole file, and say what was found. `columns` go to `read_documents`."""
    documents = read_documents(path, **reading_options(options), **columns)
    refuse_own_results(path, documents, options)
    size = "1 document" if len(documents) == 1 else f"{len(documents):,} documents"
    source = describe_source(documents)
    say(options, f"Read {size} from {path} ({source}).{describe_skipped(documents)}")
    return documents


def refuse_own_results(path: Path, documents: Documents, options: Namespace) -> None:
    """Refuse documents that were read from a table of results, whatever its file is called."""
    for column in documents.text_columns:
        content = _RESULT_TEXTS.get(name_key(column))
        if content is not None and _is_table_of_results(path, documents, options):
            raise ValueError(
                f"{path} is a table of results from sktopics: its column {column!r} holds "
                f"{content}. Give the original file of documents. To use that column all the "
                "same, rename it."
            )


def _is_table_of_results(path: Path, documents: Documents, options: Namespace) -> bool:
    """Return whether the file has our columns of figures, or its texts are cut as ours are."""
    column_names = read_column_names(
        path,
        file_format=options.format,
        encoding=documents.encoding,
        sheet=options.sheet,
        quoted=options.quoted,
        text_columns=documents.text_columns,
    )
    figures = [name for name in _RESULT_FIGURES if name_key(name) in column_names]
    if len(figures) >= _LEAST_RESULT_FIGURES:
        return True
    # The figures may have been deleted, as to make room for labels.
    return "id" in column_names and max(map(len, documents.texts)) == EXCERPT_LENGTH


def read_inputs(options: Namespace) -> Inputs:
    """Read the file of `fit`, `edit` or `report`, with any other columns that the options name."""
    rows = InputRows(options.out / "results.xlsx", options.cleanup)
    documents = read_all(
        options.file,
        options,
        group_column=options.group_column,
        label_column=options.label_column,
        date_column=options.date_column,
        date_format=options.date_format,
        outcome_column=options.outcome_column,
        weight_column=options.weight_column,
        cluster_column=options.cluster_column,
        decimal=options.decimal,
        on_row=rows.add,
    )
    check_width(documents.columns)
    return Inputs(documents, rows)


def model_path(options: Namespace) -> Path:
    """Return the model's file, which may have been given by its folder."""
    if options.model.is_dir():
        return options.model / "model.sktopics"
    return options.model


def results_folder(model_path: Path) -> Path | None:
    """Return the folder of a model's file, unless the results there are another model's."""
    its_model = model_path.with_name("model.sktopics")
    return None if its_model.exists() and its_model != model_path else model_path.parent


def load_text_model(path: Path) -> Any:
    """Load a model, and raise a `ValueError` unless it takes the texts themselves."""
    model = sktopics.load(path)
    vectorizer = split_model(model).vectorizer
    if vectorizer is None:
        raise ValueError(
            f"The model in {path} takes word counts. Save it with its vectorizer, in a pipeline."
        )
    if getattr(vectorizer, "input", "content") != "content":
        raise ValueError(f"The model in {path} opens files by name. It needs input='content'.")
    return model


def make_model(name: str, options: Namespace) -> Any:
    """Return the unfitted model of this short name, with `--epochs` and `--device` set."""
    epochs = "auto" if options.epochs is None else options.epochs
    return model_class(name)(max_iter=epochs, device=options.device)
