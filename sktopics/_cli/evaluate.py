"""`sktopics evaluate`: compare models on a named corpus or a file."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sktopics._cli.claims import claim_outputs
from sktopics._cli.formats import TABLE_ENDINGS, check_file_name, table_writer
from sktopics._cli.inputs import make_model, read_all
from sktopics._cli.labels import read_labels
from sktopics._cli.output import say
from sktopics._cli.words import make_vectorizer
from sktopics.datasets import fetch_corpus, list_corpora, load_scipy_docs
from sktopics.evaluation import baselines, evaluate, summarize

# The columns of the summary that are printed. `--out` has all the figures.
_SHOWN_COLUMNS = (
    "model",
    "n_topics",
    "npmi",
    "cv",
    "diversity",
    "nmi",
    "svm_accuracy",
    "fit_seconds",
    "heading_accuracy",
)


def run(options: Namespace) -> None:
    """Fit each model with each seed, print a summary, and write every run to any `--out`."""
    if options.out:
        check_file_name(options.out, TABLE_ENDINGS)
        claim_outputs(
            [options.out], options, [options.corpus, options.stop_words, options.keep_words]
        )
    corpus = _load_corpus(options)
    # That protocol gives each model as many topics as there are classes.
    needs_classes = options.protocol == "s2wtm" and not options.topics
    if needs_classes and corpus.get("target") is None:
        raise ValueError("Give the number of --topics, or the classes with --label-column.")
    models = {name.upper(): _make_any_model(name, options) for name in options.models}
    vectorizer = None if "counts" in corpus else make_vectorizer(options)
    runs = evaluate(
        models,
        corpus,
        protocol=options.protocol,
        seeds=options.seeds,
        n_topics=options.topics or "protocol",
        vectorizer=vectorizer,
        resume=options.resume,
        progress=not options.quiet,
    )
    if options.out:
        with table_writer(options.out, "runs") as write:
            write(runs)
    statistic = "Median" if options.protocol == "s2wtm" else "Mean"
    say(options, f"{statistic} of {options.seeds} seed(s). Higher is better, except for seconds.")
    summary = summarize(runs).filter(_SHOWN_COLUMNS)
    print(summary.to_string(index=False, float_format="{:.3f}".format))


def _make_any_model(name: str, options: Namespace) -> Any:
    """Return one of the classical baselines, or else one of this library's models."""
    classical = baselines()
    if name.upper() in classical:
        return classical[name.upper()]
    return make_model(name, options)


def _load_corpus(options: Namespace) -> Any:
    """Return a corpus for `evaluate`. A file of the same name wins over a named corpus."""
    path = Path(options.corpus).expanduser()
    if options.corpus == "scipy_docs" and not path.exists():
        return {**load_scipy_docs(), "name": "scipy_docs"}
    if _is_for_fetch_corpus(options.corpus, path):
        return fetch_corpus(options.corpus, progress=not options.quiet)

    documents = read_all(path, options, label_column=options.label_column)
    target = None
    if documents.labels is not None:
        numbers, _ = pd.factorize(read_labels(documents.labels, options), sort=True)
        target = np.where(numbers >= 0, numbers, np.nan)  # pandas gives -1 for no label.
    return {"data": documents.texts, "target": target, "name": path.name}


def _is_for_fetch_corpus(corpus: str, path: Path) -> bool:
    """Return whether the argument names a corpus, or a path in OCTIS's or NSTM's prepared form."""
    if path.name == "corpus.tsv" or path.suffix == ".mat":
        return True
    if (path / "corpus.tsv").exists() or (path / "data.mat").exists():
        return True
    if not path.exists() and not path.suffix:
        return True  # If it is a mistyped name, the error lists the right ones.
    return not path.is_file() and corpus in list_corpora()
