"""The measures of held_out.py. doc/quality.md defines them."""

import time
import warnings

import numpy as np
import pandas as pd
from sklearn.metrics import normalized_mutual_info_score, roc_auc_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from sktopics import metrics
from sktopics._estimators.wrappers import split_model
from sktopics.inspection import document_table, prevalence


def clusters_and_features(model, X, y, X_test, y_test, **fit_params):
    start = time.perf_counter()
    Z = model.fit_transform(X, **fit_params)
    seconds, Z_test = time.perf_counter() - start, model.transform(X_test)
    classifier = make_pipeline(StandardScaler(), LinearSVC(random_state=0)).fit(Z, y)
    return {
        "nmi": normalized_mutual_info_score(y_test, Z_test.argmax(axis=1)),
        "accuracy": classifier.score(Z_test, y_test),
        "score": model.score(X_test) if hasattr(model, "score") else np.nan,
        "seconds": seconds,
    }


def headings(model, words, test_tokens, X, y, X_test, y_test):
    """What the top ten words are worth. NPMI has windows of ten words, and of whole documents."""
    topics = split_model(model, words).top_words(10)
    taught = {"train_texts": X, "train_labels": y, "vocabulary": words}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # of top words that no test document has
        return {
            "headings": metrics.heading_accuracy(topics, X_test, y_test, **taught),
            "distinct": metrics.topic_diversity(topics),
            "npmi": metrics.coherence(topics, test_tokens).mean(),
            "npmi_documents": metrics.coherence(topics, X_test, vocabulary=words).mean(),
        }


def blend(model, X):
    """How often the sum of two documents, of different topics and like lengths, has both."""
    topics, lengths = model.transform(X).argmax(axis=1), np.ravel(X.sum(axis=1))
    a, b = np.random.default_rng(0).integers(len(topics), size=(2, 6000))
    fair = (
        (topics[a] != topics[b]) & (lengths[a] <= 2 * lengths[b]) & (lengths[b] <= 2 * lengths[a])
    )
    a, b = a[fair & (lengths[a] > 0)], b[fair & (lengths[a] > 0)]
    found = np.argsort(-model.transform(X[a] + X[b]))[:, :2]
    return (np.sort(found) == np.sort(np.c_[topics[a], topics[b]])).all(axis=1).mean()


def are_found(labels, proportions):
    """Whether one topic leads half of each subject, and they make up half of that topic."""
    table = contingency_matrix(labels, proportions.argmax(axis=1))
    halves = (2 * table >= table.sum(axis=1, keepdims=True)) & (2 * table >= table.sum(axis=0))
    return pd.Series(halves.any(axis=1), np.unique(labels))


def share_errors(model, X, y, X_test, y_test):
    """Half the L1 distance between reported and true shares, in batches of uneven labels."""
    rng, labels, rows = np.random.default_rng(0), np.unique(y), []
    stands_for = pd.crosstab(split_model(model).proportions(X).argmax(axis=1), y).idxmax(axis=1)
    for _ in range(30):
        sizes = rng.multinomial(1000, rng.dirichlet(np.full(len(labels), 0.3)))
        for label, size in zip(labels, sizes, strict=True):
            rows.extend(rng.choice(np.flatnonzero(y_test == label), size))
    batches, errors = np.arange(30).repeat(1000), {}
    true = pd.crosstab(batches, y_test[rows], normalize="index")
    for column, method in (("share_error", "adjusted"), ("mean_share_error", "mean")):
        table = prevalence(model, X_test[rows], batches, method=method)
        found = table.groupby(["group", table["topic"].map(stands_for)])["share"].sum().unstack()
        errors[column] = found.sub(true, fill_value=0).abs().sum(axis=1).mean() / 2
    return errors


def no_topic(pipeline, texts, is_unrelated):
    """How well the fit tells the texts of a label that training lacked. NMF has only weights."""
    counts, model = pipeline[0].transform(texts), pipeline[1]
    if not hasattr(model, "score_samples"):
        return {"auc_counts": roc_auc_score(~is_unrelated, model.transform(counts).max(axis=1))}
    table = document_table(pipeline, texts)
    return {
        "auc_counts": roc_auc_score(~is_unrelated, model.score_samples(counts)),
        "auc_text": roc_auc_score(~is_unrelated, table["fit"]),
        "unrelated_without_topic": table["topic"][is_unrelated].isna().mean(),
        "others_without_topic": table["topic"][~is_unrelated].isna().mean(),
    }
