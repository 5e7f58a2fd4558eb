"""Measure streaming, seed words, labels and a grid search on real corpora."""

import numpy as np
from common import load, main
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from sktopics import NSTMTransformer, S2WTMTransformer


def models(n_topics, args, **params):
    for cls in (S2WTMTransformer, NSTMTransformer):
        for seed in range(args.seeds):
            model = cls(n_topics, device=args.device, random_state=seed, **params)
            yield f"{cls.__name__}, seed {seed}:", model


def streaming(args):
    """Twenty passes over search_snippets in six chunks, against one fit."""
    corpus = load("search_snippets")
    X, y = corpus.counts, corpus.target
    for name, model in models(8, args):
        for rows in np.array_split(np.arange(len(y)), 6) * 20:
            model.partial_fit(X[rows])
        streamed = nmi(y, model.transform(X).argmax(axis=1))
        fitted = nmi(y, model.fit_transform(X).argmax(axis=1))
        print(name, f"NMI {streamed:.3f} streamed, {fitted:.3f} by fit", flush=True)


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
    main(__doc__, streaming, seeds, labels, search)
