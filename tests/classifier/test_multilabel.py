"""Several labels for a text."""

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import logit
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import KFold, cross_val_score

import sktopics
from sktopics import S2WTMTransformer, TopicClassifier
from sktopics._estimators.classifier.labels import training_classes
from tests.reviews import SUBJECTS, make_reviews, sentence

TEXTS, TRUTH = make_reviews()
NEW, NEW_TRUTH = make_reviews(60, seed=1)
NAMES = np.array(list(SUBJECTS))
FEW = np.where(np.arange(120)[:, None] < 24, TRUTH, -1)
ROWS = [[1, 1, 0], [0, 1, 0], [-1, -1, -1], [1, 0, 1], [1, 0, 0]]


def classifier(split=None):
    return TopicClassifier(S2WTMTransformer(4, max_iter=3), random_state=0, split=split)


@pytest.fixture(scope="module")
def by_sentence():
    with torch.no_grad():
        return classifier("sentences").fit(TEXTS, pd.DataFrame(FEW, columns=NAMES))


@pytest.mark.parametrize(
    "y",
    [
        ["a; b", "b", "", "c;A", "a;"],
        pd.Series(["a ; b", "b", None, "a; c", "a"]),
        pd.DataFrame({"tags": ["a; b", "b", None, "a; c", "a"]}),
        [["a", "b"], ("b",), None, {"a", "c"}, "a"],
        pd.Series([["a", "b"], ["b"], np.nan, ["a", "c"], ["a"]]),
        np.array([["a", "b"], ["b", ""], ["", ""], ["a", "c"], ["a", ""]]),
        pd.DataFrame(ROWS, columns=list("abc")),
        pd.DataFrame(ROWS, columns=list("abc")).where(lambda table: table == 1),
        pd.DataFrame(ROWS, columns=list("abc")).replace(-1, np.nan).astype("boolean"),
    ],
)
def test_every_form_gives_the_same_labels(y):
    classes, indicators = training_classes(y, 5)
    assert classes.tolist() == ["a", "b", "c"]
    assert indicators.tolist() == ROWS


@pytest.mark.parametrize("separator", [", ", "|", "\n"])
def test_another_separator_counts_if_its_parts_are_labels(separator):
    cells = [cell.replace(";", separator) for cell in ["a;b", "b", "", "a;c", "a", "c"]]
    assert training_classes(cells, 6)[1].tolist() == [*ROWS, [0, 0, 1]]
    names = [f"Fees{separator}other", f"Fees{separator}late", "Fees", "Cards"]
    classes, numbers = training_classes(names, 4)
    assert numbers.ndim == 1 and set(classes) == set(names)


def test_a_row_of_zeros_and_an_empty_list_mean_that_no_label_applies():
    expected = [[1, 1], [0, 0], [0, 1]]
    for y in (expected, sparse.csr_array(expected), [["a", "b"], [], ["b"]]):
        assert training_classes(y, 3)[1].tolist() == expected


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([[0, 2], [1, 0]], "must be an indicator matrix"),
        ([[1, -1], [-1, 1]], "Fill the whole row"),
        ([[0, 0], [-1, -1]], "No document has a label"),
        ([[0, 1], [1, 0], [1, 1]], "3 labels for 2 documents"),
        (pd.DataFrame([[0, 1], [1, 0]], columns=["a", "a"]), "same name"),
    ],
)
def test_bad_labels(y, message):
    with pytest.raises(ValueError, match=message):
        classifier().fit(["cat", "ship"], y)


def test_few_labels_reach_new_texts_by_scikit_learns_conventions(by_sentence):
    counter = CountVectorizer().fit(TEXTS)
    on_counts = classifier().fit(counter.transform(TEXTS), FEW)
    assert on_counts.classes_.tolist() == [0, 1, 2, 3]
    assert by_sentence.classes_.tolist() == NAMES.tolist()
    for model, X in ((by_sentence, NEW), (on_counts, counter.transform(NEW))):
        predicted = model.predict(X)
        assert model.multilabel_ and predicted.dtype == int
        assert_array_equal(predicted, model.predict_proba(X).round())
        assert f1_score(NEW_TRUTH, predicted, average="micro") > 0.95
        assert model.score(X, NEW_TRUTH) == accuracy_score(NEW_TRUTH, predicted)
        assert_array_equal(model.cv_confusion_[:, 1].sum(axis=1), TRUTH[:24].sum(axis=0))
        (_, wrong), (missed, right) = model.cv_confusion_.sum(axis=0)
        assert model.cv_f1_ == pytest.approx(2 * right / (2 * right + wrong + missed))


def test_by_sentence_a_label_does_not_depend_on_the_rest(by_sentence):
    rng = np.random.default_rng(0)
    wifi = sentence(1, rng)
    rest = " ".join(sentence(0, rng) for _ in range(50))
    alone, other, both = by_sentence.predict_proba([wifi, rest, f"{rest} {wifi} Thanks."])
    assert_allclose(both, np.maximum(alone, other), atol=1e-6)


def test_scores_read_cells_and_columns_in_any_order(by_sentence):
    cells = [", ".join(NAMES[row]).upper() for row in NEW_TRUTH]
    assert by_sentence.score(NEW, cells) == 1
    assert by_sentence.score(NEW, pd.DataFrame(NEW_TRUTH, columns=NAMES).iloc[:, ::-1]) == 1
    assert by_sentence.score(NEW[:3], [cells[0], f"{cells[1]}; parking", None]) == 0.5
    cells = ["; ".join(NAMES[row]) if n % 2 else None for n, row in enumerate(TRUTH)]
    assert cross_val_score(classifier(), TEXTS, cells, cv=KFold(2)).min() > 0.8


def test_tables_explanations_and_saving(by_sentence, tmp_path):
    text = "Soup bread salad. Wifi router signal."
    table = by_sentence.prediction_table([text, "zzz"])
    assert table["predicted_label"][0] == "food; wifi" and table.iloc[1].isna().all()
    probabilities, unknown = by_sentence.predict_proba([text, "zzz"])
    assert table["probability"][0] == pytest.approx(
        np.maximum(probabilities, 1 - probabilities).prod()
    )
    assert_allclose(unknown, TRUTH[:24].mean(axis=0))

    evidence = by_sentence.explain_prediction(text, label="wifi")
    assert evidence["evidence"].sum() == pytest.approx(logit(probabilities[1]), rel=1e-4)
    assert set(evidence.query("kind == 'word'")["words"]) == {"wifi", "router", "signal"}
    for row in by_sentence.explain_classes(n_words=3).query("kind == 'word'").itertuples():
        assert row.words in SUBJECTS[row.label]

    sktopics.save(by_sentence, tmp_path / "model.sktopics")
    loaded = sktopics.load(tmp_path / "model.sktopics")
    assert_array_equal(loaded.predict_proba(NEW), by_sentence.predict_proba(NEW))


@pytest.mark.parametrize("split", [None, "sentences", "passages"])
def test_labels_with_one_example_none_or_every_text(split):
    texts = ["Food soup bread.", "Wifi router signal.", "", *TEXTS]
    y = np.full((len(texts), 4), -1)
    y[:3] = [[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 0, 1]]
    model = classifier(split).fit(texts, y)
    assert model.predict(texts[:2]).tolist() == y[:2].tolist()
    assert not model.fit(texts[:2] + TEXTS, ["a", "b"] + [None] * 120).multilabel_
