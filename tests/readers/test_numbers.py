import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sktopics.datasets import read_documents

NAN = np.nan


def read(tmp_path, cells, suffix=".csv", **options):
    table = pd.DataFrame({"text": "The soup was cold", "Score": cells})
    path = tmp_path / f"reviews{suffix}"
    if suffix == ".csv":
        table.to_csv(path, index=False)
    elif suffix == ".xlsx":
        table.to_excel(path, index=False)
    elif suffix == ".parquet":
        table.to_parquet(path)
    else:
        path.write_text("\n".join(map(json.dumps, table.to_dict("records"))))
    return read_documents(path, outcome_column="score", **options).outcomes


@pytest.mark.parametrize(
    "cells, expected",
    [
        (["4", "4.0", " 4,5 ", "4/5", "4 / 5", "3.5 out of 5 stars"], [4, 4, 4.5, 4, 4, 3.5]),
        (["N/A", "", "-", "#N/A", "null", "Don't know", "2"], [NAN] * 6 + [2]),
        (["1 star", "5 Stars", "★★★☆☆", "⭐⭐", "4"], [1, 5, 3, 2, 4]),
        (["1 - Poor", "5=Very good", "10 (best)", "3", "2. Fair"], [1, 5, 10, 3, 2]),
        (["Yes", "no", "TRUE", "N", "1", "0"], [1, 0, 1, 0, 1, 0]),
        (["$1,250", "$ 30", "-$5", "($7)", "12"], [1250, 30, -5, -7, 12]),
        (["1.250 €", "12,50 €", "1 000 €"], [1250, 12.5, 1000]),
        (["1,250", "2,000,000", "1,23,456"], [1250, 2e6, 123456]),
        (["1.250", "0.875", ".5", "1e-3", "1'200.5"], [1.25, 0.875, 0.5, 0.001, 1200.5]),
        (["45%", "12.5 %"], [45, 12.5]),
        (["\u22122", "+1", "'3", "\uff14", "\u0665"], [-2, 1, 3, 4, 5]),
        (["1 day", "3 days"], [1, 3]),
    ],
)
def test_numbers_as_people_export_them(tmp_path, cells, expected):
    assert_allclose(read(tmp_path, cells), expected)


@pytest.mark.parametrize(
    "cells, message",
    [
        (["4", "good"], "'good' in the column 'Score', at line 3 of .* is not a number"),
        (["4", "4-May"], "'4-May' .* not a number"),
        (["4", "2024-04-05"], "not a number"),
        (["4", "3-4"], "not a number"),
        (["4", "1:30"], "not a number"),
        (["4", "1,2,3"], "not a number"),
        (["4", "1e999"], "not a number"),
        (["4", "9" * 100_000], "not a number"),
        (["950", "1.250"], r"'1.250' .* may be 1.25 or 1250. .*--decimal"),
        (["4/5", "8/10"], "'8/10' .* is not on the scale of '4/5'"),
        (["4/5", "8"], "'8' .* is not on the scale"),
        (["$4", "€4"], "not on the scale"),
        (["0.5", "50%"], "not on the scale"),
        (["900", "1.2k"], "not on the scale"),
        (["2 hours", "30 minutes"], "not on the scale"),
        (["yes", "2"], "not on the scale"),
    ],
)
def test_what_is_unclear_is_named(tmp_path, cells, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, cells)


def test_decimal_settles_the_mark(tmp_path):
    assert_allclose(read(tmp_path, ["950", "1.250"], decimal="."), [950, 1.25])
    assert_allclose(read(tmp_path, ["950", "1.250"], decimal=","), [950, 1250])


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".jsonl"])
def test_stored_numbers_are_never_ambiguous(tmp_path, suffix):
    assert_allclose(read(tmp_path, [1.234, NAN, 950], suffix), [1.234, NAN, 950])
    assert_allclose(read(tmp_path, [True, False], suffix), [1, 0])


def test_decimals_of_a_database(tmp_path):
    assert_allclose(read(tmp_path, [Decimal("1.234"), None], ".parquet"), [1.234, NAN])


@pytest.mark.parametrize("marks", [",.", ".,", " ,", "'."])
def test_any_amounts_come_back_in_any_spelling(tmp_path, marks):
    amounts = (np.random.default_rng(0).normal(size=200) * 10.0 ** (np.arange(200) % 8)).round(2)
    cells = [f"{amount:,.2f}".translate(str.maketrans(",.", marks)) for amount in amounts]
    assert_allclose(read(tmp_path, cells), amounts)
