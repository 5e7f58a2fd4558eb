"""`TopicClassifier` against `LinearSVC` on tf-idf, as the number of labels grows."""

import time

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from common import RESULTS, main, show
from held_out import RAW, parts, texts
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import LinearSVC

from sktopics import TopicClassifier

FIVE = [*RAW, "search_snippets", "biomedical"]


def some(y, n_each, seed):
    """A random choice of so many documents of each class, or of all."""
    if n_each == "all":
        return np.ones(len(y), bool)
    shuffled = pd.Series(y).sample(frac=1, random_state=seed)
    return (shuffled.groupby(shuffled).cumcount() < n_each).sort_index().to_numpy()


def calibration_error(chances, is_right):
    """The mean gap between confidence and accuracy, in ten bins of equal size."""
    bins = np.array_split(np.argsort(chances), 10)
    return np.mean([abs(chances[rows].mean() - is_right[rows].mean()) for rows in bins])


def figures(corpus, n_each, seed, from_text):
    X, y, X_test, y_test = parts(corpus)
    known, tfidf = some(y, n_each, seed), TfidfTransformer(sublinear_tf=True).fit(X)
    peer = LinearSVC(random_state=seed).fit(tfidf.transform(X[known]), y[known])
    row = {"tfidf": peer.score(tfidf.transform(X_test), y_test)}
    if from_text:
        X, X_test = (part["text"] for part in texts(corpus)[:2])
    start = time.perf_counter()
    ours = TopicClassifier(random_state=seed).fit(X, np.where(known, y.astype(object), None))
    row["seconds"] = time.perf_counter() - start
    chances = ours.predict_proba(X_test)
    is_right, chances = ours.classes_[chances.argmax(axis=1)] == y_test, chances.max(axis=1)
    return row | {
        "ours": is_right.mean(),
        "cv_gap": abs(ours.cv_accuracy_ - is_right.mean()),
        "confidence": chances.mean(),
        "calibration": calibration_error(chances, is_right),
    }


def compare(args, sizes, from_text):
    rows = []
    for n_each in sizes:
        rows += [
            {"labels": n_each, "corpus": corpus, **figures(corpus, n_each, seed, from_text)}
            for corpus in args.corpora or FIVE
            for seed in range(args.seeds)
        ]
        means = pd.DataFrame(rows).groupby(["labels", "corpus"], sort=False).mean()
        show(means.loc[[n_each]].reset_index())
    show(means.groupby("labels", sort=False).mean().reset_index())
    return means


def curve(args):
    """From counts, with a figure in results/. Each value is a mean over the seeds."""
    means = compare(args, [2, 5, 10, 30, 100, "all"], from_text=False)
    panels = {"Mean": means.groupby("labels", sort=False).mean()}
    panels |= {corpus: means.xs(corpus, level="corpus") for corpus in args.corpora or FIVE}
    figure, axes = plt.subplots(
        2, 3, figsize=(9, 5), sharex=True, sharey=True, layout="constrained"
    )
    for ax, (title, table) in zip(axes.flat, panels.items(), strict=False):
        ax.plot(table.index.astype(str), table["ours"], "o-", label="TopicClassifier")
        ax.plot(table.index.astype(str), table["tfidf"], "s--", label="LinearSVC on tf-idf")
        ax.set_title(title)
        ax.grid(alpha=0.3)
    axes[0, 0].legend(loc="lower right")
    figure.supxlabel("Labels for each class")
    figure.supylabel("Test accuracy")
    RESULTS.mkdir(exist_ok=True)
    figure.savefig(RESULTS / "few_labels.png", dpi=100)


def ends(args):
    """Two points of that curve: ten labels a class, and all."""
    compare(args, [10, "all"], from_text=False)


def raw(args):
    """From the texts, with the classifier's own vectorizer."""
    compare(args, [10, "all"], from_text=True)


if __name__ == "__main__":
    main(__doc__, curve, ends, raw, seeds=3)
