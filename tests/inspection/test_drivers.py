import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from statsmodels.api import WLS, add_constant

from sktopics.inspection import drivers
from tests.inspection.planted import certain_model, draw_topics
from tests.reviews import text_model, write_reviews


@pytest.fixture(scope="module")
def reviews():
    """Wifi, subject 1, costs two points. Staff, subject 2, mostly comes up with it."""
    rng = np.random.default_rng(0)
    has_subject = rng.random((400, 4)) < 0.4
    has_subject[:, 2] = has_subject[:, 1] ^ (rng.random(400) < 0.2)
    texts, _ = write_reviews([np.flatnonzero(row) for row in has_subject])
    ratings = pd.Series(rng.integers(3, 6, 400) - 2 * has_subject[:, 1], name="stars")
    return text_model().fit(texts), texts, ratings


def test_a_topic_is_not_blamed_for_its_company(reviews):
    model, texts, ratings = reviews
    table = drivers(model, texts, ratings)
    assert list(table)[:7] == ["topic", "documents", "mean", "effect", "low", "high", "q_value"]
    assert_allclose(table["effect"], [0, -2, 0, 0], atol=0.25)
    assert (table["q_value"] < 0.01).tolist() == [False, True, False, False]
    assert table["mean"][2] < ratings.mean() - 0.4


def test_the_figures_are_those_of_the_mentions(reviews):
    model, texts, ratings = reviews
    weights = np.arange(400) % 3 + 1
    mentions = model.mentions(texts)
    table = drivers(model, texts, ratings, weights=weights)
    other = WLS(ratings.to_numpy(), add_constant(1.0 * mentions), weights).fit(cov_type="HC3")
    assert_allclose(table["effect"], other.params[1:])
    assert_allclose(table[["low", "high"]], other.conf_int()[1:], atol=0.03)
    assert_allclose(table["documents"], mentions.sum(axis=0))
    means = [np.average(ratings[rows], weights=weights[rows]) for rows in mentions.T]
    assert_allclose(table["mean"], means)
    overall_mean = np.average(ratings, weights=weights)
    assert other.params[0] + table["overall"].sum() == pytest.approx(overall_mean)


def test_ratings_as_exported_and_answers_of_yes_or_no(reviews):
    model, texts, ratings = reviews
    spellings = ["{}", "{}.0", "{}/5", "{} out of 5", "{},0"]
    exported = [spellings[row % 5].format(rating) for row, rating in enumerate(ratings)]
    with pytest.warns(match="3 of 400 texts are left out .* 3 in outcome"):
        table = drivers(model, texts, ["N/A", None, "", *exported[3:]])
    assert_allclose(table["effect"], drivers(model, texts[3:], ratings[3:])["effect"])
    assert (table["missing"][0], table["texts"][0]) == (3, 397)

    is_content = ratings > 2
    expected = drivers(model, texts, 1.0 * is_content)["effect"]
    for answers in (is_content, is_content.map({True: "Yes", False: "NO"}).astype("category")):
        assert_allclose(drivers(model, texts, answers)["effect"], expected)


def test_texts_with_one_topic_each_are_set_against_the_other_topics():
    rng = np.random.default_rng(0)
    counts = draw_topics(np.tile([0.5, 0.3, 0.2, 0], (500, 1)), rng)
    costs = rng.normal(counts @ [10, 10, 40, 0])
    table = drivers(certain_model(4), counts, costs)
    gaps = [costs[rows].mean() - costs[~rows].mean() for rows in counts.T[:3] == 1]
    assert_allclose(table["effect"][:3], gaps)
    assert set(table["compared_with"]) == {"another topic in its place"}
    assert table.loc[3, ["mean", "effect", "low", "q_value"]].isna().all()


def test_topics_that_never_come_apart_have_no_effect_of_their_own(reviews):
    model, _, _ = reviews
    texts, has_subject = write_reviews([[0, 1], [0, 1, 2], [3], [2, 3], [2], []] * 20)
    ratings = np.random.default_rng(0).normal(3 * has_subject[:, 2], 0.1)
    table = drivers(model, texts, ratings)
    assert table["effect"][:2].isna().all()
    assert_allclose(table["effect"][2:], [3, 0], atol=0.1)


def test_a_writer_counts_once_and_so_does_a_row_that_was_exported_again(reviews):
    model, texts, ratings = reviews

    def width(texts, ratings, **options):
        table = drivers(model, texts, ratings, **options)
        return (table["high"] - table["low"]).mean()

    once = width(texts, ratings)
    assert width(texts * 4, np.tile(ratings, 4)) == pytest.approx(once, rel=0.1)
    varied = np.tile(ratings, 4) + np.arange(1600) / 1e6
    assert width(texts * 4, varied) < 0.6 * once
    writers = np.tile(np.arange(400), 4)
    assert width(texts * 4, varied, cluster=writers) == pytest.approx(once, rel=0.1)


@pytest.mark.parametrize(
    "change, options, message",
    [
        (lambda r: r * 0 + 5, {}, "outcome 'stars' is constant: it is 5"),
        (lambda r: r * np.nan, {}, "outcome 'stars' is missing for every text"),
        (lambda r: r[1:], {}, "outcome 'stars' has 399 values but there are 400"),
        (lambda r: r.to_frame(), {}, "outcome must be one column"),
        (
            lambda r: r.astype(str).mask(r.index == 7, "good"),
            {},
            "'good' in outcome 'stars', at position 7",
        ),
        (lambda r: r.mask(r.index > 0, 9), {"weights": np.arange(400)}, "is constant: it is 9"),
        (lambda r: r, {"cluster": np.arange(400) % 4}, "too few clusters: 4"),
    ],
)
def test_bad_input_is_named(reviews, change, options, message):
    model, texts, ratings = reviews
    with pytest.raises(ValueError, match=message):
        drivers(model, texts, change(ratings), **options)
