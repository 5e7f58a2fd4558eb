"""Turn the options that commands share into readers, vectorizers and models."""

import re
import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

import sktopics
from sktopics._cli.output import say
from sktopics._models import model_class
from sktopics._pipeline import split_model
from sktopics.datasets import Documents, LemmaAnalyzer, read_documents

# Words of conversation and of web addresses that scikit-learn's list lets through.
_ENGLISH_FILLERS = (
    "actually aren com couldn didn doesn don edu hadn hasn haven http https isn just know let like "
    "maybe really say shouldn thing think wasn weren wouldn www yes"
)


def reading_options(options: Namespace) -> dict[str, Any]:
    """Return the arguments that `read_documents` and `iter_documents` share."""
    return {
        "text_column": options.text_column,
        "id_column": getattr(options, "id_column", None),
        "file_format": options.format,
        "encoding": options.encoding,
        "header": not options.no_header,
        "sheet": options.sheet,
    }


def describe_source(documents: Documents) -> str:
    """Name what the reader chose, so that a wrong guess is seen."""
    columns = " and ".join(map(repr, documents.text_columns))
    return f"column {columns}" + (f", read as {documents.encoding}" if documents.encoding else "")


def read_all(path: Any, options: Namespace, **columns: Any) -> Documents:
    """Read a whole file, and say what was found."""
    documents = read_documents(path, **reading_options(options), **columns)
    size = f"{len(documents):,} document{'s' * (len(documents) > 1)}"
    say(options, f"Read {size} from {path} ({describe_source(documents)}).")
    return documents


def read_with_groups(options: Namespace) -> Documents:
    """Read the file of `fit` or `edit`, with any groups and dates."""
    columns = ("group_column", "date_column", "date_format")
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


def make_vectorizer(options: Namespace, n_documents: int) -> CountVectorizer:
    """Return a vectorizer for the language, with limits that suit the size of the corpus."""
    extra: set[str] = set()
    if options.stop_words:
        lines = read_documents(options.stop_words, file_format="lines").texts
        extra = {word for line in lines for word in split_words(line.lower())}
    limits = {
        "min_df": options.min_df or (5 if n_documents >= 1000 else 2 if n_documents >= 50 else 1),
        "max_df": 0.5 if n_documents >= 200 else 1.0,
        "max_features": options.max_words,
    }
    language = options.language.lower()
    if language == "none":
        return CountVectorizer(stop_words=sorted(extra) or None, **limits)
    LemmaAnalyzer(language)("word")  # Rejects an unknown language, and lists the known ones.
    analyzer = LemmaAnalyzer(language, stop_words=sorted(_stop_words(language) | extra))
    return CountVectorizer(analyzer=analyzer, **limits)


def split_words(text: str) -> list[str]:
    """Split a list that someone typed, with commas, semicolons or spaces."""
    return re.findall(r"[^\s,;]+", text)


def _stop_words(language: str) -> set[str]:
    if language == "en":  # The package's English list drops subjects such as "computer".
        return {*ENGLISH_STOP_WORDS, *_ENGLISH_FILLERS.split()}
    import stop_words

    words = set(stop_words.safe_get_stop_words(language))
    if not words:
        warnings.warn(
            f"There is no list of stop words for {language!r}. Give one with --stop-words.",
            stacklevel=1,
        )
    return words


def make_model(name: str, options: Namespace) -> Any:
    """Return a registered model, with the training options set."""
    epochs = "auto" if options.epochs is None else options.epochs
    return model_class(name)(max_iter=epochs, device=options.device)
