import csv
import gzip
import io
import os
import re
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import sktopics
from sktopics._cli import main
from sktopics._cli.output import write_csv
from sktopics.datasets import load_scipy_docs
from sktopics.inspection import document_table
from sktopics.report import TopicReport
from tests.cli.conftest import QUICK, RESULTS, shows_warnings
from tests.inspection.planted import SUBJECTS, make_texts


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    texts, subjects = make_texts()
    table = pd.DataFrame({"Key": [f"0{n}" for n in range(90)], "Subject": subjects, "Note": texts})
    table["Day"] = pd.date_range("2024-01-01", periods=90).strftime("%d/%m/%Y")
    table.loc[1:3, "Note"] = ["", "NA", "=cat+dog <script>"]
    path = tmp_path_factory.mktemp("input") / "notes.csv"
    table.to_csv(path, sep=";", index=False, encoding="utf-16")
    return path


@pytest.fixture(scope="module")
def fitted(source):
    out = source.parent / "new" / "results"
    columns = ["--id-column", "key", "--group-column", "subject", "--date-column", "day"]
    assert (
        main(["fit", str(source), "--topics", "3", "--epochs", "100", "--out", str(out), *columns])
        == 0
    )
    return out


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_fit_writes_results_that_agree(fitted):
    assert sorted(contents(fitted)) == sorted([*RESULTS, "effects.csv", "trends.csv"])
    topics = pd.read_csv(fitted / "topics.csv", index_col="topic")
    documents = pd.read_csv(fitted / "documents.csv", dtype={"id": str})
    assert documents["id"].tolist() == [f"0{n}" for n in range(90)]
    assert documents["date"].iloc[31] == "2024-02-01"
    assert documents.index[documents["topic"].isna()].tolist() == [1, 2]
    assert documents["excerpt"][3] == "'=cat+dog <script>"
    assert documents["topic"].value_counts().sort_index().tolist() == topics["documents"].tolist()
    for subject, rows in documents.groupby("group"):
        words = topics["words"][rows["topic"].mode()[0]].split(", ")
        assert len(set(words) & set(SUBJECTS[subject].split())) >= 7
    expected = sktopics.load(fitted / "model.sktopics").transform(make_texts()[0][4:])
    assert_allclose(documents.filter(like="topic_")[4:], expected, atol=1e-5)
    page = (fitted / "report.html").read_text(encoding="utf-8")
    assert all(part in page for part in ("Topics in notes", "by-group", "by-period"))


def test_transform_gives_an_unrelated_text_no_topic(run, fitted, tmp_path):
    texts = ["ship sail mast", "asdkj qwpoe ship zzkq", "cat dog fur"]
    (tmp_path / "new.txt").write_text("\n".join(texts))
    printed = run("transform", fitted, tmp_path / "new.txt")
    table = pd.read_csv(io.StringIO(printed.out), dtype={"topic": "Int64"})
    expected = document_table(sktopics.load(fitted / "model.sktopics"), texts)
    assert table.columns[-5:].tolist() == ["topic_2", "name", "fit", "subjects", "subject_numbers"]
    assert table["topic"].isna().tolist() == [False, True, False] and "1 have no" in printed.err
    pd.testing.assert_frame_equal(
        table[expected.columns], expected.reset_index(drop=True), atol=1e-5, check_dtype=False
    )


def test_refits_widen_the_reports_intervals_on_request(run, source, fitted, tmp_path):
    run("fit", source, "--out", tmp_path, *QUICK, "--with-refits")
    assert "10 refits" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "10 refits" not in (fitted / "report.html").read_text(encoding="utf-8")


def test_transform_repeats_the_fit_in_any_chunks(run, source, fitted, tmp_path):
    expected = pd.read_csv(fitted / "documents.csv").drop(columns=["group", "date"])
    printed = run("transform", fitted, source, "--id-column", "key", "--chunk-size", 7)
    assert "column 'Note'" in printed.err
    out = tmp_path / "labels.csv"
    run("transform", fitted / "model.sktopics", source, "--id-column", "key", "--out", out)
    for table in (io.StringIO(printed.out), out):
        pd.testing.assert_frame_equal(pd.read_csv(table), expected, atol=1e-5)


@pytest.mark.parametrize("name", ["T.XLSX", "t.tsv", "t.csv.gz", "t.tsv.gz", "t.txt"])
def test_a_table_is_what_its_name_promises(run, source, fitted, tmp_path, name):
    out = tmp_path / name
    run("transform", fitted, source, "--id-column", "key", "--chunk-size", 40, "--out", out)
    assert os.listdir(tmp_path) == [name]
    expected = pd.read_csv(fitted / "documents.csv", dtype={"id": str})
    expected = expected.drop(columns=["group", "date"])
    if name.lower().endswith("xlsx"):
        table = pd.read_excel(out, dtype={"Key": str}, engine="openpyxl")
        expected = pd.read_excel(fitted / "results.xlsx", dtype={"Key": str})
    else:
        content = gzip.decompress(out.read_bytes()) if name.endswith("gz") else out.read_bytes()
        separator = "\t" if "tsv" in name else ","
        table = pd.read_csv(io.BytesIO(content), sep=separator, dtype={"id": str})
    pd.testing.assert_frame_equal(table, expected, atol=1e-5)


def test_a_log_gets_a_few_lines_and_any_text_stream_takes_the_results(source, tmp_path):
    def run(*arguments):
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as log:
            assert main(list(map(str, arguments))) == 0
        assert "\r" not in log.getvalue() and len(log.getvalue().splitlines()) < 12
        return out.getvalue()

    assert "words" in run("fit", source, "--out", tmp_path, *QUICK, "--stability")
    assert len(pd.read_csv(io.StringIO(run("transform", tmp_path, source)))) == 90
    assert "LSI" in run("evaluate", source, "--topics", 3, "--models", "lsi")


@shows_warnings
@pytest.mark.parametrize("command", ["fit", "edit", "report", "transform", "evaluate"])
def test_results_are_not_taken_for_documents(run, source, fitted, tmp_path, command):
    pd.read_csv(fitted / "documents.csv").to_excel(tmp_path / "labelled.xlsx", index=False)
    model = [fitted] if command in ("edit", "report", "transform") else []
    for file, options, cause in [
        (fitted / "documents.csv", [], "only the start of each text"),
        (tmp_path / "labelled.xlsx", ["--text-column", "excerpt"], "only the start of each text"),
        (fitted / "topics.csv", [], "top words"),
    ]:
        told = run(command, *model, file, *options, "--out", tmp_path / "out", status=1).err
        assert cause in told and not (tmp_path / "out").exists()


def test_cut_excerpts_are_known_without_the_other_columns(run, fitted, tmp_path):
    (tmp_path / "in.txt").write_text("kitten dog " * 50 + "\nship sail\n")
    table = pd.read_csv(io.StringIO(run("transform", fitted, tmp_path / "in.txt", "--out=-").out))
    table[["id", "excerpt"]].to_csv(tmp_path / "cut.csv", index=False)
    told = run("fit", tmp_path / "cut.csv", "--out", tmp_path / "out", status=1).err
    assert "only the start of each text" in told


def test_a_users_own_excerpts_and_texts_joined_to_results_are_read(run, fitted, tmp_path):
    texts = make_texts()[0]
    own = pd.DataFrame({"excerpt": texts, "topic": 1, "n_words": 12})
    joined = pd.read_csv(fitted / "documents.csv").assign(text=texts)
    for table in (own, joined):
        table.to_csv(tmp_path / "in.csv", index=False)
        assert "Wrote 90 rows" in run("transform", fitted, tmp_path / "in.csv").err


def test_the_report_can_leave_quotations_out(run, source, fitted, tmp_path):
    def n_quoted(folder):
        page = (folder / "report.html").read_text(encoding="utf-8")
        return sum(f'"0{n}"' in page for n in range(90))

    options = ["--id-column", "key", "--no-quotes", "--out"]
    run("fit", source, *QUICK, *options, tmp_path / "a")
    run("edit", fitted, source, *options, tmp_path / "b")
    assert n_quoted(fitted) > 10 and n_quoted(tmp_path / "a") == n_quoted(tmp_path / "b") == 0


@pytest.mark.parametrize("options", [[], ["--no-mask"]])
def test_the_report_masks_addresses_unless_told_not_to(run, tmp_path, options):
    texts = [f"{text} ann{n}@example.com" for n, text in enumerate(make_texts()[0])]
    (tmp_path / "in.txt").write_text("\n".join(texts))
    run("fit", tmp_path / "in.txt", *QUICK, *options, "--out", tmp_path / "a")
    run("edit", tmp_path / "a", tmp_path / "in.txt", *options, "--out", tmp_path / "b")
    for folder in "ab":
        page = (tmp_path / folder / "report.html").read_text(encoding="utf-8")
        assert ("@example.com" in page) == bool(options)


def test_a_failed_transform_keeps_the_earlier_table(run, fitted, tmp_path):
    (tmp_path / "in.csv").write_text("text\n" + "cat\n" * 1500 + '"cut')
    (tmp_path / "out.csv").write_text("earlier")
    before = contents(tmp_path)
    arguments = ["transform", fitted, tmp_path / "in.csv", "--overwrite", "--chunk-size", 500]
    assert "line 1502" in run(*arguments, "--out", tmp_path / "out.csv", status=1).err
    assert "also an input" in run(*arguments, "--out", tmp_path / "in.csv", status=1).err
    assert contents(tmp_path) == before


def test_results_are_replaced_only_when_asked_and_only_together(run, source, tmp_path, monkeypatch):
    (tmp_path / "topics.csv").write_text("earlier")
    arguments = ["fit", source, "--out", tmp_path, *QUICK]
    assert "--overwrite" in run(*arguments, status=1).err
    with monkeypatch.context() as patch:

        def interrupt(*_):
            raise KeyboardInterrupt

        patch.setattr(TopicReport, "write_html", interrupt)
        assert "interrupted" in run(*arguments, "--overwrite", status=130).err
    assert contents(tmp_path) == {"topics.csv": b"earlier"}
    printed = run(*arguments, "--overwrite", "--quiet")
    assert sorted(contents(tmp_path)) == RESULTS
    assert printed.err == ""
    assert pd.read_csv(tmp_path / "topics.csv")["words"][0] in printed.out


def test_auto_finds_the_three_subjects_and_stability_reaches_every_output(run, source, tmp_path):
    printed = run("fit", source, "--stability", "--out", tmp_path)
    topics = pd.read_csv(tmp_path / "topics.csv")
    assert len(topics) == 3
    assert topics["stability"].min() > 0.6
    assert f"{topics['stability'][0]:.2f}  {topics['words'][0]}" in printed.out
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Most stable" in page
    assert "3, chosen by the fit" in page
    assert "Chose 3 topics" in printed.err
    assert "or auto" in run("fit", source, "--topics", "many", "--out", tmp_path, status=2).err


@shows_warnings
def test_seed_words_are_lemmatised_and_order_the_topics(run, source, tmp_path):
    seeds = ["--seed-words", "Onions, soups", "--seed-words", "kittens,zebra"]
    options = ["--model", "nstm", "--topics", 3, "--epochs", 100, "--out", tmp_path]
    printed = run("fit", source, "--group-column", "subject", *seeds, *options)
    assert re.search(r"sktopics: warning: .*zebra", printed.err)
    topics = pd.read_csv(tmp_path / "documents.csv").groupby("group")["topic"].median()
    assert topics.to_dict() == {"food": 0, "pets": 1, "ships": 2}


@pytest.mark.parametrize(
    ("language", "words"),
    [("de", {"hunde", "katzen"}), ("none", {"die", "hunde", "und", "katzen"})],
)
def test_language_and_stop_words(run, tmp_path, language, words):
    (tmp_path / "in.txt").write_text("Die Hunde und die Katzen\nKatzen und Vögel\n", "utf-8")
    (tmp_path / "stop.txt").write_text("Vögel\n", "utf-16")
    options = ["--language", language, "--stop-words", tmp_path / "stop.txt", "--out", tmp_path]
    run("fit", tmp_path / "in.txt", *options, *QUICK)
    assert set(pd.read_csv(tmp_path / "topics.csv")["words"][0].split(", ")) == words


def test_embeddings_reach_the_model(run, source, tmp_path):
    rows = [
        f"{w} {k} {n} 1" for k, s in enumerate(SUBJECTS.values()) for n, w in enumerate(s.split())
    ]
    (tmp_path / "vectors.txt").write_text("\n".join(rows))
    options = ["--model", "nstm", "--embeddings", tmp_path / "vectors.txt", "--out", tmp_path]
    run("fit", source, *options, *QUICK)
    assert sktopics.load(tmp_path / "model.sktopics").model_.word_embeddings_.shape[1] == 3


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("fit {absent} --out {out}", 1, "no file or folder"),
        ("fit {source} --out {source}/x", 1, "Cannot write in"),
        ("fit {source} --out {out} --text-column body", 1, "no column 'body'"),
        ("fit {source} --out {out} --date-column subject", 1, "'pets' as a date"),
        ("fit {source} --out {out} --language klingon", 1, "one of .* de, "),
        ("fit {source} --out {out} --min-df 999", 1, "No word is left"),
        ("fit {source} --out {out} --device tpu", 1, "cpu"),
        ("fit {source} --out {out} --embeddings x", 1, "--model nstm"),
        ("fit {source} --out {out} --seed-words ,", 1, "at least one word"),
        ("fit {source} --out {out} --topics 1 --seed-words cat --seed-words ship", 1, "--topics 2"),
        ("fit {source} --out {out} --topics 0", 2, "whole number from 1"),
        ("fit {source}", 2, "--out"),
        ("fit {source} --out {out} --group-column subject --group-column key", 2, "given twice"),
        ("fit {source} --out {out} --topics 2 --topics 3", 2, "--topics: given twice"),
        ("fit {source} --out {out} --quoted --no-quoted", 2, "not allowed with"),
        ("evaluate {source} --label-column subject --group-column key", 2, "given twice"),
        ("fit {absent} --out {out}.xlsx", 1, "would be a folder"),
        ("transform {absent} {absent} --out {out}.xls", 1, "End the name in .*xlsx"),
        ("transform {absent} {absent} --out {out}.JSON", 1, "its name promises"),
        ("transform {absent} {absent} --out {out}.xlsx.gz", 1, "its name promises"),
        ("evaluate {absent} --out {out}.parquet", 1, "its name promises"),
        ("demo --report {out}.pdf", 1, "End the name in .html"),
        ("transform {source} {source}", 1, "notes.csv"),
        ("evaluate {source}", 1, "--label-column"),
        ("evaluate no_such_corpus", 1, "bbc"),
    ],
)
def test_errors_are_a_line_or_two_and_leave_nothing(
    run, source, tmp_path, arguments, status, message
):
    paths = {"source": source, "absent": tmp_path / "absent.csv", "out": tmp_path / "out"}
    printed = run(*(a.format(**paths) for a in arguments.split()), "--quiet", status=status)
    assert re.match(f"sktopics: error: .*{message}", printed.err)
    assert len(printed.err.splitlines()) <= 2
    assert (printed.out, contents(tmp_path)) == ("", {})


def test_transform_refuses_a_model_that_cannot_take_texts(run, source, fitted, tmp_path):
    model, path = sktopics.load(fitted / "model.sktopics"), tmp_path / "bare.sktopics"
    sktopics.save(model.model_, path)
    assert "takes word counts" in run("transform", path, source, status=1).err


def test_an_unknown_option_points_to_the_help_of_its_command(run):
    printed = run("fit", "in.csv", "--out", "out", "--group", "label", status=2)
    assert printed.err.endswith("arguments: --group label\nSee 'sktopics fit --help'.\n")


@shows_warnings
def test_warnings_name_options_and_not_parameters(run, tmp_path):
    (tmp_path / "in.txt").write_text("cat\nship\n" * 2)
    printed = run("fit", tmp_path / "in.txt", "--topics", 3, "--epochs", 1, "--out", tmp_path)
    assert re.search("warning: Some topics repeat.*--topics.*--epochs", printed.err)


def test_more_topics_than_documents_is_refused_before_any_fit(run, tmp_path, monkeypatch):
    monkeypatch.setattr("sktopics._estimators.base.fit", None)
    (tmp_path / "in.txt").write_text("cat mouse\nship sea\n" * 3)
    printed = run("fit", tmp_path / "in.txt", "--topics", 2000, "--out", tmp_path / "o", status=1)
    assert re.search("--topics 2000 is more than the 6 doc.*Split long texts", printed.err)
    assert not (tmp_path / "o").exists()


def test_traceback_on_request(tmp_path):
    with pytest.raises(FileNotFoundError):
        main(["fit", str(tmp_path / "absent.csv"), "--out", str(tmp_path), "--traceback"])


@shows_warnings
def test_evaluate_a_file_and_a_prepared_corpus(run, source, tmp_path):
    options = ["--label-column", "subject", "--epochs", 2, "--out", tmp_path / "runs.csv"]
    printed = run("evaluate", source, "--models", "nmf", "nstm", "--seeds", 2, *options)
    runs = pd.read_csv(tmp_path / "runs.csv")
    assert runs["model"].tolist() == ["NMF", "NMF", "NSTM", "NSTM"]
    assert runs["nmi"][0] > 0.8
    assert re.search(rf"NMF +3 .*{runs['nmi'][:2].median():.3f}", printed.out)
    rows = [
        f"{t}\t{'train' if n % 5 else 'test'}\t{s}\n"
        for n, (t, s) in enumerate(zip(*make_texts(), strict=True))
    ]
    (tmp_path / "corpus.tsv").write_text("".join(rows))
    assert re.search(r"NMF +3 .* 1\.000", run("evaluate", tmp_path, "--models", "nmf").out)


@shows_warnings
def test_demo(run, tmp_path, monkeypatch):
    docs = load_scipy_docs()
    for key in ("data", "target", "ids"):
        docs[key] = docs[key][::3]
    monkeypatch.setattr("sktopics._cli.demo.load_scipy_docs", lambda: docs)
    printed = run("demo", "--report", tmp_path / "demo.html")
    scores = re.findall(r"accuracy: ([\d.]+) \(always the commonest label: ([\d.]+)", printed.out)
    assert [float(score) > float(guess) + 0.15 for score, guess in scores] == [True, True]
    assert "scipy.linalg." in (tmp_path / "demo.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+A1", "@A1", " =1", "\t=1", "a;=1", 'a;"=1'])
def test_no_cell_starts_a_formula(text):
    file = io.BytesIO()
    write_csv(pd.DataFrame({"text": [text], "number": [-0.5]}), file)
    assert file.getvalue().endswith(b",-0.5\n")
    for separator in ",;":
        for row in csv.reader(io.StringIO(file.getvalue().decode()), delimiter=separator):
            assert not any(cell.strip().startswith(tuple("=+-@")) for cell in row if cell != "-0.5")


RUN_WITHOUT = """
import runpy, sys
from importlib.machinery import PathFinder

hidden, find = sys.argv.pop(1).split(), PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in hidden else find(name, *rest)
runpy.run_module("sktopics", run_name="__main__")
"""


def run_without(packages, *arguments):
    """Run `python -m sktopics` on an ASCII terminal, as if `packages` were not installed."""
    command = [sys.executable, "-c", RUN_WITHOUT, packages, *map(str, arguments)]
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("command", ["", "demo", "fit", "edit", "transform", "evaluate", "check"])
def test_every_command_has_its_help(run, command):
    assert run(*command.split(), "--help").out.startswith(f"usage: sktopics {command}")


def test_help_imports_nothing_heavy():
    assert run_without("torch numpy", "fit", "--help").startswith("usage: sktopics fit")


def test_fit_needs_no_extra_and_no_unicode_terminal(tmp_path):
    (tmp_path / "in.txt").write_text("\n".join(["кошка лошадь", "кошка корабль"]), "utf-8")
    options = ["--out", tmp_path, "--language", "none", *QUICK]
    run_without("matplotlib pyarrow", "fit", tmp_path / "in.txt", *options)
    assert "кошка" in pd.read_csv(tmp_path / "topics.csv")["words"][0]
