import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sktopics.plotting import DriversDisplay, EffectsDisplay, PrevalenceDisplay, TrendsDisplay
from tests.inspection.planted import certain_model, draw_topics

plt = pytest.importorskip("matplotlib.pyplot")
plt.switch_backend("agg")

MODEL = certain_model()
DATES = pd.Series(pd.date_range("2024-01-01", "2024-12-31").repeat(3))
IS_LATE = DATES.dt.month == 12
SHARES = np.where(IS_LATE.to_numpy()[:, None], [0.1, 0.3, 0.6], [0.5, 0.3, 0.2])
COUNTS = draw_topics(SHARES, np.random.default_rng(0))


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def drawn(panel):
    """Each row's label, low end, dot and high end, from the top, and whether its dot is filled."""
    panel.figure.draw_without_rendering()
    lines, dots = panel.collections
    ends = np.array(lines.get_segments())[:, :, 0]
    assert panel.yaxis_inverted()
    topics = [label.get_text().split(":")[0] for label in panel.get_yticklabels()]
    figures = np.column_stack([ends[:, 0], dots.get_offsets()[:, 0], ends[:, 1]])
    return topics, figures, (dots.get_facecolors() < 1).any(axis=1).tolist()


def test_effects_have_a_panel_for_each_term_in_one_order():
    data = {"$late$": IS_LATE, "day": DATES.dt.day}
    display = EffectsDisplay.from_estimator(MODEL, COUNTS, data, "`$late$` + day")
    assert [panel.get_title(loc="left") for panel in display.axes_] == [r"\$late\$", "day"]
    assert drawn(display.axes_[0])[::2] == (["2", "1", "0"], [True, False, True])
    by_day = display.table.query("term == 'day'")[::-1]
    assert_allclose(drawn(display.axes_[1])[1], 100 * by_day[["low", "estimate", "high"]])

    _, ax = plt.subplots()
    assert list(display.plot(ax, terms="day").axes_) == [ax]
    with pytest.raises(ValueError, match="terms must be from 'Intercept'"):
        display.plot(terms="dya")


def test_drivers_have_the_lowest_on_top():
    outcome = np.random.default_rng(0).normal(COUNTS @ [1, -2, 0])
    display = DriversDisplay.from_estimator(MODEL, COUNTS, outcome)
    topics, figures, _ = drawn(display.ax_)
    assert topics == ["1", "2", "0"] and "another topic" in display.ax_.get_xlabel()
    assert_allclose(figures, display.table.loc[[1, 2, 0], ["low", "effect", "high"]])


def test_trends_mark_a_jump():
    display = TrendsDisplay.from_estimator(MODEL, COUNTS, DATES)
    assert_allclose(drawn(display.ax_)[1], 100 * display.table[["low", "change", "high"]])
    (mark,) = display.ax_.texts
    assert mark.get_text().startswith("jumped from") and mark.xy == (1, 0)


def test_prevalence_says_what_checked_rows_cover():
    names = ["a", "b", "c"]
    options = {"checked": {0: 1, 1: 1}, "weights": 1 + IS_LATE, "names": names}
    display = PrevalenceDisplay.from_estimator(MODEL, COUNTS, vocabulary=names, **options)
    assert "the model's mistakes" in display.axes_[0].get_xlabel()
