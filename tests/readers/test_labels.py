"""`clean_labels`, on columns as people type them. An unexpected warning is an error here."""

import numpy as np
import pandas as pd
import pytest

from sktopics.datasets import clean_labels, read_documents

FULL = ["pets", "ships", "food"] * 10
FEW = [label if n < 9 else None for n, label in enumerate(FULL)]


def typed(blank):
    return [label or blank for label in FEW]


def test_each_class_takes_its_commonest_spelling():
    cleaned = clean_labels(["Pets ", "SHIPS.", "\uff46ood", *typed(" ")[3:]])
    assert cleaned.labels.tolist() == FEW
    assert cleaned.respelled == {"Pets": "pets", "SHIPS.": "ships", "\uff46ood": "food"}
    assert cleaned.marker_classes == []


@pytest.mark.parametrize("blank", ["", " ", None, np.nan, pd.NA, "nan", "#N/A"])
def test_an_empty_or_missing_cell_is_never_a_class(blank):
    for unlabelled in (None, []):
        cleaned = clean_labels([*typed(blank), ""], unlabelled=unlabelled)
        assert cleaned.labels.tolist() == [*FEW, None]


@pytest.mark.parametrize("mark", ["NA", "N/A", "-1", "None", "NULL", "?", "-", "."])
def test_a_mark_in_most_cells_is_no_label(mark):
    with pytest.warns(UserWarning, match="counts as no label") as caught:
        cleaned = clean_labels(typed(mark), name="'kind'")
    assert str(caught[0].message).startswith(f"In 'kind', {mark!r} counts")
    assert (cleaned.labels.tolist(), cleaned.marker_classes) == (FEW, [])


@pytest.mark.parametrize("mark", ["-1", "NULL", "?"])
def test_a_few_marks_among_named_classes_are_no_label(mark):
    with pytest.warns(UserWarning, match=r"counts as no label.*unlabelled=\[\]"):
        assert clean_labels([mark, *FULL]).labels.tolist() == [None, *FULL]


@pytest.mark.parametrize("name", ["in.csv", "in.xlsx"])
def test_minus_one_is_a_class_beside_empty_cells(tmp_path, name):
    table = pd.DataFrame({"text": "a cat", "kind": [-1.0, 0.0, 5.0, np.nan, -1.0]})
    write = table.to_excel if name.endswith("xlsx") else table.to_csv
    write(tmp_path / name, index=False)
    cells = read_documents(tmp_path / name, text_column="text", label_column="kind").labels
    cleaned = clean_labels(cells)
    assert cleaned.labels.tolist() == ["-1", "0", "5", None, "-1"]
    assert cleaned.marker_classes == ["-1"]


@pytest.mark.parametrize(
    "classes",
    [
        ["-1", "0", "1"],
        ["-1", "-1", "1"],
        ["-1", "3", "3"],
        ["None", "Low", "High"],
        ["-", "-", "+"],
    ],
)
def test_a_full_column_keeps_all_its_classes(classes):
    cleaned = clean_labels(classes * 10)
    assert (cleaned.labels.tolist(), cleaned.marker_classes) == (classes * 10, classes[:1])


def test_a_cell_that_may_be_a_class_or_no_label_must_be_settled():
    regions = ["NA", "EU", "Asia"]
    with pytest.raises(ValueError, match=r"'NA' could be a class.*unlabelled=\['NA'\]"):
        clean_labels(regions)
    assert clean_labels(regions, unlabelled=[]).labels.tolist() == regions
    for unlabelled in (["na"], "na"):
        assert clean_labels(regions, unlabelled=unlabelled).labels.tolist() == [None, "EU", "Asia"]


def test_any_iterable_of_cells_but_one_string():
    assert clean_labels(iter([1.0, 2, None])).labels.tolist() == ["1", "2", None]
    assert clean_labels([]).labels.tolist() == []
    with pytest.raises((TypeError, ValueError), match="string"):
        clean_labels("pets")
