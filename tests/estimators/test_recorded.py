import numpy as np
import pytest

from tests.estimators.recorded import CASES, RECORD, outputs


@pytest.mark.parametrize("case", CASES)
def test_a_fit_gives_what_is_on_record(case):
    with np.load(RECORD) as record:  # processors round differently, and training carries that on
        np.testing.assert_allclose(outputs(case), record[case], atol=0.015)
