"""Notice when the texts of a plain fit hold several subjects each, and suggest `--sentences`."""

from dataclasses import replace

import numpy as np

from sktopics._analysis.corpus import ModelledCorpus, run_model
from sktopics._estimators.splitting import Splitter

# So many texts are read again, of those that are short enough to be someone's feedback.
_N_SAMPLED_TEXTS = 500
_LONGEST_TEXT = 3000  # characters

# At least this share of all texts must have two sentences with a topic, and at least so many.
_LEAST_SHARE_WITH_SENTENCES = 0.4
_LEAST_TEXTS = 20

# The most agreement between the sentences of a text at which they seem to be about several things.
# Reviews have about 0.15, newsgroup posts 0.4, and news 0.7.
_MOST_AGREEMENT = 0.25


def measure_agreement(corpus: ModelledCorpus, texts: list[str]) -> float | None:
    """Return how often two sentences of one text share a topic, or None if few texts have two.

    It is Cohen's kappa: 0 if they do so no more often than sentences of different texts, and 1 if
    they always do.
    """
    sample = [texts[row] for row in np.random.default_rng(0).permutation(len(texts))]
    sample = sample[:_N_SAMPLED_TEXTS]
    short = [text for text in sample if len(text) <= _LONGEST_TEXT]
    if len(short) < _LEAST_TEXTS:
        return None
    sentences = run_model(replace(corpus.parts, splitter=Splitter("sentences")), short)
    assert sentences.sources is not None
    counts = np.zeros((len(short), corpus.parts.n_topics))
    has_topic = sentences.has_topic
    np.add.at(counts, (sentences.sources[has_topic], sentences.topics[has_topic]), 1)

    counts = counts[counts.sum(axis=1) > 1]
    if len(counts) < max(_LEAST_SHARE_WITH_SENTENCES * len(sample), _LEAST_TEXTS):
        return None
    sizes = counts.sum(axis=1)
    agreement = np.mean((counts * (counts - 1)).sum(axis=1) / (sizes * (sizes - 1)))
    by_chance = np.square((counts / sizes[:, None]).mean(axis=0)).sum()
    return None if by_chance == 1 else float((agreement - by_chance) / (1 - by_chance))


def seem_to_hold_several_subjects(corpus: ModelledCorpus, texts: list[str]) -> bool:
    """Return whether the sentences of a text seldom share the topics of this plain fit."""
    agreement = measure_agreement(corpus, texts)
    return agreement is not None and agreement <= _MOST_AGREEMENT
