"""Held-out fit on one scale, for any topic model."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from sktopics._counts.matrix import hold_out_half
from sktopics._estimators.wrappers import ModelParts


def completion_score(parts: ModelParts, train: Any, test: Any) -> float:
    """Return how well half of each test document predicts the rest, in nats a token over unigrams.

    This is the `score` of sktopics' estimators. NMF has no score and LDA's is a bound on another
    scale, so other models are measured here in the same way. They can give a word no probability,
    so their prediction is blended with the unigram model, in whichever tenths suit it best.
    """
    if hasattr(parts.topic_step, "net_") and hasattr(parts.topic_step, "score"):
        return float(parts.topic_step.score(test))
    unigram = np.asarray(train.sum(axis=0), dtype=np.float64).ravel()
    X = sparse.csr_array(test, dtype=np.float64)
    shown, rows, columns, weights = hold_out_half(X, unigram > 0)
    if not len(rows):
        return 0.0
    shown = shown.astype(parts.topic_step.components_.dtype)
    if isinstance(test, pd.DataFrame):
        shown = pd.DataFrame(shown.toarray(), columns=test.columns)
    elif not sparse.issparse(test):
        shown = shown.toarray()
    topics = zip(parts.proportions(shown).T, parts.topic_word(), strict=True)
    predicted = sum(share[rows] * words[columns] for share, words in topics)
    lift = predicted * unigram.sum() / unigram[columns]
    blends = np.arange(10) / 10
    return float(max(np.average(np.log(1 - b + b * lift), weights=weights) for b in blends))
