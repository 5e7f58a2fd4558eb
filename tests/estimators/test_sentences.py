"""`split="sentences"` and `mentions`, on reviews whose subjects are known."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import sktopics
from sktopics import NSTMTransformer, S2WTMTransformer, TopicVectorizer, editing
from sktopics._counts.continuations import find_statements
from sktopics.text import find_boilerplate, split_sentences
from tests.embeddings.encoders import Letters
from tests.reviews import SUBJECTS, make_reviews, sentence, text_model, write_reviews

TEXTS, TRUTH = make_reviews()
NEW, NEW_TRUTH = make_reviews(40, seed=1)


@pytest.fixture(scope="module")
def model():
    return text_model().fit(TEXTS)


@pytest.fixture(scope="module")
def plain():
    return text_model(split=None).fit(split_sentences(TEXTS).texts)


def test_each_text_mentions_its_subjects(model):
    for fitted in (model, text_model(NSTMTransformer).fit(TEXTS)):
        found = fitted.mentions(iter(NEW))
        assert type(found) is np.ndarray and found.dtype == bool
        assert_array_equal(found, NEW_TRUTH)
    review = "Soup and bread, but the wifi signal and the porter was a steward"
    assert model.mentions([review]).tolist() == [[True, True, True, False]]


def test_a_text_gets_the_mean_of_its_sentences(model, plain):
    pieces, sources = split_sentences(NEW)
    expected = pd.DataFrame(plain.transform(pieces)).groupby(sources).mean()
    assert_allclose(model.transform(NEW), expected, atol=1e-5)
    assert NEW_TRUTH[np.arange(len(NEW)), model.predict(NEW)].all()


def test_small_talk_mentions_nothing_however_often_it_is_said():
    polite = [f"Hello. {text} Thanks." for text in TEXTS]
    fitted = text_model(vectorizer=CountVectorizer()).fit(polite)
    assert_array_equal(fitted.mentions(polite), TRUTH)
    assert not fitted.mentions(["Thanks.", "", "Hi! Can you help?"]).any()
    unsplit = text_model(split=None, vectorizer=CountVectorizer()).fit(polite)
    assert not unsplit.mentions(["Thanks."]).any()


@pytest.mark.parametrize("n_others", [0, 1, 10, 300])
def test_a_mention_does_not_depend_on_how_much_else_is_said(model, plain, n_others):
    rng = np.random.default_rng(0)
    text = " ".join([sentence(0, rng) for _ in range(n_others)] + [sentence(1, rng)])
    for fitted in (model, plain):
        assert fitted.mentions([text]).tolist() == [[n_others > 0, True, False, False]]


def test_without_a_split_a_subject_needs_more_than_a_stray_word(plain):
    assert_array_equal(plain.mentions([text.replace(".", "") for text in NEW]), NEW_TRUTH)
    assert plain.mentions(["food soup bread salad towel"]).sum() == 1


def test_mentions_of_passages_of_hashed_words_and_of_other_models():
    sentences = split_sentences(TEXTS).texts
    passages = text_model(split="passages").fit(sentences)
    assert_array_equal(passages.mentions(NEW), NEW_TRUTH)
    hashing = HashingVectorizer(n_features=2**16, alternate_sign=False, norm=None)
    for other in (
        TopicVectorizer(S2WTMTransformer(4, max_iter=3, random_state=0), hashing).fit(sentences),
        TopicVectorizer(NMF(4, random_state=0), split="sentences").fit(TEXTS),
    ):
        assert sorted(other.mentions(NEW).T.tolist()) == sorted(NEW_TRUTH.T.tolist())


def test_a_search_a_stream_and_an_encoder():
    pipeline = make_pipeline(text_model(), LinearSVC())
    grid = {"topicvectorizer__split": [None, "sentences"]}
    search = GridSearchCV(pipeline, grid, cv=2).fit(TEXTS, TRUTH[:, 1])
    assert search.cv_results_["mean_test_score"][1] > 0.95

    stream = text_model().partial_fit(TEXTS[:60]).partial_fit(TEXTS[60:])
    assert_array_equal(stream.mentions(NEW), NEW_TRUTH)

    encoder = Letters()
    taught = text_model(encoder=encoder).fit(TEXTS)
    assert set(encoder.seen) == set(split_sentences(TEXTS).texts)
    assert len(taught.document_embeddings_) == TRUTH.sum()
    assert_array_equal(taught.mentions(NEW), NEW_TRUTH)


def test_a_whole_texts_vector_teaches_only_a_text_of_one_sentence(model):
    texts = ["Soup and bread. Slow wifi signal.", "Towel and soap."]
    rows = model.prepare(texts).for_fit(["a", "b"], np.eye(2))
    assert rows.y == ["a", "a", "b"]
    assert_array_equal(rows.vectors, [[np.nan, np.nan], [np.nan, np.nan], [0, 1]])
    longer = TRUTH.sum(axis=1) > 1
    fitted = text_model().fit(np.array(TEXTS)[longer], document_embeddings=TRUTH[longer] * 1.0)
    assert_array_equal(fitted.mentions(NEW), NEW_TRUTH)


def test_saving_and_every_edit(model, tmp_path):
    sktopics.save(model, tmp_path / "model.sktopics")
    for copy in (sktopics.load(tmp_path / "model.sktopics"), pickle.loads(pickle.dumps(model))):
        assert_array_equal(copy.mentions(NEW), NEW_TRUTH)
    merged = editing.merge_topics(model, [[0, 1]])
    expected = np.c_[NEW_TRUTH[:, :2].any(axis=1), NEW_TRUTH[:, 2:]]
    assert_array_equal(merged.mentions(NEW), expected)
    assert_array_equal(editing.drop_topics(model, [3]).mentions(NEW), NEW_TRUTH[:, :3])
    again = editing.split_topic(merged, 0, TEXTS).mentions(NEW)
    assert sorted(again.T.tolist()) == sorted(NEW_TRUTH.T.tolist())

    words = CountVectorizer(vocabulary=np.ravel(list(SUBJECTS.values())).tolist())
    topics = S2WTMTransformer(3, seed_words=[["food"], ["wifi"], ["staff"]], random_state=0)
    three = TopicVectorizer(topics, words, split="sentences").fit(np.array(TEXTS)[~TRUTH[:, 3]])
    assert_array_equal(editing.add_topics(three, TEXTS).mentions(NEW), NEW_TRUTH)


def test_a_complaint_that_many_end_on_is_no_footer():
    ending = " The router password never worked."
    texts = [text + ending * (n % 3 == 0) for n, text in enumerate(TEXTS)]
    texts = [f"{text}\nSent from my phone" for text in texts]
    fitted = text_model().fit(texts)
    assert list(fitted.vectorizer_.analyzer_.boilerplate) == ["Sent from my phone"]
    assert fitted.mentions(texts)[::3, 1].all()


def test_lines_that_people_list_in_any_order_are_no_footers():
    rng = np.random.default_rng(0)
    lines = [f"The {word} here could be far better" for word in SUBJECTS["food"]]
    assert find_boilerplate(["\n".join(rng.permutation(lines)[:3]) for _ in range(200)]) == {}


def test_the_count_of_texts_with_frames_survives_the_split():
    texts = [f"[9:05 AM] Ann: {text}" for text in TEXTS[:7]] + TEXTS[7:]
    assert text_model().prepare(texts).vectorizer.n_framed_documents_ == 7


def test_subjects_that_always_come_in_one_order_stay_apart():
    prepared = text_model().prepare(write_reviews([[0, 1, 2, 3]] * 400)[0])
    assert prepared.for_fit().counts.shape[0] == 1600


@pytest.mark.parametrize("are_clauses", [False, True])
def test_sentences_that_continue_one_another_are_joined(are_clauses):
    """Each text has two sentences, of which the second goes on about the first in 15% of them."""
    rng = np.random.default_rng(0)
    subjects = rng.integers(30, size=(3000, 2))
    continues = rng.random(3000) < 0.15
    subjects[continues, 1] = subjects[continues, 0]
    counts = np.zeros((6000, 180))
    for row, subject in enumerate(subjects.ravel()):
        counts[row, 6 * subject + rng.choice(6, 3, replace=False)] = 1
    opens = np.tile([True, not are_clauses], 3000)
    statements = find_statements(csr_array(counts), np.arange(6000) // 2, opens).toarray()
    joined = statements[statements.sum(axis=1) == 2].argmax(axis=1) // 2
    assert statements.sum(axis=0).max() == 1
    assert np.isin(np.flatnonzero(continues), joined).mean() > 0.8
    assert len(joined) < 0.45 * 3000

    shuffled = csr_array(rng.permutation(counts))
    assert find_statements(shuffled, np.arange(6000) // 2, opens).shape == (6000, 6000)
