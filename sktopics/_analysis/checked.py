"""Correct the topics' shares by a person's answers for a random sample of the texts.

A share is the model's for all the texts, plus the mean of the person's answer less the model's for
the checked ones (Angelopoulos and others 2023). A worse model gives a wider interval, and not a
wrong one.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sktopics._analysis.arguments import check_topic_numbers, one_or_several
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.intervals import (
    effective_sizes,
    weighted_mean,
    widen_interval,
    wilson_interval,
)
from sktopics._analysis.names import label_rows
from sktopics._analysis.shares import Estimate
from sktopics._base.checks import WHOLE

_NO_TOPIC = -1
_TINY = 1e-12


class Answers(NamedTuple):
    """Which topics each text has, as texts x topics, by the model and by a person."""

    model: np.ndarray
    best: np.ndarray  # the person's for a checked text, and otherwise the model's
    is_checked: np.ndarray


def read_answers(checked: Any, X: Any, corpus: ModelledCorpus, method: str) -> Answers:
    """Return the model's answers, and those of the argument `checked`."""
    if method == "mean":
        raise ValueError(
            'checked gives topics, and not proportions, so it cannot go with method="mean". Leave '
            "method out."
        )
    _check_is_by_position(checked, X)
    n_topics = corpus.parts.n_topics
    if method == "mentions":
        model = corpus.mentions
    else:
        model = np.equal.outer(corpus.by_text().topics, np.arange(n_topics))
    best = model.copy()
    is_checked = np.zeros(corpus.n_texts, dtype=bool)
    names = label_rows(corpus.parts, None, np.arange(n_topics)).tolist()

    for row, answer in checked.items():
        if not WHOLE.accepts(row) or row >= corpus.n_texts or is_checked[row]:
            raise ValueError(
                f"checked has the key {row!r}, but its keys must be distinct positions of texts, "
                f"from 0 to {corpus.n_texts - 1}."
            )
        try:
            topics = _read_topics(answer, names)
        except ValueError as error:
            raise ValueError(f"checked has {answer!r} for row {row}. {error}") from None
        if len(topics) > 1 and method != "mentions":
            raise ValueError(
                f"checked has several topics for row {row}, but these shares count each text's "
                'main one. Give that alone, or pass method="mentions".'
            )
        best[row] = np.isin(np.arange(n_topics), list(topics))
        is_checked[row] = True
    return Answers(model, best, is_checked)


def _check_is_by_position(checked: Any, X: Any) -> None:
    """Refuse `checked` unless it is a mapping whose keys can only be positions."""
    if not isinstance(checked, Mapping | pd.Series) or len(checked) == 0:
        raise ValueError(
            "checked must map the positions of some texts to the topics that a person gave them, "
            "as in {17: 2, 40: 0}."
        )
    has_labels = isinstance(X, pd.Series | pd.DataFrame) and isinstance(checked, pd.Series)
    if has_labels and not X.index.equals(pd.RangeIndex(len(X))):
        raise ValueError(
            "The index of checked is read as positions, but the texts have another index. Use "
            ".reset_index(drop=True) before you draw the sample, or pass a dict by position."
        )


def _read_topics(answer: Any, names: list[str]) -> set[int]:
    """Return the topics in one answer: a number or a name, several of those, or none."""
    numbers = []
    for topic in one_or_several(answer):
        if isinstance(topic, str) and not topic.removeprefix("-").isdecimal():
            if names.count(topic) != 1:
                raise ValueError("That is not the name of one topic. Give the topic's number.")
            topic = names.index(topic)
        elif topic is not None and pd.isna(topic):
            raise ValueError("Write -1 for no topic, and leave out the rows that nobody has read.")
        elif isinstance(topic, str) or (isinstance(topic, float) and topic.is_integer()):
            topic = int(topic)
        if topic is not None and topic != _NO_TOPIC:
            numbers.append(topic)
    return set(check_topic_numbers(numbers, len(names)))


def estimate_checked(
    answers: Answers, rows: np.ndarray, texts: ModelledCorpus, confidence: float
) -> Estimate:
    """Return the corrected shares of these rows of `texts`, a corpus with a row for each text.

    The interval joins two errors: that of the sampling of texts, which would remain if all were
    checked, and that of the correction. Without a checked row it runs from 0 to 1.
    """
    weights = texts.weights[rows]
    shares = weighted_mean(answers.model[rows], weights)
    sample = rows[answers.is_checked[rows]]
    if len(sample) == 0:
        return Estimate(shares, np.zeros_like(shares), np.ones_like(shares))

    correction, below, above = _estimate_correction(answers, sample, texts, confidence)
    shares = (shares + correction).clip(0, 1)
    sizes = effective_sizes(answers.best[rows], weights, texts.clusters[rows], confidence)
    low, high = wilson_interval(shares, sizes, confidence)
    unchecked = np.sqrt(1 - len(sample) / len(rows))
    low, high = widen_interval(shares, low, high, unchecked * below, unchecked * above)
    return Estimate(shares, low.clip(0, shares), high.clip(shares, 1))


def _estimate_correction(
    answers: Answers, sample: np.ndarray, texts: ModelledCorpus, confidence: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the correction of each share, and how far its interval reaches below and above it.

    It is the share of texts in which the model missed the topic, less that in which it wrongly gave
    it. Each has Wilson's interval, which keeps a width where the sample shows no mistake. The two
    are combined as in Newcombe's interval for a difference.
    """
    weights = texts.weights[sample]
    mistakes = answers.best[sample].astype(float) - answers.model[sample]
    sizes = effective_sizes(mistakes, weights, texts.clusters[sample], confidence)
    missed = weighted_mean(mistakes > 0, weights)
    extra = weighted_mean(mistakes < 0, weights)
    missed_low, missed_high = wilson_interval(missed, sizes, confidence)
    extra_low, extra_high = wilson_interval(extra, sizes, confidence)
    # No text has both kinds of mistake, so the two shares have this negative correlation.
    correlation = np.sqrt(missed * extra / np.maximum((1 - missed) * (1 - extra), _TINY))

    def combine(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.sqrt(first**2 + second**2 + 2 * correlation * first * second)

    below = combine(missed - missed_low, extra_high - extra)
    above = combine(missed_high - missed, extra - extra_low)
    return missed - extra, below, above
