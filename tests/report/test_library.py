"""The whole texts that the page holds."""

import json
import re

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sktopics.report import TopicReport, _library
from tests.inspection.planted import Given, make_texts, planted_model
from tests.reviews import make_reviews, text_model

TEXTS, _ = make_texts()


def library_of(report):
    return json.loads(re.search(r'id="library".*?>(.*?)</script>', report.html())[1])


def test_twenty_thousand_short_texts_are_all_there():
    texts = [f"{TEXTS[n % 90]} {'so ' * 60}{n}" for n in range(20_000)]
    report = TopicReport(planted_model(), texts)
    assert library_of(report)["texts"] == texts and "holds a random sample" not in report.html()


def test_beyond_the_limit_there_is_a_stated_random_sample():
    texts = [f"{text} {n}" for n, text in enumerate(np.repeat(TEXTS, 20))]
    report = TopicReport(planted_model(), texts, max_texts=600)
    library = library_of(report)
    assert library["texts"] == [texts[int(number)] for number in library["ids"]]
    assert np.bincount(np.ravel(library["topics"])) == pytest.approx([200] * 3, abs=35)
    assert "holds a random sample of 600" in report.html()


def test_long_texts_make_a_smaller_sample_and_a_huge_one_says_that_it_is_cut(monkeypatch):
    monkeypatch.setattr(_library, "MAX_TEXT_LENGTH", 1000)
    monkeypatch.setattr(_library, "MAX_TEXTS", 25)
    texts = [f"{text} {'x ' * 600}" for text in TEXTS]
    shown = library_of(TopicReport(planted_model(), texts, max_texts=25))["texts"]
    assert len(shown) == 10 and all(text.endswith("characters in all.]") for text in shown)


def test_a_word_that_the_sample_lacks_still_has_its_topic():
    texts = ["cat"] * 50 + ["ship"] * 49 + ["ship zebra"]
    vectorizer = CountVectorizer(vocabulary=["cat", "ship", "zebra"])
    model = make_pipeline(vectorizer, Given([[9, 0, 1], [0, 9, 1]])).fit(texts)
    assert library_of(TopicReport(model, texts, max_texts=10))["rareWords"] == {"zebra": [1]}


@pytest.mark.parametrize(
    "detail",
    [
        "020 7946\n> 0958",
        "020     7946     0958",
        "020&nbsp;7946&nbsp;0958",
        "020 <b>7946</b> 0958",
        "4111 2222 <br>7946 0958",
        "lee0958<span>@</span>example.org",
        "GB29 NWBK\n6016 1331 7946 58",
        f"lee0958{'x' * 200}@example.org",
    ],
)
def test_details_are_masked_however_they_are_broken_up(detail):
    texts = [f"{text} {'word ' * 30}Write to {detail} now." for text in make_reviews(30)[0]]
    for model in (text_model(), text_model(split=None)):
        shown = json.dumps(library_of(TopicReport(model.fit(texts), texts))["texts"])
        assert not re.search("7946|0958|NWBK", shown)


def test_a_text_of_sentences_is_whole_and_each_part_has_its_topic():
    texts, truth = make_reviews()
    texts = [f"Hello,\n\n{text} <b>Thanks.</b> ann@example.org" for text in texts]
    library = library_of(TopicReport(text_model().fit(texts), texts))
    for text, parts, mentioned in zip(texts, library["texts"], truth, strict=True):
        assert "".join(part for part, _ in parts) == text.replace("ann@example.org", "•••@•••")
        assert {topic for _, topic in parts if topic >= 0} == set(np.flatnonzero(mentioned))


def test_passages_are_what_the_shares_of_a_model_of_passages_count():
    model = text_model(split="passages", passage_words=5).fit(make_reviews()[0])
    report = TopicReport(model, ["Soup bread salad cheese pasta. Wifi router modem laptop signal."])
    library = library_of(report)
    assert (library["ids"], library["topics"]) == (["0, passage 1", "0, passage 2"], [[0], [1]])
