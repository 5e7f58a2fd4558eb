"""`sktopics report`, month after month, and the options that it and `edit` take over."""

import json
import re
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import sktopics
from sktopics._cli import main
from sktopics.editing import merge_topics
from sktopics.inspection import changes
from tests.cli.conftest import shows_warnings
from tests.cli.test_same_as_python import RELEASED
from tests.inspection.test_changes import PARKING
from tests.reviews import SUBJECTS, make_reviews, write_reviews

JANUARY, JANUARY_TRUTH = make_reviews()
FEBRUARY, FEBRUARY_TRUTH = write_reviews([[0, 1]] * 70 + [[2, 3]] * 30, seed=1)
FIGURES = ["before", "after", "low", "high"]


def table_of(texts, month):
    n = np.arange(len(texts))
    columns = {"Reply": "Thank you for your kind words, café", "Comment": texts, "Shop": n % 2}
    days = [f"{day % 12 + 1:02}/{month:02}/2024" for day in n]
    return pd.DataFrame({**columns, "Day": days, "Stars": n % 5 + 1})


def save(table, path):
    table.to_csv(path, index=False, sep=";", encoding="cp1252")
    return path


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("months")
    source = save(table_of(JANUARY, 1), folder / "january.csv")
    options = "--sentences --topics 4 --epochs 3 --title January --quiet --text-column comment "
    options += "--group-column shop --outcome-column stars --encoding cp1252 "
    options += "--date-column day --date-format %d/%m/%Y"
    seeds = [f"--seed-words={word}" for word in SUBJECTS]
    assert main(["fit", str(source), "--out", str(folder / "1"), *options.split(), *seeds]) == 0
    return folder


@pytest.fixture
def report(run, original, tmp_path, monkeypatch):
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def report(table, *options, results="1", out="2", status=0):
        source = table if isinstance(table, str) else save(table, "new month.csv")
        return run("report", results, source, "--out", out, *options, status=status)

    return report


def sheet(folder, title):
    return pd.read_excel(f"{folder}/results.xlsx", sheet_name=title)


def page(folder):
    with open(f"{folder}/report.html", encoding="utf-8") as file:
        return " ".join(file.read().split())


def test_each_month_is_compared_with_the_one_before_as_in_python(report):
    pd.read_csv("1/topics.csv").assign(name=list(SUBJECTS)).to_csv("1/topics.csv", index=False)
    printed = report(table_of(FEBRUARY, 2))
    table = sheet("2", "changes")
    assert table.columns[:5].tolist() == ["topic", *FIGURES]
    assert_allclose(table[FIGURES[:2]].T, [JANUARY_TRUTH.mean(0), FEBRUARY_TRUTH.mean(0)])
    expected = changes(sktopics.load("1/model.sktopics"), JANUARY, FEBRUARY)
    assert_allclose(table[FIGURES], expected[FIGURES])
    assert_allclose(pd.read_csv("2/changes.csv")[FIGURES], expected[FIGURES], rtol=1e-5)
    assert table["name"].tolist() == list(SUBJECTS) and "What changed" in printed.out
    assert page("2").index("<dt>What changed") < page("2").index("<dt>The largest")
    assert "january.csv, from 2024-01-01 to 2024-01-12" in page("2")
    assert "from 2024-02-01 to 2024-02-12" in page("2") and "<h1>January" not in page("2")
    assert set(sheet("2", "groups")["group"]) == {0, 1} and len(sheet("2", "drivers")) == 4

    march, truth = make_reviews(seed=2)
    report(table_of(march, 3), results="2", out="3")
    table = sheet("3", "changes")
    assert_allclose(table[FIGURES[:2]].T, [FEBRUARY_TRUTH.mean(0), truth.mean(0)])
    assert table["name"].tolist() == list(SUBJECTS) and len(sheet("3", "periods")) == 48


def test_the_printed_command_gives_a_new_subject_its_topic(report, run):
    usual, _ = make_reviews(seed=1)
    texts = [f"{text} {PARKING[n % 3]}" for n, text in enumerate(usual[:30])] + usual[30:]
    printed = report(table_of(texts, 2)).out
    assert "(clearly more)" in printed and sheet("2", "new subjects")["texts"].tolist() == [30]
    (command,) = re.findall(r"^sktopics (edit .*)", printed, re.MULTILINE)
    assert command.replace("'", "&#39;") in page("2") and "More sentences fit no topic" in page("2")
    run(*shlex.split(command))
    subjects = sheet("2-added", "documents")["subjects"]
    assert subjects.str.contains("parking").tolist() == [n < 30 for n in range(120)]
    report(table_of(make_reviews(seed=2)[0], 3), results="2-added", out="3")
    assert sheet("3", "changes").iloc[4][["before", "after"]].tolist() == [0.25, 0]


def test_edit_takes_the_options_too_and_its_results_can_be_compared_with(report, run):
    run("edit", "1", "january.csv", "--merge", "0,1", "--group-column", "", "--out", "edited")
    assert "<h1>January" in page("edited") and 'id="by-group"' not in page("edited")
    assert "What goes with" in page("edited") and "Merged <bdi>" in page("edited")
    report(table_of(FEBRUARY, 2), results="edited/model.sktopics")
    assert sheet("2", "changes")["before"][0] == JANUARY_TRUTH[:, :2].any(axis=1).mean()


@shows_warnings
def test_a_file_that_was_saved_otherwise_is_read_or_the_cause_is_named(report):
    table = table_of(FEBRUARY, 2)
    table.rename(columns=str.upper).to_csv("utf8.csv", index=False)
    report("utf8.csv")
    assert sheet("2", "documents")["REPLY"][0].endswith("café")

    told = report(table.drop(columns="Shop"), out="a").err
    assert "has no column 'shop', so these results go without it" in told
    told = report(table.rename(columns={"Comment": "Remark"}), out="b", status=1).err
    assert "no column 'comment'" in told and 'taken from 1: --text-column "comment"' in told
    report(table.rename(columns={"Comment": "Remark"}), "--text-column", "remark", out="b")
    table["Comment"].to_csv("lines.txt", index=False, header=False)
    report("lines.txt", out="c")
    for folder in "abc":
        assert_allclose(sheet(folder, "changes")[FIGURES], sheet("2", "changes")[FIGURES])


@shows_warnings
@pytest.mark.parametrize("n_texts", [1, 4, 30])
def test_a_quiet_month_gets_a_report_and_costs_the_next_none_of_its_columns(report, n_texts):
    table = table_of(FEBRUARY[:n_texts], 2).assign(Stars=5).drop(columns="Shop")
    assert "too few different values" in report(table).err
    assert sheet("2", "changes")["after"].tolist() == [1, 1, 0, 0]
    report(table_of(JANUARY, 3), results="2", out="3")
    assert len(sheet("3", "drivers")) == 4 and len(sheet("3", "groups")) == 8


@shows_warnings
def test_privacy_carries_over_and_its_opposite_does_not(report):
    table = table_of([f"{text} Mail ann@example.org" for text in FEBRUARY], 2)
    report(table, "--no-mask")
    report(table, results="2", out="3")
    report(table, "--no-quotes", results="2", out="4")
    report(table, results="4", out="5")
    report(table, "--quotes", results="5", out="6")
    assert ["ann@example.org" in page(n) for n in range(2, 7)] == [True] + [False] * 4
    assert [FEBRUARY[0].split(".")[0] in page(n) for n in range(2, 7)] == [
        True,
        True,
        False,
        False,
        True,
    ]
    with open("2/run.json") as file:
        assert not re.search("example|soup|router", file.read())


@shows_warnings
def test_a_rating_that_leaves_its_scale_is_pointed_out(report):
    table = table_of(FEBRUARY, 2)
    table.loc[50:, "Stars"] *= 2
    assert "went up to 5 before, and now reaches 10" in report(table).err
    assert "now reaches 10" in page("2")


@shows_warnings
def test_results_that_do_not_belong_to_the_model_are_never_compared_with(report):
    table = table_of(FEBRUARY, 2)
    assert "is also an input" in report(table, "--overwrite", out="1", status=1).err
    merged = merge_topics(sktopics.load("1/model.sktopics"), [0, 1])
    sktopics.save(merged, "1/other.sktopics")
    told = report(table, "--text-column", "comment", results="1/other.sktopics").err
    assert "nothing to compare with" in told and "What changed" not in page("2")
    sktopics.save(merged, "1/model.sktopics")
    assert "not those of its topics" in report(table, out="3", status=1).err
    for content, cause in [("{", "is damaged"), (json.dumps({"format": 2}), "later version")]:
        with open("1/run.json", "w") as file:
            file.write(content)
        assert cause in report(table, out="3", status=1).err


@shows_warnings
@pytest.mark.parametrize("kind", ["plain", "split", "classifier", "split_classifier"])
def test_a_folder_of_release_0_2_0(report, kind):
    shutil.copytree(RELEASED / kind, "old")
    shares = pd.read_csv("old/documents.csv")["topic"].value_counts(normalize=True).sort_index()
    report(str(RELEASED / "texts.csv"), results="old")
    table = sheet("2", "changes")
    assert_allclose(table[["before", "after"]].T, [shares, shares])
    assert ("predicted_label" in sheet("2", "documents")) == ("classifier" in kind)

    with open("old/report.html", "w") as file:
        file.write('<tr><th scope="row">text column</th><td>Q&amp;A</td></tr>')
    texts = pd.read_csv(RELEASED / "texts.csv")["text"]
    first = texts[pd.read_csv("old/documents.csv")["topic"] == 0]
    report(pd.DataFrame({"text": "a b c", "Q&A": first}), results="old", out="3")
    assert sheet("3", "changes")["after"].tolist() == [1, 0, 0]
