"""Every Python block and `sktopics` command of the README and the manual runs as printed."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.utils import Bunch

from sktopics import _cli
from sktopics._cli.parser import build_parser
from sktopics.datasets import load_scipy_docs

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("doc/*.md"))]
COMMAND = re.compile(r"(?:^|&& )(?:python -m )?sktopics (.*)", re.MULTILINE)


def examples(page):
    """In their order: Python as text, and each command as a list of arguments."""
    for kind, block in re.findall(r"```(\w*)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if kind != "python":
            yield from (shlex.split(line, comments=True) for line in COMMAND.findall(block))
        elif not block.startswith("# This needs a download"):
            yield block


@pytest.fixture(scope="module")
def docs():
    return load_scipy_docs()


@pytest.fixture
def quick_fits(docs, monkeypatch):
    """The examples get every fourth docstring and two epochs, which runs the same code sooner."""
    monkeypatch.setattr("sktopics._fit.training.schedule.automatic_epochs", lambda *_, **__: 2)
    sample = Bunch(**docs | {name: docs[name][::4] for name in ("data", "target", "ids")})
    for module in ("sktopics.datasets", "sktopics._cli.demo", "sktopics._cli.evaluate"):
        monkeypatch.setattr(f"{module}.load_scipy_docs", lambda: sample)


@pytest.fixture(scope="module")
def table(docs):
    table = pd.DataFrame({"text": docs.data, "shop": np.take(docs.target_names, docs.target)})
    table = table.sample(240, random_state=0)
    return table.assign(
        posted=pd.date_range("2024-01-01", periods=len(table)),
        team=table["shop"].where(table["shop"].isin(["linalg", "signal", "stats"])),
        rating=np.arange(len(table)) % 5 + 1,
        weight=np.arange(len(table)) % 3 + 1,
    )


@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda p: p.stem)
def test_the_examples_run(page, table, quick_fits, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("reviews", "tickets"):
        table.to_csv(f"{name}.csv", index=False)
        table.assign(text="Again: " + table["text"]).to_csv(f"new_{name}.csv", index=False)
    # These stand in for the real data of the worked examples.
    columns = {"text": "content", "posted": "date", "shop": "lounge_type"}
    lounges = table.rename(columns=columns).assign(recommended=table["rating"] % 2)
    lounges["date"] = pd.date_range("2012-01-01", "2015-12-31", len(table)).date
    lounges.assign(overall_rating=table["rating"]).to_csv("lounges.csv", index=False)
    table.rename(columns={"weight": "treatment", "rating": "pid_rep"}).to_csv("gadarian.csv")
    names = {}
    for example in examples(page):
        if isinstance(example, str):
            exec(compile(example, page.name, "exec"), names)
        elif example[0] == "check":  # It is slow, and tests/cli/test_check.py runs it.
            build_parser().parse_args(example)
        else:
            assert _cli.main(example) == 0, capsys.readouterr().err
    assert capsys.readouterr().out


def test_the_readme_links_to_files_that_exist_and_to_every_page():
    links = set(re.findall(r"\]\((?!http)([^)#]+)", PAGES[0].read_text("utf-8")))
    assert [link for link in links if not (ROOT / link).exists()] == []
    assert {f"doc/{page.name}" for page in PAGES[1:]} - links == {"doc/index.md"}
