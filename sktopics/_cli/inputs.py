"""Turn the options that commands share into readers and models."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import sktopics
from sktopics._cli.output import EXCERPT_LENGTH, say
from sktopics._estimators.registry import model_class
from sktopics._estimators.wrappers import split_model
from sktopics._readers import read_column_names
from sktopics._readers.columns import name_key
from sktopics.datasets import Documents, read_documents

# The columns of documents.csv and topics.csv that look like documents, and what each really holds.
_RESULT_TEXTS = {"excerpt": "only the start of each text", "words": "the topics' top words"}
# Any two of these beside such a column mark a table of results, even if others were deleted.
_RESULT_FIGURES = ("proportion", "n_words", "topic_0", "fit", "share", "coherence")


def reading_options(options: Namespace) -> dict[str, Any]:
    """Return the arguments that `read_documents` and `iter_documents` share."""
    return {
        "text_column": options.text_column,
        "id_column": getattr(options, "id_column", None),
        "file_format": options.format,
        "encoding": options.encoding,
        "header": not options.no_header,
        "sheet": options.sheet,
        "quoted": options.quoted,
    }


def describe_source(documents: Documents) -> str:
    """Name what the reader chose, so that a wrong guess is seen."""
    columns = " and ".join(map(repr, documents.text_columns))
    return f"column {columns}" + (f", read as {documents.encoding}" if documents.encoding else "")


def describe_skipped(documents: Documents) -> str:
    """Return a sentence on the rows that were no documents, or nothing if there were none."""
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in documents.skipped.items())
    return f" Skipped {documents.skipped.total():,} row(s): {reasons}." if reasons else ""


def read_all(path: Any, options: Namespace, **columns: Any) -> Documents:
    """Read a whole file, and say what was found."""
    documents = read_documents(path, **reading_options(options), **columns)
    refuse_own_results(path, documents, options)
    size = "1 document" if len(documents) == 1 else f"{len(documents):,} documents"
    say(
        options,
        f"Read {size} from {path} ({describe_source(documents)}).{describe_skipped(documents)}",
    )
    return documents


def refuse_own_results(path: Path, documents: Documents, options: Namespace) -> None:
    """Refuse documents that were read from a table of results, whatever its file is called."""
    for column in documents.text_columns:
        content = _RESULT_TEXTS.get(name_key(column))
        if content is None:
            continue
        columns = set(
            read_column_names(
                path,
                file_format=options.format,
                encoding=documents.encoding,
                sheet=options.sheet,
                quoted=options.quoted,
                text_columns=documents.text_columns,
            )
        )
        has_our_figures = len(columns & set(map(name_key, _RESULT_FIGURES))) >= 2
        # The figures may have been deleted, as to make room for labels.
        has_our_cut = "id" in columns and max(map(len, documents.texts)) == EXCERPT_LENGTH
        if has_our_figures or has_our_cut:
            raise ValueError(
                f"{path} is a table of results from sktopics: its column {column!r} holds "
                f"{content}. Give the original file of documents. To use that column all the "
                "same, rename it."
            )


def read_with_groups(options: Namespace) -> Documents:
    """Read the file of `fit` or `edit`, with any groups, labels and dates."""
    columns = ("group_column", "label_column", "date_column", "date_format")
    return read_all(options.file, options, **{name: getattr(options, name) for name in columns})


def model_path(options: Namespace) -> Path:
    """Return the model's file, which may have been given by its folder."""
    return options.model / "model.sktopics" if options.model.is_dir() else options.model


def load_text_model(path: Path) -> Any:
    """Load a model that takes texts."""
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
    """Return a registered model, with the training options set."""
    epochs = "auto" if options.epochs is None else options.epochs
    return model_class(name)(max_iter=epochs, device=options.device)
