"""The command line's words on the raw corpora: the topics that they give, and their speed."""

import contextlib
import io
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from common import main, read_lines, show
from held_out import RAW, medians, texts
from sklearn.metrics import normalized_mutual_info_score

import sktopics
from sktopics import _cli, metrics
from sktopics.datasets import LemmaAnalyzer
from sktopics.text import TextAnalyzer, find_boilerplate


def fitted(train, *options):
    with TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        train[["text"]].to_json(file := Path(folder, "train.jsonl"), orient="records", lines=True)
        _cli.main(["fit", *map(str, [file, "--out", folder, "--quiet", "--traceback", *options])])
        return sktopics.load(Path(folder, "model.sktopics"))


def words(args):
    """Held-out NMI and heading accuracy of `sktopics fit`, with a topic for each label."""
    rows = []
    for corpus in args.corpora or RAW:
        train, test, _ = texts(corpus)
        options = ["--topics", train["label"].nunique(), "--device", args.device]
        for name in (name for name in ("S2WTM", "NSTM") if args.only in name):
            for seed in range(args.seeds):
                model = fitted(train, *options, "--model", name.lower(), "--random-state", seed)
                X, X_test = (model.vectorizer_.transform(part["text"]) for part in (train, test))
                taught = {"train_texts": X, "train_labels": train["label"]}
                topics, columns = model.model_.top_words(10), model.model_.vocabulary_
                largest = model.model_.transform(X_test).argmax(axis=1)
                figures = {
                    "nmi": normalized_mutual_info_score(test["label"], largest),
                    "headings": metrics.heading_accuracy(
                        topics, X_test, test["label"], vocabulary=columns, **taught
                    ),
                }
                rows.append({"model": name, "corpus": corpus, **figures})
        show(medians(rows).xs(corpus, level="corpus", drop_level=False).reset_index())


def _seconds(corpus):
    """The two take turns, on 200 texts at a time, so that a slow spell of the machine hits both."""
    documents = read_lines(f"raw/{corpus}")["text"].tolist()
    both = [
        LemmaAnalyzer(stop_words="english"),
        TextAnalyzer(boilerplate=find_boilerplate(documents)),
    ]
    seconds = {type(analyzer).__name__: 0.0 for analyzer in both}
    for analyzer in both:
        analyzer("loads the dictionary")
    for first in range(0, len(documents), 200):
        both.reverse()
        for analyzer in both:
            start = time.perf_counter()
            list(map(analyzer, documents[first : first + 200]))
            seconds[type(analyzer).__name__] += time.perf_counter() - start
    return seconds


def analyzers(args):
    """Seconds to find each corpus's words. Every run has a new process, with nothing cached."""
    rows = []
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for corpus in (args.corpora or RAW) * args.seeds:
            for name, seconds in pool.submit(_seconds, corpus).result().items():
                rows.append({"model": name, "corpus": corpus, "seconds": seconds})
    show(medians(rows)["seconds"].unstack(sort=False).reset_index())


if __name__ == "__main__":
    main(__doc__, words, analyzers, seeds=3)
