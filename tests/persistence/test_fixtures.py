"""Files of every format version must open for good. Never mend a failure by writing them anew."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.preprocessing import normalize

import sktopics
from sktopics._base.container import FORMAT_VERSION
from sktopics.inspection import document_table

from .helpers import make_texts, outputs, topic_step
from .make_fixtures import FOLDER, FOOTER, models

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
    if path.stem.endswith("_classifier"):  # An empty text now gets the prior: three even classes.
        expected["margins"][texts.index("")] = [1 / 3] * 3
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


def test_the_default_vectorizer_comes_back_with_its_boilerplate_and_passages():
    path = FOLDER / "v4" / "s2wtm_passages.sktopics"
    model = sktopics.load(path)[0]
    assert (model.split, model.passage_words) == ("passages", 4)
    assert type(model.vectorizer_) is sktopics.text.TextVectorizer
    assert model.vectorizer_.analyzer_(f"piano\n{FOOTER}") == ["piano"]
    assert b"office" not in path.read_bytes().replace(b"\0", b"")


@pytest.mark.parametrize("path", sorted(FOLDER.glob("v1/*.sktopics")), ids=lambda path: path.stem)
def test_format_1_goes_on_without_the_later_departures(path):
    model, vectorizer = topic_step(sktopics.load(path))
    assert (model.joined_share, model.rate_schedule) == (0, "constant")
    assert (model.clusters_per_topic, model.max_copies) == (1, None)
    assert model.target_weight == (2 if model.readout == "documents" else 0)
    counts = vectorizer.transform(make_texts(60, seed=0)[0])
    before = model.transform(counts).argmax(axis=1)
    if model.target_weight:  # the tally made from the old file agrees with the network
        assert model._state.teacher_sums[-1].sum().item() == pytest.approx(60)
        fits = counts @ np.sqrt(
            normalize(model._state.teacher_sums.numpy()[: counts.shape[1]], "l1", axis=0)
        )
        assert np.mean(fits.argmax(axis=1) == before) > 0.9
    for rows in np.array_split(np.arange(60), 6):
        model.partial_fit(counts[rows])
    assert np.mean(model.transform(counts).argmax(axis=1) == before) > 0.9


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_only_a_file_with_a_threshold_denies_a_topic_to_known_words(path):
    pipeline = sktopics.load(path)
    model, vectorizer = topic_step(pipeline)
    texts = make_texts(60, seed=0)[0]
    probes = ["", texts[0], " ".join([texts[0].split()[0], *(f"zz{c}q" for c in "abcdefghij")])]
    is_old = path.parent.name in ("v1", "v2")
    table = document_table(pipeline, probes)
    assert table["topic"].isna().tolist() == [True, False, not is_old]
    assert table["fit"][1] > table["fit"][2] > table["fit"][0] == 0
    assert model.predict(vectorizer.transform(probes))[0] == -1
