"""Refit a corpus's model on resamples, to learn how much its shares depend on the fit."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from sktopics._analysis.arguments import check_length
from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.refits import Refitter, draw_seeds, run_all
from sktopics._base.checks import WHOLE, Rule

# A single refit would give no measure of the spread.
_N_REFITS = Rule("0, or a whole number from 2 up", lambda n: WHOLE.accepts(n) and n != 1)


def with_refits(
    corpus: ModelledCorpus,
    n_refits: int,
    y: Any = None,
    *,
    n_jobs: int | None = None,
    random_state: Any = 0,
    progress: bool = False,
) -> ModelledCorpus:
    """Return `corpus` with `refits`: the same documents, as each of `n_refits` refits sees them.

    Each refit fits the topic step on a resample of the rows. An edited model is refitted as it was
    before its merges and splits, which then apply again. `y` has one value for each text.
    """
    _N_REFITS.check(n_refits, "n_refits")
    if n_refits == 0:
        return corpus
    if y is not None and corpus.pieces is not None:
        check_length(len(y), corpus.n_texts, "y")

    refitter = Refitter.of(corpus.parts, corpus.source, y, corpus.pieces)
    is_edited = not corpus.placement.lineage.is_plain
    n_topics = corpus.placement.base.shape[1] if is_edited else None
    jobs = [(seed,) for seed in draw_seeds(random_state, n_refits)]
    results = run_all(partial(_refit, refitter, n_topics), jobs, n_jobs, progress)
    refits = tuple(_match_topics(corpus, proportions, prior) for proportions, prior in results)
    return replace(corpus, refits=refits)


def _refit(
    refitter: Refitter, n_topics: int | None, seed: int
) -> tuple[np.ndarray, np.ndarray | None]:
    """Fit on one resample. Return all the documents' proportions, and the refit's prior if any."""
    parts = refitter.fit(refitter.resample(seed), seed, n_topics)
    proportions = parts.proportions(refitter.X).astype(np.float32)
    return proportions, getattr(parts.topic_step, "topic_prior_", None)


def _match_topics(
    corpus: ModelledCorpus, proportions: np.ndarray, prior: np.ndarray | None
) -> ModelledCorpus:
    """Return `corpus` with a refit's proportions and prior, in the order of the model's topics.

    The two sets of topics are paired one to one, so that the pairs share the most documents.
    """
    shared = corpus.placement.base[corpus.counted].T @ proportions[corpus.counted]
    _, order = linear_sum_assignment(shared, maximize=True)
    return replace(
        corpus,
        placement=replace(corpus.placement, base=proportions[:, order]),
        trained_prior=None if prior is None else prior[order],
    )
