"""Count how often the 95% intervals of `prevalence` hold the true shares of planted topics.

Groups with uneven mixes of topics are drawn from a planted population that the fit did not see.
A document's true topic is its largest planted one.
"""

import numpy as np
import pandas as pd
from common import main, model_named, show
from scipy.optimize import linear_sum_assignment

from sktopics._pipeline import split_model
from sktopics._refits import configure
from sktopics.datasets import make_topics
from sktopics.inspection import prevalence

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


if __name__ == "__main__":
    main(__doc__, sampling, refits, seeds=3)
