import csv
import gzip
import io
import json
import re
import sys
import unicodedata

import pandas as pd
import pytest

from sktopics._readers import read_column_names
from sktopics._readers.source import MAX_CHARACTERS
from sktopics.datasets import iter_documents, read_documents

HEADER = ["id", "date", "group", "text"]
ROWS = [
    ["007", "2024-01-05", "sport", "The team won the final, after extra time; fans sang"],
    ["008", "2024-02-17", "film", 'An actor said "café society" twice\nand then left'],
    ["009", "2024-03-21", "NA", ""],
    ["010", "2023-11-30", "film", "NA"],
    ["011", "2023-12-02", "sport", "null"],
    ["012", "2023-12-03", "sport", "#1 seed loses in the first round"],
]
TEXTS = [row[3] for row in ROWS]
FRAME = pd.DataFrame(ROWS, columns=HEADER)
RECORDS = FRAME.to_dict("records")


def table(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def json_lines(**options):
    return "".join(json.dumps(dict(zip(HEADER, r, strict=True)), **options) + "\n" for r in ROWS)


@pytest.fixture
def write(tmp_path):
    def write(content, name="file.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def assert_is_the_sample(path, **options):
    documents = read_documents(path, group_column="group", date_column="date", **options)
    assert documents.texts == TEXTS
    assert documents.ids == [row[0] for row in ROWS]
    assert documents.groups == [row[2] for row in ROWS]
    assert documents.dates.strftime("%Y-%m-%d").tolist() == [row[1] for row in ROWS]
    assert [name.lower() for name in documents.text_columns] == ["text"]


SAVED = {
    "clean.csv": table(),
    "semicolons.csv": table(delimiter=";"),
    "tabs.csv": table(delimiter="\t"),
    "pipes.csv": table(delimiter="|"),
    "tabs.tsv": table(delimiter="\t"),
    "excel-unicode.txt": table(delimiter="\t").encode("utf-16"),
    "quoted.CSV": table(quoting=csv.QUOTE_ALL),
    "bom.csv": table().encode("utf-8-sig"),
    "crlf.csv": table().replace("\n", "\r\n"),
    "cr.csv": table().replace("\n", "\r"),
    "utf16.csv": table().encode("utf-16"),
    "utf32.csv": table().encode("utf-32"),
    "commas.txt": table(),
    "decomposed.csv": unicodedata.normalize("NFD", table()),
    "coloured.csv": table().replace("fans", "\x1b[32mfans\x1b[0m"),
    "title.csv": "Survey results, spring\n\n" + table(),
    "padded-title.csv": "Comments;;;\nExported;today;;\n;;;\n" + table(delimiter=";"),
    "comment.csv": "# exported today\n" + table() + "# end\n",
    "sep.csv": "sep=;\n" + table(delimiter=";"),
    "blank.csv": "\n" + table().replace("\n009", "\n\n  \n009") + ",,,\n\n",
    "case.csv": table([["ID", " Date", "GROUP ", "Text"], *ROWS]),
    "reversed.csv": table([row[::-1] for row in [HEADER, *ROWS]]),
    "index.csv": table([["", *HEADER], *([n, *row] for n, row in enumerate(ROWS))]),
    "joined.csv": table([HEADER, *ROWS[:2]]) + "\ufeff" + table([HEADER, *ROWS[2:]]),
    "packed.csv.gz": gzip.compress(table().encode("utf-16")),
    "packed-unnamed.csv": gzip.compress(table().encode()),
    "clean.jsonl": json_lines(),
    "windows.jsonl": json_lines(ensure_ascii=False).replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "keys.jsonl": json_lines().replace('"text"', '"Text"', 2).replace('""', "null"),
    "packed.jsonl.gz": gzip.compress(json_lines().encode()),
    "array.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"message": "OK", "count": 6, "tags": ["a"], "data": RECORDS}),
    "nested.json": json.dumps({"head": {"ms": 3}, "response": {"docs": RECORDS}}, indent=1),
    "by-column.json": json.dumps(FRAME.to_dict("list")),
    "wrapped-columns.json": json.dumps({"data": FRAME.to_dict("list")}),
    "by-id.json": FRAME.set_index("id").to_json(orient="index"),
    **{f"{o}.json": FRAME.to_json(orient=o) for o in ("columns", "index", "split", "table")},
}


@pytest.mark.parametrize("text_column", [None, "text"])
@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(write, name, text_column):
    assert_is_the_sample(write(SAVED[name], name), text_column=text_column)


def test_parquet(write, tmp_path):
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame(ROWS, columns=HEADER).replace("", None)
    path = tmp_path / "file.parquet"
    frame.assign(date=pd.to_datetime(frame["date"])).to_parquet(path)
    assert_is_the_sample(path)
    with pytest.raises(ValueError, match="not a complete Parquet"):
        read_documents(write(path.read_bytes()[:-20], "cut.parquet"))


def test_workbook(write, tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    book, path = openpyxl.Workbook(), tmp_path / "file.xlsx"
    data = book.create_sheet("Data")
    for row in [["Survey"], [], HEADER, *([r[0], pd.Timestamp(r[1]), *r[2:]] for r in ROWS)]:
        data.append(row)
    for note in ["Read me", "Collected in spring"]:
        book.create_sheet(note).append([note])
        book[note].append([note])
    book.save(path)
    assert_is_the_sample(path)
    for row in [["text"], ["rain"], [None], ["sun"]]:
        book["Sheet"].append(row)
    book.save(path)
    with pytest.raises(ValueError, match=r"several sheets.*'Sheet', 'Data'"):
        read_documents(path)
    assert_is_the_sample(path, sheet="data")
    assert read_documents(path, sheet="Sheet").texts == ["rain", "", "sun"]
    with pytest.raises(ValueError, match="not a complete xlsx"):
        read_documents(write(path.read_bytes()[:-40], "cut.xlsx"))


def test_missing_extra_gives_the_install_command(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(ImportError, match="pip install pyarrow"):
        read_documents(write(b"PAR1", "file.parquet"))


def test_lines_keep_their_numbers(write):
    documents = read_documents(write('one, "two\n\nthree\u2028four\x0cfive\r\nNA', "file.txt"))
    assert documents.texts == ['one, "two', "three\u2028four\x0cfive", "NA"]
    assert documents.ids == ["1", "3", "4"]


def test_folder(write, tmp_path):
    write("crème\r\nbrûlée".encode("cp1252"), "food/b.TXT")
    write(gzip.compress("naïve".encode("utf-16")), "a.txt.gz")
    write("crème\r\nbrûlée".encode("cp1252"), "food/c.md")
    write("", "food/empty")
    write(b"\0\1", ".DS_Store")
    write(b"%PDF", "scan.pdf")
    with pytest.warns(UserWarning) as caught:
        documents = read_documents(tmp_path, group_column="folder")
    left_out, guess = (str(warning.message) for warning in caught)
    assert re.search(r"1 file.*scan\.pdf", left_out) and "b.TXT was read as cp1252" in guess
    assert documents.texts == ["naïve", "crème\nbrûlée", "crème\nbrûlée", ""]
    assert documents.ids == ["a.txt", "food/b.TXT", "food/c.md", "food/empty"]
    assert documents.groups == [None, "food", "food", "food"]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("text\nrain, then sun\nsnow, then ice\n", ["rain, then sun", "snow, then ice"]),
        (
            "Note\nIt rained hard, then stopped\nSnow, ice\n",
            ["It rained hard, then stopped", "Snow, ice"],
        ),
        ('text\nrain\n""\n\n"sun\nand wind"\n', ["rain", "", "sun\nand wind"]),
        ("Survey\n\ntext\nIt rained all day\n", ["It rained all day"]),
        ('id\ttext\n1\t"Rain" all day\n2\t5" of snow\n', ['"Rain" all day', '5" of snow']),
        ('id\ttext\n1\t"Rain all day\n2\tsnow to 5"\n', ['"Rain all day', 'snow to 5"']),
        ("id;text\n1;a, b, c\n2;d, e, f\n", ["a, b, c", "d, e, f"]),
        (
            "kind,words\ncomment,It rained all day\nreview,It was sunny\n",
            ["It rained all day", "It was sunny"],
        ),
        ("title,text\nA very long title,Rain\n", ["Rain"]),
        ("id,text,tag\n1,rain\n2,sun,x\n", ["rain", "sun"]),
        ("号,内容\n1,今天的天气非常好\n", ["今天的天气非常好"]),
    ],
)
def test_small_tables(write, content, texts):
    assert read_documents(write(content)).texts == texts


def test_two_plausible_columns_are_listed_and_can_be_joined(write):
    path = write("n,question,answer\n1,Is it raining now,It is not raining\n")
    with pytest.raises(ValueError, match="'question', 'answer' with text_column"):
        read_documents(path)
    joined = read_documents(path, text_column=["Question", "answer"], id_column="n")
    assert joined.texts == ["Is it raining now\nIt is not raining"]


def test_first_document_is_never_taken_for_a_header(write):
    path = write("3,It rained all day\n1,The sun came out\n")
    with pytest.raises(ValueError, match="no header"):
        read_documents(path)
    documents = read_documents(path, header=False, group_column="1")
    assert documents.texts == ["It rained all day", "The sun came out"]
    assert documents.groups == ["3", "1"]


def test_nested_json(write):
    path = write('{"text": ["a", "b\\ud83d"], "by": {"tags": ["x", "y"]}}\n{"id": 2}', "f.jsonl")
    documents = read_documents(path, group_column="by.tags")
    assert (documents.texts, documents.groups) == (["a b\ufffd", ""], ["x, y", None])


@pytest.mark.parametrize("text", ["µm µm µm ok°C £\\mu£", "≤£éµm !!!", "okÉTÉ good bad ±"])
def test_utf8_full_of_symbols_is_still_utf8(write, text):
    assert read_documents(write(f"text\n{text}\n".encode())).texts == [text]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le", "utf-16-be"])
def test_an_encoding_that_the_file_does_not_mark_is_a_guess(write, encoding):
    path = write(table().encode(encoding))
    with pytest.warns(UserWarning, match=f"read as {encoding}, which is a guess.*--encoding"):
        assert_is_the_sample(path)
    assert_is_the_sample(path, encoding=encoding)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("cp1251", "Сегодня идёт дождь"), ("gbk", "今天的天气非常好"), ("cp1250", "Był słaby")],
)
def test_other_encodings_are_never_misread_in_silence(write, encoding, text):
    path = write(f"text\n{text}\n".encode(encoding))
    with pytest.raises((ValueError, UserWarning), match="--encoding"):
        read_documents(path)
    assert read_documents(path, encoding=encoding).texts == [text]


def test_encoding_is_judged_where_the_accents_start(write):
    path = write(
        (b"plain words " * 100 + b"\n") * 2000 + "d\u2019été\n".encode("cp1252"), "file.txt"
    )
    with pytest.warns(UserWarning, match="cp1252"):
        assert read_documents(path).texts[-1] == "d\u2019été"


@pytest.mark.parametrize(
    ("encoding", "shift"),
    [("utf-8", 0), ("utf-8", 1), ("utf-8", 2), ("utf-16", 0), ("utf-16", 1), ("utf-32", 0)],
)
def test_the_sample_of_a_long_file_ends_on_a_whole_character(write, encoding, shift):
    lines = ["x" * shift + "。", *["上海今天的天气非常好" * 20] * 3000]
    assert read_documents(write("\n".join(lines).encode(encoding), "file.txt")).texts == lines


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "f.csv", "is empty"),
        ("id,text\n", "f.csv", "no documents"),
        ("\n", "f.jsonl", "no documents"),
        ("a,b\n1,2\n", "f.csv", "No column.*'a', 'b'"),
        ("id,text\n1,fine\n2,rain, then sun\n", "f.csv", "Line 3 .* 3 field"),
        ("id,text\n1,rain\nthen sun\n2,snow\n", "f.csv", "Line 3 .* line break"),
        ("id,text,tag\n1,rain\nsun,x\n2,snow,y\n", "f.csv", "Line 3 .* line break"),
        ('id,text\n1,"rain\n2,sun\n', "f.csv", "line 2 .* never closed"),
        ('{"text": "a"}\n{"text": "b', "f.jsonl", "Line 2 .* not valid JSON"),
        ('{"text": "a"}\n5', "f.jsonl", "Record 2 .* not an object"),
        (("é " * 200 + "\n").encode() * 2000 + b"caf\xe9\n", "f.txt", "not all utf-8.*--encoding"),
        (table().encode("utf-16")[:-1], "f.csv", "cut short"),
        (gzip.compress(table().encode())[:-9], "f.csv.gz", "cut short or damaged"),
        (bytes(range(256)), "f.csv", "not a text file"),
        ("%PDF", "f.pdf", "Cannot tell the format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_errors_name_the_cause(write, content, name, message):
    with pytest.raises(ValueError, match=message):
        read_documents(write(content, name))


def test_bad_arguments(write, tmp_path):
    path = write(table())
    for options, message in [
        ({"text_column": "body"}, "no column 'body'. Choose from 'id', 'date'"),
        ({"encoding": "klingon"}, "Unknown encoding"),
        ({"file_format": "doc"}, "file_format must be .csv. or"),
    ]:
        with pytest.raises(ValueError, match=message):
            read_documents(path, **options)
    with pytest.raises(FileNotFoundError, match=r"absent\.csv"):
        read_documents(tmp_path / "absent.csv")


def test_spellings_of_a_group_are_one(write):
    apart = ["-1", "1", "0015g00000aB", "0015g00000Ab"]
    cells = ["SPORT", "Sport", "sport.", "Sport", *apart]
    path = write("text,g\n" + "".join(f"a,{cell}\n" for cell in cells))
    assert read_documents(path, group_column="g").groups == ["Sport"] * 4 + apart


def test_a_book_fits_in_a_field_and_the_csv_module_is_untouched(write):
    limit, book = csv.field_size_limit(), "call me later\n" * 250_000 + "end"
    assert read_documents(write(table([["id", "text"], [1, book]]))).texts == [book]
    assert csv.field_size_limit() == limit < len(book)


@pytest.mark.parametrize(
    ("name", "start", "end"),
    [("f.csv", b'id,text\n1,"', b"\n"), ("f.jsonl", b'{"text": "', b"a"), ("d/f.txt", b"", b"\n")],
)
def test_a_field_beyond_the_limit_is_refused(write, name, start, end):
    megabyte = gzip.compress((b"a" * 999 + end) * 1000)
    path = write(gzip.compress(start) + megabyte * (MAX_CHARACTERS // 10**6 + 5), name)
    with pytest.raises(ValueError, match="more than 20,000,000 characters"):
        read_documents(path.parent if "/" in name else path)


def test_chunks_add_up_to_the_file_and_come_before_its_end_is_read(write):
    lines = [f"document number {n}" for n in range(2500)]
    path = write("text\n" + "\n".join(lines))
    chunks = list(iter_documents(path, 1000))
    assert [len(chunk) for chunk in chunks] == [1000, 1000, 500]
    assert [text for chunk in chunks for text in chunk.texts] == lines
    assert chunks[2].ids[-1] == "2500"
    chunks = iter_documents(write("text\n" + "\n".join(lines) + '\n"unclosed'), 1500)
    assert len(next(chunks)) == 1500
    with pytest.raises(ValueError, match="line 2502"):
        next(chunks)


def test_column_names_come_without_their_case_and_spacing(write):
    path = write("Exported today\nTopic;N_Words; Name\n0;12;rain\n")
    assert read_column_names(path, text_columns=["topic"]) == {"topic", "n words", "name"}
