import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

from sktopics._cli import workbook
from sktopics._cli.workbook import open_workbook


def written(path, *tables):
    with open_workbook(path) as book:
        for table in tables:
            book.append("rows", table)
    return openpyxl.load_workbook(path)


def as_excel_shows(text):
    """openpyxl leaves the format's escapes of control characters as they are."""
    return re.sub(r"_x([0-9A-F]{4})_", lambda found: chr(int(found[1], 16)), text)


def test_text_stays_text(tmp_path):
    texts = ["=1+1", "{=A1}", "-1", "00123", "1e5", "TRUE", "#N/A", "'a", " b ", "<r>c & d</r>"]
    texts += ["http://example.com", "2024-01-01", "bell\x07", "_x0041_", "two\nlines", "кошка 😡"]
    _, *cells = written(tmp_path / "t.xlsx", pd.DataFrame({"text": texts}))["rows"]["A"]
    assert [as_excel_shows(cell.value) for cell in cells] == texts
    assert {cell.data_type for cell in cells} == {"s"}


def test_numbers_are_numbers_and_gaps_are_empty(tmp_path):
    table = pd.DataFrame({"id": ["a", "b"], "topic": pd.array([3, None], dtype="Int64")})
    table["share"] = np.array([np.nan, 0.25], dtype=np.float32)
    table["score"] = [-np.inf, -1.0]
    rows = list(written(tmp_path / "t.xlsx", table)["rows"].values)
    assert rows[1:] == [("a", 3, None, "-inf"), ("b", None, 0.25, -1)]


def test_a_long_text_is_kept_whole(tmp_path):
    text = "😡" * 20_000 + "x" * 40_000
    with pytest.warns(UserWarning, match="'long cells'"):
        book = written(tmp_path / "t.xlsx", pd.DataFrame({"id": [1], "text": [text]}))
    _, *rest = book["long cells"].values
    pieces = [book["rows"]["B2"].value, *(piece for *_, piece in rest)]
    assert "".join(pieces) == text and {row[:2] for row in rest} == {("rows", "B2")}
    assert max(len(piece.encode("utf-16-le")) // 2 for piece in pieces) == 32_767


def test_rows_beyond_a_sheet_go_on_in_another(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "_MAX_ROWS", 4)
    table = pd.DataFrame({"n": range(6)})
    with pytest.warns(UserWarning, match="goes on in 'rows 2'"):
        book = written(tmp_path / "t.xlsx", table[:2], table[2:])
    assert [[n for (n,) in sheet.values] for sheet in book] == [["n", 0, 1, 2], ["n", 3, 4, 5]]
