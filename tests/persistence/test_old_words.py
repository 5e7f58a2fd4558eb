"""Models that release 0.2.0 fitted with its word rules, on texts that today's read otherwise.

Each fixture has those texts, with the terms and the proportions that 0.2.0 gave them.
"""

import json
import pickle

import pytest
from numpy.testing import assert_allclose
from sklearn import clone

import sktopics

from .make_fixtures import FOLDER


@pytest.mark.parametrize("name", ["count", "hashing", "tfidf"])
def test_an_old_vocabulary_keeps_its_documents(name, tmp_path):
    expected = json.loads((FOLDER / "words" / f"{name}.json").read_text("utf-8"))
    model = sktopics.load(FOLDER / "words" / f"{name}.sktopics")
    sktopics.save(model, tmp_path / "again")
    for twin in (model, sktopics.load(tmp_path / "again"), pickle.loads(pickle.dumps(model))):
        assert [" ".join(twin[0].analyzer(text)) for text in expected["texts"]] == expected["terms"]
        assert_allclose(twin.transform(expected["texts"]), expected["proportions"], atol=1e-4)


def test_a_clone_has_todays_words():
    model = sktopics.load(FOLDER / "words" / "count.sktopics")
    assert model[0].analyzer("playing is not good") == ["playe", "good"]
    assert clone(model)[0].analyzer("playing is not good") == ["play", "not good"]
