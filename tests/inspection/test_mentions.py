"""Tables and figures of a model of sentences count texts, and say so."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binomtest

from sktopics import inspection, plotting
from sktopics.evaluation import topic_stability
from tests.reviews import make_reviews, text_model, write_reviews

TEXTS, TRUTH = make_reviews()
TEXTS += ["Thanks.", ""]
TRUTH = np.vstack([TRUTH, np.zeros((2, 4), bool)])
GROUPS = np.arange(len(TEXTS)) % 2
OF_TEXTS = "texts that mention the topic"


@pytest.fixture(scope="module")
def model():
    return text_model().fit(TEXTS)


def test_shares_are_of_all_texts(model):
    table = inspection.topic_table(model, TEXTS)
    assert_allclose(table["share"], TRUTH.mean(axis=0))
    assert_array_equal(table["documents"], TRUTH.sum(axis=0))
    assert set(table["share_of"]) == {OF_TEXTS} and table["share"].sum() > 1.5
    for method in ("adjusted", "mean"):
        table = inspection.topic_table(model, TEXTS, method=method)
        assert table["share"].sum() == pytest.approx(1) and table["documents"].sum() == 120
        assert table["share_of"][0].startswith("documents")
    mean = model.transform(TEXTS[:-2]).mean(axis=0)
    assert_allclose(inspection.prevalence(model, TEXTS, method="mean")["share"], mean, atol=1e-6)


def test_intervals_are_wilsons_for_the_number_of_texts(model):
    # Each text says everything twice, and has words of its own, so that none is a copy.
    rng = np.random.default_rng(1)
    subjects = [np.tile(rng.permutation(4)[:3], 2)[:4] for _ in range(30)]
    texts, truth = write_reviews(subjects)
    table = inspection.prevalence(model, texts)
    for row in table.itertuples():
        low, high = binomtest(int(truth[:, row.topic].sum()), 30).proportion_ci(method="wilson")
        assert (row.low, row.high) == pytest.approx((low, high), abs=0.03)
    twice = inspection.prevalence(model, texts * 2, cluster=list(range(30)) * 2)
    assert_allclose(twice[["share", "low", "high"]], table[["share", "low", "high"]], atol=0.01)


def test_groups_and_refits(model):
    table = inspection.prevalence(model, TEXTS, GROUPS)
    assert_allclose(table["share"], pd.DataFrame(TRUTH).groupby(GROUPS).mean().to_numpy().ravel())
    assert set(zip(table["documents"], table["no_topic"], strict=True)) == {(60, 1)}
    assert set(zip(table["method"], table["share_of"], strict=True)) == {("mentions", OF_TEXTS)}
    refitted = inspection.prevalence(model, TEXTS, GROUPS, n_refits=2, y=GROUPS)
    assert_allclose(refitted[["share", "low"]], table[["share", "low"]], atol=0.02)
    assert (topic_stability(model, TEXTS, n_refits=1, n_words=8, progress=False) > 0.5).all()
    silent = inspection.prevalence(model, TEXTS, [0] * 120 + [1, 1]).query("group == 1")
    assert (silent["share"] == 0).all()


def test_a_model_without_a_split_gives_mentions_on_request(model):
    plain = text_model(split=None).fit(TEXTS)
    table = inspection.prevalence(plain, TEXTS, method="mentions")
    assert_allclose(table["share"], plain.mentions(TEXTS).mean(axis=0))
    assert inspection.topic_table(plain, TEXTS)["share_of"][0] == "documents mainly about the topic"


def test_words_by_group_counts_texts(model):
    texts = [f"{text} {text}" for text in TEXTS]
    table = inspection.words_by_group(model, texts, GROUPS, n_words=1)
    assert_array_equal(table["documents"], pd.DataFrame(TRUTH).groupby(GROUPS).sum().T.stack())


def test_the_table_of_passages_points_into_the_texts(model):
    texts = [f"<p>{text.replace('. ', '.</p><p>')}</p>" for text in TEXTS]
    table = inspection.passage_table(model, iter(texts), names=list("abcd"))
    assert list(table) == "document start end text topic name proportion fit".split()
    assert [texts[r.document][r.start : r.end] for r in table.itertuples()] == list(table["text"])
    assert table.groupby("document")["text"].agg(" ".join).tolist() == TEXTS
    found = pd.crosstab(table["document"], table["name"]) > 0
    assert_array_equal(found, TRUTH[:-2])
    assert table["topic"].tail(2).isna().all()

    named = pd.Series(TEXTS[:2], index=["x", "y"])
    assert set(inspection.passage_table(model, named)["document"]) == {"x", "y"}
    assert inspection.top_documents(model, named)["id"].str.match("[xy], sentence").all()


def test_the_table_of_passages_takes_other_splits_but_no_counts():
    plain = text_model(split=None).fit(TEXTS)
    assert inspection.passage_table(plain, TEXTS)["text"].tolist() == TEXTS
    with pytest.raises(ValueError, match="needs the texts themselves"):
        inspection.passage_table(plain, plain.vectorizer_.transform(TEXTS))
    table = inspection.passage_table(plain.set_params(split="passages", passage_words=5), TEXTS)
    assert len(table) == TRUTH.sum() + 2
    assert table.groupby("document")["text"].agg(" ".join).tolist() == TEXTS


def test_pairs_find_a_planted_link_and_none_from_length_alone(model):
    rng = np.random.default_rng(0)
    subjects = [rng.permutation(4)[: rng.choice([1, 4, 2], p=[0.5, 0.3, 0.2])] for _ in range(400)]
    texts, truth = write_reviews(subjects)
    table = inspection.pair_table(model, texts)
    for row in table.itertuples():
        assert row.documents == (truth[:, row.topic] & truth[:, row.other]).sum()
    assert_allclose(table["lift"], 1, atol=0.1)
    assert (table["q_value"] > 0.05).all()

    linked = texts + write_reviews([[1, 2], [0, 3]] * 150)[0]
    table = inspection.pair_table(model, linked, names=list("abcd")).query("q_value < 0.05")
    assert sorted(table["name"] + table["other_name"]) == ["ad", "bc"]


def test_figures_say_which_share_they_show(model):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    bars = plotting.PrevalenceDisplay.from_estimator(model, TEXTS)
    assert OF_TEXTS in bars.axes_[0].get_xlabel()
    assert OF_TEXTS in plotting.TopicMapDisplay.from_estimator(model, TEXTS).ax_.get_title("left")
    pyplot.close("all")
