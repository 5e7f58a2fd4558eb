import pickle
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.decomposition import NMF
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import (
    check_fit2d_1feature,
    check_fit2d_1sample,
    parametrize_with_checks,
)

import sktopics
from sktopics import S2WTMTransformer, TopicClassifier, TopicVectorizer, editing
from sktopics._estimators.classifier import experts
from sktopics.inspection import topic_table
from tests.inspection.planted import SUBJECTS, make_texts
from tests.planted import blocks, words

TEXTS, LABELS = make_texts()
FEW = [label if n % 10 == 0 else None for n, label in enumerate(LABELS)]
NEW, NEW_LABELS = make_texts(10, seed=1)


def quick(n_topics=3, **params):
    return TopicClassifier(S2WTMTransformer(n_topics, max_iter=2), random_state=0, **params)


@pytest.fixture(scope="module")
def fitted():
    return quick().fit(TEXTS, FEW)


@parametrize_with_checks(
    [TopicClassifier(S2WTMTransformer(2, max_iter=0, encoder_sizes=(8, 8), decoder_size=8))],
    expected_failed_checks=lambda _: {"check_classifiers_classes": "-1 marks no label"},
)
def test_standard_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("check", [check_fit2d_1feature, check_fit2d_1sample])
def test_the_default_model_copes_with_the_smallest_inputs(check):
    check("TopicClassifier", TopicClassifier())


def test_unlabelled_documents_improve_the_result():
    (X, y), (X_test, y_test) = (blocks(1200, width=300, length=7, seed=seed) for seed in (0, 1))
    alone = TopicClassifier(random_state=0).fit(X[:12], y[:12]).score(X_test, y_test)
    tfidf = make_pipeline(TfidfTransformer(), LinearSVC()).fit(X[:12].toarray(), y[:12])
    helped = TopicClassifier(random_state=0).fit(X, np.where(np.arange(1200) < 12, y, -1))
    assert max(alone, tfidf.score(X_test, y_test)) < 0.82
    assert helped.score(X_test, y_test) > 0.95
    assert len(helped.model_.components_) == 20


@pytest.mark.parametrize("n_labels", [60, 800])
def test_classes_that_cut_across_the_topics_are_learned_from_the_words(n_labels):
    X, _ = blocks(1000)
    y = np.random.default_rng(0).integers(2, size=1000)
    X = sparse.hstack([X, np.eye(2)[y]], format="csr")
    classifier = quick(4).fit(X[:800], np.where(np.arange(800) < n_labels, y[:800], -1))
    tfidf = make_pipeline(TfidfTransformer(sublinear_tf=True), LinearSVC())
    tfidf.fit(X[:n_labels].toarray(), y[:n_labels])
    assert (
        classifier.score(X[800:], y[800:]) >= tfidf.score(X[800:].toarray(), y[800:]) - 0.02 > 0.65
    )


@pytest.mark.parametrize("wrong", [0.1, 0.4, 1.0])
def test_probabilities_and_cross_validation_tell_the_truth(wrong):
    rng = np.random.default_rng(0)
    X, y = blocks(3000, length=10)
    y = np.where(rng.random(3000) < wrong, rng.integers(4, size=3000), y)
    classifier = quick(4).fit(X[:1000], y[:1000])
    accuracy = classifier.score(X[1000:], y[1000:])
    assert accuracy == pytest.approx(1 - 0.75 * wrong, abs=0.04)
    assert classifier.cv_accuracy_ == pytest.approx(accuracy, abs=0.05)
    confidence = classifier.predict_proba(X[1000:]).max(axis=1).mean()
    assert confidence == pytest.approx(accuracy, abs=0.05)
    assert classifier.cv_confusion_.sum(axis=1).tolist() == np.bincount(y[:1000]).tolist()


def test_the_trust_is_the_one_that_made_the_labels():
    rng = np.random.default_rng(0)
    scores, trust = rng.normal(size=(3, 20_000, 4)), np.array([0.3, 1.5, 0.8])
    y = (np.tensordot(trust, scores, 1) + rng.gumbel(size=(20_000, 4))).argmax(axis=1)
    np.testing.assert_allclose(experts._likeliest_trust(scores, y), trust, atol=0.05)


@pytest.mark.parametrize(
    "spell",
    [
        lambda y: [label or -1 for label in y],
        lambda y: np.array([label or -1 for label in y]),
        lambda y: [label or ["", " ", "<NA>", "-1.0"][n % 4] for n, label in enumerate(y)],
        lambda y: np.array([label or np.nan for label in y]),
        lambda y: ["Pets ", *y[1:30], "SHIPS.", *y[31:]],
        lambda y: pd.Series([label or np.nan for label in y], index=range(90, 0, -1)),
        lambda y: pd.Series(y, dtype="string"),
        lambda y: pd.Series(y, dtype="category"),
    ],
)
def test_every_mark_of_no_label_gives_the_same_model(fitted, spell):
    again = quick().fit(iter(TEXTS), spell(FEW))
    assert again.classes_.tolist() == sorted(SUBJECTS)
    np.testing.assert_array_equal(again.predict_proba(NEW), fitted.predict_proba(NEW))


@pytest.mark.parametrize("dtype", [float, "Int64", "boolean"])
def test_numbers_with_gaps(dtype):
    y = pd.Series([label and int(label == "pets") for label in FEW], dtype=float).astype(dtype)
    assert quick().fit(pd.Series(TEXTS), y).predict(["cat", "ship"]).tolist() == [1, 0]


def test_the_score_ignores_the_unlabelled(fitted):
    texts, y = ["cat", "ship", "soup", "dog"], ["pets", None, "ships", -1]
    assert fitted.score(NEW, NEW_LABELS) == 1 and fitted.score(texts, y) == 0.5
    assert fitted.score(texts, y, sample_weight=[3, 9, 1, 9]) == 0.75
    with pytest.raises(ValueError, match="nothing to score"):
        fitted.score(texts, [None] * 4)


def test_a_class_with_one_example_is_learned_but_never_held_out():
    y = [label if n in (0, 30, 31, 60, 61) else None for n, label in enumerate(LABELS)]
    classifier = quick().fit(TEXTS, y)
    assert classifier.score(NEW, NEW_LABELS) == 1
    assert classifier.cv_confusion_.tolist() == [[2, 0, 0], [0, 0, 0], [0, 0, 2]]
    classifier.fit(TEXTS, [label if n % 30 == 0 else -1 for n, label in enumerate(LABELS)])
    assert classifier.score(NEW, NEW_LABELS) == 1 and np.isnan(classifier.cv_accuracy_)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([None] * 90, "No document has a label"),
        (["pets"] + [-1] * 89, "only one class, 'pets'"),
        (FEW[1:], "89 labels for 90"),
        (["a", 2] * 45, "mixes strings and numbers"),
        (np.linspace(0, 1, 90), "continuous"),
    ],
)
def test_bad_labels_leave_the_model_as_it_was(fitted, y, message):
    classifier = deepcopy(fitted)
    before = classifier.predict_proba(NEW)
    with pytest.raises(ValueError, match=message):
        classifier.fit(TEXTS, y)
    np.testing.assert_array_equal(classifier.predict_proba(NEW), before)


def test_wrong_parts_and_inputs_are_named(fitted):
    X, y = blocks()
    with pytest.raises(ValueError, match="limit is 1,000"):
        TopicClassifier().fit(["cat"] * 1001, np.arange(1001))
    with pytest.raises(TypeError, match="Pass the parts apart"):
        TopicClassifier(TopicVectorizer(S2WTMTransformer())).fit(TEXTS, FEW)
    with pytest.raises(ValueError, match="label_weight=0"):
        TopicClassifier(S2WTMTransformer(label_weight=1)).fit(X, y)
    with pytest.raises(ValueError, match="fitted on word counts"):
        quick().fit(X, y).predict(["cat"])
    with pytest.raises(ValueError, match="fitted on texts"):
        fitted.predict(X)
    with pytest.raises(ValueError, match="one string"):
        fitted.predict("a cat")
    with pytest.raises(ValueError, match="Document 0 is None"):
        quick().fit([None, *TEXTS[1:]], FEW)
    with pytest.raises(NotFittedError):
        TopicClassifier().explain_classes()


def test_a_text_without_known_words_gets_the_classes_shares():
    y = [label if n in (0, 30, 31, 32) or n >= 74 else None for n, label in enumerate(LABELS)]
    classifier = quick().fit(TEXTS, y)
    shares = pd.Series(y).value_counts(normalize=True)[classifier.classes_]
    np.testing.assert_allclose(classifier.predict_proba(["", "zebra crossing"]), [shares] * 2)
    evidence = classifier.explain_prediction("zebra")["evidence"].sum()
    assert evidence == pytest.approx(np.log(shares).max() - np.log(shares).mean())


def test_the_score_takes_any_spelling_of_a_class(fitted):
    assert fitted.score(["cat", "ship", "soup", "dog"], ["PETS ", "ships.", "nan", "Food"]) == 2 / 3


def test_an_ordinary_word_is_a_class():
    y = [{"pets": "None", "ships": "NA", "food": "High"}[label] for label in LABELS]
    assert quick().fit(TEXTS, y).predict(["cat", "ship"]).tolist() == ["None", "NA"]


@pytest.mark.parametrize(
    "y",
    [[-1, 0, 1] * 30, ["-1", "0", "1"] * 30, [-2, -1, 1, 2, 0] * 18, [-1.0, 0, 1, np.nan, 0] * 18],
)
def test_minus_one_on_a_scale_gets_a_message(y):
    with pytest.warns(UserWarning, match="part of a scale"):
        assert "-1" not in map(str, quick().fit(TEXTS, y).classes_.astype(int))


def test_classes_are_explained_by_their_own_topics_and_words(fitted):
    table, top = fitted.explain_classes(n_topics=1, n_words=3), fitted.model_.top_words(1)
    assert table["kind"].tolist() == ["topic", "word", "word", "word"] * 3
    for row in table.itertuples():
        assert set(row.words.split(", ")) <= set(SUBJECTS[row.label].split())
        assert row.kind == "word" or row.words.startswith(top[row.topic][0])


@pytest.mark.parametrize("label", [None, "food", "ships"])
def test_a_predictions_evidence_adds_up_to_its_probability(fitted, label):
    text = "The cat and the dog bark at a ship"
    table, chances = fitted.explain_prediction(text, label=label), fitted.predict_proba([text])[0]
    c = fitted.classes_.tolist().index(label or "pets")
    assert set(table["label"]) == {label or "pets"} and set(table["probability"]) == {chances[c]}
    logs = np.log(chances)
    assert table["evidence"].sum() == pytest.approx(logs[c] - logs.mean(), abs=1e-5)
    expected = {None: {"cat", "dog", "bark"}, "food": set(), "ships": {"ship"}}[label]
    assert set(table["words"][table["kind"] == "word"]) == expected


def test_counts_are_explained_with_a_vocabulary():
    X, y = blocks()
    classifier = quick(4).fit(X, y)
    with pytest.raises(ValueError, match="vocabulary="):
        classifier.explain_classes()
    table = classifier.explain_prediction(X[[2]], vocabulary=words(), n_words=3)
    assert [text[:2] for text in table["words"]][:1] == ["b2"] and set(table["label"]) == {2}
    named = quick(4).fit(pd.DataFrame(X.toarray(), columns=words()), y).explain_classes()
    pd.testing.assert_frame_equal(named, classifier.explain_classes(vocabulary=words()))


def test_a_search_sets_the_default_parts():
    grid = {"model__n_components": [3], "model__max_iter": [1], "vectorizer__min_df": [1, 2]}
    folds = KFold(3, shuffle=True, random_state=0)
    y = [label if n % 3 == 0 else None for n, label in enumerate(LABELS)]
    search = GridSearchCV(TopicClassifier(random_state=0), grid, cv=folds, error_score="raise")
    assert search.fit(TEXTS, y).best_score_ == 1 and len(topic_table(search, TEXTS)) == 3


@pytest.mark.parametrize(
    "parts",
    [
        {"model": NMF(3, max_iter=1000)},
        {"vectorizer": HashingVectorizer(n_features=512, alternate_sign=False, norm=None)},
    ],
)
def test_other_parts_serve(parts):
    assert quick().set_params(**parts).fit(TEXTS, FEW).score(NEW, NEW_LABELS) == 1


def test_it_saves_and_pickles(fitted, tmp_path):
    X, y = blocks()
    piped = make_pipeline(CountVectorizer(), quick()).fit(TEXTS, FEW)
    for model, data in ((fitted, NEW), (quick(4).fit(X, y), X), (piped, NEW)):
        sktopics.save(model, tmp_path / "model")
        for twin in (sktopics.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
            np.testing.assert_array_equal(twin.predict_proba(data), model.predict_proba(data))
            np.testing.assert_array_equal(twin.predict(data), model.predict(data))


def test_its_topics_can_be_named_but_other_edits_need_a_new_fit(fitted):
    named = editing.rename_topics(fitted, dict(enumerate("ABC")))
    assert set(named.explain_classes()["name"].dropna()) == set("ABC")
    with pytest.raises(ValueError, match="from_fitted"):
        editing.merge_topics(fitted, [[0, 1]])
    edited = editing.merge_topics(fitted.model_, [[0, 1]])
    again = TopicClassifier(FrozenEstimator(edited), FrozenEstimator(fitted.vectorizer_))
    assert again.fit(TEXTS, FEW).topic_coef_.shape == (3, 2) and again.score(NEW, NEW_LABELS) == 1
