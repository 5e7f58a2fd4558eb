"""Turn the options that commands share into readers and models."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import sktopics
from sktopics._cli.output import say
from sktopics._models import model_class
from sktopics._pipeline import split_model
from sktopics.datasets import Documents, read_documents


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
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in documents.skipped.items())
    return f" Skipped {documents.skipped.total():,} row(s): {reasons}." if reasons else ""


def read_all(path: Any, options: Namespace, **columns: Any) -> Documents:
    """Read a whole file, and say what was found."""
    documents = read_documents(path, **reading_options(options), **columns)
    size = f"{len(documents):,} document{'s' * (len(documents) > 1)}"
    say(
        options,
        f"Read {size} from {path} ({describe_source(documents)}).{describe_skipped(documents)}",
    )
    return documents


def read_with_groups(options: Namespace) -> Documents:
    """Read the file of `fit` or `edit`, with any groups, labels and dates."""
    columns = ("group_column", "label_column", "date_column", "date_format")
    return read_all(options.file, options, **{name: getattr(options, name) for name in columns})


def model_path(options: Namespace) -> Path:
    return options.model / "model.sktopics" if options.model.is_dir() else options.model


def load_text_model(path: Path) -> Any:
    """Load a model that takes texts."""
    model = sktopics.load(path)
    vectorizer = split_model(model).vectorizer
    if vectorizer is None:
        raise ValueError(
            f"The model in {path} takes word counts. Save it with its vectorizer, in a pipeline."
        )
    if vectorizer.input != "content":
        raise ValueError(f"The model in {path} opens files by name. It needs input='content'.")
    return model


def make_model(name: str, options: Namespace) -> Any:
    """Return a registered model, with the training options set."""
    epochs = "auto" if options.epochs is None else options.epochs
    return model_class(name)(max_iter=epochs, device=options.device)
