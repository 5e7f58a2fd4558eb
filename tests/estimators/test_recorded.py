import numpy as np
import pytest

from tests.estimators.recorded import CASES, on_record, outputs

# Processors round differently, and training carries that on. A single value can move far when a
# document changes its topic, so each limit is for the mean difference of an output's values.
TRAINED = {
    "proportions": 0.003,
    "word_weights": 0.0003,
    "fits": 0.001,
    "share_without_topic": 0.03,  # the cut moves in steps, and each step passes several documents
    "topic_shares": 0.002,
    "new_shares": 0.005,
    "group_shares": 0.002,
    "score": 0.002,
    "log_losses": 0.001,
    "word_vectors": 0.001,
}
# S2WTM carries rounding on further than NSTM does, which shows in a fit of full length.
FULL_S2WTM = {output: 3 * tolerance for output, tolerance in TRAINED.items()}
UNTRAINED = dict.fromkeys(TRAINED, 0.00005)
# The short runs of the published set-ups leave a document's topics nearly tied, so rounding can
# decide the shares.
PUBLISHED = {
    "proportions": 0.002,
    "word_weights": 0.00005,
    "fits": 0.002,
    "score": 0.002,
    "log_losses": 0.0001,
    "word_vectors": 0.00005,
}


def tolerances(name):
    if name == "s2wtm_defaults":
        return FULL_S2WTM
    if "untrained" in name:
        return UNTRAINED
    if "published" in name:
        return PUBLISHED
    return TRAINED


@pytest.mark.parametrize("name", CASES)
def test_a_fit_gives_what_is_on_record(name):
    expected = on_record(name)
    actual = outputs(name)
    assert actual.keys() == expected.keys()
    for output, tolerance in tolerances(name).items():
        if output not in expected:
            continue
        assert actual[output].shape == expected[output].shape, output
        difference = np.abs(actual[output] - expected[output]).mean()
        assert difference <= tolerance, output
