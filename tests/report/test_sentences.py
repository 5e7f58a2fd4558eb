"""The report of a model of sentences. test_browser.py opens one."""

import re

import numpy as np
import pytest

from sktopics import S2WTMTransformer, TopicVectorizer
from sktopics.report import TopicReport
from tests.report.test_report import data_of
from tests.reviews import SUBJECTS, make_reviews, text_model

TEXTS, TRUTH = make_reviews()


@pytest.fixture(scope="module")
def model():
    return text_model().fit(TEXTS)


def test_it_counts_texts_and_quotes_each_sentence_within_its_text(model):
    report = TopicReport(model, TEXTS, groups=np.arange(120) % 2)
    page = " ".join(report.html().split())
    assert ">120 texts</a></strong>" in page and "need not add up to 100" in page
    assert "share of the texts that mention it" in page and "mainly about" not in page
    assert "Topics that come up together" in page
    data = data_of(report)
    assert data["groups"]["share"][1][0] == pytest.approx(TRUTH[::2, 1].mean(), abs=1e-4)
    for topic, words, column in zip(data["topics"], SUBJECTS.values(), TRUTH.T, strict=True):
        assert topic["share"] == pytest.approx(column.mean(), abs=1e-4)
        assert len(topic["examples"]) > 3
        for example in topic["examples"]:
            sentence = "".join(example["pieces"])
            before, after = example["context"]
            assert set(re.findall(r"\w+", sentence.lower())) <= set(words)
            assert f"{before} {sentence} {after}".strip() == TEXTS[int(example["id"].split(",")[0])]


@pytest.mark.parametrize("detail", ["020 7946\n0958", "020 7946 0958.", "ann.Lee@example.org"])
def test_personal_details_stay_masked_across_cuts(model, detail):
    padding = "soup bread " * 27
    texts = [f"{text} Wifi router signal {detail} towel soap shower" for text in TEXTS[:9]]
    texts += [f"{detail} {padding[:n]}. Staff waiter host." for n in range(280, 297)]
    texts += TEXTS[9:20]
    page = TopicReport(model, texts, n_documents=20).html()
    assert not re.search(r"7946|0958|ann\.|example\.org", page)
    assert re.search(r"7946|example\.org", TopicReport(model, texts, mask=False).html())


def test_a_theme_counts_a_text_once():
    model = TopicVectorizer(S2WTMTransformer(12, max_iter=0, random_state=0), split="sentences")
    with pytest.warns(UserWarning, match="topics"):
        model.fit(TEXTS)
    themes = TopicReport(model, TEXTS)._context["themes"]
    found = model.mentions(TEXTS)
    expected = [found[:, theme["topics"]].any(axis=1).mean() for theme in themes]
    assert [theme["share"] for theme in themes] == expected == sorted(expected, reverse=True)
