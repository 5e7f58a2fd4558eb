"""Measure streaming, seed words, labels and a grid search on real corpora."""

import numpy as np
import pandas as pd
from common import load, main, show
from held_out import parts
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from sktopics import NSTMTransformer, S2WTMTransformer


def models(n_topics, args, **params):
    for cls in (S2WTMTransformer, NSTMTransformer):
        for seed in range(args.seeds if args.only in cls.__name__ else 0):
            model = cls(n_topics, device=args.device, random_state=seed, **params)
            yield f"{cls.__name__}, seed {seed}:", model


def streamed(model, X, chunks):
    model = clone(model)
    for rows in chunks:
        model.partial_fit(X[rows])
    return model


def passes(args):
    """Twenty shuffled passes over search_snippets in six chunks, against one fit."""
    corpus = load("search_snippets")
    X, y = corpus.counts, corpus.target
    for name, model in models(8, args):
        rng = np.random.default_rng(model.random_state)
        chunks = [rows for _ in range(20) for rows in np.array_split(rng.permutation(len(y)), 6)]
        by_stream = nmi(y, streamed(model, X, chunks).transform(X).argmax(axis=1))
        by_fit = nmi(y, model.fit_transform(X).argmax(axis=1))
        print(name, f"NMI {by_stream:.3f} streamed, {by_fit:.3f} by fit", flush=True)


def order(args):
    """One pass in chunks of 500, shuffled and sorted by label, against one fit."""

    def chunkings(y, shuffled):
        by_label = shuffled[np.argsort(y[shuffled], kind="stable")]
        cuts = range(500, len(y), 500)
        return {"shuffled": np.split(shuffled, cuts), "sorted": np.split(by_label, cuts)}

    compare_streams(
        args.corpora or ["tagmynews_part", "search_snippets", "20news"], chunkings, args
    )


def singles(args):
    """One shuffled pass, a document at a time, against one fit."""
    compare_streams(
        args.corpora or ["tagmynews_part"], lambda _, rows: {"one": rows[:, None]}, args
    )


def compare_streams(corpora, chunkings, args):
    """Print the held-out NMI of a fit, and of each way to cut the training part into chunks."""
    rows = []
    for corpus in corpora:
        X, y, X_test, y_test = parts(corpus)
        for name, model in models(len(set(y)), args):
            shuffled = np.random.default_rng(model.random_state).permutation(len(y))
            fitted = {"fit": clone(model).fit(X)}
            for kind, chunks in chunkings(y, shuffled).items():
                fitted[kind] = streamed(model, X, chunks)
            scores = {k: nmi(y_test, m.transform(X_test).argmax(axis=1)) for k, m in fitted.items()}
            print(corpus, name, *(f"{k} {score:.3f}" for k, score in scores.items()), flush=True)
            rows.append({"corpus": corpus, "model": type(model).__name__, **scores})
    show(pd.DataFrame(rows).groupby(["corpus", "model"], sort=False).median().reset_index())


def seeds(args):
    """Two seeded topics on bbc, among 5 and among 20."""
    corpus = load("bbc")
    wanted = {"entertainment": ["film", "actor"], "politics": ["election", "minister"]}
    labels = np.array(corpus.target_names)[corpus.target]
    for n_topics in (5, 20):
        for name, model in models(n_topics, args, seed_words=list(wanted.values())):
            topics = model.fit_transform(corpus.counts, vocabulary=corpus.vocabulary).argmax(axis=1)
            for topic, (label, words) in enumerate(wanted.items()):
                kept = [word for word in words if word in model.top_words(25)[topic]]
                hits = np.sum((topics == topic) & (labels == label))
                print(
                    f"{name} {n_topics} topics, {kept} in the top 25; "
                    f"{hits / np.sum(topics == topic):.0%} of its documents are {label}, "
                    f"{hits / np.sum(labels == label):.0%} of all those"
                )


def labels(args):
    """biomedical with 20 topics and a tenth of the training labels."""
    corpus = load("biomedical")
    X, y = (part[corpus.split == "train"] for part in (corpus.counts, corpus.target))
    X_test, y_test = (part[corpus.split == "test"] for part in (corpus.counts, corpus.target))
    known = np.random.default_rng(0).permutation(len(y)) < len(y) // 10

    def accuracy(features, *steps):
        svm = make_pipeline(*steps, LinearSVC(random_state=0))
        svm.fit(features.transform(X[known]), y[known])
        return f"{svm.score(features.transform(X_test), y_test):.3f}"

    print("tf-idf:", accuracy(TfidfTransformer().fit(X)))
    for name, model in models(20, args):
        for weight in (0, 1):
            model.set_params(label_weight=weight).fit(X, np.where(known, y, -1))
            print(name, f"label_weight={weight}:", accuracy(model, StandardScaler()), flush=True)


def search(args):
    """A grid search from raw TagMyNews text to labels, through 20 topics."""
    corpus, folds = load("raw/tagmynews_part"), StratifiedKFold(2, shuffle=True, random_state=0)
    for name, model in models(20, args):
        pipe = make_pipeline(CountVectorizer(stop_words="english"), model, LinearSVC())
        grid = GridSearchCV(pipe, {"countvectorizer__min_df": [3, 5]}, cv=folds, refit=False)
        print(name, f"{grid.fit(corpus['data'], corpus['target']).best_score_:.3f}", flush=True)


if __name__ == "__main__":
    main(__doc__, passes, order, singles, seeds, labels, search)
