"""The command line's words on feedback and on news: the topics that they give, and their speed."""

import contextlib
import io
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import held_file, main, show
from held_out import FEEDBACK, RAW, medians, texts
from sklearn.metrics import normalized_mutual_info_score

import sktopics
from sktopics import _cli, metrics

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


def _seconds(file, setup, work):
    line = [sys.executable, "-c", TIMED.format(setup=setup, work=work), file]
    return float(subprocess.check_output(line))


def counting(args):
    """Seconds to count each corpus's words."""
    found = "lines = find_boilerplate(texts)"
    fitted = "import copy; fitted = copy.deepcopy(text.TextVectorizer().fit(texts))"
    cases = {
        "TextAnalyzer, counting": (found, "count(lines)"),
        "TextVectorizer.transform": (fitted, "fitted.transform(texts)"),
        "TextVectorizer.fit": ("", "text.TextVectorizer().fit(texts)"),
    }
    rows = []
    for corpus in (args.corpora or ["20news"]) * args.seeds:
        file = held_file(f"raw/{corpus}.jsonl.gz")
        for name, (setup, work) in cases.items():
            rows.append({"model": name, "corpus": corpus, "seconds": _seconds(file, setup, work)})
    show(medians(rows)["seconds"].unstack(sort=False).reset_index())


if __name__ == "__main__":
    main(__doc__, words, counting, seeds=3)
