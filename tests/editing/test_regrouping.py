"""Renaming, merging and dropping, against plain arithmetic on the old model's output."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import fcluster, is_monotonic, is_valid_linkage
from sklearn.decomposition import NMF
from sklearn.metrics import adjusted_rand_score

from sktopics.editing import (
    drop_topics,
    merge_topics,
    reduce_topics,
    rename_topics,
    topic_hierarchy,
)
from sktopics.llm import name_topics
from tests.editing.models import nstm, s2wtm
from tests.planted import assert_proportions, blocks, words

X, y = blocks(360, k=6)


@pytest.fixture(scope="module")
def fitted():
    return nstm(6).fit(X, vocabulary=words(6))


@pytest.fixture
def model(fitted):
    """No test may change it."""
    before = pickle.dumps((fitted._pack(), fitted.components_, fitted.get_params()))
    yield fitted
    assert pickle.dumps((fitted._pack(), fitted.components_, fitted.get_params())) == before


def test_a_merged_topic_is_the_sum_in_its_lowest_members_place(model):
    Z, merged = model.transform(X), merge_topics(model, [[5, 2], [4, 1]])
    expected = np.c_[Z[:, 0], Z[:, 1] + Z[:, 4], Z[:, 2] + Z[:, 5], Z[:, 3]]
    assert_allclose(merged.transform(X), expected, atol=1e-6)
    assert_array_equal(merged.predict(X), np.array([0, 1, 2, 3, 1, 2])[model.predict(X)])
    assert_allclose(merged.components_[[0, 3]], model.components_[[0, 3]], rtol=1e-5)
    assert_allclose(merged.topic_prior_[1], model.topic_prior_[[1, 4]].sum(), rtol=1e-6)
    assert {model.top_words(1)[k][0] for k in (1, 4)} <= set(merged.top_words(6)[1])
    assert merged.topic_origins_ == [[0], [1, 4], [2, 5], [3]]
    assert merged.edits_ == [{"edit": "merge", "became": [[0], [1], [2], [3], [1], [2]]}]
    assert merged.score(X) < model.score(X) - 0.1
    assert_array_equal(merge_topics(model, (1, 4)).edits_[0]["became"][4], [1])


def test_a_dropped_topics_own_documents_get_none(model):
    Z, labels, dropped = model.transform(X), model.predict(X), drop_topics(model, [3, 0])
    kept = Z[:, [1, 2, 4, 5]]
    assert_allclose(dropped.transform(X), kept / kept.sum(axis=1, keepdims=True), atol=1e-6)
    assert_allclose(dropped.components_, model.components_[[1, 2, 4, 5]], rtol=1e-5)
    for share in (0.02, 0):
        found = dropped.set_params(outlier_share=share).predict(X)
        assert_array_equal(found, np.array([-1, 0, 1, -1, 2, 3])[labels])
    assert dropped.score_samples(X[labels == 0]).max() < dropped.score_samples(X[labels == 1]).min()
    mostly_kept = X[labels == 0][:30] + X[labels == 1][:30] + X[labels == 1][30:]
    assert (drop_topics(model, 0).predict(mostly_kept) == 0).all()
    assert_proportions(dropped.transform(np.zeros((1, 150))), (1, 4))


@pytest.mark.parametrize("seed", range(4))
def test_any_chain_is_one_regrouping(model, seed):
    rng, groups = np.random.default_rng(seed), [[k] for k in range(6)]
    edited = rename_topics(model, list("abcdef"))
    while len(groups) > 2:
        low, high = sorted(rng.choice(len(groups), 2, replace=False))
        gone = groups.pop(high)
        if rng.random() < 0.6:
            edited, groups[low] = merge_topics(edited, [[high, low]]), sorted(groups[low] + gone)
        else:
            edited = drop_topics(edited, [high])
    sums = np.column_stack([model.transform(X)[:, group].sum(axis=1) for group in groups])
    assert_allclose(edited.transform(X), sums / sums.sum(axis=1, keepdims=True), atol=1e-5)
    assert edited.topic_origins_ == groups
    names = [sorted(name.split(" + ")) for name in edited.topic_names_]
    assert names == [["abcdef"[k] for k in group] for group in groups]


def test_names_change_nothing_else(model):
    named = rename_topics(model, {4: " Late \n fees", 1: "=1+1"})
    assert named.topic_names_ == [None, "=1+1", None, None, "Late fees", None]
    assert model.topic_names_ == [None] * 6 and named.edits_ == []
    for method in ("transform", "predict", "score", "get_feature_names_out"):
        arguments = () if method.startswith("get") else (X,)
        assert_array_equal(getattr(named, method)(*arguments), getattr(model, method)(*arguments))
    assert_array_equal(named.components_, model.components_)
    again = rename_topics(named, pd.Series({1: "", 0: "A", 4: np.nan}))
    assert again.topic_names_ == ["A", None, None, None, "Late fees", None]
    assert reduce_topics(rename_topics(model, list("abcdef")), 1).topic_names_ == ["a + b + 4 more"]
    assert named.fit(X).topic_names_ == [None] * 6


def test_a_language_models_names_go_straight_in(model):
    table = name_topics(
        model, lambda prompt: "Block" + prompt[prompt.index("w0") - 1], progress=False
    )
    expected = [f"Block{top[0][1]}" for top in model.top_words(1)]
    for names in (table, table[::-1], table["name"], table["label"]):
        assert rename_topics(model, names).topic_names_ == expected


def families():
    """Six subjects. Those whose numbers differ by three share half of their words."""
    own, shared = blocks(360, k=6, length=12)[0], blocks(360, k=3, length=12, seed=1)[0]
    return np.hstack([own.toarray(), shared.toarray()])


@pytest.mark.parametrize("ours", [True, False])
def test_related_topics_meet_first(ours):
    counts = families()
    model = (s2wtm(6) if ours else NMF(6, max_iter=900, random_state=0)).fit(counts)
    tree, topics = topic_hierarchy(model), model.transform(counts).argmax(axis=1)
    assert tree.shape == (5, 4) and is_valid_linkage(tree) and is_monotonic(tree)
    assert adjusted_rand_score(y % 3, fcluster(tree, 3, "maxclust")[topics]) > 0.97
    if ours:
        assert adjusted_rand_score(y % 3, reduce_topics(model, 3).predict(counts)) > 0.97


def test_reducing_reaches_any_number(model):
    for n_topics in range(1, 7):
        reduced = reduce_topics(model, n_topics)
        assert_proportions(reduced.transform(X), (360, n_topics))
        assert topic_hierarchy(reduced).shape == (n_topics - 1, 4)
        assert reduced.topic_origins_ == sorted(reduced.topic_origins_)


@pytest.mark.parametrize(
    ("edit", "argument", "message"),
    [
        (merge_topics, [[1, 6]], "no topic 6.*0 to 5"),
        (merge_topics, [[1, -1]], "no topic -1"),
        (merge_topics, [[1, 2.0]], "no topic 2.0"),
        (merge_topics, "1,4", "no topic '1,4'"),
        (merge_topics, [[1, 2], [2, 3]], "overlap in topic 2"),
        (merge_topics, [[1, 1]], "two topics or more"),
        (drop_topics, [True], "no topic True"),
        (drop_topics, range(6), "every topic"),
        (reduce_topics, 7, "split_topic or add_topics"),
        (reduce_topics, 0, "from 1 up"),
        (rename_topics, ["a"], "1 values but there are 6"),
        (rename_topics, {6: "a"}, "from 0 to 5"),
        (rename_topics, {0: 1}, "must be text"),
    ],
)
def test_errors_name_the_cause(model, edit, argument, message):
    with pytest.raises((ValueError, TypeError), match=message):
        edit(model, argument)
