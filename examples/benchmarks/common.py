"""What the quality benchmarks share: corpora, a resumable run, and a command line."""

import argparse
import os
from pathlib import Path

import pandas as pd

import sktopics
from sktopics._analysis.refits import configure
from sktopics._estimators.wrappers import split_model
from sktopics.datasets import fetch_corpus, load_scipy_docs
from sktopics.embeddings import WordVectors, encode_documents
from sktopics.evaluation import baselines, evaluate, summarize

SEVEN = ["20ng_rebuilt", "bbc", "m10", "search_snippets", "pascal", "biomedical", "dblp"]
RESULTS = Path("results")
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def held_file(name, required=True):
    """A file that `fetch_corpus` cannot download. doc/quality.md says what each one holds."""
    path = Path(os.environ.get("SKTOPICS_DATA", ".")) / name
    if required and not path.exists():
        raise SystemExit(f"{path} is missing. Set SKTOPICS_DATA; see doc/quality.md.")
    return path


def glove(required=True):
    path = held_file("glove/glove-50d-subset.txt.gz", required)
    return WordVectors.from_file(path) if path.exists() else None


def vectors_of(documents, corpus, part, **options):
    """The encoder's vectors for a part of a corpus, which are kept in results/vectors/."""
    kept = RESULTS / "vectors" / f"{corpus}.{part}.npz"
    return encode_documents(documents["text"], ENCODER, cache=kept, **options)


def read_lines(name):
    return pd.read_json(held_file(f"{name}.jsonl.gz"), lines=True, dtype=False)


def load(name):
    """A named corpus, the SciPy docstrings, or raw/NAME as texts with any labels and split."""
    if name == "scipy":
        return load_scipy_docs()
    if not name.startswith("raw/"):
        return fetch_corpus(name)
    table = read_lines(name)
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


def model_named(name):
    """S2WTM, NSTM, LDA, NMF or LSI, with default settings."""
    return baselines().get(name) or getattr(sktopics, f"{name}Transformer")()


def top_words(name, corpus, n_topics, n_words, seed=0):
    """Fit the named model, and list each topic's best words."""
    model = configure(model_named(name), seed, n_topics).fit(corpus.counts)
    return split_model(model, corpus.vocabulary).top_words(n_words)


def medians(*runs):
    runs = [rows for rows in runs if len(rows)]
    return summarize(pd.concat(runs), "median") if runs else pd.DataFrame()


def figures_of(name, table):
    """One corpus's figures, from lists in the order of SEVEN. 20ng shares its stand-in's."""
    name = SEVEN[0] if name == "20ng" else name
    if name not in SEVEN:
        raise SystemExit(f"No figures are published for {name}. Choose from {', '.join(SEVEN)}.")
    return {figure: values[SEVEN.index(name)] for figure, values in table.items()}


def one_fit(corpus):
    """Options that halve the time: one fit, on 80% of the documents, gives every figure."""
    return {"protocol": "nstm", "n_topics": len(set(corpus["target"]))}


def show(table, columns=None):
    if len(table):
        table = table if columns is None else table[[c for c in columns if c in table]]
        print(table.to_string(index=False, float_format="{:.3f}".format), end="\n\n", flush=True)


def main(description, *experiments, seeds=5):
    named = {function.__name__: function for function in experiments}
    listing = "\n".join(f"  {name:12} {f.__doc__.splitlines()[0]}" for name, f in named.items())
    parser = argparse.ArgumentParser(
        description=f"{description}\n{listing}", formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("experiment", choices=named)
    parser.add_argument("--corpora", nargs="+", help="in place of the experiment's own")
    parser.add_argument("--only", default="", help="only the models with this in their name")
    parser.add_argument("--seeds", type=int, default=seeds, help="for all but the slow set-ups")
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    named[args.experiment](args)
