import io
import shutil
from argparse import Namespace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import sktopics
from sktopics._cli import main
from sktopics._cli.names import with_typed_names
from sktopics.editing import drop_topics, merge_topics
from sktopics.inspection import document_table
from tests.planted import blocks, texts

X, y = blocks(280, k=7)
WORDS = [f"q{block}z{letter}x" for block in "abcdefg" for letter in "abcdefghijklmnopqrstuvwxy"]
TABLE = pd.DataFrame({"text": texts(X, WORDS), "block": y})


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    TABLE.to_csv(folder / "all.csv", index=False)
    TABLE[y < 6].to_csv(folder / "old.csv", index=False)
    options = ["--topics", "6", "--epochs", "5", "--min-df", "1", "--language", "none"]
    assert main(["fit", str(folder / "old.csv"), "--out", str(folder), *options]) == 0
    return folder


@pytest.fixture
def first(original, tmp_path):
    return shutil.copytree(original, tmp_path / "first")


@pytest.fixture
def edit(run, first, tmp_path):
    def edit(*options, model=first, file="old.csv", out="new", status=0):
        return run("edit", model, first / file, "--out", tmp_path / out, *options, status=status)

    return edit


def names_in(folder):
    return sktopics.load(folder / "model.sktopics").model_.topic_names_


def test_all_numbers_mean_the_topics_as_last_seen(edit, run, first, tmp_path):
    kept = (first / "model.sktopics").read_bytes()
    options = [
        "--drop",
        0,
        "--merge",
        "4, 1",
        "--name",
        "3=Billing",
        "--name",
        "4==a;b",
        "--split",
        5,
    ]
    printed = edit(*options, "--group-column", "block")
    assert "0 -> dropped, 1 -> 0, 2 -> 1, 3 -> 2, 4 -> 0, 5 -> 3 and 4." in printed.err
    assert "Billing: q" in printed.out and (first / "model.sktopics").read_bytes() == kept
    new = tmp_path / "new"
    assert names_in(new) == ["=a;b", None, "Billing", None, None]
    before, after = (pd.read_csv(folder / "documents.csv") for folder in (first, new))
    expected = before["topic"].map({1: 0, 4: 0, 2: 1, 3: 2, 5: 3})
    assert_allclose(after["topic"].clip(upper=3), expected)
    assert set(after["name"][expected == 0]) == {"'=a;b"}
    topics = pd.read_csv(new / "topics.csv")
    assert topics.columns.tolist() == [
        *pd.read_csv(first / "topics.csv").columns[:-1],
        "name",
        "share_of",
    ]
    assert "Billing" in (new / "report.html").read_text(encoding="utf-8")
    assert ",Billing," in run("transform", new, first / "old.csv").out
    edit("--reduce", 4, model=new, out="third")  # its own table gives the names back unchanged
    assert names_in(tmp_path / "third") == ["=a;b", None, "Billing", None]


def test_a_new_subject_is_added(edit, tmp_path):
    edit("--add", 1, file="all.csv")
    topics = pd.read_csv(tmp_path / "new" / "documents.csv")["topic"]
    assert np.mean((topics == 6) == (y == 6)) > 0.98


SAVED = {
    "plain": lambda table, path: table.to_csv(path, index=False),
    "sorted": lambda table, path: table[::-1].to_csv(path, index=False, encoding="utf-8-sig"),
    "european": lambda table, path: table.rename(columns=str.title).to_csv(
        path, index=False, sep=";", decimal=",", encoding="cp1252", lineterminator="\r\n"
    ),
    "unicode text": lambda table, path: table.to_csv(
        path, index=False, sep="\t", encoding="utf-16"
    ),
    "titled": lambda table, path: path.write_text(
        "Our topics,,,,,,\n\n" + table.to_csv(index=False) + ",,,,,,\n,,1,,,,\n", encoding="utf-8"
    ),
    "two columns": lambda table, path: table[["name", "topic"]].dropna().to_csv(path, index=False),
}


NAMES = ["Café, bar", None, "NA", None, None, "2024"]


def named_by(table, folder):
    """The names that a table gives the model in the folder, without a whole command."""
    model = sktopics.load(folder / "model.sktopics")
    return with_typed_names(model, [table], Namespace(names=table, quiet=True)).topic_names_


def test_names_typed_into_the_table_are_taken(edit, first, tmp_path):
    SAVED["plain"](pd.read_csv(first / "topics.csv").assign(name=NAMES), first / "topics.csv")
    assert "3 name(s)" in edit("--drop", 1, "--name", "3=Late").err
    assert names_in(tmp_path / "new") == ["Café, bar", "NA", "Late", None, "2024"]


@pytest.mark.filterwarnings("ignore::UserWarning:sktopics._readers")  # a guessed encoding
@pytest.mark.parametrize("save", SAVED)
def test_the_table_is_read_however_a_spreadsheet_saved_it(original, tmp_path, save):
    path = tmp_path / "topics.csv"
    SAVED[save](pd.read_csv(original / "topics.csv").assign(name=NAMES), path)
    model = sktopics.load(original / "model.sktopics")
    assert with_typed_names(model, [path], Namespace(names=None, quiet=True)).topic_names_ == NAMES


def test_a_workbook_of_names_and_a_table_of_another_model(edit, first, tmp_path):
    table = pd.read_csv(first / "topics.csv").assign(name=list("abcdef"))
    table.to_excel(tmp_path / "names.xlsx", index=False)
    edit("--names", tmp_path / "names.xlsx")
    assert names_in(tmp_path / "new") == list("abcdef")
    for topics, message in [
        (np.roll(range(6), 1), "not this model's"),
        (range(1, 7), "for topic '6'"),
        ([0] * 6, "at most one"),
    ]:
        table.assign(topic=topics).to_csv(first / "topics.csv", index=False)
        assert message in edit(out="other", status=1).err


def typed(folder, path, names, columns=("topic", "words", "name")):
    table = pd.read_csv(folder / "topics.csv")
    table.assign(name=table["topic"].map(names))[list(columns)].to_csv(path, index=False)
    return path


def test_names_from_before_an_edit_follow_their_topics(edit, first, tmp_path):
    edit("--drop", 4, out="second")  # Only the last topic moves.
    table = typed(first, tmp_path / "names.csv", {0: "a", 5: "f"})
    assert named_by(table, tmp_path / "second") == ["a", None, None, None, "f"]
    typed(first, table, {0: "a", 4: "dropped"})
    told = edit("--names", table, model=tmp_path / "second", out="other", status=1).err
    assert "'dropped' for topic 4" in told


def test_names_without_words_are_taken_only_where_the_numbers_are_sure(edit, first, tmp_path):
    edit("--merge", "2,3", out="second")
    second, table = tmp_path / "second", tmp_path / "names.csv"
    table.write_text("topic,name\n0,a\n4,e\n")
    assert "renumbered" in edit("--names", table, model=second, status=1).err
    typed(first, table, {0: "a", 1: "b"}, ["topic", "name"])
    assert named_by(table, second) == ["a", "b", None, None, None]
    typed(second, table, {4: "last"}, ["topic", "name"])
    assert named_by(table, second) == [None, None, None, None, "last"]


def test_a_name_outlasts_a_change_to_a_few_of_its_words(first):
    table = pd.read_csv(first / "topics.csv").assign(name=list("abcdef"))
    table["words"] = table["words"].str.replace(r"^\w+", "corrected", regex=True)
    table.to_csv(first / "topics.csv", index=False)
    assert named_by(first / "topics.csv", first) == list("abcdef")
    table.assign(words="from, another, fit").to_csv(first / "topics.csv", index=False)
    with pytest.raises(ValueError, match="not this model's"):
        named_by(first / "topics.csv", first)


def test_no_name_goes_to_another_topic_whatever_the_edits(first, tmp_path):
    original = sktopics.load(first / "model.sktopics")
    documents = TABLE["text"][y < 6].tolist()
    before = original.transform(documents).argmax(axis=1)
    rng = np.random.default_rng(0)
    n_placed = 0
    for _ in range(8):
        model = original
        for n_topics in (6, 5):
            pair = rng.choice(n_topics, 2, replace=False).tolist()
            merges = rng.random() < 0.5
            model = merge_topics(model, [pair]) if merges else drop_topics(model, pair[:1])
        after = document_table(model, documents)["topic"]
        for topic, columns in product(range(6), [("topic", "name"), ("topic", "words", "name")]):
            table = typed(first, tmp_path / "names.csv", {topic: "a"}, columns)
            try:
                named = with_typed_names(model, [table], Namespace(names=table, quiet=True))
            except ValueError as error:
                assert f"'a' for topic {topic}" in str(error)
                continue
            assert (after[before == topic] == named.model_.topic_names_.index("a")).mean() > 0.9
            n_placed += 1
    assert n_placed > 24


@pytest.mark.parametrize("content", ["subject,name\n1,Ann\n", "Some notes\n"])
def test_an_unrelated_table_beside_the_model_gives_no_names(run, first, content):
    (first / "topics.csv").write_text(content)
    table = pd.read_csv(io.StringIO(run("transform", first, first / "old.csv").out))
    assert len(table) == 240 and table["name"].equals(table["words"])


def test_transform_uses_the_names_typed_into_the_table(run, first):
    typed(first, first / "topics.csv", {2: "Billing"})
    table = pd.read_csv(io.StringIO(run("transform", first, first / "old.csv").out))
    assert (table["name"] == "Billing").tolist() == (table["topic"] == 2).tolist()
    shutil.copy(first / "model.sktopics", first / "another.sktopics")
    assert "Billing" not in run("transform", first / "another.sktopics", first / "old.csv").out


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--merge", "1,6"], 1, "no topic 6"),
        (["--merge", "1"], 1, "two topics or more"),
        (["--merge", "1,2", "--merge", "2,3"], 1, "Topic 2 is in more than one"),
        (["--merge", "1,2", "--drop", "2"], 1, "Topic 2 is in more than one"),
        (["--drop", "2", "--name", "2=a"], 1, "both named and dropped"),
        (["--drop", "0,1,2,3,4,5"], 1, "every topic"),
        (["--merge", "1,2", "--name", "1=a", "--name", "2=b"], 1, "both 'a' and 'b'"),
        (["--merge", "one"], 2, "such as 1,4"),
        (["--name", "Billing"], 2, "3=Billing"),
        (["--split", "2=1"], 2, "three pieces"),
    ],
)
def test_a_wrong_edit_writes_nothing(edit, tmp_path, options, status, message):
    assert message in edit(*options, status=status).err and not (tmp_path / "new").exists()


def test_the_old_model_is_never_replaced(edit):
    assert "also an input" in edit("--drop", 1, "--overwrite", out="first", status=1).err
