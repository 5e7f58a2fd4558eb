"""A file of format 3, whose splits had removed the parts that they divided.

It was saved after a merge, a split, an addition, a merge, a split and a drop.
It must never be written again.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sktopics
from sktopics.editing import merge_topics, split_topic
from tests.planted import blocks

PATH = Path(__file__).parent / "fixtures" / "format_3.sktopics"
EXPECTED = json.loads(PATH.with_suffix(".json").read_text())
X = blocks(280, k=7, width=8)[0]


@pytest.mark.parametrize("is_saved_again", [False, True])
def test_it_gives_its_old_outputs(is_saved_again, tmp_path):
    model = sktopics.load(PATH)
    if is_saved_again:
        sktopics.save(model, tmp_path / "model")
        model = sktopics.load(tmp_path / "model")
    counts = np.array(EXPECTED["counts"])
    assert_allclose(model.transform(counts), EXPECTED["proportions"], atol=1e-4)
    assert_allclose(model.components_, EXPECTED["components"], atol=1e-4)
    assert_allclose(model.topic_prior_, EXPECTED["prior"], atol=0.01)
    assert_array_equal(model.predict(counts), EXPECTED["topics"])
    assert model.topic_names_ == [None, None, "Added", None, None]


def test_its_later_edits_move_only_what_they_name():
    model = sktopics.load(PATH)
    topics = model.predict(X)
    expected = np.where(topics > 2, 0, topics)
    merged = merge_topics(model, [0, 3, 4])  # this undoes its last split
    assert_array_equal(merged.predict(X), expected)
    assert_array_equal(split_topic(merged, 0, X).predict(X) % 3, expected % 3)
    assert np.mean(merged.partial_fit(X).predict(X) == expected) > 0.98
