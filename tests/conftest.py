import gc
import os

import pytest

# For a test that takes `make`, where the second model would only run the same code again.
only_s2wtm = pytest.mark.parametrize("make", ["S2WTMTransformer"], indirect=True)
only_nstm = pytest.mark.parametrize("make", ["NSTMTransformer"], indirect=True)


def pytest_configure(config):
    """Workers with a thread each finish far sooner than workers that each take every core."""
    if getattr(config.option, "numprocesses", None):
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
            os.environ.setdefault(name, "1")
    # Each run of the garbage collector visits the million objects that torch and the others import.
    gc.set_threshold(100_000)


def pytest_collection_finish():
    """Hide all that has been imported from the garbage collector."""
    gc.freeze()


@pytest.fixture(params=["S2WTMTransformer", "NSTMTransformer"], ids=["s2wtm", "nstm"])
def make(request):
    """Build either transformer, seeded and on the CPU, with a short default fit."""
    import sktopics

    def build(n_components=4, **params):
        defaults = {"max_iter": 5, "random_state": 0, "device": "cpu"}
        return getattr(sktopics, request.param)(n_components, **{**defaults, **params})

    return build
