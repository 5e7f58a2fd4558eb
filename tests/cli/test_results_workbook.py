"""results.xlsx, read back with openpyxl."""

import json
import os
import re
import tracemalloc
from contextlib import ExitStack
from datetime import date, datetime
from decimal import Decimal
from operator import methodcaller

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose

import sktopics
from sktopics._cli import main, workbook_process
from sktopics._cli.input_rows import InputRows, Layout, our_columns
from sktopics._cli.workbook import open_workbook
from sktopics.datasets import read_documents
from sktopics.inspection import prevalence
from tests.cli.conftest import QUICK, shows_warnings
from tests.cli.test_workbook import as_excel_shows
from tests.reviews import make_reviews

TEXTS, _ = make_reviews()


def rewritten(path, decimal=None, **reading):
    """The sheet `documents` for a file, with one column of ours, as lists of cells by header."""
    out = path.with_name("out.xlsx")
    with ExitStack() as cleanup:
        rows = InputRows(out, cleanup)
        documents = read_documents(path, on_row=rows.add, **reading)
        ours = our_columns(pd.DataFrame({"topic": range(len(documents))}))
        with open_workbook(out) as book:
            rows.write_with([ours], Layout.of(documents, decimal), book)
    return {head.value: cells for head, *cells in openpyxl.load_workbook(out).active.columns}


def values(cells):
    return [as_excel_shows(c.value) if isinstance(c.value, str) else c.value for c in cells]


SAME = None


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "-20", "n/a", ""], [1, -20, "n/a", None]),
        (["12.50", "3", "1,200.25", "1e-05"], [12.5, 3, 1200.25, 1e-5]),
        (["4,5", "1.200,25"], [4.5, 1200.25]),
        (["1.250", "2.500"], [1.25, 2.5]),
        (["1,250", "2,500"], SAME),
        (["12345", "00123"], SAME),
        (["1", "4111222233334444"], SAME),
        (["+442079460958", "5"], SAME),
        (["12E3", "1"], SAME),
        (["1.2.24", "1.3.24"], SAME),
        (["=1+1", "-2+3", "@x", "TRUE", "a\x07b "], SAME),
        (["2024-01-31", "2024-02-01 09:30"], [datetime(2024, 1, 31), datetime(2024, 2, 1, 9, 30)]),
        (["01/02/2024", "31/01/2024"], [datetime(2024, 2, 1), datetime(2024, 1, 31)]),
        (["01/02/2024", "01/31/2024"], [datetime(2024, 1, 2), datetime(2024, 1, 31)]),
        (["01/02/2024", "03/04/2024"], SAME),
        (
            ["3 Mar 2024", "2024-01-01T01:00+02:00"],
            [datetime(2024, 3, 3), datetime(2023, 12, 31, 23)],
        ),
        (["1805-06-01", "2024-01-31"], ["1805-06-01", datetime(2024, 1, 31)]),
    ],
)
@pytest.mark.parametrize("separator", [",", ";"])
def test_a_column_keeps_its_type_or_stays_as_written(tmp_path, cells, expected, separator):
    table = pd.DataFrame({"text": [str(n) for n in range(len(cells))], "x": cells})
    table.to_csv(tmp_path / "in.csv", sep=separator, index=False)
    sheet = rewritten(tmp_path / "in.csv")
    assert values(sheet["x"]) == (expected or cells)
    assert values(sheet["text"]) == table["text"].tolist()
    assert "f" not in {cell.data_type for cell in sheet["x"]}


def test_other_columns_or_the_user_settle_a_doubt(tmp_path):
    path = tmp_path / "in.csv"
    path.write_text("text;price;sum;day;due\na;1,5;1.250;31/01/2024;01/02/2024\n")
    sheet = rewritten(path)
    assert values(sheet["sum"] + sheet["due"]) == [1250, datetime(2024, 2, 1)]
    path.write_text("text;sum;day\na;1,250;01/02/24\n")
    sheet = rewritten(path, ",", date_column="day", date_format="%d/%m/%y")
    assert values(sheet["sum"] + sheet["day"]) == [1.25, datetime(2024, 2, 1)]
    assert sheet["sum"][0].number_format == "0.000"
    path.write_text("text,day\na,20240131\nb,2024\n")
    assert values(rewritten(path, date_column="day")["day"]) == [datetime(2024, 1, 31), 2024]


def test_typed_formats_keep_their_own_types(tmp_path):
    row = {"text": "a\r\nb", "code": "123", "n": 7, "big": 2**60, "ok": True, "tags": ["x", "y"]}
    expected = {**row, "big": str(2**60), "tags": "x, y"}
    lines = [json.dumps(row)] * 1001 + [json.dumps(row | {"late": "2024-01-31"})]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    sheet = rewritten(tmp_path / "in.jsonl")
    assert {name: values(sheet[name])[-1] for name in row} == expected
    assert values(sheet["late"])[-2:] == [None, datetime(2024, 1, 31)]

    further = {"day": date(2024, 1, 31), "sum": Decimal("1.25")}
    pq.write_table(pa.Table.from_pylist([row | further]), tmp_path / "in.parquet")
    sheet = rewritten(tmp_path / "in.parquet")
    expected |= {"day": datetime(2024, 1, 31), "sum": 1.25}
    assert {name: values(sheet[name])[0] for name in expected} == expected

    (tmp_path / "out.xlsx").rename(tmp_path / "in.xlsx")
    sheet = rewritten(tmp_path / "in.xlsx")
    assert {name: values(sheet[name])[0] for name in expected} == expected
    assert list(sheet)[-2:] == ["topic", "topic (sktopics)"]


def test_memory_does_not_follow_the_number_of_rows(tmp_path):
    def peak(n_rows):
        tracemalloc.start()
        with ExitStack() as cleanup, open_workbook(tmp_path / "out.xlsx") as book:
            rows = InputRows(tmp_path / "out.xlsx", cleanup)
            for n in range(n_rows):
                rows.add([f"{n} " + "long text " * 200])
            parts = (pd.DataFrame({"topic": range(100)}) for _ in range(n_rows // 100))
            rows.write_with(parts, Layout(["text"], ["text"], "csv", None, None, None), book)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(3000) < peak(300) + 1_000_000  # The further texts have 5,400,000 bytes.


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fit")
    table = pd.DataFrame({"Name": "Ann", "text": TEXTS, "topic": "mine", "shop": ["N", "S"] * 60})
    table["day"] = pd.date_range("2024-01-01", periods=120)
    table["stars"] = [len(text) % 5 for text in TEXTS]
    table.to_csv(folder / "in.csv", index=False)
    options = "--sentences --topics 4 --epochs 3 --quiet"
    options += " --group-column shop --date-column day --outcome-column stars"
    assert main(["fit", str(folder / "in.csv"), "--out", str(folder), *options.split()]) == 0
    return folder


@pytest.fixture
def results(original, tmp_path):
    for path in original.iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes())
    return tmp_path


def test_the_sheets_agree_with_the_file_and_with_python(original):
    sheets = pd.read_excel(original / "results.xlsx", sheet_name=None)
    assert (
        " ".join(sheets)
        == "documents topics groups effects periods trends drivers sentences methods"
    )
    given = pd.read_csv(original / "in.csv", parse_dates=["day"])
    documents = sheets["documents"]
    pd.testing.assert_frame_equal(documents[given.columns], given, check_dtype=False)
    assert documents.columns[6:].tolist() == [
        "topic (sktopics)",
        "name (sktopics)",
        "subjects",
        "fit",
    ]
    model = sktopics.load(original / "model.sktopics")
    assert documents["topic (sktopics)"].tolist() == model.predict(TEXTS).tolist()
    for title, by in [("groups", given["shop"]), ("periods", given["day"])]:
        columns = ["topic", "share", "low", "high"]
        assert_allclose(sheets[title][columns], prevalence(model, TEXTS, by)[columns])
    for sentence in sheets["sentences"].itertuples():
        assert sentence.sentence in TEXTS[sentence.row - 2]
    assert set(sheets["effects"]["group"]) == {"S"}
    assert {f"Sheet: {title}" for title in list(sheets)[:-1]} < set(sheets["methods"]["about"])


def test_every_sheet_is_ready_to_be_read(original):
    for sheet in openpyxl.load_workbook(original / "results.xlsx"):
        assert sheet.freeze_panes == "A2" and sheet.auto_filter.ref == sheet.dimensions
        assert all(7 < column.width < 82 for column in sheet.column_dimensions.values())


def type_name(folder, topic, name):
    book = openpyxl.load_workbook(folder / "results.xlsx")
    cell = book["topics"].cell(topic + 2, 2, name)
    cell.value = name
    cell.data_type = "s"
    book.save(folder / "results.xlsx")


def test_names_typed_into_either_table_are_taken(run, results):
    def names_after(command, source, out, *options):
        run(command, source, results / "in.csv", "--out", results / out, *options)
        return sktopics.load(results / out / "model.sktopics").topic_names_

    type_name(results, 1, "=Wifi")
    topics = pd.read_csv(results / "topics.csv").assign(name=["Food", None, None, None])
    topics.to_csv(results / "topics.csv", index=False)
    assert names_after("edit", results, "a") == ["Food", "=Wifi", None, None]
    assert "=Wifi" in run("transform", results, results / "in.csv").out

    type_name(results / "a", 0, "Meals")
    type_name(results / "a", 1, None)
    assert names_after("edit", results / "a", "b") == ["Meals", None, None, None]
    chosen = ["--names", results / "a" / "results.xlsx"]
    assert names_after("edit", results, "c", *chosen) == ["Meals", None, None, None]

    type_name(results, 0, "Meals")
    told = run("edit", results, results / "in.csv", "--out", results / "d", status=1).err
    assert re.search(r"'Food' in .*topics.csv, and 'Meals' in .*results.xlsx", told)


@shows_warnings
def test_a_second_process_writes_the_same_workbook_and_passes_on_its_warning(
    run, tmp_path, monkeypatch
):
    pd.DataFrame({"text": [*TEXTS, "soup " * 7000]}).to_csv(tmp_path / "in.csv", index=False)
    books = []
    for least_bytes in (10**9, 0):
        monkeypatch.setattr(workbook_process, "_LEAST_BYTES", least_bytes)
        out = tmp_path / str(least_bytes)
        assert "'long cells'" in run("fit", tmp_path / "in.csv", "--out", out, *QUICK).err
        assert not [name for name in os.listdir(out) if name.startswith(".")]
        books.append([list(s.values) for s in openpyxl.load_workbook(out / "results.xlsx")])
    assert books[0] == books[1]


def test_an_error_of_either_process_ends_both(tmp_path):
    def write(*steps):
        with workbook_process.workbook_steps(tmp_path / "out.xlsx", 10**9) as add_step:
            for step in steps:
                add_step(step)

    with pytest.raises(AttributeError, match="no_such_step"):
        write(methodcaller("no_such_step"), methodcaller("append", "x" * 10**6), None)
    with pytest.raises(Exception, match="lambda"):
        write(lambda book: None)
