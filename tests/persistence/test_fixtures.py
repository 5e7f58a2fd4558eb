"""Files of every format version must open for good. Never mend a failure by writing them anew."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sktopics
from sktopics._utils.container import FORMAT_VERSION

from .helpers import outputs, topic_step
from .make_fixtures import FOLDER, models

FILES = sorted(FOLDER.glob("v*/*.sktopics"))


def test_every_format_version_has_its_files():
    assert {path.parent.name for path in FILES} == {f"v{i + 1}" for i in range(FORMAT_VERSION)}
    assert {path.stem for path in FILES if path.parent.name == f"v{FORMAT_VERSION}"} == {*models()}


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_released_file_gives_its_outputs_and_still_learns(path):
    expected = json.loads(path.with_suffix(".json").read_text())
    texts = expected.pop("texts")
    pipeline = sktopics.load(path)
    found = outputs(pipeline, texts)
    assert found.keys() == expected.keys()
    for name, value in found.items():
        if value.dtype.kind == "f":  # processors differ in the last bits
            assert_allclose(value, expected[name], rtol=1e-4, atol=1e-4, err_msg=name)
        else:
            assert_array_equal(value, expected[name], err_msg=name)

    model, vectorizer = topic_step(pipeline)
    counts = vectorizer.transform(texts)
    # The last text has a word that training never met. Learning it may move that text far.
    after = model.partial_fit(counts[:-1]).transform(counts)
    assert model.n_iter_ == len(expected["losses"]) + 1
    assert 0 < np.abs(after - found["proportions"]).max() < 0.5
