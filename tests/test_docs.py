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
SUBJECTS = [
    "charged twice restaurant meal duplicate bill",
    "stolen lost wallet card thief police",
    "track delivery post parcel courier week",
    "change pin code digit reset secret",
    "exchange rate currency euro dollar foreign",
    "refund money item shop return purchase",
    "close account delete leave unhappy service",
    "passport identity verify photo proof licence",
    "cash machine withdrawal declined note screen",
    "pending transfer balance hour deposit slow",
    "age child daughter minimum student parent",
    "fee cost price extra expensive monthly",
    "app phone login password crash update",
    "loan interest credit borrow mortgage debt",
]


def examples(page):
    """In their order: Python as text, and each command as a list of arguments."""
    for kind, block in re.findall(r"```(\w*)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if kind == "sh":
            yield from (shlex.split(line, comments=True) for line in COMMAND.findall(block))
        elif kind == "python" and not block.startswith("# This needs a download"):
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
        rating=np.arange(len(table)) % 5 + 1,
        weight=np.arange(len(table)) % 3 + 1,
    )


def make_tickets(seed):
    """Stand-ins for the bank's tickets, with the words that the examples look for."""
    rng = np.random.default_rng(seed)
    subjects = np.arange(240) % len(SUBJECTS)
    texts = [" ".join(rng.choice(SUBJECTS[subject].split(), 5)) for subject in subjects]
    teams = pd.Series(subjects % 4).map("team {}".format).where(np.arange(240) < 40)
    return pd.DataFrame({"text": texts, "subject": subjects, "team": teams})


# Some examples ask for more topics than the stand-ins have subjects.
@pytest.mark.filterwarnings("ignore::sktopics.exceptions.RepeatedTopicsWarning")
@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda p: p.stem)
def test_the_examples_run(page, table, quick_fits, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table.to_csv("reviews.csv", index=False)
    table.assign(text="Again: " + table["text"]).to_csv("new_reviews.csv", index=False)
    # These stand in for the real data of the worked examples.
    make_tickets(seed=0).to_csv("tickets.csv", index=False)
    make_tickets(seed=1).to_csv("new_tickets.csv", index=False)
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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_no_output_is_left_empty(page):
    assert "```output\n```" not in page.read_text("utf-8")


def test_the_readme_links_to_files_that_exist_and_to_every_page():
    links = set(re.findall(r"\]\((?!http)([^)#]+)", PAGES[0].read_text("utf-8")))
    assert [link for link in links if not (ROOT / link).exists()] == []
    assert {f"doc/{page.name}" for page in PAGES[1:]} - links == {"doc/index.md"}
