"""What heads a topic: phrases, negations and subjects, and no function word that is none."""

import random

import numpy as np
import pytest
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

from sktopics import NSTMTransformer, S2WTMTransformer, TopicVectorizer, inspection, metrics
from sktopics._estimators.headings import HeadingRules
from sktopics.embeddings import WordVectors
from sktopics.plotting import TopWordsDisplay
from sktopics.text import TextAnalyzer, TextVectorizer
from tests.text.conversations import with_inserts

TEXTS = with_inserts(["why my credit card", "how do i top up", "the will"])


@pytest.fixture(scope="module", params=[S2WTMTransformer, NSTMTransformer])
def model(request):
    return TopicVectorizer(request.param(3, random_state=0)).fit(TEXTS)


def test_a_phrase_stands_for_its_words_and_grammar_is_hidden(model):
    assert {"why", "my", "credit", "up"} <= set(model.vocabulary_)
    groups = np.arange(len(TEXTS)) % 2
    for shown in (
        [word for words in model.top_words(9) for word in words],
        inspection.relevant_words(model, TEXTS, n_words=9)["word"],
        inspection.words_by_group(model, TEXTS, groups, n_words=9)["word"],
        TopWordsDisplay.from_estimator(model, n_words=9).table["word"],
    ):
        assert {"credit card", "top up", "will"} <= set(shown)
        assert not set(shown) & {"credit", "card", "top", "up", "why", "my", "how", "i", "the"}


def test_a_short_heading_is_the_start_of_a_long_one(model):
    assert model.top_words(3) == [words[:3] for words in model.top_words(12)]


def test_coherence_finds_the_phrases(model):
    topics = model.top_words(5)
    tokens = list(map(model.vectorizer_.build_analyzer(), TEXTS))
    counts = model.vectorizer_.transform(TEXTS)
    by_document = metrics.coherence(topics, counts, vocabulary=model.vocabulary_)
    np.testing.assert_allclose(metrics.coherence(topics, tokens, window_size=50), by_document)
    assert (by_document > 0).all()


def test_a_word_that_is_mostly_alone_is_not_replaced_by_its_phrase():
    vectorizer = TextVectorizer().fit(TEXTS)
    words = ["card", "credit", "credit card", "soup"]
    rules = HeadingRules(words, vectorizer)
    for weights, expected in [([9, 2, 2, 1], [0, 1, 3]), ([9, 8, 7, 1], [2, 3])]:
        assert rules.choose(range(4), np.array(weights), set(), 4) == expected


def test_subjects_that_stop_lists_hold_head_their_topics():
    texts = with_inserts(["the bill", "my interest", "a fire"], n_words=2)
    model = TopicVectorizer(S2WTMTransformer(3, random_state=0)).fit(texts)
    assert sorted(words[0] for words in model.top_words(1)) == ["bill", "fire", "interest"]


def test_complaints_do_not_join_the_praise():
    rng = random.Random(0)
    things = ["room", "bed", "bathroom", "breakfast"]
    praise = ["good", "clean", "nice"]
    is_complaint = [row % 3 == 0 for row in range(120)]
    texts = [
        f"The {rng.choice(things)} was {'not ' * no}{first} and {'not ' * no}{second}"
        for no in is_complaint
        for first, second in [rng.sample(praise, 2)]
    ]
    model = TopicVectorizer(S2WTMTransformer(2, random_state=0))
    topics = model.fit_transform(texts).argmax(axis=1)
    assert adjusted_rand_score(is_complaint, topics) == 1
    assert set(model.top_words(3)[topics[0]]) == {f"not {word}" for word in praise}


def test_a_seed_phrase_gets_its_documents():
    texts = with_inserts(["white paint for the house", "fee", "tax"])
    rng = random.Random(0)
    politics = ["aide", "veto", "briefing", "senate", "speech"]
    texts += [" ".join(["White House", *rng.sample(politics, 3)]) for _ in range(15)]
    model = TopicVectorizer(S2WTMTransformer(4, seed_words=[["white house"]], random_state=0))
    assert np.flatnonzero(model.fit_predict(texts) == 0).tolist() == list(range(150, 165))
    assert model.top_words(1)[0] == ["white house"]


def test_other_pipelines():
    texts = [f"get {text}" for text in TEXTS]
    with_analyzer = make_pipeline(CountVectorizer(analyzer=TextAnalyzer()), NMF(3, max_iter=999))
    table = inspection.topic_table(with_analyzer.fit(texts), texts)
    assert not table["words"].str.contains("get,").any()
    plain = make_pipeline(CountVectorizer(), NMF(3, max_iter=999)).fit(texts)
    assert inspection.topic_table(plain, texts)["words"].str.contains("get,").all()


def test_a_phrase_gets_its_own_vector_or_the_mean_of_its_words(tmp_path):
    table = {"credit": [2, 0], "card": [0, 4], "new_york": [5, 5], "wifi": [1, 1], "new": [9, 9]}
    terms = ["credit card", "new york", "wi-fi", "credit limit"]
    (tmp_path / "v.txt").write_text("".join(f"{w} {x} {y}\n" for w, (x, y) in table.items()))
    for vectors in (
        WordVectors.from_mapping(table),
        WordVectors.from_file(tmp_path / "v.txt", words=terms),
    ):
        found, is_found = vectors.lookup(terms)
        assert found.tolist() == [[1, 2], [5, 5], [1, 1], [0, 0]]
        assert is_found.tolist() == [True, True, True, False]
