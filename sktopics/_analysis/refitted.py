"""The same corpus as refits of its model see it."""

from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from sktopics._analysis.corpus import ModelledCorpus
from sktopics._analysis.refits import Refitter, draw_seeds, run_all


def with_refits(
    corpus: ModelledCorpus,
    n_refits: int,
    y: Any = None,
    *,
    n_jobs: int | None = None,
    random_state: Any = 0,
    progress: bool = False,
) -> ModelledCorpus:
    """Add refits on resamples. Their topics are paired with the model's by their documents.

    An edited model is refitted as it was before its merges and splits, which then apply again.
    """
    if not isinstance(n_refits, Integral) or n_refits < 0 or n_refits == 1:
        raise ValueError(f"n_refits must be 0, or a whole number from 2 up, got {n_refits!r}.")
    if not n_refits:
        return corpus
    placement = corpus.placement
    refitter = Refitter.of(corpus.parts, corpus.source, y)
    n_topics = None if placement.lineage.is_plain else placement.base.shape[1]
    seeds = [(seed,) for seed in draw_seeds(random_state, n_refits)]
    refits = []
    for proportions, prior in run_all(partial(_refit, refitter, n_topics), seeds, n_jobs, progress):
        shared = placement.base[corpus.counted].T @ proportions[corpus.counted]
        _, order = linear_sum_assignment(shared, maximize=True)
        refitted = replace(placement, base=proportions[:, order])
        prior = None if prior is None else prior[order]
        refits.append(replace(corpus, placement=refitted, trained_prior=prior))
    return replace(corpus, refits=tuple(refits))


def _refit(
    refitter: Refitter, n_topics: int | None, seed: int
) -> tuple[np.ndarray, np.ndarray | None]:
    parts = refitter.fit(refitter.resample(seed), seed, n_topics)
    proportions = parts.proportions(refitter.X).astype(np.float32)
    return proportions, getattr(parts.topic_step, "topic_prior_", None)
