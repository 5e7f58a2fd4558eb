"""What the quality benchmarks share: corpora, a resumable run, and a command line."""

import argparse
import gzip
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from sktopics.datasets import fetch_corpus, load_scipy_docs
from sktopics.embeddings import WordVectors
from sktopics.evaluation import evaluate, summarize

SEVEN = ["20ng_rebuilt", "bbc", "m10", "search_snippets", "pascal", "biomedical", "dblp"]
RESULTS = Path("results")


def held_file(name, required=True):
    """A file that `fetch_corpus` cannot download. doc/benchmarks.md says what each one holds."""
    path = Path(os.environ.get("SKTOPICS_DATA", ".")) / name
    if required and not path.exists():
        raise SystemExit(f"{path} is missing. Set SKTOPICS_DATA; see doc/benchmarks.md.")
    return path


def glove(required=True):
    path = held_file("glove/glove-50d-subset.txt.gz", required)
    return WordVectors.from_file(path) if path.exists() else None


def load(name):
    """A named corpus, the SciPy docstrings, or raw/NAME as texts with any labels and split."""
    if name == "scipy":
        return load_scipy_docs()
    if not name.startswith("raw/"):
        return fetch_corpus(name)
    with gzip.open(held_file(f"{name}.jsonl.gz"), "rt", encoding="utf-8") as lines:
        table = pd.DataFrame(map(json.loads, lines))
    fields = {"data": "text", "target": "label", "split": "split"}
    return {"name": name} | {k: table[c].tolist() for k, c in fields.items() if c in table}


def run(models, corpus, args, **options):
    """`evaluate`, with each row kept in results/ as it finishes."""
    models = {name: model for name, model in models.items() if args.only in name}
    if not models:
        return pd.DataFrame()
    for model in models.values():
        if "device" in model.get_params():
            model.set_params(device=args.device)
    options = {"seeds": args.seeds, "resume": RESULTS / "rows", **options}
    return evaluate(models, corpus, **options)


def top_words(model, corpus, n_words, seed=0):
    """Fit a model, or a pipeline that ends in one, and list each topic's best words."""
    step = model[-1] if isinstance(model, Pipeline) else model
    step.set_params(random_state=seed)
    model.fit(corpus.counts)
    return corpus.vocabulary[np.argsort(-step.components_, axis=1)[:, :n_words]].tolist()


def medians(*runs):
    runs = [rows for rows in runs if len(rows)]
    return summarize(pd.concat(runs), "median") if runs else pd.DataFrame()


def one_fit(corpus):
    """Options that halve the time: one fit, on 80% of the documents, gives every figure."""
    return {"protocol": "nstm", "n_topics": len(set(corpus["target"]))}


def show(table, columns=None):
    if len(table):
        table = table if columns is None else table[[c for c in columns if c in table]]
        print(table.to_string(index=False, float_format="{:.3f}".format), end="\n\n", flush=True)


def main(description, *experiments):
    named = {function.__name__: function for function in experiments}
    listing = "\n".join(f"  {name:12} {f.__doc__.splitlines()[0]}" for name, f in named.items())
    parser = argparse.ArgumentParser(
        description=f"{description}\n{listing}", formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("experiment", choices=named)
    parser.add_argument("--corpora", nargs="+", help="in place of the experiment's own")
    parser.add_argument("--only", default="", help="only the models with this in their name")
    parser.add_argument("--seeds", type=int, default=5, help="for all but the slow set-ups")
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    named[args.experiment](args)
