"""Headers of several rows give no documents, and a first document is never taken for a header."""

import csv
import json
import random

import pandas as pd
import pytest

from sktopics.datasets import iter_documents, read_documents

NAMES = ["RecordedDate", "ResponseId", "Q1", "Q2"]
SITE = "Which site do you work at?"
IMPROVE = "What should we improve at your site, and what should stay as it is?"
QUESTIONS = ["Recorded Date", "Response ID", SITE, IMPROVE]
IMPORT_IDS = [json.dumps({"ImportId": name}) for name in NAMES]
ANSWERS = [
    [f"2024-01-{n + 10} 09:05:00", f"R_{n:04}", ["North", "South"][n % 2], f"More of thing {n} now"]
    for n in range(12)
]
TEXTS = [row[3] for row in ANSWERS]
SITES = [row[2] for row in ANSWERS]


@pytest.fixture
def write(tmp_path):
    def write(rows, name="file.csv"):
        path = tmp_path / name
        if name.endswith(".xlsx"):
            pytest.importorskip("openpyxl")
            pd.DataFrame(rows).to_excel(path, header=False, index=False)
            return path
        is_tsv = name.endswith(".tsv")
        with path.open("w", encoding="utf-16" if is_tsv else "utf-8", newline="") as file:
            csv.writer(file, delimiter="\t" if is_tsv else ",").writerows(rows)
        return path

    return write


HEADERS = {
    "three rows": [NAMES, QUESTIONS, IMPORT_IDS],
    "two rows": [NAMES, QUESTIONS],
    "below a title": [["Staff survey", "", "", ""], [""] * 4, NAMES, QUESTIONS],
    "codes": [["V1", "V2", "Q1", "Q2"], QUESTIONS],
    "own names": [["when", "who", "Q1", "Q2"], QUESTIONS],
}


@pytest.mark.parametrize(
    ("header", "name"),
    [
        *((header, "file.csv") for header in HEADERS),
        ("three rows", "file.tsv"),
        ("three rows", "file.xlsx"),
        ("below a title", "file.xlsx"),
    ],
)
def test_a_surveys_columns_go_by_name_or_by_question(write, header, name):
    path = write([*HEADERS[header], *ANSWERS], name)
    for text, group in [(None, "Q1"), ("q2", SITE), (IMPROVE, "which site do you work at")]:
        documents = read_documents(
            path, text_column=text, group_column=group, date_column="Recorded Date"
        )
        assert (documents.texts, documents.groups) == (TEXTS, SITES)
        assert documents.dates.day.tolist() == list(range(10, 22))
    assert [text for chunk in iter_documents(path, 5) for text in chunk.texts] == TEXTS


@pytest.mark.parametrize("columns", [[3], [2, 3], [0, 3]])
@pytest.mark.parametrize("header", ["two rows", "three rows"])
def test_a_survey_cut_down_to_a_few_columns(write, header, columns):
    rows = [[row[c] for c in columns] for row in [*HEADERS[header], *ANSWERS]]
    assert read_documents(write(rows)).texts == TEXTS


def test_a_question_that_reads_like_a_usual_name(write):
    path = write([NAMES, [*QUESTIONS[:3], "Comments"], *ANSWERS])
    for text in (None, "Comments", "Q2"):
        assert read_documents(path, text_column=text, group_column="Q1").groups == SITES


@pytest.mark.parametrize("header", ["two rows", "three rows"])
def test_a_survey_with_a_column_filled_down_from_its_second_row(write, header):
    rows = [[*row, "spring"] for row in [*HEADERS[header][1:], *ANSWERS]]
    assert read_documents(write([[*NAMES, "wave"], *rows])).texts == TEXTS


@pytest.mark.parametrize("name", ["file.csv", "file.txt"])
def test_questions_that_are_requests(write, name):
    header = [["Q1", "Q2"], ["Please rate us from 1 to 5.", "Describe your last visit."]]
    assert read_documents(write([*header, *enumerate(TEXTS)], name)).texts == TEXTS


def test_two_exports_joined_end_to_end(write):
    header = HEADERS["three rows"]
    documents = read_documents(write([*header, *ANSWERS[:5], *header, *ANSWERS[5:]]))
    assert documents.texts == TEXTS
    assert documents.skipped == {"continuing the header": 2, "repeating the header": 3}


def test_a_second_row_of_answer_types(write):
    header = [
        ["Respondent ID", SITE, "How do you travel?", "", IMPROVE],
        ["", "Response", "Bus", "Car", "Open-Ended Response"],
    ]
    rows = [[1000 + n, row[2], "Bus", "Car", row[3]] for n, row in enumerate(ANSWERS)]
    path = write([*header, *rows])
    documents = read_documents(path, group_column=SITE, label_column="How do you travel? - Car")
    assert (documents.texts, documents.groups, documents.labels) == (TEXTS, SITES, ["Car"] * 12)


def test_several_open_questions_are_listed_as_they_can_be_typed(write):
    rows = [[*row, row[3].upper()] for row in ANSWERS]
    path = write([[*NAMES, "Q3"], [*QUESTIONS, "Anything else?"], *rows])
    shown = "What should we improve at your site, ..."
    with pytest.raises(ValueError, match=rf"'Q2' \('{shown}'\), 'Q3' \('Anything else\?'\)"):
        read_documents(path)
    assert read_documents(path, text_column=shown).texts == TEXTS


@pytest.mark.parametrize(
    "first",
    [
        ["unknown", "North", "Why is it so slow?"],
        ["Prefer not to say", "West", "Why is it so slow?"],
        ["n/a", "", "Comment"],
        ["", "", "What for?"],
    ],
)
@pytest.mark.parametrize("names", [["age", "site", "answer"], ["Q1", "Q2", "Q3"]])
def test_an_odd_first_answer_is_kept(write, names, first):
    rows = [first, *([20 + n, *row[2:]] for n, row in enumerate(ANSWERS))]
    assert read_documents(write([names, *rows]), text_column=names[2]).texts == [first[2], *TEXTS]


@pytest.mark.parametrize(
    "names",
    [
        ["Timestamp", "Respondent", SITE, IMPROVE],
        ["Wann", "Wer", "Wo", "Was wir im nächsten Jahr besser machen sollen"],
        ["Created", "Issue key", "Component", "Custom field (Steps that we took to reproduce)"],
        ["Name", "Tell us about your last visit"],
        [SITE, "Tell us about your last visit"],
        ["Filiale", "Freie Antwort"],
        ["Customer comments"],
        ["Additional information"],
        [IMPROVE],
        ["Lessons Learned"],
        ["0", "1", "2", "3"],
        ["2023", "2024", "Region", "Remarks"],
    ],
    ids=str,
)
def test_long_and_unusual_names_are_a_header(write, names):
    assert read_documents(write([names, *(row[-len(names) :] for row in ANSWERS)])).texts == TEXTS


def test_a_description_is_chosen_from_among_other_prose(write):
    rows = [[text, text + " as before", text] for text in TEXTS]
    path = write([["Summary", "Description", "Custom field (Steps that we took)"], *rows])
    assert read_documents(path).text_columns == ("Description",)
    with pytest.raises(ValueError, match="'Description', 'reviewText'"):
        read_documents(write([["Summary", "Description", "reviewText"], *rows]))


@pytest.mark.parametrize("name", ["file.csv", "file.xlsx"])
@pytest.mark.parametrize(
    "first",
    [["neg", "Too slow"], ["neg", "Slow"], ["North", "Parking"], ["Slow response"], ["Awful!"]],
    ids=str,
)
def test_a_short_first_document_is_no_header(write, first, name):
    path = write([first, *(row[-len(first) :] for row in ANSWERS)], name)
    with pytest.raises(ValueError, match=r"no header.*header=False"):
        read_documents(path)
    assert read_documents(path, header=False).texts == [first[-1], *TEXTS]


def test_a_first_row_in_doubt_is_pointed_out(write):
    with pytest.warns(UserWarning, match="may have no header.*'Charged twice'"):
        read_documents(write([["billing", "Charged twice"], *(row[2:] for row in ANSWERS)]))


def test_no_random_table_without_a_header_loses_its_first_row(write):
    words = ["late", "parcel", "rude", "staff", "response", "price", "Parking", "product"]
    for seed in range(100):
        rng = random.Random(seed)
        columns = [
            [str(rng.randint(1, 5)) for _ in range(30)],
            [f"T-{n}" for n in range(30)],
            [f"{n + 1} Jan 2024" for n in range(30)],
            rng.choices(["billing", "question", "product", "comment"], k=30),
        ]
        texts = [" ".join(rng.choices(words, k=rng.randint(2, 6))) for _ in range(30)]
        columns = [*rng.sample(columns, rng.randint(1, 3)), texts]
        rng.shuffle(columns)
        with pytest.raises(ValueError, match="header"):
            read_documents(write(list(zip(*columns, strict=True))))
