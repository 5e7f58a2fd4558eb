"""A model on many columns of which few are in use, against the same on those alone."""

import numpy as np
import pytest
from scipy import sparse

import sktopics
from sktopics import editing
from tests.persistence.helpers import rewrite
from tests.planted import blocks, nmi, spread_out

X, y = blocks(400)
WIDE, PLACES = spread_out(X)


def test_it_learns_the_same_and_has_tables_for_the_used_columns_only(make):
    narrow, plain = (make(max_iter=10).fit(counts) for counts in (WIDE, X))
    order = (plain.transform(X).T @ narrow.transform(WIDE)).argmax(axis=1)
    np.testing.assert_allclose(narrow.transform(WIDE)[:, order], plain.transform(X), atol=0.1)
    np.testing.assert_allclose(narrow.components_[order][:, PLACES], plain.components_, atol=2e-3)
    assert narrow.score(WIDE) == pytest.approx(plain.score(X), abs=0.05)
    assert narrow.components_.shape == (4, WIDE.shape[1]) and narrow.components_.min() > 0
    np.testing.assert_allclose(narrow.components_.sum(axis=1), 1, atol=1e-5)
    assert max(len(weights) for weights in narrow.net_.module_.parameters()) < 200
    if hasattr(narrow, "word_embeddings_"):
        assert np.array_equal(np.flatnonzero(narrow.word_embeddings_.any(axis=1)), PLACES)


def test_an_unused_column_is_ignored_but_lowers_the_fit(make):
    unused = np.setdiff1d(np.arange(20), PLACES)[:10]
    extra = sparse.csr_array(([1] * 10, ([0] * 10, unused)), shape=(1, WIDE.shape[1]))
    narrow = make().fit(WIDE)
    plain = make().fit(sparse.hstack([X, sparse.csr_array((400, 10))]))
    assert np.array_equal(narrow.transform(WIDE[:1] + extra), narrow.transform(WIDE[:1]))
    expected = plain.score_samples(sparse.hstack([X[:1], np.ones((1, 10))]))
    np.testing.assert_allclose(narrow.score_samples(WIDE[:1] + extra), expected, atol=0.02)
    assert narrow.predict(extra) == -1


@pytest.mark.parametrize(("first", "readout"), [(2, "documents"), (200, "headings")])
def test_a_stream_learns_columns_that_come_into_use_and_survives_a_file(
    make, first, readout, tmp_path
):
    early = spread_out(sparse.csr_array(X.multiply(np.arange(100) % 2)))[0]
    late = WIDE - early
    chunks = [early[:first], WIDE[first : first + 2], *[WIDE[200:]] * 8]
    whole, broken = make(readout=readout), make(readout=readout)
    for chunk in chunks:
        whole.partial_fit(chunk)
        sktopics.save(broken.partial_fit(chunk), tmp_path / "model")
        broken = sktopics.load(tmp_path / "model")
    assert np.array_equal(whole.components_, broken.components_)
    assert nmi(whole, late, y) > 0.8
    totals = sparse.vstack(chunks).sum(axis=0)[PLACES]
    np.testing.assert_array_equal(whole._state.statistics.counts[1:], totals)


def test_an_added_topic_gets_rows_for_its_words(make):
    counts, labels = blocks(400, noise=0)
    wide = spread_out(counts)[0]
    old = editing.split_topic(make(3).fit(wide[labels < 3]), 0, wide)
    before = old.transform(wide)
    new = editing.add_topics(old, wide)
    assert (new.predict(wide[labels == 3]) == 4).all()
    assert set(np.argsort(new.components_[4])[-10:]) <= set(PLACES[75:])
    assert np.array_equal(old.transform(wide), before)


def test_a_file_with_faulty_columns_is_refused(make, tmp_path):
    sktopics.save(make().fit(WIDE), tmp_path / "model")
    rewrite(tmp_path / "model", lambda _, arrays: np.put(arrays["model.columns.used"], -1, 2**16))
    with pytest.raises(ValueError, match="does not list columns"):
        sktopics.load(tmp_path / "model")
