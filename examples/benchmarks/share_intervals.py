"""Check the shares and 95% intervals of `prevalence` where the truth is known.

For `sampling` and `refits`, groups with uneven mixes of topics are drawn from a planted population.
A document's true topic is its largest planted one.
"""

import numpy as np
import pandas as pd
from common import held_file, main, model_named, show
from held_out import counter, parts
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from sktopics._analysis.refits import configure
from sktopics._estimators.wrappers import split_model
from sktopics.datasets import make_topics
from sktopics.inspection import prevalence
from sktopics.text import split_passages

N_TOPICS = 8
CORPORA = {
    "clean": {"document_length": 50, "doc_topic_prior": 0.02},
    "mixed": {"document_length": 50, "doc_topic_prior": 0.1},
    "short": {"document_length": 12, "doc_topic_prior": 0.05, "noise": 0.2},
    "faint": {"document_length": 6, "doc_topic_prior": 0.05, "noise": 0.4},
}


def draw(labels, n_groups, size, rng):
    """Rows for some groups, and each group's true mix, which lacks one topic."""
    mixes = rng.dirichlet(np.ones(N_TOPICS), n_groups)
    mixes[np.arange(n_groups), rng.integers(N_TOPICS, size=n_groups)] = 0
    mixes /= mixes.sum(axis=1, keepdims=True)
    members = [np.flatnonzero(labels == topic) for topic in range(N_TOPICS)]
    sizes = rng.multinomial(size, mixes).ravel()
    return np.concatenate(list(map(rng.choice, members * n_groups, sizes))), mixes


def judge(model, X, labels, mixes, **options):
    shared = np.eye(N_TOPICS)[labels].T @ split_model(model).proportions(X)
    true = mixes[:, linear_sum_assignment(shared.T, maximize=True)[1]].ravel()
    table = prevalence(model, X, np.arange(len(mixes)).repeat(len(labels) // len(mixes)), **options)
    return ((table["low"] <= true) & (true <= table["high"])).mean()


def runs(args):
    for name in (name for name in ("S2WTM", "NSTM", "NMF") if args.only in name):
        for kind in args.corpora or CORPORA:
            for seed in range(args.seeds):
                corpus = make_topics(60_000, 2000, N_TOPICS, random_state=seed, **CORPORA[kind])
                model = configure(model_named(name), seed, N_TOPICS)
                yield {"model": name, "corpus": kind}, model, corpus, np.random.default_rng(seed)


def means(rows):
    show(pd.DataFrame(rows).groupby(["model", "corpus"], sort=False).mean().reset_index())


def sampling(args):
    """A model of 4,000 documents, and 50 new groups of each size."""
    rows = []
    for row, model, corpus, rng in runs(args):
        model.fit(corpus.counts[:4000])
        X, labels = corpus.counts[4000:], corpus.target[4000:]
        for size in (30, 200, 1000):
            chosen, mixes = draw(labels, 50, size, rng)
            for method in ("adjusted", "mean"):
                row[f"{method} {size}"] = judge(
                    model, X[chosen], labels[chosen], mixes, method=method
                )
        rows.append(row)
    means(rows)


def refits(args):
    """Eight groups of 200, on which the model is also fitted, with ten refits and without."""
    rows = []
    for row, model, corpus, rng in runs(args):
        chosen, mixes = draw(corpus.target, 8, 200, rng)
        X, labels = corpus.counts[chosen], corpus.target[chosen]
        model.fit(X)
        rows.append(row | {n: judge(model, X, labels, mixes, n_refits=n) for n in (0, 10)})
    means(rows)


def our_models(args, n_topics):
    for name in (name for name in ("S2WTM", "NSTM") if args.only in name):
        for seed in range(args.seeds):
            yield name, configure(model_named(name), seed, n_topics), np.random.default_rng(seed)


def mixed_texts(X, labels, rng):
    """Two groups of 1,500 texts, each joined from ten short ones, and each text's main label."""
    n_labels = labels.max() + 1
    leaning = rng.permutation(np.linspace(1, 3, n_labels))
    mixes = [rng.dirichlet(3 * mix / mix.sum(), 1500) for mix in (leaning, 4 - leaning)]
    sizes = rng.multinomial(10, np.vstack(mixes))
    members = [np.flatnonzero(labels == label) for label in range(n_labels)]
    rows = np.concatenate(list(map(rng.choice, members * 3000, sizes.ravel())))
    joining = sparse.csr_array((np.ones(30_000), (np.arange(3000).repeat(10), np.arange(30_000))))
    tie_breaks = rng.random(sizes.shape) / 2
    return joining @ sparse.csr_array(X[rows]), (sizes + tie_breaks).argmax(axis=1)


def gaps(args):
    """The slope of two groups' reported log ratios of shares on the true ones, for mixed texts."""
    rows = []
    groups = np.arange(2).repeat(1500)
    for corpus in args.corpora or ["tagmynews_part", "search_snippets"]:
        X, y, _, _ = parts(corpus)
        names, labels = np.unique(y, return_inverse=True)
        for name, model, rng in our_models(args, len(names)):
            texts, main_labels = mixed_texts(X, labels, rng)
            topics = model.fit_transform(texts).argmax(axis=1)
            stands_for = pd.crosstab(topics, main_labels).idxmax(axis=1)
            table = prevalence(model, texts, groups)
            found = (
                table.groupby(["group", table["topic"].map(stands_for)])["share"].sum().unstack()
            )
            true = pd.crosstab(groups, main_labels, normalize="index")[found.columns]
            log_ratios = [np.log(shares.loc[0] / shares.loc[1]) for shares in (true, found)]
            rows.append({"model": name, "corpus": corpus, "slope": np.polyfit(*log_ratios, 1)[0]})
    means(rows)


def n_differing(table):
    """How many topics differ between the two groups at 5%, going by their intervals."""
    first, second = (rows.set_index("topic") for _, rows in table.groupby("group"))
    gap = first["share"] - second["share"]
    up = np.hypot(first["share"] - first["low"], second["high"] - second["share"])
    down = np.hypot(first["high"] - first["share"], second["share"] - second["low"])
    return ((gap > up) | (-gap > down)).sum()


def passages(args):
    """Topics of 20 that seem to differ when whole speeches are put in two groups at random."""
    speeches = pd.read_csv(held_file("politics/state_of_the_union.csv.gz"))["text"]
    texts, sources = split_passages(speeches)
    X = counter().fit_transform(texts)
    rows = []
    for name, model, rng in our_models(args, 20):
        model.fit(X)
        for _ in range(20):
            groups = rng.permutation(len(speeches))[sources] % 2
            row = {"model": name, "corpus": "state_of_the_union"}
            for column, cluster in (("by passage", None), ("by speech", sources)):
                row[column] = n_differing(prevalence(model, X, groups, cluster=cluster))
            rows.append(row)
    means(rows)


if __name__ == "__main__":
    main(__doc__, sampling, refits, gaps, passages, seeds=3)
