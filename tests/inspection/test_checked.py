import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from statsmodels.stats.proportion import proportion_confint

from sktopics import editing
from sktopics.inspection import prevalence
from tests.inspection.planted import certain_model
from tests.reviews import make_reviews, text_model

SHARES = np.array([0.55, 0.3, 0.13, 0.02])
CERTAIN = certain_model(4)

# What the model says, given the true topics. Its 4 is no topic.
MODELS = {
    "right": lambda true, rng: true,
    "nearly right": lambda true, rng: np.where(rng.random(len(true)) < 0.1, 0, true),
    "blind to the largest": lambda true, rng: np.where(true == 0, 4, true),
    "swapped": lambda true, rng: np.array([1, 0, 3, 2])[true],
    "random": lambda true, rng: rng.integers(4, size=len(true)),
}


def as_counts(topics):
    return np.eye(5)[topics, :4]


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("name", MODELS)
def test_intervals_hold_however_wrong_the_model_is(name, is_weighted):
    rng = np.random.default_rng(0)
    n_groups = 150
    true = rng.choice(4, 1000 * n_groups, p=SHARES)
    groups, places = np.divmod(np.arange(len(true)), 1000)
    weights = np.array([1, 3, 1, 2])[true] if is_weighted else None
    checked = pd.Series(true)[places < 150]
    counts = as_counts(MODELS[name](true, rng))
    table = prevalence(CERTAIN, counts, groups, checked=checked, weights=weights)
    expected = SHARES * ([1, 3, 1, 2] if is_weighted else 1)
    expected = np.tile(expected / expected.sum(), n_groups)
    holds = (table["low"] <= expected) & (expected <= table["high"])
    assert holds.groupby(table["topic"]).mean().min() > 0.9
    assert (table["share"] - expected).groupby(table["topic"]).mean().abs().max() < 0.015
    assert (table["high"] - table["low"]).mean() < (0.08 if name == "right" else 0.3)


def test_the_share_is_the_models_plus_the_mean_correction():
    counts = as_counts(np.repeat([0, 1, 4], [50, 40, 10]))
    checked = {0: 0, 1: 0, 2: 1, 3: 0, 50: 1, 51: 1, 52: -1, 53: 1.0, 90: "2", 91: None}
    table = prevalence(CERTAIN, counts, checked=checked)
    assert_allclose(table["share"], [0.4, 0.4, 0.1, 0])
    assert table.loc[0, ["checked", "documents", "no_topic"]].tolist() == [10, 90, 10]
    assert "mistakes" in table["interval"][0] and "person" in table["share_of"][0]


def test_with_every_row_checked_the_model_does_not_matter():
    true = np.repeat([0, 1, 2], [50, 40, 10])
    table = prevalence(CERTAIN, as_counts(3 - true), checked=dict(enumerate(true)))
    ends = proportion_confint([50, 40, 10, 0], 100, method="wilson")
    assert_allclose(table[["low", "high"]].T, ends, atol=1e-9)


def test_a_group_that_nobody_checked_may_have_any_share():
    table = prevalence(CERTAIN, as_counts([0, 1] * 10), np.arange(20) // 10, checked={0: 0})
    assert table["low"][4:].eq(0).all() and table["high"][4:].eq(1).all()
    assert table["checked"].tolist() == [1] * 4 + [0] * 4


@pytest.mark.parametrize("split", ["sentences", "passages"])
def test_a_text_may_be_given_several_topics_by_name(split):
    texts, has_subject = make_reviews()
    names = np.array(["Food", "Wifi", "Staff", "Shower"])
    model = editing.rename_topics(
        text_model(split=split).fit(texts), dict(enumerate(names.tolist()))
    )
    checked = {row: names[subjects] for row, subjects in enumerate(has_subject)}
    table = prevalence(model, texts, checked=checked, method="mentions")
    assert_allclose(table["share"], has_subject.mean(axis=0))


@pytest.mark.parametrize(
    "checked, options, message",
    [
        ([0, 1], {}, "checked must map"),
        ({}, {}, "checked must map"),
        ({20: 0}, {}, "key 20, .* from 0 to 19"),
        ({-1: 0}, {}, "key -1"),
        (pd.Series([0, 1], index=[3, 3]), {}, "key 3, but its keys must be distinct"),
        ({3: 4}, {}, "4 for row 3. There is no topic 4"),
        ({3: "Billing"}, {}, "'Billing' for row 3. That is not the name"),
        ({3: np.nan}, {}, "leave out the rows that nobody has read"),
        ({3: [0, 1]}, {}, "several topics for row 3"),
        ({3: 0}, {"method": "mean"}, "cannot go with"),
    ],
)
def test_bad_answers_are_named(checked, options, message):
    with pytest.raises(ValueError, match=message):
        prevalence(CERTAIN, as_counts([0, 1] * 10), checked=checked, **options)


def test_labels_of_an_index_are_not_taken_for_positions():
    counts = pd.DataFrame(as_counts([0, 1] * 10), index=range(19, -1, -1))
    with pytest.raises(ValueError, match="read as positions"):
        prevalence(CERTAIN, counts, checked=pd.Series({3: 0}))
