import pytest

from tests.evaluation.helpers import Spy, labelled_corpus


@pytest.fixture
def corpus():
    return labelled_corpus()


@pytest.fixture(autouse=True)
def fits(monkeypatch):
    monkeypatch.setattr(Spy, "fits", [])
    return Spy.fits
