"""The command line's words on feedback and on news: the topics that they give, and their speed."""

import contextlib
import io
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from common import held_file, main, released, show
from held_out import FEEDBACK, RAW, medians, texts
from sklearn.metrics import normalized_mutual_info_score

import sktopics
from sktopics import _cli, metrics

RELEASE = "e25dec5"  # version 0.2.0

# This runs in a new process, with nothing cached but the dictionary. It prints the seconds of WORK.
TIMED = """
import sys, time, pandas
from sklearn.feature_extraction.text import CountVectorizer
from sktopics import text
from sktopics.text import TextAnalyzer, find_boilerplate
texts = pandas.read_json(sys.argv[1], lines=True, dtype=False)["text"].tolist()
TextAnalyzer()("loads the dictionary")
def count(boilerplate):
    analyzer = TextAnalyzer(boilerplate=boilerplate)
    return CountVectorizer(analyzer=analyzer, min_df=5, max_df=0.5).fit(texts)
{setup}
start = time.perf_counter()
{work}
print(time.perf_counter() - start)
"""


def fitted(train, *options):
    with TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        train[["text"]].to_json(file := Path(folder, "train.jsonl"), orient="records", lines=True)
        _cli.main(["fit", *map(str, [file, "--out", folder, "--quiet", "--traceback", *options])])
        return sktopics.load(Path(folder, "model.sktopics"))


def words(args):
    """Held-out NMI and heading accuracy of `sktopics fit`, and the texts with no word."""
    rows = []
    for corpus in args.corpora or FEEDBACK + RAW:
        train, test, _ = texts(corpus)
        options = ["--topics", train["label"].nunique(), "--device", args.device]
        for name in (name for name in ("S2WTM", "NSTM") if args.only in name):
            for seed in range(args.seeds):
                model = fitted(train, *options, "--model", name.lower(), "--random-state", seed)
                X, X_test = (model.vectorizer_.transform(part["text"]) for part in (train, test))
                taught = {"train_texts": X, "train_labels": train["label"]}
                topics, columns = model.top_words(10), model.model_.vocabulary_
                largest = model.model_.transform(X_test).argmax(axis=1)
                figures = {
                    "nmi": normalized_mutual_info_score(test["label"], largest),
                    "percent_empty": 100 * np.mean(X_test.getnnz(axis=1) == 0),
                    "headings": metrics.heading_accuracy(
                        topics, X_test, test["label"], vocabulary=columns, **taught
                    ),
                }
                rows.append({"model": name, "corpus": corpus, **figures})
        show(medians(rows).xs(corpus, level="corpus", drop_level=False).reset_index())


def _seconds(package, file, setup, work):
    line = [sys.executable, "-P", "-c", TIMED.format(setup=setup, work=work), file]
    return float(subprocess.check_output(line, env=os.environ | {"PYTHONPATH": str(package)}))


def counting(args):
    """Seconds to count each corpus's words, beside the analyzer of version 0.2.0."""
    root = Path(__file__).resolve().parents[2]
    found = "lines = find_boilerplate(texts)"
    fitted = "import copy; fitted = copy.deepcopy(text.TextVectorizer().fit(texts))"
    rows = []
    with released(RELEASE) as old:
        cases = {
            "0.2.0, counting": (old, found, "count(lines)"),
            "0.2.0, with find_boilerplate": (old, "", "count(find_boilerplate(texts))"),
            "TextAnalyzer, counting": (root, found, "count(lines)"),
            "TextVectorizer.transform": (root, fitted, "fitted.transform(texts)"),
            "TextVectorizer.fit": (root, "", "text.TextVectorizer().fit(texts)"),
        }
        for corpus in (args.corpora or ["20news"]) * args.seeds:
            file = held_file(f"raw/{corpus}.jsonl.gz")
            for name, (package, setup, work) in cases.items():
                seconds = _seconds(package, file, setup, work)
                rows.append({"model": name, "corpus": corpus, "seconds": seconds})
    show(medians(rows)["seconds"].unstack(sort=False).reset_index())


def upgrade(args):
    """The percentage of documents that keep their topic in a model that version 0.2.0 saved."""
    with released(RELEASE) as old:
        for corpus in args.corpora or FEEDBACK + RAW:
            train = texts(corpus)[0]
            train[["text"]].to_json(old / "train.jsonl", orient="records", lines=True)
            line = [sys.executable, "-m", "sktopics", "fit", "train.jsonl", "--out", corpus]
            subprocess.run(line, cwd=old, check=True, capture_output=True)
            before = pd.read_csv(old / corpus / "documents.csv")["topic"].fillna(-1)
            model = sktopics.load(old / corpus / "model.sktopics")
            after = sktopics.TopicVectorizer.from_fitted(model).predict(train["text"])
            print(f"{corpus}: {np.mean(before == after):.2%}", flush=True)


if __name__ == "__main__":
    main(__doc__, words, counting, upgrade, seeds=3)
