"""The columns of outcomes, weights and clusters, from a file to the tables and the report."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import sktopics
from sktopics.inspection import drivers, effects, prevalence, trends
from tests.cli.conftest import shows_warnings
from tests.reviews import SUBJECTS, write_reviews

FIT = ["--sentences", "--topics", "4", "--epochs", "2"]
FIT += [part for name in SUBJECTS for part in ("--seed-words", name)]
COLUMNS = ["--outcome-column", "stars", "--weight-column", "w", "--cluster-column", "writer"]
COLUMNS += ["--date-column", "day", "--group-column", "shop"]


@pytest.fixture
def table(tmp_path, monkeypatch):
    """Wifi rises, and goes with two stars less."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    has_subject = rng.random((240, 4)) < 0.5
    has_subject[:, 1] = rng.random(240) < np.linspace(0, 1, 240)
    texts, _ = write_reviews([np.flatnonzero(row) if row.any() else [0] for row in has_subject])
    table = pd.DataFrame({"text": texts, "day": pd.date_range("2024-01-01", periods=240)})
    table["stars"] = [f"{n}/5" for n in rng.integers(3, 6, 240) - 2 * has_subject[:, 1]]
    table["w"] = rng.uniform(0.5, 2, 240).round(2)
    table["writer"] = rng.integers(40, size=240)
    table["shop"] = rng.choice(["=North", "South"], 240, p=[0.3, 0.7])
    table.to_csv("reviews.csv", index=False)
    return table


def test_fit_and_edit_write_what_python_gives(run, table, tmp_path):
    run("fit", "reviews.csv", *FIT, *COLUMNS, "--out", "fitted")
    out, err = run("edit", "fitted", "reviews.csv", "--name", "1=Wifi", *COLUMNS, "--out", "edited")
    assert "What goes with stars" in out and "Rising: 1 (Wifi)" in err
    model = sktopics.load("edited/model.sktopics")
    options = {"weights": table["w"], "cluster": table["writer"]}
    by_shop = effects(model, table["text"], table, "C(shop, Treatment('South'))", **options)
    expected = {
        "topics": prevalence(model, table["text"], **options)[["share"]],
        "drivers": drivers(model, table["text"], table["stars"], **options)[["effect", "low"]],
        "trends": trends(model, table["text"], table["day"], **options)[["change", "low"]],
        "effects": by_shop[1::2][["estimate", "low"]],
    }
    for folder in ("fitted", "edited"):
        for name, figures in expected.items():
            assert_allclose(pd.read_csv(f"{folder}/{name}.csv")[list(figures)], figures, atol=1e-5)
    assert expected["drivers"]["effect"][1] == pytest.approx(-2, abs=0.3)
    page = (tmp_path / "edited/report.html").read_text("utf-8")
    for part in ('id="drivers"', 'id="trends"', "Percentages are weighted", "40 independent"):
        assert part in page


def test_overwriting_removes_our_stale_tables_and_no_others(run, table, tmp_path):
    run("fit", "reviews.csv", *FIT, *COLUMNS, "--out", "results")
    (tmp_path / "results/trends.csv").write_text("my own notes")
    run("fit", "reviews.csv", *FIT, "--out", "results", "--overwrite")
    left = {path.name for path in tmp_path.glob("results/*.csv")}
    assert left == {"topics.csv", "documents.csv", "sentences.csv", "trends.csv"}


@shows_warnings
def test_missing_ratings_are_reported(run, table, tmp_path):
    table.loc[:4, "stars"] = "N/A"
    table.to_csv("reviews.csv", index=False)
    _, err = run("fit", "reviews.csv", *FIT, "--outcome-column", "stars", "--out", "results")
    assert "5 of 240 texts are left out for a missing value: 5 in outcome 'stars'" in err
    assert "left out: 5." in (tmp_path / "results/report.html").read_text("utf-8")


def test_one_date_and_tiny_groups_cost_only_their_own_tables(run, table, tmp_path):
    table.assign(day="2024-01-01", shop=table.index).to_csv("reviews.csv", index=False)
    _, err = run("fit", "reviews.csv", *FIT, *COLUMNS, "--out", "results")
    assert "no trends" in err and "differences have no intervals" in err
    left = {path.name for path in tmp_path.glob("results/*.csv")}
    assert left == {"topics.csv", "documents.csv", "sentences.csv", "drivers.csv"}


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"stars": "5/5"}, "outcome 'stars' is constant"),
        ({"stars": "good"}, "'good' in the column 'stars', at line 2"),
        ({"w": -1}, "weights 'w' are negative"),
        ({"writer": ["a", "b"] * 120}, "cluster 'writer' gives too few clusters: 2"),
    ],
)
def test_bad_columns_are_refused_before_the_fit(run, table, tmp_path, changes, message):
    table.assign(**changes).to_csv("reviews.csv", index=False)
    _, err = run("fit", "reviews.csv", *FIT, *COLUMNS, "--out", "results", status=1)
    assert message in err and "Cut the texts" not in err
    assert not (tmp_path / "results").exists()
