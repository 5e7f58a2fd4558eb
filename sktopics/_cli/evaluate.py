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

_SHOWN = (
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
    """Run the command."""
    if options.out:
        check_file_name(options.out, TABLE_ENDINGS)
        claim_outputs([options.out], options, [options.corpus, options.stop_words])
    corpus = _load(options)
    if corpus.get("target") is None and not options.topics and options.protocol == "s2wtm":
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
    print(summarize(runs).filter(_SHOWN).to_string(index=False, float_format="{:.3f}".format))


def _make_any_model(name: str, options: Namespace) -> Any:
    """Return one of the classical baselines, or else one of this library's models."""
    classical = baselines()
    return classical[name.upper()] if name.upper() in classical else make_model(name, options)


def _load(options: Namespace) -> Any:
    """Return a corpus for `evaluate`. A file of the same name wins over a named corpus."""
    path = Path(options.corpus).expanduser()
    if options.corpus == "scipy_docs" and not path.exists():
        return {**load_scipy_docs(), "name": "scipy_docs"}
    is_prepared = (
        path.name == "corpus.tsv"
        or path.suffix == ".mat"
        or (path.is_dir() and any((path / name).exists() for name in ("corpus.tsv", "data.mat")))
    )
    is_name = not path.is_file() and options.corpus in list_corpora()
    if is_prepared or is_name or not (path.exists() or path.suffix):
        return fetch_corpus(options.corpus, progress=not options.quiet)
    documents = read_all(path, options, label_column=options.label_column)
    target = None
    if documents.labels is not None:
        numbers, _ = pd.factorize(read_labels(documents.labels, options), sort=True)
        target = np.where(numbers >= 0, numbers, np.nan)
    return {"data": documents.texts, "target": target, "name": path.name}
