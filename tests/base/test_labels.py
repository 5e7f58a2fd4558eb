import numpy as np
import pandas as pd
import pytest

from sktopics._base.labels import parse_labels

CLASSES = ["Billing", "Late delivery", "None", "C++", "C"]
BLANKS = [None, np.nan, pd.NA, -1, "-1", "", " ", "\t", "nan", "NaN", "#N/A"]
MISTYPINGS = [str.upper, str.lower, " {} ".format, "{}.".format, "{}\u00a0".format]


@pytest.mark.parametrize("seed", range(5))
def test_mistyped_labels_and_any_blanks_give_the_clean_labels(seed):
    rng = np.random.default_rng(seed)
    clean = rng.choice(CLASSES, 400)
    has_label = rng.random(400) < 0.7
    typed = clean.tolist()
    for row in np.flatnonzero(rng.random(400) < 0.2):
        typed[row] = rng.choice(MISTYPINGS)(typed[row])
    for row in np.flatnonzero(~has_label):
        typed[row] = BLANKS[rng.integers(len(BLANKS))]
    for y in (typed, pd.Series(typed), np.array(typed, dtype=object)):
        labelled, labels = parse_labels(y)
        assert labelled.tolist() == has_label.tolist()
        assert labels.tolist() == clean[has_label].tolist()
