"""Measure one estimator with one seed, as the S2WTM or the NSTM paper does."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import normalized_mutual_info_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from sktopics._counts.coherence import score_topics
from sktopics.evaluation._corpus import SplitCorpus
from sktopics.evaluation._fitting import CorpusFit
from sktopics.metrics import (
    best_half,
    coherence,
    embedding_inverted_rbo,
    heading_accuracy,
    inverted_rbo,
    purity,
    topic_diversity,
)

# Both papers describe a topic by this many top words.
_N_WORDS = 10
# The NSTM paper takes the diversity of the better half of the topics over this many.
_N_BEST_HALF_WORDS = 25


@dataclass(frozen=True)
class Settings:
    """All that decides a row of results besides the corpus and the estimator.

    The fields are the checked arguments of `evaluate` that have the same names.
    """

    protocol: str
    counting: str
    svm_features: str
    vectorizer: Any
    reference: list[list[str]] | None
    word_vectors: Any


def measure_estimator(estimator: Any, corpus: SplitCorpus, settings: Settings) -> dict[str, float]:
    """Fit as the protocol says, and return every figure that the corpus allows, in column order.

    The training fit sees only the training documents, and gives every held-out figure. The main fit
    gives the topics and the clusters. Under "nstm" they are one. Under "s2wtm" the main fit is a
    second one, on all documents, which the classifier never meets.
    """
    train_fit = CorpusFit(estimator, corpus, corpus.train, settings.vectorizer)
    if settings.protocol == "s2wtm":
        main_fit = CorpusFit(estimator, corpus, corpus.all_rows, settings.vectorizer)
        clustered_rows = corpus.all_rows
    else:
        main_fit = train_fit
        clustered_rows = corpus.test

    row = _measure_words(main_fit, train_fit, corpus, settings)
    labels = corpus.labels
    if labels is not None:
        clusters = main_fit.transform(clustered_rows).argmax(axis=1)
        row["nmi"] = normalized_mutual_info_score(labels[clustered_rows], clusters)
        row["purity"] = purity(labels[clustered_rows], clusters)
        row |= _measure_classifier(train_fit, corpus, labels, settings)
    row["fit_seconds"] = main_fit.seconds
    if labels is not None:
        row["heading_accuracy"] = _measure_headings(train_fit, corpus, labels)
    # A row may be kept as JSON, which takes only Python's own numbers.
    return {column: np.asarray(value).item() for column, value in row.items()}


def _measure_words(
    main_fit: CorpusFit, train_fit: CorpusFit, corpus: SplitCorpus, settings: Settings
) -> dict[str, float]:
    """Return the figures that need no labels: the number of topics, coherence and diversity."""
    topics = main_fit.parts.top_words(_N_WORDS)
    if settings.reference is None:
        texts, vocabulary = main_fit.make_reference(corpus.all_rows)
    else:
        texts = settings.reference
        vocabulary = None
    counting = settings.counting
    npmi = coherence(topics, texts, measure="npmi", counting=counting, vocabulary=vocabulary)
    cv = coherence(topics, texts, measure="cv", counting=counting, vocabulary=vocabulary)
    has_pairs = len(topics) > 1

    row = {
        "n_topics": len(topics),
        "npmi": npmi.mean(),
        "npmi_held_out": _measure_held_out_npmi(train_fit, corpus, counting),
        "cv": cv.mean(),
        "diversity": topic_diversity(topics),
        "irbo": inverted_rbo(topics) if has_pairs else np.nan,
    }
    if settings.word_vectors is not None:
        row["wi_c"] = embedding_inverted_rbo(topics, settings.word_vectors) if has_pairs else np.nan
    if settings.protocol == "nstm":
        long_topics = main_fit.parts.top_words(_N_BEST_HALF_WORDS)
        half = best_half(long_topics, texts, counting=counting, vocabulary=vocabulary)
        row["best_half_npmi"] = half.coherence
        row["best_half_diversity"] = half.diversity
    return row


def _measure_held_out_npmi(train_fit: CorpusFit, corpus: SplitCorpus, counting: str) -> float:
    """Return the mean NPMI of the training fit's topics in the test documents.

    Those are expected to lack some of the words, so there is no warning about that.
    """
    topics = train_fit.parts.top_words(_N_WORDS)
    texts, vocabulary = train_fit.make_reference(corpus.test)
    return score_topics(topics, texts, counting=counting, vocabulary=vocabulary).values.mean()


def _measure_classifier(
    train_fit: CorpusFit, corpus: SplitCorpus, labels: np.ndarray, settings: Settings
) -> dict[str, float]:
    """Train a linear SVM on the training fit's output, and return its figures on the test rows."""
    embed = settings.svm_features == "embed"
    svm = make_pipeline(StandardScaler(), LinearSVC(random_state=0))
    svm.fit(train_fit.transform(corpus.train, embed=embed), labels[corpus.train])
    predicted = svm.predict(train_fit.transform(corpus.test, embed=embed))
    test_labels = labels[corpus.test]
    return {
        "svm_accuracy": np.mean(predicted == test_labels),
        "svm_nmi": normalized_mutual_info_score(test_labels, predicted),
        "svm_purity": purity(test_labels, predicted),
    }


def _measure_headings(train_fit: CorpusFit, corpus: SplitCorpus, labels: np.ndarray) -> float:
    """Return how well the training fit's top words sort the test documents."""
    return heading_accuracy(
        train_fit.parts.top_words(_N_WORDS),
        train_fit.count_words(corpus.test),
        labels[corpus.test],
        train_texts=train_fit.count_words(corpus.train),
        train_labels=labels[corpus.train],
        vocabulary=train_fit.parts.words,
    )
