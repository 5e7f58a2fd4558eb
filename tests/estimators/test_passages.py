"""`split="passages"`: topics are fitted on passages, and each text gets one row."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import sktopics
from sktopics import NSTMTransformer, TopicClassifier, TopicVectorizer, editing, inspection
from sktopics.report import TopicReport
from tests.inspection.planted import make_texts

PASSAGES, LABELS = make_texts()  # 30 on each of three subjects, of 15 words
SOURCES = np.repeat(np.arange(12), [9, 9, 9, 6, 9, 9, 3, 9, 9, 9, 8, 1])
BOOKS = ["\n\n".join(np.array(PASSAGES)[np.equal(SOURCES, book)]) for book in range(12)]
SPLIT = {"split": "passages", "passage_words": 15}


def nstm(**params):
    return NSTMTransformer(3, max_iter=3, random_state=0, device="cpu", **params)


@pytest.fixture(scope="module")
def model():
    return TopicVectorizer(nstm(), **SPLIT).fit(BOOKS)


def mean_by_book(rows):
    return pd.DataFrame(rows).groupby(SOURCES).mean().to_numpy()


def test_a_text_gets_the_mean_of_a_fit_on_its_passages(model):
    expected = mean_by_book(TopicVectorizer(nstm()).fit_transform(PASSAGES))
    assert_allclose(model.transform(iter(BOOKS)), expected, atol=1e-6)
    assert_allclose(TopicVectorizer(nstm(), **SPLIT).fit_transform(BOOKS), expected, atol=1e-6)
    assert_array_equal(model.predict([*BOOKS, ""]), [*expected.argmax(axis=1), -1])


def test_a_passage_that_fits_no_topic_is_left_out_of_the_mean(model):
    stray = "today " + " ".join(f"strange{letter}" for letter in "abcdefghijklmn")
    with_stray, without = model.transform([f"{PASSAGES[0]}\n\n{stray}", PASSAGES[0]])
    assert_allclose(with_stray, without, atol=1e-6)


@pytest.mark.parametrize(
    "vectorizer", [CountVectorizer(), TfidfVectorizer()], ids=["count", "tfidf"]
)
def test_other_vectorizers_and_models_agree_with_the_table(vectorizer):
    model = TopicVectorizer(NMF(3, init="nndsvda", tol=0.01), vectorizer, **SPLIT).fit(BOOKS)
    table = inspection.document_table(model, BOOKS)
    assert_allclose(model.transform(BOOKS).max(axis=1), table["proportion"], atol=1e-6)


def test_tables_count_passages_but_for_the_table_of_documents(model):
    table = inspection.document_table(model, BOOKS)
    assert_array_equal(table["topic"], model.predict(BOOKS))
    assert_allclose(table["fit"], model.score_samples(BOOKS))
    assert inspection.topic_table(model, BOOKS)["documents"].tolist() == [30] * 3
    shares = inspection.prevalence(model, BOOKS, list("ab") * 6)
    by_hand = inspection.prevalence(
        model.model_,
        model.vectorizer_.transform(PASSAGES),
        np.array(list("ab") * 6)[SOURCES],
        cluster=SOURCES,
    )
    pd.testing.assert_frame_equal(
        shares, by_hand.assign(share_of="passages mainly about the topic")
    )
    assert "passage of one of 12" in TopicReport(model, BOOKS).html()
    explained = inspection.explain_document(model, BOOKS[3])
    assert_allclose(explained["proportion"].iloc[0], model.transform(BOOKS[3:4]).max(), atol=1e-6)


def test_it_works_behind_a_column_selection_and_in_a_search():
    frame = pd.DataFrame({"text": BOOKS})
    topics = make_column_transformer((TopicVectorizer(nstm(), **SPLIT), "text"))
    grid = {"columntransformer__topicvectorizer__vectorizer__min_df": [1]}
    folds = PredefinedSplit(np.arange(12) % 2)  # so that each half has all three subjects
    search = GridSearchCV(make_pipeline(topics, LinearSVC()), grid, cv=folds)
    search.fit(frame, [0, 0, 1, 1] * 3)
    proportions = search.best_estimator_[0].transform(frame)
    assert_allclose(inspection.document_table(search, frame)["proportion"], proportions.max(axis=1))


def test_edits_and_files_keep_the_splitting(model, tmp_path):
    edited = editing.split_topic(editing.merge_topics(model, [0, 1]), 0, BOOKS)
    sktopics.save(edited, tmp_path / "model")
    loaded = sktopics.load(tmp_path / "model")
    by_passage = loaded.model_.transform(loaded.vectorizer_.transform(PASSAGES))
    assert np.bincount(by_passage.argmax(axis=1)).tolist() == [30] * 3
    assert_allclose(loaded.transform(BOOKS), mean_by_book(by_passage), atol=1e-5)


def test_labels_and_embeddings_of_texts_reach_their_passages():
    y = np.arange(12) % 3
    vectors = np.eye(3)[y]
    model = TopicVectorizer(nstm(label_weight=1), **SPLIT)
    expected = TopicVectorizer(nstm(label_weight=1))
    expected.fit(PASSAGES, y[SOURCES], document_embeddings=vectors[SOURCES])
    for given in (vectors, vectors[SOURCES]):
        assert_array_equal(
            model.fit(BOOKS, y, document_embeddings=given).components_, expected.components_
        )
    with pytest.raises(ValueError, match="y has 5 rows for 12 texts"):
        model.fit(BOOKS, y[:5])


def test_a_stream_learns_from_passages():
    model = TopicVectorizer(nstm(), **SPLIT).partial_fit(BOOKS[:3]).partial_fit(BOOKS[3:])
    expected = TopicVectorizer(nstm()).partial_fit(PASSAGES[:27]).partial_fit(PASSAGES[27:])
    assert_array_equal(model.components_, expected.components_)
    with pytest.raises(ValueError, match="split was 'passages'"):
        model.set_params(split=None).partial_fit(BOOKS)


def test_a_classifier_fits_its_topics_on_passages(model):
    y = [0, 0, 0, None, 1, 1, None, 2, 2, 2, 2, None]
    classifier = TopicClassifier(nstm(), random_state=0, **SPLIT).fit(BOOKS, y)
    assert_array_equal(classifier.model_.components_, model.components_)
    on_top = TopicClassifier.from_topics(model, BOOKS, y)
    assert_array_equal(classifier.predict_proba(BOOKS), on_top.predict_proba(BOOKS))
    assert_array_equal(TopicVectorizer.from_fitted(on_top).transform(BOOKS), model.transform(BOOKS))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"split": "pages"}, "must be None or 'passages'"),
        ({"split": "passages", "passage_words": 0}, "'passage_words' parameter"),
        ({"split": "passages", "vectorizer": CountVectorizer(input="filename")}, "Read the files"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        TopicVectorizer(nstm(), **settings).fit(BOOKS)
