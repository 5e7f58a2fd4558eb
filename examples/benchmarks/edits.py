"""Judge edits on held-out documents. Each figure is the median over the seeds."""

import numpy as np
import pandas as pd
from common import main, show
from held_out import OURS, counter, make, medians, parts, texts
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import squareform

from sktopics.editing import add_topics, split_topic, topic_hierarchy

LEFT_OUT = [
    ("tagmynews_part", "sport", 6),
    ("tagmynews_part", "sport", 20),
    ("tagmynews_part", "health", 20),
    ("20news", "rec.sport.hockey", 20),
    ("20news", "sci.med", 20),
]


def runs(args):
    return [(name, seed) for name in OURS if args.only in name for seed in range(args.seeds)]


def nearest(model, X):
    """Each document's topic, however poorly it fits."""
    return model.set_params(outlier_share=0).predict(X)


def add(args):
    """Fit without one label, then add a topic from a sample of all the training documents."""
    rows = []
    for corpus, label, n_topics in LEFT_OUT:
        (train, test, _), vectorizer = texts(corpus), counter()
        X = vectorizer.fit_transform(train["text"][train["label"] != label])
        X_all, X_test = vectorizer.transform(train["text"]), vectorizer.transform(test["text"])
        is_new = (test["label"] == label).to_numpy()
        for name, seed in runs(args):
            model, row = make(name, X, n_topics, seed, args).fit(X), {}
            for size in (500, 2000):
                sample = np.random.default_rng(seed).choice(len(train), size, replace=False)
                after = nearest(add_topics(model, X_all[sample]), X_test)
                row[f"led {size}"] = np.mean(after[is_new] == n_topics)
                row[f"kept {size}"] = np.mean((after == nearest(model, X_test))[~is_new])
            rows.append({"model": name, "corpus": f"{label}, {n_topics}", **row})
    show(medians(rows).reset_index())


def split(args):
    """Split the largest of ten topics of 20 Newsgroups in four."""
    (X, _, X_test, y_test), rows = parts("20news"), []
    for name, seed in runs(args):
        model = make(name, X, 10, seed, args).fit(X)
        topic = model.topic_prior_.argmax()
        before, after = nearest(model, X_test), nearest(split_topic(model, topic, X, 4), X_test)
        own = before == topic
        row = {"others kept": np.mean((after == before)[~own])}
        row["stayed inside"] = np.isin(after[own], [topic, 10, 11, 12]).mean()
        for when, topics in (("before", before), ("after", after)):
            row[f"purity {when}"] = (
                pd.crosstab(topics[own], y_test[own]).max(axis=1).sum() / own.sum()
            )
        rows.append({"model": name, "corpus": "20news", **row})
    show(medians(rows).reset_index())


def hierarchy(args):
    """With 40 topics of 20 Newsgroups, which computer topics meet the rest only after sport."""
    X, y, _, _ = parts("20news")
    words = texts("20news")[2].get_feature_names_out()
    for name, seed in runs(args):
        model = make(name, X, 40, seed, args).fit(X, vocabulary=words)
        shares, tops = pd.crosstab(nearest(model, X), y, normalize="index"), model.top_words(4)
        computers, sport = (
            shares.index[shares.filter(like=part).sum(axis=1) > 0.5]
            for part in ("comp.", ".sport.")
        )
        heights = squareform(cophenet(topic_hierarchy(model)))
        late = [k for k in computers if np.median(heights[k, computers]) >= heights[k, sport].min()]
        print(name, seed, f"{len(late)} of {len(computers)}", [tops[k] for k in late], flush=True)


if __name__ == "__main__":
    main(__doc__, add, split, hierarchy, seeds=3)
