"""`fit --sentences`, the subjects of each text, and several labels in a cell."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sktopics
from tests.cli.conftest import RESULTS
from tests.reviews import SUBJECTS, make_reviews, write_reviews

TEXTS, TRUTH = make_reviews()
NAMES = np.array(list(SUBJECTS))
SEEDED = ["--topics", 4, "--epochs", 3, *(f"--seed-words={name}" for name in NAMES)]


@pytest.fixture
def fit(run, tmp_path):
    def fit(*options, status=0, **columns):
        pd.DataFrame({"text": TEXTS, **columns}).to_csv(tmp_path / "in.csv", index=False)
        out = ["--out", tmp_path / "out", "--overwrite"]
        return run("fit", tmp_path / "in.csv", *out, *SEEDED, *options, status=status)

    return fit


def read(source):
    return pd.read_csv(source, dtype={"subject_numbers": str}, keep_default_na=False)


def test_fit_edit_and_transform(fit, run, tmp_path):
    printed = fit("--sentences", "--stability")
    out = tmp_path / "out"
    assert "A share is of the texts that mention the topic" in printed.err
    assert_allclose(read(out / "topics.csv")["share"], TRUTH.mean(axis=0), atol=1e-5)
    numbers = ["; ".join(map(str, np.flatnonzero(row))) for row in TRUTH]
    assert read(out / "documents.csv")["subject_numbers"].tolist() == numbers
    sentences = read(out / "sentences.csv")
    assert sentences.groupby("id")["sentence"].agg(" ".join).tolist() == TEXTS
    assert_array_equal(sktopics.load(out / "model.sktopics").mentions(TEXTS), TRUTH)

    names = [f"--name={topic}={name}" for topic, name in enumerate(NAMES)]
    run("edit", out, tmp_path / "in.csv", "--out", tmp_path / "named", *names)
    assert set(read(tmp_path / "named/sentences.csv")["name"]) == set(NAMES)
    rows = run("transform", tmp_path / "named", tmp_path / "in.csv", "--chunk-size", 7).out
    assert read(io.StringIO(rows))["subjects"].tolist() == ["; ".join(NAMES[row]) for row in TRUTH]


def test_other_results_do_not_keep_the_earlier_sentences(fit, tmp_path):
    fit("--sentences")
    fit()
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == RESULTS
    (tmp_path / "out/sentences.csv").write_text("mine")
    fit()
    assert (tmp_path / "out/sentences.csv").read_text() == "mine"


def test_it_is_suggested_only_for_texts_on_several_subjects(fit):
    assert "Add --sentences" in fit().err
    assert "Add --sentences" not in fit("--sentences").err
    for n_sentences in (1, 3):
        texts, _ = write_reviews([[n % 4] * n_sentences for n in range(120)])
        assert "Add --sentences" not in fit(text=texts).err


def test_it_cannot_go_with_passages(fit):
    assert "cannot go with --split" in fit("--sentences", "--split", status=1).err


@pytest.mark.parametrize("options", [[], ["--sentences"]])
def test_several_labels_in_a_cell(fit, run, tmp_path, options):
    cells = ["; ".join(sorted(NAMES[row])) for row in TRUTH]
    printed = fit("--label-column", "tags", *options, tags=cells[:40] + [""] * 80)
    assert "40 of them have a label, of 4 classes. A document may have several." in printed.err
    assert "micro F1 of" in printed.out
    predicted = read(tmp_path / "out/documents.csv")["predicted_label"]
    assert (predicted == cells).mean() > 0.9
    again = run("transform", tmp_path / "out", tmp_path / "in.csv").out
    assert read(io.StringIO(again))["predicted_label"].tolist() == predicted.tolist()
