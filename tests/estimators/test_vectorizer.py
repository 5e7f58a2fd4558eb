"""`TopicVectorizer` behaves as its model would on the counts."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.decomposition import LatentDirichletAllocation, MiniBatchNMF
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline

import sktopics
from sktopics import NSTMTransformer, TopicClassifier, TopicVectorizer
from sktopics.embeddings import WordVectors
from sktopics.inspection import document_table
from tests.conftest import only_nstm
from tests.planted import blocks, texts, words

X, y = blocks()
TEXTS = texts(X, words())
COUNTER = CountVectorizer().fit(TEXTS)
COUNTS = COUNTER.transform(TEXTS)
FRAME = pd.DataFrame({"text": TEXTS, "label": y}).sample(frac=1, random_state=0)


def through_a_file(model, path):
    sktopics.save(model, path / "model")
    return sktopics.load(path / "model")


@only_nstm
@pytest.mark.parametrize("column", ["text", ["text"]])
@pytest.mark.parametrize("asked", ["globally", "of the outer", "of both"])
def test_each_row_of_a_shuffled_frame_keeps_its_topics(make, column, asked):
    model = make().set_output(transform="pandas") if asked == "of both" else make()
    columns = make_column_transformer((TopicVectorizer(model), column), remainder="passthrough")
    if asked != "globally":
        columns.set_output(transform="pandas")
    expected = TopicVectorizer(make()).fit_transform(list(FRAME["text"]))
    with config_context(transform_output="pandas" if asked == "globally" else "default"):
        for table in (columns.fit_transform(FRAME), columns.transform(FRAME)):
            assert table.index.equals(FRAME.index)
            np.testing.assert_array_equal(table.iloc[:, :4], expected)
            np.testing.assert_array_equal(table.iloc[:, 4], FRAME["label"])


@only_nstm
def test_a_table_from_the_model_alone_has_the_texts_index(make):
    topics = TopicVectorizer(make().set_output(transform="pandas"))
    assert topics.fit_transform(FRAME["text"]).index.equals(FRAME.index)
    assert type(TopicVectorizer(make()).fit_transform(FRAME["text"])) is np.ndarray


@only_nstm
def test_warm_start_continues_with_the_first_vocabulary(make):
    topics = TopicVectorizer(make(warm_start=True)).fit(TEXTS).fit([*TEXTS[:99], "new b0w0"])
    later = COUNTER.transform([*TEXTS[:99], "b0w0"])
    bare = make(warm_start=True).fit(COUNTS).fit(later)
    assert topics.model_.n_iter_ == 10
    np.testing.assert_array_equal(topics.transform(TEXTS), bare.transform(COUNTS))
    assert topics.set_params(model__warm_start=False).fit(TEXTS).model_.n_iter_ == 5


@only_nstm
@pytest.mark.parametrize(
    "carry", [lambda m, _: m, lambda m, _: pickle.loads(pickle.dumps(m)), through_a_file]
)
def test_later_parameters_reach_the_model(make, carry, tmp_path):
    topics = carry(TopicVectorizer(make()).fit(TEXTS), tmp_path)
    with pytest.raises(ValueError, match="n_components was 4"):
        topics.set_params(model__n_components=5).partial_fit(TEXTS)
    assert topics.model_.n_components == 4
    topics.model_.set_params(dropout=0.4)
    topics.set_params(model__n_components=4, model__learning_rate=0.05).partial_fit(TEXTS)
    bare = make().fit(COUNTS).set_params(dropout=0.4, learning_rate=0.05).partial_fit(COUNTS)
    np.testing.assert_array_equal(topics.transform(TEXTS), bare.transform(COUNTS))


@only_nstm
@pytest.mark.parametrize(
    "change",
    [
        {"vectorizer__min_df": 3},
        {"vectorizer": CountVectorizer(binary=True)},
        {"model": LatentDirichletAllocation()},
    ],
)
def test_other_parts_are_refused_midway(make, change):
    topics = TopicVectorizer(make(), CountVectorizer()).fit(TEXTS)
    topics.set_params(model=make(), vectorizer=CountVectorizer()).partial_fit(TEXTS)
    with pytest.raises(ValueError, match=f"{next(iter(change))}.* was .* midway"):
        topics.set_params(**change).partial_fit(TEXTS)


@pytest.mark.parametrize("saved", [False, True])
def test_other_embeddings_are_refused_midway(saved, tmp_path):
    rows = np.random.default_rng(0).normal(size=(100, 4))
    vectors, other = WordVectors(words(), rows), WordVectors(words(), rows[::-1])
    for first, then in [(vectors, other), (vectors, None), (None, vectors), (rows, rows + 1)]:
        model = NSTMTransformer(4, embeddings=first, max_iter=1, random_state=0)
        topics = TopicVectorizer(model).fit(TEXTS)
        topics = through_a_file(topics, tmp_path) if saved else topics
        with pytest.raises(ValueError, match=r"(?s)embeddings was .* midway"):
            topics.set_params(model__embeddings=then).partial_fit(TEXTS)
        with pytest.raises(ValueError, match=r"(?s)embeddings was .* midway"):
            copy.copy(topics.model_).set_params(embeddings=then).partial_fit(COUNTS)
        same = pickle.loads(pickle.dumps(first))
        assert topics.set_params(model__embeddings=same).partial_fit(TEXTS).model_.n_iter_ == 2


@only_nstm
def test_classes_reach_the_model(make):
    topics = TopicVectorizer(make(label_weight=1))
    topics.partial_fit(TEXTS, np.where(y < 3, y, -1), classes=range(4))
    topics.partial_fit(TEXTS, y, classes=range(4))
    assert topics.model_.label_classes_.tolist() == [0, 1, 2, 3]


@only_nstm
@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_a_frozen_vectorizer_keeps_its_words(make, method, tmp_path):
    topics = getattr(TopicVectorizer(make(), FrozenEstimator(COUNTER)), method)(iter(TEXTS[:8]))
    topics = through_a_file(topics, tmp_path).partial_fit(TEXTS)
    bare = getattr(make(), method)(COUNTS[:8]).partial_fit(COUNTS)
    np.testing.assert_array_equal(topics.transform(TEXTS), bare.transform(COUNTS))
    assert topics.top_words() == bare.top_words(vocabulary=COUNTER.vocabulary_)


def quick(**params):
    return NSTMTransformer(4, max_iter=1, random_state=0, device="cpu", **params)


def test_the_default_vectorizer_changes_midway_only_if_a_parameter_does():
    topics = TopicVectorizer(quick()).fit(TEXTS)
    topics.set_params(vectorizer__min_df="auto").partial_fit(TEXTS)
    with pytest.raises(ValueError, match="vectorizer__min_df was 'auto'"):
        topics.set_params(vectorizer__min_df=3).partial_fit(TEXTS)


def test_a_seed_word_that_most_texts_use_keeps_its_column():
    topics = TopicVectorizer(quick(seed_words=[["Lounges"]])).fit([f"lounge {t}" for t in TEXTS])
    assert topics.model_.seed_words == [["lounge"]] and "lounge" in topics.vocabulary_


def test_prepared_texts_keep_their_index_and_pass_for_the_texts():
    topics = TopicVectorizer(quick()).set_output(transform="pandas")
    prepared = topics.prepare(FRAME["text"])
    for table in (topics.fit_transform(prepared), document_table(topics, prepared)):
        assert table.index.equals(FRAME.index)
    pd.testing.assert_frame_equal(topics.transform(prepared), topics.transform(FRAME["text"]))
    classifier = TopicClassifier(quick()).fit(prepared, FRAME["label"])
    assert classifier.score(prepared, FRAME["label"]) > 0.9


def test_unknown_words_count_behind_a_pipeline_of_vectorizers_too():
    vectorizer = make_pipeline(CountVectorizer(), TfidfTransformer())
    topics = TopicVectorizer(quick(), vectorizer).fit(TEXTS)
    new = [TEXTS[0], "b0w0 " + " ".join(f"strange{letter}" for letter in "abcdefghij")]
    assert topics.predict(iter(new))[1] == -1
    np.testing.assert_array_equal(topics.score_samples(new), document_table(topics, new)["fit"])


def test_a_subclass_that_finds_its_own_terms_counts_unknown_words_by_them():
    class Stemming(CountVectorizer):
        def build_analyzer(self):
            return lambda text: [word[:-1] for word in text.split()]

    counted = TopicVectorizer(quick(), Stemming(min_df=2)).prepare(["cats dogs", "cats"])
    assert list(counted.vectorizer.vocabulary_) == ["cat"] and counted.n_unknown.tolist() == [1, 0]


@pytest.mark.parametrize(
    "model", [quick(), MiniBatchNMF(4, tol=0.1, random_state=0)], ids=["nstm", "nmf"]
)
def test_classes_on_fitted_topics_do_not_change_when_those_train_on(model):
    topics = TopicVectorizer(model).fit(TEXTS)
    classifier = TopicClassifier.from_topics(topics, TEXTS, y.astype(str), unlabelled="3")
    before = classifier.predict_proba(TEXTS)
    topics.partial_fit(TEXTS[:50])
    np.testing.assert_array_equal(classifier.predict_proba(TEXTS), before)
    assert classifier.classes_.tolist() == ["0", "1", "2"]
