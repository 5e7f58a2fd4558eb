import pytest


@pytest.fixture(params=["S2WTMTransformer", "NSTMTransformer"], ids=["s2wtm", "nstm"])
def make(request):
    """Build either transformer, seeded and on the CPU, with a short default fit."""
    import sktopics

    def build(n_components=4, **params):
        defaults = {"max_iter": 5, "random_state": 0, "device": "cpu"}
        return getattr(sktopics, request.param)(n_components, **{**defaults, **params})

    return build
