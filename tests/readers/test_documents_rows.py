"""No row is lost: a file gives the rows that were written, or an error that says what to pass."""

import csv
import io
import json
import random
import warnings

import pandas as pd
import pytest

from sktopics.datasets import read_documents

LATE = "the parcel came very late"


@pytest.fixture
def read(tmp_path):
    def read(content, name="file.csv", **options):
        (tmp_path / name).write_text(content, encoding="utf-8", newline="")
        return read_documents(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("place", [1, 2, 24])
@pytest.mark.parametrize("cell", ["Feedback", "text"])
@pytest.mark.parametrize("start", ["T{},", "ann,", ""])
def test_a_cell_that_reads_like_a_header_is_a_document(read, start, cell, place):
    texts = [cell if row == place else LATE for row in range(60)]
    lines = [start.format(row) + text for row, text in enumerate(texts)]
    assert read("\n".join(["id," * bool(start) + "subject", *lines])).texts == texts


@pytest.mark.parametrize(
    ("content", "texts", "skipped"),
    [
        ("id,text,g\n#1,a,x\n#2,b\n# a note\n#3,c,y\n", ["a", "b", "c"], {"starting with #": 1}),
        ("shop,n,text\nTotal,4,\nEsso,3,a\nTotal,7,\n", ["", "a"], {"of totals": 1}),
        ("shop,n,text\nEsso,3,a\nTotal,4,b\n", ["a", "b"], {}),
        ("text\n#1 fan\n# of times\ntext\n", ["#1 fan", "# of times", "text"], {}),
        ("id,text\n1,a\n\n,\nid,text\n2,b\n", ["a", "b"], {"empty": 2, "repeating the header": 1}),
        (f"answers\nlate, broken\nnice, {LATE}\n", ["late, broken", f"nice, {LATE}"], {}),
        ("answers\n\nlate; broken\nnice; slow\n", ["late; broken", "nice; slow"], {"empty": 1}),
        ("answers\na, b, c\nd, e, f\n", ["a, b, c", "d, e, f"], {}),
        (f"Survey\nn,answer\n1,{LATE}\n", [LATE], {"above the header": 1}),
        (f"Survey\nQ1;Q2;why\nyes;no;{LATE}\nno;no;{LATE}\n", [LATE] * 2, {"above the header": 1}),
        (f"Exported,2024-01-31\nid,comment\n1,{LATE}\n", [LATE], {"above the header": 1}),
        (f"Comments;\nid;answer\n1;{LATE}\n2;{LATE}\n", [LATE] * 2, {"above the header": 1}),
        (f"Spring survey\ncomment\n{LATE}\n", [LATE], {"above the header": 1}),
        ('id\ttext\n1\ta\n2\t"Hi,\n\tlate"\n3\t"a ""no"""\n', ["a", "Hi,\n\tlate", 'a "no"'], {}),
    ],
)
def test_rows_are_kept_and_the_rest_is_counted(read, content, texts, skipped):
    documents = read(content)
    assert (documents.texts, documents.skipped) == (texts, skipped)


@pytest.mark.parametrize(
    ("content", "option", "readings"),
    [
        (f"answers\ncomment\n{LATE}\n", "text_column", {"answers": 2, "comment": 1}),
        (f"answers\nlate,broken\nnice,{LATE}\n", "text_column", {"answers": 2, "broken": 1}),
        (f"answers\nno, comment\nnice, {LATE}\n", "text_column", {"answers": 2, "comment": 1}),
        ('id\ttext\nann\t"Rain\nbob\tsnow to 5"\n', "quoted", {True: 1, False: 2}),
        ('id,text\n1,"Rain" all day\n2,snow\n', "quoted", {False: 2}),
        ('{"a": [{"text": "x"}], "b": [{"text": "y"}, "z"]}', "sheet", {"a": 1, "b": 2}),
        ('{"sport": ["goal", "net"], "film": ["actor"]}', "sheet", {"sport": 2, "film": 1}),
    ],
)
def test_two_readings_are_settled_by_the_option_that_the_error_names(
    read, content, option, readings
):
    name = "file.json" if content[0] == "{" else "file.csv"
    with pytest.raises(ValueError, match=option):
        read(content, name)
    assert {value: len(read(content, name, **{option: value})) for value in readings} == readings


@pytest.mark.parametrize(
    ("record", "column"),
    [
        ({"text": LATE, "tags": [{"name": LATE}, {"name": LATE}]}, None),
        ({"body": LATE, "tags": ["a", "b"]}, None),
        ({"id": 1, "post": {"text": LATE}}, "post.text"),
    ],
)
def test_one_json_object_can_be_one_document(read, record, column):
    assert read(json.dumps(record), "file.json", text_column=column).texts == [LATE]


def test_a_data_frame_whose_columns_are_numbers(read):
    content = pd.DataFrame([["a", LATE], ["b", LATE]]).to_json(orient="split")
    documents = read(content, "file.json", id_column="0")
    assert (documents.ids, documents.texts) == (["a", "b"], [LATE, LATE])
    with pytest.raises(ValueError, match=r"Record 2 .* not a list of 1 cell"):
        read('{"columns": ["text"], "data": [["late"], null]}', "file.json")


@pytest.mark.parametrize(("id_column", "ids"), [("id", "01"), ("_id", "ab"), (None, "01")])
def test_an_exact_name_wins(read, id_column, ids):
    lines = "".join(f'{{"_id": "{key}", "id": {n}, "text": "x"}}\n' for n, key in enumerate("ab"))
    assert read(lines, "file.jsonl", id_column=id_column).ids == list(ids)
    assert read("_id,id,text\na,0,x\nb,1,x\n", id_column=id_column).ids == list(ids)


@pytest.mark.parametrize(
    "content",
    [
        "FN Example export\nVR 1.0\nPT J\nAB late\nER\n",
        "TY  - JOUR\nAB  - late\nER  - \n",
        "\nPMID- 123\nAB  - late\n",
        "@article{key2020,\n  abstract = {late}\n}\n",
        "%0 Journal Article\n%X late\n",
    ],
)
def test_a_tagged_export_is_named_and_not_read_as_lines(read, content):
    with pytest.raises(ValueError, match=r"tagged export.*as a table"):
        read(content, "file.txt")
    assert len(read(content, "file.txt", file_format="lines")) == len(content.strip().split("\n"))


def test_a_databases_tab_separated_export_is_a_table(read):
    assert read(f"PT\tAU\tAB\tPY\nJ\tExample\t{LATE}\t2020\n", "saved.txt").texts == [LATE]
    assert read(f"no, comment\n{LATE}\n", "notes.txt").texts == ["no, comment", LATE]


PIECES = [*",;|\t\n\"'#\\=", ", ", "é", "天气", "NA", "comment", "7", " ", " ", *LATE.split() * 3]


def random_table(rng):
    """Ids, groups and texts, some of the columns, in any order, under a usual or a strange name."""

    def text():
        return rng.choice([" ", " ", ""]).join(rng.choices(PIECES, k=rng.randint(0, 12))).strip()

    size, name = rng.choice([1, 2, 5, 40]), rng.choice(["text", "Comment", "answer"])
    columns = {"id": [rng.choice("#T0") + str(n) for n in range(size)]}
    if rng.random() < 0.5:
        columns["group"] = rng.choices(["a", "b c", ""], k=size)
    columns = {} if rng.random() < 0.25 else columns
    columns[name] = [text() or ("" if columns else "x") for _ in range(size)]
    return pd.DataFrame(columns)[rng.sample(list(columns), len(columns))], name


def write_delimited(frame, path, rng):
    separator, end = rng.choice(",;\t|"), rng.choice(["\n", "\r\n"])
    quoting, text = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), io.StringIO()
    titles = [f"Spring survey{end}{end}", f"Spring survey{end}"][: frame.shape[1]]
    text.write(rng.choice(["", "", end, *titles]))  # Over one column, it could be the header.
    writer = csv.writer(text, delimiter=separator, lineterminator=end, quoting=quoting)
    writer.writerows([frame.columns, *frame.to_numpy()])
    path.write_bytes(text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])))


def write_json(frame, path, rng):
    orient = rng.choice(["records", "columns", "index", "split", "table"])
    frame.to_json(path, orient=orient, force_ascii=rng.random() < 0.5, indent=rng.choice([0, 2]))


def write_workbook(frame, path, rng):
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        frame.to_excel(book, index=False, startrow=rng.choice([0, 2]))
        for cell in (cell for row in book.book.active.rows for cell in row):
            cell.data_type = "s"  # not a formula


WRITERS = {
    "csv": (write_delimited, 250),
    "json": (write_json, 60),
    "jsonl": (lambda frame, path, _: frame.to_json(path, orient="records", lines=True), 50),
    "xlsx": (write_workbook, 15),
    "parquet": (lambda frame, path, _: frame.to_parquet(path), 15),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_random_table_comes_back_or_is_refused(tmp_path, suffix):
    pytest.importorskip({"xlsx": "openpyxl", "parquet": "pyarrow"}.get(suffix, "json"))
    (write, n_tables), n_refused = WRITERS[suffix], 0
    for seed in range(n_tables):
        rng, path = random.Random(seed), tmp_path / f"{seed}.{suffix}"
        frame, name = random_table(rng)
        write(frame, path, rng)
        try:
            with warnings.catch_warnings(action="error"):
                documents = read_documents(path, text_column=rng.choice([name, None]))
        except (ValueError, UserWarning):
            n_refused += 1
            continue
        assert documents.texts == frame[name].tolist(), path.read_bytes()
        assert "id" not in frame or documents.ids == frame["id"].tolist()
    assert n_refused < 0.15 * n_tables
