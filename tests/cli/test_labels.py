"""`--label-column` and `--encoder`. tests/readers/test_labels.py has how cells are read."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import sktopics
from tests.cli.conftest import RESULTS, shows_warnings
from tests.embeddings.encoders import install
from tests.inspection.planted import make_texts

TEXTS, LABELS = make_texts()
FEW = [label if n % 6 == 0 else "" for n, label in enumerate(LABELS)]
FIT = ["--label-column", "kind", "--epochs", "2", "--topics", "3"]


@pytest.fixture
def fit(run, tmp_path):
    def fit(labels, *options, status=0):
        pd.DataFrame({"text": TEXTS, "Kind": labels}).to_csv(tmp_path / "in.csv", index=False)
        return run("fit", tmp_path / "in.csv", "--out", tmp_path / "out", *options, status=status)

    return fit


def written(folder):
    return pd.read_csv(folder / "documents.csv", dtype={"label": str}, keep_default_na=False)


@pytest.mark.parametrize("options", [[], ["--passage-words", "8"]])
def test_every_row_gets_a_label_and_so_do_new_files(fit, run, tmp_path, options):
    printed = fit(FEW, *FIT, *options).out
    assert "Cross-validated accuracy: 100.0% of 15 held-out labels (95% interval 80%" in printed
    assert "commonest class gives 33.3%" in printed and "     5   100%  pets: cat" in printed
    table, model = written(tmp_path / "out"), sktopics.load(tmp_path / "out/model.sktopics")
    assert table["label"].tolist() == FEW and table["predicted_label"].tolist() == LABELS
    assert isinstance(model, sktopics.TopicClassifier)
    np.testing.assert_allclose(table["probability"], model.predict_proba(TEXTS).max(1), atol=1e-5)
    again = run("transform", tmp_path / "out", tmp_path / "in.csv", "--chunk-size", "7").out
    columns = ["topic", "predicted_label", "probability"]
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(again))[columns], table[columns])
    # A text with no known word gets no label.
    (tmp_path / "new.txt").write_text("zebra crossing\ncat and dog\n")
    table = pd.read_csv(io.StringIO(run("transform", tmp_path / "out", tmp_path / "new.txt").out))
    assert table["predicted_label"].fillna("").tolist() == ["", "pets"]
    assert table["probability"].isna().tolist() == [True, False]


@shows_warnings
def test_labels_as_people_type_them(fit, tmp_path):
    typed = [label or "NA" for label in FEW]
    typed[0] = "Pets "
    told = fit(typed, *FIT).err
    assert "Read the label 'Pets' as 'pets'" in told
    assert "In 'kind', 'NA' counts as no label" in told and 'add --unlabelled ""' in told
    assert written(tmp_path / "out")["label"].tolist() == FEW


def test_minus_one_is_a_class_beside_empty_cells(fit, tmp_path):
    numbers = {"pets": -1.0, "ships": 0.0, "food": 1.0, "": np.nan}
    told = fit([numbers[label] for label in FEW], *FIT).err
    assert """'-1' counts as a class. If it means no label, add --unlabelled="-1".""" in told
    predicted = written(tmp_path / "out")["predicted_label"]
    assert predicted[::30].tolist() == ["'-1", "0", "1"] and predicted.nunique() == 3


def relabelled(pets, ships, food):
    return [{"pets": pets, "ships": ships, "food": food}[label] for label in LABELS]


def test_a_cell_that_may_be_a_class_or_no_label_must_be_settled(fit, tmp_path):
    regions = relabelled("NA", "EU", "Asia")
    told = fit(regions, *FIT, status=1).err
    assert "'NA' could be a class" in told
    assert 'add --unlabelled ""' in told and 'add --unlabelled="NA"' in told
    fit(regions, *FIT, "--unlabelled", "")
    assert written(tmp_path / "out")["predicted_label"].tolist() == regions
    told = fit(relabelled("NA", "NA", "Asia"), *FIT, "--unlabelled=na", "--overwrite", status=1).err
    assert "only one class, 'Asia'" in told


def test_evaluate_reads_labels_as_fit_does(run, tmp_path):
    def evaluate(labels, status=0):
        pd.DataFrame({"text": TEXTS, "kind": labels}).to_csv(tmp_path / "in.csv", index=False)
        options = ["--label-column", "kind", "--models", "lsi", "--seeds", 1]
        return run("evaluate", tmp_path / "in.csv", *options, status=status)

    for labels in (["PETS.", *LABELS[1:]], relabelled("-1", "3", "3")):
        n_classes = len(set(labels[1:]))
        assert evaluate(labels).out.splitlines()[1].split()[:2] == ["LSI", str(n_classes)]
    assert "1 document(s) have no label" in evaluate(["nan", *LABELS[1:]], status=1).err


def test_a_label_never_becomes_a_formula(fit, tmp_path):
    fit([label and f"={label}()" for label in FEW], *FIT)
    table = written(tmp_path / "out")
    assert table["label"][0] == table["predicted_label"][1] == "'=pets()"


@shows_warnings
def test_lone_labels_give_predictions_but_no_accuracy(fit, tmp_path):
    printed = fit([label * (n % 30 == 0) for n, label in enumerate(LABELS)], *FIT)
    assert "accuracy:" not in printed.out and "3 of the 3 classes have only one" in printed.err
    assert written(tmp_path / "out")["predicted_label"].tolist() == LABELS


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ("", FIT, "column 'kind'. No document has a label"),
        ("pets", FIT, "only one class"),
        (FEW, ["--label-column", "text"], "both text and label"),
        (FEW, ["--label-column", "class"], "Choose from 'text', 'Kind'"),
        (FEW, ["--max-encoded", "5"], "need an --encoder"),
        (FEW, ["--encoder-prompt", "query: "], "need an --encoder"),
        (FEW, ["--encoder", "abc", "--device", "gpu"], "'gpu' is not available"),
    ],
)
def test_what_cannot_be_learned_is_refused(fit, tmp_path, labels, options, message):
    assert message in fit(labels, *options, status=1).err and not (tmp_path / "out").exists()


def test_an_edit_learns_the_classes_again(fit, run, tmp_path):
    fit(FEW, *FIT)
    edit = ["edit", tmp_path / "out", tmp_path / "in.csv", "--out"]
    unlabelled = ["--merge", "0,1", "--label-column", ""]
    assert "Add --label-column" in run(*edit, tmp_path / "a", *unlabelled, status=1).err
    run(*edit, tmp_path / "a", "--name", "0=First")
    run(*edit, tmp_path / "b", "--merge", "0,1")
    for folder, names in (("a", ["First", None, None]), ("b", [None, None])):
        assert written(tmp_path / folder)["predicted_label"].tolist() == LABELS
        assert sktopics.load(tmp_path / folder / "model.sktopics").model_.topic_names_ == names


def test_an_encoder_teaches_the_fit_once_and_is_not_needed_again(fit, run, tmp_path, monkeypatch):
    loaded, out = install(monkeypatch), tmp_path / "out"
    fit(FEW, *FIT)
    untaught = written(out)["topic_0"]
    options = [*FIT, "--overwrite", "--encoder", "abcdghilmoprstu", "--max-encoded", "60"]
    assert "60 of 90 documents have a vector" in fit(FEW, *options).err
    assert sorted(path.name for path in out.iterdir()) == [*RESULTS, "vectors.npz"]
    taught = written(out)["topic_0"]
    loaded.clear()
    fit(FEW, *options)
    run("transform", out, tmp_path / "in.csv")
    assert not loaded and written(out)["topic_0"].equals(taught) and not taught.equals(untaught)


def test_the_encoder_gets_the_device_and_the_prompt(fit, monkeypatch):
    loaded = install(monkeypatch)
    fit(FEW, *FIT, "--encoder", "acdost", "--device", "cpu", "--encoder-prompt", "passage: ")
    (encoder,) = loaded
    assert encoder.options == {"device": "cpu", "trust_remote_code": False}
    assert encoder.seen and all(text.startswith("passage: ") for text in encoder.seen)


def test_an_encoders_own_code_runs_only_when_asked(fit, tmp_path, monkeypatch):
    loaded = install(monkeypatch)
    folder = tmp_path / "encoder"
    folder.mkdir()
    (folder / "letters").write_text("acdost")
    (folder / "modules.json").write_text(json.dumps([{"type": "own.Module"}]))
    assert "add --trust-remote-code" in fit(FEW, *FIT, "--encoder", folder, status=1).err
    assert not loaded
    fit(FEW, *FIT, "--encoder", folder, "--trust-remote-code")
    assert loaded[0].options["trust_remote_code"]
