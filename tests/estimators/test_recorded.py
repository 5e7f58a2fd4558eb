import numpy as np
import pytest
import torch

from tests.estimators.recorded import CASES, RECORD, outputs


@pytest.mark.parametrize("case", CASES)
def test_a_fit_gives_what_is_on_record(case):
    draw = torch.empty(1).exponential_(generator=torch.Generator().manual_seed(0))
    if "dirichlet" in case and abs(draw - 3.508) > 0.01:
        pytest.skip("This torch draws other exponential numbers than those on record.")
    with np.load(RECORD) as record:  # processors round differently, and training carries that on
        np.testing.assert_allclose(outputs(case), record[case], atol=0.015)
