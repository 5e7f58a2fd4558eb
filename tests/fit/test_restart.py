"""Weights that are computed again from the teacher's topics, and the short training after them."""

import numpy as np
import pytest

from sktopics._fit.starting import Restart
from sktopics._fit.training import schedule
from tests.fit.test_teacher import styled
from tests.planted import blocks, nmi, words

X, y = blocks(400)
NO_STEPS = {"max_iter": 1, "learning_rate": 1e-12}


def test_the_teachers_topics_reach_the_network_before_any_step(make, monkeypatch):
    monkeypatch.setattr("sktopics._fit.starting.START_ROWS", 700)  # as in a large corpus
    counts, _ = styled(3000, 0)
    unseen = styled(2000, 1)

    def quality():
        return nmi(make(8, **NO_STEPS).fit(counts), *unseen)

    restarted = quality()
    monkeypatch.setattr(Restart, "follow", lambda *_: None)
    assert restarted > quality() + 0.02


def test_seeded_topics_keep_their_places(make):
    vocabulary = words()
    seeds = [[vocabulary[80]], [vocabulary[30]]]
    model = make(seed_words=seeds, **NO_STEPS).fit(X, vocabulary=vocabulary)
    topics = model.transform(X).argmax(axis=1)
    assert np.mean(topics[y == 3] == 0) > 0.95
    assert np.mean(topics[y == 1] == 1) > 0.95


def test_two_topics_are_told_apart_and_stay_graded(make):
    counts, labels = blocks(400, k=2)
    model = make(2, **NO_STEPS).fit(counts)
    assert nmi(model, counts, labels) > 0.95
    mixed = model.transform(counts[:-1] + counts[1:])
    assert mixed.max(axis=1).mean() < model.transform(counts).max(axis=1).mean() - 0.1


def test_only_a_restarted_network_takes_few_steps(make):
    def n_steps(**params):
        model = make(max_iter="auto", **params).fit(X, y)
        return model._state.progress.n_steps

    assert n_steps() == 32
    assert n_steps(label_weight=1) == n_steps(target_weight=0) == n_steps(weighting="counts") == 80


@pytest.mark.parametrize(("n_words", "expected"), [(1000, 4096), (200_000, 2000), (10**6, 1024)])
def test_a_large_vocabulary_limits_the_larger_batches(n_words, expected):
    assert schedule.batch_size("auto", 10**6, n_words, restarted=True, guided=False) == expected
