import numpy as np
import pandas as pd
import pytest

from sktopics.evaluation import TopicSweep
from sktopics.plotting import TopicSweepDisplay
from tests.plotting.test_displays import assert_legible, close_figures  # noqa: F401

COLUMNS = ["score", "coherence", "diversity", "stability", "merit"]


@pytest.mark.parametrize("numbers", [[7], [4, 7], list(range(2, 120))])
def test_each_panel_draws_its_column_and_marks_the_suggestion(numbers):
    table = pd.DataFrame(np.random.default_rng(0).random((len(numbers), 5)), numbers, COLUMNS)
    display = TopicSweepDisplay.from_results(TopicSweep(table, 7, ""))
    for panel, column in zip(display.axes_, COLUMNS, strict=True):
        curve, mark = panel.lines
        assert column in panel.get_title("left").lower()
        assert curve.get_xydata().T.tolist() == [numbers, table[column].tolist()]
        assert set(mark.get_xdata()) == {7}
        assert "7" in [label.get_text() for label in panel.get_xticklabels()]
    assert_legible(display.figure_, display.axes_[0].get_xticklabels())


def test_a_bare_table_is_refused():
    with pytest.raises(TypeError, match="sweep_topics"):
        TopicSweepDisplay(pd.DataFrame())
