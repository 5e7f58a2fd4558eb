import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sktopics.inspection import prevalence, trends
from tests.inspection.planted import certain_model, draw_topics, make_texts, planted_model

CERTAIN = certain_model()


def days(last, each=10):
    return pd.Series(pd.date_range("2024-01-01", last).repeat(each))


def draw(first_share, second_share=0.3, seed=0):
    shares = np.column_stack(np.broadcast_arrays(first_share, second_share))
    return draw_topics(
        np.column_stack([shares, 1 - shares.sum(axis=1)]), np.random.default_rng(seed)
    )


def test_a_planted_rise_comes_first_and_a_fall_last():
    dates = days("2024-12-31")
    counts = draw(np.linspace(0.4, 0.1, len(dates)))
    table = trends(CERTAIN, counts, dates)
    assert table["topic"].tolist() == [2, 1, 0]
    assert table["trend"].tolist() == ["rising", "unclear", "falling"]
    assert (table["low"] < [0.3, 0, -0.3]).all() and (table["high"] > [0.3, 0, -0.3]).all()
    slope, _ = np.polyfit((dates - dates[0]).dt.days / 365, counts[:, 2], 1)
    assert table["change"][0] == pytest.approx(slope, abs=1e-4)
    assert table["last_complete"].all() and not table["jumped"].any()


@pytest.mark.parametrize("last", ["2024-12-31", "2024-12-08"])
def test_a_jump_is_found_in_a_whole_or_a_partial_period(last):
    dates = days(last)
    counts = draw(np.where(dates.dt.month == 12, 0.4, 0.1))
    table = trends(CERTAIN, counts, dates).set_index("topic").sort_index()
    assert table["jumped"].tolist() == [True, False, False]
    assert table["jump_low"][0] < 0.3 < table["jump_high"][0]
    assert_allclose(table["last"], prevalence(CERTAIN, counts, dates)["share"][-3:])
    assert_allclose(table["jump"], table["last"] - table["before"])
    assert table["last_period"][0] == pd.Timestamp("2024-12-01")
    assert table["last_complete"][0] == (last == "2024-12-31")


def test_a_steady_rise_is_no_jump_however_many_texts_show_it():
    dates = days("2024-12-31", each=100)
    table = trends(CERTAIN, draw(np.linspace(0.1, 0.6, len(dates))), dates)
    assert table["jump_q_value"][0] < 0.001 and not table["jumped"].any()


def test_an_outage_in_the_same_words_on_many_days_is_a_jump_and_one_days_flood_is_not():
    texts, _ = make_texts(120)
    rng = np.random.default_rng(0)
    dates = rng.choice(days("2024-12-31"), 360)
    flood = ["ship sail mast deck"] * 60
    for flood_dates, is_jump in (
        (days("2024-12-30", 2)[-60:], True),
        (days("2024-12-30", 60)[-60:], False),
    ):
        table = trends(planted_model(), texts + flood, np.append(dates, flood_dates))
        assert table.set_index("topic")["jumped"][1] == is_jump


def test_an_incomplete_period_is_no_fall_and_no_jump():
    """Topic 0 belongs to a month's second half, and the data end on the 12th."""
    dates = days("2024-04-12", each=300)
    counts = draw(np.where(dates.dt.day > 15, 0.3, 0.05))
    table = trends(CERTAIN, counts, dates, freq="M").set_index("topic")
    assert "falling" not in table["trend"][0] and not table["jumped"].any()
    assert table["before"][0] == pytest.approx(0.05, abs=0.01)
    assert table["end"][0] == pd.Timestamp("2024-03-31")


def test_dates_that_name_only_their_month_or_year_make_whole_periods():
    months = days("2024-12-31", each=1).dt.to_period("M")
    counts = draw(np.linspace(0.1, 0.6, len(months)))
    starts = months.dt.start_time
    expected = trends(CERTAIN, counts, starts)
    assert expected["last_complete"].all()
    for dates in (
        starts.dt.date,
        starts.dt.strftime("%Y-%m-%d"),
        starts.dt.tz_localize("CET"),
        months,
    ):
        assert_allclose(trends(CERTAIN, counts, dates)["change"], expected["change"])
    by_year = trends(CERTAIN, counts, 2000 + months.dt.month)
    assert by_year["last_complete"].all() and by_year["end"][0] == pd.Timestamp("2012-01-01")


def test_nothing_changes_at_the_stated_rate_however_the_volume_does():
    rng = np.random.default_rng(0)
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(500 * rng.random(1500) ** 2, "D")
    tables = [
        trends(certain_model(20), draw_topics(np.full((1500, 20), 0.05), rng), dates)
        for _ in range(30)
    ]
    assert 0.02 < (pd.concat(tables)["p_value"] < 0.05).mean() < 0.07
    assert sum(table["jumped"].any() for table in tables) <= 3


def test_a_last_period_of_one_text_or_none_has_no_jump():
    dates = pd.concat([days("2024-06-30"), pd.Series([pd.Timestamp("2024-07-30")])])
    counts = draw(np.full(len(dates), 0.3))
    for last_row in ([1, 0, 0], [0, 0, 0]):
        counts[-1] = last_row
        table = trends(CERTAIN, counts, dates, freq="M")
        assert table["jump_q_value"].isna().all() and not table["jumped"].any()
        assert table["low"].notna().all()


def test_missing_dates_are_reported_and_bad_ones_named():
    dates = days("2024-01-10").rename("posted")
    counts = draw(np.full(100, 0.3))
    with pytest.warns(match="10 of 100 texts .* 10 in dates 'posted'"):
        assert trends(CERTAIN, counts, dates.where(dates > dates[0]))["missing"][0] == 10
    for bad, message in (
        (dates.clip(upper=dates[0]), "dates 'posted' are the same"),
        (dates.dt.strftime("%d/%m/%Y"), "dates 'posted' must be dates, but '01/01/2024'"),
        (dates.dt.day, "dates 'posted' must be dates, but '1'"),
        (dates[1:], "dates 'posted' has 99 values"),
        ([None] * 100, "Every text has a missing value"),
    ):
        with pytest.raises(ValueError, match=message):
            trends(CERTAIN, counts, bad)
