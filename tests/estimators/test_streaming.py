"""`partial_fit` over chunks."""

import pickle

import numpy as np
import pytest
from scipy import sparse

import sktopics
from sktopics._topics import reservoir
from tests.conftest import only_nstm
from tests.planted import assert_proportions, blocks, nmi

X, y = blocks(600)


def stream(model, counts, size, passes=1):
    for _ in range(passes):
        for start in range(0, counts.shape[0], size):
            model.partial_fit(counts[start : start + size])
    return model


def test_topics_keep_their_numbers(make):
    model = make().partial_fit(X[:100])
    before = model.transform(X).argmax(axis=1)
    stream(model, X, 100, passes=3)
    assert np.mean(model.transform(X).argmax(axis=1) == before) > 0.97
    assert nmi(model, X, y) > 0.95 and model.n_iter_ == 19


@only_nstm
def test_later_chunks_improve_on_the_first(make):
    counts, labels = blocks(3000, width=100, length=6, noise=0.4)
    first = nmi(make().partial_fit(counts[:150]), counts, labels)
    assert nmi(stream(make(), counts, 150, passes=3), counts, labels) > first + 0.1


@only_nstm
def test_the_model_does_not_grow_with_further_passes(make):
    model = stream(make(), X[:250], 10)
    size = len(pickle.dumps(model))
    # Only `loss_curve_` grows, by one number a call, held twice.
    assert len(pickle.dumps(stream(model, X[:250], 10))) < size + 25 * 30


def test_words_of_later_chunks_are_learned(make):
    late = np.arange(100) % 2 == 1
    early, only_late = (X @ sparse.diags_array(mask * 1.0) for mask in (~late, late))
    model = make().partial_fit(early[:200])
    assert nmi(model, only_late, y) == 0
    stream(model, X, 50, passes=4)
    assert nmi(model, only_late, y) > 0.8
    assert late[np.argsort(-model.components_)[:, :10]].any(axis=1).all()
    if hasattr(model, "word_embeddings_"):
        unit = model.word_embeddings_ / np.linalg.norm(model.word_embeddings_, axis=1)[:, None]
        nearest = (unit[late] @ unit[~late].T).argmax(axis=1)
        blocks_of = np.arange(100) // 25
        assert np.mean(blocks_of[~late][nearest] == blocks_of[late]) > 0.9


def test_a_chunk_may_be_one_document(make):
    model = stream(make().partial_fit(X[:100]), X[100:160], 1)
    assert nmi(model, X, y) > 0.9
    assert_proportions(stream(make(), X[:20], 1).transform(X), (600, 4))


def test_a_tiny_first_chunk_does_not_fix_the_topics(make):
    model = make().partial_fit(X[:1]).partial_fit(X[1:200])
    assert nmi(model, X, y) > 0.95 and model.n_iter_ == 2


@pytest.mark.parametrize(
    ("make", "size"), [("NSTMTransformer", 1), ("S2WTMTransformer", 7)], indirect=["make"]
)
def test_a_stream_of_tiny_chunks_finds_the_topics(make, size):
    counts, labels = blocks(400, width=300, length=70, noise=0.5)
    model = stream(make(), counts[:140], size)
    before = model.transform(counts).argmax(axis=1)
    stream(model, counts[140:], max(size, 3))
    assert nmi(model, counts, labels) > 0.95
    # The topics were placed afresh, under their numbers.
    assert np.mean(model.transform(counts).argmax(axis=1) == before) > 0.95
    np.testing.assert_array_equal(model._state.statistics.counts, counts.sum(axis=0))


@pytest.mark.parametrize(
    ("make", "size"),
    [
        ("S2WTMTransformer", 25),
        ("NSTMTransformer", 150),
        ("S2WTMTransformer", 700),
    ],
    indirect=["make"],
)
def test_a_stream_sorted_by_subject_finds_every_subject(make, size):
    counts, labels = blocks(1400, k=7, length=12, noise=0.3)
    by_subject = np.argsort(labels, kind="stable")
    model = stream(make(7), counts[by_subject], size)
    assert nmi(model, counts, labels) > 0.93
    assert len(set(model.components_.argmax(axis=1) // 25)) == 7


@only_nstm
def test_a_late_subject_gets_a_topic_after_the_sample_is_full(make, monkeypatch):
    monkeypatch.setattr(reservoir, "_MOST_DOCUMENTS", 400)
    counts, labels = blocks(4000, length=12, noise=0.3)
    model = stream(make(), counts[labels < 3], 250)
    stream(model, counts[labels == 3], 250)
    assert len(model._state.reservoir) == 400
    assert nmi(model, counts, labels) > 0.93
    # The sample stands for the whole stream, so the sizes are the subjects' own.
    np.testing.assert_allclose(model.topic_prior_, 0.25, atol=0.08)


@only_nstm
def test_the_sample_is_the_same_in_any_order_and_after_a_second_pass(make, monkeypatch):
    monkeypatch.setattr(reservoir, "_MOST_DOCUMENTS", 400)
    once = stream(make(), X, 200)._state.reservoir
    twice = stream(make(), X[np.argsort(y)], 150, passes=2)._state.reservoir
    assert len(once) == 400 and set(once.keys) == set(twice.keys)


@only_nstm
def test_a_steady_stream_is_not_placed_again(make):
    counts, _ = blocks(1450, length=12, noise=0.3)
    model = stream(make().partial_fit(counts[:1000]), counts[1000:], 100)
    assert model._state.reservoir.n_placed == 1000


def test_the_topics_of_a_fit_stay_when_it_trains_on(make):
    model = make().fit(X)
    before = model.predict(X)
    stream(model, X[y == 0], 50, passes=2)
    assert model._state.reservoir is None
    assert np.mean(model.predict(X) == before) > 0.95


@pytest.mark.parametrize("size", [5, 250])
def test_a_wave_on_a_new_subject_does_not_erase_the_topics_of_a_fit(make, size):
    counts, labels = blocks(6000, length=12, noise=0.3)
    known = labels < 3
    qualities = []
    for seed in range(3):  # S2WTM's vary by 0.1 with the seed.
        model = make(3, random_state=seed).fit(counts[known][:1500])
        stream(model, counts[~known][: 200 + 5 * size], size)
        qualities.append(nmi(model, counts[known], labels[known]))
    assert np.median(qualities) > 0.9


@only_nstm
def test_a_file_has_no_rare_word_of_a_sampled_document_or_no_sample_at_all(make, tmp_path):
    counts, _ = blocks(2100)
    names = sparse.eye_array(2100, 300)
    model = stream(make(), sparse.hstack([counts, names], format="csr"), 700)
    sktopics.save(model, tmp_path / "whole")
    assert sktopics.load(tmp_path / "whole")._state.reservoir.X.indices.max() == 99
    sktopics.save(model, tmp_path / "lean", training_state=False)
    assert sktopics.load(tmp_path / "lean")._state.reservoir is None


def test_a_young_stream_goes_on_from_a_file(make, tmp_path):
    first = make(label_weight=1)
    for row in range(11):
        first.partial_fit(X[[row]], y[[row]], classes=range(4))
    sktopics.save(first, tmp_path / "model")
    second = sktopics.load(tmp_path / "model")
    for model in (first, second):
        stream(model, X[11:41], 10)
    np.testing.assert_array_equal(first.transform(X), second.transform(X))
    assert nmi(second, X, y) > 0.9


@only_nstm
def test_the_same_chunk_again_keeps_the_topics_words(make):
    signatures, signed = blocks(600, k=150, width=8, length=24, noise=0)
    counts = sparse.hstack([X, signatures.multiply(signed[:, None] < 8)], format="csr")
    model = make().partial_fit(counts)
    before = np.argsort(-model.components_)[:, :10]
    after = np.argsort(-stream(model, counts, 600, passes=9).components_)[:, :10]
    assert (after < 100).all()
    assert min(len({*a} & {*b}) for a, b in zip(before, after, strict=True)) >= 8


def test_an_empty_later_chunk_does_no_harm(make):
    model = make().partial_fit(X).partial_fit(sparse.csr_array((3, 100)))
    assert nmi(model, X, y) > 0.95
    with pytest.raises(ValueError, match="n_components was 4"):
        model.set_params(n_components=5).partial_fit(X)
