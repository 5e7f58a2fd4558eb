"""Measure one estimator with one seed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import normalized_mutual_info_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from sktopics import metrics
from sktopics.evaluation._fitting import Fit
from sktopics.evaluation._split import SplitCorpus
from sktopics.metrics._coherence import score_topics


@dataclass(frozen=True)
class Settings:
    """All that decides a row of results besides the corpus and the estimator."""

    protocol: str
    counting: str
    svm_features: str
    vectorizer: Any
    reference: list[list[str]] | None
    word_vectors: Any


def measure(estimator: Any, corpus: SplitCorpus, settings: Settings) -> dict[str, float]:
    """Fit as the protocol says, and return every figure that the corpus allows."""
    on_train = Fit(estimator, corpus, corpus.train, settings.vectorizer)
    if settings.protocol == "s2wtm":
        # A second, separate fit: it describes the corpus, and the classifier never meets it.
        main, clustered = (
            Fit(estimator, corpus, corpus.everything, settings.vectorizer),
            corpus.everything,
        )
    else:
        main, clustered = on_train, corpus.test

    long_topics, topics = main.parts.top_words(25), main.parts.top_words(10)
    given = settings.reference
    texts, vocabulary = main.reference(corpus.everything) if given is None else (given, None)
    options: dict[str, Any] = {"counting": settings.counting, "vocabulary": vocabulary}
    unseen, unseen_words = on_train.reference(corpus.test)
    held_out, _ = score_topics(
        on_train.parts.top_words(10), unseen, "npmi", settings.counting, unseen_words
    )
    several = len(topics) > 1
    row = {
        "n_topics": len(topics),
        "npmi": metrics.coherence(topics, texts, **options).mean(),
        "npmi_held_out": held_out.mean(),
        "cv": metrics.coherence(topics, texts, measure="cv", **options).mean(),
        "diversity": metrics.topic_diversity(topics),
        "irbo": metrics.inverted_rbo(topics) if several else np.nan,
    }
    if (vectors := settings.word_vectors) is not None:
        row["wi_c"] = metrics.embedding_inverted_rbo(topics, vectors) if several else np.nan
    if settings.protocol == "nstm":
        half = metrics.best_half(long_topics, texts, **options)
        row["best_half_npmi"], row["best_half_diversity"] = half

    if (labels := corpus.labels) is not None:
        row |= _agreement(labels[clustered], main.features(clustered).argmax(axis=1))
        svm = make_pipeline(StandardScaler(), LinearSVC(random_state=0))
        svm.fit(on_train.features(corpus.train, settings.svm_features), labels[corpus.train])
        predicted = svm.predict(on_train.features(corpus.test, settings.svm_features))
        row["svm_accuracy"] = np.mean(predicted == labels[corpus.test])
        row |= _agreement(labels[corpus.test], predicted, "svm_")
    row["fit_seconds"] = main.seconds
    if labels is not None:
        row["heading_accuracy"] = metrics.heading_accuracy(
            on_train.parts.top_words(10),
            on_train.counts(corpus.test),
            labels[corpus.test],
            train_texts=on_train.counts(corpus.train),
            train_labels=labels[corpus.train],
            vocabulary=on_train.parts.words,
        )
    return {column: np.asarray(value).item() for column, value in row.items()}


def _agreement(labels: np.ndarray, groups: np.ndarray, prefix: str = "") -> dict[str, float]:
    return {
        f"{prefix}nmi": normalized_mutual_info_score(labels, groups),
        f"{prefix}purity": metrics.purity(labels, groups),
    }
