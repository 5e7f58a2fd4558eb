"""Tabulate a corpus's topics: their words, shares, sizes and coherence."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from sktopics._analysis.arguments import by_topic
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.names import has_names, topic_labels
from sktopics._estimators.parts import topic_words
from sktopics.metrics import coherence

# The top words by which a topic is scored, as is usual in papers.
N_SCORED_WORDS = 10


def tabulate_topics(
    corpus: ModelledCorpus, *, n_words: int, names: Any, stability: Any, method: str
) -> pd.DataFrame:
    """Return the table of `inspection.topic_table`: a row for each topic."""
    parts = corpus.parts
    table = pd.DataFrame(
        {
            "words": topic_words(parts, n_words),
            "share": corpus.shares(method),
            "documents": _count_documents(corpus, method),
            "coherence": _score_coherence(corpus),
        }
    )
    if has_names(parts, names):
        table.insert(0, "name", topic_labels(parts, names))
    if stability is not None:
        scores = by_topic(stability, parts.n_topics, "stability")
        table["stability"] = np.array(scores, dtype=float)
    table["share_of"] = corpus.describe_share(method)
    return table.rename_axis("topic")


def _count_documents(corpus: ModelledCorpus, method: str) -> np.ndarray:
    """Return how many texts mention each topic, or for other shares how many have it as theirs."""
    if method == "mentions":
        return corpus.mentions.sum(axis=0)
    units = corpus.units(method)
    return np.bincount(units.topics[units.has_topic], minlength=corpus.parts.n_topics)


def _score_coherence(corpus: ModelledCorpus) -> np.ndarray:
    """Return the NPMI of each topic's top words, or NaN if the vocabulary has no pair of words."""
    parts = corpus.parts
    if len(parts.words) < 2:
        return np.full(parts.n_topics, np.nan)
    with warnings.catch_warnings():
        # New documents may well lack a top word, which then goes with no other there.
        warnings.filterwarnings("ignore", ".*absent from the reference texts")
        return coherence(parts.top_words(N_SCORED_WORDS), corpus.counts, vocabulary=parts.words)
