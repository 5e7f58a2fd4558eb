"""Whatever a command does, a few lines of Python do too, with the same result."""

import io
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sktopics
from sktopics import S2WTMTransformer, TopicClassifier, TopicVectorizer
from sktopics.datasets import clean_labels, load_scipy_docs
from sktopics.inspection import document_table, topic_table
from sktopics.text import TextVectorizer

RELEASED = Path(__file__).with_name("fixtures") / "results_0.2.0"


@pytest.fixture(scope="module")
def table():
    docs = load_scipy_docs()
    texts = [f"{text[:600].strip()}\nSent from my shiny telephone" for text in docs.data[::5]]
    labels = np.take(docs.target_names, docs.target[::5]).astype(object)
    labels[~np.isin(labels, ["stats", "signal", "linalg"])] = ""
    return pd.DataFrame({"text": texts, "team": labels})


@pytest.fixture
def fit(run, table, tmp_path):
    def fit(*options):
        table.to_csv(tmp_path / "in.csv", index=False)
        run("fit", tmp_path / "in.csv", "--out", tmp_path, "--random-state", 0, *options)
        return pd.read_csv(tmp_path / "documents.csv"), pd.read_csv(tmp_path / "topics.csv")

    return fit


@pytest.mark.parametrize(
    ("flags", "seed_words", "settings"),
    [
        ([], None, {}),
        (["--passage-words", 40], None, {"split": "passages", "passage_words": 40}),
        (["--seed-words", "Matrices,eigenvalues"], [["Matrices", "eigenvalues"]], {}),
    ],
    ids=["defaults", "passages", "seed words"],
)
def test_a_fit(fit, table, tmp_path, flags, seed_words, settings):
    documents, topics = fit("--topics", 10, *flags)
    model = TopicVectorizer(S2WTMTransformer(10, seed_words=seed_words, random_state=0), **settings)
    for fitted in (model.fit(table["text"]), sktopics.load(tmp_path / "model.sktopics")):
        assert_array_equal(fitted.predict(table["text"]), documents["topic"].fillna(-1))
        assert_allclose(fitted.transform(table["text"]), documents.filter(like="topic_"), rtol=1e-5)
    assert "telephone" not in model.vocabulary_
    expected = topic_table(model, table["text"]).reset_index()
    pd.testing.assert_frame_equal(topics, expected, rtol=1e-5)


def test_a_classifier(fit, table):
    documents, _ = fit("--topics", 6, "--label-column", "team")
    classifier = TopicClassifier(S2WTMTransformer(6), random_state=0)
    classifier.fit(table["text"], clean_labels(table["team"]).labels)
    expected = classifier.prediction_table(table["text"])
    assert_array_equal(documents["predicted_label"], expected["predicted_label"])
    assert_allclose(documents["probability"], expected["probability"], rtol=1e-5)


def test_prepared_texts_serve_only_the_settings_that_made_them(table, monkeypatch):
    texts = table["text"][:60]
    model = TopicVectorizer(S2WTMTransformer(3, max_iter=1, random_state=0))
    expected = document_table(model.fit(texts), texts)
    prepared = model.prepare(texts)
    with monkeypatch.context() as patch:
        patch.setattr(TextVectorizer, "build_analyzer", None)
        patch.setattr(TextVectorizer, "fit_count", None)
        pd.testing.assert_frame_equal(document_table(model.fit(prepared), prepared), expected)
    model.set_params(vectorizer__max_features=30).fit(prepared)
    assert len(model.vocabulary_) == 30
    assert_array_equal(document_table(model, prepared)["fit"], model.score_samples(texts))


@pytest.mark.parametrize("kind", ["plain", "split", "classifier", "split_classifier"])
def test_a_results_folder_of_release_0_2_0(run, kind, tmp_path):
    """Each was written by `sktopics fit texts.csv --model nstm --topics 3`, at commit e25dec5."""
    folder = shutil.copytree(RELEASED / kind, tmp_path / kind)
    file = RELEASED / "texts.csv"
    written = pd.read_csv(folder / "documents.csv")
    labelling = ["--label-column", "team"] if "classifier" in kind else []
    run("edit", folder, file, "--out", tmp_path / "again", *labelling)
    for again in (
        io.StringIO(run("transform", folder, file).out),
        tmp_path / "again/documents.csv",
    ):
        again = pd.read_csv(again).drop(columns=["subjects", "subject_numbers"])
        pd.testing.assert_frame_equal(again, written[again.columns], atol=1e-4)

    model = sktopics.load(folder / "model.sktopics")
    proportions = TopicVectorizer.from_fitted(model).transform(pd.read_csv(file)["text"])
    assert_allclose(proportions, written.filter(like="topic_"), atol=1e-5)
    kinds = {"plain": "Pipeline", "split": "TopicVectorizer"}
    assert type(model).__name__ == kinds.get(kind, "TopicClassifier")
