import numpy as np
import pytest

from tests.estimators.recorded import CASES, on_record, outputs

# Processors round differently, and training carries that on. A single value can move far when a
# document changes its topic, so these limits are for the mean difference of each output.
TOLERANCES = {
    "proportions": 0.002,
    "word_weights": 0.001,
    "fits": 0.001,
    "share_without_topic": 0.025,
    "topic_shares": 0.005,
    "group_shares": 0.008,
}


@pytest.mark.parametrize("name", CASES)
def test_a_fit_gives_what_is_on_record(name):
    expected = on_record(name)
    actual = outputs(name)
    for output, tolerance in TOLERANCES.items():
        assert actual[output].shape == expected[output].shape, output
        assert np.abs(actual[output] - expected[output]).mean() <= tolerance, output
