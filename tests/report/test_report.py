import json
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sktopics import S2WTMTransformer
from sktopics.datasets import LemmaAnalyzer
from sktopics.inspection import prevalence, topic_table
from sktopics.report import TopicReport
from sktopics.text import TextAnalyzer
from tests.inspection.planted import Given, make_texts, planted_model

TEXTS, SUBJECTS = make_texts()


def data_of(report):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', report.html())[1])


def test_figures_are_those_of_the_tables():
    model, groups = planted_model(), np.arange(90) // 40
    data = data_of(TopicReport(model, TEXTS, groups=groups, stability=[0.9, 0.5, np.nan]))
    shown, table = pd.DataFrame(data["topics"]), topic_table(model, TEXTS)
    columns = ["share", "coherence", "documents"]
    assert_allclose(shown[columns], table[columns], rtol=1e-3)
    assert [topic["stability"] for topic in data["topics"]] == [0.9, 0.5, None]
    expected = prevalence(model, TEXTS, groups)
    for column in ("share", "low", "high"):
        assert_allclose(np.transpose(data["groups"][column]).ravel(), expected[column], atol=1e-4)


def test_a_group_or_period_with_no_topic_is_shown_with_its_count():
    texts = [*TEXTS, "zzz", "qqq"]
    groups, days = ["known"] * 90 + ["foreign"] * 2, ["2024-01-01"] * 90 + ["2024-01-02"] * 2
    report = TopicReport(planted_model(), texts, groups=groups, dates=days)
    data = data_of(report)
    assert data["groups"]["labels"] == ["foreign", "known"]
    assert (data["groups"]["no_topic"], data["groups"]["share"][0][0]) == ([2, 0], None)
    assert (data["periods"]["no_topic"], data["periods"]["documents"]) == ([0, 2], [90, 0])
    assert report.html().count("Others, with no topic") == 2


def test_without_whole_texts_the_size_does_not_follow_the_number_of_documents():
    def page(n):
        rng = np.random.default_rng(0)
        X = sparse.csr_array((np.ones(2 * n), rng.integers(4, size=2 * n), np.arange(n + 1) * 2))
        return TopicReport(
            Given([[4, 3, 1, 1], [1, 1, 3, 4]]).fit(),
            X,
            vocabulary=["cat", "dog", "sail", "ship"],
            texts=[f"{k} " + "cat ship " * 200 for k in range(100)] * (n // 100),
            groups=np.arange(n) % (n // 10),
            dates=np.datetime64("2020-01-01") + rng.integers(1000, size=n),
            max_texts=0,
        ).html()

    large = page(100_000)
    assert "100,000 documents" in large
    assert "9,970 smaller groups" in large
    assert len(large) < 1.1 * len(page(1000)) < 150_000


def test_excerpts_find_and_mark_inflected_words_and_skip_repeats():
    texts = ["Nothing here. " * 100 + "Two Mice were running, not mousetraps."] * 2
    texts += [texts[0] + " I agree.", "ships"]
    vectorizer = CountVectorizer(analyzer=LemmaAnalyzer(), vocabulary=["mouse", "run", "ship"])
    model = make_pipeline(vectorizer, Given([[2, 1, 0], [0, 0, 1]])).fit(texts)
    (example,) = data_of(TopicReport(model, texts))["topics"][0]["examples"]
    assert example["pieces"][1::2] == ["Mice", "running"]
    assert example["pieces"][0].startswith("… ")
    assert "".join(example["pieces"])[2:] in texts[0]


def test_words_of_other_topics_are_not_marked_and_the_dates_are_the_real_ones():
    dates = pd.to_datetime(["2024-01-03", "2024-05-30"])
    options = {"texts": ["cat ship", "ship cat"], "vocabulary": ["cat", "ship"], "dates": dates}
    report = TopicReport(Given([[9, 1], [1, 9]]).fit(), np.ones((2, 2)), **options)
    assert data_of(report)["topics"][0]["examples"][0]["pieces"][1::2] == ["cat"]
    assert "from 2024-01-03 to 2024-05-30." in report.html()


def test_no_documents_are_quoted_on_request():
    texts, ids = [f"{text} confidential" for text in TEXTS], [f"secret{n}" for n in range(90)]
    for n_documents in (0, 1):
        page = TopicReport(planted_model(), texts, ids=ids, n_documents=n_documents).html()
        assert ("confidential" in page) == ("secret" in page) == bool(n_documents)


def test_columns_without_values_are_left_out():
    data = data_of(TopicReport(planted_model(), TEXTS, groups=[None] * 90, dates=[pd.NaT] * 90))
    assert data["groups"] is data["periods"] is None
    assert data_of(TopicReport(planted_model(), TEXTS, dates=[" "] * 90))["periods"] is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"texts": ["a"]}, "texts has 1 values but there are 90"),
        ({"groups": ["a"]}, "groups has 1 values"),
        ({"dates": ["01/02/2024"] * 90}, "must hold dates"),
        ({"n_documents": -1}, "from 0 up"),
    ],
)
def test_errors_name_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        TopicReport(planted_model(), TEXTS, **options)


@pytest.fixture(scope="module")
def model():
    step = S2WTMTransformer(3, max_iter=5, random_state=0, device="cpu")
    return make_pipeline(CountVectorizer(), step).fit(TEXTS)


def test_documents_with_no_topic_are_counted_and_shown_as_text(model):
    assert 'id="no-topic"' not in TopicReport(model, TEXTS).html()
    texts = [*TEXTS, "", "asdkj <b>qwpoe</b> cat zzkq"]
    report = TopicReport(model, texts)
    section = re.search(r'id="no-topic">(.*?)</section>', report.html(), re.DOTALL)[1]
    assert "2 of the documents" in section and "1 has no word" in section
    assert "asdkj &lt;b&gt;qwpoe" in section
    assert sum(topic["documents"] for topic in data_of(report)["topics"]) == 90
    assert "asdkj" not in TopicReport(model, texts, n_documents=0).html()


def test_the_page_says_what_its_shares_and_intervals_are():
    model = make_pipeline(CountVectorizer(), NMF(4, init="random", tol=0.01, random_state=0))
    model.fit(TEXTS)
    options = {"method": "mean", "n_refits": 2}
    plain, other = (TopicReport(model, TEXTS, groups=SUBJECTS, **o) for o in ({}, options))
    assert "mainly about" in plain.html() and "mainly about" not in other.html()
    assert "2 refits" in other.html() and "2 refits" not in plain.html()
    expected = prevalence(model, TEXTS, SUBJECTS, **options)["high"]
    assert_allclose(np.transpose(data_of(other)["groups"]["high"]).ravel(), expected, atol=1e-4)


def test_an_excerpt_is_the_passage_on_the_topic_and_no_signature():
    filler, signature = "Nothing here. " * 700, "Ann, ship sail mast deck port crew club"
    texts = [
        f"{filler}\nThe hull and the anchor.\n{filler}\n{signature}",
        f"I agree.\n{signature}",
        "The cargo and\nthe keel.\n--\nBob, ship sail mast deck",
    ]
    examples = data_of(TopicReport(planted_model(), texts))["topics"][1]["examples"]
    marks = sorted(example["pieces"][1::2] for example in examples)
    assert marks == [["cargo", "keel"], ["hull", "anchor"]]


@pytest.mark.parametrize("tail", ["", "z" * 90])
def test_long_ids_and_groups_are_told_apart(tail):
    long = [f"{'a' * 90}{n % 3}{'m' * 60}{n}{tail}" for n in range(90)]
    data = data_of(TopicReport(planted_model(), TEXTS, ids=long, groups=long))
    ids = [example["id"] for topic in data["topics"] for example in topic["examples"]]
    assert (len(set(ids)), len(set(data["groups"]["labels"]))) == (18, 30)
    assert max(map(len, ids)) < 90


@pytest.mark.parametrize(
    ("days", "labels", "documents"),
    [
        (["2024-01-03", "2024-01-05"], ["2024-01-03", "2024-01-04", "2024-01-05"], [45, 0, 45]),
        (
            ["1805-06-01", "2024-01-05"],
            [str(y) for y in range(1800, 2021, 10)],
            [45, *[0] * 21, 45],
        ),
    ],
)
def test_periods_with_no_documents_stay_as_gaps(days, labels, documents):
    periods = data_of(TopicReport(planted_model(), TEXTS, dates=days * 45))["periods"]
    assert (periods["labels"], periods["documents"]) == (labels, documents)
    assert [share is None for share in periods["share"][0]] == [not n for n in documents]


def test_excerpts_are_cleaned_and_marked_without_spaces():
    analyzer = TextAnalyzer("zh", boilerplate=["<b>Private</b> &lt; line"])
    vectorizer = CountVectorizer(analyzer=analyzer, vocabulary=["球队", "银行"])
    texts = ["<p>我们的球队赢了</p>Private line", "这家银行很大"]
    model = make_pipeline(vectorizer, Given([[9, 1], [1, 9]])).fit(texts)
    report = TopicReport(model, texts, note="<i>Note")
    assert data_of(report)["topics"][0]["examples"][0]["pieces"] == ["我们的", "球队", "赢了"]
    assert "&lt;i&gt;Note" in report.html() and "&lt;b&gt;Private" in report.html()
    assert "Private" not in TopicReport(model, texts, n_documents=0).html()


def test_a_vectorizer_may_keep_its_analyzer_as_a_fitted_attribute():
    class Fitted(BaseEstimator):
        def fit(self, X, y=None):
            self.analyzer_ = TextAnalyzer(boilerplate=["Sent from the bridge"])
            self.counter_ = CountVectorizer(analyzer=self.analyzer_).fit(["mouse ship"])
            self.vocabulary_ = self.counter_.vocabulary_
            return self

        def transform(self, X):
            return self.counter_.transform(X)

        def build_analyzer(self):
            return self.analyzer_

        def get_feature_names_out(self, names=None):
            return self.counter_.get_feature_names_out()

    texts = ["<p>Two mice</p>Sent from the bridge", "ships"]
    report = TopicReport(make_pipeline(Fitted(), Given([[9, 1], [1, 9]])).fit(texts), texts)
    assert data_of(report)["topics"][0]["examples"][0]["pieces"] == ["Two ", "mice", ""]
    assert "<bdi>Sent from the bridge" in report.html() and "TextAnalyzer" in report.html()
