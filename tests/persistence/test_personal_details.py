"""A saved or pickled model holds no line of a document, and no address or long number."""

import json
import pickle

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline

import sktopics
from sktopics import TopicClassifier, TopicVectorizer
from sktopics.report import TopicReport
from sktopics.text import TextAnalyzer, TextVectorizer

from .helpers import make_texts
from .signed import IBAN, OLD_FILE, SIGNATURE, TRACES, signed_texts, topic_model, vectorizer

TEXTS = signed_texts()
LABELS = make_texts(60, seed=0)[1]


def traces_in(content):
    """NumPy keeps its strings as UTF-32."""
    content = content.replace(b"\0", b"").lower()
    return [trace for trace in TRACES if trace.encode() in content]


def saved_and_pickled(model, folder):
    sktopics.save(model, folder / "model.sktopics")
    pickled = pickle.dumps(model)
    assert traces_in((folder / "model.sktopics").read_bytes()) == traces_in(pickled) == []
    return sktopics.load(folder / "model.sktopics"), pickle.loads(pickled)


@pytest.mark.parametrize(
    "make",
    [
        lambda: make_pipeline(vectorizer(), topic_model()),
        lambda: TopicVectorizer(topic_model(), vectorizer()),
        lambda: TopicVectorizer(topic_model(), FrozenEstimator(vectorizer().fit(TEXTS))),
        lambda: TopicClassifier(topic_model(), vectorizer(), 0),
        lambda: make_pipeline(TextVectorizer(ngram_range=(1, 3)), topic_model()),
        lambda: TopicVectorizer(topic_model(), FrozenEstimator(TextVectorizer().fit(TEXTS))),
        lambda: TopicVectorizer(topic_model(), split="passages", passage_words=4),
        lambda: TopicClassifier(topic_model(), None, 0, split="passages", passage_words=4),
    ],
    ids=[
        "pipeline",
        "vectorizer",
        "frozen",
        "classifier",
        "default",
        "default frozen",
        "split",
        "split classifier",
    ],
)
def test_a_stored_model_ignores_a_signature_that_it_does_not_hold(make, tmp_path):
    model = make().fit(TEXTS, LABELS)
    apply = "predict_proba" if isinstance(model, TopicClassifier) else "transform"
    expected = getattr(model, apply)(["piano song"])
    for stored in saved_and_pickled(model, tmp_path):
        assert_array_equal(getattr(stored, apply)([f"piano song\n{SIGNATURE}"]), expected)
    assert "Quenby" not in TopicReport(model, TEXTS, n_documents=0).html()


def test_a_stored_model_trains_on_and_its_report_finds_the_lines_in_the_texts(tmp_path):
    model = TopicVectorizer(topic_model(), vectorizer()).fit(TEXTS)
    for stored in saved_and_pickled(model, tmp_path):
        page = TopicReport(stored.partial_fit(TEXTS), TEXTS).html()
        assert "into account ••••••</bdi>" in page and "(12 of the fitted documents)" in page
        assert "attached:" not in page and "31926819" not in page
        assert "Quenby" not in TopicReport(stored, TEXTS[12:]).html()


def test_a_file_of_format_3_loses_its_lines_when_it_is_saved_again(tmp_path):
    assert traces_in(OLD_FILE.read_bytes()) == TRACES
    expected = json.loads(OLD_FILE.with_suffix(".json").read_text())
    model = sktopics.load(OLD_FILE)
    for opened in (model, *saved_and_pickled(model, tmp_path)):
        assert_allclose(opened.components_, expected["components"], rtol=1e-4, atol=1e-4)
        proportions = opened.transform(TEXTS)
        assert_allclose(proportions[:-1], expected["proportions"][:-1], atol=1e-4)
        assert_allclose(proportions[-1], expected["proportions"][-1], atol=0.05)  # with the IBAN
        assert opened.vectorizer_.analyzer(SIGNATURE) == []
        assert "#1" in opened.vocabulary_ and "#1" in opened.model_.vocabulary_


def test_the_default_vocabulary_has_no_long_number(tmp_path):
    texts = [*TEXTS[12:], f"2024 ship 07700900123 tel_07700900123 no31926819 {IBAN}"]
    texts += ["+44 20 7946 0958", "(555) 010-0199", "06.12.34.56.78", "4532 0151 1283 0366"]
    for stored in saved_and_pickled(TopicVectorizer(topic_model()).fit(texts), tmp_path):
        assert [word for word in stored.vocabulary_ if not word.isalpha()] == []


def test_the_digests_of_saved_files_keep_their_meaning():
    """This is BLAKE2b of "sentfrommyphone", from `b2sum --length 128`."""
    digests = ["ignored:8bd0648ad8f917e3b06808e1118328b2"]
    assert TextAnalyzer(boilerplate=["Sent from my phone"]).get_params()["boilerplate"] == digests
    assert TextAnalyzer(boilerplate=digests)("Cats\nSENT from my phone (2)") == ["cat"]
