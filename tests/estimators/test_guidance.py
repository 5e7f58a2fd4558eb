"""Seed words and labels."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import LinearSVC

from tests.conftest import only_nstm
from tests.planted import blocks, nmi, words

X, y = blocks()

# Labels enter by code that the models share. test_learning.py trains S2WTM on them.


@pytest.mark.parametrize(("order", "init"), [((2, 0), "clusters"), ((1, 3), "random")])
def test_topics_grow_around_their_seeds(make, order, init):
    seeds = [[f"b{block}w2", f"b{block}w9"] for block in order]
    model = make(seed_words=seeds, init=init, max_iter=40, batch_size=50).fit(X, vocabulary=words())
    topics = model.transform(X).argmax(axis=1)
    for topic, block in enumerate(order):
        assert np.mean(topics[y == block] == topic) > 0.9
        assert seeds[topic][0] in model.top_words()[topic]
    assert nmi(model, X, y) > (0.95 if init == "clusters" else 0.7)


def test_bad_seeds(make):
    with pytest.warns(UserWarning, match="'flim', 'nope'"):
        model = make(seed_words=[["flim"], ["b2w0", "nope"]]).fit(X, vocabulary=words())
    assert "b2w0" in model.top_words()[1]
    with pytest.raises(ValueError, match="TopicVectorizer"):
        make(seed_words=[["b0w0"]]).fit(X)
    with pytest.raises(ValueError, match="list of lists"):
        make(seed_words=["b0w0"]).fit(X, vocabulary=words())
    with pytest.raises(ValueError, match="3 lists for 2 topics"):
        make(2, seed_words=[["b0w0"]] * 3).fit(X, vocabulary=words())


@only_nstm
def test_labels_bring_out_a_faint_subject(make):
    strong = blocks(600, length=30)[0]
    faint, labels = blocks(600, k=3, width=5, length=2, noise=0)
    counts = sparse.hstack([strong, faint]).tocsr()
    partly = np.where(np.arange(600) < 200, labels, -1)

    def accuracy(weight):
        Z = make(label_weight=weight, max_iter=40).fit_transform(counts, partly)
        return LinearSVC().fit(Z[:200], labels[:200]).score(Z[200:], labels[200:])

    assert accuracy(3) > 0.8 > 0.6 > accuracy(0)


@only_nstm
def test_label_forms_agree(make):
    numbers = np.where(np.arange(200) < 50, y, -1)
    names = ["abcd"[label] if label >= 0 else -1 for label in numbers]
    expected = make(label_weight=1).fit_transform(X, numbers)
    typed = [" " if name == -1 else name for name in names]
    typed[0], typed[100], typed[101] = f"{typed[0].upper()} ", "nan", None
    gaps = np.where(numbers < 0, np.nan, numbers)
    for form in (names, np.array(names), np.array(names, object), numbers * 1.0, typed, gaps):
        np.testing.assert_array_equal(make(label_weight=1).fit_transform(X, form), expected)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (None, "requires y"),
        (y[1:], "199 labels for 200"),
        (np.full(200, -1), "Every label"),
        (y + 0.5, "continuous"),
        (["a", 2] * 100, "mixes strings and numbers"),
    ],
)
@only_nstm
def test_bad_labels(make, labels, cause):
    with pytest.raises(ValueError, match=cause):
        make(label_weight=1).fit(X, labels)


@only_nstm
def test_minus_one_on_a_scale_gets_a_message(make):
    with pytest.warns(UserWarning, match="part of a scale"):
        make(label_weight=1).fit(X, y % 3 - 1)


@only_nstm
def test_a_later_chunk_may_spell_a_class_otherwise(make):
    model = make(label_weight=1).partial_fit(X, np.array(["A", "B", "C", "D"])[y])
    model.partial_fit(X, np.array(["a ", "b.", "C", " d"])[y])
    assert model.label_classes_.tolist() == ["A", "B", "C", "D"]


def test_labels_in_a_stream(make):
    early = np.where(y < 3, y, -1)
    with pytest.raises(ValueError, match=r"\[3\].*classes="):
        make(label_weight=1).partial_fit(X, early).partial_fit(X, y)
    model = make(label_weight=1).partial_fit(X, early, classes=range(4))
    assert model.partial_fit(X, y).partial_fit(X).label_classes_.tolist() == [0, 1, 2, 3]
