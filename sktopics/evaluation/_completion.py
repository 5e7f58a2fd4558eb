"""Measure held-out fit on one scale for any topic model, by document completion."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from sktopics._counts.matrix import hold_out_half
from sktopics._estimators.parts import ModelParts

# The weights that are tried for a model against the unigram model: 0, 0.1, ..., 0.9. With a weight
# of 1, one word that the model gives no probability would make the score minus infinity.
_MODEL_WEIGHTS = np.arange(10) / 10


def completion_score(parts: ModelParts, train: Any, test: Any) -> float:
    """Return how well half of each test document predicts the rest, in nats a token over unigrams.

    This is the `score` of sktopics' estimators. NMF has no score and LDA's is a bound on another
    scale, so other models are measured here in the same way. They can give a word no probability,
    so their prediction p is blended with the unigram model u of `train`. The score is the mean of
    ``log(1 - w + w p / u)`` over the held-out tokens, for the weight w that suits the model best.
    """
    step = parts.topic_step
    is_sktopics_model = hasattr(step, "net_") and hasattr(step, "score")
    if is_sktopics_model:
        return float(step.score(test))

    word_totals = np.asarray(train.sum(axis=0), dtype=np.float64).ravel()
    test_counts = sparse.csr_array(test, dtype=np.float64)
    shown, held_rows, held_columns, held_counts = hold_out_half(test_counts, word_totals > 0)
    if len(held_rows) == 0:
        return 0.0

    shown = _convert_like(shown.astype(step.components_.dtype), test)
    # One topic at a time, so that no table of held-out entries x topics is made.
    probabilities = np.zeros(len(held_rows))
    for proportions, word_probabilities in zip(
        parts.proportions(shown).T, parts.topic_word(), strict=True
    ):
        probabilities += proportions[held_rows] * word_probabilities[held_columns]
    ratios_to_unigram = probabilities * word_totals.sum() / word_totals[held_columns]

    scores = []
    for weight in _MODEL_WEIGHTS:
        log_ratios = np.log(1 - weight + weight * ratios_to_unigram)
        scores.append(np.average(log_ratios, weights=held_counts))
    return float(max(scores))


def _convert_like(counts: sparse.csr_array, example: Any) -> Any:
    """Return `counts` as a data frame, a sparse matrix or an array, whichever `example` is."""
    if isinstance(example, pd.DataFrame):
        return pd.DataFrame(counts.toarray(), columns=example.columns)
    if sparse.issparse(example):
        return counts
    return counts.toarray()
