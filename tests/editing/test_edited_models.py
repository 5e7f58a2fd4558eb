"""An edited model is an ordinary one, in whatever it is wrapped."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.decomposition import NMF
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import sktopics
from sktopics import TopicVectorizer, inspection
from sktopics._estimators.wrappers import split_model
from sktopics.editing import add_topics, drop_topics, merge_topics, rename_topics, split_topic
from sktopics.report import TopicReport
from tests.editing.models import nstm, s2wtm
from tests.persistence.helpers import make_texts, topic_step
from tests.persistence.make_fixtures import FOLDER
from tests.planted import assert_proportions, blocks, texts, words

X, y = blocks(420, k=7)
TEXTS = np.array(texts(X, words(7)))
FORMS = {
    "bare": lambda model: model,
    "vectorizer": TopicVectorizer,
    "pipeline": lambda model: make_pipeline(CountVectorizer(), model),
    "tfidf": lambda model: make_pipeline(TfidfVectorizer(), model),
    "nested": lambda model: make_pipeline(TopicVectorizer(model), "passthrough"),
}


def edited_in_every_way(model, documents):
    model = rename_topics(add_topics(model, documents), {6: "<New>", 0: "First"})
    model = split_topic(merge_topics(model, [[1, 2, 3]]), 1, documents)
    return merge_topics(drop_topics(model, 2), [[0, 2]])


@pytest.mark.parametrize(
    ("make", "form"),
    [
        (nstm, "bare"),
        (s2wtm, "vectorizer"),
        (nstm, "pipeline"),
        (s2wtm, "tfidf"),
        (s2wtm, "nested"),
    ],
)
def test_it_does_all_that_a_fitted_model_does(make, form, tmp_path):
    documents = X if form == "bare" else TEXTS
    old = FORMS[form](make(6))
    old.fit(documents[y < 6], **{"vocabulary": words(7)} if form == "bare" else {})
    before, model = old.transform(documents), edited_in_every_way(old, documents)
    step, Z = split_model(model).topic_step, model.transform(documents)
    assert type(model) is type(old) and step.topic_names_ == ["First", None, "<New>", None]
    assert_proportions(Z, (420, 4))
    assert_proportions(step.inverse_transform(Z), (420, 175))
    assert len(step.get_feature_names_out()) == len(step.topic_prior_) == 4
    assert len(getattr(step, "topic_embeddings_", Z.T)) == 4

    table = inspection.document_table(model, documents)
    assert (table["name"][y == 6] == "<New>").all() and table["topic"].isna().sum() == 60
    topics = inspection.topic_table(model, documents, names={0: "Other"})
    assert topics["name"].tolist()[::2] == ["Other", "<New>"] and "<" not in topics["words"][2]
    assert_allclose(topics["share"], [2 / 6, 2 / 6, 1 / 6, 1 / 6], atol=0.03)
    for other in (
        inspection.relevant_words(model, documents),
        inspection.top_documents(model, documents),
        inspection.prevalence(model, documents, y),
        inspection.words_by_group(model, documents, y),
        inspection.explain_document(model, documents[[6]] if form == "bare" else documents[6]),
    ):
        assert set(other["name"][other["topic"] == 2]) == {"<New>"}
    assert "&lt;New&gt;" in TopicReport(model, documents).html()

    sktopics.save(model, tmp_path / "model")
    for twin in (sktopics.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        other = split_model(twin).topic_step
        assert inspection.document_table(twin, documents).equals(table)
        assert (other.edits_, other.topic_names_) == (step.edits_, step.topic_names_)
        assert_array_equal(other.components_, step.components_)

    fresh = clone(model)
    with pytest.raises(NotFittedError):
        split_model(fresh)
    assert fresh.fit_transform(documents).shape == (420, 4)
    model.fit(documents[:50])
    assert_array_equal(old.transform(documents), before)


@pytest.mark.parametrize(
    ("make", "readout"), [(s2wtm, "headings"), (nstm, "documents"), (nstm, "decoder")]
)
def test_it_goes_on_learning_with_its_edits(make, readout, tmp_path):
    old = TopicVectorizer(make(6, readout=readout, label_weight=1)).fit(TEXTS[y < 6], y[y < 6])
    before, model = old.transform(TEXTS), edited_in_every_way(old, TEXTS)
    labels, Z, names = model.predict(TEXTS), model.transform(TEXTS), model.topic_names_
    sktopics.save(model, tmp_path / "model")
    loaded = sktopics.load(tmp_path / "model")
    for rows in np.array_split(np.arange(420), 3):
        for each in (model, loaded):
            each.partial_fit(TEXTS[rows], np.where(y < 6, y, -1)[rows])
    assert_array_equal(loaded.transform(TEXTS), model.transform(TEXTS))
    model.set_params(model__warm_start=True).fit(TEXTS)
    assert np.abs(model.transform(TEXTS) - Z).max() > 1e-3
    assert np.mean(model.predict(TEXTS) == labels) > 0.98 and model.topic_names_ == names
    assert_array_equal(old.transform(TEXTS), before)


def test_counts_may_be_a_table():
    table = pd.DataFrame(X.toarray(), columns=words(7))
    model = edited_in_every_way(nstm(6).set_output(transform="pandas").fit(table[y < 6]), table)
    assert model.transform(table).columns.tolist() == model.get_feature_names_out().tolist()
    assert inspection.topic_table(model, table)["name"][2] == "<New>"


@pytest.mark.parametrize("path", sorted(FOLDER.glob("v1/*.sktopics")), ids=lambda path: path.stem)
def test_a_model_of_the_first_format_can_be_edited(path, tmp_path):
    model, vectorizer = topic_step(sktopics.load(path))
    counts = vectorizer.transform(make_texts(60, seed=0)[0])
    edited = split_topic(merge_topics(model, [[1, 2]]), 1, counts)
    sktopics.save(edited, tmp_path / "model")
    Z = sktopics.load(tmp_path / "model").transform(counts)
    assert_allclose(Z[:, 1:].sum(axis=1), model.transform(counts)[:, 1:].sum(axis=1), atol=1e-5)
    assert adjusted_rand_score(Z.argmax(axis=1), model.predict(counts)) > 0.8
    assert_proportions(edited.partial_fit(counts).transform(counts), (60, 3))


def test_a_frozen_model_is_left_alone():
    words = CountVectorizer().fit(TEXTS)
    fitted = s2wtm(7).fit(words.transform(TEXTS))
    edited = drop_topics(TopicVectorizer(FrozenEstimator(fitted), words).fit(TEXTS), 0)
    assert edited.transform(TEXTS).shape == (420, 6) and fitted.n_components == 7


def test_a_young_stream_keeps_its_edited_topics():
    model = merge_topics(nstm(7).partial_fit(X[:42]), [[0, 1]])
    before = model.transform(X).argmax(axis=1)
    assert np.mean(model.partial_fit(X).transform(X).argmax(axis=1) == before) > 0.9


def test_seed_words_follow_their_topics():
    model = TopicVectorizer(s2wtm(7, seed_words=[["b3w0"], ["b1w0"], ["b5w0"]])).fit(TEXTS)
    edited = merge_topics(drop_topics(model, 0), [[0, 1]]).partial_fit(TEXTS)
    assert clone(edited).model.seed_words == edited.model_.seed_words == [["b1w0", "b5w0"]]
    assert drop_topics(edited, 0).model_.seed_words is None and len(model.model.seed_words) == 3


def test_a_later_step_allows_only_renaming_and_the_way_forward_works():
    model = make_pipeline(CountVectorizer(), s2wtm(7), LinearSVC()).fit(TEXTS, y)
    named = rename_topics(model, {0: "First"})
    assert named[1].topic_names_[0] == "First" and model[1].topic_names_[0] is None
    assert_array_equal(named.predict(TEXTS), model.predict(TEXTS))
    for edit in (lambda m: drop_topics(m, 0), lambda m: add_topics(m, TEXTS)):
        with pytest.raises(ValueError, match=r"LinearSVC was fitted.*model\[:-1\]"):
            edit(model)
    edited = merge_topics(model[:-1], [[0, 1]])
    again = make_pipeline(FrozenEstimator(edited), LinearSVC()).fit(TEXTS, y)
    assert again[1].n_features_in_ == 6 and again.score(TEXTS, y) > 0.8


def test_other_models_are_refused():
    search = GridSearchCV(s2wtm(max_iter=0), {"n_components": [7]}, cv=2).fit(X)
    assert rename_topics(search, {0: "a"}).best_estimator_.topic_names_[0] == "a"
    with pytest.raises(ValueError, match="best_estimator_"):
        drop_topics(search, 0)
    with pytest.raises(TypeError, match="not NMF"):
        drop_topics(NMF(2, max_iter=900).fit(X), 0)
    with pytest.raises(NotFittedError):
        drop_topics(s2wtm(), 0)


@pytest.fixture(scope="module")
def edited():
    return edited_in_every_way(nstm(6, max_iter=0).fit(X[y < 6]), X)


@pytest.mark.parametrize(
    "change",
    [
        {"owners": [0, 1]},
        {"names": ["a"] * 5},
        {"names": [1, 2, 3, 4]},
        {"history": []},
        {"history": [{"edit": "merge", "became": [[9]] * 6}]},
        {"gates": [{"n_new": 10**12, "replaced": []}]},
        {"gates": [{"n_new": 1, "replaced": [99]}]},
    ],
)
def test_a_file_whose_edits_do_not_add_up_is_refused(edited, change, tmp_path, monkeypatch):
    values, arrays = edited._pack()
    values["edits"] |= change
    monkeypatch.setattr(type(edited), "_pack", lambda *_: (values, arrays))
    sktopics.save(edited, tmp_path / "model")
    with pytest.raises(ValueError, match="record of edits"):
        sktopics.load(tmp_path / "model")
